//! The ROM: an entry for each service, the little real code that they need, and the fonts.
//!
//! An entry is a trap. The service runs as the CPU arrives there, by whatever road, so hooks,
//! chaining and hand-built interrupt frames all work.
//!
//! A save state does not hold the ROM, but its stacks, vectors and pointers lead into it, and so do profiles.
//! So nothing here may move.

use super::font;
use super::video::{parameters, save_pointers};
use crate::board::{Board, VIDEO_MEMORY};
use crate::service::{FAR_RETURN, Far};
use crate::{Adapter, Config};

const fn system(offset: u16) -> Far {
    Far::new(0xF000, offset)
}

const fn video(offset: u16) -> Far {
    Far::new(0xC000, offset)
}

const FIRST_ENTRY: Far = system(0x1000);
const ENTRY_SIZE: u16 = 16;
/// Entries up to here are numbered as their vectors, and are entered with an interrupt frame.
pub(crate) const KERNEL_RESUME_ENTRY: u8 = 0x80;
/// Where a mouse event handler returns to.
pub(crate) const MOUSE_RESUME_ENTRY: u8 = 0x81;
/// Where a long call uses up its clocks, with interrupts running.
pub(crate) const LINGER_ENTRY: u8 = 0x82;
/// Where the hooks that a service calls return to.
pub(crate) const CALLOUT_ENTRY: u8 = 0x83;
/// Where the Pause key holds the program.
pub(crate) const PAUSE_ENTRY: u8 = 0x84;
/// Where the bell starts to sound.
pub(crate) const BELL_ENTRY: u8 = 0x85;
const ENTRIES: u8 = 0x86;

#[rustfmt::skip]
const ENTRY_CODE: [u8; 9] = [
    0xCF,       // entry: iret
    0xFB,       // block: sti
    0xF4,       //        hlt
    0xEB, 0xFB, //        jmp entry
    0xFB,       // spin:  sti
    0x90,       //        nop
    0xEB, 0xF7, //        jmp entry
];
/// Offsets into an entry, of the two ways to let interrupts in and then be called again.
pub(crate) const BLOCK: u16 = 1;
pub(crate) const SPIN: u16 = 5;

/// Ends a hardware interrupt and returns from it.
pub(crate) const END_OF_INTERRUPT: Far = system(0x1F10);
#[rustfmt::skip]
const END_OF_INTERRUPT_CODE: [u8; 8] = [
    0xFA,       // cli
    0x50,       // push ax
    0xB0, 0x20, // mov al, 20h
    0xE6, 0x20, // out 20h, al
    0x58,       // pop ax
    0xCF,       // iret
];

/// The end of the timer's handler. Hooks on INT 1Ch count on IBM's having saved these registers.
pub(crate) const TIMER_TAIL: Far = system(END_OF_INTERRUPT.offset - TIMER_TAIL_CODE.len() as u16);
#[rustfmt::skip]
const TIMER_TAIL_CODE: [u8; 8] = [
    0x1E, 0x50, 0x52, // push ds, ax, dx
    0xCD, 0x1C,       // int 1Ch
    0x5A, 0x58, 0x1F, // pop dx, ax, ds
];

/// The same, for a caller that has already pushed DS.
pub(crate) const TIMER_TAIL_AFTER_PUSH_DS: Far = TIMER_TAIL.plus(1);

/// Ends the bell, by putting AL back in port B.
pub(crate) const BELL_TAIL: Far = system(0x1F20);
#[rustfmt::skip]
const BELL_TAIL_CODE: [u8; 3] = [
    0xE6, 0x61, // out 61h, al
    0xCF,       // iret
];

/// An IRET, where IBM's ROM has one.
pub(crate) const IGNORE: Far = system(0xFF53);
/// The first 128 8x8 glyphs, where programs expect them.
pub(crate) const LOW_GLYPHS: Far = system(0xFA6E);
pub(crate) const FONT_8X8: Far = video(0x1000);
pub(crate) const HIGH_GLYPHS: Far = FONT_8X8.plus(128 * 8);
pub(crate) const FONT_8X14: Far = video(0x1800);
pub(crate) const FONT_8X16: Far = video(0x2600);
/// The list of glyphs that differ when nine dots wide, which is empty.
pub(crate) const NINE_DOT_GLYPHS: Far = video(0x3600);
pub(crate) const VGA_FUNCTIONALITY: Far = video(0x3610);
pub(crate) const SAVE_POINTERS: Far = video(0x3620);
pub(crate) const SECONDARY_SAVE_POINTERS: Far = video(0x3640);
pub(crate) const DISPLAY_COMBINATIONS: Far = video(0x3660);
pub(crate) const MODE_PARAMETERS: Far = video(0x3700);
/// These three are where IBM has them.
pub(crate) const CONFIGURATION: Far = system(0xE6F5);
pub(crate) const DISKETTE_PARAMETERS: Far = system(0xEFC7);
pub(crate) const CGA_PARAMETERS: Far = system(0xF0A4);

/// Addresses in IBM's ROM that programs jump to directly, with their services.
const FIXED_ENTRIES: [(u16, u8); 10] = [
    (0xE05B, 0x19),
    (0xE82E, 0x16),
    (0xE987, 0x09),
    (0xF065, 0x10),
    (0xF841, 0x12),
    (0xF84D, 0x11),
    (0xF859, 0x15),
    (0xFE6E, 0x1A),
    (0xFEA5, 0x08),
    (0xFFF0, 0x19),
];
const JMP_FAR: u8 = 0xEA;
const IRET: u8 = 0xCF;
const RETF: u8 = 0xCB;
const MODEL_XT: u8 = 0xFE;
/// There is a battery clock, and INT 9 calls INT 15h 4Fh.
const FEATURES: u8 = 0x30;
/// For nine sectors of 512 bytes (the Interrupt List, INT 1Eh).
const DISKETTE_360K: [u8; 11] = [0xDF, 0x02, 0x25, 0x02, 0x09, 0x2A, 0xFF, 0x50, 0xF6, 0x0F, 0x02];

pub(crate) const fn entry(number: u8) -> Far {
    FIRST_ENTRY.plus(number as u16 * ENTRY_SIZE)
}

#[inline(always)]
pub(crate) fn is_trap(address: u32) -> bool {
    let offset = address.wrapping_sub(FIRST_ENTRY.linear());
    offset < u32::from(ENTRIES) * u32::from(ENTRY_SIZE) && offset.is_multiple_of(ENTRY_SIZE.into())
}

/// The number of the entry at a trap.
pub(crate) fn entry_at(address: u32) -> u8 {
    ((address - FIRST_ENTRY.linear()) / u32::from(ENTRY_SIZE)) as u8
}

pub(crate) fn build(board: &mut Board, config: &Config) {
    // Empty sockets read FFh.
    board.ram[VIDEO_MEMORY.end as usize..system(0).linear() as usize].fill(0xFF);
    let mut put =
        |at: Far, bytes: &[u8]| board.ram[at.linear() as usize..][..bytes.len()].copy_from_slice(bytes);

    for number in 0..ENTRIES {
        put(entry(number), &ENTRY_CODE);
    }
    for (offset, number) in FIXED_ENTRIES {
        put(system(offset), &[JMP_FAR]);
        put(
            system(offset + 1),
            [entry(number).offset, FIRST_ENTRY.segment].map(u16::to_le_bytes).as_flattened(),
        );
    }
    put(TIMER_TAIL, &TIMER_TAIL_CODE);
    put(END_OF_INTERRUPT, &END_OF_INTERRUPT_CODE);
    put(BELL_TAIL, &BELL_TAIL_CODE);
    put(IGNORE, &[IRET]);
    put(FAR_RETURN, &[RETF]);
    put(CONFIGURATION, &[8, 0, MODEL_XT, 0, 0, FEATURES, 0, 0, 0, 0]);
    put(DISKETTE_PARAMETERS, &DISKETTE_360K);
    put(CGA_PARAMETERS, &parameters::cga_table());
    put(system(0xFFF5), b"01/01/92");
    put(system(0xFFFE), &[MODEL_XT]);

    let small = config.font.unwrap_or_else(font::builtin_font);
    put(LOW_GLYPHS, &small[..128 * 8]);
    put(FONT_8X8, &small);
    if config.adapter != Adapter::Cga {
        // An option ROM's signature and size, and the letters that programs know an EGA by.
        put(video(0), &[0x55, 0xAA, 0x20, RETF]);
        put(video(0x1E), b"IBM compatible\0");
        put(FONT_8X14, &font::tall_font(14));
        put(FONT_8X16, &font::tall_font(16));
        put(NINE_DOT_GLYPHS, &[0]);
        put(VGA_FUNCTIONALITY, &super::video::FUNCTIONALITY);
        put(MODE_PARAMETERS, &parameters::table(config.adapter));
        save_pointers::tables(config.adapter).iter().for_each(|(at, table)| put(*at, table));
    }
    if let crate::video::Video::Cga(cga) = &mut board.video {
        *cga.font = small;
    }
}
