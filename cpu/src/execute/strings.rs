//! The string instructions MOVS, CMPS, STOS, LODS, SCAS, INS and OUTS, with and without a REP prefix.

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
    Input,
    Output,
}

/// After this many iterations the queue is full, however empty it was, so there are no more fetches.
const ITERATIONS_TO_FILL_QUEUE: u16 = 2;

impl StringOp {
    /// The clocks of one iteration with a full queue, at even addresses and without wait states.
    const fn steady_clocks(self, is_80286: bool) -> u32 {
        let (on_8086, on_80286) = match self {
            Self::Move | Self::Input | Self::Output => (17, 4),
            Self::Compare => (22, 9),
            Self::Store => (10, 3),
            Self::Load => (13, 4),
            Self::Scan => (15, 8),
        };
        if is_80286 { on_80286 } else { on_8086 }
    }
}

#[inline(always)]
pub(super) fn run<C: Core, W: Width>(c: &mut C, o: Operands, op: StringOp) {
    c.shared(
        #[inline(always)]
        |c| once_or_repeatedly::<C, W>(c, o, op),
    );
}

#[inline(always)]
fn once_or_repeatedly<C: Core, W: Width>(c: &mut C, o: Operands, op: StringOp) {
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
    let steady_clocks = op.steady_clocks(c.is_80286());
    loop {
        element::<C, W>(c, o, op);
        c.idle_on_80286(steady_clocks);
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
            StringOp::Move | StringOp::Store | StringOp::Input | StringOp::Output => 1,
        });
        if c.branch(count == 0) {
            return;
        }
        if c.interrupt_waiting() {
            return resume_later(c, o);
        }
        c.idle(1);
        c.end_iteration(
            (first_count.wrapping_sub(count) > ITERATIONS_TO_FILL_QUEUE).then_some(steady_clocks),
        );
    }
}

/// Makes way for an interrupt by moving IP back over the opcode and one prefix. Any earlier prefix is lost
/// when the instruction resumes, except on an 80286 (Intel).
#[inline(always)]
fn resume_later(c: &mut impl Core, o: Operands) {
    c.idle(c.is_8088().into());
    c.suspend();
    c.idle(2);
    c.flush(if c.is_80286() { o.start() } else { o.next.wrapping_sub(2) });
}

#[inline(always)]
fn element<C: Core, W: Width>(c: &mut C, o: Operands, op: StringOp) {
    match op {
        StringOp::Move => {
            let value = read::<C, W>(c, o, Reg::Si);
            c.idle(1);
            write::<C, W>(c, o, value);
            c.idle(3);
        }
        StringOp::Store => {
            let value = c.registers().get::<W>(Reg::Ax);
            write::<C, W>(c, o, value);
            c.idle(3);
        }
        StringOp::Load => {
            let value = read::<C, W>(c, o, Reg::Si);
            c.registers().set::<W>(Reg::Ax, value);
            c.idle(3);
        }
        // An 80286 reads the operands in the other order (traces).
        StringOp::Compare if c.is_80286() => {
            let offset = next_offset::<C, W>(c, o, Reg::Di, 0);
            let right = c.read::<W>(Reg::Es, offset);
            let left = read::<C, W>(c, o, Reg::Si);
            alu::subtract::<W>(&mut c.registers().flags, left, right, false);
        }
        StringOp::Compare => {
            c.idle(1);
            let left = read::<C, W>(c, o, Reg::Si);
            compare::<C, W>(c, o, left);
        }
        StringOp::Scan => {
            let left = c.registers().get::<W>(Reg::Ax);
            compare::<C, W>(c, o, left);
        }
        StringOp::Input => {
            let port = c.registers().word(Reg::Dx);
            let value = c.input::<W>(port);
            write::<C, W>(c, o, value);
        }
        StringOp::Output => {
            let (port, value) = (c.registers().word(Reg::Dx), read::<C, W>(c, o, Reg::Si));
            c.output::<W>(port, value);
        }
    }
}

#[inline(always)]
fn compare<C: Core, W: Width>(c: &mut C, o: Operands, left: u16) {
    c.idle(2);
    let right = read::<C, W>(c, o, Reg::Di);
    alu::subtract::<W>(&mut c.registers().flags, left, right, false);
    c.idle(4);
}

#[inline(always)]
fn read<C: Core, W: Width>(c: &mut C, o: Operands, pointer: Reg) -> u16 {
    let offset = next_offset::<C, W>(c, o, pointer, 1);
    c.read::<W>(if pointer == Reg::Di { Reg::Es } else { o.segment }, offset)
}

#[inline(always)]
fn write<C: Core, W: Width>(c: &mut C, o: Operands, value: u16) {
    let offset = next_offset::<C, W>(c, o, Reg::Di, 2);
    c.write::<W>(Reg::Es, offset, value);
}

/// Returns SI or DI, and moves it on by one element.
///
/// If an 80286 refuses the access, the pointer has moved all the same, and a repeat has gone on for `counted` more decrements
/// of CX (traces).
#[inline(always)]
fn next_offset<C: Core, W: Width>(c: &mut C, o: Operands, pointer: Reg, counted: u16) -> u16 {
    let registers = c.registers();
    let (offset, backward) = (registers.word(pointer), registers.flags.control(flag::DIRECTION));
    registers.advance(pointer, if backward { W::BYTES.wrapping_neg() } else { W::BYTES });
    if W::WORD && offset == u16::MAX {
        let mut at_fault = *registers;
        if o.repeat != Repeat::Never {
            at_fault.advance(Reg::Cx, counted.wrapping_neg());
        }
        c.keep_on_fault(&at_fault);
    }
    offset
}
