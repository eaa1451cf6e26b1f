//! INT 10h 11h: the character generator.

use std::ops::Range;

use super::cursor;
use super::screen::ScreenPage;
use crate::address::FarPtr;
use crate::bios::{data, vector};
use crate::config::Adapter;
use crate::rom;
use crate::service::CallContext;
use crate::video::common::{MAX_SCAN_LINE, SCAN_LINE_BITS};
use crate::video::ega::registers::{crtc, sequencer};
use crate::video::ega::{FONT_PLANE, GLYPH_STRIDE, font_offset, in_every_plane};

/// The bit of AL that makes a function that loads a text font also recalculate the number of rows.
const REFIT: u8 = 0x10;

pub(super) fn service(call: &mut CallContext) {
    let regs = call.regs;
    let users = FarPtr::new(regs.es, regs.bp);
    let rows = match regs.bl() {
        0 => regs.dl(),
        1 => 14,
        3 => 43,
        _ => 25,
    };
    match regs.al() {
        0x04 | 0x14 | 0x24 if call.board.video.adapter() != Adapter::Vga => {}
        0x00 | 0x10 => load_for_text(call, users, regs.bh(), regs.dx..regs.dx.saturating_add(regs.cx)),
        0x01 | 0x11 => load_for_text(call, rom::FONT_8X14, 14, 0..256),
        0x02 | 0x12 => load_for_text(call, rom::FONT_8X8, 8, 0..256),
        0x04 | 0x14 => load_for_text(call, rom::FONT_8X16, 16, 0..256),
        0x03 => {
            if let Some(ega) = call.board.video.ega() {
                ega.sequencer.values[sequencer::CHARACTER_MAPS] = regs.bl();
            }
        }
        0x20 => call.set_vector(vector::HIGH_GLYPHS, users),
        0x21 => use_for_graphics(call, users, regs.cx, rows),
        0x22 => use_for_graphics(call, rom::FONT_8X14, 14, rows),
        0x23 => use_for_graphics(call, rom::FONT_8X8, 8, rows),
        0x24 => use_for_graphics(call, rom::FONT_8X16, 16, rows),
        0x30 => describe(call),
        _ => call.unsupported(&format!("INT 10h AX={:04X}h", regs.ax)),
    }
}

pub(super) fn use_for_graphics(call: &mut CallContext, glyphs: FarPtr, cell_height: u16, rows: u8) {
    call.set_vector(vector::GRAPHICS_FONT, glyphs);
    call.write16(data::CELL_HEIGHT, cell_height);
    call.write8(data::LAST_ROW, rows.wrapping_sub(1));
}

/// Copies glyphs into one of the adapter's font blocks.
pub(super) fn upload(call: &mut CallContext, glyphs: FarPtr, height: u8, block: u8, characters: Range<u16>) {
    let height = usize::from(height).max(1);
    let bytes = call.read_bytes(glyphs, characters.len().min(256) * height);
    let Some(ega) = call.board.video.ega() else { return };
    for (character, glyph) in characters.zip(bytes.chunks(height)) {
        for (offset, &dots) in (font_offset(block) + usize::from(character) * GLYPH_STRIDE..).zip(glyph) {
            ega.merge_planes(offset, in_every_plane(dots), 0xFF << (8 * FONT_PLANE));
        }
    }
}

fn load_for_text(call: &mut CallContext, glyphs: FarPtr, height: u8, characters: Range<u16>) {
    upload(call, glyphs, height, call.regs.bl(), characters);
    if call.regs.al() & REFIT != 0 {
        refit_rows(call, height);
    }
}

/// Gives the screen as many rows as fit, unless the adapter cannot show cells of this height.
pub(super) fn refit_rows(call: &mut CallContext, height: u8) {
    if !(1..=GLYPH_STRIDE).contains(&height.into()) {
        return;
    }
    let screen = ScreenPage::current(call);
    let Some(ega) = call.board.video.ega() else { return };
    let rows = (ega.lines_shown() / ega.doubling() / usize::from(height)).clamp(1, 255) as u16;
    let registers = &mut ega.crtc.values;
    registers[MAX_SCAN_LINE] = registers[MAX_SCAN_LINE] & !SCAN_LINE_BITS | (height - 1);
    if screen.mode.is_monochrome() {
        registers[crtc::UNDERLINE] = height - 1;
    }
    call.write16(data::CELL_HEIGHT, height.into());
    call.write8(data::LAST_ROW, rows as u8 - 1);
    call.write16(data::PAGE_SIZE, (rows * u16::from(screen.columns)).wrapping_mul(2).wrapping_add(0x100));
    cursor::set_shape(call, 0x0607);
}

fn describe(call: &mut CallContext) {
    let table = match call.regs.bh() {
        0 => call.vector(vector::HIGH_GLYPHS),
        1 => call.vector(vector::GRAPHICS_FONT),
        2 => rom::FONT_8X14,
        3 => rom::FONT_8X8,
        4 => rom::HIGH_GLYPHS,
        5 | 7 => rom::NINE_DOT_GLYPHS,
        6 => rom::FONT_8X16,
        _ => FarPtr::new(call.regs.es, call.regs.bp),
    };
    (call.regs.es, call.regs.bp) = table.parts();
    call.regs.cx = call.read16(data::CELL_HEIGHT);
    let last_row = call.read8(data::LAST_ROW);
    call.regs.set_dl(last_row);
}
