//! Calls a routine with chosen arguments on a scratch machine, to see what it computes.

use std::collections::BTreeSet;

use dos::{Machine, Observer, Registers, ServiceCall};

use crate::code::Routine;
use crate::decode::{RAM_END, bytes_at};
use crate::observe::{Effects, Observations};

/// The segment of the stack and the buffers. They overwrite the top of the program's heap.
pub const SCRATCH: u16 = 0x9000;
const STACK_TOP: u16 = 0xFF00;
/// The offset to which the routine returns.
const RETURN_OFFSET: u16 = 0xFFF0;
const MAX_INSTRUCTIONS: u32 = 20_000;

/// A machine that holds the program as it was at the end of the run.
pub struct Bench {
    machine: Machine,
    pub data_segment: u16,
    /// The linear addresses of the instructions that were seen to draw, themselves or in a call.
    pub drawing: BTreeSet<u32>,
}

#[derive(Default)]
pub struct Arguments<'a> {
    pub registers: Registers,
    /// Words, in the order in which they are pushed.
    pub stack: &'a [u16],
    /// Bytes to store first, each run with its linear address.
    pub memory: &'a [(u32, &'a [u8])],
}

/// The machine after a call has returned.
pub struct Outcome {
    machine: Machine,
    pub registers: Registers,
    pub clocks: u64,
}

impl Outcome {
    pub fn holds(&self, address: u32, bytes: &[u8]) -> bool {
        self.machine.memory()[address as usize..].starts_with(bytes)
    }

    pub fn long_at(&self, address: u32) -> u32 {
        bytes_at(self.machine.memory(), address) as u32
    }

    /// DX:AX.
    pub fn long(&self) -> u32 {
        u32::from(self.registers.dx) << 16 | u32::from(self.registers.ax)
    }
}

impl Bench {
    /// `start` is the machine at power-on, whose vectors still lead to the ROM.
    pub fn new(start: &Machine, seen: &Observations) -> Bench {
        let mut machine = start.clone();
        let first = u32::from(seen.load_segment) * 16;
        (first..RAM_END).for_each(|address| machine.poke(address, seen.memory[address as usize]));
        let sites = seen.sites.all.iter().map(|site| site.op.address());
        let drawing = sites.filter(|address| seen.cost(*address).1.has(Effects::DRAWS)).collect();
        Bench { machine, data_segment: seen.data_segment, drawing }
    }

    /// `None` if the routine calls a service, or does not return soon.
    pub fn call(&self, routine: &Routine, arguments: &Arguments) -> Option<Outcome> {
        let (is_far, _) = routine.convention()?;
        let mut machine = self.machine.clone();
        let (cs, ip) = (routine.entry.segment, routine.entry.offset);
        let words = arguments.stack.iter().copied().chain(is_far.then_some(cs)).chain([RETURN_OFFSET]);
        let stack: Vec<u8> = words.rev().flat_map(u16::to_le_bytes).collect();
        let sp = STACK_TOP - stack.len() as u16;
        for (start, bytes) in arguments.memory.iter().chain(&[(dos::linear(SCRATCH, sp), &stack[..])]) {
            (*start..).zip(*bytes).for_each(|(address, byte)| machine.poke(address, *byte));
        }
        machine.set_registers(&Registers {
            cs,
            ip,
            ss: SCRATCH,
            sp,
            ds: self.data_segment,
            ..arguments.registers
        });
        let mut guard =
            Guard { goal: dos::linear(cs, RETURN_OFFSET), left: MAX_INSTRUCTIONS, has_returned: false };
        machine.run_observed(machine.clock() + 1000 * u64::from(MAX_INSTRUCTIONS), &mut guard);
        let (registers, clocks) = (machine.registers(), machine.clock() - self.machine.clock());
        guard.has_returned.then_some(Outcome { machine, registers, clocks })
    }
}

/// Stops the machine when the call returns, or when it is given up.
struct Guard {
    goal: u32,
    left: u32,
    has_returned: bool,
}

impl Observer for Guard {
    fn service(&mut self, _: &ServiceCall) {
        self.left = 0;
    }

    fn should_stop(&mut self, _: &Machine, next: Option<u32>) -> bool {
        self.left = self.left.saturating_sub(1);
        self.has_returned = self.left > 0 && next == Some(self.goal);
        self.has_returned || self.left == 0
    }
}
