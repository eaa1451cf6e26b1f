//! Lines, one pixel wide.

use crate::{Mix, Point, Surface};

impl Surface {
    /// `Line`. Both ends are included.
    pub fn line(&mut self, from: Point, to: Point, colour: u8, mix: Mix) {
        let (from, to) = if from.1 <= to.1 { (from, to) } else { (to, from) };
        let (dx, dy, step_x) = ((to.0 - from.0).abs(), to.1 - from.1, (to.0 - from.0).signum());
        let (long, short, straight) = if dx >= dy { (dx, dy, (step_x, 0)) } else { (dy, dx, (0, 1)) };
        let (mut at, mut error) = (from, 2 * short - long);
        for _ in 0..=long {
            self.mix_pixel(at, colour, mix);
            let step = if error >= 0 { (step_x, 1) } else { straight };
            error += 2 * if error >= 0 { short - long } else { short };
            at = (at.0 + step.0, at.1 + step.1);
        }
    }

    /// `Rectangle`: four lines, so with XOR the corners cancel.
    pub fn rectangle(&mut self, a: Point, b: Point, colour: u8, mix: Mix) {
        for side in [a, (b.0, a.1), b, (a.0, b.1), a].windows(2) {
            self.line(side[0], side[1], colour, mix);
        }
    }
}
