//! A frame that is being painted, with boxes, sparkles and masked pictures. Everything is clipped to the frame.

use bgi::{Driver, Image, Point};

use crate::assets::Ink;
use crate::{Art, Object};

pub(super) const PAGE_WIDTH: i32 = 320;
pub(super) const PAGE_HEIGHT: i32 = 175;
pub(super) const MIDDLE: i32 = PAGE_WIDTH / 2;
/// The side of a tile.
pub(super) const TILE: i32 = 16;

/// Left, top, width and height.
pub(super) type Rect = (i32, i32, i32, i32);

/// Pixels to a unit of the page.
pub(super) fn scale(driver: Driver) -> i32 {
    driver.size().0 / PAGE_WIDTH
}

/// The pixel of a point of the page. CGA's screen is taller than the page, which lies in its middle.
pub(super) fn pixel(driver: Driver, (x, y): Point) -> Point {
    let scale = scale(driver);
    (x * scale, y * scale + (driver.size().1 - PAGE_HEIGHT * scale) / 2)
}

pub(super) struct Canvas<'a> {
    pixels: Vec<u8>,
    pub(super) art: &'a Art,
    pub(super) font: &'a [u8; 2048],
}

impl<'a> Canvas<'a> {
    /// `pixels` are a whole screen of the art's adapter.
    pub(super) fn new(pixels: Vec<u8>, art: &'a Art, font: &'a [u8; 2048]) -> Self {
        Self { pixels, art, font }
    }

    pub(super) fn into_pixels(self) -> Vec<u8> {
        self.pixels
    }

    pub(super) fn scale(&self) -> i32 {
        scale(self.art.driver)
    }

    pub(super) fn pixel(&self, at: Point) -> Point {
        pixel(self.art.driver, at)
    }

    /// Returns the value for the adapter in use.
    pub(super) fn pick<T>(&self, ega: T, cga: T) -> T {
        match self.art.driver {
            Driver::Ega => ega,
            Driver::Cga => cga,
        }
    }

    /// Sets one pixel to a colour number.
    fn put(&mut self, (x, y): Point, number: u8) {
        let (width, height) = self.art.driver.size();
        if (0..width).contains(&x) && (0..height).contains(&y) {
            self.pixels[(y * width + x) as usize] = number;
        }
    }

    /// Sets one pixel, which is not in the page's units.
    pub(super) fn dot(&mut self, pixel: Point, ink: Ink) {
        self.put(pixel, ink.number(self.art.driver));
    }

    /// Darkens all that has been painted. It may be done once.
    pub(super) fn darken(&mut self) {
        let driver = self.art.driver;
        self.pixels.iter_mut().for_each(|number| *number = Ink::darker(*number, driver));
    }

    pub(super) fn fill(&mut self, rect: Rect, ink: Ink) {
        self.rounded(rect, 0, ink);
    }

    /// Fills a box whose corners are rounded with this radius.
    pub(super) fn rounded(&mut self, (x, y, width, height): Rect, radius: i32, ink: Ink) {
        let ((left, top), (right, bottom)) = (self.pixel((x, y)), self.pixel((x + width, y + height)));
        let (radius, driver) = (radius * self.scale(), self.art.driver);
        let (columns, rows) = driver.size();
        for row in top.max(0)..bottom.min(rows) {
            // In half pixels, so that the distance is from the middle of the row.
            let rise = (2 * (radius - (row - top).min(bottom - 1 - row)) - 1).max(0);
            let inset = radius - ((4 * radius * radius - rise * rise).isqrt() + 1) / 2;
            let [from, to] =
                [left + inset, right - inset].map(|x| (row * columns + x.clamp(0, columns)) as usize);
            self.pixels[from..to.max(from)].fill(ink.number(driver));
        }
    }

    /// A rounded box with an edge.
    pub(super) fn framed(&mut self, (x, y, width, height): Rect, radius: i32, edge: Ink, inside: Ink) {
        self.rounded((x, y, width, height), radius, edge);
        self.rounded((x + 1, y + 1, width - 2, height - 2), radius - 1, inside);
    }

    /// A star of four points.
    pub(super) fn sparkle(&mut self, at: Point, radius: i32, ink: Ink) {
        let ((x, y), radius) = (self.pixel(at), radius * self.scale());
        for dy in -radius..=radius {
            let reach = (radius + 1) / (dy.abs() + 1) - 1;
            (-reach..=reach).for_each(|dx| self.dot((x + dx, y + dy), ink));
        }
    }

    /// Draws the part of `image` that is `from` its corner and has this `size`, in pixels, leaving out colour 0.
    pub(super) fn part(&mut self, image: &Image, (left, top): Point, from: Point, size: Point) {
        let rows = image.pixels().chunks(image.width()).skip(from.1 as usize).take(size.1 as usize);
        for (y, row) in (top..).zip(rows) {
            let row = (left..).zip(row.iter().skip(from.0 as usize).take(size.0 as usize));
            row.filter(|&(_, &number)| number != 0).for_each(|(x, &number)| self.put((x, y), number));
        }
    }

    /// Draws `image` at `zoom` times its size. CGA has no colour for outlines, so there the pixels next to a picture
    /// are cleared to set it off from what is behind.
    pub(super) fn image(&mut self, image: &Image, at: Point, zoom: i32) {
        let ((left, top), width) = (self.pixel(at), image.width() as i32);
        let clearings: &[Point] = self.pick(&[], &[(-1, 0), (1, 0), (0, -1), (0, 1)]);
        for &(dx, dy) in clearings.iter().chain(&[(0, 0)]) {
            for (index, &number) in (0..).zip(image.pixels()).filter(|&(_, &number)| number != 0) {
                let (x, y) = (left + (index % width + dx) * zoom, top + (index / width + dy) * zoom);
                let number = if (dx, dy) == (0, 0) { number } else { 0 };
                (0..zoom * zoom).for_each(|part| self.put((x + part % zoom, y + part / zoom), number));
            }
        }
    }

    pub(super) fn object(&mut self, object: Object, at: Point) {
        self.large_object(object, at, 1);
    }

    pub(super) fn large_object(&mut self, object: Object, at: Point, zoom: i32) {
        if let Some(image) = self.art.objects.get(usize::from(object.0)) {
            self.image(image, at, zoom);
        }
    }
}
