//! The game port at 201h with one two-button stick (IBM's Game Control Adapter manual).

use crate::saved::{stored_struct, v1};

/// An axis's one-shot lasts 24.2 µs plus 11 µs for each kΩ of its 100 kΩ potentiometer.
const SHORTEST_PULSE_US: u64 = 24;
const PULSE_RANGE_US: u64 = 1100;

/// A joystick's position and buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Joystick {
    /// From -100, left, to 100.
    pub x: i8,
    /// From -100, up, to 100.
    pub y: i8,
    pub buttons: [bool; 2],
}

impl Joystick {
    /// Each axis from 1 to 255.
    pub fn positions(self) -> [u8; 2] {
        [self.x, self.y].map(|axis| (128 + i16::from(axis).clamp(-100, 100) * 127 / 100) as u8)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct GamePort {
    /// `None` until one is plugged in.
    pub stick: Option<Joystick>,
    /// When each axis's pulse ends, in microseconds since power-on.
    pulse_ends: [u64; 2],
}

stored_struct!(Joystick => v1::Joystick { x, y, buttons });
stored_struct!(GamePort => v1::GamePort { stick, pulse_ends });

impl GamePort {
    pub fn fire(&mut self, now_us: u64) {
        if let Some(stick) = self.stick {
            let length = |position| SHORTEST_PULSE_US + PULSE_RANGE_US * u64::from(position) / 255;
            self.pulse_ends = stick.positions().map(|position| now_us + length(position));
        }
    }

    /// Bits 4-7, low for a button that is down.
    pub fn buttons(&self) -> u8 {
        let [first, second] = self.stick.unwrap_or_default().buttons.map(u8::from);
        0xF0 ^ (first << 4 | second << 5)
    }

    /// Reads the port. An axis's bit is set while its pulse lasts, and for ever if it has no stick.
    pub fn read(&self, now_us: u64) -> u8 {
        let [x, y] = self.pulse_ends.map(|end| u8::from(self.stick.is_none() || now_us < end));
        self.buttons() | 0b1100 | y << 1 | x
    }
}
