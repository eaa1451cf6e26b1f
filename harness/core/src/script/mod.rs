//! Input scripts. The language is in `docs/guide/scripts.md`.
//!
//! A script is parsed from text and displays as text. Playing one acts only on a [`Runner`](crate::runner::Runner).

mod cursor;
mod file_name;
mod parse;
#[cfg(test)]
mod tests;

use std::fmt;
use std::time::Duration;

use crate::input::Input;
pub use cursor::{Cursor, Status};
pub use parse::key_event;

const MOUSE_BUTTONS: [&str; 3] = ["left", "right", "middle"];

/// A parsed input script. It displays as text that parses to the same commands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// What messages call the script.
    name: String,
    pub level: Option<u8>,
    pub seed: Option<u32>,
    /// The commands, each with its line number for error messages.
    commands: Vec<(usize, Command)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Wait(Duration),
    Steps(u64),
    Input(Input),
    Shot(String),
}

impl Script {
    pub fn new(level: Option<u8>, seed: Option<u32>) -> Script {
        Script { name: "generated script".to_owned(), level, seed, commands: Vec::new() }
    }

    /// Appends a command, joining runs of steps.
    pub fn push(&mut self, command: Command) {
        match (self.commands.last_mut(), &command) {
            (_, Command::Steps(0)) => {}
            (Some((_, Command::Steps(before))), Command::Steps(more)) => *before += more,
            _ => self.commands.push((self.commands.len() + 1, command)),
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.commands.iter().map(|(_, command)| command)
    }

    /// Whether the first command that lets time pass is `steps` and not `wait`. Such a script is meant to start at
    /// the game's first step, and not at power-on.
    pub fn starts_with_steps(&self) -> bool {
        let first = self.commands().find(|command| matches!(command, Command::Wait(_) | Command::Steps(_)));
        matches!(first, Some(Command::Steps(_)))
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(level) = self.level {
            writeln!(f, "level {level}")?;
        }
        if let Some(seed) = self.seed {
            writeln!(f, "seed {seed}")?;
        }
        self.commands().try_for_each(|command| writeln!(f, "{command}"))
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let direction = |pressed: &bool| if *pressed { "down" } else { "up" };
        match self {
            Command::Wait(time) => write!(f, "wait {}", time.as_nanos() as f64 / 1e9),
            Command::Steps(count) => write!(f, "steps {count}"),
            Command::Shot(file) => write!(f, "shot {}", file_name::quote(file)),
            Command::Input(Input::Key(event)) => write!(f, "{} {}", direction(&event.pressed), event.key),
            Command::Input(Input::MouseMove { x, y }) => write!(f, "mouse {x} {y}"),
            Command::Input(Input::MouseButton { button, pressed }) => {
                write!(f, "button {} {}", MOUSE_BUTTONS[usize::from(*button)], direction(pressed))
            }
            Command::Input(Input::Joystick { x, y, buttons }) => {
                write!(f, "joystick {x} {y}")?;
                let mut held = (1..).zip(buttons).filter(|(_, held)| **held);
                held.try_for_each(|(number, _)| write!(f, " {number}"))
            }
            Command::Input(Input::Poke { at, bytes }) => {
                write!(f, "poke {at}")?;
                bytes.iter().try_for_each(|byte| write!(f, " {byte:02X}"))
            }
            Command::Input(Input::Stdin(bytes)) => write!(f, "# {} bytes of standard input", bytes.len()),
        }
    }
}
