//! The table of opcode properties: all that the fast path knows of an instruction without executing it.
//!
//! Each row gives a class, an operand size, and the operands that are read and written. The bounds on clocks,
//! the checks of specialised handlers, taint tracking and the recognition of countdowns are derived from it,
//! and outside the JIT no other file of the fast path names an opcode. It is a `const fn`, so in a handler a look-up costs
//! nothing.
//!
//! Two other places match on opcodes, for other jobs. [`crate::decode`] knows how an instruction is encoded,
//! and [`crate::execute`] what it does. The interpreter needs only those, so it can serve as the reference
//! that this table is tested against.

use operand::*;

use crate::decode::{Form, Instruction, Repeat};
use crate::register_file::Reg;

/// The bits of [`OpcodeProperties::reads`] and [`OpcodeProperties::writes`]. Of the registers, only AX to DX
/// are tracked, because only they can hold a byte from a device or be a loop's count.
pub(super) mod operand {
    /// The register or memory that the ModR/M byte's r/m field selects.
    pub const RM: u16 = 1 << 0;
    /// The register that its reg field selects.
    pub const REG: u16 = 1 << 1;
    /// The register that the opcode's low three bits select.
    pub const OPCODE_REG: u16 = 1 << 2;
    /// AL or AX, by the operand size.
    pub const ACCUMULATOR: u16 = 1 << 3;
    pub const CL: u16 = 1 << 4;
    pub const CX: u16 = 1 << 5;
    pub const DX: u16 = 1 << 6;
    pub const CS: u16 = 1 << 7;
    /// Memory at the offset that the immediate gives.
    pub const DIRECT: u16 = 1 << 8;
    /// A string instruction's memory at DS:SI.
    pub const SOURCE: u16 = 1 << 9;
    /// A string instruction's memory at ES:DI.
    pub const DESTINATION: u16 = 1 << 10;
    /// The word that is popped, if read, or pushed, if written.
    pub const STACK: u16 = 1 << 11;
    /// The second word of a far pointer: on the stack if [`STACK`] is there too, and otherwise after [`RM`].
    pub const SECOND_WORD: u16 = 1 << 12;
    pub const PORT: u16 = 1 << 13;
    /// Any register may be read or written. For instructions too rare to be worth describing.
    pub const ANY_REGISTER: u16 = 1 << 14;
    /// Any memory may be read or written.
    pub const ANY_MEMORY: u16 = 1 << 15;
}

/// The kinds of instruction that some part of the fast path has to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OpcodeClass {
    /// Never in a superblock: HLT, which waits; IN of a word, which may access ports at two different clocks;
    /// INS and OUTS; and rare instructions such as POP CS, BOUND and those that the 80286 refuses.
    Interpreted,
    Nop,
    /// Copies data unchanged.
    Move,
    /// Computes a result, in a time that does not depend on the data.
    Arithmetic,
    /// SUB and XOR, which clear a register whatever it held if it is both operands.
    Difference,
    /// CMP and TEST: they set every status flag and change nothing else.
    Compare,
    /// By CL or by an immediate.
    ShiftByCount,
    /// Multiplication and division, with AAM and AAD.
    MultiplyDivide,
    InOut,
    /// A jump that depends on the flags alone.
    ConditionalJump,
    /// LOOP.
    Loop,
    /// LOOPE, LOOPNE and JCXZ.
    CountJump,
    /// JMP to a target that is in the instruction.
    Jump,
    /// CALL to a target that is in the instruction.
    Call,
    IndirectCall,
    /// RET and RETF.
    Return,
    /// INT, INTO and IRET.
    Interrupt,
    /// PUSHA, POPA, ENTER and LEAVE.
    Frame,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct OpcodeProperties {
    pub class: OpcodeClass,
    /// Whether the operands are words rather than bytes.
    pub word: bool,
    /// The operands that it may read. A row with [`ANY_REGISTER`] may list more than it does read.
    pub reads: u16,
    /// The operands that it is sure to overwrite, unless a REP prefix makes it do nothing.
    pub writes: u16,
    /// Those of its operands that are in memory or are ports.
    pub on_bus: u16,
}

impl OpcodeProperties {
    #[inline]
    pub const fn of(Form { opcode, extension, memory }: Form) -> Self {
        use OpcodeClass::*;
        // As in Intel's encoding tables, `w` is bit 0 of the opcode, which most instructions take as their
        // size.
        let (w, byte, word) = (opcode & 1 != 0, false, true);
        // Bit 1 tells which operand of a ModR/M instruction is the destination.
        let (to, from) = if opcode & 2 == 0 { (RM, REG) } else { (REG, RM) };
        // Bit 3 of IN and OUT tells whether the port's number is in DX.
        let port_register = if opcode & 8 == 0 { 0 } else { DX };
        let (class, word, reads, writes) = match (opcode, extension) {
            (0x0F | 0x62..=0x67 | 0x6C..=0x6F, _) => (Interpreted, w, ANY_REGISTER | ANY_MEMORY, 0),
            (0xE5 | 0xED | 0xF4, _) => (Interpreted, w, ANY_REGISTER | PORT, 0),
            (0x90, _) => (Nop, w, 0, 0),

            (0x06 | 0x0E | 0x16 | 0x1E | 0x68 | 0x6A, _) => (Move, word, 0, STACK),
            (0x07 | 0x17 | 0x1F, _) => (Move, word, STACK, 0),
            (0x50..=0x57, _) => (Move, word, OPCODE_REG, STACK),
            (0x58..=0x5F, _) => (Move, word, STACK, OPCODE_REG),
            (0xFE | 0xFF, 6..) => (Move, word, RM, STACK),
            (0x86 | 0x87, _) => (Move, w, RM | REG, RM | REG),
            (0x88..=0x8B, _) => (Move, w, from, to),
            (0x8C | 0x8E, _) => (Move, word, from, to),
            (0xA0 | 0xA1, _) => (Move, w, DIRECT, ACCUMULATOR),
            (0xA2 | 0xA3, _) => (Move, w, ACCUMULATOR, DIRECT),
            (0xA4 | 0xA5, _) => (Move, w, SOURCE, DESTINATION),
            (0xAA | 0xAB, _) => (Move, w, ACCUMULATOR, DESTINATION),
            (0xAC | 0xAD, _) => (Move, w, SOURCE, ACCUMULATOR),
            (0xB0..=0xB7, _) => (Move, byte, 0, OPCODE_REG),
            (0xB8..=0xBF, _) => (Move, word, 0, OPCODE_REG),
            (0xC4 | 0xC5, _) if memory => (Move, word, RM | SECOND_WORD, REG),
            (0xC6 | 0xC7, _) => (Move, w, 0, RM),

            (0x38..=0x3B | 0x84 | 0x85, _) => (Compare, w, RM | REG, 0),
            (0x3C | 0x3D | 0xA8 | 0xA9, _) => (Compare, w, ACCUMULATOR, 0),
            (0x80..=0x83, 7) | (0xF6 | 0xF7, 0 | 1) => (Compare, w, RM, 0),
            (0x28..=0x2B | 0x30..=0x33, _) => (Difference, w, RM | REG, to),
            (0x00..=0x37, _) if opcode & 7 < 4 => (Arithmetic, w, RM | REG, to),
            (0x00..=0x37, _) if opcode & 7 < 6 => (Arithmetic, w, ACCUMULATOR, ACCUMULATOR),
            (0x40..=0x4F, _) => (Arithmetic, word, OPCODE_REG, OPCODE_REG),
            (0x80..=0x83 | 0xD0 | 0xD1, _) => (Arithmetic, w, RM, RM),
            (0xF6 | 0xF7, 2 | 3) | (0xFE | 0xFF, 0 | 1) => (Arithmetic, w, RM, RM),
            (0xD2 | 0xD3, _) => (ShiftByCount, w, RM | CL, RM),
            (0xC0 | 0xC1, _) => (ShiftByCount, w, RM, RM),
            (0xF6 | 0xF7, 4 | 5) | (0x69 | 0x6B | 0xD5, _) => (MultiplyDivide, w, RM | ANY_REGISTER, 0),
            // A divide error reads a vector and pushes three words.
            (0xF6 | 0xF7, 6..) | (0xD4, _) => (MultiplyDivide, w, RM | ANY_REGISTER | ANY_MEMORY, 0),

            (0xE4 | 0xEC, _) => (InOut, w, PORT | port_register, ACCUMULATOR),
            (0xE6 | 0xE7 | 0xEE | 0xEF, _) => (InOut, w, ACCUMULATOR | port_register, PORT),

            (0x70..=0x7F, _) => (ConditionalJump, w, 0, 0),
            (0xE2, _) => (Loop, word, CX, CX),
            (0xE0 | 0xE1 | 0xE3, _) => (CountJump, word, CX, 0),
            (0xE9 | 0xEB, _) => (Jump, word, 0, 0),
            (0xEA, _) => (Jump, word, 0, CS),
            (0xE8, _) => (Call, word, 0, STACK),
            (0x9A, _) => (Call, word, CS, STACK | SECOND_WORD | CS),
            (0xC2 | 0xC3, _) => (Return, word, STACK, 0),
            (0xCA | 0xCB, _) => (Return, word, STACK | SECOND_WORD, CS),
            (0xFE | 0xFF, 2 | 3) => (IndirectCall, word, ANY_REGISTER | ANY_MEMORY, 0),
            (0xCC..=0xCF, _) => (Interrupt, word, ANY_REGISTER | ANY_MEMORY, 0),

            (0x60 | 0x61 | 0xC8 | 0xC9, _) => (Frame, word, ANY_REGISTER | ANY_MEMORY, 0),
            (0xF5 | 0xF8..=0xFD, _) => (Other, w, 0, 0),
            (0xA6 | 0xA7 | 0xAE | 0xAF, _) => (Other, w, SOURCE | DESTINATION | ANY_REGISTER, 0),
            (0x8F | 0x9C | 0x9D | 0xC4 | 0xC5 | 0xD7, _) => (Other, w, ANY_REGISTER | ANY_MEMORY, 0),
            (0xFE | 0xFF, 4 | 5) => (Other, word, ANY_REGISTER | ANY_MEMORY, 0),
            _ => (Other, w, RM | ANY_REGISTER, 0),
        };
        let on_bus = DIRECT | SOURCE | DESTINATION | STACK | SECOND_WORD | PORT | ANY_MEMORY;
        Self { class, word, reads, writes, on_bus: (reads | writes) & (on_bus | if memory { RM } else { 0 }) }
    }

    /// Whether it reads or writes any of `operands`.
    #[inline(always)]
    pub const fn touches(self, operands: u16) -> bool {
        (self.reads | self.writes) & operands != 0
    }

    /// Whether the instruction's own bytes say where it jumps to.
    #[inline(always)]
    pub const fn is_direct_jump(self) -> bool {
        use OpcodeClass::*;
        matches!(self.class, ConditionalJump | Loop | CountJump | Jump | Call)
    }

    /// Whether it may write to memory and then go on to the next instruction, with the queue as it is.
    pub fn stores(self) -> bool {
        let jumps_if_it_writes = matches!(
            self.class,
            OpcodeClass::Call
                | OpcodeClass::IndirectCall
                | OpcodeClass::Interrupt
                | OpcodeClass::MultiplyDivide
        );
        !jumps_if_it_writes && (self.writes & self.on_bus & !PORT != 0 || self.touches(ANY_MEMORY))
    }

    /// Whether `instruction` is a string instruction with a REP prefix.
    #[inline(always)]
    pub fn repeats(self, instruction: &Instruction) -> bool {
        self.touches(SOURCE | DESTINATION) && instruction.repeat != Repeat::Never
    }

    /// The [byte registers](byte_registers) that `instruction` may read, and those that it is sure to
    /// overwrite.
    #[inline]
    pub fn registers_used(self, instruction: &Instruction) -> (u8, u8) {
        let Instruction { form, reg, base, .. } = *instruction;
        let named = |operands: u16| {
            let pick =
                |operand, reg, word| if operands & operand != 0 { byte_registers(reg, word) } else { 0 };
            let in_opcode = if self.word { Reg::general(form.opcode) } else { Reg::byte(form.opcode) };
            pick(RM & !self.on_bus, base, self.word)
                | pick(REG, reg, self.word)
                | pick(OPCODE_REG, in_opcode, self.word)
                | pick(ACCUMULATOR, Reg::Ax, self.word)
                | pick(CL, Reg::Cx, false)
                | pick(CX, Reg::Cx, true)
                | pick(DX, Reg::Dx, true)
        };
        let (reads, writes) = (named(self.reads), named(self.writes));
        match self.class {
            _ if self.touches(ANY_REGISTER) => (u8::MAX, 0),
            // With a count of zero the destination keeps its value, so it counts as read.
            _ if self.repeats(instruction) => (reads | writes | byte_registers(Reg::Cx, true), 0),
            _ if form.memory => (reads | byte_registers(base, true), writes),
            OpcodeClass::Difference if reg == base => (0, writes),
            _ => (reads, writes),
        }
    }
}

/// The bytes of `reg` as a set, with bits 0-7 for AL, CL, DL, BL, AH, CH, DH and BH. It is empty for a
/// register that has no halves.
#[inline]
pub(super) fn byte_registers(reg: Reg, word: bool) -> u8 {
    let first = (0..8).find(|&field| Reg::byte(field) == reg).map_or(0, |field| 1 << field);
    if word { first | first << 4 } else { first }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;
    use std::cell::RefCell;

    use proptest::prelude::*;

    use super::*;
    use crate::decode::decode;
    use crate::tests::board::{BusLog, CODE_SEGMENT, DEVICE_SEGMENT, TestBoard};
    use crate::tests::programs::config;
    use crate::{Chip, Cpu, CycleKind, QueueOp, Registers, linear};

    #[test]
    fn every_instruction_uses_the_bus_as_its_row_says() {
        [Chip::I8086, Chip::I80286].into_iter().for_each(check_use_of_bus);
    }

    fn check_use_of_bus(chip: Chip) {
        let (mut board, start) = TestBoard::with_code(&[]);
        let [ds, es, ss] = [DEVICE_SEGMENT; 3];
        let start = Registers { bx: 0x100, si: 0x200, di: 0x300, sp: 0x400, ds, es, ss, ..start };
        let modrms = || (0..8).flat_map(|extension| [0xC3, 0x07].map(|modrm| modrm | extension << 3));
        for (opcode, modrm) in (0..=0xFF).flat_map(|opcode| modrms().map(move |modrm| (opcode, modrm))) {
            let code = [opcode, modrm, 0, 0, 0, 0, 0, 0];
            let instruction = decode(chip, 0, |offset| code[usize::from(offset)]);
            if instruction.prefixes > 0 {
                continue;
            }
            board.load(linear(CODE_SEGMENT, 0), &code);
            let log = BusLog::of_steps(&mut Cpu::of_chip(chip, &start), &mut board, 1);
            let bytes_moved = |kinds: [CycleKind; 2]| -> u32 {
                kinds
                    .into_iter()
                    .flat_map(|kind| log.cycles_of(kind))
                    .map(|cycle| u32::from(cycle.bytes))
                    .sum()
            };
            let read = bytes_moved([CycleKind::MemoryRead, CycleKind::PortRead]);
            let written = bytes_moved([CycleKind::MemoryWrite, CycleKind::PortWrite]);

            let row = OpcodeProperties::of(instruction.form);
            let jumped = log.queue.iter().any(|&(_, op)| op == QueueOp::Flush);
            assert!(
                row.stores() || jumped || log.cycles_of(CycleKind::MemoryWrite).is_empty(),
                "{code:02X?}"
            );
            if row.touches(ANY_REGISTER) {
                assert!(row.on_bus != 0 || read + written == 0, "{code:02X?}");
            } else {
                let listed = |operands: u16| (operands & row.on_bus).count_ones() << u32::from(row.word);
                assert_eq!((read, written), (listed(row.reads), listed(row.writes)), "{code:02X?}");
            }
        }
    }

    /// The bits of AX, CX, DX or BX that are in a set of byte registers.
    fn bits(set: u8, word: usize) -> u16 {
        u16::from_le_bytes([word, word + 4].map(|byte| 0xFF * (set >> byte & 1)))
    }

    /// The registers, clock and device history after one instruction, with all its data in device memory.
    /// The byte registers in `left_alone` are given as their change, which should be zero.
    fn result(chip: Chip, code: &[u8], words: [u16; 4], left_alone: u8) -> (Registers, u64, u64) {
        thread_local!(static BOARD: RefCell<TestBoard> = TestBoard::with_code(&[]).0.into());
        BOARD.with_borrow_mut(|board| {
            board.load(linear(CODE_SEGMENT, 0), code);
            board.history = 0;
            let ([ax, cx, dx, bx], [ds, es, ss]) = (words, [DEVICE_SEGMENT; 3]);
            let mut cpu = Cpu::of_chip(
                chip,
                &Registers { ax, cx, dx, bx, cs: CODE_SEGMENT, ds, es, ss, ..Registers::default() },
            );
            cpu.step(board, u64::MAX, &mut ());
            let after = cpu.registers();
            let [ax, cx, dx, bx] =
                from_fn(|at| [after.ax, after.cx, after.dx, after.bx][at] ^ words[at] & bits(left_alone, at));
            (Registers { ax, cx, dx, bx, ..after }, cpu.clock(), board.history)
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { max_global_rejects: u32::MAX, ..config(60_000) })]

        #[test]
        fn a_byte_register_that_is_not_listed_as_read_makes_no_difference(
            prefix in prop::sample::select(vec![vec![], vec![], vec![0x26], vec![0xF3]]),
            chip in prop::sample::select(vec![Chip::I8086, Chip::I80286]),
            bytes: [u8; 4],
            mut words: [u16; 4],
            mut noise: [u16; 4],
        ) {
            let code = [&prefix[..], &bytes, &[0; 6]].concat();
            let instruction = decode(chip, 0, |at| code[usize::from(at)]);
            // The code segment is RAM, which the first run might change.
            prop_assume!(instruction.segment != Reg::Cs);
            let (reads, overwrites) = OpcodeProperties::of(instruction.form).registers_used(&instruction);
            // An 80286 may refuse the access, and then writes no register.
            prop_assume!(chip == Chip::I8086 || instruction.displacement % 2 == 0 && instruction.immediate != u16::MAX);
            if chip == Chip::I80286 {
                (words[3], noise[3]) = (words[3] & !1, noise[3] & !1);
            }
            // Keeps the count of a REP short.
            words[1] &= 0x0107;
            let other = from_fn(|at| words[at] ^ noise[at] & !bits(reads, at));
            let left_alone = !(reads | overwrites);
            prop_assert_eq!(result(chip, &code, words, left_alone), result(chip, &code, other, left_alone));
        }
    }
}
