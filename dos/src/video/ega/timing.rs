//! The size and timing of a frame, read from the CRT controller's registers.

use super::Ega;
use super::registers::{crtc, misc, sequencer};
use crate::time::PIT_HZ;
use crate::video::common::MAX_SCAN_LINE;
use crate::video::raster::Raster;

const EGA_DOT_HZ: [u64; 2] = [12 * PIT_HZ, 16_257_000];
const VGA_DOT_HZ: [u64; 2] = [25_175_000, 28_322_000];

impl Ega {
    pub(crate) fn columns(&self) -> usize {
        usize::from(self.crtc.values[crtc::HORIZONTAL_END]) + 1
    }

    pub(crate) fn lines_shown(&self) -> usize {
        self.vertical(crtc::VERTICAL_END, 1, 6) + 1
    }

    pub(super) fn cell_width(&self) -> usize {
        if self.sequencer.has(sequencer::CLOCKING, sequencer::EIGHT_DOTS) { 8 } else { 9 }
    }

    /// The last scan line above the split screen.
    pub(super) fn line_compare(&self) -> usize {
        let bit_8 = self.crtc.has(crtc::OVERFLOW, crtc::LINE_COMPARE_BIT_8);
        let bit_9 = self.is_vga && self.crtc.has(MAX_SCAN_LINE, crtc::LINE_COMPARE_BIT_9);
        usize::from(self.crtc.values[crtc::LINE_COMPARE]) | usize::from(bit_8) << 8 | usize::from(bit_9) << 9
    }

    pub(in crate::video) fn raster(&self) -> Raster {
        // The registers hold the totals less a constant, which differs between the EGA and the VGA.
        let (clocks, extra_cells, extra_lines) =
            if self.is_vga { (VGA_DOT_HZ, 5, 2) } else { (EGA_DOT_HZ, 2, 1) };
        let halved = self.sequencer.has(sequencer::CLOCKING, sequencer::HALF_CLOCK);
        let cell = (self.cell_width() as u64) << u8::from(halved);
        let start = self.vertical(crtc::RETRACE_START, 2, 7) as u64;
        // Retrace ends at the next line whose low four bits match.
        let length = u64::from(self.crtc.values[crtc::RETRACE_END]).wrapping_sub(start + 1) % 16 + 1;
        Raster {
            dot_hz: clocks[usize::from(self.misc >> misc::CLOCK_SHIFT & 1)],
            dots_shown: self.columns() as u64 * cell,
            dots: (u64::from(self.crtc.values[crtc::HORIZONTAL_TOTAL]) + extra_cells) * cell,
            lines_shown: self.lines_shown() as u64,
            lines: self.vertical(crtc::VERTICAL_TOTAL, 0, 5) as u64 + extra_lines,
            retrace: start..start + length,
        }
    }

    /// A line number whose bits 8 and, on the VGA, 9 are at these places in the overflow register.
    fn vertical(&self, register: usize, bit_8: u8, bit_9: u8) -> usize {
        let overflow = |place: u8| usize::from(self.crtc.values[crtc::OVERFLOW] >> place & 1);
        let bit_9 = if self.is_vga { overflow(bit_9) } else { 0 };
        usize::from(self.crtc.values[register]) | overflow(bit_8) << 8 | bit_9 << 9
    }
}
