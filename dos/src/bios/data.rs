//! The BIOS's variables in segment 40h, which programs read and write too (IBM's BIOS Interface manual).

use crate::service::Far;

pub(crate) const fn at(offset: u16) -> Far {
    Far::new(0x40, offset)
}

pub(crate) const PRINTER_PORTS: Far = at(0x08);
pub(crate) const EQUIPMENT: Far = at(0x10);
pub(crate) const MEMORY_KB: Far = at(0x13);

pub(crate) const MOTOR_STATUS: Far = at(0x3F);
/// Ticks until the diskette motors are turned off.
pub(crate) const MOTOR_COUNT: Far = at(0x40);
/// A byte for each of four printers, and then of four serial ports.
pub(crate) const PORT_TIMEOUTS: Far = at(0x78);

pub(crate) const SHIFT_STATE: Far = at(0x17);
pub(crate) const KEYS_HELD: Far = at(0x18);
pub(crate) const ALT_NUMBER: Far = at(0x19);
pub(crate) const KEY_HEAD: Far = at(0x1A);
pub(crate) const KEY_TAIL: Far = at(0x1C);
pub(crate) const KEY_BUFFER: std::ops::Range<u16> = 0x1E..0x3E;
pub(crate) const BREAK_FLAG: Far = at(0x71);
pub(crate) const KEY_BUFFER_START: Far = at(0x80);
pub(crate) const KEY_BUFFER_END: Far = at(0x82);
pub(crate) const KEYBOARD_TYPE: Far = at(0x96);

pub(crate) const VIDEO_MODE: Far = at(0x49);
pub(crate) const COLUMNS: Far = at(0x4A);
pub(crate) const PAGE_SIZE: Far = at(0x4C);
pub(crate) const PAGE_START: Far = at(0x4E);
/// Column and row, for each of eight pages.
pub(crate) const CURSORS: Far = at(0x50);
pub(crate) const CURSOR_SHAPE: Far = at(0x60);
pub(crate) const ACTIVE_PAGE: Far = at(0x62);
pub(crate) const CRTC_PORT: Far = at(0x63);
pub(crate) const CGA_MODE: Far = at(0x65);
pub(crate) const CGA_COLOURS: Far = at(0x66);
pub(crate) const LAST_ROW: Far = at(0x84);
pub(crate) const CELL_HEIGHT: Far = at(0x85);
pub(crate) const EGA_CONTROL: Far = at(0x87);
pub(crate) const EGA_SWITCHES: Far = at(0x88);
pub(crate) const VGA_OPTIONS: Far = at(0x89);
pub(crate) const DISPLAY_CODE_INDEX: Far = at(0x8A);
pub(crate) const SAVE_POINTERS: Far = at(0xA8);

pub(crate) const TICKS: Far = at(0x6C);
pub(crate) const MIDNIGHT_PASSED: Far = at(0x70);
/// Points at the byte that INT 15h 83h is to flag. Null when no such wait is under way.
pub(crate) const WAIT_FLAG_POINTER: Far = at(0x98);
pub(crate) const WAIT_END: Far = at(0x9C);
pub(crate) const WAIT_ACTIVE: Far = at(0xA0);
