//! Reaching operands: effective addresses, immediates and the stack.

use std::ops::Deref;

use super::Core;
use crate::decode::Instruction;
use crate::register_file::Reg;
use crate::width::{Width, Word};

/// From an address being ready, or its operand having arrived, to the instruction's own microcode.
const RETURN_FROM_ADDRESSING: u32 = 2;

/// An instruction's fields.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    instruction: &'a Instruction,
    /// Whether the r/m operand is in memory.
    pub memory: bool,
}

impl Deref for Operands<'_> {
    type Target = Instruction;

    #[inline(always)]
    fn deref(&self) -> &Instruction {
        self.instruction
    }
}

/// Where the r/m operand is.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    operands: Operands<'a>,
    pub offset: u16,
}

impl<'a> Operands<'a> {
    #[inline(always)]
    pub fn new(instruction: &'a Instruction, memory: bool) -> Self {
        Self { instruction, memory }
    }

    /// Finds the r/m operand without reading it.
    #[inline(always)]
    pub fn locate(self, c: &mut impl Core) -> Place<'a> {
        let place = self.place(c);
        if self.memory {
            c.idle(RETURN_FROM_ADDRESSING);
        }
        place
    }

    /// Finds and reads the r/m operand.
    #[inline(always)]
    pub fn load<W: Width>(self, c: &mut impl Core) -> (Place<'a>, u16) {
        let place = self.place(c);
        if !self.memory {
            return (place, c.registers().get::<W>(self.base));
        }
        let value = c.read::<W>(self.segment, place.offset);
        c.idle(RETURN_FROM_ADDRESSING);
        (place, value)
    }

    /// Takes the immediate. A byte costs as much as a word, as the microcode jumps over the second read.
    #[inline(always)]
    pub fn take_immediate<W: Width>(self, c: &mut impl Core) -> u16 {
        take_padded(c, self.immediate_bytes);
        self.immediate & W::MASK
    }

    /// LEA, LES and far jumps with a register operand use whatever address the chip last worked out.
    /// Here that is 0 (unverified).
    #[inline(always)]
    fn place(self, c: &mut impl Core) -> Place<'a> {
        Place { operands: self, offset: if self.memory { self.effective_address(c) } else { 0 } }
    }

    #[inline(always)]
    fn effective_address(self, c: &mut impl Core) -> u16 {
        c.idle(match (self.base, self.index) {
            (Reg::None, _) => 1,
            (_, Reg::None) => 3,
            (Reg::Bx, Reg::Si) | (Reg::Bp, Reg::Di) => 5,
            _ => 6,
        });
        if self.displacement_bytes > 0 {
            take_padded(c, self.displacement_bytes);
            c.idle(if self.base == Reg::None { 1 } else { 2 });
        }
        self.offset(c.registers())
    }
}

impl Place<'_> {
    /// Writes the operand. In memory, that is requested `delay` clocks from now.
    #[inline(always)]
    pub fn store<W: Width>(self, c: &mut impl Core, delay: u32, value: u16) {
        if self.operands.memory {
            c.idle(delay);
            c.write::<W>(self.operands.segment, self.offset, value);
        } else {
            c.registers().set::<W>(self.operands.base, value);
        }
    }

    /// Reads the second word of a far pointer.
    #[inline(always)]
    pub fn read_segment(self, c: &mut impl Core) -> u16 {
        c.read::<Word>(self.operands.segment, self.offset.wrapping_add(2))
    }
}

#[inline(always)]
fn take_padded(c: &mut impl Core, bytes: u8) {
    c.take(bytes);
    c.idle(u32::from(bytes == 1));
}

#[inline(always)]
pub(super) fn push(c: &mut impl Core, value: u16) {
    let top = c.registers().advance(Reg::Sp, 2u16.wrapping_neg());
    c.write::<Word>(Reg::Ss, top, value);
}

#[inline(always)]
pub(super) fn pop(c: &mut impl Core) -> u16 {
    let top = c.registers().word(Reg::Sp);
    c.registers().advance(Reg::Sp, 2);
    c.read::<Word>(Reg::Ss, top)
}
