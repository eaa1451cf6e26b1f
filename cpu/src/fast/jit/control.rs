//! The templates of jumps, calls, returns and the control flags, and of [prologue ops](crate::fast::prologue).
//!
//! A superblock goes on wherever its recording did, so a jump itself needs no code. What is left is its guard.

use dynasmrt::DynamicLabel;

use super::assembler::emit;
use super::frame::{BACKWARD, FORWARD, at};
use super::operands::{Offset, Size, Usage};
use super::translator::Translator;
use crate::address::{MEMORY_SIZE, linear};
use crate::bus_unit::QUEUE_BYTES;
use crate::decode::Instruction;
use crate::register_file::Reg;
use crate::registers::flag;

/// The conditions of JZ and JNZ, as in the low four bits of their opcodes.
const ZERO: u8 = 4;
const NOT_ZERO: u8 = 5;

/// Leaves the superblock unless a jump that is taken on `condition` of the host's flags goes as it was recorded.
fn guard_branch(t: &mut Translator, condition: u8) {
    let (Instruction { next, immediate, .. }, was_taken) = (t.op.instruction, t.inputs.bit());
    let other_way = if was_taken { next } else { next.wrapping_add(immediate) };
    let exit = t.exit(t.op.guard.with_other_branch(), other_way);
    jump_on(t, condition ^ u8::from(was_taken), exit);
}

fn jump_on(t: &mut Translator, condition: u8, to: DynamicLabel) {
    match condition {
        0 => emit!(t.a; jo =>to),
        1 => emit!(t.a; jno =>to),
        2 => emit!(t.a; jb =>to),
        3 => emit!(t.a; jae =>to),
        4 => emit!(t.a; jz =>to),
        5 => emit!(t.a; jnz =>to),
        6 => emit!(t.a; jbe =>to),
        7 => emit!(t.a; ja =>to),
        8 => emit!(t.a; js =>to),
        9 => emit!(t.a; jns =>to),
        10 => emit!(t.a; jp =>to),
        11 => emit!(t.a; jnp =>to),
        12 => emit!(t.a; jl =>to),
        13 => emit!(t.a; jge =>to),
        14 => emit!(t.a; jle =>to),
        _ => emit!(t.a; jg =>to),
    }
}

/// `JZ` and the other conditional jumps.
pub(super) fn jump_if(t: &mut Translator) {
    t.a.need_flags();
    guard_branch(t, t.op.instruction.form.opcode & 15);
}

/// `LOOPNE`, `LOOPE`, `LOOP` and `JCXZ`.
pub(super) fn jump_on_count(t: &mut Translator) {
    const JCXZ: u8 = 0xE3;
    let opcode = t.op.instruction.form.opcode;
    t.a.free_flags();
    if opcode == JCXZ {
        emit!(t.a; test ecx, ecx);
        return guard_branch(t, ZERO);
    }
    emit!(t.a; dec cx);
    if opcode < 0xE2 {
        emit!(t.a; setnz r8b; test DWORD [BYTE frame + at::STATUS], i32::from(flag::ZERO) << 8);
        if opcode & 1 != 0 {
            emit!(t.a; setnz r9b)
        } else {
            emit!(t.a; setz r9b)
        }
        emit!(t.a; test r8b, r9b);
    }
    guard_branch(t, NOT_ZERO);
}

/// `JMP seg:off`.
pub(super) fn jump_far(t: &mut Translator) {
    emit!(t.a; mov DWORD [BYTE file + Reg::Cs as i8], t.op.instruction.displacement.into());
}

/// Pushes the return address of a call, with CS if it is far. `check_target` must compare the linear address in `ebp`
/// with the call's target, and set the flags for "below or equal" if the push may change bytes that are fetched before it.
fn push_return_address(t: &mut Translator, size: Size, check_target: impl FnOnce(&mut Translator)) {
    let (slow, next) = (t.slow_path(), t.op.instruction.next);
    let access = t.locate(Reg::Ss, Offset::from(Reg::Sp, -(size as i16)), size, Usage::WriteRam);
    check_target(t);
    emit!(t.a; jbe =>slow);
    t.open(access);
    match size {
        Size::Pair => emit!(t.a; mov DWORD [rbp], i32::from(t.op.cs) << 16 | i32::from(next)),
        _ => emit!(t.a; mov WORD [rbp], next as i16),
    }
    emit!(t.a; sub stack, BYTE size as i8);
}

/// `CALL` near and `CALL seg:off`.
pub(super) fn call_direct(t: &mut Translator) {
    let Instruction { form, next, immediate, displacement, .. } = t.op.instruction;
    let (size, target) = match form.opcode {
        0xE8 => (Size::Word, linear(t.op.cs, next.wrapping_add(immediate))),
        _ => (Size::Pair, linear(displacement, immediate)),
    };
    push_return_address(t, size, |t| {
        emit!(t.a; lea r9d, [rbp + (1 - target as i32)]; cmp r9d, QUEUE_BYTES.into());
    });
    if size == Size::Pair {
        jump_far(t);
    }
}

/// `JMP` and `CALL`, near or far, to an address in a register or in memory.
pub(super) fn jump_or_call_indirect(t: &mut Translator) {
    let extension = t.op.instruction.form.extension;
    let (size, is_call) = (if extension & 1 != 0 { Size::Pair } else { Size::Word }, extension < 4);
    t.read_operand(size);
    complete_target(t, size);
    if is_call {
        // Only the low 16 bits of the addresses are compared. A false alarm costs only speed.
        push_return_address(t, size, |t| {
            emit!(t.a
                ; mov r9d, r8d; shr r9d, 16; shl r9d, 4; add r9d, r8d
                ; neg r9d; lea r9d, [r9 + rbp + 1]
                ; cmp r9w, QUEUE_BYTES.into()
            );
        });
    }
    jump_to_target(t, size);
}

/// `RET` and `RETF`, with or without an immediate.
pub(super) fn return_to_caller(t: &mut Translator) {
    let Instruction { form, immediate, .. } = t.op.instruction;
    let size = if form.opcode & 8 != 0 { Size::Pair } else { Size::Word };
    if t.logs() {
        // The handler ends the call that is being logged.
        let slow = t.slow_path();
        emit!(t.a; cmp stack, [BYTE frame + at::CALL_SP]; je =>slow);
    }
    t.pop(size);
    if form.opcode & 1 == 0 {
        emit!(t.a; add stack, WORD immediate as i16);
    }
    complete_target(t, size);
    jump_to_target(t, size);
}

/// Makes the target in `r8d` a far pointer.
fn complete_target(t: &mut Translator, size: Size) {
    if size != Size::Pair {
        emit!(t.a; lea r8d, [r8 + (i32::from(t.op.cs) << 16)]);
    }
}

fn jump_to_target(t: &mut Translator, size: Size) {
    if size == Size::Pair {
        emit!(t.a; mov r9d, r8d; shr r9d, 16; mov [BYTE file + Reg::Cs as i8], r9d);
    }
    t.guard_target();
}

/// `CLI`, `STI`, `CLD` and `STD`. No superblock runs with the trap flag set.
pub(super) fn set_control_flag(t: &mut Translator) {
    let (field, value) = match t.op.instruction.form.opcode {
        0xFA => (at::CONTROL, 0),
        0xFB => {
            let slow = t.slow_path();
            emit!(t.a; cmp DWORD [BYTE frame + at::INTR], 0; jne =>slow);
            (at::CONTROL, flag::INTERRUPT.into())
        }
        0xFC => (at::STEPS, FORWARD),
        _ => (at::STEPS, BACKWARD),
    };
    emit!(t.a; mov DWORD [BYTE frame + field], value as i32);
}

/// Reads the eight bytes of code that a prologue op is about into `r8`.
fn read_code(t: &mut Translator) {
    let address = linear(t.op.cs, t.op.instruction.next);
    assert!(address as usize + size_of::<u64>() <= MEMORY_SIZE, "the code is recordable");
    emit!(t.a; mov r8, [memory + address as i32]);
}

pub(super) fn check_version(t: &mut Translator) {
    let (slow, unused_bits) = (t.slow_path(), u64::BITS - 8 * t.op.guard.version_length());
    read_code(t);
    emit!(t.a
        ; shl r8, unused_bits as i8
        ; mov r9, QWORD (t.op.guard.version_bytes() << unused_bits) as i64
        ; cmp r8, r9
        ; jne =>slow
    );
}

pub(super) fn save_queue(t: &mut Translator) {
    read_code(t);
    emit!(t.a; mov r9, [BYTE frame + at::SAVED_QUEUE]; mov [r9 + i32::from(t.op.instruction.next)], r8);
}
