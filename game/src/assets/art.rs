//! The pictures for one video mode.

use bgi::{Driver, Image};

use super::{Ink, palette};
use crate::Object;

/// The game's pictures for one adapter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Art {
    pub driver: Driver,
    /// By object number.
    pub objects: Vec<Image>,
    /// The projection's halo, the scan's, and the wand's spark facing right and left. The original has none for CGA.
    pub wand: Vec<Image>,
    /// From 0 to 9. Only the original has them, and only for EGA.
    pub digits: Vec<Image>,
    /// Whether the pictures are in the game's own colours, and not in the original's.
    pub(crate) is_own: bool,
}

impl Art {
    /// The red, green and blue of each colour number in the pictures. Colour 0 is the background.
    pub fn palette(&self) -> &'static [[u8; 3]] {
        if self.is_own { Ink::palette(self.driver) } else { palette(self.driver) }
    }

    /// The side of a tile, in pixels.
    pub fn tile_size(&self) -> usize {
        match self.driver {
            Driver::Ega => 32,
            Driver::Cga => 16,
        }
    }

    /// A copy with the costumes that the options `CFC`, `CF:n` and `CC:n` ask for. `CF:n` wins over `CFC`.
    pub(crate) fn in_costumes(&self, fairy_as_crab: bool, fairy: Option<u8>, crabs: Option<u8>) -> Self {
        // The fairy has the pictures below the first crab's.
        let shown_as = |picture: u8| match (picture < Object::CRAB.0, fairy, crabs) {
            (true, Some(costume), _) => costume_picture(costume),
            (true, None, _) if fairy_as_crab => Object::CRAB.0 + crab_frame(picture),
            (false, _, Some(costume)) if Object(picture).is_crab() => costume_picture(costume),
            _ => picture,
        };
        let pictures = (0..self.objects.len() as u8).map(shown_as);
        Self {
            objects: pictures.map(|picture| self.objects[usize::from(picture)].clone()).collect(),
            ..self.clone()
        }
    }
}

/// Which of a crab's three pictures replaces one of the fairy's.
fn crab_frame(fairy_picture: u8) -> u8 {
    match fairy_picture {
        12..=14 => 2, // falling and landing
        16 => 1,      // so that turning with the wand raised shows
        _ => fairy_picture % 2,
    }
}

/// `costume` is from 1 to 11.
fn costume_picture(costume: u8) -> u8 {
    match costume {
        10 => Object::LIFE_COIN.0,
        11 => Object::FLASH.0,
        _ => Object::BRICK.0 + costume - 1,
    }
}
