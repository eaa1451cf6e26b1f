//! All that has reached the machine, with its clock. A snapshot and the tape give every later moment.

use dos::{Machine, Registers};
use godmom_core::input::Input;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::debugger) enum Change {
    Input(Input),
    Registers(Registers),
}

impl Change {
    pub fn apply(&self, machine: &mut Machine) {
        match self {
            Change::Input(input) => input.apply(machine),
            Change::Registers(registers) => machine.set_registers(registers),
        }
    }
}

/// The beginning or the end of a game step, counted from 1. They sort in the order of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::debugger) struct Edge {
    pub step: u64,
    pub is_end: bool,
}

impl Edge {
    pub fn beginning(step: u64) -> Edge {
        Edge { step, is_end: false }
    }

    pub fn end(step: u64) -> Edge {
        Edge { step, is_end: true }
    }

    pub fn steps_finished(self) -> u64 {
        self.step - u64::from(!self.is_end)
    }
}

#[derive(Clone, Copy)]
pub(in crate::debugger) struct Mark {
    pub edge: Edge,
    pub clock: u64,
    /// What the profile's locals are relative to.
    pub registers: Registers,
}

#[derive(Default)]
pub(in crate::debugger) struct Tape {
    pub changes: Vec<(u64, Change)>,
    pub marks: Vec<Mark>,
    /// Where the script or the trace ran out.
    pub input_ends: Option<u64>,
}

impl Tape {
    /// The last mark that is not after `clock`.
    pub fn mark_at(&self, clock: u64) -> Option<&Mark> {
        self.marks[..self.marks.partition_point(|mark| mark.clock <= clock)].last()
    }

    pub fn mark_after(&self, clock: u64) -> Option<&Mark> {
        self.marks.get(self.marks.partition_point(|mark| mark.clock <= clock))
    }

    /// The mark of `edge`, or of the first edge after it.
    pub fn mark_from(&self, edge: Edge) -> Option<&Mark> {
        self.marks.get(self.marks.partition_point(|mark| mark.edge < edge))
    }
}
