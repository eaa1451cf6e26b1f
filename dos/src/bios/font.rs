//! The glyphs of code page 437, a byte for each scan line with the leftmost dot in its highest bit.
//!
//! The 8x8 set is the public-domain `font8x8`, with our own drawings of the symbols that it lacks.
//! The taller sets are Spleen (BSD licence), with lines, blocks and a few symbols from the 8x8 set.

use font8x8::{BASIC_FONTS, BLOCK_FONTS, BOX_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};

use crate::code_page;

/// Our own 8x8 glyphs. The highest byte of each number is the top scan line.
#[rustfmt::skip]
const SYMBOLS: [(char, u64); 49] = [
    ('☺', 0x3C42_A581_A599_423C), ('☻', 0x3C7E_DBFF_DBE7_7E3C), ('♥', 0x0066_FFFF_7E3C_1800),
    ('♦', 0x183C_7EFF_7E3C_1800), ('♣', 0x183C_18DB_FFDB_183C), ('♠', 0x183C_7EFF_FF5A_183C),
    ('•', 0x0000_3838_3800_0000), ('◘', 0xFFFF_C7C7_C7FF_FFFF), ('○', 0x0038_4444_4438_0000),
    ('◙', 0xFFC7_BBBB_BBC7_FFFF), ('♂', 0x1E06_0A70_D8D8_7000), ('♀', 0x386C_6C38_107C_1000),
    ('♪', 0x181C_1A18_78F8_7000), ('♫', 0x3E22_3E22_26EE_C000), ('☼', 0x1054_38EE_3854_1000),
    ('►', 0xC0F0_FCFE_FCF0_C000), ('◄', 0x061E_7EFE_7E1E_0600), ('↕', 0x183C_5A18_185A_3C18),
    ('‼', 0x6C6C_6C6C_006C_6C00), ('▬', 0x0000_00FE_FE00_0000), ('↨', 0x183C_5A18_5A3C_187E),
    ('↑', 0x183C_7EDB_1818_1800), ('↓', 0x1818_18DB_7E3C_1800), ('→', 0x1018_0CFE_0C18_1000),
    ('←', 0x1030_60FE_6030_1000), ('∟', 0x0060_6060_607E_0000), ('↔', 0x0028_6CFE_6C28_0000),
    ('▲', 0x1010_3838_7C7C_FE00), ('▼', 0xFE7C_7C38_3810_1000), ('⌂', 0x1038_6CC6_C6C6_FE00),
    ('₧', 0xE0D0_D4EE_C4C4_C600), ('ƒ', 0x0E18_187C_1818_1870), ('⌐', 0x0000_7E60_6000_0000),
    ('∞', 0x0000_6C92_926C_0000), ('∩', 0x003C_6666_6666_6600), ('≡', 0x007E_007E_007E_0000),
    ('≥', 0x6018_0618_6000_7E00), ('≤', 0x0618_6018_0600_7E00), ('⌠', 0x000E_1A18_1818_1818),
    ('⌡', 0x1818_1818_1858_7000), ('≈', 0x0062_9C00_629C_0000), ('∙', 0x0000_1818_0000_0000),
    ('√', 0x0F08_0888_4828_1800), ('ⁿ', 0x7048_4848_0000_0000), ('■', 0x0000_7C7C_7C7C_0000),
    ('²', 0x7018_3060_7800_0000),
    ('░', 0x8822_8822_8822_8822), ('▒', 0xAA55_AA55_AA55_AA55), ('▓', 0x77DD_77DD_77DD_77DD),
];

/// The 256 built-in 8x8 glyphs.
pub fn builtin_font() -> [u8; 2048] {
    let mut font = [0; 2048];
    for (glyph, character) in font.as_chunks_mut().0.iter_mut().zip((0..=u8::MAX).map(code_page::glyph)) {
        *glyph = small_glyph(character);
    }
    font
}

/// 256 glyphs of 14 or 16 scan lines.
pub(super) fn tall_font(height: usize) -> Vec<u8> {
    let trimmed = (16 - height) / 2;
    let glyph = |character: char| {
        let small = small_glyph(character);
        let drawn = spleen_glyph(character);
        (0..height).map(move |line| match (character, drawn) {
            ('░'..='▓', _) => small[line % 8],
            // Lines and blocks reach the cell's edges, so that they join.
            ('─'..='▐', _) => small[line.saturating_sub(height / 2 - 4).min(7)],
            // Spleen has arrows in place of the triangles.
            ('▲' | '▼', _) | (_, None) => {
                line.checked_sub(4 - trimmed).and_then(|line| small.get(line)).map_or(0, |&dots| dots)
            }
            (_, Some(drawn)) => drawn[line + trimmed],
        })
    };
    (0..=u8::MAX).map(code_page::glyph).flat_map(glyph).collect()
}

/// Looks a character up in Spleen's PSF1 file: a header of four bytes, 512 glyphs, then for each glyph its
/// UTF-16 characters and an FFFFh. The font's crate has a reader, but it misreads that header.
fn spleen_glyph(character: char) -> Option<&'static [u8; 16]> {
    let (glyphs, table) = spleen_font::FONT_8X16[4..].split_at(512 * 16);
    let wanted = (character as u16).to_le_bytes();
    let index =
        table.as_chunks().0.split(|unit| *unit == [0xFF; 2]).position(|units| units.contains(&wanted))?;
    glyphs.as_chunks().0.get(index)
}

fn small_glyph(character: char) -> [u8; 8] {
    if let Some((_, drawing)) = SYMBOLS.iter().find(|(symbol, _)| *symbol == character) {
        return drawing.to_be_bytes();
    }
    let sets: [&dyn UnicodeFonts; 5] = [&BASIC_FONTS, &LATIN_FONTS, &BOX_FONTS, &BLOCK_FONTS, &GREEK_FONTS];
    sets.iter().find_map(|set| set.get(character)).unwrap_or_default().map(u8::reverse_bits)
}
