//! Scales frames to the window's size and keeps them sharp: a window pixel is blended only if it straddles two
//! pixels of the frame. It works on memory alone.

use godmom_core::media::Picture;

/// The fixed-point value of a blending share of 1.
const WHOLE: u32 = 256;

/// The window's pixels, kept so that only the rows that change are scaled again.
#[derive(Default)]
pub(super) struct Scaler {
    pixels: Vec<u32>,
    size: (usize, usize),
    areas: Vec<Area>,
    shown: Vec<Picture>,
}

impl Scaler {
    /// Draws `panels` side by side into `window`, which has this width and height. If it `has_last_draw`, only the rows
    /// that change are written.
    pub fn draw(
        &mut self,
        panels: &[Picture],
        size: (usize, usize),
        window: &mut [u32],
        has_last_draw: bool,
    ) {
        let is_new = size != self.size || panels.len() != self.areas.len();
        if is_new {
            let (pixels, areas) = (vec![0; size.0 * size.1], layout(panels.len(), size));
            *self = Scaler { pixels, size, areas, shown: Vec::new() };
        }
        let mut changed = vec![is_new || !has_last_draw; size.1];
        for (index, (panel, area)) in panels.iter().zip(&self.areas).enumerate() {
            for row in draw(panel, self.shown.get(index), *area, &mut self.pixels, size.0) {
                changed[row] = true;
            }
        }
        self.shown = panels.to_vec();
        let rows = window.chunks_mut(size.0).zip(self.pixels.chunks(size.0)).zip(changed);
        rows.filter(|(_, changed)| *changed).for_each(|((row, new), _)| row.copy_from_slice(new));
    }

    /// The pixel of the first panel that is nearest to a point of the window.
    pub fn pixel_at(&self, x: f64, y: f64) -> Option<(u16, u16)> {
        let (area, frame) = self.areas.first().zip(self.shown.first())?;
        let pixel = |at: f64, start: usize, length: usize, pixels: usize| {
            Some(((at as usize).saturating_sub(start) * pixels).checked_div(length)?.min(pixels - 1) as u16)
        };
        pixel(x, area.left, area.width, frame.width).zip(pixel(y, area.top, area.height, frame.height))
    }
}

/// A rectangle of the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Area {
    left: usize,
    top: usize,
    width: usize,
    height: usize,
}

/// The largest 4:3 areas that fit side by side, centred.
fn layout(count: usize, (width, height): (usize, usize)) -> Vec<Area> {
    let panel_width = (width / count.max(1)).min(height * 4 / 3);
    let panel_height = panel_width * 3 / 4;
    let (left, top) = ((width - panel_width * count) / 2, (height - panel_height) / 2);
    (0..count)
        .map(|i| Area { left: left + i * panel_width, top, width: panel_width, height: panel_height })
        .collect()
}

/// For scaling `from` pixels to `to` pixels. Each output pixel gets the index of the first input pixel under it,
/// and the share of it that the next input pixel covers.
fn taps(from: usize, to: usize) -> Vec<(usize, u32)> {
    let tap = |index: usize| {
        let first = index * from / to;
        let overhang = ((index + 1) * from).saturating_sub((first + 1) * to);
        (first, (overhang * WHOLE as usize / from) as u32)
    };
    (0..to).map(tap).collect()
}

fn blend(a: u32, b: u32, share: u32) -> u32 {
    let mix = |mask: u32| (((a & mask) * (WHOLE - share) + (b & mask) * share) / WHOLE) & mask;
    mix(0xFF_00_FF) | mix(0x00_FF_00)
}

/// Draws the rows of `picture` that differ from `shown` into `area` of a canvas `pitch` pixels wide. Returns the
/// rows of the canvas that it drew.
fn draw(
    picture: &Picture,
    shown: Option<&Picture>,
    area: Area,
    canvas: &mut [u32],
    pitch: usize,
) -> Vec<usize> {
    let rows: Vec<&[u32]> = picture.pixels.chunks(picture.width).collect();
    let changed: Vec<bool> = match shown
        .filter(|shown| (shown.width, shown.height) == (picture.width, picture.height))
    {
        Some(shown) => shown.pixels.chunks(shown.width).zip(&rows).map(|(old, new)| old != *new).collect(),
        None => vec![true; picture.height],
    };
    let columns = taps(picture.width, area.width);
    let (mut line, mut drawn) = (vec![0; picture.width + 1], Vec::new());
    for (y, (upper, share)) in taps(picture.height, area.height).into_iter().enumerate() {
        let lower = upper + usize::from(share > 0);
        if !changed[upper] && !changed[lower] {
            continue;
        }
        for (pixel, (a, b)) in line.iter_mut().zip(rows[upper].iter().zip(rows[lower])) {
            *pixel = blend(*a, *b, share);
        }
        let target = &mut canvas[(area.top + y) * pitch + area.left..][..area.width];
        for (pixel, &(x, share)) in target.iter_mut().zip(&columns) {
            *pixel = blend(line[x], line[x + 1], share);
        }
        drawn.push(area.top + y);
    }
    drawn
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_straddling_pixel_is_blended() {
        let picture = Picture { width: 2, height: 1, pixels: vec![0x00_00_00, 0xFF_FF_FF] };
        let mut canvas = [1; 5];
        draw(&picture, None, Area { left: 0, top: 0, width: 5, height: 1 }, &mut canvas, 5);
        assert_eq!(canvas, [0, 0, 0x7F_7F_7F, 0xFF_FF_FF, 0xFF_FF_FF]);
    }

    #[test]
    fn the_pointer_finds_the_nearest_pixel() {
        let mut canvas = Scaler::default();
        assert_eq!(canvas.pixel_at(0.0, 0.0), None);
        canvas.draw(&[Picture::filled(640, 350, 0)], (1000, 300), &mut vec![0; 1000 * 300], false);
        let found = [(500.0, 150.0), (-5.0, -5.0), (999.0, 400.0)].map(|(x, y)| canvas.pixel_at(x, y));
        assert_eq!(found, [(320, 175), (0, 0), (639, 349)].map(Some));
    }

    #[test]
    fn a_window_gets_only_the_changed_rows_if_it_has_the_others() {
        let picture = |middle| [Picture { width: 1, height: 3, pixels: vec![1, middle, 3] }];
        let (mut scaler, mut window) = (Scaler::default(), [9; 12]);
        let mut rows_after = |middle, has_last_draw| {
            window.fill(9);
            scaler.draw(&picture(middle), (4, 3), &mut window, has_last_draw);
            [window[0], window[4], window[8]]
        };
        assert_eq!(
            [rows_after(2, true), rows_after(5, true), rows_after(5, false)],
            [[1, 2, 3], [9, 5, 9], [1, 5, 3]]
        );
    }

    #[test]
    fn panels_keep_their_shape_in_any_window() {
        assert_eq!(layout(1, (1000, 300)), [Area { left: 300, top: 0, width: 400, height: 300 }]);
        assert_eq!(layout(3, (1200, 900))[2], Area { left: 800, top: 300, width: 400, height: 300 });
    }
}
