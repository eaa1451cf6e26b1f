//! Runs DOS programs on an exact 8086, and compares them with their rewrites.
//!
//! This is the `godmom` command as a library. To compare a rewrite of your own, implement [`Rewrite`] and
//! hand it to [`main_with`]: your binary then has `diff`, `fuzz` and the rest. `docs/guide/porting.md`
//! shows how.

mod commands;
mod debugger;
mod diff_options;
mod driver;
mod host;
mod host_drive;
mod load;
mod options;
mod peer;
mod report;
mod states;
mod stdio;
#[cfg(test)]
mod tests;

use std::process::ExitCode;
use std::sync::Arc;

pub use dos::Adapter;
pub use godmom_core::keys::{Key, KeyEvent};
pub use godmom_core::media::Screen;
pub use godmom_core::rewrite::{BEGIN, END, EXIT, Reading, Rewrite, Start, Turn};
pub use host::library::find_game;

/// Runs the `godmom` command with this process's arguments.
pub fn main() -> ExitCode {
    commands::main(None)
}

/// Runs the `godmom` command, comparing with the rewrites that `start` makes in place of the built-in ones.
pub fn main_with(
    start: impl Fn(&Start) -> anyhow::Result<Box<dyn Rewrite>> + Send + Sync + 'static,
) -> ExitCode {
    commands::main(Some(Arc::new(start)))
}
