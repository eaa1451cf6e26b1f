//! The pictures for one video mode.

use bgi::{Driver, Image};

use crate::Object;

/// The fairy has the pictures below the first crab's.
const FAIRY_PICTURES: usize = Object::CRAB.0 as usize;

/// The game's pictures for one adapter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Art {
    pub driver: Driver,
    /// By object number.
    pub objects: Vec<Image>,
    /// The projection's halo, the scan's, and the wand's spark facing right and left. CGA has none.
    pub wand: Vec<Image>,
    /// From 0 to 9. CGA has none.
    pub digits: Vec<Image>,
}

impl Art {
    /// The `CFC` option.
    pub(crate) fn dress_fairy_as_crab(&mut self) {
        for picture in 0..FAIRY_PICTURES {
            let crab_frame = match picture {
                12..=14 => 2, // falling and landing
                16 => 1,      // so that turning with the wand raised shows
                _ => picture % 2,
            };
            self.objects[picture] = self.objects[FAIRY_PICTURES + crab_frame].clone();
        }
    }

    /// The `CF:n` option.
    pub(crate) fn dress_fairy(&mut self, costume: u8) {
        self.dress(0..FAIRY_PICTURES, costume);
    }

    /// The `CC:n` option.
    pub(crate) fn dress_crabs(&mut self, costume: u8) {
        self.dress((0..Object::COUNT).filter(|&picture| Object(picture as u8).is_crab()), costume);
    }

    fn dress(&mut self, pictures: impl Iterator<Item = usize>, costume: u8) {
        let object = match costume {
            1..=9 => Object::BRICK.0 + costume - 1,
            10 => Object::LIFE_COIN.0,
            11 => Object::FLASH.0,
            _ => return,
        };
        for picture in pictures {
            self.objects[picture] = self.objects[usize::from(object)].clone();
        }
    }
}
