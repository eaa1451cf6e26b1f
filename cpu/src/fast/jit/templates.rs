//! The instructions that are translated, and the function that emits the code of each.

use super::translator::Translator;
use super::{arithmetic, control, data, multiply};
use crate::decode::{Form, Instruction, Repeat};
use crate::fast::prologue::{self, CHECK_VERSION, SAVE_QUEUE};
use crate::register_file::Reg;

pub(super) type Template = fn(&mut Translator);

/// `None` for an instruction that is rare, or that does so much work that calling its handler adds little.
/// In a translation that `logs`, what keeps a call from being memoised is left to the handlers too.
pub(super) fn template(instruction: &Instruction, logs: bool) -> Option<Template> {
    const PUSH_SP: u8 = 0x54;
    const SETMO: u8 = 6;
    let Form { opcode, extension, memory } = instruction.form;
    Some(match (opcode, extension) {
        _ if logs && prologue::kind(instruction).is_some() => return None,
        _ if prologue::kind(instruction) == Some(CHECK_VERSION) => control::check_version,
        _ if prologue::kind(instruction) == Some(SAVE_QUEUE) => control::save_queue,
        _ if instruction.repeat != Repeat::Never => return None,
        (PUSH_SP, _) | (0xD0..=0xD3, SETMO) => return None,

        (0x06 | 0x0E | 0x16 | 0x1E, _) => data::push_segment,
        (0x07 | 0x17 | 0x1F, _) => data::pop_segment,
        (0x50..=0x57, _) => data::push_register,
        (0x58..=0x5F, _) => data::pop_register,
        (0x68 | 0x6A, _) => data::push_immediate,
        (0xFF, 6) if memory || instruction.base != Reg::Sp => data::push_operand,
        (0x86 | 0x87, _) => data::exchange,
        (0x91..=0x97, _) => data::exchange_accumulator,
        (0x88..=0x8B, _) => data::move_register,
        (0x8C, _) => data::store_segment,
        (0x8D, _) if memory => data::load_address,
        (0x8E, _) => data::load_segment,
        (0xA0..=0xA3, _) => data::move_accumulator,
        (0xA4 | 0xA5, _) => data::move_string,
        (0xAA..=0xAD, _) => data::load_or_store_string,
        (0xB0..=0xBF, _) => data::load_immediate,
        (0xC4 | 0xC5, _) if memory => data::load_pointer,
        (0xC6 | 0xC7, _) => data::store_immediate,
        (0xC9, _) => data::leave,
        (0xD7, _) => data::translate,
        (0xE4 | 0xEC, _) if !logs => data::input,
        (0xE6 | 0xEE, _) => data::output_byte,
        (0xEF, _) => data::output_word,

        (0x00..=0x3F, _) if opcode & 7 < 4 => arithmetic::binary,
        (0x00..=0x3F, _) if opcode & 7 < 6 => arithmetic::on_accumulator,
        (0x84 | 0x85, _) => arithmetic::binary,
        (0xA8 | 0xA9, _) => arithmetic::on_accumulator,
        (0x80..=0x83, _) | (0xF6 | 0xF7, 0) => arithmetic::with_immediate,
        (0x40..=0x4F, _) => arithmetic::count_register,
        (0xFE | 0xFF, 0 | 1) => arithmetic::count_operand,
        (0xF6 | 0xF7, 2 | 3) => arithmetic::invert,
        (0xF6 | 0xF7, 4..) => multiply::multiply_or_divide,
        (0xD0 | 0xD1, _) => arithmetic::shift_once,
        (0xC0 | 0xC1, _) if !memory => arithmetic::shift_by_immediate,
        (0xD2 | 0xD3, _) if !memory && !matches!(instruction.base, Reg::Cx | Reg::Ch) => {
            arithmetic::shift_by_cl
        }
        (0x98, _) => arithmetic::byte_to_word,
        (0x99, _) => arithmetic::word_to_double,
        (0xF5 | 0xF8 | 0xF9, _) => arithmetic::change_carry,

        (0x70..=0x7F, _) => control::jump_if,
        (0xE0..=0xE3, _) => control::jump_on_count,
        (0xEA, _) => control::jump_far,
        (0xE8 | 0x9A, _) => control::call_direct,
        (0xFF, 2 | 4) => control::jump_or_call_indirect,
        (0xFF, 3 | 5) if memory => control::jump_or_call_indirect,
        (0xC2 | 0xC3 | 0xCA | 0xCB, _) => control::return_to_caller,
        (0xFA..=0xFD, _) => control::set_control_flag,
        _ => return None,
    })
}
