//! Stroke fonts: the .CHR format, and text drawn with lines.

use crate::line::scale;
use crate::text::{body, word};
use crate::{FontError, Justify, Mix, Point, Surface, Vertical};

const HEADER_BYTES: usize = 16;
/// Numerator and denominator for sizes 1 to 10.
const SCALES: [(i32, i32); 10] =
    [(3, 5), (2, 3), (3, 4), (1, 1), (4, 3), (5, 3), (2, 1), (5, 2), (3, 1), (4, 1)];

/// A move of the pen to a point above and to the right of the glyph's origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stroke {
    to: Point,
    draws: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Glyph {
    width: u8,
    strokes: Vec<Stroke>,
}

/// A font from a .CHR file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StrokeFont {
    first_code: u8,
    /// From the top of a capital to the bottom of a descender.
    height: u8,
    glyphs: Vec<Glyph>,
}

impl StrokeFont {
    /// Reads the font at the start of `file`.
    pub fn read(file: &[u8]) -> Result<Self, FontError> {
        let font = body(file)?;
        let &[signature, _, _, _, first_code, _, _, _, ascent, _, descent, ..] =
            font.first_chunk::<HEADER_BYTES>().ok_or(FontError::CutOff)?;
        if signature != b'+' {
            return Err(FontError::Foreign);
        }
        let (count, strokes_at) = (word(font, 1)?, word(font, 5)?);
        let glyph = |index| {
            let width = *font.get(HEADER_BYTES + 2 * count + index).ok_or(FontError::CutOff)?;
            let start = strokes_at + word(font, HEADER_BYTES + 2 * index)?;
            Ok(Glyph { width, strokes: read_strokes(font.get(start..).ok_or(FontError::CutOff)?)? })
        };
        let glyphs = (0..count.min(256)).map(glyph).collect::<Result<_, _>>()?;
        Ok(Self { first_code, height: ascent.wrapping_sub(descent), glyphs })
    }

    fn glyphs<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = &'a Glyph> {
        text.iter().filter_map(|code| self.glyphs.get(usize::from(code.wrapping_sub(self.first_code))))
    }
}

/// Reads a glyph's strokes. Each is two bytes, x and y, with a signed coordinate in the low 7 bits. The top bits of x
/// and y together say what to do: 00 ends the glyph, 01 is ignored, 10 moves the pen and 11 draws.
fn read_strokes(bytes: &[u8]) -> Result<Vec<Stroke>, FontError> {
    let signed = |byte: u8| i32::from((byte << 1) as i8 >> 1);
    let mut strokes = Vec::new();
    for &[x, y] in bytes.as_chunks().0 {
        match (x >> 7, y >> 7) {
            (0, 0) => return Ok(strokes),
            (0, _) => {}
            (_, draws) => strokes.push(Stroke { to: (signed(x), signed(y)), draws: draws == 1 }),
        }
    }
    Err(FontError::CutOff)
}

impl Surface {
    /// `OutTextXY` in a stroke font at a size from 1 to 10. With XOR, a pixel that two strokes share is drawn twice and
    /// so disappears.
    pub fn stroke_text(
        &mut self,
        (font, size): (&StrokeFont, usize),
        at: Point,
        justify: Justify,
        text: &[u8],
        colour: u8,
        mix: Mix,
    ) {
        let (numerator, denominator) = SCALES[size.clamp(1, SCALES.len()) - 1];
        let scaled = |length| scale(length, numerator, denominator);
        let width = scaled(font.glyphs(text).map(|glyph| i32::from(glyph.width)).sum());
        let height = scaled(font.height.into());
        let baseline = match justify.1 {
            Vertical::Bottom => at.1,
            Vertical::Centre => at.1 + height / 2,
            Vertical::Top => at.1 + height,
        };
        // Each glyph starts where the one before left the pen, so rounding adds up along the text.
        let mut pen = (justify.0.start(at.0, width), baseline);
        for glyph in font.glyphs(text) {
            let origin = pen;
            for stroke in &glyph.strokes {
                let to = (origin.0 + scaled(stroke.to.0), origin.1 - scaled(stroke.to.1));
                if stroke.draws {
                    self.line(to, pen, colour, mix);
                }
                pen = to;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Driver, Horizontal};

    /// One glyph, `I`: a stroke three units up, then a move to four units right.
    const FONT: &[u8] =
        b"PK\x08\x08\x1a\x07\x00+\x01\0\0I\x13\0\0\x03\0\0\0\0\0\0\0\0\0\x04\x80\x83\x84\0\0\0";

    #[test]
    fn glyphs_are_scaled_and_follow_one_another() {
        let font = StrokeFont::read(FONT).unwrap();
        let mut surface = Surface::new(Driver::Cga);
        surface.stroke_text((&font, 7), (1, 0), (Horizontal::Left, Vertical::Top), b"I?I", 2, Mix::Copy);
        let height = |x| (0..20).filter(|&y| surface.pixel((x, y)) == 2).count();
        assert_eq!([height(1), height(5), height(9)], [7, 0, 7]);
    }

    #[test]
    fn a_font_cut_off_anywhere_is_refused() {
        assert!((0..FONT.len()).all(|length| StrokeFont::read(&FONT[..length]).is_err()));
    }
}
