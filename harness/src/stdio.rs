//! Connects a program that runs by itself to this process's streams and to a folder.

use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::{Context, Result};
use dos::drive::{Change, Drive};
use godmom_core::backend::Host;
use godmom_core::session::Session;

use crate::host::signals;
use crate::host::stdin::{self, Stdin};
use crate::host::terminal::say;
use crate::host_drive::LiveDrive;

const STDIN_CHUNK: u64 = 1 << 16;

pub(crate) struct StdioHost {
    /// The host folder to which files are written when the program closes them.
    pub drive: Option<LiveDrive>,
    /// Opened when the program first reads it.
    stdin: Option<BufReader<Stdin>>,
}

impl StdioHost {
    pub fn new(drive: Option<LiveDrive>) -> StdioHost {
        StdioHost { drive, stdin: None }
    }

    /// Saves what the program has written to files that it has not closed.
    pub fn flush_files(&mut self, session: &Session) {
        self.drive.iter_mut().for_each(|drive| drive.flush(session.machine.drive()));
    }
}

impl Host for StdioHost {
    fn notice(&mut self, text: &str) {
        say!("{text}");
    }

    fn write_output(&mut self, bytes: &[u8]) -> Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush()).context("cannot write to standard output")
    }

    /// Reads one line at a time, so that a run does not depend on how the host happens to split its input.
    fn read_input(&mut self) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        match self.stdin.get_or_insert_with(stdin::open).take(STDIN_CHUNK).read_until(b'\n', &mut bytes) {
            Err(_) if signals::received() => Ok(None),
            read => read.map(|_| Some(bytes)).context("cannot read standard input"),
        }
    }

    fn change_drive(&mut self, change: &Change, drive: &Drive) {
        if let Some(live) = &mut self.drive {
            live.note_reads(drive);
            live.apply(change);
        }
    }
}
