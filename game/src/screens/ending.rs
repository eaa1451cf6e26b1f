//! The pictures of the ending: fairies set free, and their dance.

use bgi::{Driver, Mix, Point};

use super::backdrop::GREEN;
use super::{CENTRE, Display, TOP_CENTRE};
use crate::Object;
use crate::assets::{DATA, ImageAddress};

const TEXT: u16 = 0x0A57;
const KEY_TO_CONTINUE: ImageAddress = (TEXT, 0x045C);
const KEY_TO_END: ImageAddress = (TEXT, 0x0530);
const DANCE_TITLE: ImageAddress = (TEXT, 0x05C2);
const FREEDOM: ImageAddress = (TEXT, 0x0647);
const ANNOUNCEMENT: ImageAddress = (TEXT, 0x0874);
const ANNOUNCEMENT_IN_HALVES: [ImageAddress; 2] = [(TEXT, 0x08AA), (TEXT, 0x08C8)];
/// For each frame of the fairy, the next one when she moves left, stays, or moves right.
const NEXT_FRAME: ImageAddress = (DATA, 0x2914);

/// The first of the fairy's frames that face left.
const FACING_LEFT: u8 = 6;

/// A fairy in the dance. Her position is relative to the middle of the ring.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Dancer {
    at: Point,
    frame: u8,
}

impl Display {
    pub(crate) fn announce_freeing(&mut self) {
        self.erase_title_dialog();
        match self.driver() {
            Driver::Ega => {
                self.surface.bar((16, 9), (623, 296), 0);
                self.label((320, 151), CENTRE, ANNOUNCEMENT, 14);
            }
            Driver::Cga => {
                self.empty_stage();
                for (y, half) in [76, 84].into_iter().zip(ANNOUNCEMENT_IN_HALVES) {
                    self.label((160, y), CENTRE, half, 3);
                }
            }
        }
    }

    pub(crate) fn empty_stage(&mut self) {
        let (a, b) = self.pick(((16, 8), (623, 295)), ((8, 8), (311, 151)));
        self.surface.bar(a, b, 0);
    }

    pub(crate) fn clear_caption(&mut self) {
        self.surface.bar((0, 0), (self.surface.width() - 1, 8), self.pick(GREEN, 1));
    }

    fn caption(&mut self, text: ImageAddress, colour: u8) {
        self.label((self.pick(319, 159), 1), TOP_CENTRE, text, colour);
    }

    pub(crate) fn caption_key_to_continue(&mut self, bright: bool) {
        self.caption(KEY_TO_CONTINUE, if bright { 15 } else { 0 });
    }

    pub(crate) fn caption_key_to_end(&mut self) {
        self.clear_caption();
        self.caption(KEY_TO_END, 0);
    }

    pub(crate) fn toggle_freedom(&mut self) {
        let (size, at, colour) = self.pick((10, (320, 152), 15), (8, (161, 72), 3));
        self.gothic(size, at, CENTRE, FREEDOM, colour, Mix::Xor);
    }

    /// Picks a random place at one side of the stage. If it looks empty, shows a flash there and returns it.
    pub(crate) fn try_place(&mut self, random: &mut dyn FnMut(u16) -> u16) -> Option<Point> {
        let ((left, right), span, height, cell) = self.pick(((16, 443), 150, 257, 8), ((8, 206), 91, 129, 4));
        let side = if random(2) == 1 { left } else { right };
        let at = (side + i32::from(random(span)), 8 + i32::from(random(height)));
        let middle = |index: i32| index * cell + cell / 2;
        let empty = (0..16)
            .all(|index| self.surface.pixel((at.0 + middle(index % 4), at.1 + middle(index / 4))) == 0);
        empty.then(|| {
            self.toggle_flash_around(at);
            at
        })
    }

    fn toggle_flash_around(&mut self, (x, y): Point) {
        let cell = self.pick(8, 4);
        self.sprite((x - cell, y - cell), Object::FLASH, Mix::Xor);
    }

    /// Turns the flash at a place into a fairy who faces the middle, in one of four poses.
    pub(crate) fn free_fairy(&mut self, at: Point, pose: u8) {
        let facing = if at.0 < self.ring_centre().0 { 0 } else { FACING_LEFT };
        self.sprite(at, Object(facing + pose), Mix::Xor);
        self.toggle_flash_around(at);
    }

    fn ring_centre(&self) -> Point {
        self.pick((304, 136), (158, 72))
    }

    pub(crate) fn begin_dance(&mut self) -> [Dancer; 4] {
        let (size, at, colour) = self.pick((9, (320, 0), 15), (5, (159, 10), 2));
        self.outlined_gothic(size, at, TOP_CENTRE, DANCE_TITLE, colour);
        self.caption_key_to_end();
        let radius = self.pick(125, 60);
        let places = [((0, -radius), 1), ((radius, 0), 6), ((0, radius), 3), ((-radius, 0), 7)];
        let dancers = places.map(|(at, frame)| Dancer { at, frame });
        dancers.into_iter().for_each(|dancer| self.toggle_dancer(dancer));
        dancers
    }

    fn toggle_dancer(&mut self, dancer: Dancer) {
        let (x, y) = self.ring_centre();
        self.sprite((x + dancer.at.0, y + dancer.at.1), Object(dancer.frame), Mix::Xor);
    }

    pub(crate) fn move_dancer(&mut self, dancer: &mut Dancer, to: Point) {
        self.toggle_dancer(*dancer);
        let entry = usize::from(dancer.frame) * 3 + if to.0 < dancer.at.0 { 0 } else { 2 };
        *dancer = Dancer { at: to, frame: self.program.bytes(NEXT_FRAME).get(entry).copied().unwrap_or(0) };
        self.toggle_dancer(*dancer);
    }
}
