//! The VGA's table of 256 colours.

use super::registers::port;
use crate::heap_bytes::HeapBytes;
use crate::saved::{stored_struct, v1};

const LEVEL_BITS: u8 = 0x3F;
const STATE_READING: u8 = 3;

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Dac {
    pub levels: HeapBytes<{ 256 * 3 }>,
    /// ANDed with each pixel before it is looked up.
    pub mask: u8,
    read_index: u8,
    pub(super) write_index: u8,
    reading: bool,
    /// Red, green or blue.
    component: u8,
    /// A colour takes effect when its blue is written.
    staged: [u8; 3],
}

stored_struct!(Dac => v1::Dac {
    levels, mask, read_index, write_index, reading, component, staged,
}, "the VGA's DAC", |dac| dac.component < 3);

impl Dac {
    pub fn colour(&self, index: u8) -> [u8; 3] {
        self.levels.as_chunks().0[usize::from(index)].map(|level| level & LEVEL_BITS)
    }

    pub fn set_colour(&mut self, index: u8, levels: [u8; 3]) {
        self.levels.as_chunks_mut().0[usize::from(index)] = levels;
    }

    pub(super) fn input(&mut self, port: u16) -> u8 {
        match port {
            port::DAC_MASK => self.mask,
            port::DAC_READ_INDEX => STATE_READING * u8::from(self.reading),
            port::DAC_WRITE_INDEX => self.write_index,
            _ => {
                let level = self.colour(self.read_index)[usize::from(self.component)];
                if self.next_component() {
                    self.read_index = self.read_index.wrapping_add(1);
                }
                level
            }
        }
    }

    pub(super) fn output(&mut self, port: u16, value: u8) {
        match port {
            port::DAC_MASK => self.mask = value,
            port::DAC_READ_INDEX => {
                (self.read_index, self.write_index) = (value, value.wrapping_add(1));
                (self.reading, self.component) = (true, 0);
            }
            port::DAC_WRITE_INDEX => (self.write_index, self.reading, self.component) = (value, false, 0),
            _ => {
                self.staged[usize::from(self.component)] = value;
                if self.next_component() {
                    self.set_colour(self.write_index, self.staged);
                    self.write_index = self.write_index.wrapping_add(1);
                }
            }
        }
    }

    /// Returns whether that ended a colour.
    fn next_component(&mut self) -> bool {
        self.component = (self.component + 1) % 3;
        self.component == 0
    }
}
