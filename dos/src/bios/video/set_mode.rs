//! Setting a video mode.

use super::modes::{VideoLayout, VideoMode};
use super::parameters::{self, Parameters};
use super::{control, cursor, fonts, options, palette, save_pointers};
use crate::bios::{data, vector};
use crate::config::Adapter;
use crate::rom;
use crate::service::CallContext;
use crate::video::Video;
use crate::video::cga::{COLOUR_SELECT, MODE_CONTROL};
use crate::video::common::CRTC_INDEX;
use crate::video::ega::registers::port;
use crate::video::ega::{PLANE_SIZE, SWITCHES};

const KEEP_MEMORY: u8 = 0x80;
const BLANK_CELL: [u8; 2] = [b' ', 0x07];
const DEFAULT_CURSOR: u16 = 0x0607;
const COST: u64 = 50_000;

pub(crate) fn start(call: &mut CallContext) {
    let adapter = call.board.video.adapter();
    call.set_vector(vector::HIGH_GLYPHS, rom::HIGH_GLYPHS);
    if adapter != Adapter::Cga {
        call.write8(data::EGA_CONTROL, control::MEMORY_256K);
        call.write8(data::EGA_SWITCHES, SWITCHES);
    }
    if adapter == Adapter::Vga {
        call.write8(data::VGA_OPTIONS, options::ACTIVE | options::LINES_400 | options::DISPLAY_SWITCHING);
        call.write8(data::DISPLAY_CODE_INDEX, 0x0B);
    }
    set_mode(call, VideoMode::DEFAULT.number);
}

/// Whether this call of INT 10h sets a mode.
pub(crate) fn is_mode_set(call: &CallContext) -> bool {
    call.regs.ah() == 0
        && VideoMode::find(call.regs.al() & !KEEP_MEMORY, call.board.video.adapter()).is_some()
}

/// Function 00h. Asking for a mode that the adapter does not have changes nothing.
pub(super) fn set_mode(call: &mut CallContext, request: u8) {
    let adapter = call.board.video.adapter();
    let Some(mode) = VideoMode::find(request & !KEEP_MEMORY, adapter) else {
        return call.unsupported(&format!("video mode {:02X}h on this adapter", request & !KEEP_MEMORY));
    };
    let keep = request & KEEP_MEMORY != 0;
    let height = if mode.layout == VideoLayout::Text { text_height(call, mode) } else { mode.height };
    let colour_select = if mode.layout == VideoLayout::Banked(1) { 0x3F } else { 0x30 };

    call.write8(data::VIDEO_MODE, mode.number);
    let parameters = (adapter != Adapter::Cga).then(|| Parameters::read(call, mode, height));
    call.write16(data::COLUMNS, parameters.as_ref().map_or(mode.columns, Parameters::columns).into());
    call.write16(data::PAGE_SIZE, parameters.as_ref().map_or(mode.page_size, Parameters::page_size));
    call.write16(data::CRTC_PORT, CRTC_INDEX - u16::from(mode.is_monochrome()) * port::MONO_DISTANCE);
    if let Some(control) = mode.cga_control() {
        call.write_bytes(data::CGA_MODE, &[control, colour_select]);
    }
    call.write_bytes(data::CURSORS, &[0; 16]);

    if let Some((ega, parameters)) = call.board.video.ega().zip(parameters.as_ref()) {
        parameters.load(ega);
        call.set_bits(data::EGA_CONTROL, control::MEMORY_KEPT, keep);
        palette::load_defaults(call, mode, height, parameters.palette());
    } else {
        let registers = parameters::cga_registers(call, mode);
        cursor::write_crtc(call, 0, &registers);
        call.output(MODE_CONTROL, mode.cga_control().unwrap_or_default());
        call.output(COLOUR_SELECT, colour_select);
    }
    if !keep {
        clear(call, mode);
    }
    if let Some(parameters) = &parameters {
        load_font(call, mode, parameters);
        save_pointers::override_font(call, mode);
        save_pointers::save_palette(call);
    }
    if mode.layout == VideoLayout::Text {
        cursor::set_shape(call, DEFAULT_CURSOR);
    }
    cursor::show_page(call, 0);
    call.spend(COST);
}

fn text_height(call: &mut CallContext, mode: VideoMode) -> u16 {
    let chosen = call.read8(data::VGA_OPTIONS);
    let height = match call.board.video.adapter() {
        Adapter::Cga => 200,
        Adapter::Vga if chosen & options::LINES_400 != 0 => 400,
        Adapter::Vga if chosen & options::LINES_200 != 0 => 200,
        _ => 350,
    };
    height.max(mode.height)
}

fn clear(call: &mut CallContext, mode: VideoMode) {
    let blank = if mode.layout == VideoLayout::Text { BLANK_CELL } else { [0; 2] };
    match &mut call.board.video {
        Video::Cga(cga) => cga.memory.as_chunks_mut().0.fill(blank),
        Video::Ega(ega) => {
            // Text modes clear only planes 0 and 1, because plane 2 holds the fonts.
            let cleared = if mode.layout == VideoLayout::Text { 0xFFFF } else { u32::MAX };
            for offset in 0..PLANE_SIZE {
                ega.merge_planes(offset, u16::from_le_bytes(blank).into(), cleared);
            }
        }
    }
}

fn load_font(call: &mut CallContext, mode: VideoMode, parameters: &Parameters) {
    let (glyphs, cell_height) = match parameters.cell_height() {
        ..14 => (rom::FONT_8X8, 8),
        14 | 15 => (rom::FONT_8X14, 14),
        _ => (rom::FONT_8X16, 16),
    };
    fonts::use_for_graphics(call, glyphs, parameters.cell_height().into(), parameters.rows());
    if mode.layout == VideoLayout::Text {
        fonts::upload(call, glyphs, cell_height, 0, 0..256);
    }
}
