//! Levels, pictures, sounds and words, read from the user's copy of the game.

mod art;
mod code;
mod effect;
mod ink;
mod load_image;
mod palette;
mod texts;
mod tune;

use std::ops::Deref;
use std::sync::Arc;

use bgi::{Driver, Image, ImageError};

use crate::{Level, Object};
pub use art::Art;
pub use effect::{Beep, Effect};
pub(crate) use ink::Ink;
pub(crate) use load_image::{DATA, ImageAddress, JOKE_COUNT, LoadImage};
pub use palette::palette;
pub use texts::Texts;
pub use tune::{Note, Tune};

const WAND_PICTURES: usize = 4;
const DIGITS: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    #[error("this is not a build of F.Godmom that can be read: its {0} could not be found")]
    Missing(&'static str),
    #[error("the picture at offset {offset:04X} of the game's data is damaged: {cause}")]
    Picture { offset: usize, cause: ImageError },
}

/// Everything that the rewrite takes from the original, or [has of its own](Assets::own) in its place. It never changes during a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assets {
    /// [`Level::COUNT`] of them.
    pub levels: Vec<Level>,
    pub ega: Art,
    pub cga: Art,
    /// In the order of [`Effect::ALL`].
    pub effects: Vec<Vec<Beep>>,
    /// In the order of [`Tune::ALL`].
    pub tunes: Vec<Vec<Note>>,
    pub(crate) program: LoadImage,
    /// One for each level of the game's own assets. The original's has none.
    pub(crate) texts: Vec<Texts>,
}

impl Assets {
    /// `image` is the game's unpacked load image, not relocated.
    pub fn read(image: &[u8]) -> Result<Self, AssetError> {
        let data = Data(code::data_segment(image).ok_or(AssetError::Missing("data segment"))?);
        let tables = code::pointer_tables(image);
        let table =
            |length, name| tables.iter().find(|it| it.len() == length).ok_or(AssetError::Missing(name));
        // Each object has two pointers: to its EGA picture, then to its CGA picture.
        let objects = table(2 * Object::COUNT, "table of pictures")?;
        let ega = Art {
            driver: Driver::Ega,
            objects: data.pictures(Driver::Ega, objects.iter().step_by(2))?,
            wand: data.pictures(Driver::Ega, table(WAND_PICTURES, "pictures of the wand")?.iter())?,
            digits: data.pictures(Driver::Ega, table(DIGITS, "digits")?.iter())?,
            is_own: false,
        };
        let cga = Art {
            driver: Driver::Cga,
            objects: data.pictures(Driver::Cga, objects.iter().skip(1).step_by(2))?,
            wand: Vec::new(),
            digits: Vec::new(),
            is_own: false,
        };
        let levels = code::packed_levels(image).and_then(|(packed, codes)| data.levels(packed, codes));
        let effects: Vec<_> = code::effects(image).into_iter().map(|at| effect::beeps(data.at(at))).collect();
        if effects.len() != Effect::ALL.len() {
            return Err(AssetError::Missing("sound effects"));
        }
        let program = LoadImage::from_bytes(image);
        let tunes = Tune::ALL.iter().map(|tune| tune.read(&program)).collect();
        let levels = levels.ok_or(AssetError::Missing("levels"))?;
        Ok(Self { levels, ega, cga, effects, tunes, program, texts: Vec::new() })
    }

    /// Whether these are [`Assets::own`], edited or not, and not the original's.
    pub fn is_own(&self) -> bool {
        self.ega.is_own
    }

    /// The title, hint and ending of each of [`Assets::levels`]. It is empty for the original's, which have
    /// only a [`hint`](Assets::hint).
    pub fn level_texts(&self) -> &[Texts] {
        &self.texts
    }

    pub fn art(&self, driver: Driver) -> &Art {
        match driver {
            Driver::Ega => &self.ega,
            Driver::Cga => &self.cga,
        }
    }

    pub fn effect(&self, effect: Effect) -> &[Beep] {
        self.effects.get(effect as usize).map_or(&[], Vec::as_slice)
    }

    pub fn tune(&self, tune: Tune) -> &[Note] {
        self.tunes.get(tune as usize).map_or(&[], Vec::as_slice)
    }

    /// The hint for a level, counted from 1, in code page 437. `^` breaks its lines.
    pub fn hint(&self, level: u8, extra_levels: bool) -> Option<&[u8]> {
        let own = self.texts.get(usize::from(level).wrapping_sub(1)).filter(|_| !extra_levels);
        let own = own.map(|texts| &texts.hint[..]).filter(|hint| !hint.is_empty());
        own.or_else(|| self.program.hint(level, extra_levels))
    }
}

/// A shared asset that is left out when a game is serialised, and is missing until it is attached again.
#[derive(Clone, Debug)]
pub(crate) struct Attached<T>(Option<Arc<T>>);

impl<T> Attached<T> {
    pub(crate) fn new(asset: impl Into<Arc<T>>) -> Self {
        Self(Some(asset.into()))
    }
}

impl<T> Default for Attached<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Deref for Attached<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("a deserialised game must be given its assets with `Game::attach`")
    }
}

/// The data segment.
struct Data<'a>(&'a [u8]);

impl Data<'_> {
    fn at(&self, offset: usize) -> &[u8] {
        self.0.get(offset..).unwrap_or_default()
    }

    fn pictures<'a>(
        &self,
        driver: Driver,
        offsets: impl Iterator<Item = &'a usize>,
    ) -> Result<Vec<Image>, AssetError> {
        let decode = |&offset| {
            Image::decode(driver, self.at(offset)).map_err(|cause| AssetError::Picture { offset, cause })
        };
        offsets.map(decode).collect()
    }

    /// Unpacks the levels. Each tile is a 4-bit code, the high nibble first, and levels follow with no padding.
    fn levels(&self, packed: usize, codes: usize) -> Option<Vec<Level>> {
        let objects: &[u8; 16] = self.at(codes).first_chunk()?;
        let packed = self.at(packed).get(..(Level::COUNT * Level::TILES).div_ceil(2))?;
        let codes = packed.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
        let tiles: Vec<u8> = codes.map(|code| objects[usize::from(code)]).collect();
        Some(tiles.as_chunks().0.iter().copied().map(Level::from_bytes).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DATA: usize = 0x1000;
    const PACKED: usize = 0x400;

    /// A program with the shapes of code that `read` looks for. Picture `n` is one row of `n + 1` pixels.
    fn made_up_image() -> Vec<u8> {
        let mut image = vec![0xBA, 0x00, 0x01, 0x8E, 0xDA, 0x8C, 0x06];
        for length in [DIGITS, 2 * Object::COUNT, WAND_PICTURES] {
            for slot in (0..length as u16).rev() {
                let ([a, b], [c, d]) = ((slot * 4).to_le_bytes(), (0x9000 + slot * 4).to_le_bytes());
                image.extend([0xB8, a, b, 0x8C, 0xDA, 0xA3, c, d, 0x89, 0x16, c + 2, d]);
            }
            image.push(0xCB);
        }
        image.extend(b"\x8A\x85\x00\x04\x30\xE4\x99\xB9\x10\x00\xF7\xF9\x8B\xF8\x8A\x85\x00\x03");
        for effect in 0..Effect::ALL.len() as u8 {
            image.extend([0xB8, effect * 4, 2]);
            image.extend(b"\x8C\xDA\x52\x50\xB8\x01\x00\x50\xB0\x01\x50\x9A");
        }
        image.resize(DATA + PACKED + 4361, 0);
        for picture in 0..2 * Object::COUNT {
            image[DATA + picture * 4] = picture as u8;
        }
        image[DATA + 0x204..][..2].copy_from_slice(&[3, 44]);
        image[DATA + 0x300..][..3].copy_from_slice(&[30, 22, 29]);
        image[DATA + PACKED + 85] = 0x12;
        image
    }

    #[test]
    fn assets_are_found_through_the_code_that_uses_them() {
        let assets = Assets::read(&made_up_image()).unwrap();
        assert_eq!((assets.ega.objects[3].width(), assets.cga.objects[3].width()), (7, 8));
        assert_eq!((assets.ega.digits.len(), assets.ega.wand.len()), (10, 4));
        assert_eq!(assets.effect(Effect::ScanHit), [Beep { ticks: 3, hz: 440 }]);
        assert_eq!(assets.levels.len(), Level::COUNT);
        assert_eq!(
            (assets.levels[0].tile(18, 8), assets.levels[1].tile(0, 0)),
            (Object::BRICK, Object::PENNY)
        );
    }

    #[test]
    fn a_program_that_is_cut_off_is_refused() {
        let program = made_up_image();
        for length in (0..program.len()).step_by(97) {
            assert!(Assets::read(&program[..length]).is_err(), "{length} bytes");
        }
    }

    #[test]
    fn costumes_replace_only_their_wearers_pictures() {
        let plain = Assets::read(&made_up_image()).unwrap().ega;
        let art = plain.in_costumes(false, Some(1), Some(11));
        for (picture, expected) in [(0, 22), (18, 22), (19, 34), (40, 34), (23, 23)] {
            assert_eq!(art.objects[picture], plain.objects[expected]);
        }
    }
}
