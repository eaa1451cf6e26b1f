//! The 8253 interval timer, with the 8254's read-back command (Intel's data sheets).
//!
//! Nothing ticks here. A counter remembers when it was started, and its count and output are
//! computed from the time, which is always in PIT clocks since power-on.

mod counter;
mod wave;

use crate::saved::{stored_struct, v1};

pub(crate) use counter::Counter;
pub use wave::Wave;

const READ_BACK: usize = 3;
const READ_BACK_SKIPS_COUNT: u8 = 0x20;
const READ_BACK_SKIPS_STATUS: u8 = 0x10;
const ACCESS_BITS: u8 = 0x30;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pit {
    pub counters: [Counter; 3],
}

stored_struct!(Pit => v1::Pit { counters });

impl Pit {
    /// Returns the counter that was given a new mode, if any.
    pub fn write_control(&mut self, value: u8, now: u64) -> Option<usize> {
        let selected = usize::from(value >> 6);
        if selected == READ_BACK {
            for (index, counter) in self.counters.iter_mut().enumerate() {
                if value & 2 << index != 0 && value & READ_BACK_SKIPS_COUNT == 0 {
                    counter.latch_count(now);
                }
                if value & 2 << index != 0 && value & READ_BACK_SKIPS_STATUS == 0 {
                    counter.latch_status(now);
                }
            }
            None
        } else if value & ACCESS_BITS == 0 {
            self.counters[selected].latch_count(now);
            None
        } else {
            self.counters[selected].program(value, now);
            Some(selected)
        }
    }
}
