//! Pages of the dialog box: the menu, rules and help.
//!
//! The original has no table of pages. Each is a routine that calls a few drawing routines with constant
//! arguments, so a page is read by listing those calls.

use bgi::{Horizontal, Mix, Point, Vertical};

use super::Display;
use super::script::{Address, Script};
use crate::Object;

const CLEAR: Address = (0x1F9D, 0x02BE);
const INK: Address = (0x1F9D, 0x01FD);
const SET_COLOUR: Address = (0x22EE, 0x1BC7);
const LINE: Address = (0x1F9D, 0x0313);
const FOOTER: Address = (0x1F9D, 0x0415);
const PICTURE: Address = (0x1F9D, 0x0226);
const LETTER: Address = (0x1CEE, 0x0000);

const FOOTER_INK: Ink = Ink { ega: 12, cga: 1 };
const FOOTER_TOP: i32 = 144;

/// A colour for each adapter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ink {
    pub(super) ega: u8,
    pub(super) cga: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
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
struct Call {
    routine: Address,
    arguments: Vec<u16>,
}

enum Instruction {
    Skip,
    Load(u16),
    Push,
    Call(Address),
}

/// The calls from `start` to the first instruction that is neither a call nor the pushing of a constant.
fn calls(script: &Script, (segment, start): Address) -> Vec<Call> {
    let (mut calls, mut arguments, mut value, mut at) = (Vec::new(), Vec::new(), 0, start);
    let word = |low, high| u16::from_le_bytes([low, high]);
    loop {
        let (length, effect) = match *script.bytes((segment, at)) {
            [0x55, 0x89, 0xE5, ..] => (3, Instruction::Skip), // PUSH BP; MOV BP,SP
            [0x83, 0xEC, _, ..] => (3, Instruction::Skip),    // SUB SP
            [0x0E, ..] => (1, Instruction::Skip),             // PUSH CS, before a string's offset
            [0x31, 0xC0, ..] => (2, Instruction::Load(0)),    // XOR AX,AX
            [0xB0, byte, ..] => (2, Instruction::Load(byte.into())), // MOV AL
            [0xB8 | 0xBF, low, high, ..] => (3, Instruction::Load(word(low, high))), // MOV AX or DI
            [0x50 | 0x57, ..] => (1, Instruction::Push),      // PUSH AX or DI
            [0x9A, a, b, c, d, ..] => (5, Instruction::Call((word(c, d), word(a, b)))),
            [0xE8, low, high, ..] => {
                (3, Instruction::Call((segment, at.wrapping_add(3).wrapping_add(word(low, high)))))
            }
            _ => return calls,
        };
        match effect {
            Instruction::Skip => {}
            Instruction::Load(constant) => value = constant,
            Instruction::Push => arguments.push(value),
            Instruction::Call(routine) => {
                calls.push(Call { routine, arguments: std::mem::take(&mut arguments) })
            }
        }
        let Some(next) = at.checked_add(length) else { return calls };
        at = next;
    }
}

impl Display {
    /// Draws what the routine at `start` draws, in `ink` until it chooses its own.
    pub(super) fn page(&mut self, start: Address, mut ink: Ink) {
        let script = self.script.clone();
        let text = |offset| script.text((start.0, offset));
        let point = |x: u16, y: u16| (i32::from(x), i32::from(y));
        for call in calls(&script, start) {
            match (call.routine, call.arguments.as_slice()) {
                (CLEAR, []) => self.clear_dialog(),
                (INK, &[ega, cga]) => ink = Ink { ega: ega as u8, cga: cga as u8 },
                (SET_COLOUR, &[colour]) => ink = Ink { ega: colour as u8, cga: colour as u8 },
                (LINE, &[x, y, layout, gap, narrow, offset]) => {
                    let layout = match layout {
                        0 => Layout::Left,
                        2 => Layout::Centred,
                        _ => Layout::Justified { gap: gap.into(), narrow: narrow.into() },
                    };
                    self.dialog_line(point(x, y), layout, text(offset), ink);
                }
                (LETTER, &[x, y, code]) => self.dialog_line(point(x, y), Layout::Left, &[code as u8], ink),
                (PICTURE, &[x, y, object]) => self.dialog_picture(point(x, y), Object(object as u8)),
                (FOOTER, &[first, second]) => self.footer(text(first), text(second)),
                _ => {}
            }
        }
    }

    pub(super) fn in_dialog(&self, (x, y): Point) -> Point {
        (self.dialog.0 + x, self.dialog.1 + y)
    }

    pub(super) fn colour(&self, ink: Ink) -> u8 {
        self.pick(ink.ega, ink.cga)
    }

    pub(super) fn clear_dialog(&mut self) {
        self.surface.bar(self.dialog, self.in_dialog((303, FOOTER_TOP - 1)), 0);
    }

    pub(super) fn dialog_line(&mut self, at: Point, layout: Layout, text: &[u8], ink: Ink) {
        let ((mut x, y), colour) = (self.in_dialog(at), self.colour(ink));
        match layout {
            Layout::Left => self.text((x, y), (Horizontal::Left, Vertical::Top), text, colour),
            Layout::Centred => self.text((x, y), (Horizontal::Centre, Vertical::Top), text, colour),
            Layout::Justified { gap, narrow } => {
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
        self.dialog_line((152, top), Layout::Centred, first, FOOTER_INK);
        self.dialog_line((152, top + 8), Layout::Centred, second, FOOTER_INK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_listed_up_to_the_first_other_instruction() {
        let far = [0x55, 0x89, 0xE5, 0xB8, 5, 1, 0x50, 0x31, 0xC0, 0x50, 0x9A, 2, 0, 3, 0];
        let near = [0xBF, 9, 0, 0x0E, 0x57, 0xE8, 0xE9, 0xFF];
        let script = Script::from_bytes(&[&far[..], &near, &[0xCB], &far].concat());
        let expected =
            [Call { routine: (3, 2), arguments: vec![261, 0] }, Call { routine: (0, 0), arguments: vec![9] }];
        assert_eq!(calls(&script, (0, 0)), expected);
    }
}
