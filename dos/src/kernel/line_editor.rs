//! DOS's line editing: backspace, Esc, and the function keys that copy from the line before.

use super::streams::END_OF_FILE;
use crate::saved::{stored_enum, stored_struct, v1};

const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;
const ESCAPE: u8 = 0x1B;
const DEL: u8 = 0x7F;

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum NextKey {
    #[default]
    Character,
    ScanCode,
    CopyTarget,
    SkipTarget,
}

/// What to echo, and the line if it is finished.
type EditResult = (Vec<u8>, Option<Vec<u8>>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct LineEditor {
    /// The most bytes that the line can have, including its carriage return.
    capacity: u8,
    start_column: u8,
    text: Vec<u8>,
    template: Vec<u8>,
    template_at: usize,
    inserting: bool,
    expecting: NextKey,
}

stored_enum!(NextKey => v1::EditorKey { Character, ScanCode, CopyTarget, SkipTarget });
stored_struct!(LineEditor => v1::LineEditor {
    capacity, start_column, text, template, template_at, inserting, expecting,
});

impl LineEditor {
    pub fn new(capacity: u8, template: &[u8], start_column: u8) -> Self {
        Self { capacity, start_column, template: template.to_vec(), ..Self::default() }
    }

    pub fn press(&mut self, byte: u8) -> EditResult {
        let echo = match (std::mem::replace(&mut self.expecting, NextKey::Character), byte) {
            (NextKey::ScanCode, _) => self.special_key(byte),
            (NextKey::CopyTarget, _) => self.copy(self.distance_to(byte)),
            (NextKey::SkipTarget, _) => self.skip(self.distance_to(byte)),

            (_, b'\r') => return (vec![b'\r'], Some(std::mem::take(&mut self.text))),
            (_, b'\n') => b"\r\n".to_vec(),
            (_, 0) => self.expect(NextKey::ScanCode),
            (_, BACKSPACE | DEL) => self.backspace(),
            (_, ESCAPE) => self.start_again(b'\\'),
            _ => self.type_character(byte),
        };
        (echo, None)
    }

    /// Takes a byte from a file. It is echoed as it is, as in DOSBox, and has no editing keys but backspace.
    pub fn read(&mut self, byte: u8) -> EditResult {
        match byte {
            b'\r' | BACKSPACE => self.press(byte),
            // The rest of the CR LF that ended the line before.
            b'\n' if self.text.is_empty() => (vec![byte], None),
            _ => (vec![self.append(byte).map_or(BELL, |_| byte)], None),
        }
    }

    /// Ends the line at the end of a file. If it is empty, it becomes a line with only Ctrl-Z.
    pub fn end_of_file(&mut self) -> EditResult {
        if self.text.is_empty() {
            self.append(END_OF_FILE);
        }
        self.expecting = NextKey::Character;
        self.press(b'\r')
    }

    fn special_key(&mut self, scan_code: u8) -> Vec<u8> {
        match scan_code {
            F1 | RIGHT => self.copy(1),
            F2 => self.expect(NextKey::CopyTarget),
            F3 => self.copy(usize::MAX),
            F4 => self.expect(NextKey::SkipTarget),
            F5 => {
                self.template = self.text.clone();
                self.start_again(b'@')
            }
            F6 => self.type_character(END_OF_FILE),
            LEFT => self.backspace(),
            DELETE => self.skip(1),
            _ => {
                self.inserting ^= scan_code == INSERT;
                Vec::new()
            }
        }
    }

    fn expect(&mut self, next: NextKey) -> Vec<u8> {
        self.expecting = next;
        Vec::new()
    }

    /// The distance in the template to the next occurrence of a character, or 0 if there is none.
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

    fn backspace(&mut self) -> Vec<u8> {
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
