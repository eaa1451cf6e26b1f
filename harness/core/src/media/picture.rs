//! Frames: with a palette as a video mode has them, and in true colour for files and windows.

use anyhow::Result;

/// x, y, width and height.
pub type Rect = [u16; 4];

/// A frame in the video mode's own pixels.
#[derive(Clone, Copy, Debug)]
pub struct Screen<'a> {
    pub width: usize,
    pub height: usize,
    /// Palette indices, row by row from the top.
    pub pixels: &'a [u8],
    /// Red, green and blue.
    pub palette: &'a [[u8; 3]],
}

/// A frame in true colour.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// `0x00RRGGBB`, row by row from the top.
    pub pixels: Vec<u32>,
}

impl<'a> From<&'a dos::Frame> for Screen<'a> {
    fn from(frame: &'a dos::Frame) -> Self {
        Screen { width: frame.width, height: frame.height, pixels: &frame.pixels, palette: &frame.palette }
    }
}

impl Screen<'_> {
    /// Whether `pixels` is not empty and has exactly `width * height` entries.
    #[doc(hidden)]
    pub fn is_whole(&self) -> bool {
        !self.pixels.is_empty() && self.width.checked_mul(self.height) == Some(self.pixels.len())
    }

    /// The palette as `0x00RRGGBB`. An index that it lacks is black.
    pub(crate) fn colours(&self) -> [u32; 256] {
        std::array::from_fn(|index| {
            self.palette.get(index).map_or(0, |&[r, g, b]| u32::from_be_bytes([0, r, g, b]))
        })
    }
}

impl<'a, S: Into<Screen<'a>>> From<S> for Picture {
    fn from(screen: S) -> Self {
        let screen = screen.into();
        let colours = screen.colours();
        let pixels = screen.pixels.iter().map(|index| colours[usize::from(*index)]).collect();
        Picture { width: screen.width, height: screen.height, pixels }
    }
}

/// A PNG file. `data` has an index into `palette` for each pixel or, without a palette, its red, green and blue.
pub fn encode_png(size: (usize, usize), palette: Option<&[[u8; 3]]>, data: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.0.try_into()?, size.1.try_into()?);
    encoder.set_color(if palette.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgb });
    palette.into_iter().for_each(|palette| encoder.set_palette(palette.as_flattened()));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(data)?;
    writer.finish()?;
    Ok(file)
}

impl Picture {
    pub fn filled(width: usize, height: usize, colour: u32) -> Picture {
        Picture { width, height, pixels: vec![colour; width * height] }
    }

    /// Copies `part` into this picture at the given position, clipped to its edges.
    pub fn paste(&mut self, part: &Picture, left: usize, top: usize) {
        for (target, row) in self.pixels.chunks_mut(self.width).skip(top).zip(part.pixels.chunks(part.width))
        {
            target.iter_mut().skip(left).zip(row).for_each(|(target, pixel)| *target = *pixel);
        }
    }

    pub fn side_by_side(panels: &[Picture]) -> Picture {
        const GAP: usize = 8;
        const BACKGROUND: u32 = 0x40_40_40;
        let width = panels.iter().map(|panel| panel.width + GAP).sum::<usize>().saturating_sub(GAP);
        let height = panels.iter().map(|panel| panel.height).max().unwrap_or(0);
        let mut whole = Picture::filled(width, height, BACKGROUND);
        let mut left = 0;
        for panel in panels {
            whole.paste(panel, left, 0);
            left += panel.width + GAP;
        }
        whole
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        encode_png((self.width, self.height), None, &self.rgb())
    }

    /// Whether [`Picture::to_png`] wrote this file, found by encoding its pixels again and comparing the bytes.
    /// Another program that saves the same pixels produces different bytes.
    pub fn is_own_png(file: &[u8]) -> bool {
        const MAX_BYTES: usize = 256 << 20;
        let encode_again = || {
            let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().ok()?;
            let is_rgb = reader.output_color_type() == (png::ColorType::Rgb, png::BitDepth::Eight);
            let mut rgb = vec![0; reader.output_buffer_size().filter(|size| is_rgb && *size <= MAX_BYTES)?];
            let frame = reader.next_frame(&mut rgb).ok()?;
            let pixels =
                rgb.as_chunks().0.iter().map(|&[r, g, b]| u32::from_be_bytes([0, r, g, b])).collect();
            Picture { width: frame.width as usize, height: frame.height as usize, pixels }.to_png().ok()
        };
        encode_again().is_some_and(|again| again == file)
    }

    /// The pixels as red, green and blue bytes.
    pub fn rgb(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1)).collect()
    }
}
