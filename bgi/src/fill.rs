//! Filled shapes: bars and polygons.

use crate::line::scale;
use crate::{Driver, Mix, Point, Surface};

/// A fill pattern of 8x8 pixels, aligned to the page. Set bits take the fill colour, the others colour 0.
pub type FillPattern = [u8; 8];

impl Surface {
    /// `Bar` with a solid fill. Both corners are included.
    pub fn bar(&mut self, a: Point, b: Point, colour: u8) {
        self.patterned_bar(a, b, colour, &[0xFF; 8]);
    }

    /// `Bar` after `SetFillPattern`. Graph draws it only if its diagonal from `a` to `b` touches the page.
    pub fn patterned_bar(&mut self, a: Point, b: Point, colour: u8, pattern: &FillPattern) {
        if self.clip(a, b).is_none() {
            return;
        }
        let colour = self.driver().ink(colour);
        // On CGA a row of the pattern fills two bytes of video memory, four pixels each. The driver swaps them, which
        // shifts the pattern by four pixels.
        let shift = match self.driver() {
            Driver::Ega => 0,
            Driver::Cga => 4,
        };
        let (left, right) = (a.0.min(b.0).max(0) as usize, a.0.max(b.0).min(self.width() - 1) as usize);
        for y in a.1.min(b.1).max(0)..=a.1.max(b.1).min(self.height() - 1) {
            let bits = pattern[y as usize % 8].rotate_left(shift + left as u32);
            let tile: [u8; 8] = std::array::from_fn(|x| if bits << x & 0x80 == 0 { 0 } else { colour });
            for run in self.row_mut(y)[left..=right].chunks_mut(8) {
                run.copy_from_slice(&tile[..run.len()]);
            }
        }
    }

    /// `FillPoly` with a solid fill, by the even-odd rule. `mix` applies only to the outline. If `outline` is colour 0,
    /// no outline is drawn.
    ///
    /// The last corner may repeat the first; no other may.
    pub fn fill_polygon(&mut self, corners: &[Point], fill: u8, outline: u8, mix: Mix) {
        let edges = || corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
        let rows = || corners.iter().map(|corner| corner.1);
        for y in rows().min().unwrap_or(0)..rows().max().unwrap_or(0) {
            let mut crossings: Vec<i32> = edges()
                .map(|(a, b)| if a.1 < b.1 { (a, b) } else { (b, a) })
                .filter(|(top, bottom)| (top.1..bottom.1).contains(&y))
                .map(|(top, bottom)| top.0 + scale(y - top.1, bottom.0 - top.0, bottom.1 - top.1))
                .collect();
            crossings.sort_unstable();
            for span in crossings.chunks_exact(2) {
                self.bar((span[0], y), (span[1], y), fill);
            }
        }
        if outline != 0 {
            edges().for_each(|(from, to)| self.line(from, to, outline, mix));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_fixed_to_the_page_and_half_a_tile_further_on_cga() {
        for (driver, lit) in [(Driver::Ega, [8, 16]), (Driver::Cga, [4, 12])] {
            let mut surface = Surface::new(driver);
            surface.patterned_bar((3, 0), (17, 0), 2, &[0x80; 8]);
            assert_eq!((0..20).filter(|&x| surface.pixel((x, 0)) == 2).collect::<Vec<_>>(), lit);
        }
    }

    #[test]
    fn only_the_outline_reaches_a_polygons_last_row() {
        let square = [(1, 1), (4, 1), (4, 4), (1, 4)];
        for (outline, last_row) in [(0, 9), (5, 5)] {
            let mut surface = Surface::new(Driver::Ega);
            surface.bar((0, 0), (9, 9), 9);
            surface.fill_polygon(&square, 7, outline, Mix::Copy);
            assert_eq!((surface.pixel((2, 3)), surface.pixel((2, 4))), (7, last_row));
        }
    }
}
