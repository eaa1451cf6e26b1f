//! Lines, one pixel wide, and Graph's way of clipping them.

use crate::{Driver, Mix, Point, Surface};

/// When a line is clipped near a corner of the page, rounding can move its end back and forth between two edges. If it
/// is still not inside after this many cuts, the line is not drawn.
const MOST_CUTS: usize = 16;

impl Surface {
    /// `Line`. Both ends are included.
    pub fn line(&mut self, from: Point, to: Point, colour: u8, mix: Mix) {
        let Some((from, to)) = self.clip(from, to) else { return };
        // Where two pixels are equally near the line, the one that Bresenham's algorithm picks depends on the end that
        // it starts from. The EGAVGA driver starts at the top, and the CGA driver at the left.
        let in_order = match self.driver() {
            Driver::Ega => from.1 <= to.1,
            Driver::Cga => from.0 < to.0,
        };
        let (mut at, to) = if in_order { (from, to) } else { (to, from) };
        let (dx, dy) = ((to.0 - at.0).abs(), (to.1 - at.1).abs());
        let diagonal = ((to.0 - at.0).signum(), (to.1 - at.1).signum());
        let (long, short, straight) =
            if dx >= dy { (dx, dy, (diagonal.0, 0)) } else { (dy, dx, (0, diagonal.1)) };
        let colour = self.driver().ink(colour);
        let mut error = 2 * short - long;
        for _ in 0..=long {
            self.mix_pixel(at, colour, mix);
            let (step, change) = if error >= 0 { (diagonal, short - long) } else { (straight, short) };
            at = (at.0 + step.0, at.1 + step.1);
            error += 2 * change;
        }
    }

    /// `Rectangle`: four lines, so with XOR the corners cancel.
    pub fn rectangle(&mut self, a: Point, b: Point, colour: u8, mix: Mix) {
        for side in [a, (b.0, a.1), b, (a.0, b.1), a].windows(2) {
            self.line(side[0], side[1], colour, mix);
        }
    }

    /// Cohen and Sutherland's clipping, in integers. The ends move to whole pixels before the line is drawn, so
    /// a clipped line is not quite a part of the whole one.
    pub(crate) fn clip(&self, mut from: Point, mut to: Point) -> Option<(Point, Point)> {
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        let nearest = |(x, y): Point| (x.clamp(0, self.width() - 1), y.clamp(0, self.height() - 1));
        let outside = |end: Point| ((end.0 - nearest(end).0).signum(), (end.1 - nearest(end).1).signum());
        for _ in 0..MOST_CUTS {
            let (a, b) = (outside(from), outside(to));
            if (a, b) == ((0, 0), (0, 0)) {
                return Some((from, to));
            }
            if a.0 * b.0 > 0 || a.1 * b.1 > 0 {
                return None;
            }
            let end = if a == (0, 0) { &mut to } else { &mut from };
            let edge = nearest(*end);
            *end = if dx == 0 || dy == 0 {
                edge
            } else if edge.0 != end.0 {
                (edge.0, end.1 + scale(edge.0 - end.0, dy, dx))
            } else {
                (end.0 + scale(edge.1 - end.1, dx, dy), edge.1)
            };
        }
        None
    }
}

/// `length * numerator / denominator`, rounded towards zero as IDIV does.
pub(crate) fn scale(length: i32, numerator: i32, denominator: i32) -> i32 {
    (i64::from(length) * i64::from(numerator) / i64::from(denominator)) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lit(driver: Driver, from: Point, to: Point) -> Vec<Point> {
        let mut surface = Surface::new(driver);
        surface.line(from, to, 1, Mix::Copy);
        (0..8).flat_map(|y| (0..8).map(move |x| (x, y))).filter(|&at| surface.pixel(at) == 1).collect()
    }

    #[test]
    fn the_drivers_break_a_tie_from_different_ends() {
        assert_eq!(lit(Driver::Ega, (0, 1), (2, 0)), [(2, 0), (0, 1), (1, 1)]);
        assert_eq!(lit(Driver::Cga, (0, 1), (2, 0)), [(1, 0), (2, 0), (0, 1)]);
    }

    #[test]
    fn a_line_is_cut_at_the_edge_before_it_is_drawn() {
        assert_eq!(lit(Driver::Ega, (-3, 0), (1, 1)), [(0, 0), (1, 1)]);
        assert_eq!(lit(Driver::Ega, (-9, 3), (3, -9)), []);
    }
}
