//! The timing pass: finds the clocks of an instruction that a handler has executed.
//!
//! It runs the instruction's definition once more, on a core that drives a real bus unit and does none of the
//! work. Whatever would depend on data is read from the recorded [timing inputs](TimingInputs). It accesses
//! no device, and leaves the registers and memory as it found them.

use super::context::RunContext;
use super::guard::{InputReader, TimingInputs, WORK_BITS};
use super::properties::{OpcodeClass, OpcodeProperties};
use super::superblock::{BlockKey, Boundary};
use crate::bus::Bus;
use crate::bus_unit::{BusUnit, T1_TO_T3};
use crate::chip::Chip;
use crate::decode::Instruction;
use crate::execute::{Core, Shadow, Signal, execute};
use crate::register_file::{Reg, RegisterFile};
use crate::registers::Registers;
use crate::width::Width;

/// What an instruction did on the bus.
#[derive(Clone, Copy, Default)]
pub(super) struct BusActivity {
    /// It read or wrote device memory.
    pub device: bool,
    pub read_device: bool,
    /// It accessed a word at an odd address.
    pub split: bool,
    /// It flushed the queue.
    pub jumped: bool,
    /// The clock at which it accessed a port, from the superblock's entry.
    pub port_clock: u64,
}

/// Works out the boundary after `instruction`, which started at `before`. It must be the last instruction
/// executed, because the new CS:IP is taken from the context.
pub(super) fn time_instruction<B: Bus>(
    before: Boundary,
    instruction: &Instruction,
    inputs: TimingInputs,
    run: &mut RunContext<B>,
) -> (Boundary, BusActivity) {
    // Writes near the queue are undone here and redone in `write`, so that each fetch sees memory as it was.
    for write in run.queue_writes.iter().rev() {
        run.bus.memory_mut()[write.address as usize] = write.old;
    }
    let mut core = TimingCore {
        unit: before.key.bus_unit(before.clocks.into(), run.bus),
        run,
        inputs: InputReader::new(inputs),
        scratch: Registers::default().into(),
        shadow: Shadow::None,
        activity: BusActivity::default(),
        saved: before.key.saved,
        saves_queue: before.saves_queue,
    };
    execute(&mut core, instruction.form, instruction);
    let TimingCore { mut unit, shadow, activity, saved, .. } = core;
    unit.await_byte(run.bus, &mut ());
    if !run.queue_writes.is_empty() {
        run.unit_with_stale_queue = Some(unit);
    }
    let (key, clocks) = (BlockKey { saved, ..BlockKey::new(&run.registers, &unit) }, unit.clock as u32);
    let properties = OpcodeProperties::of(instruction.form);
    let used_device = before.used_device || activity.device;
    let taint = before.taint.after(instruction, properties, activity.read_device);
    let after_indirect_call = properties.class == OpcodeClass::IndirectCall;
    (Boundary { key, shadow, used_device, taint, after_indirect_call, saves_queue: false, clocks }, activity)
}

struct TimingCore<'r, 'a, B> {
    /// As the real execution left it.
    run: &'r mut RunContext<'a, B>,
    inputs: InputReader,
    /// Registers for the instruction to compute with. Their values affect nothing, and are thrown away.
    scratch: RegisterFile,
    unit: BusUnit,
    shadow: Shadow,
    activity: BusActivity,
    /// As in [`BlockKey::saved`].
    saved: u8,
    saves_queue: bool,
}

impl<B: Bus> TimingCore<'_, '_, B> {
    /// Runs the bus cycles of an access with `slow_bytes` that take `wait` clocks more each. Returns the
    /// first T1.
    fn transfer(&mut self, split: bool, slow_bytes: u16, wait: u16, write: bool) -> u64 {
        self.activity.split |= split;
        let clocks =
            self.chip().cycle_clocks() * (1 + u64::from(split)) + u64::from(slow_bytes) * u64::from(wait);
        self.unit.transfer(clocks, write, self.run.bus, &mut ())
    }

    fn port_access<W: Width>(&mut self, write: bool) {
        let split = W::WORD && self.inputs.bit();
        self.activity.port_clock =
            self.transfer(split, W::BYTES, self.run.wait_states.port, write) + T1_TO_T3;
    }

    fn memory_access(&mut self, word: bool, write: bool) {
        let (split, device_bytes) = self.inputs.access(word);
        self.activity.device |= device_bytes > 0;
        self.activity.read_device |= device_bytes > 0 && !write;
        self.transfer(split, device_bytes.into(), self.run.wait_states.device, write);
    }
}

impl<B: Bus> Core for TimingCore<'_, '_, B> {
    fn registers(&mut self) -> &mut RegisterFile {
        &mut self.scratch
    }

    fn chip(&self) -> Chip {
        self.run.chip()
    }

    #[inline(never)]
    fn shared<T>(&mut self, part: impl FnOnce(&mut Self) -> T) -> T {
        part(self)
    }

    fn take_first(&mut self) {
        self.take(1);
    }

    #[inline(never)]
    fn take(&mut self, bytes: u8) {
        self.saved = self.saved.saturating_sub(bytes);
        for _ in 0..bytes {
            self.unit.take(false, self.run.bus, &mut ());
        }
    }

    fn idle(&mut self, clocks: u32) {
        self.unit.idle(clocks);
    }

    fn idle_on_80286(&mut self, clocks: u32) {
        self.unit.idle_on_80286(clocks);
    }

    fn work(&mut self, _: u32) {
        self.unit.clock += u64::from(self.inputs.bits(WORK_BITS));
    }

    fn branch(&mut self, _: bool) -> bool {
        self.inputs.bit()
    }

    #[inline(never)]
    fn read<W: Width>(&mut self, _: Reg, _: u16) -> u16 {
        self.memory_access(W::WORD, false);
        0
    }

    #[inline(never)]
    fn write<W: Width>(&mut self, _: Reg, _: u16, _: u16) {
        self.memory_access(W::WORD, true);
        if self.saves_queue {
            self.saved = self.unit.length;
        }
        for write in self.run.queue_writes.iter().filter(|write| write.position < self.inputs.position) {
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

    /// The argument was computed from the scratch registers. The real target is the context's CS:IP.
    fn flush(&mut self, _: u16) {
        (self.activity.jumped, self.saved) = (true, 0);
        self.unit.flush(self.run.registers.word(Reg::Cs), self.run.registers.ip, &mut ());
    }

    fn signal(&mut self, signal: Signal) {
        self.shadow = Shadow::after(signal);
    }
}
