//! Operand sizes as types, so that each instruction is written once for bytes and words. This is the size of
//! an operand, and says nothing of the width of the bus.

/// An operand size. Values of either size are passed as `u16`, a byte with the upper half clear.
pub(crate) trait Width {
    const BITS: u32;
    const WORD: bool = Self::BITS == 16;
    const BYTES: u16 = Self::BITS as u16 / 8;
    const MASK: u16 = u16::MAX >> (16 - Self::BITS);
    const SIGN: u16 = 1 << (Self::BITS - 1);

    /// Sign-extends a value.
    #[inline(always)]
    fn signed(value: u16) -> i32 {
        if Self::WORD { (value as i16).into() } else { (value as i8).into() }
    }
}

pub(crate) enum Byte {}

pub(crate) enum Word {}

impl Width for Byte {
    const BITS: u32 = 8;
}

impl Width for Word {
    const BITS: u32 = 16;
}
