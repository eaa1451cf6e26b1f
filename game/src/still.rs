//! Still pictures of levels and objects, for level pickers, editors and files.

use bgi::Image;

use crate::{Art, Frame, Level, Object, storybook};

impl Art {
    /// An object's picture with its palette, if there is such an object. Colour 0 is the background.
    pub fn object_picture(&self, object: Object) -> Option<Frame<'_>> {
        self.objects.get(usize::from(object.0)).map(|image| self.frame(image))
    }

    /// `image`, which is in this art's colours, with its palette.
    pub fn frame<'a>(&self, image: &'a Image) -> Frame<'a> {
        Frame {
            width: image.width(),
            height: image.height(),
            pixels: image.pixels(),
            palette: self.palette(),
        }
    }

    /// A level with all its tiles, including the door and the coin that play hides at first, in the colours of
    /// [`Art::palette`]. It has 608x288 pixels on EGA and 304x144 on CGA. A tile that is no object shows as a flash.
    pub fn level_picture(&self, level: &Level) -> Image {
        let side = self.tile_size();
        let sky = self.is_own.then(|| storybook::sky_behind_level(self.driver));
        Image::from_fn(Level::COLUMNS * side, Level::ROWS * side, |x, y| {
            let tile = usize::from(level.tile(x / side, y / side).0);
            let image = self.objects.get(tile).or(self.objects.get(usize::from(Object::FLASH.0)));
            let drawn = image.map_or(0, |image| middle_pixel(image, side, (x % side, y % side)));
            sky.as_ref().filter(|_| drawn == 0).map_or(drawn, |sky| sky(x, y))
        })
    }
}

/// A pixel of the square of this `side` in the middle of `image`. A smaller image is in the square's corner.
fn middle_pixel(image: &Image, side: usize, (x, y): (usize, usize)) -> u8 {
    let (x, y) = (x + image.width().saturating_sub(side) / 2, y + image.height().saturating_sub(side) / 2);
    if x < image.width() && y < image.height() { image.pixels()[y * image.width() + x] } else { 0 }
}
