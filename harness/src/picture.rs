//! Frames in true colour, for files and for the window.

use std::path::Path;

use anyhow::Result;

use crate::host::files;
use crate::rewrite::Screen;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Picture {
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

impl Picture {
    pub fn side_by_side(panels: &[Picture]) -> Picture {
        const GAP: usize = 8;
        const BACKGROUND: u32 = 0x40_40_40;
        let width = panels.iter().map(|panel| panel.width + GAP).sum::<usize>().saturating_sub(GAP);
        let height = panels.iter().map(|panel| panel.height).max().unwrap_or(0);
        let mut pixels = vec![BACKGROUND; width * height];
        let mut left = 0;
        for panel in panels {
            for (target, row) in pixels.chunks_mut(width).zip(panel.pixels.chunks(panel.width)) {
                target[left..left + panel.width].copy_from_slice(row);
            }
            left += panel.width + GAP;
        }
        Picture { width, height, pixels }
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width.try_into()?, self.height.try_into()?);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgb())?;
        writer.finish()?;
        Ok(file)
    }

    /// Three bytes a pixel.
    pub fn rgb(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1)).collect()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        files::write(path, &self.to_png()?)
    }
}
