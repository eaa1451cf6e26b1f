//! An Intel 8086, or 8088, that is exact to the clock, and an 80286 in real mode.
//!
//! A board implements [`Bus`]. [`Cpu::step`] interprets one instruction while an [`Observer`] watches each
//! bus cycle, and [`Cpu::run`] gets the same result much faster. The crate knows no device, and uses no
//! files, clock or threads. `docs/contributing/cpu.md` has a map of its modules.
//!
//! ```
//! use godmom_cpu::{Bus, Cpu, MEMORY_SIZE, Memory, Registers};
//!
//! struct Ram(Box<Memory>);
//!
//! impl Bus for Ram {
//!     fn memory(&self) -> &Memory {
//!         &self.0
//!     }
//!
//!     fn memory_mut(&mut self) -> &mut Memory {
//!         &mut self.0
//!     }
//! }
//!
//! const INC_AX: u8 = 0x40;
//! let mut ram = Ram(vec![INC_AX; MEMORY_SIZE].try_into().unwrap());
//! let mut cpu = Cpu::with_queue(&Registers::default(), &[INC_AX; 6]);
//! cpu.step(&mut ram, u64::MAX, &mut ());
//! assert_eq!((cpu.registers().ax, cpu.clock()), (1, 2));
//! ```

mod address;
mod alu;
mod bus;
mod bus_unit;
mod chip;
mod cpu;
mod decode;
mod device_accesses;
mod execute;
mod fast;
mod flags;
mod interpreter;
mod observer;
mod register_file;
mod registers;
mod state;
#[cfg(test)]
mod tests;
mod width;

pub use address::{AddressSet, MEMORY_SIZE, Memory, linear};
pub use bus::{Bus, Region, WaitStates};
pub use bus_unit::BusUnit;
pub use chip::Chip;
pub use cpu::Cpu;
pub use decode::is_later_opcode;
pub use device_accesses::{DeviceAccess, DeviceAccesses};
pub use execute::Shadow;
pub use fast::{Branch, Cache, Stop};
pub use observer::{BusCycle, CycleKind, Observer, QueueOp};
pub use registers::{Registers, flag};
pub use state::State;
