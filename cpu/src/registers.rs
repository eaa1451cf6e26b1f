//! [`Registers`]: the public, named form of the registers. The execution unit works on another form, in
//! `register_file`, which is laid out for speed.

use serde::{Deserialize, Serialize};

/// The bits of [`Registers::flags`].
pub mod flag {
    pub const CARRY: u16 = 1 << 0;
    pub const PARITY: u16 = 1 << 2;
    pub const AUXILIARY: u16 = 1 << 4;
    pub const ZERO: u16 = 1 << 6;
    pub const SIGN: u16 = 1 << 7;
    pub const TRAP: u16 = 1 << 8;
    pub const INTERRUPT: u16 = 1 << 9;
    pub const DIRECTION: u16 = 1 << 10;
    pub const OVERFLOW: u16 = 1 << 11;
}

/// A copy of the registers, to read or to edit and hand back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Registers {
    pub ax: u16,
    pub cx: u16,
    pub dx: u16,
    pub bx: u16,
    pub sp: u16,
    pub bp: u16,
    pub si: u16,
    pub di: u16,
    pub es: u16,
    pub cs: u16,
    pub ss: u16,
    pub ds: u16,
    pub ip: u16,
    pub flags: u16,
}

macro_rules! halves {
    ($($word:ident: $low:ident $set_low:ident $high:ident $set_high:ident;)*) => {
        impl Registers {$(
            pub fn $low(&self) -> u8 {
                self.$word.to_le_bytes()[0]
            }

            pub fn $high(&self) -> u8 {
                self.$word.to_le_bytes()[1]
            }

            pub fn $set_low(&mut self, value: u8) {
                self.$word = u16::from_le_bytes([value, self.$high()]);
            }

            pub fn $set_high(&mut self, value: u8) {
                self.$word = u16::from_le_bytes([self.$low(), value]);
            }
        )*}
    };
}

halves! {
    ax: al set_al ah set_ah;
    cx: cl set_cl ch set_ch;
    dx: dl set_dl dh set_dh;
    bx: bl set_bl bh set_bh;
}

impl Registers {
    /// Whether a [`flag`] is set.
    pub fn flag(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    /// Sets or clears a [`flag`].
    pub fn set_flag(&mut self, flag: u16, on: bool) {
        self.flags = if on { self.flags | flag } else { self.flags & !flag };
    }
}
