//! The 6845's counters (Motorola's MC6845 data sheet). Each is compared with its register for equality, so one that has
//! already passed a new value runs on until it wraps. Programs rely on that, and on frames far shorter than the monitor's.

use super::*;
use crate::saved::v2;

const ROW_BITS: u8 = 0x7F;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counters {
    /// The dot since power-on at which the present character began.
    pub dot: u64,
    pub column: u8,
    pub row: u8,
    /// The scan line within the row.
    pub line: u8,
    /// How many of the lines that follow the last row have begun.
    adjust: u8,
    /// Whether the column and the row are still before the end of the picture.
    shows_column: bool,
    shows_row: bool,
    /// How many lines of vertical sync are left.
    sync: u8,
    /// The addresses of the first character of this row and of the next.
    row_start: u16,
    next_row_start: u16,
}

stored_struct!(Counters => v2::Counters {
    dot, column, row, line, adjust, shows_column, shows_row, sync, row_start, next_row_start,
}, "the CRT controller", |it| it.row <= ROW_BITS && it.line.max(it.adjust) <= SCAN_LINE_BITS && it.sync <= SYNC_LINES);

impl Default for Counters {
    fn default() -> Self {
        let (shows_column, shows_row) = (true, true);
        Counters {
            dot: 0,
            column: 0,
            row: 0,
            line: 0,
            adjust: 0,
            shows_column,
            shows_row,
            sync: 0,
            row_start: 0,
            next_row_start: 0,
        }
    }
}

impl Counters {
    pub fn shows_row(&self) -> bool {
        self.shows_row
    }

    pub fn is_displaying(&self) -> bool {
        self.shows_column && self.shows_row
    }

    pub fn is_in_sync(&self) -> bool {
        self.sync > 0
    }

    pub fn address(&self) -> usize {
        usize::from(self.row_start.wrapping_add(self.column.into()) & ADDRESS_BITS)
    }

    /// Moves on to the character that holds `dot`. The registers must not have changed on the way.
    pub fn advance(&mut self, cga: &Cga, dot: u64) {
        let width = cga.character_dots();
        let mut left = (dot / width).saturating_sub(self.dot / width);
        let (mut sample, mut frames) = (*self, 0_u64);
        while left > 0 {
            let characters = left.min(self.characters_left(cga));
            left -= characters;
            if self.pass(cga, characters) {
                // Once a frame begins as an earlier one did, the frames between repeat. The sample is renewed ever less
                // often, as in Brent's cycle detection, because a sync pulse may span several short frames.
                if frames > 0 && (Counters { dot: self.dot, ..sample }) == *self {
                    let skipped = left - left % ((self.dot - sample.dot) / width);
                    (left, self.dot) = (left - skipped, self.dot + skipped * width);
                }
                frames += 1;
                if frames.is_power_of_two() {
                    sample = *self;
                }
            }
        }
    }

    /// The characters up to the end of the line, with the present one.
    pub fn characters_left(&self, cga: &Cga) -> u64 {
        u64::from(cga.crtc[HORIZONTAL_TOTAL].wrapping_sub(self.column)) + 1
    }

    /// Moves on by `characters`, but no further than the start of the next line. Returns whether that begins a frame.
    #[inline]
    pub fn pass(&mut self, cga: &Cga, characters: u64) -> bool {
        let (width, ends_line) = (cga.character_dots(), characters == self.characters_left(cga));
        self.dot = (self.dot & !(width - 1)) + characters * width;
        self.pass_columns(cga, (characters - u64::from(ends_line)) as u8);
        ends_line && self.end_line(cga)
    }

    /// Moves on within a line.
    fn pass_columns(&mut self, cga: &Cga, count: u8) {
        let displayed = cga.crtc[HORIZONTAL_DISPLAYED];
        if (1..=count).contains(&displayed.wrapping_sub(self.column)) {
            self.end_display(cga);
        }
        self.column = self.column.wrapping_add(count);
    }

    fn end_display(&mut self, cga: &Cga) {
        self.shows_column = false;
        if self.line == cga.crtc[MAX_SCAN_LINE] {
            self.next_row_start =
                self.row_start.wrapping_add(cga.crtc[HORIZONTAL_DISPLAYED].into()) & ADDRESS_BITS;
        }
    }

    /// Begins the next line, and returns whether that begins a frame.
    fn end_line(&mut self, cga: &Cga) -> bool {
        let (crtc, ends_row) = (&cga.crtc, self.line == cga.crtc[MAX_SCAN_LINE]);
        let is_adjusting = self.adjust > 0 || ends_row && self.row == crtc[VERTICAL_TOTAL];
        let ends_frame = is_adjusting && self.adjust >= crtc[VERTICAL_ADJUST];
        (self.column, self.shows_column, self.sync) = (0, true, self.sync.saturating_sub(1));
        self.adjust = if ends_frame { 0 } else { self.adjust + u8::from(is_adjusting) };
        if ends_frame {
            // This is the one moment at which the start address is taken.
            self.next_row_start = common::address(crtc, START_ADDRESS) as u16;
            self.shows_row = true;
        }
        if ends_frame || ends_row {
            self.row = if ends_frame { 0 } else { (self.row + 1) & ROW_BITS };
            (self.line, self.row_start) = (0, self.next_row_start);
            self.shows_row &= self.row != crtc[VERTICAL_DISPLAYED];
            if self.row == crtc[VERTICAL_SYNC] && self.sync == 0 {
                self.sync = SYNC_LINES;
            }
        } else {
            self.line = (self.line + 1) & SCAN_LINE_BITS;
        }
        if crtc[HORIZONTAL_DISPLAYED] == 0 {
            self.end_display(cga);
        }
        ends_frame
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(1981),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn one_long_move_is_many_short_ones(registers in prop::collection::vec(prop::array::uniform16(0..6_u8), 1..4)) {
            let (mut cga, mut long, mut short) = (Cga::default(), Counters::default(), Counters::default());
            for (round, crtc) in (1..).zip(registers) {
                (cga.crtc, cga.mode) = (crtc, crtc[3]);
                let end = 100_003 * round;
                long.advance(&cga, end);
                (short.dot..=end).step_by(5).chain([end]).for_each(|dot| short.advance(&cga, dot));
                prop_assert_eq!(long, short);
            }
        }
    }
}
