//! The game's name, in round strokes.

use bgi::Point;

use super::canvas::Canvas;
use crate::assets::Ink;

/// The middle line of a stroke. The letters stand on row 0.
#[derive(Clone, Copy)]
enum Stroke {
    /// From its top or left end to the other.
    Straight(Point, Point),
    /// The part of a circle, given by its centre and radius, for whose offsets from the centre the test holds.
    Arc(Point, i32, fn(i32, i32) -> bool),
}

use Stroke::{Arc, Straight};

const WHOLE: fn(i32, i32) -> bool = |_, _| true;
const UPPER_HALF: fn(i32, i32) -> bool = |_, y| y <= 0;
const G: &[Stroke] = &[
    Arc((15, -15), 15, |x, y| y >= 0 || 11 * x <= -10 * y),
    Straight((18, -15), (30, -15)),
    Straight((25, -26), (25, -26)),
];
const O: &[Stroke] = &[Arc((9, -9), 9, WHOLE)];
const D: &[Stroke] = &[Arc((9, -9), 9, WHOLE), Straight((18, -30), (18, 0))];
const M: &[Stroke] = &[
    Straight((0, -18), (0, 0)),
    Arc((6, -12), 6, UPPER_HALF),
    Straight((12, -12), (12, 0)),
    Arc((18, -12), 6, UPPER_HALF),
    Straight((24, -12), (24, 0)),
];
/// Each letter with its left edge.
const NAME: [(i32, &[Stroke]); 6] = [(0, G), (39, O), (66, D), (94, M), (127, O), (154, M)];
const WIDTH: i32 = 178;
/// Each coat of paint: how far down it is moved, its width in half units, and its colour.
const COATS: [(i32, i32, Ink); 4] =
    [(1, 18, Ink::OUTLINE), (2, 12, Ink::of(b'm')), (0, 12, Ink::GOLD), (-1, 3, Ink::of(b'Y'))];

pub(super) fn draw(canvas: &mut Canvas, (middle, base): Point) {
    for (drop, width, ink) in COATS {
        for (left, strokes) in NAME {
            let origin = (middle - WIDTH / 2 + left, base + drop);
            strokes.iter().for_each(|&stroke| paint(canvas, origin, stroke, width, ink));
        }
    }
}

fn paint(canvas: &mut Canvas, (left, top): Point, stroke: Stroke, width: i32, ink: Ink) {
    let (from, to) = match stroke {
        Straight(from, to) => (from, to),
        Arc((x, y), radius, _) => ((x - radius, y - radius), (x + radius, y + radius)),
    };
    let (origin, scale) = (canvas.pixel((left, top)), canvas.scale());
    let pixels = |from: i32, to: i32| (from - width / 4 - 1) * scale..(to + width / 4 + 1) * scale;
    for (column, row) in pixels(from.1, to.1).flat_map(|row| pixels(from.0, to.0).map(move |it| (it, row))) {
        // The middle of the pixel in quarter units, in which `width` is the distance to the stroke's edge.
        let [x, y] = [column, row].map(|pixel| (4 * pixel + 2) / scale);
        let is_inside = match stroke {
            Straight(..) => {
                let (dx, dy) = (x - x.clamp(4 * from.0, 4 * to.0), y - y.clamp(4 * from.1, 4 * to.1));
                dx * dx + dy * dy <= width * width
            }
            Arc(centre, radius, is_drawn) => {
                let (dx, dy) = (x - 4 * centre.0, y - 4 * centre.1);
                let ring = (4 * radius - width).pow(2)..=(4 * radius + width).pow(2);
                is_drawn(dx, dy) && ring.contains(&(dx * dx + dy * dy))
            }
        };
        if is_inside {
            canvas.dot((origin.0 + column, origin.1 + row), ink);
        }
    }
}
