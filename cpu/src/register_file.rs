//! The registers as the execution unit holds them: an array that an instruction's fields can index, with lazy
//! flags. It converts to and from the public [`Registers`].

use crate::address::linear;
use crate::flags::Flags;
use crate::registers::Registers;
use crate::width::Width;

/// A register, numbered by the offset of its first byte in the file. Accessed as a byte, `Ax` is AL, and so
/// on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reg {
    Ax,
    Ah,
    Cx = 4,
    Ch,
    Dx = 8,
    Dh,
    Bx = 12,
    Bh,
    Sp = 16,
    Bp = 20,
    Si = 24,
    Di = 28,
    Es = 32,
    Cs = 36,
    Ss = 40,
    Ds = 44,
    /// Always zero, so that every effective address is base + index + displacement.
    None = 48,
}

impl Reg {
    #[inline(always)]
    pub fn byte(field: u8) -> Self {
        use Reg::*;
        [Ax, Cx, Dx, Bx, Ah, Ch, Dh, Bh][usize::from(field & 7)]
    }

    #[inline(always)]
    pub fn general(field: u8) -> Self {
        WORDS[usize::from(field & 7)]
    }

    /// Only two bits of the field count (traces).
    #[inline(always)]
    pub fn segment(field: u8) -> Self {
        use Reg::*;
        [Es, Cs, Ss, Ds][usize::from(field & 3)]
    }
}

const WORDS: [Reg; 12] = {
    use Reg::*;
    [Ax, Cx, Dx, Bx, Sp, Bp, Si, Di, Es, Cs, Ss, Ds]
};

/// Each register has four bytes, of which the upper two stay zero. Host processors forward a 32-bit store
/// to a later load sooner than a 16-bit one.
const SLOT: usize = 4;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(4))]
pub(crate) struct RegisterFile {
    bytes: [u8; Reg::None as usize + SLOT],
    pub ip: u16,
    pub flags: Flags,
}

impl RegisterFile {
    #[inline(always)]
    pub fn get<W: Width>(&self, reg: Reg) -> u16 {
        // A host processor stalls if it loads a word just after storing half of it. The XOR hides from the
        // compiler that the two bytes are adjacent, so that it loads them separately.
        let byte = |half: usize| u16::from(self.bytes[reg as usize ^ half]);
        if W::WORD { byte(0) | byte(1) << 8 } else { byte(0) }
    }

    /// Reads a word in one load. That is quicker than [`Self::get`] unless half of it has just been written.
    #[inline(always)]
    pub fn word(&self, reg: Reg) -> u16 {
        u16::from_le_bytes([self.bytes[reg as usize], self.bytes[reg as usize + 1]])
    }

    #[inline(always)]
    pub fn set<W: Width>(&mut self, reg: Reg, value: u16) {
        if W::WORD {
            self.set_word(reg, value);
        } else {
            self.bytes[reg as usize] = value as u8;
        }
    }

    #[inline(always)]
    pub fn set_word(&mut self, reg: Reg, value: u16) {
        self.bytes[reg as usize..][..SLOT].copy_from_slice(&u32::from(value).to_le_bytes());
    }

    /// Adds to a word register, wrapping and leaving the flags alone. Returns the sum.
    #[inline(always)]
    pub fn advance(&mut self, reg: Reg, by: u16) -> u16 {
        let sum = self.word(reg).wrapping_add(by);
        self.set_word(reg, sum);
        sum
    }

    /// Whether all registers but IP and the flags are equal. It is much quicker than `==`.
    #[inline(always)]
    pub fn same_words(&self, other: &Self) -> bool {
        // Word by word: a wide load would have to wait for the narrow stores just before it.
        WORDS.iter().all(|&reg| self.word(reg) == other.word(reg))
    }

    /// The linear address of CS:IP.
    #[inline(always)]
    pub fn address(&self) -> u32 {
        linear(self.word(Reg::Cs), self.ip)
    }
}

impl From<Registers> for RegisterFile {
    #[inline]
    fn from(registers: Registers) -> Self {
        let Registers { ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, ip, flags } = registers;
        let mut file = Self { bytes: [0; Reg::None as usize + SLOT], ip, flags: Flags::from_word(flags) };
        for (reg, value) in WORDS.into_iter().zip([ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds]) {
            file.set_word(reg, value);
        }
        file
    }
}

impl From<RegisterFile> for Registers {
    fn from(file: RegisterFile) -> Self {
        let [ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds] = WORDS.map(|reg| file.word(reg));
        Self { ax, cx, dx, bx, sp, bp, si, di, es, cs, ss, ds, ip: file.ip, flags: file.flags.word() }
    }
}

/// Lazy flags have many representations of the same value, so files are compared by their visible values.
impl PartialEq for RegisterFile {
    fn eq(&self, other: &Self) -> bool {
        Registers::from(*self) == Registers::from(*other)
    }
}

impl Eq for RegisterFile {}
