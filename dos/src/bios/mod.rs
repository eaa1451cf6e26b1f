//! The BIOS, written as services from IBM's BIOS Interface Technical Reference.
//!
//! Like IBM's, it keeps all that it knows in guest memory, where programs can see and change it.

pub(crate) mod clock;
pub(crate) mod data;
pub(crate) mod font;
pub(crate) mod keyboard;
mod keymap;
pub(crate) mod rom;
mod system;
pub(crate) mod video;

use crate::board::irq;
use crate::mouse::driver as mouse;
use crate::service::{Call, Far, Outcome};
use crate::{Adapter, Config};

pub(crate) mod vector {
    pub const PRINT_SCREEN: u8 = 0x05;
    pub const TIMER: u8 = 0x08;
    pub const KEYBOARD: u8 = 0x09;
    pub const MOUSE_EVENT: u8 = 0x0A;
    pub const VIDEO: u8 = 0x10;
    pub const EQUIPMENT: u8 = 0x11;
    pub const MEMORY_SIZE: u8 = 0x12;
    pub const DISK: u8 = 0x13;
    pub const SERIAL: u8 = 0x14;
    pub const SYSTEM: u8 = 0x15;
    pub const KEYS: u8 = 0x16;
    pub const PRINTER: u8 = 0x17;
    pub const BASIC: u8 = 0x18;
    pub const BOOT: u8 = 0x19;
    pub const CLOCK: u8 = 0x1A;
    pub const BREAK: u8 = 0x1B;
    pub const USER_TICK: u8 = 0x1C;
    /// Points at the 6845's registers for the CGA's modes.
    pub const VIDEO_PARAMETERS: u8 = 0x1D;
    pub const DISKETTE_PARAMETERS: u8 = 0x1E;
    /// Points at the upper 128 glyphs for the CGA's graphics modes.
    pub const HIGH_GLYPHS: u8 = 0x1F;
    pub const MOUSE: u8 = 0x33;
    /// Points at the glyphs for graphics modes on the EGA and VGA.
    pub const GRAPHICS_FONT: u8 = 0x43;
    pub const ALARM: u8 = 0x4A;
}

/// What the power-on self-test leaves behind.
pub(crate) fn start(call: &mut Call, config: &Config) {
    rom::build(call.board, config);
    for number in 0..=u8::MAX {
        let handler = match number {
            vector::TIMER..=vector::MOUSE_EVENT | vector::VIDEO..=vector::CLOCK | vector::MOUSE => {
                rom::entry(number)
            }
            0x20 | 0x21 | 0x25..=0x2F => rom::entry(number),
            _ if number & !7 == irq::FIRST_VECTOR => rom::END_OF_INTERRUPT,
            // Programs look for a free vector among these, and for drivers that are not there.
            0x60..=0x67 | 0x78.. => Far::default(),
            _ => rom::IGNORE,
        };
        call.set_vector(number, handler);
    }
    publish_tables(call);
    system::start(call);
    clock::start(call);
    keyboard::start(call);
    video::start(call);
    mouse::reset(call);
}

/// Points programs at the tables in ROM, unless they have put their own in place.
pub(crate) fn publish_tables(call: &mut Call) {
    for (number, table) in [
        (vector::VIDEO_PARAMETERS, rom::CGA_PARAMETERS),
        (vector::DISKETTE_PARAMETERS, rom::DISKETTE_PARAMETERS),
    ] {
        if call.vector(number) == rom::IGNORE {
            call.set_vector(number, table);
        }
    }
    if call.board.video.adapter() != Adapter::Cga && call.read32(data::SAVE_POINTERS) == 0 {
        call.write_far(data::SAVE_POINTERS, rom::SAVE_POINTERS);
    }
}

pub(crate) fn service(number: u8, call: &mut Call) -> Outcome {
    match number {
        vector::TIMER => clock::tick(call),
        vector::KEYBOARD => return keyboard::interrupt(call),
        rom::PAUSE_ENTRY => return keyboard::pause(call),
        vector::VIDEO => video::service(call),
        vector::MOUSE => mouse::service(call),
        vector::MOUSE_EVENT => {
            system::post_event_flag(call);
            mouse::interrupt(call);
        }
        rom::BELL_ENTRY => clock::bell(call),
        rom::MOUSE_RESUME_ENTRY => mouse::resume(call),
        vector::KEYS => return keyboard::service(call),
        vector::CLOCK => clock::service(call),
        _ => return system::service(number, call),
    }
    Outcome::Done
}
