//! The contents of the ROM: the little 8086 code that the services need, the tables and the fonts.

use super::font;
use super::video::{parameters, save_pointers};
use crate::address::{FarPtr, VIDEO_MEMORY};
use crate::board::Board;
use crate::config::{Adapter, Config};
use crate::rom::{self, entry, system, video};
use crate::video::Video;

/// The code at every entry point. The IRET runs after the service, unless the service asks to be called again.
#[rustfmt::skip]
const ENTRY_CODE: [u8; 9] = [
    0xCF,       // entry: iret
    0xFB,       // block: sti
    0xF4,       //        hlt
    0xEB, 0xFB, //        jmp entry
    0xFB,       // retry: sti
    0x90,       //        nop
    0xEB, 0xF7, //        jmp entry
];
#[rustfmt::skip]
const END_OF_INTERRUPT_CODE: [u8; 8] = [
    0xFA,       // cli
    0x50,       // push ax
    0xB0, 0x20, // mov al, 20h
    0xE6, 0x20, // out 20h, al
    0x58,       // pop ax
    0xCF,       // iret
];

/// Hooks on INT 1Ch count on these registers being saved, as they are in IBM's handler.
#[rustfmt::skip]
const TIMER_TAIL_CODE: [u8; 8] = [
    0x1E, 0x50, 0x52, // push ds, ax, dx
    0xCD, 0x1C,       // int 1Ch
    0x5A, 0x58, 0x1F, // pop dx, ax, ds
];

#[rustfmt::skip]
const BELL_TAIL_CODE: [u8; 3] = [
    0xE6, 0x61, // out 61h, al
    0xCF,       // iret
];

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
const CS_PREFIX: u8 = 0x2E;
const JMP_FAR: u8 = 0xEA;
const IRET: u8 = 0xCF;
const RETF: u8 = 0xCB;
/// The feature byte of INT 15h C0h: there is a battery clock, and INT 9 calls INT 15h 4Fh.
const FEATURES: u8 = 0x30;
/// The diskette parameters for nine sectors of 512 bytes a track (the Interrupt List, INT 1Eh).
const DISKETTE_360K: [u8; 11] = [0xDF, 0x02, 0x25, 0x02, 0x09, 0x2A, 0xFF, 0x50, 0xF6, 0x0F, 0x02];

pub(crate) fn build(board: &mut Board, config: &Config) {
    // Addresses with no ROM behind them read FFh.
    board.ram[VIDEO_MEMORY.end as usize..system(0).linear() as usize].fill(0xFF);
    let mut put =
        |at: FarPtr, bytes: &[u8]| board.ram[at.linear() as usize..][..bytes.len()].copy_from_slice(bytes);

    for number in 0..rom::ENTRIES {
        put(entry(number), &ENTRY_CODE);
    }
    for number in rom::DRIVER_ENTRIES {
        put(entry(number), &[CS_PREFIX, IRET]);
    }
    for (offset, number) in FIXED_ENTRIES {
        put(system(offset), &[&[JMP_FAR][..], &entry(number).to_bytes()].concat());
    }
    put(rom::TIMER_TAIL, &TIMER_TAIL_CODE);
    put(rom::END_OF_INTERRUPT, &END_OF_INTERRUPT_CODE);
    put(rom::BELL_TAIL, &BELL_TAIL_CODE);
    // The specification has the driver start with a short jump over three NOPs, as room for a hook.
    put(
        rom::XMS_DRIVER,
        &[&[0xEB, 0x03, 0x90, 0x90, 0x90, JMP_FAR][..], &entry(rom::XMS_ENTRY).to_bytes()].concat(),
    );
    put(rom::EMS_NAME, b"EMMXXXX0");
    put(rom::IGNORE, &[IRET]);
    put(rom::FAR_RETURN, &[RETF]);
    put(rom::CONFIGURATION, &[8, 0, 0, 0, 0, FEATURES, 0, 0, 0, 0]);
    put(rom::DISKETTE_PARAMETERS, &DISKETTE_360K);
    put(rom::CGA_PARAMETERS, &parameters::cga_table());
    put(system(0xFFF5), b"01/01/92");

    let small = config.font.unwrap_or_else(font::builtin_font);
    put(rom::LOW_GLYPHS, &small[..128 * 8]);
    put(rom::FONT_8X8, &small);
    if config.adapter != Adapter::Cga {
        // An option ROM's signature and size, and the letters that programs know an EGA by.
        put(video(0), &[0x55, 0xAA, 0x20, RETF]);
        put(video(0x1E), b"IBM compatible\0");
        put(rom::FONT_8X14, &font::tall_font(14));
        put(rom::FONT_8X16, &font::tall_font(16));
        put(rom::NINE_DOT_GLYPHS, &[0]);
        put(rom::VGA_FUNCTIONALITY, &super::video::FUNCTIONALITY);
        put(rom::MODE_PARAMETERS, &parameters::table(config.adapter));
        save_pointers::tables(config.adapter).iter().for_each(|(at, table)| put(*at, table));
    }
    board.show_model_in_rom();
    if let Video::Cga(cga) = &mut board.video {
        *cga.font = small;
    }
}
