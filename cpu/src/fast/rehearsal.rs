//! The opposite of the untimed core: it does an instruction's timing and none of its work, taking
//! every decision from a signature.

use super::route::{Milestone, Place};
use super::signature::{Reader, Signature, WORK_BITS};
use super::untimed::Run;
use crate::bus_unit::{BusUnit, CYCLE};
use crate::cpu::Shadow;
use crate::decode::Instruction;
use crate::exact::T1_TO_T3;
use crate::execute::{Core, Signal, execute};
use crate::register_file::{Reg, RegisterFile};
use crate::width::Width;
use crate::{Bus, QueueOp, Registers};

/// What was out of the ordinary in an instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Remarks {
    pub device: bool,
    pub read_device: bool,
    pub split: bool,
    pub jumped: bool,
    /// The clock of an access to a port, counted as in a milestone.
    pub port_clock: u64,
}

/// Works out the milestone after the instruction that has just run from `before`.
pub(super) fn rehearse<B: Bus>(
    before: Milestone,
    instruction: &Instruction,
    signature: Signature,
    run: &mut Run<B>,
) -> (Milestone, Remarks) {
    // Writes near the queue are undone and done again, so that each fetch sees memory as it then was.
    for write in run.overwritten.iter().rev() {
        run.bus.memory_mut()[write.address as usize] = write.old;
    }
    let Place { cs, ip, phase } = before.place;
    let mut rehearsal = Rehearsal {
        unit: BusUnit::in_phase(phase, before.clocks.into(), cs, ip, run.bus),
        run,
        signature: Reader::new(signature),
        props: Registers::default().into(),
        shadow: Shadow::None,
        remarks: Remarks::default(),
    };
    execute(&mut rehearsal, instruction.form, instruction);
    let Rehearsal { mut unit, shadow, remarks, .. } = rehearsal;
    unit.await_byte(run.bus, &mut ());
    if !run.overwritten.is_empty() {
        run.stale_unit = Some(unit);
    }
    let place = Place { cs: run.registers.word(Reg::Cs), ip: run.registers.ip, phase: unit.phase() };
    let used_device = before.used_device || remarks.device;
    let taint = before.taint.after(instruction, remarks.read_device);
    let called = matches!((instruction.form.opcode, instruction.form.extension), (0xFF, 2 | 3));
    (Milestone { place, shadow, used_device, taint, called, clocks: unit.clock as u32 }, remarks)
}

struct Rehearsal<'r, 'a, B> {
    /// As the real instruction left it.
    run: &'r mut Run<'a, B>,
    signature: Reader,
    /// Something for the instruction to work on. Its values decide nothing.
    props: RegisterFile,
    unit: BusUnit,
    shadow: Shadow,
    remarks: Remarks,
}

impl<B: Bus> Rehearsal<'_, '_, B> {
    fn transfer(&mut self, split: bool, wait_states: u64, write: bool) -> u64 {
        self.remarks.split |= split;
        let clocks = CYCLE * (1 + u64::from(split)) + wait_states;
        self.unit.transfer(clocks, write, self.run.bus, &mut ())
    }

    fn port_access<W: Width>(&mut self, write: bool) {
        let split = W::WORD && self.signature.bit();
        let wait_states = u64::from(W::BYTES) * u64::from(self.run.wait_states.port);
        self.remarks.port_clock = self.transfer(split, wait_states, write) + T1_TO_T3;
    }

    fn memory_access(&mut self, word: bool, write: bool) {
        let access = self.signature.access(word);
        self.remarks.device |= access.device_bytes > 0;
        self.remarks.read_device |= access.device_bytes > 0 && !write;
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
            self.unit.take(QueueOp::Subsequent, self.run.bus, &mut ());
        }
    }

    fn idle(&mut self, clocks: u32) {
        self.unit.clock += u64::from(clocks);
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
        self.port_access::<W>(false);
        0
    }

    fn output<W: Width>(&mut self, _: u16, _: u16) {
        self.port_access::<W>(true);
    }

    fn suspend(&mut self) {
        self.unit.suspend(self.run.bus, &mut ());
    }

    /// The real target is where the real instruction went.
    fn flush(&mut self, _: u16) {
        self.remarks.jumped = true;
        self.unit.flush(self.run.registers.word(Reg::Cs), self.run.registers.ip, &mut ());
    }

    fn signal(&mut self, signal: Signal) {
        self.shadow = Shadow::after(signal);
    }
}
