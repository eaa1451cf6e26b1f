//! The execution unit: every instruction, written once, as straight-line code against a [`Core`]. An
//! instruction touches nothing but its core, which decides whether the work is done, the timing, or both.
//!
//! Each line of the chip's microcode takes one clock. The bus unit is affected only by the clocks in which a
//! byte leaves the queue or an access is requested, so the microcode between those is written as `idle(n)`.
//! Every count comes from the hardware traces unless a comment says otherwise.
//!
//! An 80286 runs the same code, but ignores those clocks and takes the ones in [`clocks_286`] instead.
//!
//! In these files `c` is the core and `o` is the instruction's [`Operands`].

mod arithmetic;
pub(crate) mod clocks_286;
mod control;
mod frames;
mod multiply;
mod multiply_286;
mod operand;
mod strings;
mod system;
mod transfer;

#[cfg(jit)]
pub(crate) use arithmetic::{COUNT_MASK, shift_by_cl_clocks};
pub(crate) use control::{Vector, interrupt};

use serde::{Deserialize, Serialize};

use crate::alu::{Binary, Shift, Unary};
use crate::chip::Chip;
use crate::decode::{Form, INVALID, Instruction, SYSTEM, TOO_LONG, has_modrm};
use crate::register_file::{Reg, RegisterFile};
use crate::registers::flag;
use crate::width::{Byte, Width, Word};
use operand::Operands;
use strings::StringOp;

/// What an instruction can do to the rest of the processor.
///
/// Whatever makes an instruction's time depend on its data must pass through here, as an address, a
/// [`Core::branch`] or a [`Core::work`]. The fast path's guards rely on seeing all of it.
/// The default methods suit a core that keeps no time.
pub(crate) trait Core {
    fn registers(&mut self) -> &mut RegisterFile;

    fn chip(&self) -> Chip;

    #[inline(always)]
    fn is_80286(&self) -> bool {
        self.chip() == Chip::I80286
    }

    /// A recording of an 8088 shows in which clocks some instructions stop fetching. The 8086's traces leave that open, so
    /// the 8086 keeps the clocks that its users' recordings depend on.
    #[inline(always)]
    fn is_8088(&self) -> bool {
        self.chip() == Chip::I8088
    }

    /// Runs a part that many instructions have. A handler is a single instruction, and needs it inlined. A core that has the
    /// whole opcode map is far smaller if it keeps one copy.
    #[inline(always)]
    fn shared<T>(&mut self, part: impl FnOnce(&mut Self) -> T) -> T {
        part(self)
    }

    /// Takes a prefix or an opcode from the queue.
    #[inline(always)]
    fn take_first(&mut self) {}

    /// Takes further bytes from the queue, one a clock.
    #[inline(always)]
    fn take(&mut self, _bytes: u8) {}

    /// Spends a fixed number of clocks, unless it is an 80286.
    #[inline(always)]
    fn idle(&mut self, _clocks: u32) {}

    /// Spends a fixed number of clocks if it is an 80286.
    #[inline(always)]
    fn idle_on_80286(&mut self, _clocks: u32) {}

    /// Spends a number of clocks that depends on data, on any chip.
    fn work(&mut self, clocks: u32);

    /// Declares a condition that the instruction's time depends on. The instruction must act on the result,
    /// not on its argument, because a core that only keeps time substitutes the recorded one.
    #[inline(always)]
    fn branch(&mut self, condition: bool) -> bool {
        condition
    }

    fn read<W: Width>(&mut self, segment: Reg, offset: u16) -> u16;

    fn write<W: Width>(&mut self, segment: Reg, offset: u16, value: u16);

    fn input<W: Width>(&mut self, port: u16) -> u16;

    fn output<W: Width>(&mut self, port: u16, value: u16);

    /// An 80286 refuses a word at offset FFFF. It then abandons the instruction, and enters the exception's handler with the
    /// registers that the instruction began with, or with those given here. Only the interpreter meets that case.
    #[inline(always)]
    fn keep_on_fault(&mut self, _registers: &RegisterFile) {}

    /// Stops prefetching, ahead of a jump.
    #[inline(always)]
    fn suspend(&mut self) {}

    /// Jumps to `ip` in the present CS, emptying the queue.
    fn flush(&mut self, ip: u16);

    #[inline(always)]
    fn signal(&mut self, _signal: Signal) {}

    /// Whether a repeated string instruction should make way for an interrupt.
    #[inline(always)]
    fn interrupt_waiting(&mut self) -> bool {
        false
    }

    /// Ends an iteration of a repeated string instruction, other than the last. Once the queue is full, every
    /// iteration takes `steady_clocks`, plus the clocks for odd addresses and wait states.
    fn end_iteration(&mut self, _steady_clocks: Option<u32>) {}
}

/// Something that an instruction does beyond registers and memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signal {
    /// A segment register was loaded: no interrupt may come before the next instruction.
    SegmentLoaded(Reg),
    /// STI: INTR waits for one more instruction.
    InterruptsEnabled,
    /// POPF or IRET may have set the interrupt or trap flag.
    FlagsLoaded,
    /// The handler of this vector is being entered.
    Interrupt(u8),
    Halt,
}

/// The interrupt shadow: which interrupts must wait until after the next instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shadow {
    #[default]
    None,
    Maskable,
    All,
}

impl Shadow {
    pub(crate) fn after(signal: Signal) -> Self {
        match signal {
            Signal::SegmentLoaded(_) => Self::All,
            Signal::InterruptsEnabled => Self::Maskable,
            Signal::FlagsLoaded | Signal::Interrupt(_) | Signal::Halt => Self::None,
        }
    }
}

/// Executes an instruction whose bytes are still in the queue or yet to be fetched.
///
/// `form` repeats `instruction.form` so that a caller can pass a constant. The optimiser then drops the
/// code of every other instruction.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn execute<C: Core>(core: &mut C, form: Form, instruction: &Instruction) {
    for _ in 0..instruction.prefixes {
        core.take_first();
        core.idle(1);
    }
    core.take_first();
    if has_modrm(form.opcode) {
        core.take(1);
    } else {
        core.idle(1);
    }
    let operands = Operands { instruction, memory: form.memory };
    if form.opcode & 1 == 0 {
        execute_opcode::<C, Byte>(core, form, operands);
    } else {
        execute_opcode::<C, Word>(core, form, operands);
    }
    if core.is_80286() {
        core.idle_on_80286(clocks_286::of(form, instruction));
    }
}

/// The opcode map. `W` is the operand size that bit 0 of the opcode selects, in the instructions that have
/// both.
///
/// An 8086 has no invalid opcodes: it ignores some bits, so the gaps in Intel's table act as other instructions. Only an
/// 80286 gets to 60-6F, C0, C1, C8 and C9.
#[cfg_attr(optimised, inline(always))]
fn execute_opcode<C: Core, W: Width>(c: &mut C, Form { opcode, extension, .. }: Form, o: Operands) {
    use {arithmetic as math, transfer as mov};
    let (row, column) = (opcode >> 3, Reg::general(opcode));
    match opcode {
        0x06 | 0x0E | 0x16 | 0x1E => mov::push_register(c, Reg::segment(row)),
        0x07 | 0x0F | 0x17 | 0x1F => mov::pop_segment(c, Reg::segment(row)),
        0x27 => math::decimal_adjust(c, Binary::Add),
        0x2F => math::decimal_adjust(c, Binary::Sub),
        0x37 => math::ascii_adjust(c, Binary::Add),
        0x3F => math::ascii_adjust(c, Binary::Sub),
        0x00..=0x3F => match opcode & 6 {
            0 => math::into_operand::<C, W>(c, o, Binary::from_field(row)),
            2 => math::into_register::<C, W>(c, o, Binary::from_field(row)),
            _ => math::into_accumulator::<C, W>(c, o, Binary::from_field(row)),
        },
        0x40..=0x47 => math::inc_dec_register(c, column, Unary::Inc),
        0x48..=0x4F => math::inc_dec_register(c, column, Unary::Dec),
        0x50..=0x57 => mov::push_register(c, column),
        0x58..=0x5F => mov::pop_register(c, column),
        0x60 => frames::push_all(c),
        0x61 => frames::pop_all(c),
        0x62 => system::check_bounds(c, o),
        INVALID | 0x66 | 0x67 => control::exception(c, o, Vector::INVALID_OPCODE),
        TOO_LONG => control::exception(c, o, Vector::SEGMENT_OVERRUN),
        SYSTEM => system::load_or_store(c, o, extension),
        0x68 | 0x6A => mov::push_immediate(c, o),
        0x69 | 0x6B => multiply_286::by_immediate(c, o),
        0x6C | 0x6D => strings::run::<C, W>(c, o, StringOp::Input),
        0x6E | 0x6F => strings::run::<C, W>(c, o, StringOp::Output),
        0x70..=0x7F => control::jump_if(c, o, opcode),
        0x80..=0x83 => math::with_immediate::<C, W>(c, o, Binary::from_field(extension)),
        0x84 | 0x85 => math::into_operand::<C, W>(c, o, Binary::Test),
        0x86 | 0x87 => mov::exchange::<C, W>(c, o),
        0x88 | 0x89 => mov::store_register::<C, W>(c, o, 2),
        0x8A | 0x8B => mov::load_register::<C, W>(c, o),
        0x8C => mov::store_register::<C, Word>(c, o, 1),
        0x8D => mov::load_address(c, o),
        0x8E => mov::load_segment(c, o),
        0x8F => mov::pop_operand(c, o),
        0x90..=0x97 => mov::exchange_accumulator(c, column),
        0x98 => math::byte_to_word(c),
        0x99 => math::word_to_double(c),
        0x9A => control::call_far(c, o),
        0x9B => c.idle(1), // WAIT: with no coprocessor, TEST is always active. 3 clocks (Intel).
        0x9C => mov::push_flags(c),
        0x9D => mov::pop_flags(c),
        0x9E => mov::flags_from_ah(c),
        0x9F => mov::flags_to_ah(c),
        0xA0 | 0xA1 => mov::load_accumulator::<C, W>(c, o),
        0xA2 | 0xA3 => mov::store_accumulator::<C, W>(c, o),
        0xA4 | 0xA5 => strings::run::<C, W>(c, o, StringOp::Move),
        0xA6 | 0xA7 => strings::run::<C, W>(c, o, StringOp::Compare),
        0xA8 | 0xA9 => math::into_accumulator::<C, W>(c, o, Binary::Test),
        0xAA | 0xAB => strings::run::<C, W>(c, o, StringOp::Store),
        0xAC | 0xAD => strings::run::<C, W>(c, o, StringOp::Load),
        0xAE | 0xAF => strings::run::<C, W>(c, o, StringOp::Scan),
        0xB0..=0xB7 => mov::load_immediate::<C, Byte>(c, o, Reg::byte(opcode)),
        0xB8..=0xBF => mov::load_immediate::<C, Word>(c, o, column),
        0xC0 | 0xC1 => math::shift_by_immediate::<C, W>(c, o, Shift::from_field(extension)),
        0xC2 => control::return_releasing(c, o, false),
        0xC3 => control::return_near(c),
        0xC4 => mov::load_pointer(c, o, Reg::Es),
        0xC5 => mov::load_pointer(c, o, Reg::Ds),
        0xC6 | 0xC7 => mov::store_immediate::<C, W>(c, o),
        0xC8 => frames::enter(c, o),
        0xC9 => frames::leave(c),
        0xCA => control::return_releasing(c, o, true),
        0xCB => control::return_far(c),
        0xCC => control::breakpoint(c, o),
        0xCD => control::software_interrupt(c, o),
        0xCE => control::interrupt_on_overflow(c, o),
        0xCF => control::return_from_interrupt(c),
        0xD0 | 0xD1 => math::shift_once::<C, W>(c, o, Shift::from_field(extension)),
        0xD2 | 0xD3 => math::shift_by_cl::<C, W>(c, o, Shift::from_field(extension)),
        0xD4 if c.is_80286() => multiply_286::split_digits(c, o),
        0xD4 => multiply::split_digits(c, o),
        0xD5 => multiply::join_digits(c, o),
        0xD6 => math::al_from_carry(c),
        0xD7 => mov::translate(c, o),
        0xD8..=0xDF => _ = o.load::<Word>(c), // ESC reads its operand, for a coprocessor to take from the bus.
        0xE0 | 0xE1 => control::loop_while(c, o, opcode == 0xE1),
        0xE2 => control::count_loop(c, o),
        0xE3 => control::jump_if_cx_zero(c, o),
        0xE4 | 0xE5 | 0xEC | 0xED => mov::input::<C, W>(c, o, opcode),
        0xE6 | 0xE7 | 0xEE | 0xEF => mov::output::<C, W>(c, o, opcode),
        0xE8 => control::call_near(c, o),
        0xE9 | 0xEB => control::jump_near(c, o),
        0xEA => control::jump_far(c, o),
        0xF0..=0xF3 => {} // Prefixes, which the decoder has dealt with.
        0xF4 => c.signal(Signal::Halt),
        0xF5 => c.registers().flags.carry ^= true,
        0xF6 | 0xF7 => match extension {
            0 | 1 => math::test_immediate::<C, W>(c, o),
            2 => math::unary::<C, W>(c, o, Unary::Not),
            3 => math::unary::<C, W>(c, o, Unary::Neg),
            4 | 5 if c.is_80286() => multiply_286::multiply::<C, W>(c, o, extension == 5),
            _ if c.is_80286() => multiply_286::divide::<C, W>(c, o, extension == 7),
            4 | 5 => multiply::multiply::<C, W>(c, o, extension == 5),
            _ => multiply::divide::<C, W>(c, o, extension == 7),
        },
        0xF8 | 0xF9 => c.registers().flags.carry = opcode == 0xF9,
        0xFA => c.registers().flags.set_control(flag::INTERRUPT, false),
        0xFB => control::enable_interrupts(c),
        0xFC | 0xFD => c.registers().flags.set_control(flag::DIRECTION, opcode == 0xFD),
        // The byte forms of extensions 2-7 are undefined; they act as the word forms (unverified).
        0xFE | 0xFF => match extension {
            0 => math::unary::<C, W>(c, o, Unary::Inc),
            1 => math::unary::<C, W>(c, o, Unary::Dec),
            2 => control::call_indirect(c, o),
            3 => control::call_far_indirect(c, o),
            4 => control::jump_indirect(c, o),
            5 => control::jump_far_indirect(c, o),
            _ => mov::push_operand(c, o),
        },
    }
}
