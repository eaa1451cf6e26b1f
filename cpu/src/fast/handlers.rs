//! A copy of [`execute`] for each form of instruction, in which the compiler has dropped the timing and
//! every other form's code. Each ends by calling the next, which optimised builds turn into a jump.

use super::bounds::most_clocks_per_turn;
use super::signature::Signature;
use super::untimed::{Run, Untimed};
use crate::Bus;
use crate::decode::{Form, Instruction, Repeat, has_modrm, is_group};
use crate::execute::execute;
use crate::register_file::Reg;

/// Runs `ops[0]` and what follows it.
pub(super) type Handler<B> = fn(&mut Run<B>, &[Op<B>], Signature) -> Exit;

pub(super) struct Op<B> {
    pub instruction: Instruction,
    /// The offset of the instruction.
    pub ip: u16,
    /// The handler of the op after this one.
    pub then: Handler<B>,
}

/// How a pass through a block ended.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub signature: Signature,
    /// How many of the block's ops did not run.
    pub ops_left: usize,
}

fn handle<B: Bus, const OPCODE: u8, const EXTENSION: u8, const MEMORY: bool>(
    run: &mut Run<B>,
    ops: &[Op<B>],
    signature: Signature,
) -> Exit {
    let [op, rest @ ..] = ops else { return Exit { signature, ops_left: 0 } };
    if needs_plain_path::<B, OPCODE>(run, &op.instruction) {
        run.attention = true;
        return stop_before(run, ops, signature);
    }
    let mut core = Untimed::new(run, signature, op.instruction.next);
    execute(&mut core, Form { opcode: OPCODE, extension: EXTENSION, memory: MEMORY }, &op.instruction);
    let Untimed { signature, ip, signed, leave, .. } = core;
    if leave || signed && !signature.has_room_for_an_instruction() {
        run.registers.ip = ip;
        return Exit { signature, ops_left: rest.len() };
    }
    (op.then)(run, rest, signature)
}

/// Ends a pass. It is the handler of the op that closes every block.
pub(super) fn stop_before<B: Bus>(run: &mut Run<B>, ops: &[Op<B>], signature: Signature) -> Exit {
    if let Some(op) = ops.first() {
        run.registers.ip = op.ip;
    }
    Exit { signature, ops_left: ops.len() }
}

/// The cases that show only at run time: a port that needs the exact clock, and a repeat that an
/// interrupt might cut short.
#[inline(always)]
fn needs_plain_path<B: Bus, const OPCODE: u8>(run: &Run<B>, instruction: &Instruction) -> bool {
    let is_timed =
        |port: u16| !B::is_timeless(port) || OPCODE & 1 != 0 && !B::is_timeless(port.wrapping_add(1));
    match OPCODE {
        0xE6 | 0xE7 => is_timed(instruction.immediate & 0xFF),
        0xEE | 0xEF => is_timed(run.registers[Reg::Dx]),
        0xA4..=0xA7 | 0xAA..=0xAF if instruction.repeat != Repeat::Never => {
            run.clock + u64::from(run.registers[Reg::Cx]) * most_clocks_per_turn(run.wait_states)
                > run.repeat_limit
        }
        _ => false,
    }
}

pub(super) fn handler<B: Bus>(form: Form) -> Handler<B> {
    macro_rules! by_opcode {
        ($($row:literal)*) => {
            match form.opcode >> 4 {
                $($row => by_opcode!(@row $row: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),)*
                _ => unreachable!("a nibble has 16 values"),
            }
        };
        (@row $row:literal: $($column:literal)*) => {
            [$(for_opcode::<B, { 16 * $row + $column }>),*][usize::from(form.opcode & 15)](form)
        };
    }
    by_opcode!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

/// The `const` conditions keep the compiler from making handlers for forms that do not exist.
fn for_opcode<B: Bus, const OPCODE: u8>(form: Form) -> Handler<B> {
    macro_rules! by_extension {
        ($($extension:literal)*) => {
            [$(for_extension::<B, OPCODE, $extension>),*][usize::from(form.extension)](form)
        };
    }
    if const { is_group(OPCODE) } {
        by_extension!(0 1 2 3 4 5 6 7)
    } else {
        for_extension::<B, OPCODE, 0>(form)
    }
}

fn for_extension<B: Bus, const OPCODE: u8, const EXTENSION: u8>(form: Form) -> Handler<B> {
    if const { has_modrm(OPCODE) } && form.memory {
        handle::<B, OPCODE, EXTENSION, true>
    } else {
        handle::<B, OPCODE, EXTENSION, false>
    }
}
