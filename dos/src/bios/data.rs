//! The BIOS's variables in segment 40h, which programs read and write too (IBM's BIOS Interface manual).

use crate::address::FarPtr;
use crate::board::Board;
use crate::config::Adapter;

pub(crate) const fn at(offset: u16) -> FarPtr {
    FarPtr::new(0x40, offset)
}

pub(crate) const PRINTER_PORTS: FarPtr = at(0x08);
pub(crate) const EQUIPMENT: FarPtr = at(0x10);
pub(crate) const MEMORY_KB: FarPtr = at(0x13);

pub(crate) const MOTOR_STATUS: FarPtr = at(0x3F);
/// Ticks until the diskette motors are turned off.
pub(crate) const MOTOR_COUNT: FarPtr = at(0x40);
/// A byte for each of four printers, and then of four serial ports.
pub(crate) const PORT_TIMEOUTS: FarPtr = at(0x78);

pub(crate) const SHIFT_STATE: FarPtr = at(0x17);
pub(crate) const KEYS_HELD: FarPtr = at(0x18);
pub(crate) const ALT_NUMBER: FarPtr = at(0x19);
pub(crate) const KEY_HEAD: FarPtr = at(0x1A);
pub(crate) const KEY_TAIL: FarPtr = at(0x1C);
pub(crate) const KEY_BUFFER: std::ops::Range<u16> = 0x1E..0x3E;
pub(crate) const BREAK_FLAG: FarPtr = at(0x71);
pub(crate) const KEY_BUFFER_START: FarPtr = at(0x80);
pub(crate) const KEY_BUFFER_END: FarPtr = at(0x82);
pub(crate) const KEYBOARD_TYPE: FarPtr = at(0x96);

pub(crate) const VIDEO_MODE: FarPtr = at(0x49);
pub(crate) const COLUMNS: FarPtr = at(0x4A);
pub(crate) const PAGE_SIZE: FarPtr = at(0x4C);
pub(crate) const PAGE_START: FarPtr = at(0x4E);
/// Column and row, for each of eight pages.
pub(crate) const CURSORS: FarPtr = at(0x50);
pub(crate) const CURSOR_SHAPE: FarPtr = at(0x60);
pub(crate) const ACTIVE_PAGE: FarPtr = at(0x62);
pub(crate) const CRTC_PORT: FarPtr = at(0x63);
pub(crate) const CGA_MODE: FarPtr = at(0x65);
pub(crate) const CGA_COLOURS: FarPtr = at(0x66);
pub(crate) const LAST_ROW: FarPtr = at(0x84);
pub(crate) const CELL_HEIGHT: FarPtr = at(0x85);
pub(crate) const EGA_CONTROL: FarPtr = at(0x87);
pub(crate) const EGA_SWITCHES: FarPtr = at(0x88);
pub(crate) const VGA_OPTIONS: FarPtr = at(0x89);
pub(crate) const DISPLAY_CODE_INDEX: FarPtr = at(0x8A);
pub(crate) const SAVE_POINTERS: FarPtr = at(0xA8);

pub(crate) const TICKS: FarPtr = at(0x6C);
pub(crate) const MIDNIGHT_PASSED: FarPtr = at(0x70);
/// Points at the byte that INT 15h 83h is to flag. Null when no such wait is under way.
pub(crate) const WAIT_FLAG_POINTER: FarPtr = at(0x98);
pub(crate) const WAIT_END: FarPtr = at(0x9C);
pub(crate) const WAIT_ACTIVE: FarPtr = at(0xA0);

/// The number of the screen's last row of characters. Only the EGA's and VGA's BIOS keep a variable for it,
/// and with a CGA programs may use that byte as they please.
pub(crate) fn last_row(board: &Board) -> u8 {
    if board.video.adapter() == Adapter::Cga { 24 } else { board.peek(LAST_ROW.linear()) }
}
