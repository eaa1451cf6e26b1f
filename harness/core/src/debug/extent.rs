//! Finds where a routine ends, by following its code from a label.

use std::collections::BTreeSet;

use dos::Machine;
use iced_x86::FlowControl;

use super::disassemble::Decoded;
use super::symbols::Far;

/// `push bp` and `mov bp, sp`, in both of its encodings.
pub const PROLOGUES: [[u8; 3]; 2] = [[0x55, 0x89, 0xE5], [0x55, 0x8B, 0xEC]];
const MOST_INSTRUCTIONS: usize = 20_000;

pub fn has_prologue(machine: &Machine, at: Far) -> bool {
    PROLOGUES.contains(&[0, 1, 2].map(|offset| machine.peek(at.plus(offset).linear())))
}

#[derive(Clone, Default)]
pub struct RoutineExtent {
    /// The linear address of each instruction that the label leads to, without entering calls.
    instructions: BTreeSet<u32>,
    /// The linear address after the last of them.
    pub end: u32,
    /// The first jump through a table. The cases that it leads to lie between it and the routine's end.
    computed_jump: Option<u32>,
    /// The size of the return address that its return takes, and of the arguments that it removes.
    pub returns: Option<(u16, u16)>,
}

impl RoutineExtent {
    pub fn follow(machine: &Machine, label: Far) -> RoutineExtent {
        let (mut extent, mut unvisited) = (RoutineExtent::default(), vec![label]);
        while let Some(at) = unvisited.pop().filter(|_| extent.instructions.len() < MOST_INSTRUCTIONS) {
            // Zeros are memory that holds no code yet.
            if at.word(machine) == 0 || !extent.instructions.insert(at.linear()) {
                continue;
            }
            let decoded = Decoded::at(machine, at);
            let next = decoded.following();
            extent.end = extent.end.max(at.linear() + decoded.bytes.len() as u32);
            // After a call that never returns, such as Halt, comes the next routine.
            let is_last = (decoded.is_call() || decoded.is_interrupt()) && has_prologue(machine, next);
            let target = decoded.target().filter(|target| target.segment == label.segment);
            match decoded.instruction.flow_control() {
                FlowControl::Return => {
                    let removed = decoded.instruction.stack_pointer_increment() as u16;
                    let size = decoded.return_bytes().map(|size| (size, removed.wrapping_sub(size)));
                    extent.returns = extent.returns.or(size);
                }
                FlowControl::UnconditionalBranch => unvisited.extend(target),
                FlowControl::ConditionalBranch => unvisited.extend(target.into_iter().chain([next])),
                FlowControl::IndirectBranch => {
                    extent.computed_jump = extent.computed_jump.into_iter().chain([at.linear()]).min();
                }
                _ => unvisited.extend((!is_last).then_some(next)),
            }
        }
        extent
    }

    pub fn contains(&self, address: u32) -> bool {
        self.instructions.contains(&address)
            || self.computed_jump.is_some_and(|jump| (jump..self.end).contains(&address))
    }
}
