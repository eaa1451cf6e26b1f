//! The tables from which a mode is set. Programs read them, and point the BIOS at changed copies.
//!
//! The layouts are in the Interrupt List, under INT 1Dh and the video save pointer table.

use std::ops::Range;

use super::modes::{Layout, Mode};
use super::save_pointers::{self, Pointer};
use crate::Adapter;
use crate::bios::vector;
use crate::service::Call;
use crate::video::ega::Ega;
use crate::video::ega::registers::attribute;

const ENTRY_SIZE: usize = 64;
const COLUMNS: usize = 0x00;
const LAST_ROW: usize = 0x01;
const CELL_HEIGHT: usize = 0x02;
const PAGE_SIZE: usize = 0x03;
/// From register 1 on.
const SEQUENCER: Range<usize> = 0x05..0x09;
const MISC: usize = 0x09;
const CRTC: Range<usize> = 0x0A..0x23;
const PALETTE: Range<usize> = 0x23..0x33;
/// The four attribute registers after the palette.
const ATTRIBUTE: Range<usize> = 0x33..0x37;
const GRAPHICS: Range<usize> = 0x37..0x40;

/// The 6845's registers for 40 columns, 80 columns, graphics and the monochrome adapter.
const CGA_REGISTERS: [[u8; 16]; 4] = [
    [0x38, 0x28, 0x2D, 0x0A, 0x1F, 0x06, 0x19, 0x1C, 0x02, 0x07, 0x06, 0x07, 0, 0, 0, 0],
    [0x71, 0x50, 0x5A, 0x0A, 0x1F, 0x06, 0x19, 0x1C, 0x02, 0x07, 0x06, 0x07, 0, 0, 0, 0],
    [0x38, 0x28, 0x2D, 0x0A, 0x7F, 0x06, 0x64, 0x70, 0x02, 0x01, 0x06, 0x07, 0, 0, 0, 0],
    [0x61, 0x50, 0x52, 0x0F, 0x19, 0x06, 0x19, 0x19, 0x02, 0x0D, 0x0B, 0x0C, 0, 0, 0, 0],
];

/// What INT 1Dh points at: the registers, the page sizes of pairs of modes, and each mode's columns and control.
pub(crate) fn cga_table() -> Vec<u8> {
    let modes = || (0..8).filter_map(|number| Mode::find(number, Adapter::Ega));
    (CGA_REGISTERS.into_iter().flatten())
        .chain(modes().step_by(2).flat_map(|mode| mode.page_size.to_le_bytes()))
        .chain(modes().map(|mode| mode.columns))
        .chain(modes().filter_map(Mode::cga_control))
        .collect()
}

/// The 6845's registers for a mode, from wherever INT 1Dh now points.
pub(super) fn cga_registers(call: &mut Call, mode: Mode) -> Vec<u8> {
    let table = call.vector(vector::VIDEO_PARAMETERS);
    call.read_bytes(table.plus(16 * u16::from(mode.number / 2).min(2)), 16)
}

/// Where a mode is in the EGA's and VGA's table. A text mode has an entry for each number of scan lines.
fn index(mode: Mode, height: u16) -> usize {
    usize::from(match (mode.number, height) {
        (number @ 0..=3, 350) => 0x13 + number,
        (number @ 0..=3, 400) => 0x17 + number / 2,
        (0x07, 400) => 0x19,
        // The two entries before these are for an EGA with 64 KB.
        (number @ (0x0F | 0x10), _) => number + 2,
        (number @ 0x11.., _) => number + 9,
        (number, _) => number,
    })
}

/// The EGA's or VGA's table.
pub(crate) fn table(adapter: Adapter) -> Vec<u8> {
    let is_vga = adapter == Adapter::Vga;
    let mut entries = vec![[0; ENTRY_SIZE]; if is_vga { 0x1D } else { 0x17 }];
    let mut ega = Ega::new(is_vga);
    for mode in (0..=0x13).filter_map(|number| Mode::find(number, adapter)) {
        let text_heights = [350, 400].into_iter().filter(|_| mode.layout == Layout::Text);
        for height in text_heights.chain([mode.height]) {
            if let Some(entry) = entries.get_mut(index(mode, height)) {
                *entry = Parameters::standard(mode, height, &mut ega).0;
            }
        }
    }
    entries.copy_within(0x11..=0x12, 0x0F);
    entries.concat()
}

/// One entry of that table.
pub(super) struct Parameters([u8; ENTRY_SIZE]);

impl Parameters {
    /// Uses `ega` as scratch space.
    fn standard(mode: Mode, height: u16, ega: &mut Ega) -> Self {
        mode.program(ega, height);
        let cell_height = match height {
            200 => 8,
            350 => 14,
            _ => 16,
        };
        let mut entry = [0; ENTRY_SIZE];
        entry[COLUMNS] = mode.columns;
        entry[LAST_ROW] = (height / u16::from(cell_height) - 1) as u8;
        entry[CELL_HEIGHT] = cell_height;
        entry[PAGE_SIZE..][..2].copy_from_slice(&mode.page_size.to_le_bytes());
        entry[SEQUENCER].copy_from_slice(&ega.sequencer.values[1..]);
        entry[MISC] = ega.misc;
        entry[CRTC].copy_from_slice(&ega.crtc.values);
        entry[PALETTE].copy_from_slice(&mode.palette(height));
        entry[ATTRIBUTE].copy_from_slice(&ega.attribute.values[attribute::MODE..attribute::COLOUR_SELECT]);
        entry[GRAPHICS].copy_from_slice(&ega.graphics.values);
        if mode.number == 0x10 && !ega.is_vga {
            // Dark yellow, as in DOSBox 0.74, whose frames are the ones that people compare with. IBM's is brown.
            entry[PALETTE][6] = 0x06;
        }
        Self(entry)
    }

    /// From the table that the save pointers now lead to.
    pub fn read(call: &mut Call, mode: Mode, height: u16) -> Self {
        let table = save_pointers::get(call, Pointer::Parameters).unwrap_or_default();
        let entry = table.plus((index(mode, height) * ENTRY_SIZE) as u16);
        Self(std::array::from_fn(|offset| call.read8(entry.plus(offset as u16))))
    }

    pub fn columns(&self) -> u8 {
        self.0[COLUMNS]
    }

    pub fn rows(&self) -> u8 {
        self.0[LAST_ROW].wrapping_add(1)
    }

    pub fn cell_height(&self) -> u8 {
        self.0[CELL_HEIGHT]
    }

    pub fn page_size(&self) -> u16 {
        u16::from_le_bytes([self.0[PAGE_SIZE], self.0[PAGE_SIZE + 1]])
    }

    pub fn palette(&self) -> &[u8] {
        &self.0[PALETTE]
    }

    /// Sets every register but the palette.
    pub fn load(&self, ega: &mut Ega) {
        const SEQUENCER_RUNNING: u8 = 0x03;
        ega.sequencer.values[0] = SEQUENCER_RUNNING;
        ega.sequencer.values[1..].copy_from_slice(&self.0[SEQUENCER]);
        ega.misc = self.0[MISC];
        ega.crtc.values.copy_from_slice(&self.0[CRTC]);
        ega.attribute.values[attribute::MODE..attribute::COLOUR_SELECT].copy_from_slice(&self.0[ATTRIBUTE]);
        ega.attribute.values[attribute::COLOUR_SELECT] = 0;
        ega.graphics.values.copy_from_slice(&self.0[GRAPHICS]);
        (ega.attribute_takes_data, ega.display_on) = (false, true);
    }
}
