//! The string instructions MOVS, CMPS, STOS, LODS and SCAS, with and without a REP prefix.

use super::{Core, Operands};
use crate::alu;
use crate::decode::Repeat;
use crate::register_file::Reg;
use crate::registers::flag;
use crate::width::Width;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StringOp {
    Move,
    Compare,
    Store,
    Load,
    Scan,
}

/// After this many iterations the queue is full, however empty it was, so there are no more fetches.
pub(crate) const ITERATIONS_TO_FILL_QUEUE: u16 = 2;

impl StringOp {
    /// The clocks of one iteration with a full queue, at even addresses and without wait states.
    const fn steady_clocks(self) -> u32 {
        match self {
            Self::Move => 17,
            Self::Compare => 22,
            Self::Store => 10,
            Self::Load => 13,
            Self::Scan => 15,
        }
    }
}

#[inline(always)]
pub(super) fn run<C: Core, W: Width>(c: &mut C, o: Operands, op: StringOp) {
    c.idle(1);
    if o.repeat == Repeat::Never {
        element::<C, W>(c, o, op);
        return;
    }
    let first_count = c.registers().word(Reg::Cx);
    c.idle(4);
    if c.branch(first_count == 0) {
        return;
    }
    c.idle(3);
    loop {
        element::<C, W>(c, o, op);
        let count = c.registers().advance(Reg::Cx, u16::MAX);
        let compares = matches!(op, StringOp::Compare | StringOp::Scan);
        let zero = c.registers().flags.zero();
        if compares && c.branch(zero != (o.repeat == Repeat::WhileZero)) {
            c.idle(1);
            return;
        }
        c.idle(match op {
            StringOp::Compare | StringOp::Scan => 2,
            StringOp::Load => 3,
            StringOp::Move | StringOp::Store => 1,
        });
        if c.branch(count == 0) {
            return;
        }
        if c.interrupt_waiting() {
            return resume_later(c, o);
        }
        c.idle(1);
        c.end_iteration(
            (first_count.wrapping_sub(count) > ITERATIONS_TO_FILL_QUEUE).then_some(op.steady_clocks()),
        );
    }
}

/// Makes way for an interrupt by moving IP back over the opcode and one prefix. Any earlier prefix is lost
/// when the instruction resumes (Intel).
#[inline(always)]
fn resume_later(c: &mut impl Core, o: Operands) {
    c.idle(c.is_8088().into());
    c.suspend();
    c.idle(2);
    c.flush(o.next.wrapping_sub(2));
}

#[inline(always)]
fn element<C: Core, W: Width>(c: &mut C, o: Operands, op: StringOp) {
    match op {
        StringOp::Move => {
            let value = read::<C, W>(c, o.segment, Reg::Si);
            c.idle(1);
            write::<C, W>(c, value);
            c.idle(3);
        }
        StringOp::Store => {
            let value = c.registers().get::<W>(Reg::Ax);
            write::<C, W>(c, value);
            c.idle(3);
        }
        StringOp::Load => {
            let value = read::<C, W>(c, o.segment, Reg::Si);
            c.registers().set::<W>(Reg::Ax, value);
            c.idle(3);
        }
        StringOp::Compare => {
            c.idle(1);
            let left = read::<C, W>(c, o.segment, Reg::Si);
            compare::<C, W>(c, left);
        }
        StringOp::Scan => {
            let left = c.registers().get::<W>(Reg::Ax);
            compare::<C, W>(c, left);
        }
    }
}

#[inline(always)]
fn compare<C: Core, W: Width>(c: &mut C, left: u16) {
    c.idle(2);
    let right = read::<C, W>(c, Reg::Es, Reg::Di);
    alu::subtract::<W>(&mut c.registers().flags, left, right, false);
    c.idle(4);
}

#[inline(always)]
fn read<C: Core, W: Width>(c: &mut C, segment: Reg, pointer: Reg) -> u16 {
    let offset = c.registers().word(pointer);
    let value = c.read::<W>(segment, offset);
    advance::<C, W>(c, pointer);
    value
}

#[inline(always)]
fn write<C: Core, W: Width>(c: &mut C, value: u16) {
    let offset = c.registers().word(Reg::Di);
    c.write::<W>(Reg::Es, offset, value);
    advance::<C, W>(c, Reg::Di);
}

/// Moves SI or DI on by one element.
#[inline(always)]
fn advance<C: Core, W: Width>(c: &mut C, pointer: Reg) {
    let registers = c.registers();
    let backward = registers.flags.control(flag::DIRECTION);
    registers.advance(pointer, if backward { W::BYTES.wrapping_neg() } else { W::BYTES });
}
