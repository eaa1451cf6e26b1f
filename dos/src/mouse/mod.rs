//! A three-button mouse and its resident driver (Microsoft Mouse Programmer's Reference).
//!
//! The host says where the pointer is, not how far it moved, so it stays under the host's own.
//! A range that reaches well past the screen is spread over the frame, so that all of it can be reached.

pub(crate) mod driver;
mod pointer;

use std::collections::VecDeque;

use crate::bios::video::{Layout, Mode};
use crate::board::{Board, irq};
use crate::saved::{stored_struct, v1};

const BUTTONS: usize = 3;
/// The condition of a movement. Each button's press and release have the next two bits.
const MOVED: u16 = 1;
/// Events past this many, which the program's handler is not taking, are dropped.
const QUEUE_LIMIT: usize = 32;
/// The driver counts 640 across in every mode, and 8 for each row of text.
const VIRTUAL_WIDTH: i16 = 640;
const TEXT_ROW_HEIGHT: i16 = 8;

/// Programs let the pointer go a little past the edge, and it should still be under the host's own.
const MARGIN: i64 = 8;

/// An x and a y, in the driver's virtual pixels unless otherwise said.
type Pair = [i16; 2];

/// The screen as the driver sees it.
#[derive(Clone, Copy)]
struct Screen {
    mode: Mode,
    size: Pair,
    /// Reported positions are multiples of this: a cell, or a real pixel.
    step: Pair,
}

impl Screen {
    fn of(board: &Board) -> Self {
        let mode = board.video_mode();
        let cell_width = VIRTUAL_WIDTH / i16::from(mode.columns);
        let (height, step) = if mode.layout == Layout::Text {
            let rows = i16::from(board.last_row()) + 1;
            (rows * TEXT_ROW_HEIGHT, [cell_width, TEXT_ROW_HEIGHT])
        } else {
            (mode.height as i16, [cell_width / 8, 1])
        };
        Self { mode, size: [VIRTUAL_WIDTH, height], step }
    }

    fn snap(&self, position: Pair) -> Pair {
        [0, 1].map(|axis| position[axis] & -self.step[axis])
    }
}

/// How often a button was pressed, or released, since the program last asked, and where it last was.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Tally {
    count: u16,
    position: Pair,
}

/// What a program can set, save and restore. All are words, as the program gave them.
#[derive(Clone, Default, PartialEq, Eq)]
struct Settings {
    position: Pair,
    least: Pair,
    most: Pair,
    mickeys_in_8_pixels: Pair,
    /// The pointer is shown at 0.
    times_hidden: i16,
    hot_spot: Pair,
    /// The rows of the graphics pointer's AND mask, then those of its XOR mask.
    shape: [i16; 32],
    /// The text pointer's AND and XOR masks.
    text_masks: Pair,
    /// The left, top, right and bottom of where the pointer is hidden; empty if the right is less.
    exclusion: [i16; 4],
    handler_conditions: i16,
    /// Offset and segment.
    handler: Pair,
    page: i16,
    sensitivity: [i16; 3],
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Mouse {
    settings: Settings,
    buttons: u16,
    /// Presses and releases of each button.
    tallies: [[Tally; 2]; BUTTONS],
    /// Where the host last put the pointer, whatever its limits.
    host_position: Option<Pair>,
    mickeys: Pair,
    /// For the program's handler: the conditions, and the buttons then down.
    events: VecDeque<(u16, u16)>,
}

stored_struct!(Tally => v1::Tally { count, position });
stored_struct!(Settings => v1::MouseSettings {
    position, least, most, mickeys_in_8_pixels, times_hidden, hot_spot, shape, text_masks, exclusion,
    handler_conditions, handler, page, sensitivity,
});
stored_struct!(Mouse => v1::Mouse { settings, buttons, tallies, host_position, mickeys, events });

impl Mouse {
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let Settings { position: [x, y], least, most, times_hidden, handler_conditions, .. } = self.settings;
        vec![
            ("position", format!("{x}, {y}")),
            ("range", format!("{}..{}, {}..{}", least[0], most[0], least[1], most[1])),
            ("buttons", format!("{:03b}", self.buttons)),
            ("pointer", if times_hidden == 0 { "shown" } else { "hidden" }.into()),
            ("handler mask", format!("{handler_conditions:02X}")),
        ]
    }

    fn place(&mut self, position: Pair) {
        let settings = &mut self.settings;
        settings.position =
            [0, 1].map(|axis| position[axis].min(settings.most[axis]).max(settings.least[axis]));
    }
}

impl Board {
    /// Takes a pixel of the frame.
    pub fn move_mouse(&mut self, pixel: [i32; 2]) {
        let (screen, frame_size) = (Screen::of(self), self.video.size());
        let target = [0, 1].map(|axis| {
            let scaled = i64::from(pixel[axis]) * i64::from(screen.size[axis]) / frame_size[axis] as i64;
            scaled.clamp(i16::MIN.into(), i16::MAX.into()) as i16
        });
        let mouse = &mut self.mouse;
        let (before, from) = (mouse.settings.position, mouse.host_position.replace(target));
        for axis in [0, 1] {
            let distance = i64::from(target[axis]) - i64::from(from.unwrap_or(before)[axis]);
            let mickeys = distance * i64::from(mouse.settings.mickeys_in_8_pixels[axis]) / 8;
            mouse.mickeys[axis] = mouse.mickeys[axis].wrapping_add(mickeys as i16);
        }
        let position = [0, 1].map(|axis| {
            let least = i64::from(mouse.settings.least[axis].min(0));
            let most = i64::from(mouse.settings.most[axis].max(screen.size[axis] - 1));
            if (-least).max(most + 1 - i64::from(screen.size[axis])) <= MARGIN {
                return target[axis];
            }
            let last_pixel = (frame_size[axis] as i64 - 1).max(1);
            (least + i64::from(pixel[axis]).clamp(0, last_pixel) * (most - least) / last_pixel) as i16
        });
        mouse.place(position);
        if from != Some(target) || mouse.settings.position != before {
            self.report_mouse_event(MOVED);
        }
    }

    pub fn press_mouse_button(&mut self, button: usize, pressed: bool) {
        if button >= BUTTONS || (self.mouse.buttons & 1 << button != 0) == pressed {
            return;
        }
        let position = Screen::of(self).snap(self.mouse.settings.position);
        self.mouse.buttons ^= 1 << button;
        let tally = &mut self.mouse.tallies[button][usize::from(!pressed)];
        *tally = Tally { count: tally.count.wrapping_add(1), position };
        self.report_mouse_event(MOVED << (1 + 2 * button + usize::from(!pressed)));
    }

    fn report_mouse_event(&mut self, condition: u16) {
        let mouse = &mut self.mouse;
        let event = (condition, mouse.buttons);
        let wanted = condition & mouse.settings.handler_conditions as u16 != 0;
        if wanted && mouse.events.back() != Some(&event) && mouse.events.len() < QUEUE_LIMIT {
            mouse.events.push_back(event);
            self.pic.raise(irq::MOUSE);
        }
    }
}
