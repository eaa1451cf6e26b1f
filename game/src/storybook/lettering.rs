//! Text in glyphs of 8x8 pixels, set proportionally and enlarged with rounded corners.

use bgi::Point;

use super::canvas::Canvas;
use crate::assets::Ink;

/// From one line of text to the next.
pub(super) const LINE: i32 = 10;
const SPACE_WIDTH: i32 = 4;
const ELLIPSIS: &[u8] = b"...";

/// The machine's font, with the game's own letters and digits in place of its.
pub(super) fn with_own_letters(font: &[u8; 2048]) -> [u8; 2048] {
    let mut font = *font;
    for section in include_str!("../../assets/letters.txt").split("\n= ").skip(1) {
        let mut lines = section.lines();
        let characters = lines.next().unwrap_or_default();
        for (y, line) in lines.enumerate() {
            for (code, row) in characters.bytes().zip(line.split_whitespace()) {
                font[usize::from(code) * 8 + y] =
                    row.bytes().fold(0, |bits, sign| bits << 1 | u8::from(sign == b'#'));
            }
        }
    }
    font
}

/// A glyph of up to 32 by 32 pixels. The leftmost pixel of a row is its lowest bit.
type Bitmap = [u32; 32];

/// A glyph with the empty columns on its left removed, and the width that it takes up in a line.
fn glyph(font: &[u8; 2048], code: u8) -> (Bitmap, i32) {
    let rows = &font[usize::from(code) * 8..][..8];
    let columns = rows.iter().fold(0, |columns, row| columns | row);
    if columns == 0 {
        return ([0; 32], SPACE_WIDTH);
    }
    let row = |y| rows.get(y).map_or(0, |row: &u8| u32::from(row.reverse_bits()) >> columns.leading_zeros());
    (std::array::from_fn(row), 9 - (columns.leading_zeros() + columns.trailing_zeros()) as i32)
}

/// Doubles a glyph by the Scale2x rule: a quarter of a pixel takes the value of the two neighbours that it touches,
/// if they agree with each other and differ from the other two.
fn doubled(rows: &Bitmap) -> Bitmap {
    let spread = |bits: u32| (0..16).fold(0, |wide, x| wide | (bits >> x & 1) << (2 * x));
    std::array::from_fn(|y| {
        let (row, above, below) = (rows[y / 2], if y < 2 { 0 } else { rows[y / 2 - 1] }, rows[y / 2 + 1]);
        let (near, far) = if y % 2 == 0 { (above, below) } else { (below, above) };
        let quarter = |side: u32, other: u32| {
            let follows = !(side ^ near) & (side ^ far) & (near ^ other);
            follows & near | !follows & row
        };
        spread(quarter(row << 1, row >> 1)) | spread(quarter(row >> 1, row << 1)) << 1
    })
}

impl Canvas<'_> {
    pub(super) fn text_width(&self, text: &[u8]) -> i32 {
        text.iter().map(|&code| glyph(self.font, code).1).sum()
    }

    pub(super) fn text(&mut self, at: Point, text: &[u8], ink: Ink) {
        self.sized_text(at, text, 1, ink);
    }

    pub(super) fn centred(&mut self, (middle, y): Point, text: &[u8], ink: Ink) {
        self.text((middle - self.text_width(text) / 2, y), text, ink);
    }

    /// Centred text of twice the usual size, with a shadow.
    pub(super) fn headline(&mut self, (middle, y): Point, text: &[u8], ink: Ink) {
        let x = middle - self.text_width(text);
        self.sized_text((x + 1, y + 1), text, 2, Ink::OUTLINE);
        self.sized_text((x, y), text, 2, ink);
    }

    /// `size` is 1 or 2.
    fn sized_text(&mut self, at: Point, text: &[u8], size: i32, ink: Ink) {
        let ((mut left, top), zoom) = (self.pixel(at), size * self.scale());
        for &code in text {
            let (small, width) = glyph(self.font, code);
            let rows = (0..zoom.ilog2()).fold(small, |rows, _| doubled(&rows));
            for (y, row) in (top..).zip(rows).filter(|&(_, row)| row != 0) {
                (0..8 * zoom).filter(|x| row >> x & 1 == 1).for_each(|x| self.dot((left + x, y), ink));
            }
            left += width * zoom;
        }
    }

    /// How many characters of `text` fit into `width`. It is at least one, if there is one.
    fn fitting(&self, text: &[u8], width: i32) -> usize {
        let ends = text.iter().scan(0, |end, &code| {
            *end += glyph(self.font, code).1;
            Some(*end)
        });
        ends.take_while(|&end| end <= width).count().max(1).min(text.len())
    }

    /// `text`, or as much of it as fits into `width` with an ellipsis.
    pub(super) fn shortened(&self, text: &[u8], width: i32) -> Vec<u8> {
        if self.text_width(text) <= width {
            return text.to_vec();
        }
        [&text[..self.fitting(text, width - self.text_width(ELLIPSIS))], ELLIPSIS].concat()
    }

    /// Lines break at line feeds, at spaces, and inside a word only if it is longer than a line.
    pub(super) fn wrap<'t>(&self, text: &'t [u8], width: i32) -> Vec<&'t [u8]> {
        let mut lines = Vec::new();
        for mut rest in text.split(|&code| code == b'\n') {
            while !rest.is_empty() {
                let most = self.fitting(rest, width);
                let space = rest.get(..=most).and_then(|line| line.iter().rposition(|&code| code == b' '));
                let (line, after) = rest.split_at(space.unwrap_or(most));
                lines.push(line);
                rest = after.trim_ascii_start();
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Assets;

    #[test]
    fn lines_are_filled_up_to_their_width_and_long_words_are_split() {
        let art = Assets::own().cga;
        // Every character is two units wide.
        let canvas = Canvas::new(Vec::new(), &art, &[0x10; 2048]);
        let lines: [&[u8]; 5] = [b"ab cd", b"e", b"fghij", b"kl", b"m"];
        assert_eq!(canvas.wrap(b"ab cd e fghijkl\n\nm", 10), lines);
        assert_eq!([canvas.shortened(b"abcde", 10), canvas.shortened(b"abcdef", 10)], [b"abcde", b"ab..."]);
    }
}
