//! Video pages and planes, small enough for a terminal.

use anyhow::{Context, Result};
use dos::Machine;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use super::{HEADING, Lines, Viewport};
use crate::media::Picture;

const PLANES: u8 = 4;
/// From dark to bright, for output without colour.
const SHADES: &[u8] = b" .:-=+*#%@";

/// A page, or one plane of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VideoLayer {
    pub page: u8,
    pub plane: Option<u8>,
}

impl VideoLayer {
    pub fn picture(self, machine: &Machine) -> Result<Picture> {
        let frame = machine.page(self.page, self.plane);
        Ok((&frame.with_context(|| format!("this video mode has no {}", self.title()))?).into())
    }

    fn title(self) -> String {
        format!("page {}{}", self.page, self.plane.map(|plane| format!(" plane {plane}")).unwrap_or_default())
    }
}

pub fn draw(machine: &Machine, layer: Option<VideoLayer>, viewport: Viewport) -> Result<Lines> {
    let pictures = match layer {
        Some(layer) => vec![(layer, layer.picture(machine)?)],
        None => {
            let pages = [0, 1].map(|page| VideoLayer { page, plane: None });
            let planes = (0..PLANES).map(|plane| VideoLayer { page: 0, plane: Some(plane) });
            pages.into_iter().chain(planes).filter_map(|it| Some((it, it.picture(machine).ok()?))).collect()
        }
    };
    // A character is twice as high as it is wide, and a screen is 4:3.
    let width_for = |across: usize| {
        let rows = (viewport.height / pictures.len().div_ceil(across).max(1)).saturating_sub(1);
        (viewport.width / across).saturating_sub(1).min(rows * 8 / 3).max(1)
    };
    let across = (1..=pictures.len()).max_by_key(|across| width_for(*across)).unwrap_or(1);
    let width = width_for(across);
    let height = (width * 3).div_ceil(8);
    let mut lines = Lines::new();
    for band in pictures.chunks(across) {
        let top = lines.len();
        lines.resize(top + 1 + height, Line::default());
        for (layer, picture) in band {
            let title = Line::from(Span::styled(format!("{:width$.width$}", layer.title()), HEADING));
            let body = match viewport.has_colour {
                true => half_blocks(&shrink(picture, width, 2 * height)),
                false => shades(&shrink(picture, width, height)),
            };
            for (line, part) in lines[top..].iter_mut().zip([title].into_iter().chain(body)) {
                line.extend(part.spans.into_iter().chain([" ".into()]));
            }
        }
    }
    Ok(lines)
}

/// Scales a picture down, averaging the pixels that each new one covers.
fn shrink(picture: &Picture, width: usize, height: usize) -> Picture {
    let share = |index: usize, parts: usize, whole: usize| {
        let start = index * whole / parts;
        start..((index + 1) * whole / parts).max(start + 1)
    };
    let mean = |index: usize| {
        let (columns, rows) =
            (share(index % width, width, picture.width), share(index / width, height, picture.height));
        let (count, mut sums) = (columns.len() * rows.len(), [0; 4]);
        for pixel in rows.flat_map(|y| &picture.pixels[y * picture.width..][columns.clone()]) {
            sums.iter_mut().zip(pixel.to_be_bytes()).for_each(|(sum, part)| *sum += usize::from(part));
        }
        u32::from_be_bytes(sums.map(|sum| (sum / count) as u8))
    };
    Picture { width, height, pixels: (0..width * height).map(mean).collect() }
}

/// Draws a picture with two pixels to a character, one above the other.
pub fn half_blocks(picture: &Picture) -> Lines {
    let line = |rows: &[u32]| {
        let (upper, lower) = rows.split_at(picture.width);
        let colour = |row: &[u32], x: usize| Color::from_u32(row.get(x).copied().unwrap_or(0));
        (0..picture.width)
            .map(|x| Span::styled("▀", Style::new().fg(colour(upper, x)).bg(colour(lower, x))))
            .collect()
    };
    picture.pixels.chunks(2 * picture.width).map(line).collect()
}

fn shades(picture: &Picture) -> Lines {
    let shade = |pixel: &u32| {
        let brightness = pixel.to_be_bytes().into_iter().max().map_or(0, usize::from);
        char::from(SHADES[(brightness * (SHADES.len() - 1)).div_ceil(u8::MAX.into())])
    };
    picture.pixels.chunks(picture.width).map(|row| row.iter().map(shade).collect::<String>().into()).collect()
}
