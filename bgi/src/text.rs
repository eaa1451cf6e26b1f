//! Justification, and text in the 8x8 default font.

use crate::{Driver, Point, Surface};

const GLYPH: i32 = 8;
/// The codes whose glyphs the drivers carry themselves. The rest come from the machine.
const DRIVER_CODES: std::ops::RangeInclusive<usize> = b'A' as usize..=b'z' as usize;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FontError {
    #[error("not a Borland driver or font")]
    Foreign,
    #[error("the Borland driver or font is cut off")]
    CutOff,
}

/// The body of a .BGI or .CHR file: after a line of text and a Ctrl-Z, a word gives its offset.
pub(crate) fn body(file: &[u8]) -> Result<&[u8], FontError> {
    if !file.get(..4).is_some_and(|magic| magic.eq_ignore_ascii_case(b"PK\x08\x08")) {
        return Err(FontError::Foreign);
    }
    let text_end = file.iter().position(|&byte| byte == 0x1A).ok_or(FontError::CutOff)?;
    file.get(word(file, text_end + 1)?..).ok_or(FontError::CutOff)
}

pub(crate) fn word(bytes: &[u8], at: usize) -> Result<usize, FontError> {
    let pair = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or(FontError::CutOff)?;
    Ok(u16::from_le_bytes(*pair).into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Horizontal {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vertical {
    Bottom,
    Centre,
    Top,
}

/// `SetTextJustify`: which point of a text lies on the position given.
pub type Justify = (Horizontal, Vertical);

impl Horizontal {
    /// Where text of `width` starts. Graph centres it one pixel to the right.
    pub(crate) fn start(self, x: i32, width: i32) -> i32 {
        match self {
            Self::Left => x,
            Self::Centre => x - width / 2 + 1,
            Self::Right => x - width,
        }
    }
}

/// `DefaultFont` as one driver draws it on one machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SmallFont {
    glyphs: Vec<[u8; 8]>,
}

impl SmallFont {
    /// Takes the letters from `file`, which starts with the driver's .BGI file, and the other glyphs from the
    /// machine's 8x8 font. The drivers draw a zero as their letter O.
    pub fn read(driver: Driver, file: &[u8], machine_font: &[u8; 2048]) -> Result<Self, FontError> {
        let table = match driver {
            Driver::Ega => 0xA51,
            Driver::Cga => 0xCE1,
        };
        let letters = body(file)?.get(table..table + DRIVER_CODES.count() * 8).ok_or(FontError::CutOff)?;
        let mut glyphs = machine_font.as_chunks().0.to_vec();
        glyphs[DRIVER_CODES].copy_from_slice(letters.as_chunks().0);
        glyphs[usize::from(b'0')] = glyphs[usize::from(b'O')];
        Ok(Self { glyphs })
    }

    /// `TextWidth`.
    pub fn width(text: &[u8]) -> i32 {
        text.len() as i32 * GLYPH
    }
}

impl Surface {
    /// `OutTextXY` in the default font at size 1. A glyph that crosses an edge is left out, and so is the whole
    /// text if it starts left of the page.
    pub fn small_text(&mut self, font: &SmallFont, at: Point, justify: Justify, text: &[u8], colour: u8) {
        let left = justify.0.start(at.0, SmallFont::width(text));
        let top = match justify.1 {
            Vertical::Bottom => at.1 - GLYPH,
            Vertical::Centre => at.1 - GLYPH / 2,
            Vertical::Top => at.1,
        };
        if left < 0 || !(0..=self.height() - GLYPH).contains(&top) {
            return;
        }
        let colour = self.driver().ink(colour);
        let columns = (left..=self.width() - GLYPH).step_by(GLYPH as usize);
        for (x, &code) in columns.zip(text.iter().take_while(|&&code| code != 0)) {
            for (y, bits) in (top..).zip(font.glyphs[usize::from(code)]) {
                for column in (0..GLYPH).filter(|column| bits << column & 0x80 != 0) {
                    self.put_pixel((x + column, y), colour);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A driver whose glyphs are solid, on a machine whose glyphs are blank.
    fn driver_file() -> Vec<u8> {
        [b"pk\x08\x08\x1a\x07\x00".as_slice(), &[0xFF; 0x1000]].concat()
    }

    #[test]
    fn letters_and_zero_come_from_the_driver_and_centring_leans_right() {
        let font = SmallFont::read(Driver::Ega, &driver_file(), &[0; 2048]).unwrap();
        let mut surface = Surface::new(Driver::Ega);
        surface.small_text(&font, (12, 0), (Horizontal::Centre, Vertical::Top), b"a10", 1);
        let lit: Vec<i32> = (0..30).filter(|&x| surface.pixel((x, 7)) == 1).collect();
        assert_eq!(lit, (1..9).chain(17..25).collect::<Vec<_>>());
    }

    #[test]
    fn a_cut_off_or_foreign_driver_is_refused() {
        assert_eq!(SmallFont::read(Driver::Cga, &driver_file()[..99], &[0; 2048]), Err(FontError::CutOff));
        assert_eq!(SmallFont::read(Driver::Cga, b"MZ", &[0; 2048]), Err(FontError::Foreign));
    }
}
