//! Paints the whole screen from the state, where the DOS program redraws only what changed.

use super::world::{Position, QUARTERS, StepResult, World};
use crate::art::{Bitmap, SIZE, SPRITES, TILES, sprite, tile};
use crate::mazes::{COLUMNS, FLOOR, SPARK, WALL};

pub const WIDTH: usize = 320;
pub const HEIGHT: usize = 200;
/// The EGA's sixteen default colours, as red, green and blue.
pub const PALETTE: [[u8; 3]; 16] = [
    [0x00, 0x00, 0x00],
    [0x00, 0x00, 0xAA],
    [0x00, 0xAA, 0x00],
    [0x00, 0xAA, 0xAA],
    [0xAA, 0x00, 0x00],
    [0xAA, 0x00, 0xAA],
    [0xAA, 0x55, 0x00],
    [0xAA, 0xAA, 0xAA],
    [0x55, 0x55, 0x55],
    [0x55, 0x55, 0xFF],
    [0x55, 0xFF, 0x55],
    [0x55, 0xFF, 0xFF],
    [0xFF, 0x55, 0x55],
    [0xFF, 0x55, 0xFF],
    [0xFF, 0xFF, 0x55],
    [0xFF, 0xFF, 0xFF],
];

const TOP: usize = 4;
/// With fewer ticks of glow than this left, dazzled bats blink.
const GLOW_WARNING: u16 = 32;

/// Paints the screen. `best` is the best score, or `None` while the prompt to press Space is shown in its place.
pub(super) fn paint(world: &World, best: Option<u16>) -> Vec<u8> {
    let mut pixels = vec![0; WIDTH * HEIGHT];
    let maze = world.grid.iter().enumerate().map(|(cell, &tile)| {
        if tile == WALL && world.grid.get(cell + COLUMNS) != Some(&WALL) { tile::BRICKS } else { tile }
    });
    for (cell, tile) in status(world, best).into_iter().chain(maze).enumerate() {
        stamp(&mut pixels, &TILES[usize::from(tile)], cell % COLUMNS * SIZE, cell / COLUMNS * SIZE);
    }
    for (sprite, Position { x, y }) in sprites(world) {
        let [left, top] = [x, y].map(|quarters| usize::from(quarters) * SIZE / usize::from(QUARTERS));
        stamp(&mut pixels, &SPRITES[usize::from(sprite)], left, top + SIZE);
    }
    pixels
}

fn status(world: &World, best: Option<u16>) -> Vec<u8> {
    let labelled = |label: u8, digits: String| -> Vec<u8> {
        [label].into_iter().chain(digits.bytes().map(|digit| digit - b'0' + tile::DIGITS)).collect()
    };
    let middle = match best {
        Some(best) => labelled(tile::CROWN, format!("{best:05}")),
        None => [FLOOR].into_iter().chain(tile::PROMPT..tile::PROMPT + tile::PROMPT_LENGTH).collect(),
    };
    let score = labelled(SPARK, format!("{:05}", world.score));
    let level = labelled(tile::STAR, world.level.to_string());
    let mut row = [score, middle, level, vec![tile::HEART; world.lives.into()]].join(&FLOOR);
    row.resize(COLUMNS, FLOOR);
    row
}

/// Each sprite with its position, from back to front.
fn sprites(world: &World) -> impl Iterator<Item = (u8, Position)> {
    let wings = world.beat / 2 % 2;
    let looks_dazzled = world.glow >= GLOW_WARNING || world.glow % 8 >= 4;
    let awake = wings + if looks_dazzled { sprite::DAZZLED_BAT } else { sprite::BAT };
    let fly = match world.outcome {
        StepResult::Caught => sprite::CAUGHT_FLY,
        _ if world.glow > 0 => sprite::GLOWING_FLY + wings,
        _ => sprite::FLY + wings,
    };
    let bats =
        world.bats.iter().map(move |bat| (if bat.nap > 0 { sprite::SLEEPING_BAT } else { awake }, bat.at));
    bats.chain([(fly, world.fly.at)])
}

fn stamp(pixels: &mut [u8], picture: &Bitmap, left: usize, top: usize) {
    for (line, row) in pixels.chunks_mut(WIDTH).skip(TOP + top).zip(picture) {
        for (pixel, colour) in line[left..].iter_mut().zip(row) {
            *pixel = colour.unwrap_or(*pixel);
        }
    }
}
