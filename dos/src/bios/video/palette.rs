//! INT 10h 0Bh and 10h: the CGA's colours, the palette registers and the VGA's DAC.

use super::modes::{VideoLayout, VideoMode};
use super::options;
use super::screen::ScreenPage;
use crate::address::FarPtr;
use crate::bios::data;
use crate::config::Adapter;
use crate::service::CallContext;
use crate::video::cga::{MODE_BLINK, SELECT_BRIGHT, SELECT_CYAN_MAGENTA};
use crate::video::ega::Ega;
use crate::video::ega::registers::attribute;
use crate::video::{Video, colour};

const GREYS: [u8; 16] = [0, 5, 8, 11, 14, 17, 20, 24, 28, 32, 36, 40, 45, 50, 56, 63];
/// Mode 13h's default palette has nine circles of 24 hues: three saturations at three brightnesses. These are
/// the five levels that each circle's red, green and blue step through.
const HUE_CIRCLES: [[u8; 5]; 9] = [
    [0, 16, 31, 47, 63],
    [31, 39, 47, 55, 63],
    [45, 49, 54, 58, 63],
    [0, 7, 14, 21, 28],
    [14, 17, 21, 24, 28],
    [20, 22, 24, 26, 28],
    [0, 4, 8, 12, 16],
    [8, 10, 12, 14, 16],
    [11, 12, 13, 15, 16],
];

pub(super) fn load_defaults(call: &mut CallContext, mode: VideoMode, height: u16, registers: &[u8]) {
    let chosen = vga_options(call);
    let Some(ega) = call.board.video.ega().filter(|_| chosen & options::KEEP_PALETTE == 0) else { return };
    ega.attribute.values[..16].copy_from_slice(registers);
    ega.dac.mask = 0xFF;
    let last = if mode.layout == VideoLayout::Linear { 255 } else { 63 };
    for index in 0..=last {
        ega.dac.set_colour(index, summed_if(chosen, default_colour(mode, height, index)));
    }
}

/// Only the VGA's BIOS has this variable.
fn vga_options(call: &mut CallContext) -> u8 {
    if call.board.video.adapter() == Adapter::Vga { call.read8(data::VGA_OPTIONS) } else { 0 }
}

/// The default colour of a DAC entry. The defaults imitate the monitor that the mode was made for.
fn default_colour(mode: VideoMode, height: u16, index: u8) -> [u8; 3] {
    let narrow = |levels: [u8; 3]| levels.map(|level| level >> 2);
    match (mode.layout, usize::from(index)) {
        (VideoLayout::Linear, ..16) => narrow(colour::rgbi(index)),
        (VideoLayout::Linear, grey @ ..32) => [GREYS[grey - 16]; 3],
        (VideoLayout::Linear, index) => HUE_CIRCLES.get((index - 32) / 24).map_or([0; 3], |levels| {
            // Red rises, stays, falls and stays off; green and blue do so a third and two thirds later.
            let ramp = |step: usize| levels[step.min(4).min(16usize.saturating_sub(step))];
            [0, 16, 8].map(|lead| ramp((index - 32 + lead) % 24))
        }),
        _ if mode.is_monochrome() => narrow(colour::monochrome(index)),
        _ if height == 200 => narrow(colour::enhanced_at_200_lines(index)),
        _ => narrow(colour::enhanced(index)),
    }
}

fn summed_if(chosen: u8, levels: [u8; 3]) -> [u8; 3] {
    if chosen & options::SUM_TO_GREY != 0 { grey(levels) } else { levels }
}

fn grey(levels: [u8; 3]) -> [u8; 3] {
    let [red, green, blue] = levels.map(|level| u16::from(level & 0x3F));
    [((77 * red + 151 * green + 28 * blue + 128) >> 8) as u8; 3]
}

/// Function 0Bh: BH=0 sets the background or border, BH=1 chooses one of the two palettes.
pub(super) fn select_cga_colours(call: &mut CallContext) {
    let (old, value, background) = (call.read8(data::CGA_COLOURS), call.regs.bl(), call.regs.bh() == 0);
    let changed = if background { SELECT_BRIGHT | 15 } else { SELECT_CYAN_MAGENTA };
    let select = old & !changed | if background { value } else { value << 5 } & changed;
    call.write8(data::CGA_COLOURS, select);
    let layout = ScreenPage::current(call).mode.layout;
    let registers = match &mut call.board.video {
        Video::Cga(cga) => return cga.colour_select = select,
        Video::Ega(ega) => {
            (ega.attribute_takes_data, ega.display_on) = (false, true);
            &mut ega.attribute.values
        }
    };
    if background {
        registers[attribute::OVERSCAN] = value & 7 | (value & 8) << 1;
    }
    if layout != VideoLayout::Text {
        if background {
            registers[0] = registers[attribute::OVERSCAN];
        }
        let odd = u8::from(select & SELECT_CYAN_MAGENTA != 0);
        registers[1..4].copy_from_slice(&[2, 4, 6].map(|colour| colour | odd | select & SELECT_BRIGHT));
    }
}

/// Function 10h: sets or reads the palette registers and the DAC.
pub(super) fn service(call: &mut CallContext) {
    let regs = call.regs;
    let table = FarPtr::new(regs.es, regs.dx);
    let chosen = vga_options(call);
    let given = match regs.al() {
        0x02 => call.read_bytes(table, 17),
        0x12 => call.read_bytes(table, usize::from(regs.cx.min(256)) * 3),
        _ => Vec::new(),
    };
    let Some(ega) = call.board.video.ega() else { return };
    let block = (0..regs.cx.min(256)).map(|step| regs.bx.wrapping_add(step) as u8);
    let register = usize::from(regs.bl());
    let values = &mut ega.attribute.values;
    // A real BIOS goes through the attribute controller's port, and leaves it waiting for an index.
    (ega.attribute_takes_data, ega.display_on) = (false, true);
    match regs.al() {
        0x00 if register < attribute::COUNT => values[register] = regs.bh(),
        0x01 => values[attribute::OVERSCAN] = regs.bh(),
        0x02 => {
            values[..16].copy_from_slice(&given[..16]);
            values[attribute::OVERSCAN] = given[16];
        }
        0x03 if regs.bl() <= 1 => {
            ega.attribute.set_bits(attribute::MODE, attribute::BLINK, regs.bl() == 1);
            call.set_bits(data::CGA_MODE, MODE_BLINK, regs.bl() == 1);
        }
        _ if !ega.is_vga => {}
        0x07 if register < attribute::COUNT => call.regs.set_bh(values[register]),
        0x08 => call.regs.set_bh(values[attribute::OVERSCAN]),
        0x09 => {
            let bytes = [&values[..16], &[values[attribute::OVERSCAN]]].concat();
            call.write_bytes(table, &bytes);
        }
        0x10 => ega.dac.set_colour(regs.bl(), summed_if(chosen, [regs.dh(), regs.ch(), regs.cl()])),
        0x12 => block.zip(given.as_chunks().0).for_each(|(index, &levels)| {
            ega.dac.set_colour(index, summed_if(chosen, levels));
        }),
        0x13 if regs.bl() == 0 => {
            ega.attribute.set_bits(attribute::MODE, attribute::SIXTEEN_PAGES, regs.bh() & 1 != 0)
        }
        0x13 => ega.attribute.values[attribute::COLOUR_SELECT] = regs.bh() << page_shift(ega) & 15,
        0x15 => {
            let [red, green, blue] = ega.dac.colour(regs.bl());
            call.regs.set_dh(red);
            call.regs.cx = u16::from_be_bytes([green, blue]);
        }
        0x17 => {
            let bytes: Vec<u8> = block.flat_map(|index| ega.dac.colour(index)).collect();
            call.write_bytes(table, &bytes);
        }
        0x18 => ega.dac.mask = regs.bl(),
        0x19 => call.regs.bx = ega.dac.mask.into(),
        0x1A => {
            let page = (ega.attribute.values[attribute::COLOUR_SELECT] & 15) >> page_shift(ega);
            call.regs.bx = u16::from_be_bytes([page, u8::from(page_shift(ega) == 0)]);
        }
        0x1B => block.for_each(|index| ega.dac.set_colour(index, grey(ega.dac.colour(index)))),
        _ => {}
    }
}

/// How far the number of the DAC's page is shifted left in the colour select register.
fn page_shift(ega: &Ega) -> u8 {
    if ega.attribute.has(attribute::MODE, attribute::SIXTEEN_PAGES) { 0 } else { 2 }
}
