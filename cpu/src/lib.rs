//! An Intel 8086 that is exact to the clock.

mod address;
mod bus;
mod cpu;
mod observer;
mod registers;

pub use address::{AddressSet, MEMORY_SIZE, Memory, linear};
pub use bus::{Bus, Region, WaitStates};
pub use cpu::{Cache, Cpu, Stop};
pub use observer::{BusCycle, CycleKind, Observer, QueueOp};
pub use registers::{Registers, flag};
