//! Pictures of levels, and sheets of captioned pictures.

use bgi::{Driver, Image};
use game::level_file::LevelSet;
use game::{Art, Level, Object};
use godmom_core::media::{Picture, Screen};

const TILE: usize = 32;
const GLYPH: usize = 8;
const MARGIN: usize = 12;
const BACKGROUND: u32 = 0x30_30_38;
const TEXT_COLOUR: u32 = 0xFF_FF_FF;
const ATLAS_COLUMNS: usize = 6;

pub(super) fn picture(image: &Image, driver: Driver) -> Picture {
    let palette = game::palette(driver);
    Screen { width: image.width(), height: image.height(), pixels: image.pixels(), palette }.into()
}

/// Draws a level with all its tiles, including the door and the coin that play hides at first. Without the game's
/// EGA `art`, the tiles are simple shapes.
pub fn level(level: &Level, art: Option<&Art>) -> Picture {
    let mut whole = Picture::filled(Level::COLUMNS * TILE, Level::ROWS * TILE, 0);
    for (column, row, tile) in level.tiles() {
        let drawn = art.and_then(|art| art.objects.get(usize::from(tile.0))).cloned();
        let image = drawn.unwrap_or_else(|| diagram(tile));
        whole.paste(&picture(&image, Driver::Ega), column * TILE, row * TILE);
    }
    whole
}

fn diagram(tile: Object) -> Image {
    let colour = match tile {
        Object::EMPTY => 0,
        Object::BRICK => 4,
        Object::LADDER | Object::PENNY => 6,
        Object::IRON_WALL | Object::IRON_LADDER => 7,
        Object::KEY | Object::WARP_KEY => 14,
        Object::CRAB => 10,
        Object::FAIRY => 13,
        _ => 11,
    };
    let is_inked = |x: usize, y: usize| match tile {
        _ if tile.is_wall() => x < TILE - 1 && y < TILE - 1,
        _ if tile.is_ladder() => !(4..TILE - 4).contains(&x) || y % 8 < 2,
        Object::DOOR => (6..TILE - 6).contains(&x),
        _ => x.abs_diff(TILE / 2).pow(2) + y.abs_diff(TILE / 2).pow(2) < 140,
    };
    Image::from_fn(TILE, TILE, |x, y| if is_inked(x, y) { colour } else { 0 })
}

/// Draws all designed levels of a set on one captioned sheet.
pub fn atlas(set: &LevelSet, art: Option<&Art>) -> Picture {
    let cells: Vec<_> =
        set.designed().map(|(number, tiles)| (format!("Level {number}"), level(tiles, art))).collect();
    sheet(&cells, ATLAS_COLUMNS)
}

/// Pictures in rows of `columns`, each under its caption.
pub(super) fn sheet(cells: &[(String, Picture)], columns: usize) -> Picture {
    let width =
        cells.iter().map(|(caption, cell)| cell.width.max(caption.len() * GLYPH)).max().unwrap_or(0) + MARGIN;
    let height = cells.iter().map(|(_, cell)| cell.height).max().unwrap_or(0) + 2 * MARGIN;
    let (across, down) = (columns.min(cells.len()), cells.len().div_ceil(columns));
    let mut whole = Picture::filled(across * width + MARGIN, down * height + MARGIN, BACKGROUND);
    let font = dos::builtin_font();
    for (index, (caption, cell)) in cells.iter().enumerate() {
        let (left, top) = (MARGIN + index % columns * width, MARGIN + index / columns * height);
        for (place, code) in caption.bytes().enumerate() {
            let rows = &font[usize::from(code) * GLYPH..][..GLYPH];
            let dots = rows.iter().flat_map(|row| (0..GLYPH).map(move |x| row << x & 0x80 != 0));
            let pixels = dots.map(|is_set| if is_set { TEXT_COLOUR } else { BACKGROUND }).collect();
            whole.paste(&Picture { width: GLYPH, height: GLYPH, pixels }, left + place * GLYPH, top);
        }
        whole.paste(cell, left, top + MARGIN);
    }
    whole
}
