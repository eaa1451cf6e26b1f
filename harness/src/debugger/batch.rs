//! Runs debugger commands from a file, the command line or standard input, with plain text output.

use std::io::{self, BufRead, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use godmom_core::debug::{Debugger, Frontend, without_comment};
use godmom_core::text::printable;

use crate::host::files;

const MAX_FILE_BYTES: u64 = 16 << 20;

pub(super) struct PlainOutput<W: Write>(BufWriter<W>);

impl<W: Write> PlainOutput<W> {
    pub fn new(output: W) -> Self {
        PlainOutput(BufWriter::new(output))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.0.flush().context("cannot write the output")
    }

    /// Echoes the command and runs it, so that the output reads like an interactive session.
    fn execute(&mut self, debugger: &mut Debugger, line: &str) -> Result<()> {
        let line = without_comment(line);
        if line.is_empty() {
            return Ok(());
        }
        self.print(&format!("> {line}"))?;
        self.flush()?;
        let outcome = debugger.execute(line, self);
        outcome.and(self.flush())
    }
}

impl<W: Write> Frontend for PlainOutput<W> {
    fn print(&mut self, line: &str) -> Result<()> {
        writeln!(self.0, "{}", printable(line)).context("cannot write the output")
    }

    fn running(&mut self, _: &mut Debugger, _: bool) -> Result<()> {
        self.flush()
    }
}

/// Lines of commands, and the name of their source for error messages.
pub(crate) struct CommandFile {
    name: String,
    lines: Box<dyn Iterator<Item = io::Result<String>>>,
}

impl CommandFile {
    pub fn of(name: &str, lines: Vec<String>) -> CommandFile {
        CommandFile { name: name.to_owned(), lines: Box::new(lines.into_iter().map(Ok)) }
    }

    /// `-` is standard input, which is read only as commands are needed.
    pub fn load(path: &Path) -> Result<CommandFile> {
        if path == Path::new("-") {
            let lines = Box::new(io::stdin().lock().lines());
            return Ok(CommandFile { name: "standard input".to_owned(), lines });
        }
        let text = files::read_text(path, MAX_FILE_BYTES)?;
        let lines = text.lines().flat_map(|line| line.split('\r')).map(str::to_owned);
        Ok(CommandFile::of(&path.display().to_string(), lines.collect()))
    }

    /// Runs the commands, and stops at the first error.
    pub fn run(self, debugger: &mut Debugger) -> Result<()> {
        let mut ui = PlainOutput::new(io::stdout().lock());
        let mut lines = (1..).zip(self.lines);
        // No line is read after `quit`, since reading standard input could block.
        while !debugger.has_quit
            && let Some((number, line)) = lines.next()
        {
            let outcome = line.map_err(Into::into).and_then(|line| ui.execute(debugger, &line));
            outcome.with_context(|| format!("{}: line {number}", self.name))?;
        }
        Ok(())
    }
}
