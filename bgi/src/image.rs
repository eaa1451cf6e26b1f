//! Rectangles of pixels, and the two layouts in which `GetImage` stores them.

use crate::Driver;

/// Two words: the width and the height, each less one.
const HEADER_BYTES: usize = 4;
const EGA_PLANES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    #[error("the image is cut off")]
    CutOff,
    #[error("an image of {width}x{height} pixels does not fit the screen")]
    TooLarge { width: usize, height: usize },
}

/// Colour numbers, a byte to a pixel. Never empty.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Image {
    width: usize,
    #[serde(with = "serde_bytes")]
    pixels: Vec<u8>,
}

impl Image {
    /// An image whose pixels are `colour(x, y)`. A size of 0 counts as 1.
    pub fn from_fn(width: usize, height: usize, mut colour: impl FnMut(usize, usize) -> u8) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        Self {
            width,
            pixels: (0..width * height).map(|index| colour(index % width, index / width)).collect(),
        }
    }

    /// Reads the image at the start of `bytes`.
    ///
    /// An EGA row holds planes 3, 2, 1 and 0 in turn; a CGA row holds two bits a pixel. In both, the leftmost
    /// pixel is in the highest bits. Bits past the end of a row are taken to be 0, as `GetImage` leaves them.
    pub fn decode(driver: Driver, bytes: &[u8]) -> Result<Self, ImageError> {
        let (header, rows) = bytes.split_first_chunk::<HEADER_BYTES>().ok_or(ImageError::CutOff)?;
        let [width, height] =
            [0, 2].map(|at| usize::from(u16::from_le_bytes([header[at], header[at + 1]])) + 1);
        if width as i32 > driver.size().0 || height as i32 > driver.size().1 {
            return Err(ImageError::TooLarge { width, height });
        }
        let stride = match driver {
            Driver::Ega => width.div_ceil(8) * EGA_PLANES,
            Driver::Cga => width.div_ceil(4),
        };
        let rows = rows.get(..stride * height).ok_or(ImageError::CutOff)?;
        Ok(Self::from_fn(width, height, |x, y| {
            let row = &rows[y * stride..][..stride];
            match driver {
                Driver::Ega => row
                    .chunks(stride / EGA_PLANES)
                    .fold(0, |colour, plane| colour << 1 | plane[x / 8] >> (7 - x % 8) & 1),
                Driver::Cga => row[x / 4] >> (6 - x % 4 * 2) & 3,
            }
        }))
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Colour numbers, row by row from the top.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.pixels.chunks(self.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_layouts_decode() {
        let ega = Image::decode(Driver::Ega, &[1, 0, 0, 0, 0x80, 0x40, 0x00, 0xC0]).unwrap();
        assert_eq!(ega.pixels(), [0b1001, 0b0101]);
        let cga = Image::decode(Driver::Cga, &[2, 0, 0, 0, 0b1101_1000]).unwrap();
        assert_eq!(cga.pixels(), [3, 1, 2]);
    }

    #[test]
    fn a_cut_off_or_oversized_image_is_refused() {
        assert_eq!(Image::decode(Driver::Ega, &[1, 0, 0, 0, 0x80]), Err(ImageError::CutOff));
        let too_wide = ImageError::TooLarge { width: 65536, height: 1 };
        assert_eq!(Image::decode(Driver::Cga, &[0xFF, 0xFF, 0, 0]), Err(too_wide));
    }
}
