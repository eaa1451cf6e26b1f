//! The cursor and the page that is shown.

use super::screen::{ScreenPage, TextCell};
use super::{VideoMode, control};
use crate::address::FarPtr;
use crate::bios::data;
use crate::config::Adapter;
use crate::service::CallContext;
use crate::video::common::{CURSOR_ADDRESS, CURSOR_START, START_ADDRESS};

const PAGES: u8 = 8;
const HIDE_BITS: u8 = 0x60;
const HIDE: u8 = 0x20;
/// A cursor shape that starts below the bottom of any character cell, and so is invisible.
const NO_CURSOR: [u8; 2] = [0x1E, 0x00];

fn variable(page: u8) -> FarPtr {
    data::CURSORS.plus(u16::from(page % PAGES) * 2)
}

pub(super) fn position(call: &mut CallContext, page: u8) -> TextCell {
    TextCell::from(call.read16(variable(page)))
}

/// The cursor's column and row on the page shown.
pub(crate) fn column_and_row(call: &mut CallContext) -> (u8, u8) {
    let page = ScreenPage::current(call).page;
    let cell = position(call, page);
    (cell.column, cell.row)
}

pub(super) fn set_position(call: &mut CallContext, page: u8, cell: TextCell) {
    call.write_bytes(variable(page), &[cell.column, cell.row]);
    if page == call.read8(data::ACTIVE_PAGE) {
        let cells = call.read16(data::COLUMNS).wrapping_mul(cell.row.into()).wrapping_add(cell.column.into());
        let address = cells.wrapping_add(call.read16(data::PAGE_START) / 2);
        write_crtc(call, CURSOR_ADDRESS, &address.to_be_bytes());
    }
}

pub(super) fn show_page(call: &mut CallContext, page: u8) {
    let page = page % PAGES;
    let start = call.read16(data::PAGE_SIZE).wrapping_mul(page.into());
    call.write8(data::ACTIVE_PAGE, page);
    call.write16(data::PAGE_START, start);
    write_crtc(call, START_ADDRESS, &VideoMode::current(call.board).start_address(start).to_be_bytes());
    let cell = position(call, page);
    set_position(call, page, cell);
}

/// Sets the cursor's shape: its first scan line is in the high byte, and its last in the low byte.
pub(crate) fn set_shape(call: &mut CallContext, shape: u16) {
    call.write16(data::CURSOR_SHAPE, shape);
    let adapter = call.board.video.adapter();
    let emulating = call.read8(data::EGA_CONTROL) & control::NO_CURSOR_EMULATION == 0;
    let height = call.read8(data::CELL_HEIGHT);
    let lines = match shape.to_be_bytes() {
        lines if adapter == Adapter::Cga => lines,
        [first, _] if first & HIDE_BITS == HIDE => NO_CURSOR,
        [first, last] if emulating && height > 8 && first.max(last) < height => {
            let [first, last] = scale(first, last, height);
            // The EGA's end register holds the first scan line after the cursor, not the cursor's last.
            [first, last + u8::from(adapter == Adapter::Ega)]
        }
        lines => lines,
    };
    write_crtc(call, CURSOR_START, &lines);
}

/// Fits a shape meant for the CGA's eight scan lines to a taller cell.
fn scale(first: u8, last: u8, height: u8) -> [u8; 2] {
    let bottom = height - 1;
    match (first, last) {
        _ if last < first => [first, last],
        (_, ..=3) => [first, last],
        _ if last - first <= 2 => [bottom - 1 - (last - first), bottom - 1],
        (..=2, _) => [first, bottom],
        _ => [height / 2, bottom],
    }
}

pub(super) fn write_crtc(call: &mut CallContext, first_register: usize, values: &[u8]) {
    let port = call.read16(data::CRTC_PORT);
    for (index, &value) in (first_register as u8..).zip(values) {
        call.output(port, index);
        call.output(port.wrapping_add(1), value);
    }
}
