//! How the CPU reads and writes the planes: address decoding, latches, and the read and write modes.
//!
//! A `u32` holds one byte of each plane, plane 0 lowest.

use std::ops::Range;

use super::registers::{graphics, sequencer};
use super::{Ega, PLANE_SIZE};

/// The addresses that each setting of the memory map answers at.
static WINDOWS: [Range<u32>; 4] =
    [0xA_0000..0xC_0000, 0xA_0000..0xB_0000, 0xB_0000..0xB_8000, 0xB_8000..0xC_0000];
const WINDOW_64K_END: u32 = 0xB_0000;
const EVEN_PLANES: u8 = 0b0101;

/// The same byte in every plane.
#[inline(always)]
pub(crate) const fn in_every_plane(byte: u8) -> u32 {
    byte as u32 * 0x0101_0101
}

/// FFh in each plane whose bit is set.
#[inline(always)]
pub(crate) fn fill_planes(bits: u8) -> u32 {
    const FILLED: [u32; 256] = {
        let (mut table, mut bits) = ([0; 256], 0);
        while bits < 256 {
            // The product puts bit n at bit 8n.
            table[bits] = (((bits as u32 & 15) * 0x0020_4081) & 0x0101_0101) * 0xFF;
            bits += 1;
        }
        table
    };
    FILLED[usize::from(bits)]
}

impl Ega {
    #[inline(always)]
    pub fn planes(&self, offset: usize) -> u32 {
        u32::from_le_bytes(self.memory.as_chunks().0[offset % PLANE_SIZE])
    }

    /// Replaces the bits that are set in `mask`.
    #[inline(always)]
    pub fn merge_planes(&mut self, offset: usize, planes: u32, mask: u32) {
        self.memory.set(offset, self.planes(offset) & !mask | planes & mask);
    }

    pub fn peek(&self, address: u32) -> u8 {
        self.fetch(address).map_or(0xFF, |(_, value)| value)
    }

    #[inline(always)]
    pub fn read(&mut self, address: u32) -> u8 {
        if self.is_planar(address) { self.read_planar(address) } else { self.read_in_any_mode(address) }
    }

    /// Two reads in turn.
    #[inline(always)]
    pub fn read_word(&mut self, address: u32) -> u16 {
        if !self.is_planar(address + 1) {
            return self.read_word_in_any_mode(address);
        }
        u16::from_le_bytes([self.read_planar(address), self.read_planar(address + 1)])
    }

    #[inline(always)]
    pub fn write(&mut self, address: u32, value: u8) {
        if !self.is_planar(address) {
            return self.write_in_any_mode(address, value);
        }
        let enabled = fill_planes(self.sequencer.values[sequencer::MAP_MASK]);
        self.merge_planes(address as usize, self.combine(value), enabled);
    }

    /// Whether `address` is simply an offset in every plane, as in all the 16-colour modes. Most accesses can take that
    /// short cut.
    #[inline(always)]
    pub(super) fn is_planar(&self, address: u32) -> bool {
        use {graphics::*, sequencer::*};
        self.graphics.values[MISC] & (MEMORY_MAP | CHAIN_ODD_EVEN) == MAP_64K_AT_A000
            && self.sequencer.values[MEMORY_MODE] & (SEQUENTIAL | CHAIN_4) == SEQUENTIAL
            && address < WINDOW_64K_END
    }

    #[inline(always)]
    fn read_planar(&mut self, address: u32) -> u8 {
        self.latches = self.planes(address as usize);
        self.select(self.latches, usize::from(self.graphics.values[graphics::READ_MAP] & 3))
    }

    #[inline(never)]
    fn read_word_in_any_mode(&mut self, address: u32) -> u16 {
        u16::from_le_bytes([self.read_in_any_mode(address), self.read_in_any_mode(address + 1)])
    }

    #[inline(never)]
    fn read_in_any_mode(&mut self, address: u32) -> u8 {
        let Some((planes, value)) = self.fetch(address) else { return 0xFF };
        self.latches = planes;
        value
    }

    #[inline(never)]
    fn write_in_any_mode(&mut self, address: u32, value: u8) {
        let Some(offset) = self.offset_in_window(address) else { return };
        let (offset, reached) = if self.chains_four() {
            (offset & !3, 1 << (offset & 3))
        } else if self.sequencer.has(sequencer::MEMORY_MODE, sequencer::SEQUENTIAL) {
            (offset, 15)
        } else {
            (offset & !1, EVEN_PLANES << (offset & 1))
        };
        let enabled = fill_planes(reached & self.sequencer.values[sequencer::MAP_MASK]);
        self.merge_planes(offset, self.combine(value), enabled);
    }

    /// What a read would load into the latches, and what it would return.
    #[inline(always)]
    fn fetch(&self, address: u32) -> Option<(u32, u8)> {
        let registers = &self.graphics.values;
        let offset = self.offset_in_window(address)?;
        let chosen = usize::from(registers[graphics::READ_MAP] & 3);
        let (offset, plane) = if self.chains_four() {
            (offset & !3, offset & 3)
        } else if self.graphics.has(graphics::MISC, graphics::CHAIN_ODD_EVEN) {
            (offset & !1, chosen & 2 | offset & 1)
        } else {
            (offset, chosen)
        };
        let planes = self.planes(offset);
        Some((planes, self.select(planes, plane)))
    }

    /// What the read mode makes of the latches: one plane, or the pixels that have a colour.
    #[inline(always)]
    fn select(&self, planes: u32, plane: usize) -> u8 {
        let registers = &self.graphics.values;
        if !self.graphics.has(graphics::MODE, graphics::READ_COMPARES) {
            return (planes >> (8 * plane)) as u8;
        }
        let differing = planes ^ fill_planes(registers[graphics::COLOUR_COMPARE]);
        let differing = differing & fill_planes(registers[graphics::COLOUR_CARE]);
        let folded = differing | differing >> 16;
        !(folded | folded >> 8) as u8
    }

    /// What the graphics controller makes of a byte from the CPU and the latches.
    #[inline(always)]
    pub(super) fn combine(&self, value: u8) -> u32 {
        let registers = &self.graphics.values;
        let rotated = value.rotate_right(u32::from(registers[graphics::ROTATE] & 7));
        let (mode, bit_mask) = (registers[graphics::MODE] & 3, registers[graphics::BIT_MASK]);
        if mode | registers[graphics::ENABLE_SET_RESET] & 15 == 0 {
            return self.mix(in_every_plane(rotated), bit_mask);
        }
        let set_reset = fill_planes(registers[graphics::SET_RESET]);
        let (data, bit_mask) = match mode {
            0 => {
                let forced = fill_planes(registers[graphics::ENABLE_SET_RESET]);
                (in_every_plane(rotated) & !forced | set_reset & forced, bit_mask)
            }
            1 => return self.latches,
            2 => (fill_planes(value), bit_mask),
            // IBM calls mode 3 invalid on the EGA; it is given the VGA's meaning there too.
            _ => (set_reset, bit_mask & rotated),
        };
        self.mix(data, bit_mask)
    }

    /// Applies the logical function and the bit mask.
    #[inline(always)]
    fn mix(&self, data: u32, bit_mask: u8) -> u32 {
        let function = |bit| self.graphics.has(graphics::ROTATE, bit);
        let result = match (function(graphics::OR), function(graphics::AND)) {
            (false, false) => data,
            (false, true) => data & self.latches,
            (true, false) => data | self.latches,
            (true, true) => data ^ self.latches,
        };
        let mask = in_every_plane(bit_mask);
        result & mask | self.latches & !mask
    }

    #[inline]
    pub(super) fn window(&self) -> &'static Range<u32> {
        &WINDOWS[usize::from(self.graphics.values[graphics::MISC] >> 2 & 3)]
    }

    #[inline(always)]
    fn offset_in_window(&self, address: u32) -> Option<usize> {
        let window = self.window();
        window.contains(&address).then(|| (address - window.start) as usize)
    }

    #[inline]
    pub(super) fn chains_four(&self) -> bool {
        self.sequencer.has(sequencer::MEMORY_MODE, sequencer::CHAIN_4) && self.is_vga
    }
}
