//! Prologue ops, which let superblocks hold code that keeps changing and code that has variables beside it.
//! They come before an instruction's own op, and take no emulated time. They read memory and never write it.
//!
//! [`super::watch`] decides which instructions need them.

use super::context::RunContext;
use super::guard::GuardValue;
use super::handlers::{Outcome, exit_before, exit_to, go_on};
use super::op::Op;
use crate::address::linear;
use crate::bus::Bus;
use crate::register_file::Reg;

/// What a prologue op does. It is not an enum because it is used as a `const` parameter.
pub(super) type PrologueKind = u8;
/// Exits unless the instruction's first bytes are the [version](GuardValue::version) that was recorded. The
/// side exit leads to a superblock that starts with the version found instead.
pub(super) const CHECK_VERSION: PrologueKind = 0;
/// Copies the bytes after the instruction to the [saved queue](super::saved_queue).
pub(super) const SAVE_QUEUE: PrologueKind = 1;
/// Reads the displacement and immediate of the next op from memory. The recorded timing still holds, since
/// those values affect it only through the guard.
pub(super) const RELOAD_CONSTANTS: PrologueKind = 2;
#[cfg(switch_dispatch)]
pub(super) const KINDS: usize = 3;

/// Placeholder instructions have opcodes from this one on. They are prefixes, so no decoded instruction has them.
const FIRST_PLACEHOLDER: u8 = 0xF0;

/// A prologue op of the instruction at `ip`, which reads the code segment from `offset` on. It keeps that
/// offset in the `next` of its placeholder instruction.
pub(super) fn op<B: Bus, const KIND: PrologueKind>(ip: u16, offset: u16, guard: GuardValue) -> Op<B> {
    let mut op = Op {
        handler: handler::<B, KIND>,
        guard,
        #[cfg(switch_dispatch)]
        arm: super::switch::FIRST_PROLOGUE_ARM as u16 + u16::from(KIND),
        ..Op::end(ip)
    };
    (op.instruction.form.opcode, op.instruction.next) = (FIRST_PLACEHOLDER + KIND, offset);
    op
}

/// The kind of prologue op that `instruction` is the placeholder of, if any.
#[cfg(jit)]
pub(super) fn kind(instruction: &crate::decode::Instruction) -> Option<PrologueKind> {
    instruction.form.opcode.checked_sub(FIRST_PLACEHOLDER).filter(|&kind| kind <= RELOAD_CONSTANTS)
}

#[inline(never)]
fn handler<B: Bus, const KIND: PrologueKind>(run: &mut RunContext<B>, ops: &mut [Op<B>]) {
    let [op, next, ..] = ops else { return exit_before(run, ops) };
    run.forbid_replay();
    match attempt::<B, KIND>(run, op, next) {
        Outcome::Exit { ip, actual } => exit_to(ip, actual, run, ops),
        _ => go_on(run, ops),
    }
}

/// The body of a prologue op's handler: all but passing control on.
#[inline(always)]
pub(super) fn attempt<B: Bus, const KIND: PrologueKind>(
    run: &mut RunContext<B>,
    op: &Op<B>,
    next: &mut Op<B>,
) -> Outcome {
    let offset = op.instruction.next;
    let bytes = run.code_bytes(linear(run.registers.word(Reg::Cs), offset));
    match KIND {
        CHECK_VERSION => {
            let actual = GuardValue::version(bytes, op.guard.version_length());
            if actual != op.guard {
                return Outcome::Exit { ip: op.ip, actual };
            }
        }
        SAVE_QUEUE => run.saved_queue.save(offset, bytes),
        _ => next.instruction.set_constants(bytes),
    }
    Outcome::Next
}
