//! A processor's whole state as plain values, for a board that stores it.

use serde::{Deserialize, Serialize};

use crate::bus_unit::BusUnit;
use crate::execute::Shadow;
use crate::registers::Registers;

/// What [`Cpu::state`](crate::Cpu::state) gives and [`Cpu::from_state`](crate::Cpu::from_state) takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub registers: Registers,
    pub bus_unit: BusUnit,
    pub shadow: Shadow,
    /// The trap flag was set when the last instruction began.
    pub single_step: bool,
    pub nmi: bool,
    pub halted: bool,
    /// The host has been told of the trap, or of the breakpoint, at CS:IP.
    pub trap_reported: bool,
    pub breakpoint_reported: bool,
}
