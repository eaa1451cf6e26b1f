//! The bar above the playfield, and the boxes below it: lives, pennies, wand pattern, key and warp key.

use bgi::{Driver, Horizontal, Mix, Point, SmallFont, Vertical};

use super::backdrop::GREEN;
use super::{CENTRE, Display, TOP_CENTRE, TOP_LEFT, TOP_RIGHT};
use crate::Object;
use crate::assets::ImageAddress;

const TEXT: u16 = 0x1124;
const NAME: ImageAddress = (TEXT, 0x0C04);
/// Three strings, of which the second names the menu's key.
const MENU_HINT: ImageAddress = (TEXT, 0x0C11);
const LEVEL: ImageAddress = (TEXT, 0x0C26);
const KEY_LABEL: ImageAddress = (TEXT, 0x1103);
const PATTERN_LABEL: ImageAddress = (TEXT, 0x1108);
const NO_PATTERN: ImageAddress = (TEXT, 0x1118);

const LOGO: Object = Object(31);
const CGA_EMPTY_WAND: Object = Object(32);

#[derive(Clone, Copy, Debug)]
pub(crate) enum StatusCounter {
    Lives,
    Pennies,
}

impl Display {
    /// `level` counts from 1.
    pub(crate) fn top_bar(&mut self, level: u8) {
        self.erase_title_dialog();
        let (program, number) = (self.program.clone(), level.to_string());
        let (mut at, colours) = self.pick(((2, 1), [8, 15, 8]), ((0, 0), [1, 3, 1]));
        match self.driver() {
            Driver::Ega => {
                self.surface.bar((0, 0), (639, 8), GREEN);
                self.label((320, 1), TOP_CENTRE, NAME, 15);
                self.label((623, 1), TOP_RIGHT, LEVEL, 8);
                self.text((624, 1), TOP_LEFT, number.as_bytes(), 8);
            }
            Driver::Cga => {
                self.surface.bar((0, 0), (319, 6), 0);
                self.label((302, 0), TOP_RIGHT, LEVEL, 1);
                self.text((303, 0), TOP_LEFT, number.as_bytes(), 1);
            }
        }
        for (words, colour) in program.texts(MENU_HINT).zip(colours) {
            self.text(at, TOP_LEFT, words, colour);
            at.0 += SmallFont::width(words);
        }
    }

    /// The boxes as a level begins, without their numbers.
    pub(crate) fn status_boxes(&mut self) {
        self.reset_lines();
        match self.driver() {
            Driver::Ega => self.ega_boxes(),
            Driver::Cga => self.cga_boxes(),
        }
    }

    fn ega_boxes(&mut self) {
        for (x, label) in [(504, KEY_LABEL), (424, PATTERN_LABEL)] {
            self.outlined_label((x, 305), (Horizontal::Right, Vertical::Centre), label, 14);
        }
        let items =
            [(505, 538), (425, 458), (201, 298), (85, 182)].map(|(left, right)| ((left, 303), (right, 336)));
        for (a, b) in [((23, 298), (68, 343))].into_iter().chain(items) {
            self.surface.bar((a.0 - 1, a.1 - 1), (b.0 + 1, b.1 + 1), 0);
            self.surface.rectangle(a, b, 10, Mix::Copy);
        }
        for (x, object, times_x) in [(208, Object::PENNY, 249), (93, Object::FAIRY, 133)] {
            self.sprite((x, 304), object, Mix::Copy);
            self.text((times_x, 319), CENTRE, b"x", 7);
        }
        self.label((442, 320), CENTRE, NO_PATTERN, 7);
        // The last letter's corners would touch the box.
        self.surface.put_pixel((457, 316), 0);
        self.surface.put_pixel((457, 322), 0);
    }

    fn cga_boxes(&mut self) {
        self.surface.bar((88, 154), (127, 169), 0);
        self.surface.bar((88, 174), (127, 189), 0);
        self.wand_pattern(CGA_EMPTY_WAND);
        self.key(false);
        for (y, object, label) in [(155, Object::FAIRY, PATTERN_LABEL), (174, Object::PENNY, KEY_LABEL)] {
            self.sprite((88, y), object, Mix::Copy);
            self.text((107, y + 7), CENTRE, b"x", 1);
            self.label((263, y + 4), TOP_RIGHT, label, 1);
            self.surface.rectangle((87, y - 1), (128, y + 16), 1, Mix::Copy);
            self.surface.rectangle((263, y - 1), (280, y + 16), 1, Mix::Copy);
        }
        self.surface.rectangle((7, 7), (312, 152), 2, Mix::Copy);
    }

    pub(crate) fn counter(&mut self, counter: StatusCounter, count: u8) {
        let (x, y): Point = match counter {
            StatusCounter::Lives => self.pick((117, 319), (112, 163)),
            StatusCounter::Pennies => self.pick((233, 319), (112, 182)),
        };
        let digits = count.min(99).to_string();
        match self.driver() {
            Driver::Ega => {
                self.surface.bar((x + 32, y - 15), (x + 63, y + 16), 0);
                for (x, digit) in (x + 27..).step_by(16).zip(digits.bytes()) {
                    let image = self.art.digits.get(usize::from(digit - b'0'));
                    image.inspect(|image| self.surface.put_image((x, y - 6), image, Mix::Copy));
                }
            }
            Driver::Cga => {
                self.surface.bar((x, y - 4), (x + 15, y + 4), 0);
                self.text((x, y), (Horizontal::Left, Vertical::Centre), digits.as_bytes(), 3);
            }
        }
    }

    pub(crate) fn wand_pattern(&mut self, object: Object) {
        self.sprite(self.pick((426, 304), (264, 155)), object, Mix::Copy);
    }

    /// Redraws the wand's pattern on CGA, where a halo on the bottom row reaches into its box. EGA leaves it as it is.
    pub(crate) fn mend_wand_pattern(&mut self, object: Object) {
        if self.driver() == Driver::Cga {
            self.wand_pattern(object);
        }
    }

    pub(crate) fn key(&mut self, held: bool) {
        let object = if held { Object::KEY } else { Object::EMPTY };
        self.sprite(self.pick((506, 304), (264, 174)), object, Mix::Copy);
    }

    /// Draws the warp key's box, which shows the publisher's logo while the fairy has none.
    pub(crate) fn warp_key(&mut self, held: bool) {
        match (self.driver(), held) {
            (Driver::Ega, _) => {
                self.surface.bar((24, 299), (67, 342), 0);
                self.sprite((30, 305), if held { Object::WARP_KEY } else { LOGO }, Mix::Copy);
                if !held {
                    self.trade_mark((55, 338), 11);
                }
            }
            (Driver::Cga, false) => {
                self.sprite((32, 160), LOGO, Mix::Copy);
                self.trade_mark((57, 176), 3);
            }
            (Driver::Cga, true) => {
                self.reset_lines();
                self.surface.bar((32, 160), (55, 183), 0);
                self.surface.rectangle((32, 160), (55, 183), 1, Mix::Copy);
                self.sprite((36, 164), Object::WARP_KEY, Mix::Copy);
                self.surface.bar((57, 176), (67, 179), 0);
            }
        }
    }
}
