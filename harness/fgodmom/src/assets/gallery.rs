//! Pictures of levels, and sheets of captioned pictures.

use std::sync::LazyLock;

use bgi::Image;
use game::level_file::LevelSet;
use game::{Art, Assets, Level};
use godmom_core::media::{Picture, Screen};

const GLYPH: usize = 8;
const MARGIN: usize = 12;
const BACKGROUND: u32 = 0x30_30_38;
const TEXT_COLOUR: u32 = 0xFF_FF_FF;
const ATLAS_COLUMNS: usize = 6;

/// `image`, whose colour numbers are those of `palette`.
pub fn picture(image: &Image, palette: &[[u8; 3]]) -> Picture {
    Screen { width: image.width(), height: image.height(), pixels: image.pixels(), palette }.into()
}

/// Draws a level with all its tiles, including the door and the coin that play hides at first. Without `art`, the
/// game's own EGA pictures are used.
pub fn level(level: &Level, art: Option<&Art>) -> Picture {
    static OWN: LazyLock<Art> = LazyLock::new(|| Assets::own().ega);
    let art = art.unwrap_or_else(|| &OWN);
    picture(&art.level_picture(level), art.palette())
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
