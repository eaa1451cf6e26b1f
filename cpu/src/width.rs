//! Bytes and words behind one trait, so that each instruction is written once for both.

/// An operand size. Values travel as `u16` with the unused half clear.
pub(crate) trait Width {
    const BITS: u32;
    const WORD: bool = Self::BITS == 16;
    const BYTES: u16 = Self::BITS as u16 / 8;
    const MASK: u16 = u16::MAX >> (16 - Self::BITS);
    const SIGN: u16 = 1 << (Self::BITS - 1);

    fn signed(value: u16) -> i32;
}

pub(crate) enum Byte {}

pub(crate) enum Word {}

impl Width for Byte {
    const BITS: u32 = 8;

    #[inline(always)]
    fn signed(value: u16) -> i32 {
        i32::from(value as i8)
    }
}

impl Width for Word {
    const BITS: u32 = 16;

    #[inline(always)]
    fn signed(value: u16) -> i32 {
        i32::from(value as i16)
    }
}
