//! Attributes, blinking and the cursor, which work alike on every adapter.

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

    /// Paints one scan line of a cell. `dots` has the leftmost in its highest bit.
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
        for (x, pixel) in cell.iter_mut().enumerate() {
            *pixel = if dots << x & 0x8000 != 0 { attribute & 15 } else { background };
        }
    }
}

/// Whether the cursor covers scan line `line`. One that starts below its end wraps round the cell.
pub(super) fn split_cursor_covers(start: u8, end: u8, line: u8) -> bool {
    if start <= end { (start..=end).contains(&line) } else { line >= start || line <= end }
}
