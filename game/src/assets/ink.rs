//! The colours of the game's own pictures and screens. Each has a sign, which stands for it in the text grids.

use bgi::Driver;

/// The sign, the colour on EGA, and which of CGA's four colours replaces it.
#[rustfmt::skip]
const INKS: [(u8, u32, u8); 44] = [
    // The night, which is transparent in a picture, and the outline of figures.
    (b'.', 0x14112B, 0), (b'k', 0x0C0A1E, 0),
    // The sky from the top down, and the far and near hills.
    (b'1', 0x181434, 0), (b'2', 0x1C173C, 0), (b'3', 0x211A45, 0), (b'4', 0x261D4E, 0),
    (b'5', 0x2C2157, 0), (b'6', 0x332560, 0), (b'7', 0x3B2968, 0), (b'8', 0x292052, 0), (b'9', 0x1E1942, 0),
    // Panels, their highlight, faint text and cream.
    (b'n', 0x221C45, 0), (b'N', 0x453A82, 0), (b'v', 0xA79ED9, 1), (b'w', 0xFFF6E0, 3),
    // From light to dark: gold, pink, teal, brick and iron.
    (b'Y', 0xFFE9A8, 3), (b'y', 0xFFD166, 3), (b'o', 0xE09F3E, 3), (b'O', 0x9C5F2A, 0),
    (b'P', 0xFFC4DA, 2), (b'p', 0xFF8FB8, 2), (b'm', 0xD95A94, 2), (b'M', 0x8F3570, 0),
    (b'T', 0xC2FFF4, 1), (b't', 0x5EE0D0, 1), (b'e', 0x2FA3A8, 1), (b'E', 0x1D6478, 0),
    (b'B', 0xEE9678, 2), (b'b', 0xCB675A, 2), (b'c', 0xA04850, 2), (b'C', 0x592842, 0),
    (b'I', 0xC5D0EC, 1), (b'i', 0x8794BD, 1), (b'j', 0x5B6694, 1), (b'J', 0x363D68, 0),
    // Light and dark: skin, red, violet and green.
    (b's', 0xFFD9B8, 3), (b'S', 0xEDA98A, 3), (b'r', 0xFF6B57, 2), (b'R', 0xC23B46, 2),
    (b'u', 0xB58CFF, 2), (b'U', 0x7A55C9, 2), (b'g', 0x8FE06A, 1), (b'G', 0x4A9E58, 1),
    // The moon behind a level.
    (b'L', 0x453B7E, 0),
];

/// EGA's colours, followed by a darker copy of each for a screen that lies behind a panel.
static EGA_PALETTE: [[u8; 3]; 2 * INKS.len()] = {
    let mut palette = [[0; 3]; 2 * INKS.len()];
    let mut index = 0;
    while index < INKS.len() {
        let [red, green, blue] = rgb(INKS[index].1);
        palette[index] = [red, green, blue];
        palette[INKS.len() + index] = [red / 4 + 10, green / 4 + 8, blue / 4 + 22];
        index += 1;
    }
    palette
};
/// Night, teal, pink and gold.
static CGA_PALETTE: [[u8; 3]; 4] = [rgb(0x14112B), rgb(0x5EE0D0), rgb(0xFF8FB8), rgb(0xFFD166)];

/// For each ASCII sign, its place in [`INKS`].
const PLACES: [Option<u8>; 128] = {
    let mut places = [None; 128];
    let mut index = 0;
    while index < INKS.len() {
        places[INKS[index].0 as usize] = Some(index as u8);
        index += 1;
    }
    places
};

const fn rgb(colour: u32) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

/// One of the game's own colours, on either adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ink(u8);

impl Ink {
    pub(crate) const NIGHT: Self = Self::of(b'.');
    pub(crate) const OUTLINE: Self = Self::of(b'k');
    pub(crate) const PANEL: Self = Self::of(b'n');
    pub(crate) const HIGHLIGHT: Self = Self::of(b'N');
    pub(crate) const FAINT: Self = Self::of(b'v');
    pub(crate) const CREAM: Self = Self::of(b'w');
    pub(crate) const GOLD: Self = Self::of(b'y');
    pub(crate) const PINK: Self = Self::of(b'p');
    pub(crate) const TEAL: Self = Self::of(b't');

    pub(crate) const fn of(sign: u8) -> Self {
        Self(PLACES[sign as usize].expect("no colour has this sign"))
    }

    /// Its number in the adapter's palette.
    pub(crate) fn number(self, driver: Driver) -> u8 {
        match driver {
            Driver::Ega => self.0,
            Driver::Cga => INKS[usize::from(self.0)].2,
        }
    }

    /// The number of a darker form of the colour `number`. CGA has none but the night.
    pub(crate) fn darker(number: u8, driver: Driver) -> u8 {
        match driver {
            Driver::Ega => number + INKS.len() as u8,
            Driver::Cga => 0,
        }
    }

    /// The colours of pictures.
    pub(crate) fn palette(driver: Driver) -> &'static [[u8; 3]] {
        match driver {
            Driver::Ega => &EGA_PALETTE[..INKS.len()],
            Driver::Cga => &CGA_PALETTE,
        }
    }

    /// The colours of a whole screen: those of pictures, and their darker forms.
    pub(crate) fn screen_palette(driver: Driver) -> &'static [[u8; 3]] {
        match driver {
            Driver::Ega => &EGA_PALETTE,
            Driver::Cga => &CGA_PALETTE,
        }
    }
}
