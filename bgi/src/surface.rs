//! A screen page, its single pixels, and images on it.

use crate::{Driver, Image};

/// A pixel's column and row, from the top left corner.
pub type Point = (i32, i32);

/// How new pixels combine with those already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Mix {
    Copy,
    Xor,
    Or,
}

/// One page of video memory, a byte to a pixel.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Surface {
    driver: Driver,
    #[serde(with = "serde_bytes")]
    pixels: Vec<u8>,
}

impl Surface {
    /// A page in colour 0.
    pub fn new(driver: Driver) -> Self {
        let (width, height) = driver.size();
        Self { driver, pixels: vec![0; (width * height) as usize] }
    }

    pub fn driver(&self) -> Driver {
        self.driver
    }

    pub fn width(&self) -> i32 {
        self.driver.size().0
    }

    pub fn height(&self) -> i32 {
        self.driver.size().1
    }

    /// Colour numbers, row by row from the top.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// `ClearDevice`.
    pub fn clear(&mut self) {
        self.pixels.fill(0);
    }

    fn index(&self, (x, y): Point) -> Option<usize> {
        ((0..self.width()).contains(&x) && (0..self.height()).contains(&y))
            .then(|| (y * self.width() + x) as usize)
    }

    /// `GetPixel`; 0 off the page.
    pub fn pixel(&self, at: Point) -> u8 {
        self.index(at).map_or(0, |index| self.pixels[index])
    }

    /// `PutPixel`.
    pub fn put_pixel(&mut self, at: Point, colour: u8) {
        self.mix_pixel(at, colour, Mix::Copy);
    }

    pub(crate) fn mix_pixel(&mut self, at: Point, colour: u8, mix: Mix) {
        if let Some(index) = self.index(at) {
            mix_row(&mut self.pixels[index..=index], &[colour & self.driver.max_colour()], mix);
        }
    }

    /// The pixels of row `y`, which is on the page.
    pub(crate) fn row_mut(&mut self, y: i32) -> &mut [u8] {
        let width = self.width() as usize;
        &mut self.pixels[y as usize * width..][..width]
    }

    /// `GetImage`. Both corners are included.
    pub fn get_image(&self, a: Point, b: Point) -> Image {
        let (left, top) = (a.0.min(b.0), a.1.min(b.1));
        let (width, height) = (a.0.abs_diff(b.0) as usize + 1, a.1.abs_diff(b.1) as usize + 1);
        Image::from_fn(width, height, |x, y| self.pixel((left + x as i32, top + y as i32)))
    }

    /// `PutImage`. Graph clips an image at the bottom edge only: one that crosses another edge is not drawn.
    pub fn put_image(&mut self, (x, y): Point, image: &Image, mix: Mix) {
        let (Some(start), true) = (self.index((x, y)), x + image.width() as i32 <= self.width()) else {
            return;
        };
        let width = self.width() as usize;
        for (target, row) in self.pixels[start..].chunks_mut(width).zip(image.rows()) {
            mix_row(&mut target[..row.len()], row, mix);
        }
    }
}

fn mix_row(target: &mut [u8], source: &[u8], mix: Mix) {
    match mix {
        Mix::Copy => target.copy_from_slice(source),
        Mix::Xor => target.iter_mut().zip(source).for_each(|(old, new)| *old ^= new),
        Mix::Or => target.iter_mut().zip(source).for_each(|(old, new)| *old |= new),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_clipped_at_the_bottom_and_dropped_at_other_edges() {
        let image = Image::from_fn(4, 4, |_, _| 1);
        for (at, drawn) in [((316, 0), 16), ((0, 198), 8), ((317, 0), 0), ((-1, 0), 0), ((0, -1), 0)] {
            let mut surface = Surface::new(Driver::Cga);
            surface.put_image(at, &image, Mix::Or);
            assert_eq!(surface.pixels().iter().filter(|&&colour| colour == 1).count(), drawn, "at {at:?}");
        }
    }
}
