//! The Enhanced Graphics Adapter with 256 KB, and the VGA, which extends it. This file has its ports.

#[cfg(not(target_arch = "wasm32"))]
mod blit;
mod dac;
mod display;
mod memory;
mod planes;
pub(crate) mod registers;
mod timing;

use super::common::{CRTC_DATA, CRTC_INDEX, STATUS};
use super::setting::Setting;
use crate::saved::{Damaged, Stored, stored_struct, v1};
use crate::time::Timebase;
use dac::Dac;
pub(super) use display::LastDraw;
pub(crate) use memory::{fill_planes, in_every_plane};
use planes::Planes;
use registers::{attribute, crtc, graphics, misc, port, sequencer};

pub(crate) const PLANE_SIZE: usize = 0x1_0000;
/// Fonts are in this plane, with room for 32 scan lines in each glyph.
pub(crate) const FONT_PLANE: usize = 2;
pub(crate) const GLYPH_STRIDE: usize = 32;
/// The DIP switches: an enhanced colour display, used at 350 lines.
pub(crate) const SWITCHES: u8 = 0b1001;
const SWITCH_SENSE: u8 = 0x10;

/// Where one of the eight fonts starts in its plane.
pub(crate) fn font_offset(block: u8) -> usize {
    usize::from(block & 3) * 0x4000 + usize::from(block >> 2 & 1) * 0x2000
}

/// Registers behind an index port and a data port.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Indexed<const COUNT: usize> {
    pub index: u8,
    pub values: [u8; COUNT],
}

impl<const COUNT: usize> Default for Indexed<COUNT> {
    fn default() -> Self {
        Self { index: 0, values: [0; COUNT] }
    }
}

impl<const COUNT: usize> Indexed<COUNT> {
    fn read(&self) -> u8 {
        self.values.get(usize::from(self.index)).copied().unwrap_or(0)
    }

    #[inline]
    fn write(&mut self, value: u8) {
        if let Some(register) = self.values.get_mut(usize::from(self.index)) {
            *register = value;
        }
    }

    pub fn set_bits(&mut self, register: usize, bits: u8, on: bool) {
        self.values[register] = if on { self.values[register] | bits } else { self.values[register] & !bits };
    }

    /// Whether any of `bits` is set in a register.
    #[inline]
    pub fn has(&self, register: usize, bits: u8) -> bool {
        self.values[register] & bits != 0
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Ega {
    pub is_vga: bool,
    pub memory: Planes,
    pub latches: u32,
    pub misc: u8,
    pub sequencer: Indexed<{ sequencer::COUNT }>,
    pub graphics: Indexed<{ graphics::COUNT }>,
    pub crtc: Indexed<{ crtc::COUNT }>,
    pub attribute: Indexed<{ attribute::COUNT }>,
    /// The attribute controller has one port, which takes an index and data in turn.
    pub attribute_takes_data: bool,
    pub display_on: bool,
    pub dac: Dac,
}

impl<const COUNT: usize> Stored<v1::Indexed> for Indexed<COUNT> {
    fn to_saved(&self) -> v1::Indexed {
        v1::Indexed { index: self.index, values: self.values.to_saved() }
    }

    fn from_saved(saved: v1::Indexed) -> Result<Self, Damaged> {
        Ok(Self { index: saved.index, values: Stored::from_saved(saved.values)? })
    }
}

stored_struct!(Ega => v1::Ega {
    is_vga, memory, latches, misc, sequencer, graphics, crtc, attribute, attribute_takes_data, display_on, dac,
});

impl Ega {
    pub fn new(is_vga: bool) -> Self {
        Self { is_vga, ..Self::default() }
    }

    pub fn input(&mut self, port: u16, time: Timebase, clock: u64) -> u8 {
        match self.decode(port) {
            STATUS => {
                self.attribute_takes_data = false;
                self.raster().beam(time, clock).status
            }
            port::MISC_WRITE => {
                let switch = 3 - (self.misc >> misc::CLOCK_SHIFT & 3);
                if self.is_vga || SWITCHES >> switch & 1 != 0 { SWITCH_SENSE } else { 0 }
            }
            // IBM's EGA lets only the addresses be read back; its clones and DOSBox allow all of these.
            CRTC_INDEX => self.crtc.index,
            CRTC_DATA => self.crtc.read(),
            // The rest of the EGA is write-only.
            _ if !self.is_vga => 0xFF,
            port::ATTRIBUTE => self.attribute.index | if self.display_on { attribute::DISPLAY_ON } else { 0 },
            port::ATTRIBUTE_READ => self.attribute.read(),
            port::SEQUENCER_INDEX => self.sequencer.index,
            port::SEQUENCER_DATA => self.sequencer.read(),
            port::GRAPHICS_INDEX => self.graphics.index,
            port::GRAPHICS_DATA => self.graphics.read(),
            port::MISC_READ => self.misc,
            port @ port::DAC_MASK..=port::DAC_DATA => self.dac.input(port),
            _ => 0xFF,
        }
    }

    /// Drawing code writes the graphics controller and the sequencer for almost every byte, so they are tested
    /// for first.
    #[inline(always)]
    pub fn output(&mut self, port: u16, value: u8) {
        let is_data = port & 1 != 0;
        match port & !1 {
            port::GRAPHICS_INDEX if is_data => self.graphics.write(value),
            port::GRAPHICS_INDEX => self.graphics.index = value & 15,
            port::SEQUENCER_INDEX if is_data => self.sequencer.write(value),
            port::SEQUENCER_INDEX => self.sequencer.index = value & 7,
            _ => self.output_to_display(port, value),
        }
    }

    #[inline(never)]
    fn output_to_display(&mut self, port: u16, value: u8) {
        match self.decode(port) {
            port::ATTRIBUTE => self.write_attribute(value),
            // The EGA does not decode the port's lowest bit, so one word sets index and data.
            port::ATTRIBUTE_READ if !self.is_vga => self.write_attribute(value),
            port::MISC_WRITE => self.misc = value,
            port @ port::DAC_MASK..=port::DAC_DATA if self.is_vga => self.dac.output(port, value),
            CRTC_INDEX => self.crtc.index = value,
            CRTC_DATA => self.write_crtc(value),
            _ => {}
        }
    }

    /// The setting that a write to `port` changes.
    pub(super) fn setting_at(&self, port: u16) -> Option<Setting> {
        let (index, register) = (self.attribute.index, self.crtc.index);
        match self.decode(port) {
            port::ATTRIBUTE | port::ATTRIBUTE_READ if !self.attribute_takes_data => Some(Setting::DisplayOn),
            port::ATTRIBUTE | port::ATTRIBUTE_READ if usize::from(index) < attribute::COUNT => {
                Some(Setting::Attribute(index))
            }
            port::MISC_WRITE => Some(Setting::Mode),
            port::DAC_MASK => Some(Setting::DacMask),
            port::DAC_DATA => Some(Setting::Colour(self.dac.write_index)),
            // The register that rearms the vertical interrupt is written in every frame, and changes no picture.
            CRTC_DATA
                if usize::from(register) < crtc::COUNT && usize::from(register) != crtc::RETRACE_END =>
            {
                Some(Setting::Crtc(register))
            }
            _ => None,
        }
    }

    /// Whether the vertical interrupt's flip-flop is held clear.
    pub fn clears_interrupt(&self) -> bool {
        !self.crtc.has(crtc::RETRACE_END, crtc::KEEP_INTERRUPT)
    }

    /// The first clock after `clock` at which the vertical interrupt would be raised, if it is enabled. Here it comes as the
    /// last line of the picture ends, which has not been checked against hardware.
    pub fn next_interrupt(&self, time: Timebase, clock: u64) -> Option<u64> {
        let is_enabled = !self.clears_interrupt() && !self.crtc.has(crtc::RETRACE_END, crtc::NO_INTERRUPT);
        is_enabled.then(|| self.raster().next_start_of(self.lines_shown() as u64, time, clock))
    }

    fn write_attribute(&mut self, value: u8) {
        if self.attribute_takes_data {
            self.attribute.write(value);
        } else {
            self.attribute.index = value & 0x1F;
            self.display_on = value & attribute::DISPLAY_ON != 0;
        }
        self.attribute_takes_data ^= true;
    }

    fn write_crtc(&mut self, value: u8) {
        let protected = self.is_vga && self.crtc.has(crtc::RETRACE_END, crtc::PROTECT);
        let writable = match usize::from(self.crtc.index) {
            crtc::OVERFLOW if protected => crtc::LINE_COMPARE_BIT_8,
            ..crtc::OVERFLOW if protected => 0,
            _ => 0xFF,
        };
        self.crtc.write(self.crtc.read() & !writable | value & writable);
    }

    /// The CRT controller and status ports are at 3Bxh in monochrome modes and 3Dxh in colour modes. This maps
    /// the active set to 3Dxh, and the inactive set to 0.
    fn decode(&self, port: u16) -> u16 {
        match (port & !15, self.misc & misc::COLOUR_PORTS != 0) {
            (0x3B0, false) => port + port::MONO_DISTANCE,
            (0x3B0, true) | (0x3D0, false) => 0,
            _ => port,
        }
    }
}
