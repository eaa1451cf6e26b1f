//! Everything on the screen but the playfield. These modules only draw; `flow` decides when.

mod backdrop;
mod banner;
mod boss;
mod dialog;
mod ending;
mod page;
mod status;
mod wrap;

use bgi::{Driver, FontError, Horizontal, Justify, Mix, Point, SmallFont, StrokeFont, Surface, Vertical};

use crate::assets::{Attached, ImageAddress, LoadImage};
use crate::rules::Event;
use crate::{Art, Object, Options, Playfield, palette};
pub(crate) use banner::Farewell;
pub use banner::Question;
pub(crate) use boss::{Boss, BossExit};
pub(crate) use dialog::{Book, MenuItem, Setting};
pub(crate) use ending::Dancer;
pub(crate) use status::StatusCounter;

const TOP_LEFT: Justify = (Horizontal::Left, Vertical::Top);
const TOP_CENTRE: Justify = (Horizontal::Centre, Vertical::Top);
const TOP_RIGHT: Justify = (Horizontal::Right, Vertical::Top);
const CENTRE: Justify = (Horizontal::Centre, Vertical::Centre);
const BOTTOM_CENTRE: Justify = (Horizontal::Centre, Vertical::Bottom);

/// The Borland files that are linked into the game.
const EGA_DRIVER: ImageAddress = (0x0360, 0x30EA);
const CGA_DRIVER: ImageAddress = (0x0360, 0x187D);
const GOTHIC_FONT: ImageAddress = (0x0149, 0x0000);

/// On EGA, what a banner or dialog hides is kept in blocks of this size.
const BLOCK: Point = (33, 29);
/// On CGA the dialog box has no frame and never moves.
const CGA_DIALOG: Point = (7, 17);

/// The screen, in its mode's own pixels.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    pub width: usize,
    pub height: usize,
    /// Indices into `palette`, row by row from the top.
    pub pixels: &'a [u8],
    pub palette: &'a [[u8; 3]],
}

/// The game's graphics screen, with what is needed to draw on it.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Display {
    surface: Surface,
    #[serde(skip)]
    art: Attached<Art>,
    #[serde(skip)]
    program: LoadImage,
    #[serde(skip)]
    fonts: Attached<(SmallFont, StrokeFont)>,
    messy: bool,
    registered: bool,
    /// The top left corner of the dialog box's inside.
    dialog: Point,
    /// How lines are drawn. In the original a beam leaves Borland's Graph unit in XOR mode until something resets
    /// it, and a backdrop that is drawn meanwhile on CGA comes out differently.
    line_mix: Mix,
    /// What [`Display::uncover`] will put back.
    covered: Vec<(Point, bgi::Image)>,
}

impl Display {
    /// A blank screen. Nothing can be drawn on it before [`Display::attach`].
    pub(crate) fn new(driver: Driver, options: &Options) -> Self {
        Self {
            surface: Surface::new(driver),
            art: Attached::default(),
            program: LoadImage::default(),
            fonts: Attached::default(),
            messy: options.has("MESSY"),
            registered: options.registered,
            dialog: CGA_DIALOG,
            line_mix: Mix::Copy,
            covered: Vec::new(),
        }
    }

    /// Takes the pictures, and the texts and fonts from `program`.
    pub(crate) fn attach(
        &mut self,
        art: Art,
        program: &LoadImage,
        font: &[u8; 2048],
    ) -> Result<(), FontError> {
        let driver = self.driver();
        let driver_file = program.bytes(if driver == Driver::Ega { EGA_DRIVER } else { CGA_DRIVER });
        let fonts =
            (SmallFont::read(driver, driver_file, font)?, StrokeFont::read(program.bytes(GOTHIC_FONT))?);
        (self.art, self.program, self.fonts) = (Attached::new(art), program.clone(), Attached::new(fonts));
        Ok(())
    }

    pub(crate) fn driver(&self) -> Driver {
        self.surface.driver()
    }

    pub(crate) fn frame(&self) -> Frame<'_> {
        let (width, height) = (self.surface.width() as usize, self.surface.height() as usize);
        Frame { width, height, pixels: self.surface.pixels(), palette: palette(self.driver()) }
    }

    pub(crate) fn playfield(&mut self) -> Playfield<'_> {
        Playfield::new(&mut self.surface, &self.art, self.messy)
    }

    /// Shows what the rules have done, if it is on the playfield.
    pub(crate) fn draw(&mut self, event: Event) {
        if matches!(event, Event::Beam { .. }) {
            self.line_mix = Mix::Xor;
        }
        self.playfield().draw(event);
    }

    /// Makes lines be drawn by copying again.
    pub(crate) fn reset_lines(&mut self) {
        self.line_mix = Mix::Copy;
    }

    pub(crate) fn clear_playfield(&mut self) {
        let (a, b) = self.pick(((16, 9), (623, 296)), ((8, 8), (311, 151)));
        self.surface.bar(a, b, 0);
    }

    /// Returns the value for the adapter in use.
    fn pick<T>(&self, ega: T, cga: T) -> T {
        match self.driver() {
            Driver::Ega => ega,
            Driver::Cga => cga,
        }
    }

    fn sprite(&mut self, at: Point, object: Object, mix: Mix) {
        self.playfield().object(object, at, mix);
    }

    fn text(&mut self, at: Point, justify: Justify, text: &[u8], colour: u8) {
        self.surface.small_text(&self.fonts.0, at, justify, text, colour);
    }

    fn label(&mut self, at: Point, justify: Justify, text: ImageAddress, colour: u8) {
        self.surface.small_text(&self.fonts.0, at, justify, self.program.text(text), colour);
    }

    fn gothic(&mut self, size: usize, at: Point, justify: Justify, text: ImageAddress, colour: u8, mix: Mix) {
        self.surface.stroke_text((&self.fonts.1, size), at, justify, self.program.text(text), colour, mix);
    }

    /// Draws something with a black outline: first in black, one pixel off in each direction, then in `colour`.
    fn outlined(&mut self, (x, y): Point, colour: u8, draw: impl Fn(&mut Self, Point, u8)) {
        for index in 0..9 {
            draw(self, (x + index / 3 - 1, y + index % 3 - 1), 0);
        }
        draw(self, (x, y), colour);
    }

    fn outlined_label(&mut self, at: Point, justify: Justify, text: ImageAddress, colour: u8) {
        self.outlined(at, colour, |display, at, colour| display.label(at, justify, text, colour));
    }

    fn outlined_gothic(&mut self, size: usize, at: Point, justify: Justify, text: ImageAddress, colour: u8) {
        self.outlined(at, colour, |display, at, colour| {
            display.gothic(size, at, justify, text, colour, Mix::Copy)
        });
    }

    /// Remembers a rectangle of the screen that is about to be drawn over.
    fn cover(&mut self, a: Point, b: Point) {
        self.covered.push((a, self.surface.get_image(a, b)));
    }

    fn cover_blocks(&mut self, (x, y): Point, across: i32, down: i32) {
        self.cover((x, y), (x + across * BLOCK.0 - 1, y + down * BLOCK.1 - 1));
    }

    /// Puts back everything that has been covered.
    pub(crate) fn uncover(&mut self) {
        for (at, image) in self.covered.drain(..) {
            self.surface.put_image(at, &image, Mix::Copy);
        }
    }
}

#[cfg(test)]
impl LoadImage {
    /// A copy of the game with no words, and fonts with no glyphs.
    pub(crate) fn blank() -> Self {
        const BORLAND_FILE: &[u8] = b"PK\x08\x08\x1a\x07\x00+";
        let mut image = vec![0; 0x30000];
        for (segment, offset) in [EGA_DRIVER, CGA_DRIVER, GOTHIC_FONT] {
            let at = usize::from(segment) * 16 + usize::from(offset);
            image[at..][..BORLAND_FILE.len()].copy_from_slice(BORLAND_FILE);
        }
        Self::from_bytes(&image)
    }
}
