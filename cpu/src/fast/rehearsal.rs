//! The opposite of the untimed core: it does an instruction's timing and none of its work, taking
//! every decision from a signature.

use super::signature::{Reader, Signature, WORK_BITS};
use super::untimed::Run;
use crate::bus_unit::{BusUnit, CYCLE, Phase};
use crate::cpu::Shadow;
use crate::decode::Instruction;
use crate::execute::{Core, Signal, execute};
use crate::register_file::{Reg, RegisterFile};
use crate::width::Width;
use crate::{Bus, QueueOp, Registers};

/// How a rehearsal ended. The unit's clock counts from its start.
pub(super) struct Take {
    pub unit: BusUnit,
    pub shadow: Shadow,
    pub used_device: bool,
}

pub(super) struct Rehearsal<'r, 'a, B> {
    /// As the real pass left it.
    run: &'r mut Run<'a, B>,
    signature: Reader,
    /// Something for the instructions to work on. Its values decide nothing.
    props: RegisterFile,
    take: Take,
}

impl<'r, 'a, B: Bus> Rehearsal<'r, 'a, B> {
    /// Undoes the writes near the queue, so that each fetch sees memory as it was at the time.
    pub fn new((cs, ip): (u16, u16), phase: Phase, signature: Signature, run: &'r mut Run<'a, B>) -> Self {
        for write in run.overwritten.iter().rev() {
            run.bus.memory_mut()[write.address as usize] = write.old;
        }
        let unit = BusUnit::in_phase(phase, 0, cs, ip, run.bus);
        let take = Take { unit, shadow: Shadow::None, used_device: false };
        Self { run, signature: Reader::new(signature), props: Registers::default().into(), take }
    }

    pub fn execute(&mut self, instruction: &Instruction) {
        self.take.shadow = Shadow::None;
        execute(self, instruction.form, instruction);
        self.take.unit.await_byte(self.run.bus, &mut ());
    }

    pub fn finish(self) -> Take {
        self.take
    }

    fn transfer(&mut self, split: bool, wait_states: u64, write: bool) {
        let clocks = CYCLE * (1 + u64::from(split)) + wait_states;
        self.take.unit.transfer(clocks, write, self.run.bus, &mut ());
    }

    fn memory_access(&mut self, word: bool, write: bool) {
        let access = self.signature.access(word);
        self.take.used_device |= access.device_bytes > 0;
        self.transfer(
            access.split,
            u64::from(access.device_bytes) * u64::from(self.run.wait_states.device),
            write,
        );
    }
}

impl<B: Bus> Core for Rehearsal<'_, '_, B> {
    fn registers(&mut self) -> &mut RegisterFile {
        &mut self.props
    }

    fn ip(&self) -> u16 {
        0
    }

    fn take_first(&mut self) {
        self.take(1);
    }

    #[inline(never)]
    fn take(&mut self, bytes: u8) {
        for _ in 0..bytes {
            self.take.unit.take(QueueOp::Subsequent, self.run.bus, &mut ());
        }
    }

    fn idle(&mut self, clocks: u32) {
        self.take.unit.clock += u64::from(clocks);
    }

    fn work(&mut self, _: u32) {
        let clocks = self.signature.bits(WORK_BITS);
        self.idle(clocks);
    }

    fn branch(&mut self, _: bool) -> bool {
        self.signature.bit()
    }

    #[inline(never)]
    fn read<W: Width>(&mut self, _: Reg, _: u16) -> u16 {
        self.memory_access(W::WORD, false);
        0
    }

    #[inline(never)]
    fn write<W: Width>(&mut self, _: Reg, _: u16, _: u16) {
        self.memory_access(W::WORD, true);
        for write in self.run.overwritten.iter().filter(|write| write.position < self.signature.position) {
            self.run.bus.memory_mut()[write.address as usize] = write.new;
        }
    }

    fn input<W: Width>(&mut self, _: u16) -> u16 {
        unreachable!("blocks hold no IN")
    }

    fn output<W: Width>(&mut self, _: u16, _: u16) {
        let split = W::WORD && self.signature.bit();
        self.transfer(split, u64::from(W::BYTES) * u64::from(self.run.wait_states.port), true);
    }

    fn suspend(&mut self) {
        self.take.unit.suspend(self.run.bus, &mut ());
    }

    /// A jump ends its block, so the real target is where the real pass ended.
    fn flush(&mut self, _: u16) {
        self.signature.bit();
        self.take.unit.flush(self.run.registers[Reg::Cs], self.run.registers.ip, &mut ());
    }

    fn signal(&mut self, signal: Signal) {
        self.take.shadow = Shadow::after(signal);
    }

    fn interrupt_waiting(&mut self) -> bool {
        false
    }
}
