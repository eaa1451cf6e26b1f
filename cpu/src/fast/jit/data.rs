//! The templates of the instructions that move data between registers, memory, the stack and ports.

use super::assembler::{Place, R8, R9, emit, host};
use super::frame::at;
use super::helpers::DIVERT;
use super::operands::{Offset, Size, Usage};
use super::translator::Translator;
use crate::decode::Instruction;
use crate::register_file::Reg;

/// The opcode, and whether its bit 0 asks for words.
pub(super) fn opcode_and_width(t: &Translator) -> (u8, bool) {
    let opcode = t.op.instruction.form.opcode;
    (opcode, opcode & 1 != 0)
}

/// `MOV reg, r/m`.
fn load(t: &mut Translator, to: Reg, word: bool, from: Place) {
    if word {
        t.a.load(host(to, true), true, from);
    } else {
        t.a.encode(false, &[0x8A], host(to, false), from);
    }
}

/// `MOV r/m, reg` and `MOV reg, r/m`.
pub(super) fn move_register(t: &mut Translator) {
    let ((opcode, word), Instruction { reg, base, form, .. }) = (opcode_and_width(t), t.op.instruction);
    t.with_operand(|t, place| match opcode & 2 {
        0 if form.memory => t.a.store(place, word, host(reg, word)),
        0 => load(t, base, word, Place::Register(host(reg, word))),
        _ => load(t, reg, word, place),
    });
}

/// `MOV AX, [address]` and `MOV [address], AX`.
pub(super) fn move_accumulator(t: &mut Translator) {
    let Instruction { segment, immediate, form, .. } = t.op.instruction;
    transfer_accumulator(t, segment, Offset::constant(immediate), form.opcode & 2 == 0);
}

fn transfer_accumulator(t: &mut Translator, segment: Reg, offset: Offset, loads: bool) {
    let (_, word) = opcode_and_width(t);
    if loads {
        t.access(segment, offset, Size::of(word), Usage::Read, |t| load(t, Reg::Ax, word, Place::Memory));
    } else {
        let store = |t: &mut Translator| t.a.store(Place::Memory, word, host(Reg::Ax, word));
        t.access(segment, offset, Size::of(word), Usage::Write, store);
    }
}

/// `MOV reg, imm`.
pub(super) fn load_immediate(t: &mut Translator) {
    let Instruction { form, immediate, .. } = t.op.instruction;
    if form.opcode & 8 != 0 {
        emit!(t.a; mov Rd(host(Reg::general(form.opcode), true)), immediate.into());
    } else {
        t.a.encode(false, &[0xC6], 0, Place::Register(host(Reg::byte(form.opcode), false)));
        t.a.immediate(immediate, 1);
    }
}

/// `MOV r/m, imm`.
pub(super) fn store_immediate(t: &mut Translator) {
    let ((opcode, word), immediate) = (opcode_and_width(t), t.op.instruction.immediate);
    t.with_operand(|t, place| {
        t.a.encode(word, &[opcode], 0, place);
        t.a.immediate(immediate, Size::of(word) as u8);
    });
}

/// `MOV r/m, sreg`.
pub(super) fn store_segment(t: &mut Translator) {
    let segment = t.op.instruction.reg;
    t.with_operand(|t, place| {
        emit!(t.a; mov r8d, [BYTE file + segment as i8]);
        t.a.store(place, true, R8);
    });
}

/// `MOV sreg, r/m`.
pub(super) fn load_segment(t: &mut Translator) {
    t.with_operand(|t, place| t.a.load(R8, true, place));
    emit!(t.a; mov [BYTE file + t.op.instruction.reg as i8], r8d);
}

/// `LEA`.
pub(super) fn load_address(t: &mut Translator) {
    t.load_offset(host(t.op.instruction.reg, true), Offset::effective(&t.op.instruction));
}

/// `LES` and `LDS`.
pub(super) fn load_pointer(t: &mut Translator) {
    let Instruction { form, reg, .. } = t.op.instruction;
    let segment = if form.opcode & 1 == 0 { Reg::Es } else { Reg::Ds };
    t.read_operand(Size::Pair);
    t.a.load(host(reg, true), true, Place::Register(R8));
    emit!(t.a; shr r8d, 16; mov [BYTE file + segment as i8], r8d);
}

/// `XLAT`.
pub(super) fn translate(t: &mut Translator) {
    emit!(t.a; movzx r8d, al);
    let offset = Offset { index: Some(R8), ..Offset::from(Reg::Bx, 0) };
    t.access(t.op.instruction.segment, offset, Size::Byte, Usage::Read, |t| emit!(t.a; mov al, [rbp]));
}

/// `XCHG reg, r/m`. With memory it is made of moves, because the host's would lock its bus.
pub(super) fn exchange(t: &mut Translator) {
    let ((opcode, word), reg) = (opcode_and_width(t), t.op.instruction.reg);
    t.with_operand(|t, place| {
        if place != Place::Memory {
            return t.a.encode(word, &[opcode], host(reg, word), place);
        }
        t.a.load(R8, word, place);
        t.a.store(place, word, host(reg, word));
        // No instruction can name both `r8` and AH.
        emit!(t.a; lea rbp, [BYTE frame + at::SPARE]; mov [rbp], r8d);
        load(t, reg, word, Place::Memory);
    });
}

/// `XCHG AX, reg`.
pub(super) fn exchange_accumulator(t: &mut Translator) {
    emit!(t.a; xchg eax, Rd(host(Reg::general(t.op.instruction.form.opcode), true)));
}

pub(super) fn push_register(t: &mut Translator) {
    t.push(host(Reg::general(t.op.instruction.form.opcode), true));
}

pub(super) fn push_segment(t: &mut Translator) {
    emit!(t.a; mov r8d, [BYTE file + Reg::segment(t.op.instruction.form.opcode >> 3) as i8]);
    t.push(R8);
}

pub(super) fn push_immediate(t: &mut Translator) {
    emit!(t.a; mov r8d, t.op.instruction.immediate.into());
    t.push(R8);
}

pub(super) fn push_operand(t: &mut Translator) {
    t.read_operand(Size::Word);
    t.push(R8);
}

pub(super) fn pop_register(t: &mut Translator) {
    t.pop(Size::Word);
    emit!(t.a; mov Rd(host(Reg::general(t.op.instruction.form.opcode), true)), r8d);
}

pub(super) fn pop_segment(t: &mut Translator) {
    t.pop(Size::Word);
    emit!(t.a; mov [BYTE file + Reg::segment(t.op.instruction.form.opcode >> 3) as i8], r8d);
}

pub(super) fn leave(t: &mut Translator) {
    t.read(Reg::Ss, Offset::from(Reg::Bp, 0), Size::Word, Usage::Read);
    emit!(t.a; mov stack, base; add stack, BYTE 2; mov base, r8w);
}

/// Moves SI or DI on by one element. The host's flags must be free.
fn advance(t: &mut Translator, pointer: Reg) {
    let (_, word) = opcode_and_width(t);
    emit!(t.a; add Rw(host(pointer, true)), [BYTE frame + (at::STEPS + 2 * i8::from(word))]);
}

/// `LODS` and `STOS`.
pub(super) fn load_or_store_string(t: &mut Translator) {
    let Instruction { form, segment, .. } = t.op.instruction;
    let loads = form.opcode >= 0xAC;
    let (segment, pointer) = if loads { (segment, Reg::Si) } else { (Reg::Es, Reg::Di) };
    transfer_accumulator(t, segment, Offset::from(pointer, 0), loads);
    advance(t, pointer);
}

/// `MOVS`. Both addresses are checked before either is used, since reading a device can change it.
pub(super) fn move_string(t: &mut Translator) {
    let (_, word) = opcode_and_width(t);
    let source = t.locate(t.op.instruction.segment, Offset::from(Reg::Si, 0), Size::of(word), Usage::Read);
    emit!(t.a; mov r8d, ebp);
    let destination = t.locate(Reg::Es, Offset::from(Reg::Di, 0), Size::of(word), Usage::Write);
    emit!(t.a; xchg r8, rbp);
    t.open(source);
    t.a.load(R9, word, Place::Memory);
    emit!(t.a; mov ebp, r8d; mov r8d, r9d);
    t.open(destination);
    t.a.store(Place::Memory, word, R8);
    t.close(destination);
    advance(t, Reg::Si);
    advance(t, Reg::Di);
}

/// Calls one of the helpers for ports.
fn access_port(t: &mut Translator, helper: usize) {
    let Instruction { form, immediate, .. } = t.op.instruction;
    let clock = i32::from(t.op.port_clock) << 16;
    if form.opcode & 8 != 0 {
        emit!(t.a; lea ebp, [rdx + clock]);
    } else {
        emit!(t.a; mov ebp, clock | i32::from(immediate as u8));
    }
    emit!(t.a; mov r8d, eax);
    t.call_helper(helper);
    emit!(t.a; test r9d, DIVERT as i32);
}

fn exit_if_diverted(t: &mut Translator) {
    let exit = t.exit(t.op.guard, t.op.instruction.next);
    emit!(t.a; jnz =>exit);
}

/// `IN AL`.
pub(super) fn input(t: &mut Translator) {
    access_port(t, t.target.helpers.input);
    emit!(t.a; mov al, r9b);
    exit_if_diverted(t);
}

/// `OUT` of AL.
pub(super) fn output_byte(t: &mut Translator) {
    if t.logs() {
        return output_to_hot_port(t, false);
    }
    access_port(t, t.target.helpers.output_byte);
    exit_if_diverted(t);
}

/// `OUT DX, AX`.
pub(super) fn output_word(t: &mut Translator) {
    let (slow, port_was_odd) = (t.slow_path(), t.inputs.bit());
    if port_was_odd {
        return emit!(t.a; jmp =>slow);
    }
    output_to_hot_port(t, true);
}

fn output_to_hot_port(t: &mut Translator, word: bool) {
    let slow = t.slow_path();
    access_port(t, t.target.helpers.output_to_hot_port[usize::from(word)]);
    emit!(t.a; jnz =>slow);
}
