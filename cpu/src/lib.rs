//! An Intel 8086 that is exact to the clock.

mod address;
mod alu;
mod bus;
mod bus_unit;
mod cpu;
mod decode;
mod exact;
mod execute;
mod flags;
mod observer;
mod register_file;
mod registers;
mod width;

pub use address::{AddressSet, MEMORY_SIZE, Memory, linear};
pub use bus::{Bus, Region, WaitStates};
pub use cpu::{Cache, Cpu, Stop};
pub use observer::{BusCycle, CycleKind, Observer, QueueOp};
pub use registers::{Registers, flag};
