//! The Color/Graphics Adapter: 16 KB and a 6845 CRT controller (IBM's CGA manual).

mod composite;
mod counters;
mod sweep;

use std::ops::Range;

use super::colour;
use super::common::{self, *};
use super::frame::{Frame, packed_pixels, planar_pixels};
use super::raster::{self, Raster};
use super::setting::Setting;
use super::text::{TextStyle, split_cursor_covers};
use crate::heap_bytes::HeapBytes;
use crate::saved::{stored_struct, v1};
use crate::time::PIT_HZ;
pub(crate) use counters::Counters;
pub(crate) use sweep::{FRAME_DOTS, Sweep};

pub(crate) const DOT_HZ: u64 = 12 * PIT_HZ;
pub(crate) const MODE_CONTROL: u16 = 0x3D8;
pub(crate) const COLOUR_SELECT: u16 = 0x3D9;

const MODE_80_COLUMNS: u8 = 0x01;
const MODE_GRAPHICS: u8 = 0x02;
const MODE_NO_BURST: u8 = 0x04;
const MODE_ENABLE: u8 = 0x08;
const MODE_640_DOTS: u8 = 0x10;
pub(crate) const MODE_BLINK: u8 = 0x20;
pub(crate) const SELECT_BRIGHT: u8 = 0x10;
pub(crate) const SELECT_CYAN_MAGENTA: u8 = 0x20;

const HORIZONTAL_TOTAL: usize = 0;
const HORIZONTAL_DISPLAYED: usize = 1;
const HORIZONTAL_SYNC: usize = 2;
const VERTICAL_TOTAL: usize = 4;
const VERTICAL_ADJUST: usize = 5;
const VERTICAL_DISPLAYED: usize = 6;
const VERTICAL_SYNC: usize = 7;
/// The bits that each of the 6845's registers has.
const REGISTER_BITS: [u8; 16] =
    [0xFF, 0xFF, 0xFF, 0x0F, 0x7F, 0x1F, 0x7F, 0x7F, 0x03, 0x1F, 0x7F, 0x1F, 0x3F, 0xFF, 0x3F, 0xFF];
const CURSOR_MODE_BITS: u8 = 0x60;
const CURSOR_MODE_OFF: u8 = 0x20;
/// The 6845 has fourteen address lines.
const ADDRESS_BITS: u16 = 0x3FFF;
const SYNC_LINES: u8 = 16;
/// Unused bits float high, and the light pen's switch is open.
const STATUS_IDLE: u8 = 0xF4;

pub(crate) const WINDOW_START: u32 = 0xB_8000;
pub(super) const MEMORY_SIZE: usize = 0x4000;
/// In graphics, odd scan lines come from the second half of memory.
pub(crate) const BANK_SIZE: usize = 0x2000;

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Cga {
    pub memory: HeapBytes<MEMORY_SIZE>,
    /// The character generator's ROM.
    pub font: HeapBytes<2048>,
    pub crtc: [u8; 16],
    crtc_index: u8,
    pub mode: u8,
    pub colour_select: u8,
}

stored_struct!(Cga => v1::Cga { memory, font, crtc, crtc_index, mode, colour_select }, "the CGA", |cga| {
    cga.crtc.iter().zip(REGISTER_BITS).all(|(value, bits)| value & !bits == 0)
});

impl Cga {
    #[inline(always)]
    pub fn read(&self, address: u32) -> u8 {
        if address >= WINDOW_START { self.memory[address as usize % MEMORY_SIZE] } else { 0xFF }
    }

    #[inline(always)]
    pub fn write(&mut self, address: u32, value: u8) {
        if address >= WINDOW_START {
            self.memory[address as usize % MEMORY_SIZE] = value;
        }
    }

    pub fn input(&self, port: u16, counters: &Counters) -> u8 {
        match (decode(port), usize::from(self.crtc_index)) {
            (CRTC_DATA, index @ CURSOR_ADDRESS..16) => self.crtc[index],
            (CRTC_DATA, _) => 0,
            (STATUS, _) => STATUS_IDLE | raster::status(counters.is_displaying(), counters.is_in_sync()),
            _ => 0xFF,
        }
    }

    #[inline(never)]
    pub fn output(&mut self, port: u16, value: u8) {
        match (decode(port), usize::from(self.crtc_index)) {
            (CRTC_INDEX, _) => self.crtc_index = value & 0x1F,
            (CRTC_DATA, index @ 0..16) => self.crtc[index] = value & REGISTER_BITS[index],
            (MODE_CONTROL, _) => self.mode = value,
            (COLOUR_SELECT, _) => self.colour_select = value,
            _ => {}
        }
    }

    pub(super) fn raster(&self) -> Raster {
        let register = |index: usize| u64::from(self.crtc[index]);
        let dots_per_cell = self.character_dots();
        let cell_height = register(MAX_SCAN_LINE) + 1;
        let sync = register(VERTICAL_SYNC) * cell_height;
        Raster {
            dot_hz: DOT_HZ,
            dots_shown: register(HORIZONTAL_DISPLAYED) * dots_per_cell,
            dots: (register(HORIZONTAL_TOTAL) + 1) * dots_per_cell,
            lines_shown: register(VERTICAL_DISPLAYED) * cell_height,
            lines: (register(VERTICAL_TOTAL) + 1) * cell_height + register(VERTICAL_ADJUST),
            retrace: sync..sync + u64::from(SYNC_LINES),
        }
    }

    /// The setting that a write to `port` changes.
    pub(super) fn setting_at(&self, port: u16) -> Option<Setting> {
        match decode(port) {
            CRTC_DATA if self.crtc_index < 16 => Some(Setting::Crtc(self.crtc_index)),
            MODE_CONTROL => Some(Setting::Mode),
            COLOUR_SELECT => Some(Setting::ColourSelect),
            _ => None,
        }
    }

    /// How many dots of 14.318 MHz one of the 6845's characters takes.
    fn character_dots(&self) -> u64 {
        if self.mode & MODE_80_COLUMNS != 0 { 8 } else { 16 }
    }

    fn cell_width(&self) -> usize {
        if self.mode & MODE_GRAPHICS != 0 && self.mode & MODE_640_DOTS != 0 { 16 } else { 8 }
    }

    pub(super) fn size(&self) -> [usize; 2] {
        let columns = usize::from(self.crtc[HORIZONTAL_DISPLAYED]).max(1);
        [columns * self.cell_width(), (self.raster().lines_shown as usize).max(1)]
    }

    pub(super) fn frame(&self, frame_number: u64) -> Frame {
        let [width, height] = self.size();
        let mut frame = Frame::blank(width, height, self.palette());
        let style = TextStyle::new(self.mode & MODE_BLINK != 0, frame_number);
        for (y, row) in frame.pixels.chunks_exact_mut(frame.width).enumerate() {
            let (first, line) = self.row_start(y);
            self.paint(row, first, line, &style);
        }
        frame
    }

    pub fn pixel_source(&self, x: usize, y: usize) -> Range<u32> {
        let (address, line) = self.row_start(y);
        let (cell, dot) = (x / self.cell_width(), x % self.cell_width());
        let at = WINDOW_START + self.offset(address + cell, line) as u32;
        let byte = at + u32::from(dot >= self.cell_width() / 2);
        if self.mode & MODE_GRAPHICS != 0 { byte..byte + 1 } else { at..at + 2 }
    }

    /// The 6845's address at the left of a scan line, and that line's place in its character row.
    fn row_start(&self, y: usize) -> (usize, usize) {
        let cell_height = usize::from(self.crtc[MAX_SCAN_LINE]) + 1;
        let skipped = y / cell_height * usize::from(self.crtc[HORIZONTAL_DISPLAYED]);
        (common::address(&self.crtc, START_ADDRESS) + skipped, y % cell_height)
    }

    /// Where the two bytes of a cell are.
    fn offset(&self, address: usize, line: usize) -> usize {
        if self.mode & MODE_GRAPHICS != 0 {
            address * 2 % BANK_SIZE + line % 2 * BANK_SIZE
        } else {
            address * 2 % MEMORY_SIZE
        }
    }

    /// Paints one scan line of the cells from the 6845's address `first` on.
    fn paint(&self, row: &mut [u8], first: usize, line: usize, style: &TextStyle) {
        if self.mode & MODE_GRAPHICS != 0 {
            self.paint_graphics(row, first, line);
        } else {
            self.paint_text(row, first, line, style);
        }
    }

    fn paint_graphics(&self, row: &mut [u8], first: usize, line: usize) {
        let start = self.offset(first, line);
        let bank = &self.memory.as_chunks::<BANK_SIZE>().0[start / BANK_SIZE];
        let bytes = (start..).map(|at| bank[at % BANK_SIZE]);
        if self.mode & MODE_640_DOTS != 0 {
            row.as_chunks_mut()
                .0
                .iter_mut()
                .zip(bytes)
                .for_each(|(dots, byte)| *dots = planar_pixels([byte]));
        } else {
            row.as_chunks_mut().0.iter_mut().zip(bytes).for_each(|(dots, byte)| *dots = packed_pixels(byte));
        }
    }

    fn paint_text(&self, row: &mut [u8], first: usize, line: usize, style: &TextStyle) {
        let (start, end) = (self.crtc[CURSOR_START] & SCAN_LINE_BITS, self.crtc[CURSOR_END]);
        let has_cursor = self.crtc[CURSOR_START] & CURSOR_MODE_BITS != CURSOR_MODE_OFF
            && start <= self.crtc[MAX_SCAN_LINE]
            && split_cursor_covers(start, end, line as u8);
        let cursor = has_cursor.then(|| common::address(&self.crtc, CURSOR_ADDRESS));
        for (address, cell) in (first..).zip(row.as_chunks_mut::<8>().0) {
            let at = self.offset(address, line);
            let dots = self.font[usize::from(self.memory[at]) * 8 + line % 8];
            let under_cursor = cursor == Some(address & usize::from(ADDRESS_BITS));
            style.paint(cell, u16::from(dots) << 8, self.memory[at + 1], under_cursor);
        }
    }

    /// The `IRGB` number of each value that a pixel can have.
    fn colours(&self) -> [u8; 16] {
        let mut colours = std::array::from_fn(|pixel| pixel as u8);
        let chosen = self.colour_select & 15;
        if self.mode & MODE_GRAPHICS != 0 && self.mode & MODE_640_DOTS != 0 {
            colours[1] = chosen;
        } else if self.mode & MODE_GRAPHICS != 0 {
            let bright = if self.colour_select & SELECT_BRIGHT != 0 { 8 } else { 0 };
            let trio = match (self.mode & MODE_NO_BURST, self.colour_select & SELECT_CYAN_MAGENTA) {
                (0, 0) => [2, 4, 6],
                (0, _) => [3, 5, 7],
                _ => [3, 4, 7],
            };
            colours[0] = chosen;
            colours[1..4].copy_from_slice(&trio.map(|colour| colour | bright));
        }
        colours
    }

    fn palette(&self) -> Vec<[u8; 3]> {
        let count = match (self.mode & MODE_GRAPHICS, self.mode & MODE_640_DOTS) {
            (0, _) => 16,
            (_, 0) => 4,
            _ => 2,
        };
        let shown = |colour| if self.mode & MODE_ENABLE != 0 { colour::rgbi(colour) } else { [0; 3] };
        self.colours().into_iter().take(count).map(shown).collect()
    }
}

/// The 6845 answers at all of 3D0h-3D7h.
fn decode(port: u16) -> u16 {
    if port & !7 == CRTC_INDEX & !7 { CRTC_INDEX | port & 1 } else { port }
}
