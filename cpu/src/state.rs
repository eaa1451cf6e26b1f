//! A processor's whole state as plain values, for a board that stores it.

use crate::execute::Shadow;
use crate::registers::Registers;

/// What [`Cpu::state`](crate::Cpu::state) gives and [`Cpu::from_state`](crate::Cpu::from_state) takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    pub registers: Registers,
    pub bus_unit: BusState,
    pub shadow: Shadow,
    /// The trap flag was set when the last instruction began.
    pub single_step: bool,
    pub nmi: bool,
    pub halted: bool,
    /// The host has been told of the trap, or of the breakpoint, at CS:IP.
    pub trap_reported: bool,
    pub breakpoint_reported: bool,
}

/// The bus interface unit and its prefetch queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BusState {
    pub clock: u64,
    /// The clock after the latest cycle's T4.
    pub free_at: u64,
    /// The T1 of a fetch that is decided but has not begun.
    pub scheduled: Option<u64>,
    /// Fetches are settled for the clocks before this one.
    pub settled: u64,
    /// How many of the queue's bytes belong to a fetch that ends at `free_at`.
    pub arriving: u8,
    pub suspended: bool,
    /// Queued bytes, those arriving included.
    pub length: u8,
    /// The queue, next byte lowest.
    pub bytes: u64,
    /// Where the next fetch reads.
    pub segment: u16,
    pub offset: u16,
}
