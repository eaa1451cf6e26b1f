//! Turns the planes into a frame: addressing, serialising, panning and the palette.

use std::ops::{Range, RangeInclusive};

use super::memory::fill_planes;
use super::planes::WriteCounts;
use super::registers::{attribute, crtc, graphics, misc, sequencer};
use super::{Ega, FONT_PLANE, GLYPH_STRIDE, PLANE_SIZE, font_offset};
use crate::video::common::{self, *};
use crate::video::frame::{packed_pixels, planar_pixels};
use crate::video::monitor::{RowSource, changed_runs};
use crate::video::text::{TextStyle, split_cursor_covers};
use crate::video::{Monitor, colour};

/// The box-drawing characters, whose eighth dot is repeated as the ninth.
const LINE_GRAPHICS: RangeInclusive<u8> = 0xC0..=0xDF;
const ATTRIBUTE_OTHER_FONT: u8 = 0x08;
const UNDERLINE_BITS: u8 = 0x77;
const UNDERLINED: u8 = 0x01;

/// How the four bytes at an address become pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PixelFormat {
    Text,
    Planar,
    /// Two bits a pixel, as on the CGA.
    Packed,
    /// A byte a pixel.
    Bytes,
}

/// Where a scan line comes from.
struct LineSource {
    address: usize,
    /// The scan line within the character row.
    line: u8,
    panned: bool,
}

/// The adapter as it was when a [`Monitor`] was last drawn on.
#[derive(Clone)]
pub(in crate::video) struct LastDraw {
    /// All that decides which memory a row of pixels comes from, and how: the CRT controller, the attribute controller
    /// and the miscellaneous register.
    layout: ([u8; crtc::COUNT], [u8; attribute::COUNT], u8, PixelFormat),
    writes: WriteCounts,
}

impl Ega {
    pub(in crate::video) fn size(&self) -> [usize; 2] {
        let cell_width = match self.format() {
            PixelFormat::Text => self.cell_width(),
            PixelFormat::Planar | PixelFormat::Packed => 8,
            PixelFormat::Bytes => 4,
        };
        [self.columns() * cell_width, self.lines_shown().div_ceil(self.line_repeats())]
    }

    pub(in crate::video) fn draw(&self, monitor: &mut Monitor, frame_number: u64) {
        let (format, repeats, [width, height]) = (self.format(), self.line_repeats(), self.size());
        // Panning shifts pixels in from the right, so two more cells are drawn than are shown.
        let (addresses, cell_width) = (self.columns() + 2, width / self.columns());
        let address_bytes = 4 * self.addressing(0)(1);
        monitor.prepare([width, height], self.palette(format), addresses * address_bytes);
        let style = TextStyle::new(self.attribute.has(attribute::MODE, attribute::BLINK), frame_number);
        let mut cells = vec![0; addresses * cell_width];
        let (pan, enabled) = (self.panning(format), self.attribute.values[attribute::PLANE_ENABLE]);
        let source_of = self.sources();
        let layout = (self.crtc.values, self.attribute.values, self.misc, format);
        let last_draw =
            monitor.last_draw.replace(LastDraw { layout, writes: self.memory.write_counts().clone() });
        let last_draw = last_draw.filter(|last| last.layout == layout);
        for (y, (row, old_planes, old_source)) in monitor.rows().enumerate() {
            if let (Some(last), Some(old)) = (&last_draw, &old_source)
                && self.memory.is_unwritten_since(&last.writes, &old.bytes)
            {
                continue;
            }
            let source = source_of(y * repeats);
            let pan = if source.panned { pan } else { 0 };
            let mut paint = |columns: Range<usize>| {
                let pixels = columns.start * cell_width..columns.end * cell_width;
                let source = LineSource { address: source.address + columns.start, ..source };
                self.paint_line(&mut cells[pixels.clone()], &source, format, &style);
                let [start, end] = [pixels.start, pixels.end].map(|x| x.clamp(pan, pan + width));
                row[start - pan..end - pan].copy_from_slice(&cells[start..end]);
            };
            let bytes = self.bytes_of_row(&source, addresses, address_bytes);
            let Some(bytes) = bytes.filter(|_| format != PixelFormat::Text) else {
                *old_source = None;
                paint(0..addresses);
                continue;
            };
            let (planes, settings) = (&self.memory[bytes.clone()], [pan as u8, enabled, format as u8]);
            if old_source.replace(RowSource { bytes, settings }).is_some_and(|old| old.settings == settings) {
                for run in changed_runs(planes, old_planes) {
                    paint(run.start / address_bytes..run.end.div_ceil(address_bytes));
                }
            } else {
                paint(0..addresses);
            }
            old_planes.copy_from_slice(planes);
        }
    }

    /// Draws one scan line. `palette` is kept from line to line, and is made again if it is empty.
    pub(in crate::video) fn paint_in_colour(
        &self,
        row: &mut [[u8; 3]],
        scan_line: usize,
        palette: &mut Vec<[u8; 3]>,
        frame_number: u64,
    ) {
        let (format, source, width) = (self.format(), self.sources()(scan_line), self.size()[0]);
        if palette.is_empty() {
            *palette = self.palette(format);
        }
        let style = TextStyle::new(self.attribute.has(attribute::MODE, attribute::BLINK), frame_number);
        let mut cells = vec![0; width + 2 * width / self.columns()];
        self.paint_line(&mut cells, &source, format, &style);
        // The line may be in a mode of another width than the frame's.
        let (shown, frame_width) =
            (&cells[if source.panned { self.panning(format) } else { 0 }..], row.len());
        for (x, colour) in row.iter_mut().enumerate() {
            *colour = palette[usize::from(shown[x * width / frame_width])];
        }
    }

    /// The memory behind so many `addresses` of a line, if it is all in one piece.
    #[inline]
    fn bytes_of_row(
        &self,
        source: &LineSource,
        addresses: usize,
        address_bytes: usize,
    ) -> Option<Range<usize>> {
        let offset = self.addressing(source.line);
        let first = offset(source.address);
        // If the first and last addresses are the right distance apart, those between are evenly spaced in every
        // addressing mode.
        let in_order =
            4 * offset(source.address + addresses - 1) == 4 * first + (addresses - 1) * address_bytes;
        let start = 4 * (first % PLANE_SIZE);
        Some(start..start + addresses * address_bytes)
            .filter(|bytes| in_order && bytes.end <= self.memory.len())
    }

    pub fn pixel_source(&self, x: usize, y: usize) -> Range<u32> {
        let (format, source) = (self.format(), self.sources()(y * self.line_repeats()));
        let x = x + if source.panned { self.panning(format) } else { 0 };
        let cell_width = self.size()[0] / self.columns();
        let offset = self.addressing(source.line)(source.address + x / cell_width) % PLANE_SIZE;
        let (byte, length) = match format {
            PixelFormat::Text => (0, 2),
            PixelFormat::Planar => (0, 1),
            PixelFormat::Packed => (x % 8 / 4, 1),
            PixelFormat::Bytes => (if self.chains_four() { x % 4 } else { 0 }, 1),
        };
        let first = self.window().start + (offset + byte) as u32;
        first..first + length
    }

    fn format(&self) -> PixelFormat {
        if !self.attribute.has(attribute::MODE, attribute::GRAPHICS) {
            PixelFormat::Text
        } else if self.is_vga && self.graphics.has(graphics::MODE, graphics::SHIFT_BYTES) {
            PixelFormat::Bytes
        } else if self.graphics.has(graphics::MODE, graphics::SHIFT_PAIRS) {
            PixelFormat::Packed
        } else {
            PixelFormat::Planar
        }
    }

    fn cell_height(&self) -> usize {
        usize::from(self.crtc.values[MAX_SCAN_LINE] & SCAN_LINE_BITS) + 1
    }

    pub(crate) fn doubling(&self) -> usize {
        1 + usize::from(self.is_vga && self.crtc.has(MAX_SCAN_LINE, crtc::DOUBLE_SCAN))
    }

    /// How many scan lines in a row are the same, and so make one row of a frame.
    pub(crate) fn line_repeats(&self) -> usize {
        let lines_differ =
            self.format() == PixelFormat::Text || !self.crtc.has(crtc::MODE, crtc::KEEP_BIT_13);
        self.doubling() * if lines_differ { 1 } else { self.cell_height() }
    }

    /// Maps a scan line to where it comes from.
    fn sources(&self) -> impl Fn(usize) -> LineSource {
        let preset = self.crtc.values[crtc::PRESET_ROW_SCAN];
        let byte_panning = if self.is_vga { usize::from(preset >> 5 & 3) } else { 0 };
        let top = common::address(&self.crtc.values, START_ADDRESS) + byte_panning;
        let held = self.is_vga && self.attribute.has(attribute::MODE, attribute::SPLIT_STOPS_PANNING);
        let (split, doubled, cell_height) =
            (self.line_compare() + 1, self.doubling() - 1, self.cell_height());
        let pitch = 2 * usize::from(self.crtc.values[crtc::OFFSET]);
        // IBM's EGA shows the first line below the split twice (Abrash, Graphics Programming Black Book, chapter 30). He
        // shows that at 350 lines, and no report was found for 200.
        let repeated = usize::from(!self.is_vga && self.misc & misc::NEGATIVE_VERTICAL_SYNC != 0);
        move |scan_line| {
            let (start, lines, panned) = match scan_line.checked_sub(split) {
                Some(below_split) => (0, below_split.saturating_sub(repeated) >> doubled, !held),
                None => (top, (scan_line >> doubled) + usize::from(preset & SCAN_LINE_BITS), true),
            };
            LineSource {
                address: start + lines / cell_height * pitch,
                line: (lines % cell_height) as u8,
                panned,
            }
        }
    }

    fn panning(&self, format: PixelFormat) -> usize {
        match (format, usize::from(self.attribute.values[attribute::PANNING] & 15)) {
            (_, 8..) => 0,
            (PixelFormat::Text, dots) if self.cell_width() == 9 => dots + 1,
            (PixelFormat::Bytes, dots) => dots / 2,
            (_, dots) => dots,
        }
    }

    /// Maps the CRT controller's address counter to an offset in the planes, on one scan line.
    fn addressing(&self, line: u8) -> impl Fn(usize) -> usize {
        let mode = self.crtc.values[crtc::MODE];
        let (shift, wrapped_bit) = if self.is_vga && self.crtc.has(crtc::UNDERLINE, crtc::DOUBLE_WORDS) {
            (2, 0)
        } else if mode & crtc::BYTES != 0 {
            (0, 0)
        } else {
            (1, if mode & crtc::WRAP_AT_BIT_15 != 0 { 1 << 15 } else { 1 << 13 })
        };
        // For the CGA's banks, the scan line can stand in for address bits 13 and 14.
        let replaced = usize::from(!mode & (crtc::KEEP_BIT_13 | crtc::KEEP_BIT_14)) << 13;
        let bank = usize::from(line) << 13 & replaced;
        move |address| (address << shift | usize::from(address & wrapped_bit != 0)) & !replaced | bank
    }

    fn paint_line(&self, cells: &mut [u8], source: &LineSource, format: PixelFormat, style: &TextStyle) {
        let offset = self.addressing(source.line);
        let fetched = (source.address..).map(|address| self.planes(offset(address)));
        let enabled = self.attribute.values[attribute::PLANE_ENABLE] & 15;
        match format {
            PixelFormat::Planar => {
                for (cell, planes) in cells.as_chunks_mut().0.iter_mut().zip(fetched) {
                    *cell = planar_pixels((planes & fill_planes(enabled)).to_le_bytes());
                }
            }
            PixelFormat::Packed => {
                for (cell, planes) in cells.chunks_exact_mut(8).zip(fetched) {
                    let pairs = planes.to_le_bytes().map(packed_pixels);
                    let (low, high) = pairs.as_flattened().split_at(8);
                    for (x, pixel) in cell.iter_mut().enumerate() {
                        *pixel = (high[x] << 2 | low[x]) & enabled;
                    }
                }
            }
            PixelFormat::Bytes => {
                for (cell, planes) in cells.as_chunks_mut().0.iter_mut().zip(fetched) {
                    *cell = planes.to_le_bytes();
                }
            }
            PixelFormat::Text => {
                let cursor = self.cursor_on(source.line);
                let cells = cells.chunks_exact_mut(self.cell_width()).zip(source.address..);
                for ((cell, address), planes) in cells.zip(fetched) {
                    let [character, attribute, ..] = planes.to_le_bytes();
                    let dots = self.glyph_dots(character, attribute, source.line);
                    style.paint(cell, dots, attribute, cursor == Some(address));
                }
            }
        }
    }

    fn glyph_dots(&self, character: u8, colours: u8, line: u8) -> u16 {
        let underline = self.crtc.values[crtc::UNDERLINE] & SCAN_LINE_BITS;
        if colours & UNDERLINE_BITS == UNDERLINED && line == underline {
            return u16::MAX;
        }
        let maps = self.sequencer.values[sequencer::CHARACTER_MAPS] & if self.is_vga { 0x3F } else { 0x0F };
        let block = match colours & ATTRIBUTE_OTHER_FONT {
            0 => maps & 3 | maps >> 2 & 4,
            _ => maps >> 2 & 3 | maps >> 3 & 4,
        };
        let offset = font_offset(block) + usize::from(character) * GLYPH_STRIDE + usize::from(line);
        let dots = u16::from(self.planes(offset).to_le_bytes()[FONT_PLANE]);
        let extended = LINE_GRAPHICS.contains(&character)
            && self.attribute.has(attribute::MODE, attribute::LINE_GRAPHICS);
        dots << 8 | (dots & u16::from(extended)) << 7
    }

    /// The cursor's address, if it covers this scan line of a character.
    fn cursor_on(&self, line: u8) -> Option<usize> {
        let [start, end] = [CURSOR_START, CURSOR_END].map(|index| self.crtc.values[index] & SCAN_LINE_BITS);
        let covers = if self.is_vga {
            !self.crtc.has(CURSOR_START, crtc::CURSOR_OFF) && (start..=end).contains(&line)
        } else {
            // The EGA turns the cursor off as it reaches the end line, not after it.
            let last = if end == start { end } else { end.wrapping_sub(1) };
            usize::from(start) < self.cell_height() && split_cursor_covers(start, last, line)
        };
        covers.then(|| common::address(&self.crtc.values, CURSOR_ADDRESS))
    }

    fn palette(&self, format: PixelFormat) -> Vec<[u8; 3]> {
        let last = if format == PixelFormat::Bytes { 255 } else { 15 };
        (0..=last).map(|pixel| self.colour_of(self.signals_of(pixel, format))).collect()
    }

    pub(in crate::video) fn border_colour(&self) -> [u8; 3] {
        self.colour_of(self.attribute.values[attribute::OVERSCAN])
    }

    /// What the attribute controller sends to the monitor, or on a VGA to the DAC.
    fn signals_of(&self, pixel: u8, format: PixelFormat) -> u8 {
        let look_up = |nibble: u8| self.attribute.values[usize::from(nibble & 15)] & 0x3F;
        let signals = look_up(pixel);
        let select = self.attribute.values[attribute::COLOUR_SELECT];
        if !self.is_vga {
            signals
        } else if format == PixelFormat::Bytes {
            look_up(pixel >> 4) << 4 | signals & 15
        } else if self.attribute.has(attribute::MODE, attribute::SIXTEEN_PAGES) {
            select << 4 | signals & 15
        } else {
            select >> 2 << 6 | signals
        }
    }

    fn colour_of(&self, signals: u8) -> [u8; 3] {
        if !self.display_on || self.is_vga && self.sequencer.has(sequencer::CLOCKING, sequencer::SCREEN_OFF) {
            [0; 3]
        } else if self.is_vga {
            self.dac.colour(signals & self.dac.mask).map(colour::widen)
        } else if self.attribute.has(attribute::MODE, attribute::MONOCHROME) {
            colour::monochrome(signals)
        } else if self.misc & misc::NEGATIVE_VERTICAL_SYNC != 0 {
            colour::enhanced(signals)
        } else {
            colour::enhanced_at_200_lines(signals)
        }
    }
}
