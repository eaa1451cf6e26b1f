//! Commands from a file, with plain output.

use std::io::{self, BufRead, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use godmom_core::text::printable;

use super::{Console, Debugger};
use crate::host::files;

const MAX_FILE_BYTES: u64 = 16 << 20;

pub(super) struct Plain<W: Write>(BufWriter<W>);

impl<W: Write> Plain<W> {
    pub fn new(output: W) -> Self {
        Plain(BufWriter::new(output))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.0.flush().context("cannot write the output")
    }

    /// Shows the command, so that the output reads as a session.
    fn obey(&mut self, debugger: &mut Debugger, line: &str) -> Result<()> {
        let line = super::commands::without_comment(line);
        if line.is_empty() {
            return Ok(());
        }
        self.print(&format!("> {line}"))?;
        self.flush()?;
        let outcome = debugger.execute(line, self);
        outcome.and(self.flush())
    }
}

impl<W: Write> Console for Plain<W> {
    fn print(&mut self, line: &str) -> Result<()> {
        writeln!(self.0, "{}", printable(line)).context("cannot write the output")
    }

    fn running(&mut self, _: &mut Debugger, _: bool) -> Result<()> {
        self.flush()
    }
}

/// Lines of commands, with what messages call them.
pub(crate) struct Commands {
    name: String,
    lines: Box<dyn Iterator<Item = io::Result<String>>>,
}

impl Commands {
    pub fn of(name: &str, lines: Vec<String>) -> Commands {
        Commands { name: name.to_owned(), lines: Box::new(lines.into_iter().map(Ok)) }
    }

    /// `-` is standard input, which is read only as commands are needed.
    pub fn load(path: &Path) -> Result<Commands> {
        if path == Path::new("-") {
            return Ok(Commands {
                name: "standard input".to_owned(),
                lines: Box::new(io::stdin().lock().lines()),
            });
        }
        let text = files::read_text(path, MAX_FILE_BYTES)?;
        let lines = text.lines().flat_map(|line| line.split('\r')).map(str::to_owned);
        Ok(Commands::of(&path.display().to_string(), lines.collect()))
    }

    /// Stops at the first error.
    pub fn run(self, debugger: &mut Debugger) -> Result<()> {
        let mut console = Plain::new(io::stdout().lock());
        for (number, line) in (1..).zip(self.lines) {
            if debugger.has_quit {
                break;
            }
            let outcome = line.map_err(Into::into).and_then(|line| console.obey(debugger, &line));
            outcome.with_context(|| format!("{}: line {number}", self.name))?;
            if debugger.has_quit {
                break;
            }
        }
        Ok(())
    }
}
