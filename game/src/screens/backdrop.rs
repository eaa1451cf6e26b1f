//! The background around the playfield, with the large wand at its foot, and the title screen.

use bgi::{Driver, FillPattern, Mix, Point};

use super::{BOTTOM_CENTRE, CENTRE, Display, TOP_CENTRE, TOP_LEFT, TOP_RIGHT};
use crate::Object;
use crate::assets::{DATA, ImageAddress};

const TEXT: u16 = 0x1124;
const COPYRIGHT: ImageAddress = (TEXT, 0x007F);
const AUTHOR: ImageAddress = (DATA, 0x28CC);
const WELCOME: ImageAddress = (TEXT, 0x0097);
const VERSION: ImageAddress = (TEXT, 0x00A2);
const NAME: ImageAddress = (TEXT, 0x00AE);
const ANY_KEY: ImageAddress = (TEXT, 0x0147);
const REGISTERED: ImageAddress = (TEXT, 0x0162);
const UNREGISTERED: ImageAddress = (TEXT, 0x017C);
/// Row, colour and text.
const CREDITS: [(i32, u8, ImageAddress); 10] = [
    (160, 7, (TEXT, 0x00B7)),
    (168, 15, AUTHOR),
    (184, 7, (TEXT, 0x00CC)),
    (192, 15, (TEXT, 0x00E1)),
    (200, 15, (TEXT, 0x00EF)),
    (216, 7, (TEXT, 0x0100)),
    (224, 15, (TEXT, 0x010D)),
    (240, 7, (TEXT, 0x0118)),
    (248, 15, (TEXT, 0x012B)),
    (256, 15, (TEXT, 0x0138)),
];

const CHEQUERS: FillPattern = [0xAA, 0x55, 0xAA, 0x55, 0xAA, 0x55, 0xAA, 0x55];
pub(super) const GREEN: u8 = 2;

/// The corners of the polygons of the wand's star, one polygon after another.
const EGA_STAR: ImageAddress = (DATA, 0x03F2);
/// For each polygon, its number of corners and its colour.
const EGA_FACETS: [(usize, u8); 12] = [
    (14, 0),
    (12, 6),
    (11, 7),
    (17, 15),
    (6, 14),
    (3, 14),
    (3, 14),
    (5, 14),
    (4, 14),
    (4, 14),
    (3, 14),
    (4, 14),
];
const CGA_STAR: ImageAddress = (DATA, 0x054A);
const CGA_FACETS: [(usize, u8); 1] = [(10, 3)];
/// The colours of the shaft's rows, from the top.
const SHAFT: [u8; 14] = [6, 12, 12, 6, 12, 6, 6, 6, 8, 6, 8, 8, 0, 8];
const SHAFT_END: Object = Object(32);

const FAIRY_CASTING: Object = Object(15);
const STUNNED_CRAB: Object = Object(37);
const THIRD_CRAB: Object = Object(39);
/// Which of the pictures of the wand's magic are shown, and where: a spark and a halo.
const TITLE_MAGIC: [(usize, Point); 2] = [(2, (219, 165)), (0, (323, 157))];
const TITLE_DIALOG: Point = (100, 126);
/// The little level on the title screen: each object, and the tiles that show it as column and row.
const TITLE_SCENE: [(Object, &[Point]); 10] = [
    (Object::BRICK, &[(0, 4), (1, 4), (2, 4), (6, 4), (9, 4), (8, 2), (6, 2), (1, 2), (0, 1)]),
    (Object::IRON_WALL, &[(3, 4), (4, 4), (5, 4), (7, 4), (8, 4), (3, 2)]),
    (Object::LADDER, &[(2, 2), (2, 3)]),
    (Object::IRON_LADDER, &[(9, 1), (9, 2), (9, 3), (4, 2), (4, 3), (7, 2), (7, 3)]),
    (Object::KEY, &[(0, 0)]),
    (Object::PENNY, &[(0, 2), (5, 3)]),
    (FAIRY_CASTING, &[(3, 1)]),
    (Object::CRAB, &[(1, 3)]),
    (THIRD_CRAB, &[(9, 0)]),
    (STUNNED_CRAB, &[(7, 1)]),
];

impl Display {
    /// Redraws the whole screen except the level. On CGA the wand's wood grain is random, and `coin` decides it.
    pub(crate) fn backdrop(&mut self, with_title: bool, coin: &mut dyn FnMut() -> bool) {
        let copyright = [COPYRIGHT, AUTHOR].map(|part| self.program.text(part)).concat();
        match self.driver() {
            Driver::Ega => {
                self.reset_lines();
                self.chequers((0, 0), (639, 349));
                self.outlined((319, 349), 7, |it, at, colour| it.text(at, BOTTOM_CENTRE, &copyright, colour));
                self.ega_wand();
                if with_title {
                    self.ega_title();
                    self.title_scene();
                }
            }
            Driver::Cga => {
                self.surface.clear();
                self.cga_wand(coin);
                if with_title {
                    self.label((278, 105), TOP_RIGHT, VERSION, 3);
                    self.gothic(6, (159, 80), CENTRE, NAME, 3, Mix::Copy);
                    self.trade_mark((279, 100), 3);
                }
                self.text((159, 200), BOTTOM_CENTRE, &copyright, 1);
                if self.registered {
                    self.label((159, 0), TOP_CENTRE, REGISTERED, 1);
                } else if with_title {
                    self.label((159, 0), TOP_CENTRE, UNREGISTERED, 2);
                }
            }
        }
    }

    fn chequers(&mut self, a: Point, b: Point) {
        self.surface.patterned_bar(a, b, GREEN, &CHEQUERS);
    }

    /// The title screen's box reaches three rows below the playfield.
    pub(super) fn erase_title_dialog(&mut self) {
        self.chequers((TITLE_DIALOG.0, 297), (433, 299));
    }

    fn star(&mut self, corners: ImageAddress, facets: &[(usize, u8)]) {
        let mut corners =
            self.program.word_pairs(corners).map(|(x, y)| ((x as i16).into(), (y as i16).into()));
        for &(count, colour) in facets {
            let polygon: Vec<_> = corners.by_ref().take(count).collect();
            self.surface.fill_polygon(&polygon, colour, colour, self.line_mix);
        }
    }

    fn ega_wand(&mut self) {
        self.surface.bar((8, 312), (600, 328), 0);
        for (y, colour) in (313..).zip(SHAFT) {
            self.surface.bar((9, y), (599, y), colour);
        }
        self.star(EGA_STAR, &EGA_FACETS);
        self.surface.put_pixel((617, 307), 14);
        self.sprite((573, 309), SHAFT_END, Mix::Copy);
        for (at, colour) in [((572, 312), 0), ((639, 326), 6), ((571, 335), 7)] {
            self.surface.put_pixel(at, colour);
        }
    }

    fn cga_wand(&mut self, coin: &mut dyn FnMut() -> bool) {
        self.surface.bar((4, 181), (300, 190), 2);
        for x in (4..300).step_by(8) {
            for y in [182, 185, 188] {
                let (from, to) = ((x, y + i32::from(coin())), (x + 9, y + i32::from(coin())));
                self.surface.line(from, to, 0, self.line_mix);
            }
        }
        self.star(CGA_STAR, &CGA_FACETS);
    }

    fn ega_title(&mut self) {
        self.outlined_label((109, 26), TOP_LEFT, WELCOME, 15);
        self.outlined_label((534, 105), TOP_RIGHT, VERSION, 15);
        self.outlined((538, 99), 15, Self::trade_mark);
        self.outlined_gothic(9, (319, 60), CENTRE, NAME, 15);
        for (y, colour, text) in CREDITS {
            self.outlined_label((532, y), TOP_CENTRE, text, colour);
        }
    }

    fn title_scene(&mut self) {
        self.dialog_frame(TITLE_DIALOG);
        for (object, tiles) in TITLE_SCENE {
            for (column, row) in tiles {
                self.sprite((107 + 32 * column, 133 + 32 * row), object, Mix::Copy);
            }
        }
        for (picture, at) in TITLE_MAGIC {
            self.art.wand.get(picture).inspect(|image| self.surface.put_image(at, image, Mix::Or));
        }
        for (left, y, colour) in [(234, 168, 14), (235, 167, 6), (234, 169, 6)] {
            self.surface.bar((left, y), (330, y), colour);
        }
        self.outlined_label((267, 277), CENTRE, ANY_KEY, 12);
    }

    /// The letters TM, in lines.
    pub(super) fn trade_mark(&mut self, (x, y): Point, colour: u8) {
        let t = [((0, 0), (4, 0)), ((2, 1), (2, 3))];
        let m = [((6, 0), (6, 3)), ((7, 1), (8, 2)), ((9, 1), (10, 0)), ((10, 1), (10, 3))];
        for (from, to) in t.into_iter().chain(m) {
            self.surface.line((x + from.0, y + from.1), (x + to.0, y + to.1), colour, Mix::Copy);
        }
    }
}
