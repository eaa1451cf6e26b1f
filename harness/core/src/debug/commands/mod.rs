//! The table of commands, and the parsing that they share. An unknown word is an error; nothing is abbreviated or
//! guessed.

mod breakpoints;
mod clocks;
mod editing;
mod inspect;
mod motion;
mod routines;
mod search;
mod trial_call;

use anyhow::{Context, Result, ensure};

use super::address::number;
use super::timeline::Interruption;
use super::{Debugger, Frontend, StopReason};
pub use search::MemorySearch;

/// One use of a command: its arguments, and what it acts on.
struct Invocation<'a> {
    debugger: &'a mut Debugger,
    ui: &'a mut dyn Frontend,
    command: &'static DebugCommand,
    /// The arguments as they were typed.
    rest: &'a str,
    /// The arguments in lower case, separated by single spaces.
    text: String,
}

pub struct DebugCommand {
    /// The name, followed by any aliases.
    pub names: &'static [&'static str],
    /// The syntax of the arguments. If it is empty, the command takes none.
    usage: &'static str,
    help: &'static str,
    run: fn(&mut Invocation) -> Result<()>,
}

const fn command(
    names: &'static [&'static str],
    usage: &'static str,
    help: &'static str,
    run: fn(&mut Invocation) -> Result<()>,
) -> DebugCommand {
    DebugCommand { names, usage, help, run }
}

const OTHERS: &[DebugCommand] = &[
    command(&["help", "?"], "[COMMAND]", "This list", help),
    command(&["echo"], "TEXT", "Print the text", |call| call.ui.print(call.rest)),
    command(&["quit", "q"], "", "Leave the debugger", |call| {
        call.debugger.has_quit = true;
        Ok(())
    }),
];

const GROUPS: [(&str, &[DebugCommand]); 8] = [
    ("Forwards", motion::FORWARDS),
    ("Backwards", motion::BACKWARDS),
    ("Breakpoints and logs", breakpoints::COMMANDS),
    ("Views", inspect::COMMANDS),
    ("Routines and names", routines::COMMANDS),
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

pub fn all() -> impl Iterator<Item = &'static DebugCommand> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

fn find(name: &str) -> Result<&'static DebugCommand> {
    let found = all().find(|command| command.names.iter().any(|known| known.eq_ignore_ascii_case(name)));
    found.with_context(|| {
        format!("`{:.40}` is not a command; `help` lists them", name.escape_debug().to_string())
    })
}

/// Removes a comment, which starts with a `#` that is not in quotes.
pub fn without_comment(line: &str) -> &str {
    let mut quoted = false;
    let comment = line.find(|character| {
        quoted ^= character == '"';
        character == '#' && !quoted
    });
    line[..comment.unwrap_or(line.len())].trim()
}

impl Debugger {
    /// The words that could be typed after `line`: command names at its start, and symbols and fields later on.
    pub fn completions(&self, line: &str) -> Vec<&str> {
        if !line.contains(' ') {
            return all().flat_map(|command| command.names).copied().collect();
        }
        let fields = self.info.profile.state.iter().map(|field| &field.name);
        self.info.symbols.by_name.keys().chain(fields).map(String::as_str).collect()
    }

    /// Runs the command on one line. An empty line or a comment does nothing.
    pub fn execute(&mut self, line: &str, ui: &mut dyn Frontend) -> Result<()> {
        let line = without_comment(line);
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if name.is_empty() {
            return Ok(());
        }
        let text = rest.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let mut call = Invocation { debugger: self, ui, command: find(name)?, rest: rest.trim(), text };
        ensure!(call.text.is_empty() || !call.command.usage.is_empty(), call.misuse());
        let outcome = (call.command.run)(&mut call);
        for notice in std::mem::take(&mut self.timeline.notices) {
            ui.print(&format!("Note: {notice}"))?;
        }
        match outcome {
            Err(error) if error.is::<Interruption>() => self.describe_stop(&StopReason::Interrupted, ui),
            outcome => outcome,
        }
    }
}

impl Invocation<'_> {
    fn misuse(&self) -> anyhow::Error {
        anyhow::anyhow!("`{}` is written `{}`", self.command.names[0], self.command.synopsis())
    }

    /// The arguments, or an error if there are none.
    fn arguments(&self) -> Result<String> {
        if self.text.is_empty() { Err(self.misuse()) } else { Ok(self.text.clone()) }
    }

    /// The argument as a repeat count, which is 1 by default.
    fn count(&self) -> Result<u64> {
        const MOST: u64 = 1_000_000;
        let count = if self.text.is_empty() { 1 } else { number(&self.text)? };
        ensure!((1..=MOST).contains(&count), "the count must be from 1 to {MOST}");
        Ok(count)
    }

    /// Splits the arguments at `to FILE`. The file name is the rest of the line, with its letter case kept.
    fn destination(&self) -> (String, Option<String>) {
        let padded = format!(" {}", self.rest.replace('\t', " "));
        let at = padded.to_ascii_lowercase().find(" to ");
        let before = padded[..at.unwrap_or(padded.len())].to_lowercase();
        let file = at.map(|at| file_name(&padded[at + " to ".len()..]).to_owned());
        (before.split_whitespace().collect::<Vec<_>>().join(" "), file)
    }
}

fn file_name(text: &str) -> &str {
    text.trim().trim_matches('"')
}

impl DebugCommand {
    fn synopsis(&self) -> String {
        format!("{} {}", self.names[0], self.usage).trim_end().to_owned()
    }

    fn print_help(&self, ui: &mut dyn Frontend) -> Result<()> {
        const COLUMN: usize = 22;
        let others = self.names[1..].join(", ");
        let others = if others.is_empty() { others } else { format!(" ({others})") };
        let mut synopsis = self.synopsis();
        if synopsis.len() > COLUMN {
            ui.print(&format!("  {}", std::mem::take(&mut synopsis)))?;
        }
        ui.print(&format!("  {synopsis:COLUMN$} {}{others}", self.help))
    }
}

fn help(call: &mut Invocation) -> Result<()> {
    if !call.text.is_empty() {
        return find(&call.text)?.print_help(call.ui);
    }
    for (title, commands) in GROUPS {
        call.ui.print(title)?;
        commands.iter().try_for_each(|command| command.print_help(call.ui))?;
    }
    TERMS.lines().try_for_each(|line| call.ui.print(line))
}
