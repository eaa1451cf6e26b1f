//! A copy of [`execute`] for each form of instruction, in which the compiler has dropped the timing and
//! every other form's code. Each ends by calling the next, which optimised builds turn into a jump.

use super::bounds::most_clocks_per_turn;
use super::choice::handler;
use super::lane::{self, Lane};
use super::narrow::Narrow;
use super::op::{Exit, Op};
use super::signature::Outcome;
use super::untimed::{Run, Untimed};
use crate::decode::{Form, Instruction, Repeat, decode, has_modrm};
use crate::execute::execute;
use crate::register_file::Reg;
use crate::{Bus, linear};

/// Handlers that make accesses have a twin for when notes are being taken, so as to be spared the code.
#[inline(never)]
pub(super) fn general<
    B: Bus,
    const OPCODE: u8,
    const EXTENSION: u8,
    const MEMORY: bool,
    const NOTING: bool,
>(
    run: &mut Run<B>,
    ops: &[Op<B>],
) {
    if const { !NOTING && makes_accesses(OPCODE, EXTENSION, MEMORY) } && run.notebook.is_some() {
        seldom();
        return general::<B, OPCODE, EXTENSION, MEMORY, true>(run, ops);
    }
    let [op, next, ..] = ops else { return stop_before(run, ops) };
    if needs_plain_path::<B, OPCODE>(run, &op.instruction) {
        run.attention = true;
        return stop_before(run, ops);
    }
    let returns = NOTING && ends_the_call(OPCODE, run);
    run.has_returned |= returns;
    let mut core = Untimed::<B, NOTING>::new(run, op);
    execute(&mut core, Form { opcode: OPCODE, extension: EXTENSION, memory: MEMORY }, &op.instruction);
    let Untimed { signature, ip, signed, jumped, leave, .. } = core;
    let target = (jumped && !holds_its_target(OPCODE)).then(|| (run.registers.word(Reg::Cs), ip));
    let outcome = Outcome::new(signature, target);
    if leave || returns || (signed || jumped) && outcome != op.expected {
        return leave_at(ip, outcome, run, ops);
    }
    (next.handler)(run, &ops[1..]);
}

/// The lane was chosen for the signature that the op expects, so only a return can turn out otherwise.
#[inline(never)]
pub(super) fn narrow<
    B: Bus,
    const OPCODE: u8,
    const EXTENSION: u8,
    const MEMORY: bool,
    const LANE: Lane,
    const NOTING: bool,
>(
    run: &mut Run<B>,
    ops: &[Op<B>],
) {
    if const { !NOTING && makes_accesses(OPCODE, EXTENSION, MEMORY) } && run.notebook.is_some() {
        seldom();
        return narrow::<B, OPCODE, EXTENSION, MEMORY, LANE, true>(run, ops);
    }
    let [op, next, ..] = ops else { return stop_before(run, ops) };
    let form = Form { opcode: OPCODE, extension: EXTENSION, memory: MEMORY };
    if !lane::admits::<B, LANE>(run, form, &op.instruction) || NOTING && ends_the_call(OPCODE, run) {
        return general::<B, OPCODE, EXTENSION, MEMORY, NOTING>(run, ops);
    }
    let mut core = Narrow::<B, LANE, NOTING> { run, ip: op.instruction.next };
    execute(&mut core, form, &Instruction { repeat: Repeat::Never, ..op.instruction });
    if is_return(OPCODE) {
        let ip = core.ip;
        let outcome = Outcome::new(op.expected.signature(), Some((run.registers.word(Reg::Cs), ip)));
        if outcome != op.expected {
            return leave_at(ip, outcome, run, ops);
        }
    }
    (next.handler)(run, &ops[1..]);
}

/// For an instruction whose displacement or immediate the program keeps changing. Its timing does not.
#[inline(never)]
pub(super) fn reread<B: Bus>(run: &mut Run<B>, ops: &[Op<B>]) {
    let [op, next, ..] = ops else { return stop_before(run, ops) };
    // Notes would not say that the call depends on those bytes.
    if run.notebook.is_some() {
        run.attention = true;
        return stop_before(run, ops);
    }
    if !goes_on_as_it_is_now(op, run) {
        return run.exit.ops_left = ops.len();
    }
    (next.handler)(run, &ops[1..]);
}

/// Apart from [`reread`], whose last call can be a jump only if nothing points into its frame.
#[inline(never)]
fn goes_on_as_it_is_now<B: Bus>(op: &Op<B>, run: &mut Run<B>) -> bool {
    let start = linear(run.registers.word(Reg::Cs), op.ip) as usize;
    let instruction = decode(op.ip, |offset| run.bus.memory()[start + usize::from(offset - op.ip)]);
    let now = Op { instruction, handler: handler(instruction.form, lane::GENERAL), ..*op };
    Exit::of(run, &[now, Op::end(instruction.next)]).ops_left == 1
}

/// Ends a pass. It is the handler of the op that closes every route.
#[inline(never)]
pub(super) fn stop_before<B: Bus>(run: &mut Run<B>, ops: &[Op<B>]) {
    if let Some(op) = ops.first() {
        leave_at(op.ip, Outcome::NOT_RUN, run, ops);
    }
}

#[inline(always)]
fn leave_at<B>(ip: u16, outcome: Outcome, run: &mut Run<B>, ops: &[Op<B>]) {
    (run.registers.ip, run.exit) = (ip, Exit { outcome, ops_left: ops.len() });
}

/// Has the compiler lay the branch that calls it out of the way.
#[cold]
fn seldom() {}

/// All but the instructions that are sure to keep to the registers.
const fn makes_accesses(opcode: u8, extension: u8, memory: bool) -> bool {
    match (opcode, extension) {
        // A division may end in an interrupt.
        (0x8F | 0xC4 | 0xC5, _) | (0xF6 | 0xF7, 6..) | (0xFE | 0xFF, 2..) => true,
        _ if has_modrm(opcode) => memory,
        (0x00..=0x3F, _) => opcode < 0x20 && opcode & 6 == 6,
        (
            0x40..=0x4F | 0x70..=0x7F | 0x90..=0x99 | 0xA8 | 0xA9 | 0xB0..=0xBF | 0xE0..=0xE3 | 0xF5..=0xFD,
            _,
        ) => false,
        _ => true,
    }
}

#[inline(always)]
fn is_return(opcode: u8) -> bool {
    matches!(opcode, 0xC2 | 0xC3 | 0xCA | 0xCB)
}

/// Whether this is the return from the call that notes are being taken of.
#[inline(always)]
fn ends_the_call<B>(opcode: u8, run: &Run<B>) -> bool {
    is_return(opcode) && run.callers_sp == Some(run.registers.word(Reg::Sp))
}

/// Whether the instruction's own bytes say where it jumps to.
#[inline(always)]
pub(super) fn holds_its_target(opcode: u8) -> bool {
    matches!(opcode, 0x70..=0x7F | 0x9A | 0xE0..=0xE3 | 0xE8..=0xEB)
}

/// The cases that show only at run time: a port that needs the clock, in a word or where notes are being
/// taken, and a repeat that an interrupt might cut short.
#[inline(always)]
fn needs_plain_path<B: Bus, const OPCODE: u8>(run: &Run<B>, instruction: &Instruction) -> bool {
    let port = if OPCODE & 8 == 0 { instruction.immediate & 0xFF } else { run.registers.word(Reg::Dx) };
    match OPCODE {
        0xE4 | 0xEC => run.notebook.is_some(),
        0xE6 | 0xEE => run.notebook.is_some() && !B::is_timeless(port),
        0xE7 | 0xEF => !B::is_timeless(port) || !B::is_timeless(port.wrapping_add(1)),
        0xA4..=0xA7 | 0xAA..=0xAF if instruction.repeat != Repeat::Never => {
            run.clock + u64::from(run.registers.word(Reg::Cx)) * most_clocks_per_turn(run.wait_states)
                > run.repeat_limit
        }
        _ => false,
    }
}
