//! Follows the bytes that are read from devices, to tell whether anything comes of them.
//!
//! Only the usual case is followed: a byte is moved into a register, and overwritten before it is used.

use crate::decode::{Form, Instruction};
use crate::register_file::Reg;

/// A set of the byte registers, AL to BH.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Tainted(u8);

impl Tainted {
    pub const NOTHING: Self = Self(0);
}

const ALL: u8 = u8::MAX;

/// What the instructions of a pass have done with the byte registers.
#[derive(Clone, Copy, Default)]
pub(super) struct Taint {
    /// Used before being overwritten.
    needed: u8,
    overwritten: u8,
    /// Last overwritten with a device's byte.
    tainted: u8,
    /// Such a byte has been used, or has gone where it is not followed.
    escaped: bool,
}

impl Taint {
    pub fn after(self, instruction: &Instruction, read_device: bool) -> Self {
        let (uses, overwrites) = effects(instruction);
        let is_followed = matches!(instruction.form.opcode, 0x86 | 0x8A | 0xA0 | 0xAC) && overwrites != 0;
        Self {
            needed: self.needed | uses & !self.overwritten,
            overwritten: self.overwritten | overwrites,
            tainted: if read_device { self.tainted | overwrites } else { self.tainted & !overwrites },
            escaped: self.escaped || uses & self.tainted != 0 || read_device && !is_followed,
        }
    }

    /// What is tainted after the pass, unless something has come of a device's byte.
    pub fn spread(self, Tainted(before): Tainted) -> Option<Tainted> {
        (!self.escaped && self.needed & before == 0)
            .then_some(Tainted(before & !self.overwritten | self.tainted))
    }
}

/// The byte registers that an instruction may use, and those that it is sure to overwrite.
fn effects(instruction: &Instruction) -> (u8, u8) {
    let Form { opcode, extension, memory } = instruction.form;
    let word = opcode & 1 != 0;
    let [reg, accumulator] = [instruction.reg, Reg::Ax].map(|reg| bytes(reg, word));
    let [column, cx, dx] = [Reg::general(opcode), Reg::Cx, Reg::Dx].map(|reg| bytes(reg, true));
    let (address, operand) =
        if memory { (bytes(instruction.base, true), 0) } else { (0, bytes(instruction.base, word)) };
    let (uses, overwrites) = match (opcode, extension) {
        (0x06 | 0x07 | 0x0E | 0x16 | 0x17 | 0x1E | 0x1F | 0x70..=0x7F | 0x90 | 0x9A, _) => (0, 0),
        (0xC2 | 0xC3 | 0xCA | 0xCB | 0xE8..=0xEB | 0xF5 | 0xF8..=0xFD, _) => (0, 0),
        // SUB or XOR of a register from itself.
        (0x28..=0x2B | 0x30..=0x33, _) if !memory && instruction.reg == instruction.base => (0, reg),
        (0x00..=0x3F, _) if opcode & 7 < 4 => (reg | operand, 0),
        (0x00..=0x3F, _) if opcode & 7 < 6 => (accumulator, 0),
        (0x40..=0x57, _) => (column, 0),
        (0x58..=0x5F | 0xB8..=0xBF, _) => (0, column),
        (0x80..=0x83 | 0xD0 | 0xD1, _) | (0xF6 | 0xF7, 0..=3) | (0xFE | 0xFF, 0 | 1) => (operand, 0),
        (0x84 | 0x85, _) => (reg | operand, 0),
        (0x86 | 0x87, _) => (reg | operand, reg),
        (0x88 | 0x89, _) => (reg, operand),
        (0x8A | 0x8B, _) => (operand, reg),
        (0xA0 | 0xA1, _) => (0, accumulator),
        (0xA2 | 0xA3 | 0xA8 | 0xA9, _) => (accumulator, 0),
        (0xA4 | 0xA5, _) => (cx, 0),
        (0xAA | 0xAB, _) => (accumulator | cx, 0),
        (0xAC | 0xAD, _) if instruction.prefixes == 0 => (0, accumulator),
        (0xB0..=0xB7, _) => (0, bytes(Reg::byte(opcode), false)),
        (0xC6 | 0xC7, _) => (0, operand),
        (0xD2 | 0xD3, _) => (operand | bytes(Reg::Cx, false), 0),
        (0xE0..=0xE3, _) => (cx, 0),
        (0xEE | 0xEF, _) => (accumulator | dx, 0),
        _ => (ALL, 0),
    };
    (uses | address, overwrites)
}

fn bytes(reg: Reg, word: bool) -> u8 {
    let first = (0..8).find(|&field| Reg::byte(field) == reg).map_or(0, |field| 1 << field);
    // A word's high byte is four further on in the instruction encoding.
    if word { first | first << 4 } else { first }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;
    use std::cell::RefCell;

    use proptest::prelude::*;

    use super::*;
    use crate::decode::decode;
    use crate::tests::board::{Board, CODE_SEGMENT, DEVICE_SEGMENT};
    use crate::tests::programs::config;
    use crate::{Cpu, Registers, linear};

    /// The bits of AX, CX, DX or BX that are in a set of byte registers.
    fn bits(set: u8, word: usize) -> u16 {
        u16::from_le_bytes([word, word + 4].map(|byte| 0xFF * (set >> byte & 1)))
    }

    /// All that an instruction does, with all data in a device. Bytes `left_alone` show only if they change.
    fn result(code: &[u8], words: [u16; 4], left_alone: u8) -> (Registers, u64, u64) {
        thread_local!(static BOARD: RefCell<Board> = Board::with_code(&[]).0.into());
        BOARD.with_borrow_mut(|board| {
            board.load(linear(CODE_SEGMENT, 0), code);
            board.history = 0;
            let ([ax, cx, dx, bx], [ds, es, ss]) = (words, [DEVICE_SEGMENT; 3]);
            let mut cpu =
                Cpu::new(&Registers { ax, cx, dx, bx, cs: CODE_SEGMENT, ds, es, ss, ..Registers::default() });
            cpu.step(board, u64::MAX, &mut ());
            let after = cpu.registers();
            let [ax, cx, dx, bx] =
                from_fn(|at| [after.ax, after.cx, after.dx, after.bx][at] ^ words[at] & bits(left_alone, at));
            (Registers { ax, cx, dx, bx, ..after }, cpu.clock(), board.history)
        })
    }

    proptest! {
        #![proptest_config(config(40_000))]

        #[test]
        fn a_byte_that_is_said_not_to_be_used_makes_no_difference(
            prefix in prop::sample::select(vec![vec![], vec![], vec![0xF3]]),
            bytes: [u8; 4],
            mut words: [u16; 4],
            noise: [u16; 4],
        ) {
            let code = [&prefix[..], &bytes, &[0; 6]].concat();
            let instruction = decode(0, |at| code[usize::from(at)]);
            // The code segment is RAM, which the first run might change.
            prop_assume!(instruction.segment != Reg::Cs);
            let (uses, overwrites) = effects(&instruction);
            // A short count for repeats.
            words[1] &= 0x0107;
            let other = from_fn(|at| words[at] ^ noise[at] & !bits(uses, at));
            let left_alone = !(uses | overwrites);
            prop_assert_eq!(result(&code, words, left_alone), result(&code, other, left_alone));
        }
    }
}
