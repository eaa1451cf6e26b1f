//! The night behind everything: sky, stars, moon, hills and the ground.

use std::sync::OnceLock;

use bgi::{Driver, Point};

use super::canvas::{self, Canvas, PAGE_WIDTH};
use super::field::{FIELD, GROUND_LINE};
use crate::assets::Ink;

/// The signs of the sky's bands, from the top.
const BANDS: &[u8] = b".1234567";
const BAND_HEIGHT: i32 = 17;
const STARS: u32 = 70;
pub(super) const MOON: Point = (270, 42);
pub(super) const MOON_RADIUS: i32 = 19;
/// The towers of a far castle: the middle, half the width, and the height of the eaves.
const TOWERS: [(i32, i32, i32); 5] = [(38, 4, 104), (50, 6, 90), (62, 3, 99), (71, 4, 108), (54, 17, 122)];

/// A smooth wave between `-height` and `height`. It uses no floating point, so that it is the same on every host.
pub(super) fn wave(at: i32, period: i32, height: i32) -> i32 {
    let (half, phase) = (period / 2, at.rem_euclid(period));
    let arch = 4 * height * (phase % half) * (half - phase % half) / (half * half);
    if phase < half { arch } else { -arch }
}

/// Whether a pixel is in the crescent moon. `fine` is its place in half units of the page.
pub(super) fn is_moon(fine: Point) -> bool {
    let within =
        |(x, y): Point, radius: i32| (fine.0 - 2 * x).pow(2) + (fine.1 - 2 * y).pow(2) < 4 * radius * radius;
    within(MOON, MOON_RADIUS) && !within((MOON.0 - 9, MOON.1 - 5), MOON_RADIUS - 3)
}

fn is_castle((x, y): Point) -> bool {
    TOWERS.into_iter().any(|(middle, half, eaves)| {
        let (across, up) = ((x - 2 * middle).abs(), 2 * eaves - y);
        if up <= 0 { across < 2 * half } else { half < 10 && 5 * across + 2 * up < 10 * half + 10 }
    })
}

/// The sign of the colour at a place, in half units of the page.
fn sign((x, y): Point, (far_hill, near_hill): (i32, i32)) -> u8 {
    let grass = 2 * GROUND_LINE;
    match y {
        _ if y >= grass + 5 + wave(x, 16, 2) => b'k',
        _ if y >= grass + 2 => b'E',
        _ if y >= grass => b'e',
        _ if y >= near_hill => b'9',
        _ if y >= far_hill || is_castle((x, y)) => b'8',
        _ if is_moon((x, y)) => b'L',
        _ => {
            BANDS[((y + wave(x + 3 * y, 420, 5)) / (2 * BAND_HEIGHT)).clamp(0, BANDS.len() as i32 - 1)
                as usize]
        }
    }
}

/// A whole screen of the night.
pub(super) fn night(driver: Driver) -> &'static [u8] {
    static NIGHTS: [OnceLock<Vec<u8>>; 2] = [OnceLock::new(), OnceLock::new()];
    NIGHTS[usize::from(driver == Driver::Cga)].get_or_init(|| {
        let ((width, height), (_, top)) = (driver.size(), canvas::pixel(driver, (0, 0)));
        let step = 2 / canvas::scale(driver);
        let hills = |x| (262 + wave(x + 330, 500, 16) + wave(x, 170, 4), 288 + wave(x, 380, 10));
        let hills: Vec<_> = (0..width).map(|x| hills(x * step)).collect();
        let mut pixels = Vec::with_capacity((width * height) as usize);
        for y in 0..height {
            let ink = |(x, &hills)| Ink::of(sign((x * step, (y - top) * step), hills)).number(driver);
            pixels.extend((0..).zip(&hills).map(ink));
        }
        pixels
    })
}

/// The colour number of the night at each pixel of a level's picture.
pub(crate) fn sky_behind_level(driver: Driver) -> impl Fn(usize, usize) -> u8 {
    let (pixels, (left, top)) = (night(driver), canvas::pixel(driver, FIELD));
    move |x, y| pixels[(top as usize + y) * driver.size().0 as usize + left as usize + x]
}

/// Small stars, of which a few at a time are brighter.
pub(super) fn twinkle(canvas: &mut Canvas, ticks: u32) {
    for star in 0..canvas.pick(STARS, STARS / 3) {
        let hash = (star * star + 7 * star + 1).wrapping_mul(0x9E37_79B9);
        let at = ((hash >> 8) as i32 % PAGE_WIDTH, FIELD.1 + 3 + (hash >> 20) as i32 % 100);
        if is_moon((2 * at.0, 2 * at.1)) || is_castle((2 * at.0, 2 * at.1)) {
            continue;
        }
        if (ticks / 6 + star).is_multiple_of(12) {
            canvas.sparkle(at, 1, Ink::FAINT);
        } else {
            canvas.dot(canvas.pixel(at), Ink::FAINT);
        }
    }
}
