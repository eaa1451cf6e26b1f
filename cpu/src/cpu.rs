//! The processor, and how it is run.

use serde::{Deserialize, Serialize};

use crate::{AddressSet, Bus, Observer, Registers, linear};

/// Why [`Cpu::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The clock has reached the deadline.
    Deadline,
    /// The processor has just arrived at this breakpoint. Running on executes the instruction there.
    Breakpoint(u32),
    /// The instruction at this [trap](Bus::is_trap) is next. Running on executes it.
    Trap(u32),
}

/// What [`Cpu::run`] remembers in order to be fast. It is not state: no result depends on it, it
/// needs no telling when memory changes, and a clone starts empty.
#[derive(Clone, Debug, Default)]
pub struct Cache {}

/// An 8086 between two instructions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cpu {
    registers: Registers,
    clock: u64,
}

impl Cpu {
    /// A processor at clock 0 with an empty queue.
    pub fn new(registers: &Registers) -> Self {
        Self { registers: *registers, clock: 0 }
    }

    pub fn clock(&self) -> u64 {
        self.clock
    }

    pub fn registers(&self) -> Registers {
        self.registers
    }

    /// Replaces the registers. A new CS:IP empties the queue and ends a halt.
    pub fn set_registers(&mut self, registers: &Registers) {
        self.registers = *registers;
    }

    /// The linear address of the next instruction.
    pub fn address(&self) -> u32 {
        linear(self.registers.cs, self.registers.ip)
    }

    /// Charges the cost of a service.
    pub fn spend(&mut self, clocks: u64) {
        self.clock += clocks;
    }

    /// Makes the trap just reported be reported again, for a service that could not be provided yet.
    pub fn repeat_trap(&mut self) {}

    /// Whether the processor is waiting in HLT.
    pub fn is_halted(&self) -> bool {
        false
    }

    /// Gives a rising edge on NMI.
    pub fn raise_nmi(&mut self) {}

    /// Executes one instruction, then enters any interrupt that is due. When halted, it waits for
    /// an interrupt, but not past `deadline`. Returns the address of a trap instead, if one is next.
    pub fn step<B: Bus, O: Observer + ?Sized>(
        &mut self,
        _bus: &mut B,
        _deadline: u64,
        _observer: &mut O,
    ) -> Option<u32> {
        todo!()
    }

    /// Does what repeated [`Cpu::step`]s do while the clock is before `deadline`, only faster.
    pub fn run<B: Bus>(
        &mut self,
        _bus: &mut B,
        _deadline: u64,
        _breakpoints: &AddressSet,
        _cache: &mut Cache,
    ) -> Stop {
        todo!()
    }
}
