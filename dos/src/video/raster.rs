//! The position of the monitor's beam, for the EGA's status port and for blinking. It is computed as though the
//! present timing had applied since power-on.

use crate::time::Timebase;

const STATUS_BLANKING: u8 = 0x01;
const STATUS_VERTICAL_RETRACE: u8 = 0x08;

/// The shape of a frame in dots and scan lines.
pub(super) struct Raster {
    pub dot_hz: u64,
    pub dots_shown: u64,
    pub dots: u64,
    pub lines_shown: u64,
    pub lines: u64,
    pub retrace: std::ops::Range<u64>,
}

pub(super) struct Place {
    /// Frames since power-on.
    pub frame: u64,
    pub line: u64,
    pub dot: u64,
    pub status: u8,
}

/// The bits of the status port that all adapters share.
pub(super) fn status(is_displaying: bool, is_in_retrace: bool) -> u8 {
    match (is_displaying, is_in_retrace) {
        (_, true) => STATUS_BLANKING | STATUS_VERTICAL_RETRACE,
        (false, false) => STATUS_BLANKING,
        (true, false) => 0,
    }
}

impl Raster {
    pub fn beam(&self, time: Timebase, clock: u64) -> Place {
        let dots = time.periods(clock, self.dot_hz);
        let (lines, dot) = (dots / self.dots, dots % self.dots);
        let line = lines % self.lines;
        let status = status(line < self.lines_shown && dot < self.dots_shown, self.retrace.contains(&line));
        Place { frame: lines / self.lines, line, dot, status }
    }

    /// The dots from power-on to the first start of `line` that is after `clock`.
    fn next_dot_of(&self, line: u64, time: Timebase, clock: u64) -> u64 {
        let (frame, now) = (self.dots * self.lines, time.periods(clock, self.dot_hz));
        now + frame - (now + frame - line % self.lines * self.dots) % frame
    }

    pub fn next_start_of(&self, line: u64, time: Timebase, clock: u64) -> u64 {
        time.clock(self.next_dot_of(line, time, clock), self.dot_hz)
    }

    pub fn last_start_of(&self, line: u64, time: Timebase, clock: u64) -> u64 {
        time.clock(self.next_dot_of(line, time, clock).saturating_sub(self.dots * self.lines), self.dot_hz)
    }
}
