//! The PC around the 8086: chips, video, BIOS and DOS services, executable formats.
//!
//! Start at [`Machine`]. The crate uses no files, clock or threads of the host: input comes through
//! `Machine`'s methods, and output leaves as [`Event`]s and [`Frame`]s.
//!
//! # Modules
//!
//! A module imports only from its own row and the rows above it.
//!
//! | Module | What it holds |
//! |---|---|
//! | [`saved`] | The frozen types of a save state, and the trait that converts live types to them |
//! | `time`, `config`, `code_page`, `heap_bytes`, `address`, `date` | Small types that the rest share |
//! | [`waits`] | The wait states of an IBM PC's bus cycles |
//! | `rom` | The addresses in ROM, among them the entry points at which services trap |
//! | [`exe`] | .COM and .EXE files, and unpacking LZEXE |
//! | [`drive`] | Drive C:, as a copy-on-write overlay on a read-only base |
//! | `chips` | The interrupt and DMA controllers, timer, battery clock, keyboard, game port and sound chips |
//! | `video` | The CGA, EGA and VGA |
//! | `event` | What the machine reports to its host |
//! | `board` | Memory, the port map and the interrupt lines: the bus that the CPU sees |
//! | `service` | The context in which a BIOS or DOS call runs, and its calls to a program's hooks |
//! | `bios` | INT 08h to 1Ah, and the contents of the ROM |
//! | `mouse` | The mouse driver, INT 33h |
//! | `memory_drivers` | EMS and XMS |
//! | `kernel` | DOS, INT 20h to 2Fh, and COMMAND.COM |
//! | `machine` | All of these with a CPU: running, dispatching services, observing, saving |

mod address;
mod bios;
mod board;
mod chips;
mod code_page;
mod config;
mod date;
pub mod drive;
mod event;
pub mod exe;
mod heap_bytes;
mod kernel;
mod machine;
mod memory_drivers;
mod mouse;
mod rom;
pub mod saved;
mod service;
mod time;
mod video;
pub mod waits;

pub use address::PAGE_FRAME;
pub use bios::font::builtin_font;
pub use chips::card_event::CardEvent;
pub use chips::pit::Wave;
pub use config::{Adapter, Config, DateTime, Model, PC_CLOCK_HZ, View};
pub use cpu::{BusCycle, CycleKind, QueueOp, Registers, flag, linear};
pub use event::Event;
pub use kernel::{LoadError, Process};
pub use machine::{Breakpoints, Device, Machine, Observer, ServiceCall, Stop};
pub use service::ServiceAccess;
pub use time::PIT_HZ;
pub use video::{Frame, Monitor};

/// The version of the machine's behaviour, which every trace and save state stores. Raise it whenever a change can
/// alter how many clocks something takes, or what a program finds in memory or registers.
pub const TIMING_REVISION: u32 = 5;
