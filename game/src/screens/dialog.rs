//! What the dialog box shows: the menu, the books of help pages, and hints.

use bgi::{Driver, Mix, Point};

use super::Display;
use super::page::{Alignment, ColourPair};
use super::wrap::wrap;
use crate::Object;
use crate::assets::ImageAddress;

const MENU_SEGMENT: u16 = 0x1CEE;
/// The original's routine for the menu has branches, so it is read in straight pieces that start at these offsets.
const MENU_TOP: u16 = 0x01C7;
const HELP_MARKS: u16 = 0x0349;
const AFTER_HELP_MARKS: u16 = 0x039B;
const AFTER_SETTINGS: [u16; 3] = [0x0402, 0x045C, 0x04B6];
const FOOTER_SEGMENT: u16 = 0x1338;
const WARP_KEY_PAGE: ImageAddress = (0x1F66, 0x017E);
const JOYSTICK_PAGE: ImageAddress = (0x1EC0, 0x01C3);
const HINT_HEADING: ImageAddress = (0x19EB, 0x0000);
const HINT_POINTER: ImageAddress = (0x19EB, 0x0011);
/// How many lines of a hint fit above the fairy.
const SPOKEN_LINES: usize = 3;

const HEADING: ColourPair = ColourPair { ega: 15, cga: 3 };
const BODY: ColourPair = ColourPair { ega: 14, cga: 2 };
const HELP: ColourPair = ColourPair { ega: 11, cga: 2 };
const SETTING: ColourPair = ColourPair { ega: 13, cga: 1 };
const CURSOR: ColourPair = ColourPair { ega: 7, cga: 3 };

/// Where the box opens over a level on EGA. On CGA it is the whole screen.
const OVER_LEVEL: Point = (153, 66);

/// Pages that are turned with PgUp and PgDn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Book {
    Rules,
    Controls,
    FirstLevel,
}

impl Book {
    fn pages(self) -> &'static [ImageAddress] {
        match self {
            Self::Rules => &[
                (0x1626, 0x025F),
                (0x15E0, 0x0215),
                (0x1596, 0x025D),
                (0x1558, 0x01F7),
                (0x1530, 0x0109),
                (0x14F1, 0x01D8),
                (0x14A9, 0x0245),
                (0x146D, 0x01C0),
                (0x142D, 0x01F9),
            ],
            Self::Controls => &[(0x16BE, 0x0108), (0x1671, 0x028A)],
            Self::FirstLevel => &[(0x1768, 0x01B9), (0x1726, 0x021E), (0x16EC, 0x01D7)],
        }
    }

    pub(crate) fn last_page(self) -> usize {
        self.pages().len() - 1
    }
}

/// What a line of the menu does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MenuItem {
    Play,
    Restore,
    Save,
    Restart,
    Boss,
    Registration,
    Read(Book),
    Hint,
    CrabSpeed,
    Sound,
    Joystick,
    Exit,
    /// Does what the warp key's W does. Only the storybook's menu has it.
    Warp,
}

/// A setting that has a line in the menu, with its current value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Setting {
    SlowCrabs(bool),
    Sound(bool),
    /// Always offered, and never on: the rewrite is played from the keyboard.
    Joystick,
}

impl Display {
    /// The box's frame, with its top left corner at `(x, y)`. EGA only.
    pub(super) fn dialog_frame(&mut self, (x, y): Point) {
        self.surface.bar((x, y), (x + 333, y + 173), 0);
        for (inset, colour) in (1..).zip([8, 7, 15, 7, 8]) {
            let (a, b) = ((x + inset, y + inset), (x + 333 - inset, y + 173 - inset));
            self.surface.rectangle(a, b, colour, Mix::Copy);
        }
        self.dialog = (x + 15, y + 7);
    }

    /// Makes room for pages over a level. On EGA, `uncover` takes the box away again.
    pub(crate) fn open_dialog(&mut self) {
        match self.driver() {
            Driver::Ega => {
                self.cover_blocks(OVER_LEVEL, 11, 6);
                self.dialog_frame(OVER_LEVEL);
            }
            Driver::Cga => self.surface.clear(),
        }
    }

    /// Makes room for pages on the title screen.
    pub(crate) fn empty_title_dialog(&mut self) {
        match self.driver() {
            Driver::Ega => self.surface.bar(self.in_dialog((-9, -1)), self.in_dialog((312, 160)), 0),
            Driver::Cga => self.surface.clear(),
        }
    }

    fn footer_from(&mut self, first: u16, second: Option<u16>) {
        let program = self.program.clone();
        let text = |offset| program.text((FOOTER_SEGMENT, offset));
        self.footer(text(first), second.map(text).unwrap_or_default());
    }

    pub(crate) fn menu(&mut self, settings: [Setting; 3], in_level: bool, marks_help: bool) {
        self.page((MENU_SEGMENT, MENU_TOP), SETTING);
        self.page((MENU_SEGMENT, if marks_help { HELP_MARKS } else { AFTER_HELP_MARKS }), HELP);
        for piece in AFTER_SETTINGS {
            self.page((MENU_SEGMENT, piece), SETTING);
        }
        settings.into_iter().for_each(|setting| self.menu_setting(setting));
        self.footer_from(0x097E, Some(if in_level { 0x09A4 } else { 0x09C3 }));
    }

    fn setting_layout(setting: Setting) -> (Point, i32, u16) {
        match setting {
            Setting::SlowCrabs(slow) => ((186, 104), 232, if slow { 0x0157 } else { 0x015E }),
            Setting::Sound(on) => ((146, 112), 241, if on { 0x0178 } else { 0x0185 }),
            Setting::Joystick => ((138, 120), 200, 0x01AD),
        }
    }

    pub(crate) fn erase_menu_setting(&mut self, setting: Setting) {
        let (at, right, _) = Self::setting_layout(setting);
        self.surface.bar(self.in_dialog(at), self.in_dialog((right, at.1 + 6)), 0);
    }

    pub(crate) fn menu_setting(&mut self, setting: Setting) {
        let ((at, _, offset), program) = (Self::setting_layout(setting), self.program.clone());
        self.dialog_line(at, Alignment::Left, program.text((MENU_SEGMENT, offset)), SETTING);
    }

    /// Draws or erases the box around a line of the menu. Erasing it also erases the descenders of the line above.
    pub(crate) fn menu_cursor(&mut self, line: usize, shown: bool) {
        self.reset_lines();
        let (top, colour) = (23 + 8 * line as i32, if shown { self.colour(CURSOR) } else { 0 });
        self.surface.rectangle(self.in_dialog((55, top)), self.in_dialog((251, top + 8)), colour, Mix::Copy);
    }

    pub(crate) fn book_footer(&mut self, from_menu: bool) {
        self.footer_from(0x0000, Some(if from_menu { 0x0027 } else { 0x0046 }));
    }

    pub(crate) fn book_page(&mut self, book: Book, page: usize) {
        self.page(book.pages()[page], BODY);
    }

    pub(crate) fn warp_key_page(&mut self) {
        self.footer_from(0x07F4, None);
        self.page(WARP_KEY_PAGE, BODY);
    }

    pub(crate) fn joystick_page(&mut self) {
        self.page(JOYSTICK_PAGE, BODY);
    }

    /// Shows a note in place of the original's registration pages.
    pub(crate) fn registration_page(&mut self) {
        self.clear_dialog();
        let lines = [
            "The registration pages and the order",
            "form are in the original. See them",
            "with: godmom run",
        ];
        for (y, line) in (52..).step_by(8).zip(lines) {
            self.dialog_line((151, y), Alignment::Centred, line.as_bytes(), BODY);
        }
        self.footer_from(0x0027, None);
    }

    /// Shows a built-in hint, whose up to three lines are separated by `^`.
    pub(crate) fn hint_page(&mut self, level: u8, hint: &[u8]) {
        let unbroken = |line: &[u8]| line.iter().copied().filter(|&code| code != b'^').collect();
        let lines: Vec<_> = hint.splitn(SPOKEN_LINES, |&code| code == b'^').map(unbroken).collect();
        self.hint_lines(level, &lines);
    }

    /// Shows a hint by a level's author, under the level's title and the author's name.
    pub(crate) fn own_hint_page(&mut self, level: u8, credits: &[u8], hint: &[u8]) {
        self.hint_lines(level, &wrap(hint));
        for (y, line) in (2..=26).step_by(8).zip(wrap(credits)) {
            self.dialog_line((151, y), Alignment::Centred, &line, HELP);
        }
    }

    /// A short hint is drawn as spoken by the fairy. A longer one leaves no room for her picture.
    fn hint_lines(&mut self, level: u8, lines: &[Vec<u8>]) {
        let program = self.program.clone();
        self.footer_from(0x0878, None);
        self.clear_dialog();
        let heading = [program.text(HINT_HEADING), level.to_string().as_bytes()].concat();
        self.dialog_line((151, 36), Alignment::Centred, &heading, HEADING);
        for (y, line) in (52..=132).step_by(8).zip(lines) {
            self.dialog_line((151, y), Alignment::Centred, line, BODY);
        }
        if lines.len() <= SPOKEN_LINES {
            self.dialog_line((2, 76), Alignment::Left, program.text(HINT_POINTER), BODY);
            self.dialog_picture((127, 78), Object::FAIRY);
        }
    }
}
