//! [`Observer`]: how a debugger or a test sees the interpreter's bus cycles and queue operations. An observer
//! cannot change what the processor does.

use std::ops::Range;

use crate::registers::Registers;

/// What a bus cycle is for: the status lines S0-S2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CycleKind {
    InterruptAcknowledge,
    PortRead,
    PortWrite,
    MemoryRead,
    MemoryWrite,
    Halt,
    Fetch,
}

/// One bus cycle: T1, T2, T3, any wait states, T4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BusCycle {
    pub kind: CycleKind,
    /// The clock of T1.
    pub start: u64,
    pub wait_states: u32,
    /// A linear address or a port.
    pub address: u32,
    /// 1 or 2. A word at an odd address takes two cycles of one byte.
    pub bytes: u8,
    /// The byte or word moved.
    pub data: u16,
}

/// What the execution unit did to the prefetch queue: the status lines QS0 and QS1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueOp {
    /// Took the first byte of an instruction, or a prefix.
    First(u8),
    /// Took a later byte.
    Subsequent(u8),
    Flush,
}

/// Sees what [`Cpu::step`](crate::Cpu::step) does. `()` observes nothing and costs nothing.
///
/// Bus cycles are reported in order, and so are queue operations. A fetch may be reported some clocks late,
/// because the bus unit works fetches out only when the execution unit next needs it.
pub trait Observer {
    fn bus_cycle(&mut self, _cycle: &BusCycle) {}

    fn queue(&mut self, _clock: u64, _op: QueueOp) {}

    /// The execution unit stood still for these clocks, because the queue had no byte for it.
    fn queue_empty(&mut self, _clocks: Range<u64>) {}

    /// An interrupt of any kind is being entered. `registers` hold the address it will return to.
    fn interrupt(&mut self, _vector: u8, _registers: &Registers) {}
}

impl Observer for () {}
