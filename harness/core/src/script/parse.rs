//! Reads the text of an input script.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Command, MOUSE_BUTTONS, Script, file_name};
use crate::input::Input;
use crate::keys::{Key, KeyEvent};
use crate::{text, time};

const MAX_STEPS: u64 = 1_000_000_000;
const KEY_HELD: Duration = Duration::from_millis(60);
const POINTER_SETTLES: Duration = Duration::from_millis(300);
const BUTTON_HELD: Duration = Duration::from_millis(200);

/// An example of each command, for error messages.
#[rustfmt::skip]
const EXAMPLES: [&str; 13] = [
    "wait 2.5", "steps 4", "down Right", "up Right", "key Enter",
    "mouse 500 150", "click 160 320", "button left down", "joystick -100 0",
    "poke 283E:B074 16 16", "shot frame.png", "level 5", "seed 1234",
];

impl Script {
    /// Parses `text`. Messages call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Script> {
        let mut script = Script { name: name.to_owned(), ..Script::default() };
        let read = |number, line: &str| {
            let commands = script.parse_line(line)?;
            script.commands.extend(commands.into_iter().map(|command| (number, command)));
            Ok(())
        };
        text::read_each(text, read).context(name.to_owned())?;
        Ok(script)
    }

    fn parse_line(&mut self, whole: &str) -> Result<Vec<Command>> {
        let line = whole.split('#').next().unwrap_or_default();
        let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        // People write coordinates as `500, 150` or `(500,150)`. In other commands a comma is the name of a key.
        let takes_point = ["mouse", "click", "joystick"].iter().any(|it| it.eq_ignore_ascii_case(verb));
        let parts = rest.split(|it: char| it.is_whitespace() || takes_point && ",()".contains(it));
        let words: Vec<&str> = parts.filter(|word| !word.is_empty()).collect();
        let input = |input| Ok(vec![Command::Input(input)]);
        match (verb.to_ascii_lowercase().as_str(), words.as_slice()) {
            ("", _) => Ok(vec![]),
            ("level" | "seed", _) if !self.commands.is_empty() => {
                bail!("`{verb}` must come before all other commands")
            }
            ("level", [level]) => once(&mut self.level, number(level, 1..=u8::MAX)?, verb),
            ("seed", [seed]) => once(&mut self.seed, number(seed, 0..=u32::MAX)?, verb),
            ("wait", [_, ..]) => Ok(vec![Command::Wait(time::seconds(&words.join(" "))?)]),
            ("steps" | "step", [count]) => Ok(vec![Command::Steps(number(count, 0..=MAX_STEPS)?)]),
            ("down" | "up", [_]) => input(Input::Key(key_event(line)?)),
            ("key", [key]) => {
                let key: Key = key.parse()?;
                Ok(hold(Input::Key(key.down()), KEY_HELD, Input::Key(key.up())))
            }
            ("mouse", [x, y]) => input(pointer(x, y)?),
            ("click", [x, y]) => {
                let left = |pressed| Input::MouseButton { button: 0, pressed };
                let approach = vec![Command::Input(pointer(x, y)?), Command::Wait(POINTER_SETTLES)];
                Ok([approach, hold(left(true), BUTTON_HELD, left(false))].concat())
            }
            ("button", [button, direction]) => input(Input::MouseButton {
                button: choice(button, &MOUSE_BUTTONS)?,
                pressed: pressed(direction)?,
            }),
            ("joystick", [x, y, held @ ..]) => {
                let mut buttons = [false; 2];
                for button in held {
                    buttons[usize::from(choice(button, &["1", "2"])?)] = true;
                }
                input(Input::Joystick { x: number(x, -100..=100)?, y: number(y, -100..=100)?, buttons })
            }
            ("poke", [at, bytes @ ..]) if !bytes.is_empty() => input(Input::Poke {
                at: at.parse()?,
                bytes: bytes.iter().map(|b| byte(b)).collect::<Result<_>>()?,
            }),
            ("shot", _) => match file_name::parse(&whole[verb.len()..])? {
                "" => Err(misuse("shot")),
                file => Ok(vec![Command::Shot(file.to_owned())]),
            },
            (verb, _) => Err(misuse(verb)),
        }
    }
}

/// Parses `down KEY` or `up KEY`.
pub fn key_event(line: &str) -> Result<KeyEvent> {
    let (direction, key) = line.trim().split_once(char::is_whitespace).ok_or_else(|| misuse("down"))?;
    Ok(KeyEvent { pressed: pressed(direction)?, key: key.trim().parse()? })
}

fn misuse(verb: &str) -> anyhow::Error {
    let verbs = EXAMPLES.map(|example| example.split(' ').next().unwrap_or_default());
    match verbs.iter().position(|known| *known == verb) {
        Some(index) => anyhow!("`{verb}` is written like `{}`", EXAMPLES[index]),
        None => anyhow!("`{:.40}` is not a command ({})", verb.escape_debug().to_string(), verbs.join(", ")),
    }
}

fn once<T>(slot: &mut Option<T>, value: T, verb: &str) -> Result<Vec<Command>> {
    ensure!(slot.replace(value).is_none(), "`{verb}` is given twice");
    Ok(vec![])
}

fn hold(down: Input, time: Duration, up: Input) -> Vec<Command> {
    vec![Command::Input(down), Command::Wait(time), Command::Input(up)]
}

fn pointer(x: &str, y: &str) -> Result<Input> {
    Ok(Input::MouseMove { x: number(x, 0..=u16::MAX)?, y: number(y, 0..=u16::MAX)? })
}

fn pressed(word: &str) -> Result<bool> {
    Ok(choice(word, &["up", "down"])? == 1)
}

fn choice(word: &str, choices: &[&str]) -> Result<u8> {
    let found = (0..).zip(choices).find(|(_, choice)| choice.eq_ignore_ascii_case(word));
    found.map(|(index, _)| index).with_context(|| format!("`{word}` is not {}", choices.join(" or ")))
}

fn number<T: FromStr + PartialOrd + Display>(word: &str, range: RangeInclusive<T>) -> Result<T> {
    let number = word.parse().ok().filter(|number| range.contains(number));
    number
        .with_context(|| format!("`{word}` is not a whole number from {} to {}", range.start(), range.end()))
}

fn byte(word: &str) -> Result<u8> {
    let digits = word.to_ascii_lowercase();
    let digits = digits.strip_prefix("0x").or(digits.strip_suffix('h')).unwrap_or(&digits);
    u8::from_str_radix(digits, 16).map_err(|_| anyhow!("`{word}` is not a hexadecimal byte"))
}
