//! The registers and bytes that a picture depends on, named so that changes to them can be undone and made again.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Crtc(u8),
    /// The CGA's mode control register, or the EGA's miscellaneous one.
    Mode,
    ColourSelect,
    /// An offset in the CGA's memory.
    Memory(u16),
    Attribute(u8),
    DisplayOn,
    Colour(u8),
    DacMask,
}

/// A colour of the DAC, or one byte and two zeros.
pub(super) type Value = [u8; 3];
