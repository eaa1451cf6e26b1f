//! The standard video modes, and the register values that make them (IBM's adapter manuals).

use crate::Adapter;
use crate::video::common::{CURSOR_END, CURSOR_START, MAX_SCAN_LINE};
use crate::video::ega::Ega;
use crate::video::ega::registers::{attribute, crtc, misc, sequencer};

/// How a mode keeps its picture in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Text,
    /// The CGA's two banks, with this many bits for a pixel.
    Banked(u8),
    Planar,
    /// A byte for a pixel.
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    pub number: u8,
    pub layout: Layout,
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

impl Mode {
    pub const DEFAULT: Self = Self::new(3, Layout::Text, 80, 200, 0x1000, 8, 16);

    const fn new(
        number: u8,
        layout: Layout,
        columns: u8,
        height: u16,
        page_size: u16,
        pages: u8,
        colours: u16,
    ) -> Self {
        Self { number, layout, columns, height, page_size, pages, colours }
    }

    pub fn find(number: u8, adapter: Adapter) -> Option<Self> {
        let last = match adapter {
            Adapter::Cga => 0x06,
            Adapter::Ega => 0x10,
            Adapter::Vga => 0x13,
        };
        let mode = match number {
            0x00 | 0x01 => Self::new(number, Layout::Text, 40, 200, 0x800, 8, 16),
            0x02 | 0x03 => Self { number, ..Self::DEFAULT },
            0x04 | 0x05 => Self::new(number, Layout::Banked(2), 40, 200, 0x4000, 1, 4),
            0x06 => Self::new(number, Layout::Banked(1), 80, 200, 0x4000, 1, 2),
            MONO_TEXT => Self::new(number, Layout::Text, 80, 350, 0x1000, 8, 0),
            0x0D => Self::new(number, Layout::Planar, 40, 200, 0x2000, 8, 16),
            0x0E => Self::new(number, Layout::Planar, 80, 200, 0x4000, 4, 16),
            MONO_GRAPHICS => Self::new(number, Layout::Planar, 80, 350, 0x8000, 2, 0),
            0x10 => Self::new(number, Layout::Planar, 80, 350, 0x8000, 2, 16),
            TWO_COLOUR_480 => Self::new(number, Layout::Planar, 80, 480, 0xA000, 1, 2),
            0x12 => Self::new(number, Layout::Planar, 80, 480, 0xA000, 1, 16),
            0x13 => Self::new(number, Layout::Linear, 40, 200, 0x2000, 1, 256),
            _ => return None,
        };
        (number <= last).then_some(mode)
    }

    pub fn is_monochrome(self) -> bool {
        self.colours == 0
    }

    pub fn segment(self) -> u16 {
        match self.layout {
            Layout::Text if self.is_monochrome() => 0xB000,
            Layout::Text | Layout::Banked(_) => 0xB800,
            Layout::Planar | Layout::Linear => 0xA000,
        }
    }

    /// What the CRT controller calls a byte offset: in the CGA's modes it counts words.
    pub fn start_address(self, offset: u16) -> u16 {
        if matches!(self.layout, Layout::Text | Layout::Banked(_)) { offset / 2 } else { offset }
    }

    /// The value of the CGA's mode control register, in the modes that have one.
    pub fn cga_control(self) -> Option<u8> {
        [0x2C, 0x28, 0x2D, 0x29, 0x2A, 0x2E, 0x1E, 0x29].get(usize::from(self.number)).copied()
    }

    /// Sets every register of an EGA or VGA for this mode, at `height` rows of pixels.
    pub fn program(self, ega: &mut Ega, height: u16) {
        let timing = Timing::find(ega.is_vga, height);
        let nine_dots = self.layout == Layout::Text && height == 400;
        let half_clock = self.columns == 40 && self.layout != Layout::Linear;

        ega.misc = timing.misc | u8::from(nine_dots) << misc::CLOCK_SHIFT;
        if !self.is_monochrome() {
            ega.misc |= misc::COLOUR_PORTS;
        }

        // Map mask, memory mode; graphics mode, miscellaneous, colour don't care; CRTC mode.
        let [map_mask, memory_mode, graphics_mode, graphics_misc, care, crtc_mode] = match self.layout {
            Layout::Text if self.is_monochrome() => [0x03, 0x02, 0x10, 0x0A, 0x0F, 0xA3],
            Layout::Text => [0x03, 0x02, 0x10, 0x0E, 0x0F, 0xA3],
            Layout::Banked(2) => [0x03, 0x02, 0x30, 0x0F, 0x0F, 0xA2],
            Layout::Banked(_) => [0x01, 0x06, 0x00, 0x0D, 0x0F, 0xC2],
            Layout::Planar => [0x0F, 0x06, 0x00, 0x05, 0x0F, 0xE3],
            Layout::Linear => [0x0F, 0x0E, 0x40, 0x05, 0x0F, 0xA3],
        };
        let clocking =
            bits_if(!nine_dots, sequencer::EIGHT_DOTS) | bits_if(half_clock, sequencer::HALF_CLOCK);
        ega.sequencer.values = [0x03, clocking, map_mask, 0, memory_mode];
        ega.graphics.values = [0, 0, 0, 0, 0, graphics_mode, graphics_misc, care, 0xFF];

        let registers = &mut ega.crtc.values;
        *registers = [0; crtc::COUNT];
        registers[..6].copy_from_slice(&timing.horizontal[usize::from(half_clock)]);
        for (index, value) in VERTICAL_REGISTERS.into_iter().zip(timing.vertical) {
            registers[index] = value;
        }
        registers[crtc::OFFSET] = if half_clock { 20 } else { 40 };
        registers[crtc::MODE] = crtc_mode;
        registers[crtc::LINE_COMPARE] = 0xFF;
        (registers[CURSOR_START], registers[CURSOR_END]) = (0, 0);
        let cell_height = (height / 25) as u8;
        (registers[MAX_SCAN_LINE], registers[crtc::UNDERLINE]) = match self.layout {
            Layout::Text if self.is_monochrome() => (cell_height - 1, cell_height - 1),
            Layout::Text => (cell_height - 1, 0x1F),
            Layout::Banked(_) => (1, 0),
            Layout::Planar => (0, if height == 350 { 0x0F } else { 0 }),
            Layout::Linear => (1, crtc::DOUBLE_WORDS),
        };
        if ega.is_vga {
            let doubled = height == 200 && self.layout != Layout::Linear;
            registers[MAX_SCAN_LINE] |= crtc::LINE_COMPARE_BIT_9 | bits_if(doubled, crtc::DOUBLE_SCAN);
        }

        let (attribute_mode, planes) = match self.layout {
            Layout::Text => (attribute::BLINK | bits_if(nine_dots, attribute::LINE_GRAPHICS), 0x0F),
            Layout::Banked(bits) => (attribute::GRAPHICS, (1 << bits) - 1),
            Layout::Planar => (attribute::GRAPHICS, if self.is_monochrome() { 0x05 } else { 0x0F }),
            Layout::Linear => (attribute::GRAPHICS | attribute::EIGHT_BIT, 0x0F),
        };
        let monochrome = bits_if(self.is_monochrome(), attribute::MONOCHROME);
        let panning = if nine_dots { 8 } else { 0 };
        ega.attribute.values[attribute::MODE..].copy_from_slice(&[
            attribute_mode | monochrome,
            0,
            planes,
            panning,
            0,
        ]);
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

pub(super) fn bits_if(condition: bool, bits: u8) -> u8 {
    if condition { bits } else { 0 }
}

/// Total, overflow, retrace start and end, display end, blanking start and end.
const VERTICAL_REGISTERS: [usize; 7] = [0x06, 0x07, 0x10, 0x11, 0x12, 0x15, 0x16];

/// What the monitor needs for one number of scan lines.
struct Timing {
    misc: u8,
    /// The first six CRTC registers, at the full and at half the dot clock.
    horizontal: [[u8; 6]; 2],
    vertical: [u8; 7],
}

impl Timing {
    fn find(is_vga: bool, height: u16) -> Self {
        let vga = [[0x5F, 0x4F, 0x50, 0x82, 0x54, 0x80], [0x2D, 0x27, 0x28, 0x90, 0x2B, 0x80]];
        let (misc, horizontal, vertical) = match (is_vga, height) {
            (false, 200) => (
                0x22,
                [[0x70, 0x4F, 0x59, 0x2D, 0x5E, 0x06], [0x37, 0x27, 0x2D, 0x37, 0x30, 0x14]],
                [0x04, 0x11, 0xE0, 0x23, 0xC7, 0xDF, 0xEF],
            ),
            (false, _) => (
                0xA6,
                [[0x5B, 0x4F, 0x53, 0x37, 0x52, 0x00], [0x2D, 0x27, 0x2B, 0x2D, 0x28, 0x6D]],
                [0x6C, 0x1F, 0x5E, 0x2B, 0x5D, 0x5F, 0x0A],
            ),
            (true, 350) => (0xA2, vga, [0xBF, 0x1F, 0x83, 0x85, 0x5D, 0x63, 0xBA]),
            (true, 480) => (0xE2, vga, [0x0B, 0x3E, 0xEA, 0x8C, 0xDF, 0xE7, 0x04]),
            (true, _) => (0x62, vga, [0xBF, 0x1F, 0x9C, 0x8E, 0x8F, 0x96, 0xB9]),
        };
        Self { misc, horizontal, vertical }
    }
}
