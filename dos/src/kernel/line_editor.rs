//! DOS's line editing: backspace, Esc, and the function keys that copy from the line before.

use super::streams::END_OF_FILE;
use crate::saved::{stored_enum, stored_struct, v1};

const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;
const ESCAPE: u8 = 0x1B;
const RUB_OUT: u8 = 0x7F;

/// Scan codes.
const F1: u8 = 0x3B;
const F2: u8 = 0x3C;
const F3: u8 = 0x3D;
const F4: u8 = 0x3E;
const F5: u8 = 0x3F;
const F6: u8 = 0x40;
const LEFT: u8 = 0x4B;
const RIGHT: u8 = 0x4D;
const INSERT: u8 = 0x52;
const DELETE: u8 = 0x53;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expecting {
    Character,
    ScanCode,
    CopyTarget,
    SkipTarget,
}

/// What to echo, and the line if it is finished.
type Reply = (Vec<u8>, Option<Vec<u8>>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LineEditor {
    /// Counts the carriage return.
    capacity: u8,
    start_column: u8,
    text: Vec<u8>,
    template: Vec<u8>,
    template_at: usize,
    inserting: bool,
    expecting: Expecting,
}

stored_enum!(Expecting => v1::EditorKey { Character, ScanCode, CopyTarget, SkipTarget });
stored_struct!(LineEditor => v1::LineEditor {
    capacity, start_column, text, template, template_at, inserting, expecting,
});

impl LineEditor {
    pub fn new(capacity: u8, template: &[u8], start_column: u8) -> Self {
        let (text, template) = (Vec::new(), template.to_vec());
        Self {
            capacity,
            start_column,
            text,
            template,
            template_at: 0,
            inserting: false,
            expecting: Expecting::Character,
        }
    }

    pub fn press(&mut self, byte: u8) -> Reply {
        let echo = match (std::mem::replace(&mut self.expecting, Expecting::Character), byte) {
            (Expecting::ScanCode, _) => self.special_key(byte),
            (Expecting::CopyTarget, _) => self.copy(self.distance_to(byte)),
            (Expecting::SkipTarget, _) => self.skip(self.distance_to(byte)),

            (_, b'\r') => return (vec![b'\r'], Some(std::mem::take(&mut self.text))),
            (_, b'\n') => b"\r\n".to_vec(),
            (_, 0) => self.expect(Expecting::ScanCode),
            (_, BACKSPACE | RUB_OUT) => self.rub_out(),
            (_, ESCAPE) => self.start_again(b'\\'),
            _ => self.type_character(byte),
        };
        (echo, None)
    }

    /// Takes a byte from a file. It is echoed as it is, as in DOSBox, and has no editing keys but backspace.
    pub fn read(&mut self, byte: u8) -> Reply {
        match byte {
            b'\r' | BACKSPACE => self.press(byte),
            // The rest of the CR LF that ended the line before.
            b'\n' if self.text.is_empty() => (vec![byte], None),
            _ => (vec![self.append(byte).map_or(BELL, |_| byte)], None),
        }
    }

    /// The last line of a file needs no carriage return, and after it comes a line with just Ctrl-Z.
    pub fn end_of_file(&mut self) -> Reply {
        if self.text.is_empty() {
            self.append(END_OF_FILE);
        }
        self.expecting = Expecting::Character;
        self.press(b'\r')
    }

    fn special_key(&mut self, scan_code: u8) -> Vec<u8> {
        match scan_code {
            F1 | RIGHT => self.copy(1),
            F2 => self.expect(Expecting::CopyTarget),
            F3 => self.copy(usize::MAX),
            F4 => self.expect(Expecting::SkipTarget),
            F5 => {
                self.template = self.text.clone();
                self.start_again(b'@')
            }
            F6 => self.type_character(END_OF_FILE),
            LEFT => self.rub_out(),
            DELETE => self.skip(1),
            _ => {
                self.inserting ^= scan_code == INSERT;
                Vec::new()
            }
        }
    }

    fn expect(&mut self, next: Expecting) -> Vec<u8> {
        self.expecting = next;
        Vec::new()
    }

    /// How far on in the template a character next comes; 0 if it does not.
    fn distance_to(&self, target: u8) -> usize {
        self.template
            .iter()
            .skip(self.template_at + 1)
            .position(|&byte| byte == target)
            .map_or(0, |index| index + 1)
    }

    fn skip(&mut self, count: usize) -> Vec<u8> {
        self.template_at += count;
        Vec::new()
    }

    fn copy(&mut self, count: usize) -> Vec<u8> {
        self.inserting = false;
        let copied: Vec<u8> = self.template.iter().skip(self.template_at).take(count).copied().collect();
        copied.into_iter().flat_map(|byte| self.type_character(byte)).collect()
    }

    fn type_character(&mut self, byte: u8) -> Vec<u8> {
        let Some(echo) = self.append(byte) else { return vec![BELL] };
        self.template_at += usize::from(!self.inserting);
        echo
    }

    /// Returns the echo, or `None` if the line is full.
    fn append(&mut self, byte: u8) -> Option<Vec<u8>> {
        let echo = shown(byte, self.column());
        (self.text.len() + 1 < self.capacity.into()).then(|| self.text.push(byte)).map(|()| echo)
    }

    fn rub_out(&mut self) -> Vec<u8> {
        let Some(byte) = self.text.pop() else { return Vec::new() };
        self.template_at = self.template_at.saturating_sub(usize::from(!self.inserting));
        [BACKSPACE, b' ', BACKSPACE].repeat(shown(byte, self.column()).len())
    }

    fn start_again(&mut self, mark: u8) -> Vec<u8> {
        (self.text, self.template_at, self.inserting) = (Vec::new(), 0, false);
        [vec![mark, b'\r', b'\n'], vec![b' '; self.start_column.into()]].concat()
    }

    fn column(&self) -> usize {
        self.text.iter().fold(self.start_column.into(), |column, &byte| column + shown(byte, column).len())
    }
}

fn shown(byte: u8, column: usize) -> Vec<u8> {
    match byte {
        b'\t' => vec![b' '; 8 - column % 8],
        ..b' ' => vec![b'^', byte + b'@'],
        _ => vec![byte],
    }
}
