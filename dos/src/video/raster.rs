//! The position of the monitor's beam, for the status port and for blinking. It is computed as though the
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

pub(super) struct Beam {
    /// Frames since power-on.
    pub frame: u64,
    /// The bits of the status port that all adapters share.
    pub status: u8,
}

impl Raster {
    pub fn beam(&self, time: Timebase, clock: u64) -> Beam {
        let dots = time.periods(clock, self.dot_hz);
        let (lines, dot) = (dots / self.dots, dots % self.dots);
        let line = lines % self.lines;
        let status = if self.retrace.contains(&line) {
            STATUS_BLANKING | STATUS_VERTICAL_RETRACE
        } else if line >= self.lines_shown || dot >= self.dots_shown {
            STATUS_BLANKING
        } else {
            0
        };
        Beam { frame: lines / self.lines, status }
    }
}
