//! Skips the turns of loops that only pass time.
//!
//! If the registers, the bus phase and memory come back to what they were, and no device was touched
//! on the way, then every turn from here on is the same until an interrupt or the deadline. Whole turns
//! can be replaced by adding their clocks. Nothing about the loop's code matters: it may call
//! subroutines and repeatable services, and write to memory as long as it puts the same things there.
//!
//! Such loops are found by Brent's method: remember one state, the anchor; watch for it to come round;
//! and if it does not, try a later one for twice as long.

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
const LONGEST_WINDOW: u64 = 1 << 32;

struct Anchor {
    registers: RegisterFile,
    phase: Phase,
    clock: u64,
}

pub(super) struct Probe {
    /// The serial number of the block that the anchor is at the start of.
    pub block: u32,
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
            block: 0,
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
        (self.window, self.next_anchor) = (self.first_window, 0);
    }

    /// A turn during which INTR changed says nothing about the next.
    pub fn expect_quiet_until(&mut self, clock: u64, watch: &mut Watch) {
        if std::mem::replace(&mut self.quiet_until, clock) != clock {
            watch.stop_logging();
        }
    }

    #[cold]
    pub fn drop_anchor<B: Bus>(&mut self, block: u32, phase: Phase, run: &mut Run<B>) {
        if run.watch.overflowed {
            self.window *= BUSY_BACK_OFF;
        } else if run.watch.is_logging() {
            self.window *= 2;
        } else {
            // It was busy with a device, and may be about to wait.
            self.window = self.first_window;
        }
        self.window = self.window.min(LONGEST_WINDOW);
        self.block = block;
        self.anchor = Some(Anchor { registers: run.registers, phase, clock: run.clock });
        self.next_anchor =
            run.clock + self.window + ACCESSES_PER_WINDOW * u64::from(run.wait_states.slowest());
        run.watch.start_logging();
    }

    /// At the anchor's block: if the whole state has come round, skips all the turns that fit.
    #[inline(always)]
    pub fn skip_turns<B: Bus>(&mut self, phase: Phase, run: &mut Run<B>) -> bool {
        let same = |anchor: &&Anchor| anchor.registers.same_words(&run.registers);
        run.watch.is_logging()
            && self.anchor.as_ref().filter(same).is_some()
            && self.skip_turns_if_all_same(phase, run)
    }

    #[cold]
    fn skip_turns_if_all_same<B: Bus>(&mut self, phase: Phase, run: &mut Run<B>) -> bool {
        let came_round = |anchor: &mut Anchor| {
            anchor.clock < run.clock
                && anchor.phase == phase
                && run.watch.is_unchanged(run.bus.memory())
                && anchor.registers == run.registers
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
        let turns = self.skip(u64::from(run.registers[Reg::Cx]) - 1, period.into(), run);
        run.registers[Reg::Cx] -= turns as u16;
    }

    fn skip<B: Bus>(&mut self, most: u64, period: u64, run: &mut Run<B>) -> u64 {
        let turns = most.min(run.limit.saturating_sub(run.clock) / period);
        run.clock += turns * period;
        self.clocks_skipped += turns * period;
        turns
    }
}
