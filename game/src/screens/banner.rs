//! Words laid over a level: the pause, questions, notices and farewells.

use bgi::{Driver, Mix, Point, SmallFont};

use super::backdrop::GREEN;
use super::wrap::wrap;
use super::{CENTRE, Display, Setting, TOP_CENTRE, TOP_LEFT};
use crate::assets::ImageAddress;
use crate::keyboard::{ESCAPE, letter};
use crate::rules::Keys;

const GOTHIC_PAUSE: ImageAddress = (0x0993, 0x0000);
const PLAIN_PAUSE: ImageAddress = (0x07BE, 0x0438);

/// A question that waits for a key: in the top bar on EGA, in a box on CGA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Question {
    SaveSlot,
    RestoreSlot,
    Quit,
}

impl Question {
    /// The keys that answer it: Esc, and Y and N or the digits from 1 to 9.
    pub(crate) fn keys(self) -> Keys {
        match self {
            Self::Quit => Keys::of(&[ESCAPE, letter(b'y'), letter(b'n')]),
            _ => Keys::of(&[ESCAPE, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
        }
    }

    fn text(self) -> ImageAddress {
        match self {
            Self::SaveSlot => (0x07BE, 0x0000),
            Self::RestoreSlot => (0x07BE, 0x016D),
            Self::Quit => (0x07BE, 0x093D),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Farewell {
    GameOver,
    Congratulations,
    Goodbye,
}

impl Display {
    /// Shows that the game is paused, until `uncover` is called.
    pub(crate) fn pause_banner(&mut self) {
        match self.driver() {
            Driver::Ega => {
                for (corner, across, down) in [((169, 108), 2, 3), ((169, 195), 1, 1), ((249, 136), 5, 2)] {
                    self.cover_blocks(corner, across, down);
                }
                self.cover_blocks((425, 136), 2, 1);
                self.cover_blocks((425, 165), 1, 1);
                self.gothic(10, (320, 136), CENTRE, GOTHIC_PAUSE, 15, Mix::Copy);
            }
            Driver::Cga => self.message_box(PLAIN_PAUSE),
        }
    }

    /// An empty box with a frame, which stays until `uncover` is called.
    fn framed_box(&mut self, a: Point, b: Point, colour: u8) {
        self.reset_lines();
        self.cover(a, b);
        self.surface.bar(a, b, 0);
        self.surface.rectangle((a.0 + 1, a.1 + 1), (b.0 - 1, b.1 - 1), colour, Mix::Copy);
    }

    fn message_box(&mut self, text: ImageAddress) {
        let width = SmallFont::width(self.program.text(text));
        let left = 160 - width / 2 - 3;
        self.framed_box((left, 81), (left + width + 4, 93), 3);
        self.label((left + 3, 84), TOP_LEFT, text, 1);
    }

    /// Shows a level author's text below where the pause banner and the farewell go, until `uncover` is called.
    pub(crate) fn text_box(&mut self, text: &[u8]) {
        const LINE: i32 = 9;
        let lines = wrap(text);
        let Some(width) = lines.iter().map(|line| SmallFont::width(line)).max() else { return };
        let ((middle, top), height) = (self.pick((320, 232), (160, 104)), LINE * lines.len() as i32 + 9);
        let top = top.min(self.surface.height() - 1 - height).max(0);
        let (a, b) = ((middle - width / 2 - 6, top), (middle + width / 2 + 6, top + height));
        self.framed_box(a, b, self.pick(15, 3));
        for (y, line) in (top + 6..).step_by(LINE as usize).zip(&lines) {
            self.text((middle, y), TOP_CENTRE, line, self.pick(14, 1));
        }
    }

    /// Wipes the middle of the top bar on EGA, where questions and notices go.
    pub(crate) fn clear_notice(&mut self) {
        if self.driver() == Driver::Ega {
            self.surface.bar((145, 0), (495, 8), GREEN);
        }
    }

    /// Says in the top bar that a function key has changed a setting.
    pub(crate) fn notice(&mut self, setting: Setting) {
        let offset = match setting {
            Setting::SlowCrabs(true) => 0x050B,
            Setting::SlowCrabs(false) => 0x0518,
            Setting::Sound(true) => 0x0525,
            Setting::Sound(false) => 0x052E,
            Setting::Joystick => return,
        };
        if self.driver() == Driver::Ega {
            self.clear_notice();
            self.label((320, 1), TOP_CENTRE, (0x0C04, offset), 15);
        }
    }

    /// Shows a question on CGA. On EGA it appears as it blinks.
    pub(crate) fn ask(&mut self, question: Question) {
        if self.driver() == Driver::Cga {
            self.message_box(question.text());
        }
    }

    pub(crate) fn blink_question(&mut self, question: Question, bright: bool) {
        self.label((320, 1), TOP_CENTRE, question.text(), if bright { 15 } else { 0 });
    }

    /// As in the original, wiping a question about a slot goes too far to the right, into the level's number.
    pub(crate) fn erase_question(&mut self, question: Question) {
        match (self.driver(), question) {
            (Driver::Ega, Question::Quit) => self.surface.bar((234, 0), (404, 7), GREEN),
            (Driver::Ega, _) => self.surface.bar((152, 0), (565, 7), GREEN),
            (Driver::Cga, _) => self.uncover(),
        }
    }

    pub(crate) fn farewell(&mut self, farewell: Farewell) {
        let (offset, (size, x)) = match farewell {
            Farewell::GameOver => (0x0993, self.pick((9, 320), (6, 159))),
            Farewell::Congratulations => (0x099D, self.pick((7, 323), (5, 160))),
            Farewell::Goodbye => (0x09AE, self.pick((9, 320), (7, 159))),
        };
        self.outlined_gothic(size, (x, self.pick(136, 69)), CENTRE, (0x07BE, offset), self.pick(15, 1));
    }
}
