//! Lazy flags. An operation stores its result and its carries, and zero, sign, parity, overflow and auxiliary
//! carry are computed from those only when an instruction reads them.

use crate::registers::flag;
use crate::width::Width;

/// Bits 1 and 12-15 always read as ones (traces).
const ALWAYS_SET: u16 = 0xF002;
const CONTROL: u16 = flag::TRAP | flag::INTERRUPT | flag::DIRECTION;

const CARRY_INTO_NIBBLE: u32 = 1 << 4;
const CARRY_INTO_SIGN: u32 = 1 << 15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flags {
    /// The last result, sign-extended. Zero comes from bits 0-15, sign from bit 31, and parity from
    /// bytes 0 and 2 together, so that POPF can set combinations that no real result has.
    result: u32,
    /// The carries into each bit of the last sum. For a byte too, the carry into the sign is at bit 15.
    carries: u32,
    pub carry: bool,
    /// The trap, interrupt and direction flags, at their bits in the flags word.
    control: u16,
}

impl Flags {
    #[inline]
    pub fn from_word(word: u16) -> Self {
        let has = |flag| word & flag != 0;
        let result = u32::from(!has(flag::ZERO)) << 8
            | u32::from(!has(flag::PARITY)) << 16
            | u32::from(has(flag::SIGN)) << 31;
        let mut flags = Self { result, carries: 0, carry: has(flag::CARRY), control: word & CONTROL };
        flags.set_auxiliary(has(flag::AUXILIARY));
        flags.set_overflow(has(flag::OVERFLOW));
        flags
    }

    #[inline]
    pub fn word(&self) -> u16 {
        let bit = |on, flag| if on { flag } else { 0 };
        ALWAYS_SET
            | self.control
            | bit(self.carry, flag::CARRY)
            | bit(self.parity(), flag::PARITY)
            | bit(self.auxiliary(), flag::AUXILIARY)
            | bit(self.zero(), flag::ZERO)
            | bit(self.sign(), flag::SIGN)
            | bit(self.overflow(), flag::OVERFLOW)
    }

    #[inline(always)]
    pub fn zero(&self) -> bool {
        self.result as u16 == 0
    }

    #[inline(always)]
    pub fn sign(&self) -> bool {
        self.result >> 31 != 0
    }

    #[inline(always)]
    pub fn parity(&self) -> bool {
        ((self.result ^ self.result >> 16) as u8).count_ones().is_multiple_of(2)
    }

    #[inline(always)]
    pub fn auxiliary(&self) -> bool {
        self.carries & CARRY_INTO_NIBBLE != 0
    }

    /// A sum overflows when the carries into and out of its sign differ.
    #[inline(always)]
    pub fn overflow(&self) -> bool {
        (self.carries ^ self.carries >> 1) & CARRY_INTO_SIGN != 0
    }

    /// Whether the trap, interrupt or direction flag is set.
    #[inline(always)]
    pub fn control(&self, flag: u16) -> bool {
        self.control & flag != 0
    }

    #[inline(always)]
    pub fn set_control(&mut self, flag: u16, on: bool) {
        self.control = if on { self.control | flag } else { self.control & !flag };
    }

    /// Sets zero, sign and parity.
    #[inline(always)]
    pub fn set_result<W: Width>(&mut self, result: u16) {
        self.result = W::signed(result) as u32;
    }

    /// Sets overflow and auxiliary from the carries into each bit of a sum, and out of the last.
    #[inline(always)]
    pub fn set_carries<W: Width>(&mut self, carries: u32) {
        self.carries = if W::WORD { carries } else { carries << 8 | carries & CARRY_INTO_NIBBLE };
    }

    #[inline(always)]
    pub fn set_auxiliary(&mut self, on: bool) {
        self.carries = self.carries & !CARRY_INTO_NIBBLE | if on { CARRY_INTO_NIBBLE } else { 0 };
    }

    #[inline(always)]
    pub fn set_overflow(&mut self, on: bool) {
        self.carries = self.carries & CARRY_INTO_NIBBLE | if on { CARRY_INTO_SIGN } else { 0 };
    }

    /// Whether the flags meet the condition in the low four bits of a conditional jump's opcode.
    #[inline(always)]
    pub fn satisfy(&self, condition: u8) -> bool {
        let holds = match condition >> 1 & 7 {
            0 => self.overflow(),
            1 => self.carry,
            2 => self.zero(),
            3 => self.carry | self.zero(),
            4 => self.sign(),
            5 => self.parity(),
            6 => self.sign() != self.overflow(),
            _ => (self.sign() != self.overflow()) | self.zero(),
        };
        holds != (condition & 1 != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_combination_survives_a_round_trip() {
        const DEFINED: u16 = 0x0FD5;
        for word in 0..=u16::MAX {
            assert_eq!(Flags::from_word(word).word(), word & DEFINED | ALWAYS_SET);
        }
    }
}
