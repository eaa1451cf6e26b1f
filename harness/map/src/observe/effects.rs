//! What code does to the world outside it, as far as that helps to tell a step's work from its wait.

use std::ops::{BitOr, BitOrAssign};

use crate::decode::{RAM_END, ROM_START};

/// The head and the tail of the BIOS's buffer of keys.
const KEY_BUFFER_POINTERS: std::ops::Range<u32> = 0x41A..0x41E;
const BIOS_TICKS: std::ops::Range<u32> = 0x46C..0x470;
const TIMER_VECTOR: u8 = 8;
const KEYBOARD_VECTOR: u8 = 9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    pub const NONE: Effects = Effects(0);
    pub const DRAWS: Effects = Effects(1);
    /// Reads the keyboard, the mouse or the joystick.
    pub const POLLS: Effects = Effects(2);
    pub const READS_CLOCK: Effects = Effects(4);
    /// Halts, or watches the video's retrace or the timer chip.
    pub const WAITS: Effects = Effects(8);
    /// Reads a variable that the program's handler of the timer writes.
    pub const READS_TIMER_DATA: Effects = Effects(16);

    pub fn has(self, any: Effects) -> bool {
        self.0 & any.0 != 0
    }

    pub fn of_service(vector: u8, function: u8) -> Effects {
        match (vector, function) {
            (0x10, _) | (0x21, 0x02 | 0x09) => Effects::DRAWS,
            (0x16 | 0x33, _) | (0x21, 0x01 | 0x06..=0x08 | 0x0A..=0x0C) => Effects::POLLS,
            (0x1A, 0x00 | 0x02) | (0x21, 0x2C) => Effects::READS_CLOCK,
            (0x15, 0x86) => Effects::WAITS,
            _ => Effects::NONE,
        }
    }

    pub fn of_port_read(port: u16) -> Effects {
        match port {
            0x60 | 0x201 => Effects::POLLS,
            0x40 | 0x3BA | 0x3DA => Effects::WAITS,
            _ => Effects::NONE,
        }
    }

    /// What it means to read a variable that was written within this hardware interrupt.
    pub fn of_data_from(vector: Option<u8>) -> Effects {
        match vector {
            Some(TIMER_VECTOR) => Effects::READS_TIMER_DATA,
            Some(KEYBOARD_VECTOR) => Effects::POLLS,
            _ => Effects::NONE,
        }
    }

    pub fn of_access(address: u32, writes: bool) -> Effects {
        match address {
            RAM_END..ROM_START if writes => Effects::DRAWS,
            _ if KEY_BUFFER_POINTERS.contains(&address) => Effects::POLLS,
            _ if BIOS_TICKS.contains(&address) => Effects::READS_CLOCK,
            _ => Effects::NONE,
        }
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        self.0 |= other.0;
    }
}
