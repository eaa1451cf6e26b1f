//! An Intel 8086 that is exact to the clock.

mod address;
mod alu;
mod bus;
mod bus_unit;
mod cpu;
mod decode;
mod exact;
mod execute;
mod fast;
mod flags;
mod observer;
mod register_file;
mod registers;
#[cfg(test)]
mod tests;
mod width;

pub use address::{AddressSet, MEMORY_SIZE, Memory, linear};
pub use bus::{Bus, Region, WaitStates};
pub use cpu::{Cpu, Stop};
pub use fast::Cache;
pub use observer::{BusCycle, CycleKind, Observer, QueueOp};
pub use registers::{Registers, flag};
