//! The map of the ROM: the address of each service's entry point, and of the routines, tables and fonts.
//! The BIOS writes the contents.
//!
//! An entry point is a trap: when the CPU arrives there, by INT, CALL or JMP, it stops and a Rust function
//! provides the service. So hooks, chained handlers and hand-built interrupt frames all work.
//!
//! A save state does not hold the ROM, but its stacks, vectors and pointers lead into it, and so do profiles.
//! So nothing here may move.

use crate::address::FarPtr;

pub(crate) const fn system(offset: u16) -> FarPtr {
    FarPtr::new(0xF000, offset)
}

pub(crate) const fn video(offset: u16) -> FarPtr {
    FarPtr::new(0xC000, offset)
}

const FIRST_ENTRY: FarPtr = system(0x1000);
const ENTRY_SIZE: u16 = 16;
/// Entry points below this one are numbered as their interrupt vectors, and are entered with an interrupt frame
/// on the stack. From here on they are where a service continues after other code has run. This one is where a
/// program's INT 23h handler returns to.
pub(crate) const KERNEL_RESUME_ENTRY: u8 = 0x80;
/// Where a mouse event handler returns to.
pub(crate) const MOUSE_RESUME_ENTRY: u8 = 0x81;
/// Where a call that has done its work spends the rest of its cost, with interrupts enabled.
pub(crate) const LONG_CALL_ENTRY: u8 = 0x82;
/// Where the hooks that a service calls return to.
pub(crate) const CALLOUT_ENTRY: u8 = 0x83;
/// Where the Pause key holds the program.
pub(crate) const PAUSE_ENTRY: u8 = 0x84;
/// Where the bell starts to sound.
pub(crate) const BELL_ENTRY: u8 = 0x85;
/// A step of COMMAND.COM.
pub(crate) const SHELL_ENTRY: u8 = 0x86;
/// Where a program's INT 24h handler returns to.
pub(crate) const CRITICAL_ERROR_RESUME_ENTRY: u8 = 0x87;
/// Where [`XMS_DRIVER`] leads, with a far return address on the stack.
pub(crate) const XMS_ENTRY: u8 = 0x88;
pub(crate) const ENTRIES: u8 = 0x89;

/// The vectors through which programs look for a driver: the multiplex interrupt, the mouse and EMS. They take a handler
/// that begins with IRET for no driver, as Microsoft's Mouse Programmer's Reference tells them to. So these entry points
/// begin with a segment prefix. Their services never wait, and so need no [`BLOCK`] or [`RETRY`].
pub(crate) const DRIVER_ENTRIES: [u8; 3] = [0x2F, 0x33, 0x67];

/// Offsets from an entry point to the code that lets interrupts run and then repeats the call. `BLOCK` halts
/// until an interrupt comes, and `RETRY` does not wait.
pub(crate) const BLOCK: u16 = 1;
pub(crate) const RETRY: u16 = 5;

/// A RETF, for routines that have to exist and do nothing.
pub(crate) const FAR_RETURN: FarPtr = system(0x1F00);
/// The end of the timer's handler, which calls INT 1Ch and runs on into [`END_OF_INTERRUPT`].
pub(crate) const TIMER_TAIL: FarPtr = system(0x1F08);
/// The same routine, for a caller that has already pushed DS.
pub(crate) const TIMER_TAIL_AFTER_PUSH_DS: FarPtr = TIMER_TAIL.plus(1);
/// Sends the interrupt controller an end-of-interrupt command, and returns from the interrupt.
pub(crate) const END_OF_INTERRUPT: FarPtr = system(0x1F10);
/// Ends the bell by writing AL to port B, and returns by IRET.
pub(crate) const BELL_TAIL: FarPtr = system(0x1F20);
/// What programs call for XMS.
pub(crate) const XMS_DRIVER: FarPtr = system(0x1F80);
/// Programs know EMS by the driver's name at this offset in the segment of INT 67h's handler.
pub(crate) const EMS_NAME: FarPtr = system(0x000A);

/// An IRET, where IBM's ROM has one.
pub(crate) const IGNORE: FarPtr = system(0xFF53);
/// The first 128 8x8 glyphs, where programs expect them.
pub(crate) const LOW_GLYPHS: FarPtr = system(0xFA6E);
pub(crate) const FONT_8X8: FarPtr = video(0x1000);
pub(crate) const HIGH_GLYPHS: FarPtr = FONT_8X8.plus(128 * 8);
pub(crate) const FONT_8X14: FarPtr = video(0x1800);
pub(crate) const FONT_8X16: FarPtr = video(0x2600);
/// The table of replacement glyphs for nine-dot text. Ours is empty.
pub(crate) const NINE_DOT_GLYPHS: FarPtr = video(0x3600);
pub(crate) const VGA_FUNCTIONALITY: FarPtr = video(0x3610);
pub(crate) const SAVE_POINTERS: FarPtr = video(0x3620);
pub(crate) const SECONDARY_SAVE_POINTERS: FarPtr = video(0x3640);
pub(crate) const DISPLAY_COMBINATIONS: FarPtr = video(0x3660);
pub(crate) const MODE_PARAMETERS: FarPtr = video(0x3700);
/// The byte that says which of IBM's computers it is.
pub(crate) const MODEL: FarPtr = system(0xFFFE);
/// These three tables are at the same addresses as in IBM's ROM.
pub(crate) const CONFIGURATION: FarPtr = system(0xE6F5);
pub(crate) const DISKETTE_PARAMETERS: FarPtr = system(0xEFC7);
pub(crate) const CGA_PARAMETERS: FarPtr = system(0xF0A4);

pub(crate) const fn entry(number: u8) -> FarPtr {
    FIRST_ENTRY.plus(number as u16 * ENTRY_SIZE)
}

#[inline(always)]
pub(crate) fn is_trap(address: u32) -> bool {
    let offset = address.wrapping_sub(FIRST_ENTRY.linear());
    offset < u32::from(ENTRIES) * u32::from(ENTRY_SIZE) && offset.is_multiple_of(ENTRY_SIZE.into())
}

/// The number of the entry point at a linear address for which [`is_trap`] is true.
pub(crate) fn entry_at(address: u32) -> u8 {
    ((address - FIRST_ENTRY.linear()) / u32::from(ENTRY_SIZE)) as u8
}
