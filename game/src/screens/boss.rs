//! The boss screen: a DOS prompt of 80x25 characters that knows three commands.

use super::Frame;
use crate::assets::{DATA, ImageAddress, LoadImage};
use crate::keyboard::{self, KeyState};

const COLUMNS: usize = 80;
const ROWS: usize = 25;
const GLYPH: usize = 8;
const PALETTE: [[u8; 3]; 2] = [[0; 3], [0xAA; 3]];
/// The longest line that Turbo Pascal's `ReadLn` accepts.
const LONGEST_COMMAND: usize = 126;

const TEXT: u16 = 0x09D1;
const CURRENT_TIME: ImageAddress = (TEXT, 0x0000);
const TIME_COMMAND: ImageAddress = (TEXT, 0x0171);
/// The made-up DOS session that fills the screen, as one string for each line.
const SESSION: ImageAddress = (TEXT, 0x017A);
const SESSION_LINES: usize = 18;
/// The lines of the session that are followed by an empty line.
const BEFORE_EMPTY_LINE: [usize; 3] = [0, 1, 3];
const PROMPT: ImageAddress = (TEXT, 0x03FE);
/// At each of these addresses: the command, the same in lower case, and its answer if it has one.
const QUIT: ImageAddress = (TEXT, 0x0403);
const HINT: ImageAddress = (TEXT, 0x0415);
const RETURN: ImageAddress = (TEXT, 0x044A);
const USAGE: ImageAddress = (TEXT, 0x0450);
/// Characters by scan code.
const UNSHIFTED: ImageAddress = (DATA, 0x273C);
const SHIFTED: ImageAddress = (DATA, 0x27BC);

/// How the boss screen is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum BossExit {
    ToGame,
    ToDos,
}

/// A text screen in light grey on black.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
struct TextScreen {
    characters: Vec<u8>,
    cursor: usize,
}

impl TextScreen {
    fn move_to(&mut self, cursor: usize) {
        self.cursor = cursor;
        if cursor >= COLUMNS * ROWS {
            self.characters.drain(..COLUMNS);
            self.characters.resize(COLUMNS * ROWS, b' ');
            self.cursor -= COLUMNS;
        }
    }

    fn write(&mut self, text: &[u8]) {
        for &character in text {
            self.characters[self.cursor] = character;
            self.move_to(self.cursor + 1);
        }
    }

    fn write_line(&mut self, text: &[u8]) {
        self.write(text);
        self.move_to((self.cursor / COLUMNS + 1) * COLUMNS);
    }

    /// Erases the last character with backspace, space, backspace. A backspace never moves to the row above.
    fn rub_out(&mut self) {
        let back = |screen: &mut Self| screen.cursor -= usize::from(!screen.cursor.is_multiple_of(COLUMNS));
        back(self);
        self.write(b" ");
        back(self);
    }
}

/// The boss screen's state. Its methods are given the texts and the font, which it does not keep.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Boss {
    screen: TextScreen,
    #[serde(with = "serde_bytes")]
    pixels: Vec<u8>,
    /// The command being typed. Erased characters stay here past `length`, and Ctrl-D and Ctrl-F bring them back.
    command: Vec<u8>,
    length: usize,
    caps_lock: bool,
    pub(crate) left: Option<BossExit>,
}

impl Boss {
    /// `time` is in hundredths of a second since midnight.
    pub(crate) fn new(program: &LoadImage, font: &[u8; 2048], time: u32) -> Self {
        let mut screen = TextScreen { characters: vec![b' '; COLUMNS * ROWS], cursor: 0 };
        screen.write_line(program.text(TIME_COMMAND));
        screen.write(program.text(CURRENT_TIME));
        let (hours, minutes, seconds) = (time / 360_000, time / 6000 % 60, time / 100 % 60);
        screen.write_line(format!("{hours:2}:{minutes:02}:{seconds:02}.{:02}", time % 100).as_bytes());
        for (index, line) in program.texts(SESSION).take(SESSION_LINES).enumerate() {
            screen.write_line(line);
            if BEFORE_EMPTY_LINE.contains(&index) {
                screen.write_line(b"");
            }
        }
        let (pixels, command) = (Vec::new(), Vec::new());
        let mut boss = Self { screen, pixels, command, length: 0, caps_lock: false, left: None };
        boss.prompt(program);
        boss.paint(font);
        boss
    }

    pub(crate) fn frame(&self) -> Frame<'_> {
        Frame { width: COLUMNS * GLYPH, height: ROWS * GLYPH, pixels: &self.pixels, palette: &PALETTE }
    }

    fn paint(&mut self, font: &[u8; 2048]) {
        self.pixels.resize(ROWS * GLYPH * COLUMNS * GLYPH, 0);
        for (index, pixels) in self.pixels.as_chunks_mut::<GLYPH>().0.iter_mut().enumerate() {
            let (column, y) = (index % COLUMNS, index / COLUMNS);
            let cell = y / GLYPH * COLUMNS + column;
            let is_cursor = cell == self.screen.cursor && y % GLYPH >= GLYPH - 2;
            let glyph = usize::from(self.screen.characters[cell]);
            let bits = if is_cursor { u8::MAX } else { font[glyph * GLYPH + y % GLYPH] };
            *pixels = std::array::from_fn(|x| bits << x >> 7);
        }
    }

    fn prompt(&mut self, program: &LoadImage) {
        self.screen.write_line(b"");
        self.screen.write(program.text(PROMPT));
        self.command.clear();
        self.length = 0;
    }

    /// The character that the BIOS makes of a key, if any.
    fn character(&self, key: u8, held: &KeyState, program: &LoadImage) -> Option<u8> {
        let shifted = held.is_down(keyboard::LEFT_SHIFT) || held.is_down(keyboard::RIGHT_SHIFT);
        let character = *program.bytes(if shifted { SHIFTED } else { UNSHIFTED }).get(usize::from(key))?;
        let letter = character.is_ascii_alphabetic();
        let keypad_digit = key >= keyboard::HOME && character.is_ascii_digit();
        match character {
            _ if held.is_down(keyboard::ALT) || keypad_digit && !shifted => None,
            _ if held.is_down(keyboard::CONTROL) => letter.then_some(character & 0x1F),
            0x7F => shifted.then_some(b'.'),
            _ if letter && self.caps_lock => Some(character ^ 0x20),
            _ => Some(character),
        }
    }

    /// Edits the command as the line input of Turbo Pascal's Crt unit does.
    pub(crate) fn press(&mut self, key: u8, held: &KeyState, program: &LoadImage, font: &[u8; 2048]) {
        self.caps_lock ^= key == keyboard::CAPS_LOCK;
        let Some(character) = self.character(key, held, program).filter(|_| self.left.is_none()) else {
            return;
        };
        match character {
            b'\r' => self.left = self.run_command(program),
            0x08 | 0x13 => self.rub_out(1),               // Backspace, Ctrl-S
            0x1B | 0x01 => self.rub_out(LONGEST_COMMAND), // Esc, Ctrl-A
            0x04 => self.recall(1),                       // Ctrl-D
            0x06 => self.recall(LONGEST_COMMAND),         // Ctrl-F
            character if character >= b' ' && self.length < LONGEST_COMMAND => {
                self.command.resize(self.command.len().max(self.length + 1), 0);
                self.command[self.length] = character;
                self.recall(1);
            }
            _ => {}
        }
        self.paint(font);
    }

    fn rub_out(&mut self, most: usize) {
        for _ in 0..most.min(self.length) {
            self.screen.rub_out();
            self.length -= 1;
        }
    }

    fn recall(&mut self, most: usize) {
        let end = self.command.len().min(self.length + most);
        self.screen.write(&self.command[self.length..end]);
        self.length = end;
    }

    fn run_command(&mut self, program: &LoadImage) -> Option<BossExit> {
        self.screen.write_line(b"");
        let typed = &self.command[..self.length];
        let is = |command| program.texts(command).take(2).any(|spelling| spelling == typed);
        if is(QUIT) {
            return Some(BossExit::ToDos);
        }
        if is(RETURN) {
            return Some(BossExit::ToGame);
        }
        let (answer, lines) = if is(HINT) { (HINT, 2..3) } else { (USAGE, 0..2) };
        for line in program.texts(answer).take(lines.end).skip(lines.start) {
            self.screen.write_line(line);
        }
        self.prompt(program);
        None
    }
}
