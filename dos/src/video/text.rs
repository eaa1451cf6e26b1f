//! Attributes, blinking and the cursor, which work alike on every adapter.

use super::frame::planar_pixels;

const BLINK: u8 = 0x80;
/// Frames for which the cursor stays on, and then off. Characters blink at half its rate.
const CURSOR_FRAMES: u64 = 8;

pub(super) struct TextStyle {
    blink_enabled: bool,
    blinkers_hidden: bool,
    cursor_hidden: bool,
}

impl TextStyle {
    pub fn new(blink_enabled: bool, frame: u64) -> Self {
        Self {
            blink_enabled,
            blinkers_hidden: frame / (2 * CURSOR_FRAMES) % 2 == 1,
            cursor_hidden: frame / CURSOR_FRAMES % 2 == 1,
        }
    }

    /// Paints one scan line of a cell. It is 8 or 9 dots wide, and `dots` has the leftmost in its highest bit.
    #[inline]
    pub fn paint(&self, cell: &mut [u8], dots: u16, attribute: u8, under_cursor: bool) {
        let blinks = self.blink_enabled && attribute & BLINK != 0;
        let background = if blinks { attribute & !BLINK } else { attribute } >> 4;
        let dots = if under_cursor && !self.cursor_hidden {
            u16::MAX
        } else if blinks && self.blinkers_hidden {
            0
        } else {
            dots
        };
        let ([first_eight, ninth], change) = (dots.to_be_bytes(), attribute & 15 ^ background);
        // Each byte of `lit` is 0 or 1, so one multiplication colours eight dots.
        let lit = u64::from_le_bytes(planar_pixels([first_eight]));
        let pixels = u64::from_le_bytes([background; 8]) ^ (lit * u64::from(change));
        cell[..8].copy_from_slice(&pixels.to_le_bytes());
        if let Some(pixel) = cell.get_mut(8) {
            *pixel = background ^ ((ninth >> 7) * change);
        }
    }
}

/// Whether the cursor covers scan line `line`. One that starts below its end wraps round the cell.
pub(super) fn split_cursor_covers(start: u8, end: u8, line: u8) -> bool {
    if start <= end { (start..=end).contains(&line) } else { line >= start || line <= end }
}
