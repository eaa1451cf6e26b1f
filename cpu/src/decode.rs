//! The decoder: splits an instruction's bytes into fields. It is a pure function of those bytes, and takes no
//! emulated time. The clock in which each byte leaves the queue is decided by the `execute` module.

use crate::chip::Chip;
use crate::register_file::{Reg, RegisterFile};

/// In a segment that holds nothing but prefixes, decoding would never end. After this many, it acts as if it
/// had found a NOP.
const MAX_PREFIXES: u16 = u16::MAX - 8;
const NOP: u8 = 0x90;
/// An 80286 refuses a longer instruction (Intel).
const MAX_LENGTH_ON_80286: u16 = 10;

/// A [`Form`] needs opcodes for three things that have no single byte of their own. They take numbers that an 80286 in real
/// mode leaves undefined. This one is for everything that it refuses as an invalid opcode.
pub(crate) const INVALID: u8 = 0x63;
pub(crate) const TOO_LONG: u8 = 0x64;
/// The group at 0F 01, which loads and stores the registers of protected mode.
pub(crate) const SYSTEM: u8 = 0x65;

/// The part of an instruction that selects its code in [`crate::execute`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Form {
    /// As an 80286 numbers them. Where an 8086 takes a later opcode for an older instruction, this is that instruction's.
    pub opcode: u8,
    /// The reg field of the ModR/M byte, where it chooses among a group of operations.
    pub extension: u8,
    /// Whether the r/m operand is in memory.
    pub memory: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repeat {
    Never,
    /// REP or REPE.
    WhileZero,
    WhileNotZero,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub form: Form,
    /// The register in the reg field.
    pub reg: Reg,
    /// The register in the r/m field, or the base of the effective address.
    pub base: Reg,
    pub index: Reg,
    /// The segment of the data, after any override.
    pub segment: Reg,
    pub repeat: Repeat,
    pub displacement_bytes: u8,
    pub immediate_bytes: u8,
    /// Sign-extended. For a far CALL or JMP, this holds the target's segment instead, and for ENTER the frame's size.
    pub displacement: u16,
    /// Sign-extended if it came as a byte.
    pub immediate: u16,
    /// The number of prefix bytes, with the 0F of a two-byte opcode.
    pub prefixes: u16,
    /// The offset of the following instruction.
    pub next: u16,
}

impl Instruction {
    /// The effective address of an operand in memory.
    #[inline(always)]
    pub fn offset(&self, registers: &RegisterFile) -> u16 {
        let (base, index) = (registers.word(self.base), registers.word(self.index));
        base.wrapping_add(index).wrapping_add(self.displacement)
    }

    /// The offset of its first byte.
    #[inline(always)]
    pub fn start(&self) -> u16 {
        let after_prefixes = 1 + u16::from(has_modrm(self.form.opcode)) + u16::from(self.constant_bytes());
        self.next.wrapping_sub(self.prefixes).wrapping_sub(after_prefixes)
    }

    /// For ENTER.
    #[inline(always)]
    pub fn nesting_level(&self) -> u16 {
        self.immediate % 32
    }

    /// The bytes that the displacement and the immediate take, at the end of the instruction.
    pub fn constant_bytes(&self) -> u8 {
        self.displacement_bytes + self.immediate_bytes
    }

    /// Decodes the displacement and the immediate from `bytes`, of which the least significant comes first.
    /// This is not for a far CALL or JMP.
    #[inline(always)]
    pub fn set_constants(&mut self, bytes: u64) {
        let number = |bytes: u64, length| match length {
            0 => 0,
            1 => bytes as i8 as u16,
            _ => bytes as u16,
        };
        self.displacement = number(bytes, self.displacement_bytes);
        self.immediate = number(bytes >> (8 * self.displacement_bytes), self.immediate_bytes);
    }
}

/// A function's value for every opcode. A look-up spares the host the jumps of a `match`, which it cannot predict.
macro_rules! by_opcode {
    ($function:ident) => {
        const {
            let (mut table, mut opcode) = ([$function(0); 256], 0);
            while opcode < 256 {
                table[opcode] = $function(opcode as u8);
                opcode += 1;
            }
            table
        }
    };
}

#[inline(always)]
pub(crate) const fn has_modrm(opcode: u8) -> bool {
    const fn is_followed(opcode: u8) -> bool {
        matches!(opcode, 0x00..=0x3F if opcode & 4 == 0)
            || matches!(opcode, 0x62 | 0x69 | 0x6B | 0x80..=0x8F | 0xC4..=0xC7 | 0xD8..=0xDF)
            || is_group(opcode)
    }
    by_opcode!(is_followed)[opcode as usize]
}

/// Whether the 80186 and its successors gave the opcode another meaning.
pub const fn is_later_opcode(opcode: u8) -> bool {
    matches!(opcode, 0x0F | 0x60..=0x6F | 0xC0 | 0xC1 | 0xC8 | 0xC9)
}

/// Whether the reg field extends the opcode.
#[inline(always)]
pub(crate) const fn is_group(opcode: u8) -> bool {
    matches!(opcode, SYSTEM | 0x80..=0x83 | 0xC0 | 0xC1 | 0xD0..=0xD3 | 0xF6 | 0xF7 | 0xFE | 0xFF)
}

/// Whether the ModR/M byte names byte registers. With a few exceptions, it does if bit 0 of the opcode is
/// clear.
#[inline(always)]
fn has_byte_operands(Form { opcode, extension, .. }: Form) -> bool {
    opcode & 1 == 0
        && !matches!((opcode, extension), (0x62 | 0x8C | 0x8E | 0xC4 | 0xD8..=0xDF, _) | (0xFE, 2..))
}

#[inline(always)]
fn immediate_bytes(Form { opcode, extension, .. }: Form) -> u8 {
    // Of this group, only TEST has one.
    if opcode & !1 == 0xF6 && extension > 1 { 0 } else { by_opcode!(longest_immediate)[usize::from(opcode)] }
}

const fn longest_immediate(opcode: u8) -> u8 {
    let by_width = 1 + (opcode & 1);
    match opcode {
        0x00..=0x3F if opcode & 6 == 4 => by_width,
        0xA8 | 0xA9 | 0xC6 | 0xC7 | 0xF6 | 0xF7 => by_width,
        0x6A | 0x6B | 0x70..=0x80 | 0x82 | 0x83 | 0xB0..=0xB7 | 0xC0 | 0xC1 | 0xC8 | 0xCD | 0xD4 | 0xD5 => 1,
        0xE0..=0xE7 | 0xEB => 1,
        0x68 | 0x69 | 0x81 | 0xA0..=0xA3 | 0xB8..=0xBF | 0xC2 | 0xCA | 0xE8 | 0xE9 => 2,
        0x9A | 0xEA => 4,
        _ => 0,
    }
}

/// An 8086 ignores one bit of the jumps' and the returns' opcodes.
const fn as_8086_takes(opcode: u8) -> u8 {
    match opcode {
        0x60..=0x6F => opcode | 0x10,
        0xC0 | 0xC1 | 0xC8 | 0xC9 => opcode | 2,
        _ => opcode,
    }
}

/// Whether an 80286 accepts this ModR/M byte after `opcode` (traces).
fn is_valid_on_80286(opcode: u8, modrm: u8) -> bool {
    match (opcode, modrm >> 3 & 7) {
        (0x62 | 0x8D | 0xC4 | 0xC5, _) | (0xFF, 3 | 5) | (SYSTEM, 0..=3) => modrm < 0xC0,
        (0x8C | 0x8E, 4..) | (0x8E, 1) | (0x8F | 0xC6 | 0xC7, 1..) => false,
        (0xFE, 2..) | (0xFF, 7) | (SYSTEM, 5 | 7) => false,
        _ => true,
    }
}

struct CodeReader<F> {
    offset: u16,
    byte_at: F,
}

impl<F: Fn(u16) -> u8> CodeReader<F> {
    #[inline(always)]
    fn byte(&mut self) -> u8 {
        let byte = (self.byte_at)(self.offset);
        self.offset = self.offset.wrapping_add(1);
        byte
    }

    #[inline(always)]
    fn number(&mut self, bytes: u8) -> u16 {
        match bytes {
            0 => 0,
            1 => self.byte() as i8 as u16,
            _ => u16::from_le_bytes([self.byte(), self.byte()]),
        }
    }
}

/// Decodes the instruction at offset `ip` of the code segment. On an 8086 every sequence of bytes is valid.
#[inline]
pub(crate) fn decode(chip: Chip, ip: u16, byte_at: impl Fn(u16) -> u8) -> Instruction {
    let is_80286 = chip == Chip::I80286;
    let mut reader = CodeReader { offset: ip, byte_at };
    let (mut prefixes, mut chosen_segment, mut repeat) = (0, None, Repeat::Never);
    let opcode = loop {
        match reader.byte() {
            _ if prefixes == MAX_PREFIXES => break NOP,
            byte @ (0x26 | 0x2E | 0x36 | 0x3E) => chosen_segment = Some(Reg::segment(byte >> 3)),
            0xF0 | 0xF1 => {} // LOCK, which matters only to a second bus master.
            0xF2 => repeat = Repeat::WhileNotZero,
            0xF3 => repeat = Repeat::WhileZero,
            opcode => break opcode,
        }
        prefixes += 1;
    };
    let opcode = match opcode {
        _ if !is_80286 => by_opcode!(as_8086_takes)[usize::from(opcode)],
        0x0F => {
            prefixes += 1;
            match reader.byte() {
                1 => SYSTEM,
                6 => NOP, // CLTS clears a flag that only a task switch sets.
                _ => INVALID,
            }
        }
        0x63..=0x67 => INVALID,
        _ => opcode,
    };

    let mut form = Form { opcode, extension: 0, memory: false };
    let (mut reg, mut base, mut index, mut displacement_bytes) = (Reg::None, Reg::None, Reg::None, 0);
    let mut is_valid = opcode != INVALID;
    if opcode == 0xC8 {
        displacement_bytes = 2;
    } else if has_modrm(opcode) {
        let modrm = reader.byte();
        is_valid = !is_80286 || is_valid_on_80286(opcode, modrm);
        form.extension = if by_opcode!(is_group)[usize::from(opcode)] { modrm >> 3 & 7 } else { 0 };
        if is_80286 && matches!((opcode, form.extension), (0xC0 | 0xC1 | 0xD0..=0xD3, 6)) {
            form.extension = 4; // Another code for SHL (traces).
        }
        form.memory = modrm < 0xC0;
        let is_byte = has_byte_operands(form);
        let register = |field| if is_byte { Reg::byte(field) } else { Reg::general(field) };
        reg = if matches!(opcode, 0x8C | 0x8E) { Reg::segment(modrm >> 3) } else { register(modrm >> 3) };
        (base, index, displacement_bytes) =
            if form.memory { addressing(modrm) } else { (register(modrm), Reg::None, 0) };
    }
    let mut displacement = reader.number(displacement_bytes);
    let mut immediate_bytes = immediate_bytes(form);
    let immediate = reader.number(immediate_bytes);
    if immediate_bytes == 4 {
        displacement = reader.number(2);
    }
    let is_too_long = reader.offset.wrapping_sub(ip) > MAX_LENGTH_ON_80286;
    if is_80286 && (is_too_long || !is_valid) {
        // The exception returns to the instruction's first byte, so nothing after that matters.
        form = Form { opcode: if is_too_long { TOO_LONG } else { INVALID }, extension: 0, memory: false };
        (prefixes, displacement_bytes, immediate_bytes, reader.offset) = (0, 0, 0, ip.wrapping_add(1));
    }
    let default_segment = if form.memory && base == Reg::Bp { Reg::Ss } else { Reg::Ds };
    Instruction {
        form,
        reg,
        base,
        index,
        segment: chosen_segment.unwrap_or(default_segment),
        repeat,
        displacement_bytes,
        immediate_bytes,
        displacement,
        immediate,
        prefixes,
        next: reader.offset,
    }
}

/// The base, the index and the displacement's size in bytes, for a ModR/M byte that selects memory.
#[inline(always)]
fn addressing(modrm: u8) -> (Reg, Reg, u8) {
    use Reg::*;
    const SUMS: [(Reg, Reg); 8] =
        [(Bx, Si), (Bx, Di), (Bp, Si), (Bp, Di), (Si, None), (Di, None), (Bp, None), (Bx, None)];
    match (modrm >> 6, modrm & 7) {
        (0, 6) => (None, None, 2),
        (mode, rm) => (SUMS[usize::from(rm)].0, SUMS[usize::from(rm)].1, mode),
    }
}
