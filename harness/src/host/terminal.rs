//! Text for the user's terminal.
//!
//! Messages quote scripts, profiles, file names and the answers of outside rewrites. Any of those may hold
//! escape codes, which a terminal would obey, so all text passes through [`printable`] on its way out.

use std::fmt::Display;
use std::io::Write;

use anyhow::{Context, Result};
use godmom_core::text::printable;

/// Writes `godmom: ` and a formatted message to standard error, and shows the message in the window if one is open.
macro_rules! say {
    ($($message:tt)+) => {
        $crate::host::terminal::tell(format_args!($($message)+))
    };
}
pub(crate) use say;

pub(crate) fn tell(message: impl Display) {
    eprint(format_args!("godmom: {message}"));
    super::overlay::post(message);
}

/// Writes a line to standard error. A failure is ignored: the terminal may have been closed, and the run's files
/// must still be finished.
pub(crate) fn eprint(text: impl Display) {
    writeln!(std::io::stderr(), "{}", printable(text)).ok();
}

/// Writes a result to standard output. Unlike `println!`, it does not panic where the reader has gone.
pub(crate) fn print(text: impl Display) -> Result<()> {
    writeln!(std::io::stdout(), "{}", printable(text)).context("cannot write to standard output")
}
