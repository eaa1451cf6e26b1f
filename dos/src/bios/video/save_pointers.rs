//! The EGA's and VGA's table of pointers at 0040:00A8, through which programs change what a mode set does
//! (the Interrupt List, video save pointer table).

use super::fonts;
use super::modes::{VideoLayout, VideoMode};
use crate::address::FarPtr;
use crate::bios::data;
use crate::config::Adapter;
use crate::rom;
use crate::service::CallContext;
use crate::video::ega::registers::attribute;

/// The index of each pointer in the table.
#[derive(Clone, Copy)]
pub(super) enum SavePointer {
    Parameters = 0,
    /// Where the BIOS keeps a copy of the palette, which the EGA cannot read back.
    SaveArea = 1,
    TextFont = 2,
    GraphicsFont = 3,
}

/// The count, version and highest code, then the pairs of displays that 0040:008A indexes.
#[rustfmt::skip]
const DISPLAY_COMBINATIONS: [u8; 36] = [
    16, 1, 8, 0,
    0, 0,  0, 1,  0, 2,  2, 1,  0, 4,  4, 1,  0, 5,  2, 5,
    0, 6,  1, 6,  5, 6,  0, 8,  1, 8,  0, 7,  2, 7,  6, 7,
];

/// The tables in ROM, each with its address.
pub(crate) fn tables(adapter: Adapter) -> Vec<(FarPtr, Vec<u8>)> {
    const SECONDARY_SIZE: usize = 0x1A;
    let mut pointers = [FarPtr::default(); 7];
    pointers[SavePointer::Parameters as usize] = rom::MODE_PARAMETERS;
    let mut tables = Vec::new();
    if adapter == Adapter::Vga {
        pointers[4] = rom::SECONDARY_SAVE_POINTERS;
        let mut secondary = [&[SECONDARY_SIZE as u8, 0][..], &rom::DISPLAY_COMBINATIONS.to_bytes()].concat();
        secondary.resize(SECONDARY_SIZE, 0);
        tables.push((rom::SECONDARY_SAVE_POINTERS, secondary));
        tables.push((rom::DISPLAY_COMBINATIONS, DISPLAY_COMBINATIONS.into()));
    }
    tables.push((rom::SAVE_POINTERS, pointers.map(FarPtr::to_bytes).concat()));
    tables
}

/// Reads a pointer from the table. `None` if it is null.
pub(super) fn get(call: &mut CallContext, pointer: SavePointer) -> Option<FarPtr> {
    let table = call.read_far(data::SAVE_POINTERS);
    Some(call.read_far(table.plus(4 * pointer as u16))).filter(|&target| target != FarPtr::default())
}

/// Copies the palette registers and the border's colour to the save area, if a program has given one.
pub(super) fn save_palette(call: &mut CallContext) {
    let Some(ega) = call.board.video.ega() else { return };
    let values = ega.attribute.values;
    if let Some(area) = get(call, SavePointer::SaveArea) {
        call.write_bytes(area, &[&values[..attribute::MODE], &[values[attribute::OVERSCAN]]].concat());
    }
}

/// A program's description of a font, if it applies to `mode`. Its list of modes is at `list_at`, and ends with FFh.
fn font_for(call: &mut CallContext, pointer: SavePointer, list_at: u16, mode: VideoMode) -> Option<FarPtr> {
    let font = get(call, pointer)?;
    let numbers = (0..=0xFF).map(|index| call.read8(font.plus(list_at + index)));
    numbers.take_while(|&number| number != 0xFF).any(|number| number == mode.number).then_some(font)
}

/// Puts a program's font in place of the ROM's, if it has given one for this mode.
pub(super) fn override_font(call: &mut CallContext, mode: VideoMode) {
    const AS_MANY_AS_FIT: u8 = 0xFF;
    if mode.layout != VideoLayout::Text {
        if let Some(font) = font_for(call, SavePointer::GraphicsFont, 7, mode) {
            let (rows, height, glyphs) =
                (call.read8(font), call.read16(font.plus(1)), call.read_far(font.plus(3)));
            fonts::use_for_graphics(call, glyphs, height, rows);
        }
    } else if let Some(font) = font_for(call, SavePointer::TextFont, 11, mode) {
        let [height, block, rows] = [0, 1, 10].map(|offset| call.read8(font.plus(offset)));
        let [count, first] = [2, 4].map(|offset| call.read16(font.plus(offset)));
        let glyphs = call.read_far(font.plus(6));
        fonts::upload(call, glyphs, height, block, first..first.saturating_add(count));
        fonts::refit_rows(call, height);
        if rows != AS_MANY_AS_FIT {
            call.write8(data::LAST_ROW, rows.wrapping_sub(1));
        }
    }
}
