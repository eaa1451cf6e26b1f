//! Runs DOS programs on an exact 8086, and compares them with their rewrites.
//!
//! This is the `godmom` command as a library. To compare a rewrite of your own, implement [`Rewrite`] and
//! hand it to [`main_with`]: your binary then has `diff`, `fuzz` and the rest. `docs/porting.md` shows how.

mod commands;
mod contest;
mod debugger;
mod demo_port;
mod driver;
mod fgodmom;
mod formats;
mod fuzz;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod host;
mod host_drive;
mod input;
mod keys;
mod lines;
mod lockstep;
mod options;
mod origin;
mod peer;
mod picture;
mod ports;
mod profile;
mod program;
mod register;
mod report;
mod rewrite;
mod script;
mod session;
mod solo;
mod sound;
mod state;
mod subject;
mod trace;
mod workshop;

use std::process::ExitCode;
use std::sync::Arc;

pub use dos::Adapter;
pub use host::library::find_game;
pub use keys::{Key, KeyEvent};
pub use rewrite::{BEGIN, END, EXIT, Reading, Rewrite, Screen, Start, Turn};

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
