//! INT 33h, and the calls that it makes to the program's event handler.

use cpu::{Registers, flag};

use super::pointer::ARROW;
use super::{BUTTONS, Mouse, MouseSettings, Pair, VirtualScreen};
use crate::address::FarPtr;
use crate::bios::video::cursor;
use crate::board::{Board, irq};
use crate::rom;
use crate::service::{CallContext, stacked};

const INSTALLED: u16 = 0xFFFF;
const VERSION: u16 = 0x0626;
const BUS_MOUSE: u8 = 1;
const NO_EXCLUSION: [i16; 4] = [0, 0, -1, -1];
const HARDWARE_TEXT_POINTER: i16 = 1;

/// Resets the driver. Buttons that are down stay down.
pub(crate) fn reset(mouse: &mut Mouse, board: &Board) {
    let settings = MouseSettings {
        mickeys_in_8_pixels: [8, 16],
        shape: ARROW.map(|row| row as i16),
        text_masks: [0x77FF, 0x7700],
        sensitivity: [50; 3],
        ..MouseSettings::default()
    };
    *mouse =
        Mouse { settings, buttons: mouse.buttons, host_position: mouse.host_position, ..Mouse::default() };
    mode_changed(mouse, board);
    mouse.settings.position = mouse.settings.most.map(|most| (most + 1) / 2);
}

/// A new video mode hides the pointer and resets its range to the whole screen.
pub(crate) fn mode_changed(mouse: &mut Mouse, board: &Board) {
    let most = VirtualScreen::of(board).size.map(|size| size - 1);
    mouse.settings =
        MouseSettings { least: [0, 0], most, times_hidden: 1, exclusion: NO_EXCLUSION, ..mouse.settings };
    mouse.place(mouse.settings.position);
}

pub(crate) fn service(mouse: &mut Mouse, call: &mut CallContext) {
    let screen = VirtualScreen::of(call.board);
    let [bx, cx, dx, si, di, es] =
        [call.regs.bx, call.regs.cx, call.regs.dx, call.regs.si, call.regs.di, call.regs.es]
            .map(|word| word as i16);
    let buffer = FarPtr::new(call.regs.es, call.regs.dx);
    let regs = &mut call.regs;
    let settings = &mut mouse.settings;
    match regs.ax {
        0x00 | 0x21 => {
            (regs.ax, regs.bx) = (INSTALLED, BUTTONS as u16);
            reset(mouse, call.board);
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
            let counter = &mut mouse.tallies[usize::from(regs.bx).min(BUTTONS - 1)][usize::from(regs.ax - 5)];
            (regs.ax, regs.bx) = (mouse.buttons, std::mem::take(&mut counter.count));
            [regs.cx, regs.dx] = unsigned(counter.position);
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
            settings.shape = std::array::from_fn(|row| word(call, buffer, row));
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
        0x17 => settings.words().enumerate().for_each(|(index, value)| *value = word(call, buffer, index)),
        0x1A => settings.sensitivity = [bx, cx, dx],
        0x1B => [regs.bx, regs.cx, regs.dx] = unsigned(settings.sensitivity),
        0x1D => settings.page = bx,
        0x1E => regs.bx = settings.page as u16,
        // Disabling the driver returns the INT 33h vector from before it was installed, which was null.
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
pub(crate) fn interrupt(mouse: &mut Mouse, call: &mut CallContext) {
    call.finish_in(rom::END_OF_INTERRUPT);
    let Some((conditions, buttons)) = mouse.events.pop_front() else { return };
    call.push_frame();
    // The handler may destroy any register. Save states hold them in this order, which is the reverse of DOS's.
    for value in stacked(&mut call.regs).map(|register| *register).into_iter().rev() {
        call.push(value);
    }
    let back = rom::entry(rom::MOUSE_RESUME_ENTRY);
    call.push(back.segment);
    call.push(back.offset);

    let regs = &mut call.regs;
    (regs.ax, regs.bx) = (conditions, buttons);
    [regs.cx, regs.dx] = unsigned(VirtualScreen::of(call.board).snap(mouse.settings.position));
    [regs.si, regs.di] = unsigned(mouse.mickeys);
    [regs.ip, regs.cs] = unsigned(mouse.settings.handler);
    regs.set_flag(flag::INTERRUPT, true);
    regs.set_flag(flag::DIRECTION, false);
}

pub(crate) fn resume(mouse: &mut Mouse, call: &mut CallContext) {
    let values = stacked(&mut Registers::default()).map(|_| call.pop());
    stacked(&mut call.regs).into_iter().zip(values).for_each(|(register, value)| *register = value);
    call.pop_frame();
    if !mouse.events.is_empty() {
        call.board.pic.raise(irq::MOUSE);
    }
}

fn word(call: &mut CallContext, table: FarPtr, index: usize) -> i16 {
    call.read16(table.plus(2 * index as u16)) as i16
}

fn unsigned<const COUNT: usize>(words: [i16; COUNT]) -> [u16; COUNT] {
    words.map(|word| word as u16)
}

impl MouseSettings {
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
