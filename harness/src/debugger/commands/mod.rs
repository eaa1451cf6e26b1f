//! The commands. A word that is not known is an error; nothing is abbreviated or guessed.

mod breakpoints;
mod editing;
mod looking;
mod motion;
mod search;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::place::number;
use super::timeline::Interruption;
use super::{Console, Debugger, Stopped};
pub(super) use search::Search;

/// A command at work.
struct Call<'a> {
    debugger: &'a mut Debugger,
    console: &'a mut dyn Console,
    command: &'static Command,
    /// What follows its name, as typed.
    rest: &'a str,
    /// The same in lower case, with single spaces.
    text: String,
}

pub(super) struct Command {
    /// The name, and any others.
    pub names: &'static [&'static str],
    usage: &'static str,
    help: &'static str,
    run: fn(&mut Call) -> Result<()>,
}

const fn command(
    names: &'static [&'static str],
    usage: &'static str,
    help: &'static str,
    run: fn(&mut Call) -> Result<()>,
) -> Command {
    Command { names, usage, help, run }
}

const OTHERS: &[Command] = &[
    command(&["help", "?"], "[COMMAND]", "This list", help),
    command(&["echo"], "TEXT", "Print the text", |call| call.console.print(call.rest)),
    command(&["quit", "q"], "", "Leave the debugger", |call| {
        call.no_arguments()?;
        call.debugger.has_quit = true;
        Ok(())
    }),
];

const GROUPS: [(&str, &[Command]); 7] = [
    ("Forwards", motion::FORWARDS),
    ("Backwards", motion::BACKWARDS),
    ("Breakpoints and logs", breakpoints::COMMANDS),
    ("Views", looking::COMMANDS),
    ("Searching", search::COMMANDS),
    ("Edits and input", editing::COMMANDS),
    ("Others", OTHERS),
];

const TERMS: &str = "\
Terms
  PLACE   0C04:11B6 (relative to the load image), @0040:006C, 0xB8000, ds:si+2,
          a symbol, symbol+1F, or a field such as crabs[0].x
  REGION  a field, PLACE, PLACE LENGTH, FIRST..LAST, or pixel X Y
  MOMENT  step N, step N end, clock N, time SECONDS, start, or end
  EXPR    numbers, registers, flags, fields, byte[PLACE], word[PLACE],
          dword[PLACE], step, clock and value, with the operators of Rust
  Addresses, ports, vectors and bytes are hexadecimal. Other numbers are
  decimal, unless written 0x1F. A range includes both its ends.";

pub(super) fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

fn find(name: &str) -> Result<&'static Command> {
    let found = all().find(|command| command.names.iter().any(|known| known.eq_ignore_ascii_case(name)));
    found.with_context(|| {
        format!("`{:.40}` is not a command; `help` lists them", name.escape_debug().to_string())
    })
}

/// A comment starts with a `#` that is not in quotes.
pub(super) fn without_comment(line: &str) -> &str {
    let mut quoted = false;
    let comment = line.find(|character| {
        quoted ^= character == '"';
        character == '#' && !quoted
    });
    line[..comment.unwrap_or(line.len())].trim()
}

impl Debugger {
    pub(super) fn execute(&mut self, line: &str, console: &mut dyn Console) -> Result<()> {
        let line = without_comment(line);
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if name.is_empty() {
            return Ok(());
        }
        let (command, text) =
            (find(name)?, rest.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" "));
        let outcome = (command.run)(&mut Call { debugger: self, console, command, rest: rest.trim(), text });
        for notice in std::mem::take(&mut self.timeline.notices) {
            console.print(&format!("Note: {notice}"))?;
        }
        match outcome {
            Err(error) if error.is::<Interruption>() => self.narrate(&Stopped::Interrupted, console),
            outcome => outcome,
        }
    }
}

impl Call<'_> {
    fn misuse(&self) -> anyhow::Error {
        anyhow::anyhow!("`{}` is written `{}`", self.command.names[0], self.command.synopsis())
    }

    fn no_arguments(&self) -> Result<()> {
        if self.text.is_empty() { Ok(()) } else { Err(self.misuse()) }
    }

    /// The arguments, of which there must be some.
    fn arguments(&self) -> Result<String> {
        if self.text.is_empty() { Err(self.misuse()) } else { Ok(self.text.clone()) }
    }

    /// How many times, which is once unless it is said.
    fn count(&self) -> Result<u64> {
        const MOST: u64 = 1_000_000;
        let count = if self.text.is_empty() { 1 } else { number(&self.text)? };
        ensure!((1..=MOST).contains(&count), "the count must be from 1 to {MOST}");
        Ok(count)
    }

    /// The arguments before a closing `to FILE`, and that file, whose name is the rest of the line.
    fn destination(&self) -> (String, Option<PathBuf>) {
        let padded = format!(" {}", self.rest.replace('\t', " "));
        let at = padded.to_ascii_lowercase().find(" to ");
        let before = padded[..at.unwrap_or(padded.len())].to_lowercase();
        let file = at.map(|at| file_name(&padded[at + " to ".len()..]));
        (before.split_whitespace().collect::<Vec<_>>().join(" "), file)
    }
}

fn file_name(text: &str) -> PathBuf {
    text.trim().trim_matches('"').into()
}

impl Command {
    fn synopsis(&self) -> String {
        format!("{} {}", self.names[0], self.usage).trim_end().to_owned()
    }

    fn print_help(&self, console: &mut dyn Console) -> Result<()> {
        const COLUMN: usize = 22;
        let others = self.names[1..].join(", ");
        let others = if others.is_empty() { others } else { format!(" ({others})") };
        let mut synopsis = self.synopsis();
        if synopsis.len() > COLUMN {
            console.print(&format!("  {}", std::mem::take(&mut synopsis)))?;
        }
        console.print(&format!("  {synopsis:COLUMN$} {}{others}", self.help))
    }
}

fn help(call: &mut Call) -> Result<()> {
    if !call.text.is_empty() {
        return find(&call.text)?.print_help(call.console);
    }
    for (title, commands) in GROUPS {
        call.console.print(title)?;
        commands.iter().try_for_each(|command| command.print_help(call.console))?;
    }
    TERMS.lines().try_for_each(|line| call.console.print(line))
}
