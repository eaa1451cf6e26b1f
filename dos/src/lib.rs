//! The PC around the 8086: chips, video, BIOS and DOS services, executable formats.
#![allow(dead_code)] // Until the machine is wired up.

mod board;
mod config;
pub mod drive;
mod event;
pub mod exe;
mod kernel;
mod service;

pub use config::{Adapter, Config, DateTime};
pub use event::{Event, PIT_HZ, Wave};
pub use kernel::LoadError;
