//! The core that handlers execute an instruction on. It does the work and none of the timing, and touches
//! only the [`RunContext`].
//!
//! In a general handler it collects the [timing inputs](TimingInputs) for the guard to check. In a
//! [specialised](super::specialised) one, `CASE` has been checked beforehand and fixes those inputs, so each
//! method takes a short cut.

use std::mem::take;

use super::context::{RunContext, flat_address, is_ram, is_split};
use super::guard::{TimingInputs, WORK_BITS, settling_clocks};
use super::op::Op;
use super::specialised::{DEVICE, GENERAL, HandlerCase, USUAL};
use crate::address::linear;
use crate::bus::{Bus, Region};
use crate::bus_unit::QUEUE_BYTES;
use crate::chip::Chip;
use crate::device_accesses::{OUTPUT, READ, WRITE};
use crate::execute::{Core, Signal};
use crate::register_file::{Reg, RegisterFile};
use crate::registers::flag;
use crate::width::Width;

/// Lives for one instruction. Once it is inlined into a handler, its fields are host registers or constants.
pub(super) struct HandlerCore<'r, 'a, B, const CASE: HandlerCase, const MEMOISING: bool> {
    run: &'r mut RunContext<'a, B>,
    pub inputs: TimingInputs,
    /// The offset of the next instruction. It is stored in the registers only on leaving the superblock.
    pub ip: u16,
    port_clock: u16,
    /// Whether `inputs` has been appended to. The compiler knows this for most handlers, and drops the guard
    /// from those in which it stays false.
    pub has_inputs: bool,
    /// The superblock must be left after this instruction, even if its guard holds.
    pub must_exit: bool,
    pub jumped: bool,
    /// For a repeated string instruction: `inputs` as this iteration began, and the number of words at odd
    /// addresses in it.
    iteration: (TimingInputs, u64),
}

impl<'r, 'a, B: Bus, const CASE: HandlerCase, const MEMOISING: bool> HandlerCore<'r, 'a, B, CASE, MEMOISING> {
    #[inline(always)]
    pub fn new(run: &'r mut RunContext<'a, B>, op: &Op<B>) -> Self {
        let (inputs, ip, port_clock) = (TimingInputs::EMPTY, op.instruction.next, op.port_clock);
        let (has_inputs, must_exit, jumped) = (false, false, false);
        Self { run, inputs, ip, port_clock, has_inputs, must_exit, jumped, iteration: (inputs, 0) }
    }

    #[inline(always)]
    fn push_input(&mut self, value: u32, bits: u32) {
        self.inputs.push(value, bits);
        self.has_inputs = true;
    }

    /// The address of an access in a specialised handler.
    #[inline(always)]
    fn checked_address<W: Width>(&self, segment: Reg, offset: u16) -> u32 {
        let address = linear(self.run.registers.word(segment), offset);
        debug_assert_eq!(B::region(address), if CASE == DEVICE { Region::Device } else { Region::Ram });
        debug_assert!(!W::WORD || offset & 1 == 0 && CASE != DEVICE);
        // Showing the compiler that a word's address is even spares a bounds check on its second byte.
        address & !u32::from(W::WORD)
    }

    /// Begins an access in a general handler. Returns the segment's value, and the linear address unless the
    /// access wraps.
    #[inline(always)]
    fn begin_access<W: Width>(&mut self, segment: Reg, offset: u16) -> (u16, Option<usize>) {
        self.has_inputs = true;
        self.iteration.1 += u64::from(is_split(W::WORD, offset));
        let segment = self.run.registers.word(segment);
        let wraps_in_segment = W::WORD && offset == u16::MAX;
        (segment, flat_address(W::WORD, segment, offset).filter(|_| !wraps_in_segment))
    }

    /// Writes a port that [ignores the clock](Bus::ignores_clock).
    #[inline(always)]
    fn write_port(&mut self, port: u16, value: u8) {
        self.run.log_device::<MEMOISING>(OUTPUT, port.into(), value);
        self.run.bus.output(port, value, self.run.clock);
    }

    /// Whether a write may change bytes just fetched from a jump's target. A call starts fetching before it
    /// pushes its return address, and the write barrier need have no marks there.
    #[inline(always)]
    fn may_hit_jump_target(&self, address: usize) -> bool {
        let target = linear(self.run.registers.word(Reg::Cs), self.ip) as usize;
        self.jumped && (address + 1).wrapping_sub(target) <= QUEUE_BYTES.into()
    }
}

impl<B: Bus, const CASE: HandlerCase, const MEMOISING: bool> Core
    for HandlerCore<'_, '_, B, CASE, MEMOISING>
{
    #[inline(always)]
    fn registers(&mut self) -> &mut RegisterFile {
        &mut self.run.registers
    }

    #[inline(always)]
    fn chip(&self) -> Chip {
        self.run.chip()
    }

    #[inline(always)]
    fn work(&mut self, clocks: u32) {
        let settling = settling_clocks(self.chip(), clocks);
        self.push_input(settling, WORK_BITS);
        self.run.clock += u64::from(clocks - settling);
    }

    #[inline(always)]
    fn branch(&mut self, condition: bool) -> bool {
        self.push_input(condition.into(), 1);
        condition
    }

    #[inline(always)]
    fn read<W: Width>(&mut self, segment: Reg, offset: u16) -> u16 {
        if const { CASE == USUAL } {
            return self.run.read_ram::<W, MEMOISING>(self.checked_address::<W>(segment, offset) as usize);
        } else if const { CASE == DEVICE } {
            let address = self.checked_address::<W>(segment, offset);
            self.run.log_device::<MEMOISING>(READ, address, 0);
            return self.run.bus.read_device(address).into();
        }
        let (segment, address) = self.begin_access::<W>(segment, offset);
        let value;
        match address {
            Some(address) if is_ram::<B>(address, W::WORD) => {
                self.inputs.push_access(W::WORD, is_split(W::WORD, offset), 0);
                value = self.run.read_ram::<W, MEMOISING>(address);
            }
            _ => (value, self.inputs) = self.run.access_slowly::<W, false>(segment, offset, 0, self.inputs),
        }
        value
    }

    #[inline(always)]
    fn write<W: Width>(&mut self, segment: Reg, offset: u16, value: u16) {
        if const { CASE == USUAL } {
            return self
                .run
                .write_ram::<W, MEMOISING>(self.checked_address::<W>(segment, offset) as usize, value);
        } else if const { CASE == DEVICE } {
            let address = self.checked_address::<W>(segment, offset);
            self.run.log_device::<MEMOISING>(WRITE, address, value as u8);
            return self.run.bus.write_device(address, value as u8);
        }
        let (segment, address) = self.begin_access::<W>(segment, offset);
        match address {
            Some(address)
                if self.run.barrier.allows(address, W::WORD) && !self.may_hit_jump_target(address) =>
            {
                self.inputs.push_access(W::WORD, is_split(W::WORD, offset), 0);
                self.run.write_ram::<W, MEMOISING>(address, value);
            }
            _ => {
                (self.run.registers.ip, self.run.jumped) = (self.ip, self.jumped);
                (_, self.inputs) = self.run.access_slowly::<W, true>(segment, offset, value, self.inputs);
                self.must_exit |= self.run.needs_interpreter | take(&mut self.run.version_changed);
            }
        }
    }

    #[inline(always)]
    fn input<W: Width>(&mut self, port: u16) -> u16 {
        debug_assert!(!W::WORD);
        self.run.barrier.drop_undo_log();
        let value = self.run.access_port(self.port_clock, |bus, clock| bus.input(port, clock));
        self.must_exit |= self.run.needs_interpreter;
        value.into()
    }

    /// For a word, and in a specialised handler, the ports are known to ignore the clock.
    #[inline(always)]
    fn output<W: Width>(&mut self, port: u16, value: u16) {
        if const { CASE == GENERAL } {
            self.run.barrier.drop_undo_log();
            if W::WORD {
                self.push_input((port & 1).into(), 1);
            } else if !B::ignores_clock(port) {
                self.run.access_port(self.port_clock, |bus, clock| bus.output(port, value as u8, clock));
                return self.must_exit |= self.run.needs_interpreter;
            }
        }
        self.write_port(port, value as u8);
        if W::WORD {
            // A specialised handler has checked that the port is even, and `| 1` lets the optimiser use that.
            self.write_port(
                if CASE == GENERAL { port.wrapping_add(1) } else { port | 1 },
                (value >> 8) as u8,
            );
        }
    }

    #[inline(always)]
    fn flush(&mut self, ip: u16) {
        (self.ip, self.jumped) = (ip, true);
    }

    #[inline(always)]
    fn signal(&mut self, signal: Signal) {
        if matches!(signal, Signal::InterruptsEnabled | Signal::FlagsLoaded) {
            let flags = &self.run.registers.flags;
            if flags.control(flag::TRAP) || self.run.intr && flags.control(flag::INTERRUPT) {
                (self.run.needs_interpreter, self.must_exit) = (true, true);
            }
        }
    }

    /// An iteration with a full queue leaves the bus unit in the phase that it found it in. So its clocks are
    /// added directly and its timing inputs are dropped, which keeps those short whatever the count in CX.
    #[inline(always)]
    fn end_iteration(&mut self, steady_clocks: Option<u32>) {
        if let Some(clocks) = steady_clocks {
            self.inputs = self.iteration.0;
            let second_cycles = self.iteration.1 * self.chip().cycle_clocks();
            self.run.clock += u64::from(clocks) + second_cycles + self.run.iteration_waits;
        }
        (self.iteration, self.run.iteration_waits) = ((self.inputs, 0), 0);
    }
}
