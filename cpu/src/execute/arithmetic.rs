//! The instructions that use the ALU, other than multiplication and division: their operands and timing.

use super::{Core, Operands};
use crate::alu::{self, Binary, Shift, Unary};
use crate::chip::Chip;
use crate::register_file::Reg;
use crate::width::{Byte, Width, Word};

/// The bits of a shift's count that an 80286 heeds.
pub(crate) const COUNT_MASK: u16 = 31;

/// `ADD r/m, reg` and the other binary operations, and `TEST r/m, reg`.
#[inline(always)]
pub(super) fn into_operand<C: Core, W: Width>(c: &mut C, o: Operands, op: Binary) {
    let (rm, left) = o.load::<W>(c);
    let right = c.registers().get::<W>(o.reg);
    let result = op.apply::<W>(&mut c.registers().flags, left, right);
    c.idle(1);
    if op.keeps_result() {
        rm.store::<W>(c, 2, result);
    }
}

/// `ADD reg, r/m` and the other binary operations.
#[inline(always)]
pub(super) fn into_register<C: Core, W: Width>(c: &mut C, o: Operands, op: Binary) {
    let (_, right) = o.load::<W>(c);
    combine::<C, W>(c, op, o.reg, right);
    c.idle(1);
}

/// `ADD AX, imm` and the other binary operations, and `TEST AX, imm`.
#[inline(always)]
pub(super) fn into_accumulator<C: Core, W: Width>(c: &mut C, o: Operands, op: Binary) {
    let right = o.take_immediate::<W>(c);
    combine::<C, W>(c, op, Reg::Ax, right);
}

#[inline(always)]
fn combine<C: Core, W: Width>(c: &mut C, op: Binary, reg: Reg, right: u16) {
    let registers = c.registers();
    let left = registers.get::<W>(reg);
    let result = op.apply::<W>(&mut registers.flags, left, right);
    if op.keeps_result() {
        registers.set::<W>(reg, result);
    }
}

/// `ADD r/m, imm` and the other binary operations. The immediate is taken only after the operand has been
/// read.
#[inline(always)]
pub(super) fn with_immediate<C: Core, W: Width>(c: &mut C, o: Operands, op: Binary) {
    let (rm, left) = o.load::<W>(c);
    let right = o.take_immediate::<W>(c);
    let result = op.apply::<W>(&mut c.registers().flags, left, right);
    c.idle(o.memory.into());
    if op.keeps_result() {
        rm.store::<W>(c, 1, result);
    }
}

/// `TEST r/m, imm`.
#[inline(always)]
pub(super) fn test_immediate<C: Core, W: Width>(c: &mut C, o: Operands) {
    let (_, left) = o.load::<W>(c);
    c.idle((!o.memory).into());
    let right = o.take_immediate::<W>(c);
    alu::logic::<W>(&mut c.registers().flags, left & right);
    c.idle(o.memory.into());
}

/// `INC reg` and `DEC reg`.
#[inline(always)]
pub(super) fn inc_dec_register(c: &mut impl Core, reg: Reg, op: Unary) {
    let registers = c.registers();
    let value = registers.word(reg);
    let result = op.apply::<Word>(&mut registers.flags, value);
    registers.set_word(reg, result);
}

/// `INC`, `DEC`, `NOT` and `NEG r/m`.
#[inline(always)]
pub(super) fn unary<C: Core, W: Width>(c: &mut C, o: Operands, op: Unary) {
    let (rm, value) = o.load::<W>(c);
    let result = op.apply::<W>(&mut c.registers().flags, value);
    c.idle(1);
    rm.store::<W>(c, 1, result);
}

/// `SHL r/m, 1` and the other shifts and rotations.
#[inline(always)]
pub(super) fn shift_once<C: Core, W: Width>(c: &mut C, o: Operands, op: Shift) {
    let (rm, value) = o.load::<W>(c);
    let result = op.apply::<W>(&mut c.registers().flags, value);
    after_shift(c, op);
    rm.store::<W>(c, 2, result);
}

/// `SHL r/m, CL` and the other shifts and rotations. An 8086 does not mask the count.
#[inline(always)]
pub(super) fn shift_by_cl<C: Core, W: Width>(c: &mut C, o: Operands, op: Shift) {
    let (rm, value) = o.load::<W>(c);
    let mask = if c.is_80286() { COUNT_MASK } else { Byte::MASK };
    let count = c.registers().get::<Byte>(Reg::Cx) & mask;
    let result = shift::<C, W>(c, op, value, count);
    c.work(shift_by_cl_clocks(c.chip(), count));
    rm.store::<W>(c, 1, result);
}

#[inline(always)]
pub(crate) fn shift_by_cl_clocks(chip: Chip, count: u16) -> u32 {
    if chip == Chip::I80286 { count.into() } else { 6 + 4 * u32::from(count) }
}

/// `SHL r/m, imm` and the other shifts and rotations.
#[inline(always)]
pub(super) fn shift_by_immediate<C: Core, W: Width>(c: &mut C, o: Operands, op: Shift) {
    let (rm, value) = o.load::<W>(c);
    let count = o.take_immediate::<Byte>(c) & COUNT_MASK;
    let result = shift::<C, W>(c, op, value, count);
    c.work(count.into());
    rm.store::<W>(c, 1, result);
}

#[inline(always)]
fn shift<C: Core, W: Width>(c: &mut C, op: Shift, value: u16, count: u16) -> u16 {
    let result = c.shared(
        #[inline(always)]
        |c| op.repeat::<W>(&mut c.registers().flags, value, count),
    );
    if count > 0 {
        after_shift(c, op);
    }
    result
}

/// A shift to the right clears the auxiliary flag, but on an 80286 sets it (traces).
#[inline(always)]
fn after_shift(c: &mut impl Core, op: Shift) {
    if matches!(op, Shift::Shr | Shift::Sar) {
        let is_set = c.is_80286();
        c.registers().flags.set_auxiliary(is_set);
    }
}

/// `DAA` and `DAS`.
#[inline(always)]
pub(super) fn decimal_adjust(c: &mut impl Core, after: Binary) {
    let (chip, registers) = (c.chip(), c.registers());
    let al = registers.get::<Byte>(Reg::Ax);
    let al = alu::decimal_adjust(&mut registers.flags, chip, after, al);
    registers.set::<Byte>(Reg::Ax, al);
    c.idle(2);
}

/// `AAA` and `AAS`.
#[inline(always)]
pub(super) fn ascii_adjust(c: &mut impl Core, after: Binary) {
    let (is_80286, registers) = (c.is_80286(), c.registers());
    let al = registers.get::<Byte>(Reg::Ax);
    // An 80286 adjusts AL as part of AX, so a carry or a borrow goes on into AH (traces).
    let spills = is_80286 && if after == Binary::Add { al > 0xFF - 6 } else { al < 6 };
    let al = alu::ascii_adjust(&mut registers.flags, after, al);
    registers.set::<Byte>(Reg::Ax, al);
    let adjusted = registers.flags.carry;
    if c.branch(adjusted) {
        let tens: u16 = if spills { 0x0200 } else { 0x0100 };
        c.registers().advance(Reg::Ax, if after == Binary::Add { tens } else { tens.wrapping_neg() });
        c.idle(6);
    } else {
        c.idle(7);
    }
}

/// `CBW`.
#[inline(always)]
pub(super) fn byte_to_word(c: &mut impl Core) {
    let registers = c.registers();
    let result = Byte::signed(registers.word(Reg::Ax)) as u16;
    registers.set_word(Reg::Ax, result);
}

/// `CWD`.
#[inline(always)]
pub(super) fn word_to_double(c: &mut impl Core) {
    let negative = c.registers().word(Reg::Ax) & Word::SIGN != 0;
    c.idle(3);
    let result = fill_word(c, negative);
    c.registers().set_word(Reg::Dx, result);
}

/// `SALC`, undocumented.
#[inline(always)]
pub(super) fn al_from_carry(c: &mut impl Core) {
    let carry = c.registers().flags.carry;
    c.idle(1);
    let al = fill_word(c, carry);
    c.registers().set::<Byte>(Reg::Ax, al);
}

/// A word filled with `bit`. Filling with ones takes a clock longer, for a jump in the microcode.
#[inline(always)]
fn fill_word(c: &mut impl Core, bit: bool) -> u16 {
    let bit = c.branch(bit);
    c.idle(bit.into());
    u16::from(bit).wrapping_neg()
}
