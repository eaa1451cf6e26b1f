//! Leaves out the clock readings of a loop that only waits, so that the machine can skip its passes.

use dos::{Machine, linear};

use crate::rewrite::Reading;

/// Where the vector of INT 8 is.
const TIMER_VECTOR: u32 = 8 * 4;

#[derive(Clone, Default)]
pub(super) struct Lull {
    /// The last reading that a waiting loop took since the last point.
    last: Option<Reading>,
    /// While readings are left out: the timer's handler, at which they are wanted again.
    until: Option<u32>,
}

impl Lull {
    /// Returns whether this reading begins a lull. It takes a repeat: the first reading after a tick may still show
    /// the time from before it.
    pub fn begins(&mut self, reading: &Reading, machine: &Machine) -> bool {
        let word = |at| u16::from_le_bytes([machine.peek(at), machine.peek(at + 1)]);
        let repeats = self.last.replace(reading.clone()).as_ref() == Some(reading);
        self.until = repeats.then(|| linear(word(TIMER_VECTOR + 2), word(TIMER_VECTOR)));
        repeats
    }

    pub fn until(&self) -> Option<u32> {
        self.until
    }
}
