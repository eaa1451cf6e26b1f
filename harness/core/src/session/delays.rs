//! Gives a program's delays their real length on a clock that is too fast for it.
//!
//! Turbo Pascal's `Delay` waits by running a loop, and keeps the number of iterations per millisecond in 16 bits. Above
//! about 45 MHz that is too few, so the delay is over too soon. The harness makes up for that by raising the argument
//! as the routine is entered. The code is not touched.

use anyhow::Result;
use dos::PIT_HZ;

use super::Session;
use crate::address::{Location, displaced};
use crate::input::Input;
use crate::profile::DelayHook;

/// PIT clocks from one tick of the BIOS timer to the next.
const TICK: u64 = 1 << 16;

impl Session {
    /// Turns the lengthening of delays on or off. It is off in a new session, and comparisons without a window leave it
    /// off by default.
    pub fn lengthen_delays(&mut self, on: bool) {
        self.lengthens_delays = on;
        self.set_breakpoints();
    }

    pub fn lengthens_delays(&self) -> bool {
        self.lengthens_delays
    }

    pub(super) fn delays(&self) -> &[DelayHook] {
        if self.lengthens_delays { &self.profile.delays } else { &[] }
    }

    /// Lengthens the delay that begins at `address`, if there is one.
    pub(super) fn lengthen_delay(&mut self, address: u32) -> Result<()> {
        let (base, registers) = (self.machine.load_segment(), self.machine.registers());
        let Some(delay) = self.delays().iter().find(|delay| delay.at.linear(base) == address).cloned() else {
            return Ok(());
        };
        let argument = delay.milliseconds.linear(base, &registers);
        let asked = u16::from_le_bytes([0, 1].map(|byte| self.machine.peek(displaced(argument, byte))));
        let (raised, ticks) = raise(asked, delay.most_clocks.get(), self.machine.clock_hz());
        if ticks == 0 {
            return Ok(());
        }
        self.apply(Input::Poke { at: Location::of(argument, base), bytes: raised.to_le_bytes().into() });
        for counter in &delay.tick_counters {
            let count = self.profile.view(&self.machine, &registers).read_number(counter)?;
            self.set_field(counter, &[count - ticks as i64])?;
        }
        Ok(())
    }
}

/// The argument with which a delay of `asked` milliseconds takes about that long, and the timer ticks that this adds.
///
/// The delay is lengthened by a whole number of timer ticks. Everything after it then happens at the same phase of
/// the timer, so a script of steps plays the same with short delays as with full ones.
fn raise(asked: u16, most_clocks: u32, clock_hz: u64) -> (u16, u64) {
    let (asked, most_clocks, tick) = (u64::from(asked), u64::from(most_clocks), TICK * clock_hz / PIT_HZ);
    let lacking = (asked * clock_hz / 1000).saturating_sub(asked * most_clocks);
    let room = (u64::from(u16::MAX) - asked) * most_clocks;
    let ticks = ((lacking + tick / 2) / tick).min(room / tick);
    ((asked + (ticks * tick + most_clocks / 2) / most_clocks) as u16, ticks)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOST_CLOCKS: u32 = 46_505;

    #[test]
    fn a_delay_comes_within_half_a_tick_of_its_length() {
        for (asked, mhz) in
            [1, 150, 300, 1000, 1500].into_iter().flat_map(|ms| [50, 400, 1000].map(|mhz| (ms, mhz)))
        {
            let (raised, _) = raise(asked, MOST_CLOCKS, mhz * 1_000_000);
            let milliseconds = u64::from(raised) * u64::from(MOST_CLOCKS) / (mhz * 1000);
            assert!(milliseconds.abs_diff(asked.into()) <= 28, "{asked} ms at {mhz} MHz take {milliseconds}");
        }
    }

    #[test]
    fn a_slow_clock_needs_nothing_and_the_fastest_does_not_overflow() {
        assert_eq!(raise(1500, MOST_CLOCKS, 40_000_000), (1500, 0));
        assert!(raise(1500, MOST_CLOCKS, 10_000_000_000).0 > 50_000);
    }
}
