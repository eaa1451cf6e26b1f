//! The PC around the 8086: chips, video, BIOS and DOS services, executable formats.
#![allow(dead_code)] // Until the machine is wired up.

mod bios;
mod block;
mod board;
mod bus;
mod chips;
mod config;
mod dispatch;
pub mod drive;
mod event;
pub mod exe;
mod kernel;
mod machine;
mod mouse;
mod run;
mod service;
mod time;
mod video;

pub use bios::font::builtin_font;
pub use config::{Adapter, Config, DateTime};
pub use cpu::{Registers, linear};
pub use event::{Event, PIT_HZ, Wave};
pub use kernel::LoadError;
pub use machine::Machine;
pub use run::{Breakpoints, Stop};
pub use video::Frame;
