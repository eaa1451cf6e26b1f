//! The PC around the 8086: chips, video, BIOS and DOS services, executable formats.

mod bios;
mod block;
mod board;
mod bus;
mod callout;
mod chips;
mod config;
mod date;
mod dispatch;
pub mod drive;
mod event;
pub mod exe;
mod inspect;
mod kernel;
mod machine;
mod mouse;
mod observe;
mod run;
pub mod saved;
mod service;
mod service_names;
mod time;
mod video;

pub use bios::font::builtin_font;
pub use config::{Adapter, Config, DateTime};
pub use cpu::{BusCycle, CycleKind, QueueOp, Registers, flag, linear};
pub use event::{Event, PIT_HZ, Wave};
pub use inspect::Device;
pub use kernel::LoadError;
pub use machine::Machine;
pub use observe::{Access, Observer, ServiceCall};
pub use run::{Breakpoints, Stop};
pub use video::{Frame, Monitor};

/// Names the machine's behaviour in recordings. Raise it whenever a change can move a clock, or
/// alter what a program finds in memory or registers.
pub const TIMING_REVISION: u32 = 2;
