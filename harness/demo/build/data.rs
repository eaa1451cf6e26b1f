//! The program's variables and tables. They lie before the code, so their addresses are constants.

use crate::art::{self, Bitmap, sprite, tile};
use crate::{BEST_FILE, mazes, tunes};

pub const COLUMNS: i32 = mazes::COLUMNS as i32;
pub const CELLS: i32 = mazes::CELLS as i32;
/// The status row and the maze.
pub const SCREEN_CELLS: i32 = COLUMNS + CELLS;
pub const FULL_LIVES: i32 = 3;

// An actor's record.
pub const PRESENT: i32 = 0;
pub const X: i32 = 1;
pub const Y: i32 = 2;
pub const HEADING: i32 = 3;
/// In the firefly's record: the direction of the last arrow key.
pub const WANTED: i32 = 4;
/// In a bat's record: the steps until it wakes.
pub const NAP: i32 = 4;
/// In a bat's record: its nest's x, then y.
pub const HOME: i32 = 5;
pub const ACTOR_SIZE: i32 = 8;
pub const BATS_END: i32 = BATS + mazes::MOST_BATS as i32 * ACTOR_SIZE;

// The locals of `play`, below BP. The routines that it calls share them.
pub const BEAT: i32 = 1;
pub const OUTCOME: i32 = 2;
pub const LAST_TICK: i32 = 4;

// Outcomes.
pub const PLAYING: i32 = 0;
pub const CLEARED: i32 = 1;
pub const CAUGHT: i32 = 2;

// Directions. XOR with `REVERSE` gives the opposite one.
pub const UP: i32 = 0;
pub const LEFT: i32 = 1;
pub const REVERSE: i32 = 2;
pub const STILL: i32 = 4;

pub const PLANES: i32 = 4;
pub const TILE_SIZE: i32 = PLANES * 16 * 2;
/// The bytes of one copy of a sprite. Each is stored twice, the second copy shifted by four pixels.
pub const SPRITE_SIZE: i32 = PLANES * 16 * 3 * 2;

const NO_EGA: &str = "Firefly needs an EGA or a VGA.\r\n$";

/// The address of the first variable, just after the jump that opens the file.
pub const VARIABLES: i32 = super::ORIGIN + 3;

/// Gives each name an address, from its size and the sizes before it. Bytes without a value are zero.
macro_rules! layout {
    ($($name:ident[$size:expr] $(= $value:expr)?;)*) => {
        layout!(@place VARIABLES; $($name[$size])*);
        pub const SYMBOLS: &[(&str, i32)] = &[$((stringify!($name), $name)),*];

        pub fn bytes() -> Vec<u8> {
            let mut bytes = vec![0; (CODE - VARIABLES) as usize];
            $($(bytes[($name - VARIABLES) as usize..][..$size as usize].copy_from_slice(&$value);)?)*
            bytes
        }
    };
    (@place $at:expr;) => { pub const CODE: i32 = $at; };
    (@place $at:expr; $name:ident[$size:expr] $($rest:tt)*) => {
        pub const $name: i32 = $at;
        layout!(@place $name + $size as i32; $($rest)*);
    };
}

layout! {
    LEVEL[1];
    SEED[4];
    SCORE[2];
    BEST[2];
    LIVES[1] = [FULL_LIVES as u8];
    SPARKS[1];
    GLOW[2];
    TUNE[2];
    KEY_PRESSED[1];
    KEY_RELEASED[1];
    OLD_HANDLER[4];
    FLY[ACTOR_SIZE];
    BATS[mazes::MOST_BATS as i32 * ACTOR_SIZE];
    STATUS[COLUMNS];
    GRID[CELLS];
    DIRTY[SCREEN_CELLS];
    MAZES[mazes::COUNT * mazes::CELLS] = mazes::built_in();
    // By direction.
    ARROW_KEYS[4] = [0x48, 0x4B, 0x50, 0x4D];
    X_MOVES[5] = [0, -1, 0, 1, 0].map(i8::cast_unsigned);
    Y_MOVES[5] = [-1, 0, 1, 0, 0].map(i8::cast_unsigned);
    SPARK_TUNE[tune_size(tunes::SPARK)] = tune(tunes::SPARK);
    BERRY_TUNE[tune_size(tunes::BERRY)] = tune(tunes::BERRY);
    DAZZLE_TUNE[tune_size(tunes::DAZZLE)] = tune(tunes::DAZZLE);
    CAUGHT_TUNE[tune_size(tunes::CAUGHT)] = tune(tunes::CAUGHT);
    CLEARED_TUNE[tune_size(tunes::CLEARED)] = tune(tunes::CLEARED);
    BEST_NAME[BEST_FILE.len() + 1] = [BEST_FILE.as_bytes(), &[0]].concat();
    NO_EGA_TEXT[NO_EGA.len()] = NO_EGA.bytes().collect::<Vec<_>>();
    TILES[tile::COUNT as i32 * TILE_SIZE] = art::TILES.iter().flat_map(planar_tile).collect::<Vec<_>>();
    SPRITES[sprite::COUNT as i32 * 2 * SPRITE_SIZE] = art::SPRITES.map(planar_sprite).concat();
}

const fn tune_size(notes: &[u16]) -> usize {
    2 * notes.len() + 2
}

/// A tune's divisors as words, with a zero to end it.
fn tune(notes: &[u16]) -> Vec<u8> {
    notes.iter().chain(&[0]).flat_map(|divisor| divisor.to_le_bytes()).collect()
}

/// A bit for each pixel, the leftmost highest.
fn bits(row: &[Option<u8>], is_set: impl Fn(u8) -> bool) -> u16 {
    row.iter().fold(0, |bits, pixel| bits << 1 | u16::from(pixel.is_some_and(&is_set)))
}

/// A tile as the EGA takes it: plane by plane, two bytes a row.
fn planar_tile(picture: &Bitmap) -> Vec<u8> {
    let plane =
        |plane| picture.map(|row| bits(&row, |colour| colour >> plane & 1 == 1).to_be_bytes()).concat();
    (0..PLANES).flat_map(plane).collect()
}

/// A sprite as the program draws it. There are two copies, the second shifted four pixels to the right. Each goes
/// plane by plane, and has three pairs of bytes a row: a mask of the bits to keep, and the bits to set.
fn planar_sprite(picture: Bitmap) -> Vec<u8> {
    let mut bytes = Vec::new();
    for shift in [0, 4] {
        let spread = |bits: u16| (u32::from(bits) << 16 >> shift).to_be_bytes();
        for (plane, row) in (0..PLANES).flat_map(|plane| picture.map(|row| (plane, row))) {
            let solid = spread(bits(&row, |_| true));
            let set = spread(bits(&row, |colour| colour >> plane & 1 == 1));
            bytes.extend((0..3).flat_map(|column| [!solid[column], set[column]]));
        }
    }
    bytes
}
