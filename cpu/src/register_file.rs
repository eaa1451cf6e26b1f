//! The registers as the execution unit holds them: an array that instruction fields index.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::flags::Flags;
use crate::width::Width;
use crate::{Registers, linear};

/// A word register, in the order of the instruction encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reg {
    Ax,
    Cx,
    Dx,
    Bx,
    Sp,
    Bp,
    Si,
    Di,
    Es,
    Cs,
    Ss,
    Ds,
    /// Always zero, so that every effective address is base + index + displacement.
    None,
}

impl Reg {
    /// AH, when used as a byte register: those are numbered AL CL DL BL AH CH DH BH.
    pub const AH: Self = Self::Sp;

    #[inline(always)]
    pub fn general(field: u8) -> Self {
        use Reg::*;
        [Ax, Cx, Dx, Bx, Sp, Bp, Si, Di][usize::from(field & 7)]
    }

    /// Only two bits of the field count (traces).
    #[inline(always)]
    pub fn segment(field: u8) -> Self {
        use Reg::*;
        [Es, Cs, Ss, Ds][usize::from(field & 3)]
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "Registers", into = "Registers")]
pub(crate) struct RegisterFile {
    words: [u16; Reg::None as usize + 1],
    pub ip: u16,
    pub flags: Flags,
}

impl RegisterFile {
    #[inline(always)]
    pub fn get<W: Width>(&self, reg: Reg) -> u16 {
        if W::WORD {
            return self[reg];
        }
        let (word, shift) = Self::half(reg);
        self.words[word] >> shift & 0xFF
    }

    #[inline(always)]
    pub fn set<W: Width>(&mut self, reg: Reg, value: u16) {
        if W::WORD {
            self[reg] = value;
        } else {
            let (word, shift) = Self::half(reg);
            self.words[word] = self.words[word] & !(0xFF << shift) | (value & 0xFF) << shift;
        }
    }

    #[inline(always)]
    fn half(reg: Reg) -> (usize, usize) {
        (reg as usize & 3, (reg as usize & 4) * 2)
    }

    /// Adds to a word register, wrapping and leaving the flags alone. Returns the sum.
    #[inline(always)]
    pub fn advance(&mut self, reg: Reg, by: u16) -> u16 {
        self[reg] = self[reg].wrapping_add(by);
        self[reg]
    }

    /// A quick look at everything but IP and the flags.
    #[inline(always)]
    pub fn same_words(&self, other: &Self) -> bool {
        // Word by word: a wide load would have to wait for the narrow stores just before it.
        self.words.iter().zip(&other.words).all(|(ours, theirs)| ours == theirs)
    }

    /// The linear address of CS:IP.
    #[inline(always)]
    pub fn address(&self) -> u32 {
        linear(self[Reg::Cs], self.ip)
    }
}

impl Index<Reg> for RegisterFile {
    type Output = u16;

    #[inline(always)]
    fn index(&self, reg: Reg) -> &u16 {
        &self.words[reg as usize]
    }
}

impl IndexMut<Reg> for RegisterFile {
    #[inline(always)]
    fn index_mut(&mut self, reg: Reg) -> &mut u16 {
        &mut self.words[reg as usize]
    }
}

impl From<Registers> for RegisterFile {
    fn from(registers: Registers) -> Self {
        let Registers { ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, ip, flags } = registers;
        Self {
            words: [ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, 0],
            ip,
            flags: Flags::from_word(flags),
        }
    }
}

impl From<RegisterFile> for Registers {
    fn from(file: RegisterFile) -> Self {
        let [ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, _] = file.words;
        Self { ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, ip: file.ip, flags: file.flags.word() }
    }
}

/// The same flags can be held in many ways, so files are compared as a program would see them.
impl PartialEq for RegisterFile {
    fn eq(&self, other: &Self) -> bool {
        Registers::from(*self) == Registers::from(*other)
    }
}

impl Eq for RegisterFile {}
