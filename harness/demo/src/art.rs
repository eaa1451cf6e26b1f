//! The pictures, all 16x16 pixels.

use std::array;
use std::sync::LazyLock;

pub(crate) const SIZE: usize = 16;

/// EGA colours, row by row. `None` is transparent.
pub(crate) type Bitmap = [[Option<u8>; SIZE]; SIZE];

/// Indices into [`TILES`], which begins with the tiles of a maze.
pub(crate) mod tile {
    pub const BRICKS: u8 = 6;
    pub const HEART: u8 = 7;
    pub const CROWN: u8 = 8;
    pub const STAR: u8 = 9;
    pub const DIGITS: u8 = 10;
    /// The five letters of "SPACE".
    pub const PROMPT: u8 = 20;
    pub const PROMPT_LENGTH: u8 = 5;
    pub const COUNT: usize = 25;
}

/// Indices into [`SPRITES`]. Each of the first four has its wings up, and the next index has them down.
pub(crate) mod sprite {
    pub const FLY: u8 = 0;
    pub const GLOWING_FLY: u8 = 2;
    pub const BAT: u8 = 4;
    pub const DAZZLED_BAT: u8 = 6;
    pub const CAUGHT_FLY: u8 = 8;
    pub const SLEEPING_BAT: u8 = 9;
    pub const COUNT: usize = 10;
}

const GLYPHS: [&str; 7] = [
    ".###. ..#.. .###. ####. ...#. ##### .###. ##### .###. .###. .#### ####. .###. .#### #####",
    "#...# .##.. #...# ....# ..##. #.... #.... ....# #...# #...# #.... #...# #...# #.... #....",
    "#...# ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...# #.... #...# #...# #.... #....",
    "#...# ..#.. ..##. .###. #..#. ....# ####. ..#.. .###. .#### .###. ####. ##### #.... ####.",
    "#...# ..#.. .#... ....# ##### ....# #...# ..#.. #...# ....# ....# #.... #...# #.... #....",
    "#...# ..#.. #.... ....# ...#. #...# #...# ..#.. #...# ....# ....# #.... #...# #.... #....",
    ".###. .###. ##### ####. ...#. .###. .###. ..#.. .###. .###. ####. #.... #...# .#### #####",
];
const GLYPH_ROW_COLOURS: [u8; 7] = [15, 15, 11, 11, 11, 9, 9];

pub(crate) static TILES: LazyLock<Vec<Bitmap>> = LazyLock::new(|| {
    let drawn = ["floor", "wall", "spark", "berry", "start", "nest", "bricks", "heart", "crown", "star"];
    drawn.into_iter().map(picture).chain((0..tile::COUNT - drawn.len()).map(glyph)).collect()
});

pub(crate) static SPRITES: LazyLock<[Bitmap; sprite::COUNT]> = LazyLock::new(|| {
    let glowing = |name| recoloured(name, &[(9, 12), (11, 14), (6, 14), (14, 15)]);
    let dazzled = |name| recoloured(name, &[(13, 9), (5, 1), (14, 15)]);
    [
        picture("fly_up"),
        picture("fly_down"),
        glowing("fly_up"),
        glowing("fly_down"),
        picture("bat_up"),
        picture("bat_down"),
        dazzled("bat_up"),
        dazzled("bat_down"),
        picture("caught"),
        picture("asleep"),
    ]
});

/// The picture with this name in `pictures.txt`, which holds its left half. The right half is the mirror image.
fn picture(name: &str) -> Bitmap {
    let lines: Vec<Vec<&str>> = include_str!("../assets/pictures.txt")
        .lines()
        .map(|line| line.split_whitespace().collect())
        .collect();
    let find =
        |(row, words): (usize, &Vec<&str>)| Some((row + 1, words.iter().position(|word| *word == name)?));
    let (top, column) = lines.iter().enumerate().find_map(find).expect("the name is in pictures.txt");
    array::from_fn(|y| {
        let half = lines[top + y][column].as_bytes();
        array::from_fn(|x| char::from(half[x.min(SIZE - 1 - x)]).to_digit(16).map(|colour| colour as u8))
    })
}

fn recoloured(name: &str, changes: &[(u8, u8)]) -> Bitmap {
    let change = |colour| changes.iter().find(|(from, _)| *from == colour).map_or(colour, |(_, to)| *to);
    picture(name).map(|row| row.map(|pixel| pixel.map(change)))
}

/// A glyph at twice its size.
fn glyph(index: usize) -> Bitmap {
    const LEFT: usize = 3;
    array::from_fn(|y| {
        array::from_fn(|x| {
            let dots = GLYPHS.get(y / 2)?.split(' ').nth(index)?.as_bytes();
            (*dots.get(x.checked_sub(LEFT)? / 2)? == b'#').then(|| GLYPH_ROW_COLOURS[y / 2])
        })
    })
}
