//! The Borland drivers that are modelled, and the size and colours of each one's video mode.

/// A Borland driver, in the one mode of it that is modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Driver {
    /// 640x350 in 16 colours.
    Ega,
    /// 320x200 in 4 colours.
    Cga,
}

impl Driver {
    /// Width and height in pixels.
    pub const fn size(self) -> (i32, i32) {
        match self {
            Self::Ega => (640, 350),
            Self::Cga => (320, 200),
        }
    }

    /// The highest colour number.
    pub const fn max_colour(self) -> u8 {
        match self {
            Self::Ega => 15,
            Self::Cga => 3,
        }
    }

    /// The colour that is drawn after `colour` is given to `SetColor` or `SetFillStyle`. If it is too high for the
    /// mode, the EGA driver keeps its low bits, and the CGA driver uses its highest colour. `PutPixel` does not follow
    /// this rule: it keeps the low bits with both drivers.
    pub(crate) fn ink(self, colour: u8) -> u8 {
        match self {
            Self::Ega => colour & self.max_colour(),
            Self::Cga => colour.min(self.max_colour()),
        }
    }
}
