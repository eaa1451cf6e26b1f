//! The clock of a game that runs without the original. All times here are in clocks of the PC's timer chip.

use std::time::Duration;

use dos::PIT_HZ;
use game::hundredths_at;
use godmom_core::time::clock_at;
use serde::{Deserialize, Serialize};

/// One tick of the BIOS timer.
const TICK: u64 = 1 << 16;
pub(super) const MILLISECOND: u64 = PIT_HZ / 1000;
/// The time that a step takes if the game does not wait at its end.
const SHORTEST_STEP: u64 = 10 * MILLISECOND;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct PlayClock {
    /// The timer count at the start.
    pub first_tick: u32,
    /// The time since the start.
    pub time: u64,
}

impl PlayClock {
    pub fn starting_at(time_of_day: Duration) -> PlayClock {
        PlayClock { first_tick: (clock_at(time_of_day, PIT_HZ) / TICK) as u32, time: 0 }
    }

    pub fn ticks(self) -> u32 {
        self.first_tick.wrapping_add((self.time / TICK) as u32)
    }

    pub fn hundredths(self) -> u32 {
        hundredths_at(self.ticks())
    }

    /// The time at which the timer next ticks.
    pub fn next_tick(self) -> u64 {
        (self.time / TICK + 1) * TICK
    }

    /// The time at which a step is over that must last until the clock shows `until` hundredths of a second.
    pub fn end_of_step(self, until: u32) -> u64 {
        let is_over = |tick: &u64| PlayClock { time: tick * TICK, ..self }.hundredths() >= until;
        let tick = (self.time / TICK..).find(is_over).unwrap_or_default();
        (tick * TICK).max(self.time + SHORTEST_STEP)
    }
}
