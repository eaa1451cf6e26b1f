//! Pages of the dialog box: the menu, rules and help.
//!
//! The original has no table of pages. Each is a routine that calls a few drawing routines with constant
//! arguments, so a page is read by listing those calls.

use bgi::{Horizontal, Mix, Point, Vertical};

use super::Display;
use crate::Object;
use crate::assets::{ImageAddress, LoadImage};

// The original's drawing routines.
const CLEAR: ImageAddress = (0x1F9D, 0x02BE);
const INK: ImageAddress = (0x1F9D, 0x01FD);
const SET_COLOUR: ImageAddress = (0x22EE, 0x1BC7);
const LINE: ImageAddress = (0x1F9D, 0x0313);
const FOOTER: ImageAddress = (0x1F9D, 0x0415);
const PICTURE: ImageAddress = (0x1F9D, 0x0226);
const LETTER: ImageAddress = (0x1CEE, 0x0000);

const FOOTER_INK: ColourPair = ColourPair { ega: 12, cga: 1 };
const FOOTER_TOP: i32 = 144;

/// A colour for each adapter.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColourPair {
    pub(super) ega: u8,
    pub(super) cga: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Alignment {
    Left,
    Centred,
    /// Each `^` is a gap: the first `narrow` of them `gap` pixels wide, the others one more.
    Justified {
        gap: i32,
        narrow: usize,
    },
}

/// A call in a page's routine. Positions are relative to the inside of the dialog box.
#[derive(Debug, PartialEq, Eq)]
struct DrawCall {
    routine: ImageAddress,
    arguments: Vec<u16>,
}

/// The calls from `start` to the first instruction that is neither a call nor the pushing of a constant.
fn calls(program: &LoadImage, (segment, start): ImageAddress) -> Vec<DrawCall> {
    let (mut calls, mut arguments, mut value, mut at) = (Vec::new(), Vec::new(), 0, start);
    let word = |low, high| u16::from_le_bytes([low, high]);
    loop {
        let code = program.bytes((segment, at));
        let length: u16 = match *code {
            [0x0E | 0x50 | 0x57, ..] => 1,
            [0x31, 0xC0, ..] | [0xB0, _, ..] => 2,
            [0x55, 0x89, 0xE5, ..] | [0x83, 0xEC, _, ..] | [0xB8 | 0xBF | 0xE8, _, _, ..] => 3,
            [0x9A, _, _, _, _, ..] => 5,
            _ => return calls,
        };
        let mut call = |routine| calls.push(DrawCall { routine, arguments: std::mem::take(&mut arguments) });
        match code[..usize::from(length)] {
            [0x31, 0xC0] => value = 0,                            // XOR AX,AX
            [0xB0, byte] => value = byte.into(),                  // MOV AL
            [0xB8 | 0xBF, low, high] => value = word(low, high),  // MOV AX or DI
            [0x50 | 0x57] => arguments.push(value),               // PUSH AX or DI
            [0x9A, a, b, c, d] => call((word(c, d), word(a, b))), // CALL FAR
            [0xE8, low, high] => call((segment, at.wrapping_add(3).wrapping_add(word(low, high)))), // CALL
            _ => {} // The routine's prologue, and the PUSH CS before a string's offset.
        }
        let Some(next) = at.checked_add(length) else { return calls };
        at = next;
    }
}

impl Display {
    /// Draws what the routine at `start` draws, in `ink` until it chooses its own.
    pub(super) fn page(&mut self, start: ImageAddress, mut ink: ColourPair) {
        let program = self.program.clone();
        let text = |offset| program.text((start.0, offset));
        let point = |x: u16, y: u16| (i32::from(x), i32::from(y));
        for call in calls(&program, start) {
            match (call.routine, call.arguments.as_slice()) {
                (CLEAR, []) => self.clear_dialog(),
                (INK, &[ega, cga]) => ink = ColourPair { ega: ega as u8, cga: cga as u8 },
                (SET_COLOUR, &[colour]) => ink = ColourPair { ega: colour as u8, cga: colour as u8 },
                (LINE, &[x, y, layout, gap, narrow, offset]) => {
                    let layout = match layout {
                        0 => Alignment::Left,
                        2 => Alignment::Centred,
                        _ => Alignment::Justified { gap: gap.into(), narrow: narrow.into() },
                    };
                    self.dialog_line(point(x, y), layout, text(offset), ink);
                }
                (LETTER, &[x, y, code]) => self.dialog_line(point(x, y), Alignment::Left, &[code as u8], ink),
                (PICTURE, &[x, y, object]) => self.dialog_picture(point(x, y), Object(object as u8)),
                (FOOTER, &[first, second]) => self.footer(text(first), text(second)),
                _ => {}
            }
        }
    }

    pub(super) fn in_dialog(&self, (x, y): Point) -> Point {
        (self.dialog.0 + x, self.dialog.1 + y)
    }

    pub(super) fn colour(&self, ink: ColourPair) -> u8 {
        self.pick(ink.ega, ink.cga)
    }

    pub(super) fn clear_dialog(&mut self) {
        self.surface.bar(self.dialog, self.in_dialog((303, FOOTER_TOP - 1)), 0);
    }

    pub(super) fn dialog_line(&mut self, at: Point, layout: Alignment, text: &[u8], ink: ColourPair) {
        let ((mut x, y), colour) = (self.in_dialog(at), self.colour(ink));
        match layout {
            Alignment::Left => self.text((x, y), (Horizontal::Left, Vertical::Top), text, colour),
            Alignment::Centred => self.text((x, y), (Horizontal::Centre, Vertical::Top), text, colour),
            Alignment::Justified { gap, narrow } => {
                for (index, word) in text.split(|&code| code == b'^').enumerate() {
                    self.text((x, y), (Horizontal::Left, Vertical::Top), word, colour);
                    x += bgi::SmallFont::width(word) + gap + i32::from(index >= narrow);
                }
            }
        }
    }

    pub(super) fn dialog_picture(&mut self, at: Point, object: Object) {
        let ((x, y), inset) = (self.in_dialog(at), self.pick(0, 8));
        self.sprite((x + inset, y + inset), object, Mix::Xor);
    }

    /// The lines at the foot of the box that say which keys to press. `second` may be empty.
    pub(super) fn footer(&mut self, first: &[u8], second: &[u8]) {
        self.surface.bar(self.in_dialog((-9, FOOTER_TOP)), self.in_dialog((312, FOOTER_TOP + 15)), 0);
        let top = if second.is_empty() { FOOTER_TOP + 4 } else { FOOTER_TOP };
        self.dialog_line((152, top), Alignment::Centred, first, FOOTER_INK);
        self.dialog_line((152, top + 8), Alignment::Centred, second, FOOTER_INK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_listed_up_to_the_first_other_instruction() {
        let far = [0x55, 0x89, 0xE5, 0xB8, 5, 1, 0x50, 0x31, 0xC0, 0x50, 0x9A, 2, 0, 3, 0];
        let near = [0xBF, 9, 0, 0x0E, 0x57, 0xE8, 0xE9, 0xFF];
        let program = LoadImage::from_bytes(&[&far[..], &near, &[0xCB], &far].concat());
        let expected = [
            DrawCall { routine: (3, 2), arguments: vec![261, 0] },
            DrawCall { routine: (0, 0), arguments: vec![9] },
        ];
        assert_eq!(calls(&program, (0, 0)), expected);
    }
}
