//! INT 33h, and the calls that it makes to the program's event handler.

use cpu::{Registers, flag};

use super::pointer::ARROW;
use super::{BUTTONS, Mouse, Pair, Screen, Settings};
use crate::bios::rom;
use crate::bios::video::cursor;
use crate::board::irq;
use crate::service::{Call, Far};

const INSTALLED: u16 = 0xFFFF;
const VERSION: u16 = 0x0626;
const BUS_MOUSE: u8 = 1;
const NO_EXCLUSION: [i16; 4] = [0, 0, -1, -1];
const HARDWARE_TEXT_POINTER: i16 = 1;

/// What a reset does. The buttons that are down stay down.
pub(crate) fn reset(call: &mut Call) {
    let old = &call.board.mouse;
    let settings = Settings {
        mickeys_in_8_pixels: [8, 16],
        shape: ARROW.map(|row| row as i16),
        text_masks: [0x77FF, 0x7700],
        sensitivity: [50; 3],
        ..Settings::default()
    };
    call.board.mouse =
        Mouse { settings, buttons: old.buttons, host_position: old.host_position, ..Mouse::default() };
    mode_changed(call);
    let settings = &mut call.board.mouse.settings;
    settings.position = settings.most.map(|most| (most + 1) / 2);
}

/// A new video mode hides the pointer and frees it to roam the whole screen.
pub(crate) fn mode_changed(call: &mut Call) {
    let most = Screen::of(call.board).size.map(|size| size - 1);
    let mouse = &mut call.board.mouse;
    mouse.settings =
        Settings { least: [0, 0], most, times_hidden: 1, exclusion: NO_EXCLUSION, ..mouse.settings };
    mouse.place(mouse.settings.position);
}

pub(crate) fn service(call: &mut Call) {
    let screen = Screen::of(call.board);
    let [bx, cx, dx, si, di, es] =
        [call.regs.bx, call.regs.cx, call.regs.dx, call.regs.si, call.regs.di, call.regs.es]
            .map(|word| word as i16);
    let buffer = Far::new(call.regs.es, call.regs.dx);
    let (mouse, regs) = (&mut call.board.mouse, &mut call.regs);
    let settings = &mut mouse.settings;
    match regs.ax {
        0x00 | 0x21 => {
            (regs.ax, regs.bx) = (INSTALLED, BUTTONS as u16);
            reset(call);
        }
        0x01 => {
            settings.times_hidden = settings.times_hidden.max(1) - 1;
            settings.exclusion = NO_EXCLUSION;
        }
        0x02 => settings.times_hidden = settings.times_hidden.saturating_add(1),
        0x03 => {
            regs.bx = mouse.buttons;
            [regs.cx, regs.dx] = unsigned(screen.snap(settings.position));
            call.mark_repeatable();
        }
        0x04 => mouse.place([cx, dx]),
        0x05 | 0x06 => {
            let tally = &mut mouse.tallies[usize::from(regs.bx).min(BUTTONS - 1)][usize::from(regs.ax - 5)];
            (regs.ax, regs.bx) = (mouse.buttons, std::mem::take(&mut tally.count));
            [regs.cx, regs.dx] = unsigned(tally.position);
            if regs.bx == 0 {
                call.mark_repeatable();
            }
        }
        0x07 | 0x08 => {
            let axis = usize::from(regs.ax - 7);
            (settings.least[axis], settings.most[axis]) = (cx.min(dx), cx.max(dx));
            mouse.place(mouse.settings.position);
        }
        0x09 => {
            settings.hot_spot = [bx, cx];
            call.board.mouse.settings.shape = std::array::from_fn(|row| word(call, buffer, row));
        }
        0x0A if bx == HARDWARE_TEXT_POINTER => {
            settings.text_masks = [-1, 0];
            cursor::set_shape(call, u16::from_be_bytes([cx as u8, dx as u8]));
        }
        0x0A => settings.text_masks = [cx, dx],
        0x0B => [regs.cx, regs.dx] = unsigned(std::mem::take(&mut mouse.mickeys)),
        0x0C | 0x14 => {
            if regs.ax == 0x14 {
                regs.cx = settings.handler_conditions as u16;
                [regs.dx, regs.es] = unsigned(settings.handler);
            }
            (settings.handler_conditions, settings.handler) = (cx, [dx, es]);
            mouse.events.clear();
        }
        0x0F => settings.mickeys_in_8_pixels = [cx, dx],
        0x10 => settings.exclusion = [cx.min(si), dx.min(di), cx.max(si), dx.max(di)],
        0x15 => regs.bx = 2 * settings.words().count() as u16,
        0x16 => {
            let bytes: Vec<u8> = settings.words().flat_map(|word| word.to_le_bytes()).collect();
            call.write_bytes(buffer, &bytes);
        }
        0x17 => {
            let mut restored = Settings::default();
            restored.words().enumerate().for_each(|(index, value)| *value = word(call, buffer, index));
            call.board.mouse.settings = restored;
        }
        0x1A => settings.sensitivity = [bx, cx, dx],
        0x1B => [regs.bx, regs.cx, regs.dx] = unsigned(settings.sensitivity),
        0x1D => settings.page = bx,
        0x1E => regs.bx = settings.page as u16,
        // Disabling gives the vector that the driver replaced.
        0x1F => (regs.es, regs.bx, settings.times_hidden) = (0, 0, 1),
        // The language of the driver's messages: English.
        0x23 => regs.bx = 0,
        0x24 => (regs.bx, regs.cx) = (VERSION, u16::from_be_bytes([BUS_MOUSE, irq::MOUSE])),
        0x26 => [regs.bx, regs.cx, regs.dx] = unsigned([0, screen.size[0] - 1, screen.size[1] - 1]),
        // The light pen, double speed, the interrupt rate, enabling and the language change nothing here.
        0x0D | 0x0E | 0x13 | 0x1C | 0x20 | 0x22 => {}
        function => call.unsupported(&format!("INT 33h AX={function:04X}h")),
    }
}

/// The mouse's interrupt: calls the program's handler, which returns to [`resume`].
pub(crate) fn interrupt(call: &mut Call) {
    call.finish_in(rom::END_OF_INTERRUPT);
    let Some((conditions, buttons)) = call.board.mouse.events.pop_front() else { return };
    call.push_frame();
    for value in saved(&mut call.regs).map(|register| *register) {
        call.push(value);
    }
    let back = rom::entry(rom::MOUSE_RESUME_ENTRY);
    call.push(back.segment);
    call.push(back.offset);

    let (mouse, regs) = (&call.board.mouse, &mut call.regs);
    (regs.ax, regs.bx) = (conditions, buttons);
    [regs.cx, regs.dx] = unsigned(Screen::of(call.board).snap(mouse.settings.position));
    [regs.si, regs.di] = unsigned(mouse.mickeys);
    [regs.ip, regs.cs] = unsigned(mouse.settings.handler);
    regs.set_flag(flag::INTERRUPT, true);
    regs.set_flag(flag::DIRECTION, false);
}

pub(crate) fn resume(call: &mut Call) {
    let values = saved(&mut Registers::default()).map(|_| call.pop());
    saved(&mut call.regs).into_iter().rev().zip(values).for_each(|(register, value)| *register = value);
    call.pop_frame();
    if !call.board.mouse.events.is_empty() {
        call.board.pic.raise(irq::MOUSE);
    }
}

/// The registers that a handler may destroy.
fn saved(regs: &mut Registers) -> [&mut u16; 9] {
    let Registers { ax, bx, cx, dx, si, di, bp, ds, es, .. } = regs;
    [ax, bx, cx, dx, si, di, bp, ds, es]
}

fn word(call: &mut Call, table: Far, index: usize) -> i16 {
    call.read16(table.plus(2 * index as u16)) as i16
}

fn unsigned<const COUNT: usize>(words: [i16; COUNT]) -> [u16; COUNT] {
    words.map(|word| word as u16)
}

impl Settings {
    fn words(&mut self) -> impl Iterator<Item = &mut i16> {
        let pairs: [&mut Pair; 7] = [
            &mut self.position,
            &mut self.least,
            &mut self.most,
            &mut self.mickeys_in_8_pixels,
            &mut self.hot_spot,
            &mut self.text_masks,
            &mut self.handler,
        ];
        let lists = [&mut self.shape[..], &mut self.exclusion, &mut self.sensitivity];
        let single = [&mut self.times_hidden, &mut self.handler_conditions, &mut self.page];
        pairs.into_iter().flatten().chain(lists.into_iter().flatten()).chain(single)
    }
}
