//! Reference traces: all that reached a program, and what it showed. The format is in `docs/traces.md`.

mod animation;
mod check;
mod compare;
pub(crate) mod export;
mod mark;
mod patch;
mod recorder;
mod replay;
#[cfg(test)]
mod strip;
#[cfg(test)]
mod tests;
mod witness;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dos::Machine;
use dos::drive::{Drive, MemoryBase, Read};

use crate::archive::{Archive, Format};
use crate::host::terminal::say;
use crate::options::{self, Hardware, Target};
use crate::program::Program;
use crate::session::time_at;
pub(crate) use compare::{Verdict, compare};
use mark::{Deltas, Header};
pub(crate) use mark::{Mark, Opening, Place};
pub(crate) use recorder::Recorder;
pub(crate) use replay::Replay;

pub(crate) const FORMAT: Format = Format { name: "trace", magic: b"GODMOM-T", version: 1 };

/// A trace file whose checksums hold.
pub(crate) struct Trace {
    /// What messages call it.
    pub name: String,
    pub header: Header,
    archive: Archive,
}

impl Trace {
    /// Says so where the recording was cut short.
    pub fn open(path: &Path) -> Result<Trace> {
        let name = path.display().to_string();
        let read = || -> Result<_> {
            let archive = Archive::open(path, FORMAT)?;
            let header: Header =
                archive.entries().next()?.context("the file is cut off before anything in it")?;
            options::clock_hz(header.config.clock_hz as f64 / 1e6)?;
            Ok((archive, header))
        };
        let (archive, header) = read().context(name.clone())?;
        if archive.cut {
            say!("{name}: the recording was cut short, and is read up to the cut");
        }
        Ok(Trace { name, header, archive })
    }

    pub fn is_cut(&self) -> bool {
        self.archive.cut
    }

    pub fn time_at(&self, clock: u64) -> Duration {
        time_at(clock, self.header.config.clock_hz)
    }

    pub fn marks(&self) -> impl Iterator<Item = Result<Mark>> {
        self.read_marks(true)
    }

    /// The marks without their states, which is quicker.
    pub fn outline(&self) -> impl Iterator<Item = Result<Mark>> {
        self.read_marks(false)
    }

    /// The program that was recorded, with its profile.
    pub fn program(&self, target: &Target) -> Result<Program> {
        self.header.program.program(target, &Hardware::default()).context(self.name.clone())
    }

    /// The machine as the recording began. Drive C: holds what the program read, and never reaches the host.
    ///
    /// To repeat the run, apply each of the marks' inputs when the machine has reached its clock. Set-up writes
    /// are among them.
    pub fn power_on(&self, program: &Program) -> Result<Machine> {
        let mut reads = Vec::new();
        for mark in self.outline() {
            let mark = mark?;
            reads.extend(mark.reads);
            for (path, crc) in mark.own_reads {
                let same = crc == crc32fast::hash(&program.file);
                ensure!(
                    same,
                    "{}: the program read its own file, and {} is not the same file",
                    self.name,
                    program.name
                );
                reads.push(Read::Contents { path, contents: program.file.clone() });
            }
        }
        let drive = Drive::new(Arc::new(MemoryBase::from_iter(reads)));
        Machine::new(&self.header.config, drive, &program.executable, &self.header.args)
            .context(self.name.clone())
    }

    fn read_marks(&self, with_states: bool) -> impl Iterator<Item = Result<Mark>> {
        let (mut entries, mut deltas) = (self.archive.entries(), Deltas::default());
        let mut past_header = false;
        let mut next = move || -> Result<Option<Mark>> {
            if !std::mem::replace(&mut past_header, true) {
                entries.next::<Header>()?;
            }
            let Some(mut mark) = entries.next::<Mark>()? else { return Ok(None) };
            mark.state.take_if(|_| !with_states);
            deltas.decode(&mut mark)?;
            Ok(Some(mark))
        };
        std::iter::from_fn(move || next().with_context(|| self.name.clone()).transpose())
    }
}
