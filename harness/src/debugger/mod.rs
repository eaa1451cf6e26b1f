//! The front ends of the debugger, whose engine is [`godmom_core::debug`]: the terminal UI, command files, the GDB
//! server, and the logs of `godmom run`.

pub(crate) mod batch;
pub(crate) mod gdb;
pub(crate) mod run_log;
pub(crate) mod tui;
