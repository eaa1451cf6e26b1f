//! Registers and flags by name.

use dos::{Registers, flag};

type Accessor = fn(&mut Registers) -> &mut u16;

#[rustfmt::skip]
pub const WORDS: [(&str, Accessor); 14] = [
    ("ax", |r| &mut r.ax), ("bx", |r| &mut r.bx), ("cx", |r| &mut r.cx), ("dx", |r| &mut r.dx),
    ("si", |r| &mut r.si), ("di", |r| &mut r.di), ("bp", |r| &mut r.bp), ("sp", |r| &mut r.sp),
    ("cs", |r| &mut r.cs), ("ds", |r| &mut r.ds), ("es", |r| &mut r.es), ("ss", |r| &mut r.ss),
    ("ip", |r| &mut r.ip), ("flags", |r| &mut r.flags),
];

#[rustfmt::skip]
pub const FLAGS: [(&str, u16); 9] = [
    ("of", flag::OVERFLOW), ("df", flag::DIRECTION), ("if", flag::INTERRUPT), ("tf", flag::TRAP),
    ("sf", flag::SIGN), ("zf", flag::ZERO), ("af", flag::AUXILIARY), ("pf", flag::PARITY), ("cf", flag::CARRY),
];

/// A 16-bit register, one of its halves, or a single flag.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    word: Accessor,
    mask: u16,
}

impl Register {
    pub fn named(name: &str) -> Option<Register> {
        let part = |name: &str, mask| {
            WORDS.iter().find(|(known, _)| *known == name).map(|(_, word)| Register { word: *word, mask })
        };
        let half = |suffix, mask| part(&format!("{}x", name.strip_suffix(suffix)?), mask);
        let flag = || part("flags", FLAGS.iter().find(|(known, _)| *known == name)?.1);
        part(name, u16::MAX).or_else(|| half('l', 0x00FF)).or_else(|| half('h', 0xFF00)).or_else(flag)
    }

    pub fn bits(self) -> u32 {
        self.mask.count_ones()
    }

    pub fn get(self, mut registers: Registers) -> u16 {
        (*(self.word)(&mut registers) & self.mask) >> self.mask.trailing_zeros()
    }

    pub fn set(self, registers: &mut Registers, value: u16) {
        let word = (self.word)(registers);
        *word = *word & !self.mask | value << self.mask.trailing_zeros() & self.mask;
    }
}
