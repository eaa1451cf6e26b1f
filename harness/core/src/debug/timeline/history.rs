//! The record of a run. A snapshot and the history together determine every later moment.

use dos::{Machine, Registers};

use crate::input::Input;

/// A change to the machine that the program did not make. The history's list of these is the session's
/// [`InputLog`](crate::input::InputLog) with one addition: edits of registers, which no script or trace can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum ExternalChange {
    Input(Input),
    Registers(Registers),
}

impl ExternalChange {
    pub fn apply(&self, machine: &mut Machine) {
        match self {
            ExternalChange::Input(input) => input.apply(machine),
            ExternalChange::Registers(registers) => machine.set_registers(registers),
        }
    }
}

/// The beginning or the end of a game step. Steps are counted from 1, and boundaries sort in the order of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StepBoundary {
    pub step: u64,
    pub is_end: bool,
}

impl StepBoundary {
    pub fn beginning(step: u64) -> StepBoundary {
        StepBoundary { step, is_end: false }
    }

    pub fn end(step: u64) -> StepBoundary {
        StepBoundary { step, is_end: true }
    }

    pub fn steps_finished(self) -> u64 {
        self.step - u64::from(!self.is_end)
    }
}

/// When a step boundary was passed.
#[derive(Clone, Copy)]
pub struct StepRecord {
    pub boundary: StepBoundary,
    pub clock: u64,
    /// The registers there, which locate the profile's fields on the stack.
    pub registers: Registers,
}

#[derive(Default)]
pub struct History {
    pub changes: Vec<(u64, ExternalChange)>,
    pub boundaries: Vec<StepRecord>,
    /// The clock at which the script or the trace ended.
    pub input_ends: Option<u64>,
}

impl History {
    /// The last step boundary that is not after `clock`.
    pub fn boundary_at(&self, clock: u64) -> Option<&StepRecord> {
        self.boundaries[..self.boundaries.partition_point(|record| record.clock <= clock)].last()
    }

    pub fn boundary_after(&self, clock: u64) -> Option<&StepRecord> {
        self.boundaries.get(self.boundaries.partition_point(|record| record.clock <= clock))
    }

    /// The record of `boundary`, or of the first boundary after it.
    pub fn boundary_from(&self, boundary: StepBoundary) -> Option<&StepRecord> {
        self.boundaries.get(self.boundaries.partition_point(|record| record.boundary < boundary))
    }
}
