//! The title screen, and the two scenes of the ending.

use bgi::Point;

use super::canvas::{Canvas, MIDDLE, PAGE_WIDTH, TILE};
use super::field::{GROUND_LINE, ray, sparks};
use super::sky::{MOON, MOON_RADIUS, is_moon, wave};
use super::{logo, words};
use crate::Object;
use crate::assets::Ink;
use crate::rules::{Pose, Side, Spell};

const STAR: Object = Object(31);
/// The right half of the heart that the stars make, from its dip to its point, as offsets from the page's middle.
const HEART: [Point; 11] = [
    (0, 38),
    (11, 23),
    (27, 15),
    (45, 16),
    (59, 28),
    (63, 46),
    (57, 64),
    (45, 79),
    (31, 92),
    (16, 103),
    (0, 114),
];
pub(crate) const STARS_TO_LIGHT: u8 = 2 * HEART.len() as u8 - 2;
/// Where a figure of twice the usual size stands on the ground.
const STANDING: i32 = GROUND_LINE - 2 * TILE;
const CAPTION_ROW: i32 = GROUND_LINE + 8;

/// Counts through `length` pictures, each of which lasts `ticks_each`.
fn cycle(ticks: u32, ticks_each: u32, length: u32) -> i32 {
    (ticks / ticks_each % length) as i32
}

fn crab(kind: usize, picture: i32) -> Object {
    Object(Object::CRAB_KINDS[kind].0 + picture as u8)
}

fn bright_moon(canvas: &mut Canvas) {
    let (corner, scale) = ((MOON.0 - MOON_RADIUS, MOON.1 - MOON_RADIUS), canvas.scale());
    let ((left, top), side) = (canvas.pixel(corner), 2 * MOON_RADIUS * scale);
    for (x, y) in (0..side * side).map(|index| (index % side, index / side)) {
        let fine = (2 * corner.0 + 2 * x / scale, 2 * corner.1 + 2 * y / scale);
        if is_moon(fine) {
            let is_rim = !is_moon((fine.0 + 3, fine.1 + 2));
            canvas.dot((left + x, top + y), if is_rim { Ink::of(b'Y') } else { Ink::CREAM });
        }
    }
}

/// The fairy shows her trick over and over: she turns a crab into a penny, and it changes back.
pub(super) fn title(canvas: &mut Canvas, ticks: u32, is_waiting: bool) {
    bright_moon(canvas);
    logo::draw(canvas, (MIDDLE - 14, 62));
    canvas.large_object(STAR, (22, 18 + wave(cycle(ticks, 2, 24), 24, 2)), 1);
    canvas.centred((MIDDLE, 80), words::TAGLINE.as_bytes(), Ink::PINK);

    let (left, right) = (Object::BRICK, Object::IRON_WALL);
    let scenery = [(0, 0, left), (1, 0, left), (2, 0, Object::LADDER), (2, 1, Object::LADDER), (0, 1, left)];
    let more = [(1, 1, left), (0, 2, Object::KEY), (1, 2, Object::PENNY), (17, 0, right), (18, 0, right)];
    let last = [(19, 0, right), (18, 1, Object::DOOR), (16, 0, Object::IRON_LADDER)];
    for (column, height, object) in scenery.into_iter().chain(more).chain(last) {
        canvas.object(object, (column * TILE, GROUND_LINE - (height + 1) * TILE));
    }

    let (time, fairy_x) = (cycle(ticks, 2, 56), 84);
    let (pose, crab_x) = match time {
        0..20 => (Pose::Walking(Side::Right, 1), 216 - 2 * time),
        20..26 => (Pose::Wand(Side::Right), 176),
        26..46 => (Pose::Walking(Side::Right, 1), 176),
        _ => (Pose::Walking(Side::Right, 1), 176 + 4 * (time - 46)),
    };
    let target = match time {
        21..24 => crab(0, 2),
        24..46 => Object::PENNY,
        _ => crab(0, time % 2),
    };
    canvas.large_object(target, (crab_x, STANDING), 2);
    if (21..24).contains(&time) {
        ray(canvas, Spell::Project, (fairy_x + 2 * TILE - 3, crab_x + 4), STANDING + 4);
    }
    if let 24..28 | 46..50 = time {
        sparks(canvas, (crab_x + TILE, STANDING + TILE), 5 + (time - 24) % 22, 2);
    }
    canvas.large_object(pose.picture(), (fairy_x, STANDING), 2);
    if is_waiting {
        canvas.centred((MIDDLE, CAPTION_ROW), words::ANY_KEY.as_bytes(), prompt_ink(ticks));
    }
}

/// A prompt changes between two colours, and is legible in both.
pub(super) fn prompt_ink(ticks: u32) -> Ink {
    if cycle(ticks, 12, 2) == 0 { Ink::TEAL } else { Ink::of(b'T') }
}

/// The middles of the stars in the order in which they are lit: round the heart from its dip.
fn star_places() -> impl Iterator<Item = Point> {
    let left_half = HEART[1..HEART.len() - 1].iter().rev().map(|&(x, y)| (-x, y));
    HEART.into_iter().chain(left_half).map(|(x, y)| (MIDDLE + x, y))
}

fn heart(canvas: &mut Canvas, ticks: u32, lit: u8) {
    for (index, (x, y)) in (0..).zip(star_places()) {
        if index < i32::from(lit) {
            let bob = wave(cycle(ticks, 2, 20) + 3 * index, 20, 1);
            canvas.object(STAR, (x - TILE / 2, y - TILE / 2 + bob));
        } else {
            canvas.sparkle((x, y), 2, Ink::FAINT);
        }
    }
}

pub(super) fn stars(canvas: &mut Canvas, ticks: u32, lit: u8) {
    bright_moon(canvas);
    heart(canvas, ticks, lit);
    let newest = star_places().nth(usize::from(lit).wrapping_sub(1)).filter(|_| lit < STARS_TO_LIGHT);
    if let Some(at) = newest {
        sparks(canvas, at, 4, 2);
    }
    let side = if newest.is_some_and(|(x, _)| x < MIDDLE) { Side::Left } else { Side::Right };
    let pose = if lit == 0 { Pose::Walking(side, 1) } else { Pose::Wand(side) };
    canvas.large_object(pose.picture(), (MIDDLE - TILE, STANDING), 2);
    let caption = if lit < STARS_TO_LIGHT { words::LIGHTING } else { words::ALL_LIT };
    if lit > 0 {
        canvas.centred((MIDDLE, CAPTION_ROW), caption.as_bytes(), Ink::CREAM);
    }
}

/// The fairy and the crabs dance under the stars, in a rain of sparkles.
pub(super) fn party(canvas: &mut Canvas, ticks: u32) {
    bright_moon(canvas);
    for index in 0..24 {
        let y = (index * 53 + cycle(ticks, 1, GROUND_LINE as u32)) % GROUND_LINE;
        let x = (index * 131 + 9) % PAGE_WIDTH + wave(y + 7 * index, 40, 3);
        canvas.sparkle((x, y), 1 + index % 2, [Ink::PINK, Ink::TEAL, Ink::GOLD][index as usize % 3]);
    }
    heart(canvas, ticks, STARS_TO_LIGHT);
    canvas.headline((MIDDLE, 50), words::THE_END.as_bytes(), Ink::GOLD);
    // A beat of the jig is nine ticks.
    let hop = |delay| wave(cycle(ticks, 1, 18) + delay, 18, 5).abs();
    let sway = wave(cycle(ticks, 1, 144), 144, 14);
    for (index, x) in [28, 84, 204, 260].into_iter().enumerate() {
        let at = (x + sway, STANDING - hop(4 * index as i32));
        canvas.large_object(crab(index % 3, cycle(ticks, 3, 2)), at, 2);
    }
    let poses = [Pose::Wand(Side::Right), Pose::Falling(true), Pose::Wand(Side::Left), Pose::Climbing(true)];
    let pose = poses[cycle(ticks, 9, 4) as usize];
    canvas.large_object(pose.picture(), (MIDDLE - TILE + sway, STANDING - hop(0)), 2);
    canvas.centred((MIDDLE, CAPTION_ROW), words::THANKS.as_bytes(), Ink::CREAM);
}
