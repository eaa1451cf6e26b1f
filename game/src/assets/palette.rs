//! The colours of the original's pictures.

use bgi::Driver;

/// The EGA's default palette, but for a brighter blue, a brighter cyan and the fairy's face.
const EGA_PALETTE: [[u8; 3]; 16] = ega_colours([
    0x00, 0x09, 0x02, 0x0B, 0x04, 0x05, 0x14, 0x07, 0x38, 0x27, 0x3A, 0x3B, 0x3C, 0x3D, 0x3E, 0x3F,
]);
/// Black, and light green, red and yellow.
const CGA_PALETTE: [[u8; 3]; 4] = ega_colours([0x00, 0x3A, 0x3C, 0x3E]);

/// An EGA colour's bits are rgbRGB, of which the capitals count twice (IBM's EGA Technical Reference).
const fn ega_colours<const N: usize>(codes: [u8; N]) -> [[u8; 3]; N] {
    let mut colours = [[0; 3]; N];
    let mut index = 0;
    while index < 3 * N {
        let bits = codes[index / 3] >> (2 - index % 3);
        colours[index / 3][index % 3] = (bits & 1) * 0xAA + (bits >> 3 & 1) * 0x55;
        index += 1;
    }
    colours
}

/// The red, green and blue of each colour number in the original's pictures. See also
/// [`Art::palette`](crate::Art::palette), which suits any pictures.
pub fn palette(driver: Driver) -> &'static [[u8; 3]] {
    match driver {
        Driver::Ega => &EGA_PALETTE,
        Driver::Cga => &CGA_PALETTE,
    }
}
