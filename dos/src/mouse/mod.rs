//! A three-button mouse and its resident driver (Microsoft Mouse Programmer's Reference).
//!
//! The host gives the pointer's position, not its motion, so the guest's pointer stays under the host's. If a
//! program sets a range that reaches well past the screen, that range is scaled to the frame, so that all of it
//! can be reached.

pub(crate) mod driver;
mod pointer;

use std::collections::VecDeque;

use crate::bios::data;
use crate::bios::video::{VideoLayout, VideoMode};
use crate::board::{Board, irq};
use crate::saved::{stored_struct, v1};

const BUTTONS: usize = 3;
/// The bit of an event handler's condition mask for a movement. Each button's press and release have the next
/// two bits.
const MOVED: u16 = 1;
/// Further events are dropped until the program's handler takes some.
const QUEUE_LIMIT: usize = 32;
/// The driver counts 640 across in every mode, and 8 for each row of text.
const VIRTUAL_WIDTH: i16 = 640;
const TEXT_ROW_HEIGHT: i16 = 8;

/// A range that passes the screen's edges by no more than this is not scaled. Programs often allow a few pixels
/// extra.
const MARGIN: i64 = 8;

/// An x and a y, in the driver's virtual pixels unless otherwise said.
type Pair = [i16; 2];

/// The screen as the driver sees it.
#[derive(Clone, Copy)]
struct VirtualScreen {
    mode: VideoMode,
    size: Pair,
    /// Reported positions are multiples of this: a cell, or a real pixel.
    step: Pair,
}

impl VirtualScreen {
    fn of(board: &Board) -> Self {
        let mode = VideoMode::current(board);
        let cell_width = VIRTUAL_WIDTH / i16::from(mode.columns);
        let (height, step) = if mode.layout == VideoLayout::Text {
            let rows = i16::from(data::last_row(board)) + 1;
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
struct ButtonCount {
    count: u16,
    position: Pair,
}

/// What a program can set, save and restore. All are words, as the program gave them.
#[derive(Clone, Default, PartialEq, Eq)]
struct MouseSettings {
    position: Pair,
    least: Pair,
    most: Pair,
    mickeys_in_8_pixels: Pair,
    /// The pointer is visible while this is 0.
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
    settings: MouseSettings,
    buttons: u16,
    /// Presses and releases of each button.
    tallies: [[ButtonCount; 2]; BUTTONS],
    /// Where the host last put the pointer, whatever its limits.
    host_position: Option<Pair>,
    mickeys: Pair,
    /// The events that the program's handler has yet to get: the condition bits, and the buttons that were down.
    events: VecDeque<(u16, u16)>,
}

stored_struct!(ButtonCount => v1::Tally { count, position });
stored_struct!(MouseSettings => v1::MouseSettings {
    position, least, most, mickeys_in_8_pixels, times_hidden, hot_spot, shape, text_masks, exclusion,
    handler_conditions, handler, page, sensitivity,
});
stored_struct!(Mouse => v1::Mouse { settings, buttons, tallies, host_position, mickeys, events });

impl Mouse {
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let MouseSettings { position: [x, y], least, most, times_hidden, handler_conditions, .. } =
            self.settings;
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

    /// Moves the pointer to a pixel of the frame.
    pub fn move_to(&mut self, board: &mut Board, pixel: [i32; 2]) {
        let (screen, frame_size) = (VirtualScreen::of(board), board.video.size());
        let target = [0, 1].map(|axis| {
            let scaled = i64::from(pixel[axis]) * i64::from(screen.size[axis]) / frame_size[axis] as i64;
            scaled.clamp(i16::MIN.into(), i16::MAX.into()) as i16
        });
        let (before, from) = (self.settings.position, self.host_position.replace(target));
        for axis in [0, 1] {
            let distance = i64::from(target[axis]) - i64::from(from.unwrap_or(before)[axis]);
            let mickeys = distance * i64::from(self.settings.mickeys_in_8_pixels[axis]) / 8;
            self.mickeys[axis] = self.mickeys[axis].wrapping_add(mickeys as i16);
        }
        let position = [0, 1].map(|axis| {
            let least = i64::from(self.settings.least[axis].min(0));
            let most = i64::from(self.settings.most[axis].max(screen.size[axis] - 1));
            if (-least).max(most + 1 - i64::from(screen.size[axis])) <= MARGIN {
                return target[axis];
            }
            let last_pixel = (frame_size[axis] as i64 - 1).max(1);
            (least + i64::from(pixel[axis]).clamp(0, last_pixel) * (most - least) / last_pixel) as i16
        });
        self.place(position);
        if from != Some(target) || self.settings.position != before {
            self.report_event(board, MOVED);
        }
    }

    pub fn press_button(&mut self, board: &mut Board, button: usize, pressed: bool) {
        if button >= BUTTONS || (self.buttons & 1 << button != 0) == pressed {
            return;
        }
        let position = VirtualScreen::of(board).snap(self.settings.position);
        self.buttons ^= 1 << button;
        let counter = &mut self.tallies[button][usize::from(!pressed)];
        *counter = ButtonCount { count: counter.count.wrapping_add(1), position };
        self.report_event(board, MOVED << (1 + 2 * button + usize::from(!pressed)));
    }

    fn report_event(&mut self, board: &mut Board, condition: u16) {
        let event = (condition, self.buttons);
        let wanted = condition & self.settings.handler_conditions as u16 != 0;
        if wanted && self.events.back() != Some(&event) && self.events.len() < QUEUE_LIMIT {
            self.events.push_back(event);
            board.pic.raise(irq::MOUSE);
        }
    }
}
