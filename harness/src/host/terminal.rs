//! Text for the user's terminal.
//!
//! Messages quote scripts, profiles, file names and the answers of outside rewrites. Any of those may hold
//! escape codes, which a terminal would obey, so all text passes through [`printable`] on its way out.

use std::fmt::Display;
use std::io::Write;

use anyhow::{Context, Result};

/// Writes `godmom: ` and a formatted message to standard error.
macro_rules! say {
    ($($message:tt)+) => {
        $crate::host::terminal::eprint(format_args!("godmom: {}", format_args!($($message)+)))
    };
}
pub(crate) use say;

/// Writes a line to standard error. A failure is ignored: the terminal may have been closed, and the run's files
/// must still be finished.
pub(crate) fn eprint(text: impl Display) {
    writeln!(std::io::stderr(), "{}", printable(text)).ok();
}

/// Writes a result to standard output. Unlike `println!`, it does not panic where the reader has gone.
pub(crate) fn print(text: impl Display) -> Result<()> {
    writeln!(std::io::stdout(), "{}", printable(text)).context("cannot write to standard output")
}

/// Spells out every control character but line feed and tab. It uses JSON's spelling, so JSON stays valid.
pub(crate) fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for character in text.to_string().chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("é\x1b[2J\r\u{9b}\x7f\tz\n"), "é\\u001b[2J\\u000d\\u009b\\u007f\tz\n");
    }

    #[test]
    fn json_keeps_its_meaning() {
        let value = serde_json::json!({"point": "\x1b\u{9b}\\\x7f"});
        assert_eq!(serde_json::from_str::<serde_json::Value>(&printable(&value)).unwrap(), value);
    }
}
