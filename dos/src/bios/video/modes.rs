//! The standard video modes, with their sizes, memory layouts and palettes (IBM's adapter manuals).

use crate::bios::data;
use crate::board::Board;
use crate::config::Adapter;

/// How a mode keeps its picture in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VideoLayout {
    Text,
    /// The CGA's two banks, with this many bits for a pixel.
    Banked(u8),
    Planar,
    /// A byte for a pixel.
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VideoMode {
    pub number: u8,
    pub layout: VideoLayout,
    pub columns: u8,
    /// Rows of pixels; for text, the fewest that it can have.
    pub height: u16,
    pub page_size: u16,
    pub pages: u8,
    /// 0 for monochrome.
    pub colours: u16,
}

pub(super) const MONO_TEXT: u8 = 0x07;
const MONO_GRAPHICS: u8 = 0x0F;
const TWO_COLOUR_480: u8 = 0x11;

impl VideoMode {
    pub const DEFAULT: Self = Self {
        number: 3,
        layout: VideoLayout::Text,
        columns: 80,
        height: 200,
        page_size: 0x1000,
        pages: 8,
        colours: 16,
    };

    pub fn find(number: u8, adapter: Adapter) -> Option<Self> {
        let last = match adapter {
            Adapter::Cga => 0x06,
            Adapter::Ega => 0x10,
            Adapter::Vga => 0x13,
        };
        let (layout, columns, height, page_size, pages, colours) = match number {
            0x00 | 0x01 => (VideoLayout::Text, 40, 200, 0x800, 8, 16),
            0x02 | 0x03 => (VideoLayout::Text, 80, 200, 0x1000, 8, 16),
            0x04 | 0x05 => (VideoLayout::Banked(2), 40, 200, 0x4000, 1, 4),
            0x06 => (VideoLayout::Banked(1), 80, 200, 0x4000, 1, 2),
            MONO_TEXT => (VideoLayout::Text, 80, 350, 0x1000, 8, 0),
            0x0D => (VideoLayout::Planar, 40, 200, 0x2000, 8, 16),
            0x0E => (VideoLayout::Planar, 80, 200, 0x4000, 4, 16),
            MONO_GRAPHICS => (VideoLayout::Planar, 80, 350, 0x8000, 2, 0),
            0x10 => (VideoLayout::Planar, 80, 350, 0x8000, 2, 16),
            TWO_COLOUR_480 => (VideoLayout::Planar, 80, 480, 0xA000, 1, 2),
            0x12 => (VideoLayout::Planar, 80, 480, 0xA000, 1, 16),
            0x13 => (VideoLayout::Linear, 40, 200, 0x2000, 1, 256),
            _ => return None,
        };
        (number <= last).then_some(Self { number, layout, columns, height, page_size, pages, colours })
    }

    /// The mode that the BIOS data area says is set.
    pub fn current(board: &Board) -> Self {
        Self::find(board.peek(data::VIDEO_MODE.linear()), board.video.adapter()).unwrap_or(Self::DEFAULT)
    }

    pub fn is_monochrome(self) -> bool {
        self.colours == 0
    }

    pub fn segment(self) -> u16 {
        match self.layout {
            VideoLayout::Text if self.is_monochrome() => 0xB000,
            VideoLayout::Text | VideoLayout::Banked(_) => 0xB800,
            VideoLayout::Planar | VideoLayout::Linear => 0xA000,
        }
    }

    /// Converts a byte offset to the CRT controller's start address, which counts words in text and CGA modes.
    pub fn start_address(self, offset: u16) -> u16 {
        if matches!(self.layout, VideoLayout::Text | VideoLayout::Banked(_)) { offset / 2 } else { offset }
    }

    /// The value of the CGA's mode control register, in the modes that have one.
    pub fn cga_control(self) -> Option<u8> {
        [0x2C, 0x28, 0x2D, 0x29, 0x2A, 0x2E, 0x1E, 0x29].get(usize::from(self.number)).copied()
    }

    /// The sixteen palette registers.
    pub fn palette(self, height: u16) -> [u8; 16] {
        std::array::from_fn(|colour| match (self.number, colour as u8) {
            (_, 0) => 0,
            (MONO_TEXT, 8) => 0x10,
            (MONO_TEXT, colour) => 0x08 | (colour & 8) << 1,
            (MONO_GRAPHICS, colour) => [0, 0x08, 0, 0, 0x18, 0x18, 0, 0][usize::from(colour & 7)],
            (TWO_COLOUR_480, _) => 0x3F,
            (0x04 | 0x05, 1..=3) => [0x13, 0x15, 0x17][colour - 1],
            (0x04 | 0x05, 4..=6) => [0x02, 0x04, 0x06][colour - 4],
            (0x06, _) => 0x17,
            (0x13, colour) => colour,
            (_, colour) if height == 200 => colour & 7 | (colour & 8) << 1,
            (_, 6) => 0x14,
            (_, colour @ ..8) => colour,
            (_, colour) => colour | 0x30,
        })
    }
}
