//! The templates of the instructions that use the ALU. An x86-64 has each of them under the same opcode, and sets the same
//! flags, except for the auxiliary flag after logic and shifts, which its manual leaves undefined.

use dynasmrt::DynasmApi;

use super::assembler::{Place, R8, emit, host};
use super::data::opcode_and_width;
use super::frame::at;
use super::translator::Translator;
use crate::alu::{Binary, Shift};
use crate::chip::Chip;
use crate::execute::{COUNT_MASK, shift_by_cl_clocks};
use crate::register_file::Reg;

/// Emits `instruction`, which does `operation`, with the flags that it needs.
fn apply(t: &mut Translator, operation: Binary, instruction: impl FnOnce(&mut Translator)) {
    if matches!(operation, Binary::Adc | Binary::Sbb) {
        t.a.need_carry();
    }
    instruction(t);
    let is_logic = matches!(operation, Binary::Or | Binary::And | Binary::Xor | Binary::Test);
    t.a.flags_were_set(is_logic.then_some(false));
}

/// The operation of an opcode that is not a group's.
fn operation(opcode: u8) -> Binary {
    if opcode < 0x40 { Binary::from_field(opcode >> 3) } else { Binary::Test }
}

/// `ADD r/m, reg`, `ADD reg, r/m` and the other binary operations.
pub(super) fn binary(t: &mut Translator) {
    let ((opcode, word), reg) = (opcode_and_width(t), t.op.instruction.reg);
    t.with_operand(|t, place| {
        apply(t, operation(opcode), |t| t.a.encode(word, &[opcode], host(reg, word), place))
    });
}

/// `ADD AX, imm` and the other binary operations.
pub(super) fn on_accumulator(t: &mut Translator) {
    let ((opcode, word), accumulator) = (opcode_and_width(t), Place::Register(host(Reg::Ax, true)));
    combine_immediate(t, operation(opcode), word, accumulator);
}

/// `ADD r/m, imm` and the other binary operations.
pub(super) fn with_immediate(t: &mut Translator) {
    let ((opcode, word), extension) = (opcode_and_width(t), t.op.instruction.form.extension);
    let operation = if opcode <= 0x83 { Binary::from_field(extension) } else { Binary::Test };
    t.with_operand(|t, place| combine_immediate(t, operation, word, place));
}

fn combine_immediate(t: &mut Translator, operation: Binary, word: bool, place: Place) {
    let immediate = t.op.instruction.immediate;
    let (opcode, extension, bytes) = match (operation, word) {
        (Binary::Test, false) => (0xF6, 0, 1),
        (Binary::Test, true) => (0xF7, 0, 2),
        (_, false) => (0x80, operation as u8, 1),
        _ if i8::try_from(immediate as i16).is_ok() => (0x83, operation as u8, 1),
        _ => (0x81, operation as u8, 2),
    };
    apply(t, operation, |t| {
        t.a.encode(word, &[opcode], extension, place);
        t.a.immediate(immediate, bytes);
    });
}

/// `INC reg` and `DEC reg`.
pub(super) fn count_register(t: &mut Translator) {
    let (opcode, _) = opcode_and_width(t);
    count(t, true, opcode >> 3 & 1, Place::Register(host(Reg::general(opcode), true)));
}

/// `INC r/m` and `DEC r/m`.
pub(super) fn count_operand(t: &mut Translator) {
    let ((_, word), extension) = (opcode_and_width(t), t.op.instruction.form.extension);
    t.with_operand(|t, place| count(t, word, extension, place));
}

fn count(t: &mut Translator, word: bool, extension: u8, place: Place) {
    t.a.need_carry();
    t.a.encode(word, &[0xFE | u8::from(word)], extension, place);
    t.a.flags_were_set(None);
}

/// `NOT` and `NEG`.
pub(super) fn invert(t: &mut Translator) {
    const NEG: u8 = 3;
    let ((opcode, word), extension) = (opcode_and_width(t), t.op.instruction.form.extension);
    t.with_operand(|t, place| {
        t.a.encode(word, &[opcode], extension, place);
        if extension == NEG {
            t.a.flags_were_set(None);
        }
    });
}

/// `SHL r/m, 1` and the other shifts and rotations.
pub(super) fn shift_once(t: &mut Translator) {
    t.with_operand(|t, place| shift(t, place, |_, _, _| {}));
}

/// An 80286's shift or rotation of a register by an immediate.
pub(super) fn shift_by_immediate(t: &mut Translator) {
    let count = t.op.instruction.immediate & COUNT_MASK;
    if count > 0 {
        t.a.free_flags();
        emit!(t.a; add QWORD [BYTE frame + at::CLOCK], count.into());
        t.with_operand(|t, place| {
            shift(t, place, |t, w, extension| {
                t.a.encode(w == 1, &[0xC0 | w], extension, place);
                t.a.immediate(count - 1, 1);
            });
        });
    }
}

/// A shift or rotation by CL, of a register other than CX. The host masks the count as an 80286 does.
pub(super) fn shift_by_cl(t: &mut Translator) {
    let (slow, chip) = (t.slow_path(), t.target.chip);
    let shifted = t.a.code.new_dynamic_label();
    emit!(t.a; movzx ebp, cl; cmp ebp, COUNT_MASK.into(); ja =>slow; test ebp, ebp; jz =>shifted);
    t.with_operand(|t, place| {
        shift(t, place, |t, w, extension| {
            emit!(t.a; lea ecx, [rcx - 1]);
            t.a.encode(w == 1, &[0xD2 | w], extension, place);
            emit!(t.a; lea ecx, [rcx + 1]);
        });
    });
    t.a.free_flags();
    let setup = shift_by_cl_clocks(chip, 0) as i32;
    let per_place = shift_by_cl_clocks(chip, 1) as i32 - setup;
    emit!(t.a; =>shifted; imul ebp, ebp, per_place; add ebp, setup);
    t.guard_work();
}

/// The host defines the overflow flag only for a shift by one place, so the last place is a step of its own.
/// `earlier_places` is given the opcode's bit for words, and its extension.
fn shift(t: &mut Translator, place: Place, earlier_places: impl FnOnce(&mut Translator, u8, u8)) {
    let ((_, word), extension) = (opcode_and_width(t), t.op.instruction.form.extension);
    let (operation, w) = (Shift::from_field(extension), u8::from(word));
    let is_rotation = matches!(operation, Shift::Rol | Shift::Ror | Shift::Rcl | Shift::Rcr);
    if is_rotation {
        t.a.need_flags();
    }
    earlier_places(t, w, extension);
    // The 8086 shifts left by adding, with the auxiliary flag of that sum.
    match (operation, place) {
        (Shift::Shl, Place::Register(register)) => t.a.encode(word, &[w], register, place),
        (Shift::Shl, Place::Memory) => {
            t.a.load(R8, word, place);
            t.a.encode(word, &[w], R8, place);
        }
        _ => t.a.encode(word, &[0xD0 | w], extension, place),
    }
    t.a.flags_were_set(match operation {
        _ if is_rotation => t.a.flags.auxiliary,
        Shift::Shl => None,
        _ => Some(t.target.chip == Chip::I80286),
    });
}

/// `CBW`.
pub(super) fn byte_to_word(t: &mut Translator) {
    emit!(t.a; cbw);
}

/// `CWD`, whose clocks depend on the sign.
pub(super) fn word_to_double(t: &mut Translator) {
    t.a.free_flags();
    let was_negative = t.inputs.bit();
    let exit = t.exit(t.op.guard.with_other_branch(), t.op.instruction.next);
    emit!(t.a; cwd; test edx, edx);
    if was_negative { emit!(t.a; jz =>exit) } else { emit!(t.a; jnz =>exit) }
}

/// `CMC`, `CLC` and `STC`.
pub(super) fn change_carry(t: &mut Translator) {
    t.a.need_flags();
    t.a.code.push(t.op.instruction.form.opcode);
    t.a.flags_were_set(t.a.flags.auxiliary);
}
