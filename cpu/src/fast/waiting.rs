//! Skips the turns of loops that only pass time.
//!
//! If the registers, the bus phase and memory come back to what they were, and no device was touched
//! on the way, then every turn from here on is the same until an interrupt or the deadline. Whole turns
//! can be replaced by adding their clocks. Nothing about the loop's code matters: it may call
//! subroutines and repeatable services, and write to memory as long as it puts the same things there.
//!
//! Such loops are found by Brent's method: remember one state, the anchor; watch for it to come round;
//! and if it does not, try a later one for twice as long.

use super::route::{Route, UNKNOWN};
use super::untimed::Run;
use super::watch::Watch;
use crate::Bus;
use crate::bus_unit::Phase;
use crate::register_file::{Reg, RegisterFile};

/// Clocks for which an anchor is kept at least. Shorter would slow down programs that never wait.
const SHORTEST_WINDOW: u64 = 1 << 13;
/// Slow devices make clocks pass quickly, so a window also allows for this many accesses.
const ACCESSES_PER_WINDOW: u64 = 512;
/// How much longer to leave a program alone after seeing it write a lot.
const BUSY_BACK_OFF: u64 = 8;
/// The most windows to leave a program alone for after seeing it use a device.
const MOST_PATIENCE: u64 = 4;
const LONGEST_WINDOW: u64 = 1 << 32;

struct Anchor {
    registers: RegisterFile,
    phase: Phase,
    clock: u64,
}

pub(super) struct Probe {
    /// The number of the route that the anchor is at the start of.
    route: u32,
    /// How many windows the next anchor gets, if this one sees a device used.
    patience: u64,
    anchor: Option<Anchor>,
    /// The clock at which to give up on this anchor.
    pub next_anchor: u64,
    window: u64,
    /// The window to begin with after an interrupt: enough for the last loop that was found.
    first_window: u64,
    /// INTR stays as it was at the anchor until this clock.
    quiet_until: u64,
    pub clocks_skipped: u64,
}

impl Probe {
    pub fn new() -> Self {
        Self {
            route: UNKNOWN,
            patience: 1,
            anchor: None,
            next_anchor: 0,
            window: SHORTEST_WINDOW,
            first_window: SHORTEST_WINDOW,
            quiet_until: 0,
            clocks_skipped: 0,
        }
    }

    /// After an interrupt, the program may well go back to waiting.
    pub fn start_over(&mut self, watch: &mut Watch) {
        watch.stop_logging();
        watch.overflowed = false;
        (self.window, self.next_anchor, self.patience) = (self.first_window, 0, 1);
    }

    /// A turn during which INTR changed says nothing about the next.
    pub fn expect_quiet_until(&mut self, clock: u64, watch: &mut Watch) {
        if std::mem::replace(&mut self.quiet_until, clock) != clock {
            watch.stop_logging();
        }
    }

    /// Looks at the route that is next, and returns whether it has skipped some turns.
    pub fn visit<B: Bus>(&mut self, number: u32, route: &Route<B>, run: &mut Run<B>) -> bool {
        let phase = route.start.phase;
        if number == self.route && self.skip_turns(phase, run) {
            return true;
        } else if run.clock + route.most_clocks > self.next_anchor {
            self.drop_anchor(number, phase, run);
        }
        false
    }

    fn drop_anchor<B: Bus>(&mut self, number: u32, phase: Phase, run: &mut Run<B>) {
        let mut windows = 1;
        if run.watch.overflowed {
            self.window *= BUSY_BACK_OFF;
        } else if run.watch.is_logging() {
            self.window *= 2;
        } else {
            // It was busy with a device, and may be about to wait.
            (self.window, windows) = (self.first_window, self.patience);
            self.patience = MOST_PATIENCE.min(2 * self.patience);
        }
        self.window = self.window.min(LONGEST_WINDOW);
        self.route = number;
        self.anchor = Some(Anchor { registers: run.registers, phase, clock: run.clock });
        let window = self.window + ACCESSES_PER_WINDOW * u64::from(run.wait_states.slowest());
        self.next_anchor = run.clock + windows * window;
        run.watch.start_logging();
    }

    /// A quick look at whether a route needs a [visit](Self::visit) before the anchor's time is up.
    #[inline(always)]
    pub fn wants_to_see<B: Bus>(&self, number: u32, run: &Run<B>) -> bool {
        let same = |anchor: &Anchor| anchor.registers.same_words(&run.registers);
        number == self.route && run.watch.is_logging() && self.anchor.as_ref().is_some_and(same)
    }

    /// At the anchor's route: if the whole state has come round, skips all the turns that fit.
    fn skip_turns<B: Bus>(&mut self, phase: Phase, run: &mut Run<B>) -> bool {
        let came_round = |anchor: &mut Anchor| {
            anchor.clock < run.clock
                && anchor.phase == phase
                && anchor.registers == run.registers
                && run.watch.is_unchanged(run.bus.memory())
        };
        let Some(anchor) = self.anchor.take_if(came_round) else { return false };
        let period = run.clock - anchor.clock;
        self.skip(u64::MAX, period, run);
        self.first_window = SHORTEST_WINDOW.max(period + period / 4);
        self.start_over(run.watch);
        true
    }

    /// After a turn of a loop that changes nothing but CX: skips all that fit but the last.
    pub fn skip_countdown<B: Bus>(&mut self, period: u32, run: &mut Run<B>) {
        let turns = self.skip(u64::from(run.registers.word(Reg::Cx)) - 1, period.into(), run);
        run.registers.advance(Reg::Cx, (turns as u16).wrapping_neg());
    }

    fn skip<B: Bus>(&mut self, most: u64, period: u64, run: &mut Run<B>) -> u64 {
        let turns = most.min(run.limit.saturating_sub(run.clock) / period);
        run.clock += turns * period;
        self.clocks_skipped += turns * period;
        turns
    }
}
