//! A page of the screen, as cells and pixels, whatever the mode's layout.

use super::modes::{VideoLayout, VideoMode};
use crate::address::FarPtr;
use crate::bios::data;
use crate::config::Adapter;
use crate::service::CallContext;
use crate::video::cga::BANK_SIZE;
use crate::video::ega::registers::{graphics, sequencer};
use crate::video::ega::{fill_planes, in_every_plane};

/// In a colour, outside the 256-colour mode: combine with what is there by exclusive or.
const XOR: u8 = 0x80;
/// About what a string instruction takes to move a byte.
const CLOCKS_A_BYTE: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TextCell {
    pub column: u8,
    pub row: u8,
}

impl From<u16> for TextCell {
    fn from(word: u16) -> Self {
        let [column, row] = word.to_le_bytes();
        Self { column, row }
    }
}

/// One page of the screen. Its size comes from the BIOS data area, which programs change to match their own
/// modes.
#[derive(Clone, Copy)]
pub(super) struct ScreenPage {
    pub mode: VideoMode,
    pub page: u8,
    pub columns: u8,
    pub last_row: u8,
    pub cell_height: u8,
    start: u16,
}

impl ScreenPage {
    pub fn current(call: &mut CallContext) -> Self {
        let page = call.read8(data::ACTIVE_PAGE);
        Self::page(call, page)
    }

    pub fn page(call: &mut CallContext, page: u8) -> Self {
        let mode = VideoMode::current(call.board);
        // The variable for the height came with the EGA, and does not apply to the CGA's modes.
        let is_fixed =
            call.board.video.adapter() == Adapter::Cga || matches!(mode.layout, VideoLayout::Banked(_));
        let cell_height = if is_fixed { 8 } else { call.read8(data::CELL_HEIGHT).clamp(1, 32) };
        let last_row = data::last_row(call.board);
        let page = if mode.pages == 1 { 0 } else { page };
        let start = call.read16(data::PAGE_SIZE).wrapping_mul(page.into());
        Self { mode, page, columns: call.read8(data::COLUMNS).max(1), last_row, cell_height, start }
    }

    pub fn is_text(&self) -> bool {
        self.mode.layout == VideoLayout::Text
    }

    /// Where a cell's character is, followed by its attribute.
    pub fn text_address(&self, cell: TextCell) -> FarPtr {
        self.address(u16::from(cell.column) * 2, cell.row.into())
    }

    pub fn pixel(&self, call: &mut CallContext, x: u16, y: u16) -> u8 {
        let (at, shift, bits) = self.locate(x, y);
        let planes = self.load(call, at).to_le_bytes();
        planes.iter().rev().fold(0, |colour, plane| colour << 1 | plane >> shift & bits)
    }

    pub fn set_pixel(&self, call: &mut CallContext, x: u16, y: u16, colour: u8) {
        let (at, shift, bits) = self.locate(x, y);
        let mask = in_every_plane(bits << shift);
        let (old, paint) = (self.load(call, at), self.solid(colour) & mask);
        self.store(call, at, if self.is_xor(colour) { old ^ paint } else { old & !mask | paint });
    }

    pub fn is_xor(&self, colour: u8) -> bool {
        colour & XOR != 0 && self.mode.layout != VideoLayout::Linear
    }

    pub fn copy_cell(&self, call: &mut CallContext, from: TextCell, to: TextCell) {
        for (from, to) in self.addresses(from).zip(self.addresses(to)) {
            let value = self.load(call, from);
            self.store(call, to, value);
        }
    }

    /// In the CGA's graphics modes `attribute` is a byte of pixels, in others a colour.
    pub fn clear_cell(&self, call: &mut CallContext, cell: TextCell, attribute: u8) {
        for (index, at) in self.addresses(cell).enumerate() {
            let value = match self.mode.layout {
                VideoLayout::Text if index == 0 => b' '.into(),
                VideoLayout::Planar => fill_planes(attribute),
                _ => attribute.into(),
            };
            self.store(call, at, value);
        }
    }

    /// The bytes in one line of a cell, and its lines.
    fn cell_size(&self) -> (u16, u16) {
        match self.mode.layout {
            VideoLayout::Text => (2, 1),
            VideoLayout::Banked(bits) => (bits.into(), 8),
            VideoLayout::Planar => (1, self.cell_height.into()),
            VideoLayout::Linear => (8, self.cell_height.into()),
        }
    }

    fn addresses(&self, cell: TextCell) -> impl Iterator<Item = FarPtr> {
        let (width, height) = self.cell_size();
        let (left, top) = (u16::from(cell.column) * width, u16::from(cell.row) * height);
        (top..top + height)
            .flat_map(move |line| (left..left + width).map(move |byte| self.address(byte, line)))
    }

    fn address(&self, byte: u16, line: u16) -> FarPtr {
        let pitch = u16::from(self.columns) * self.cell_size().0;
        let (bank, line) = match self.mode.layout {
            VideoLayout::Banked(_) => (line % 2 * BANK_SIZE as u16, line / 2),
            _ => (0, line),
        };
        FarPtr::new(self.mode.segment(), self.start).plus(bank).plus(line.wrapping_mul(pitch)).plus(byte)
    }

    /// The address of a pixel's byte, how far the pixel is shifted left in that byte, and the mask of an
    /// unshifted pixel.
    fn locate(&self, x: u16, y: u16) -> (FarPtr, u8, u8) {
        let bits = self.cell_size().0;
        let per_byte = 8 / bits;
        let shift = (per_byte - 1 - x % per_byte) * bits;
        (self.address(x / per_byte, y), shift as u8, u8::MAX >> (8 - bits))
    }

    /// What memory holds where every pixel has this colour.
    fn solid(&self, colour: u8) -> u32 {
        match self.mode.layout {
            VideoLayout::Planar => fill_planes(colour),
            VideoLayout::Banked(1) => u32::from(colour & 1) * 0xFF,
            VideoLayout::Banked(_) => u32::from(colour & 3) * 0x55,
            VideoLayout::Text | VideoLayout::Linear => colour.into(),
        }
    }

    /// Reads a byte of video memory, or in planar modes a byte from each plane.
    fn load(&self, call: &mut CallContext, at: FarPtr) -> u32 {
        match call.board.video.ega() {
            Some(ega) if self.mode.layout == VideoLayout::Planar => ega.planes(at.offset.into()),
            _ => call.read8(at).into(),
        }
    }

    fn store(&self, call: &mut CallContext, at: FarPtr, value: u32) {
        call.spend(CLOCKS_A_BYTE);
        match call.board.video.ega() {
            Some(ega) if self.mode.layout == VideoLayout::Planar => {
                ega.merge_planes(at.offset.into(), value, u32::MAX);
                // A real BIOS draws through these registers, and programs count on how it leaves them.
                ega.graphics.values[graphics::ENABLE_SET_RESET] = 0;
                ega.graphics.values[graphics::ROTATE] = 0;
                ega.graphics.values[graphics::BIT_MASK] = 0xFF;
                ega.sequencer.values[sequencer::MAP_MASK] = 0x0F;
                call.log_access(at, value as u8, true);
            }
            _ => call.write8(at, value as u8),
        }
    }
}
