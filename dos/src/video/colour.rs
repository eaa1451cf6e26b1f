//! What the monitors make of the adapters' signals.

const BROWN: u8 = 6;

/// The enhanced display's six signals, `rgbRGB`: a capital gives two thirds, a small letter one.
pub(crate) fn enhanced(signals: u8) -> [u8; 3] {
    [2, 1, 0].map(|gun| 0xAA * (signals >> gun & 1) + 0x55 * (signals >> (gun + 3) & 1))
}

/// The colour display's sixteen colours, `IRGB`. It halves the green of dark yellow to make brown.
pub(crate) fn rgbi(colour: u8) -> [u8; 3] {
    match colour & 15 {
        BROWN => enhanced(0o24),
        dark @ 0..8 => enhanced(dark),
        bright => enhanced(0o70 | bright),
    }
}

/// An enhanced display at 200 lines acts as a colour display, with secondary green as intensity.
pub(crate) fn enhanced_at_200_lines(signals: u8) -> [u8; 3] {
    rgbi(signals & 7 | signals >> 1 & 8)
}

/// One of the VGA's six-bit levels in eight bits.
pub(crate) fn widen(level: u8) -> u8 {
    level << 2 | level >> 4
}

/// A monochrome display takes secondary blue as video and secondary green as intensity.
pub(crate) fn monochrome(signals: u8) -> [u8; 3] {
    [[0, 0xAA, 0, 0xFF][usize::from(signals >> 3 & 3)]; 3]
}
