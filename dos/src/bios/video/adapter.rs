//! INT 10h 12h and 1Ah-1Ch: what the adapter is, its options, and saving its state.

use super::screen::ScreenPage;
use super::{control, options};
use crate::address::FarPtr;
use crate::bios::data;
use crate::config::Adapter;
use crate::rom;
use crate::service::CallContext;
use crate::video::ega::Ega;
use crate::video::ega::registers::{attribute, sequencer};

/// The table that function 1Bh points to: the modes, scan lines, font blocks and functions that a VGA has.
pub(crate) const FUNCTIONALITY: [u8; 16] = [0xFF, 0xE0, 0x0F, 0, 0, 0, 0, 0x07, 8, 2, 0xFF, 0x0E, 0, 0, 0, 0];
const VGA_WITH_COLOUR_MONITOR: u8 = 0x08;
const MEMORY_256K: u8 = 3;

/// The address and length of each of the two blocks of video variables in the BIOS data area.
const VARIABLES: [(FarPtr, usize); 2] = [(data::VIDEO_MODE, 30), (data::LAST_ROW, 7)];

/// Function 12h: reports the adapter's configuration, or sets the option that BL names.
pub(super) fn alternate_select(call: &mut CallContext) {
    let (choice, is_vga) = (call.regs.al(), call.board.video.adapter() == Adapter::Vga);
    let off = choice & 1 != 0;
    match call.regs.bl() {
        0x10 => {
            let monochrome = ScreenPage::current(call).mode.is_monochrome();
            let memory = (call.read8(data::EGA_CONTROL) & control::MEMORY_256K) >> 5;
            let features_and_switches = call.read8(data::EGA_SWITCHES);
            call.regs.bx = u16::from_be_bytes([monochrome.into(), memory]);
            return call.regs.cx =
                u16::from_be_bytes([features_and_switches >> 4, features_and_switches & 15]);
        }
        _ if !is_vga => return,
        0x30 if choice <= 2 => {
            call.set_bits(data::VGA_OPTIONS, options::LINES_200, choice == 0);
            call.set_bits(data::VGA_OPTIONS, options::LINES_400, choice == 2);
        }
        0x31 => call.set_bits(data::VGA_OPTIONS, options::KEEP_PALETTE, off),
        // Programs disable the adapter only in order to reach a second one, and there is none.
        0x32 => {}
        0x33 => call.set_bits(data::VGA_OPTIONS, options::SUM_TO_GREY, !off),
        0x34 => call.set_bits(data::EGA_CONTROL, control::NO_CURSOR_EMULATION, off),
        0x36 => {
            if let Some(ega) = call.board.video.ega() {
                ega.sequencer.set_bits(sequencer::CLOCKING, sequencer::SCREEN_OFF, off);
            }
        }
        _ => return,
    }
    acknowledge(call);
}

/// Function 1Ah: reports which adapter and monitor are installed.
pub(super) fn display_combination(call: &mut CallContext) {
    if call.regs.al() == 0 {
        call.regs.bx = VGA_WITH_COLOUR_MONITOR.into();
    }
    call.regs.ax = call.regs.ah().into();
}

/// Function 1Bh: writes a table of the adapter's abilities and state to ES:DI.
pub(super) fn describe_state(call: &mut CallContext) {
    if call.regs.bx != 0 {
        return call.regs.set_al(0);
    }
    let screen = ScreenPage::current(call);
    let (chosen, control) = (call.read8(data::VGA_OPTIONS), call.read8(data::EGA_CONTROL));
    let Some(ega) = call.board.video.ega() else { return };
    let lines =
        [200, 350, 400].iter().filter(|&&lines| lines < ega.lines_shown() / ega.line_repeats()).count();
    let blinking = ega.attribute.has(attribute::MODE, attribute::BLINK);
    let emulating = control & control::NO_CURSOR_EMULATION == 0;
    let state = chosen & 15 | u8::from(emulating) << 4 | u8::from(blinking) << 5;

    let table = FarPtr::new(call.regs.es, call.regs.di);
    let variables = call.read_bytes(VARIABLES[0].0, VARIABLES[0].1);
    let [colours_low, colours_high] = screen.mode.colours.to_le_bytes();
    call.write_bytes(table, &[0; 64]);
    call.write_far(table, rom::VGA_FUNCTIONALITY);
    call.write_bytes(table.plus(0x04), &variables);
    call.write_bytes(table.plus(0x22), &[screen.last_row.wrapping_add(1), screen.cell_height]);
    call.write8(table.plus(0x25), VGA_WITH_COLOUR_MONITOR);
    call.write_bytes(table.plus(0x27), &[colours_low, colours_high, screen.mode.pages, lines as u8]);
    call.write8(table.plus(0x2D), state);
    call.write8(table.plus(0x31), MEMORY_256K);
    acknowledge(call);
}

/// Function 1Ch: saves or restores the video state.
/// CX has a bit for each of registers, variables and DAC; the buffer's layout is ours.
pub(super) fn save_or_restore(call: &mut CallContext) {
    let (parts, buffer) = (call.regs.cx, FarPtr::new(call.regs.es, call.regs.bx));
    let mut variables = VARIABLES.map(|(at, length)| call.read_bytes(at, length));
    let Some(ega) = call.board.video.ega() else { return };
    let saved: Vec<u8> = state_bytes(ega, &mut variables, parts).map(|byte| *byte).collect();
    match call.regs.al() {
        0 => call.regs.bx = saved.len().div_ceil(64) as u16,
        1 => call.write_bytes(buffer, &saved),
        2 => {
            let restored = call.read_bytes(buffer, saved.len());
            let Some(ega) = call.board.video.ega() else { return };
            state_bytes(ega, &mut variables, parts).zip(restored).for_each(|(byte, value)| *byte = value);
            VARIABLES.iter().zip(variables).for_each(|(&(at, _), bytes)| call.write_bytes(at, &bytes));
        }
        _ => return,
    }
    acknowledge(call);
}

fn state_bytes<'a>(
    ega: &'a mut Ega,
    variables: &'a mut [Vec<u8>],
    parts: u16,
) -> impl Iterator<Item = &'a mut u8> {
    let registers = [&mut ega.sequencer.values[..], &mut ega.graphics.values, &mut ega.crtc.values];
    let registers = registers.into_iter().flatten().chain(&mut ega.attribute.values).chain([&mut ega.misc]);
    let colours = ega.dac.levels.iter_mut().chain([&mut ega.dac.mask]);
    let wanted = move |bit: u16| move |_: &&mut u8| parts & bit != 0;
    registers
        .filter(wanted(1))
        .chain(variables.iter_mut().flatten().filter(wanted(2)))
        .chain(colours.filter(wanted(4)))
}

/// The VGA's functions show that they exist by returning their number in AL.
fn acknowledge(call: &mut CallContext) {
    call.regs.set_al(call.regs.ah());
}
