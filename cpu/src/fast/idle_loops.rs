//! Skips the iterations of idle loops, by adding their clocks. It changes only the clock, CX and the write
//! barrier's undo log. There are two kinds of idle loop, and each needs its own method of detection.
//!
//! **A loop whose state repeats.** If the registers, the bus phase and memory come back to what they were,
//! and no device was used on the way, then every further iteration is the same until an interrupt or the
//! deadline. The loop's code does not matter: it may call subroutines, and services that the board has declared
//! [repeatable](super::Cache::service_was_repeatable), and may write to memory if it ends up with the same values
//! there. Such a loop is found by Brent's cycle detection: take a sample of the state, watch for it to recur during a
//! window of clocks, and if it does not, take a new sample and double the window.
//!
//! **A countdown.** A delay loop counts CX down, so its state never repeats. It is recognised by its
//! instructions instead: see [`is_countdown`].

use super::context::RunContext;
use super::op::Op;
use super::properties::{OpcodeClass, OpcodeProperties, byte_registers};
use super::superblock::{BlockKey, Boundary};
use super::write_barrier::WriteBarrier;
use crate::address::AddressSet;
use crate::bus::Bus;
use crate::bus_unit::BusPhase;
use crate::register_file::{Reg, RegisterFile};

/// The shortest window, in clocks. Sampling more often would slow down programs that are never idle.
const MIN_WINDOW: u64 = 1 << 13;
const MAX_WINDOW: u64 = 1 << 32;
/// What each spoilt sample adds to the window, until the next interrupt.
const WINDOW_STEP: u64 = 1 << 14;
/// The most clocks by which a sample is put off after an interrupt or a skip.
const MAX_DELAY: u64 = 1 << 15;
/// Wait states make clocks pass with little work done, so each window is lengthened by the wait states of this many
/// accesses to the slowest device.
const ACCESSES_PER_WINDOW: u64 = 512;
/// The factor by which the window grows when the program writes too much for the undo log.
const OVERFLOW_BACK_OFF: u64 = 8;

/// The state at the entry of a superblock. Memory is not copied: the write barrier's undo log keeps the old contents of
/// each line that is written afterwards.
struct LoopSample {
    registers: RegisterFile,
    phase: BusPhase,
    clock: u64,
}

#[derive(Default)]
pub(super) struct IdleDetector {
    pub enabled: bool,
    sample: Option<LoopSample>,
    /// The index of the superblock at which the sample was taken.
    sample_block: u32,
    /// The clock at which to give up on the sample and take another.
    sample_expires: u64,
    /// The clocks to let pass before that is taken.
    delay: u64,
    window: u64,
    /// The clocks of one iteration of the last loop that was found.
    last_period: u64,
    last_breakpoint: Option<u32>,
    /// Each breakpoint that was the last before a loop was found.
    breakpoints_before_loops: AddressSet,
    /// What is added to the next window if the sample is spoilt.
    added_clocks: u64,
    /// INTR keeps the level that it had at the sample until this clock.
    intr_stable_until: u64,
    pub clocks_skipped: u64,
}

impl IdleDetector {
    /// Makes the next sample come soon, with a short window. After an interrupt, the program is likely to return to the
    /// loop that it was idling in. But it has yet to get to the loop, whose first iteration may differ from the others.
    pub fn interrupt(&mut self, barrier: &mut WriteBarrier) {
        self.restart(barrier);
        self.delay = (self.last_period / 4 * 3).min(MAX_DELAY);
    }

    /// Treats a breakpoint as an interrupt, if it has marked the end of the program's work before.
    pub fn breakpoint(&mut self, address: u32, barrier: &mut WriteBarrier) {
        barrier.drop_undo_log();
        if self.breakpoints_before_loops.contains(address) {
            self.interrupt(barrier);
        }
        self.last_breakpoint = Some(address);
    }

    fn restart(&mut self, barrier: &mut WriteBarrier) {
        barrier.drop_undo_log();
        barrier.overflowed = false;
        (self.window, self.sample_expires, self.added_clocks) = (self.first_window(), 0, 0);
    }

    /// Spoils the sample if INTR may have changed since it was taken. An iteration with the old level says
    /// nothing about the next one.
    pub fn set_intr_stable_until(&mut self, clock: u64, barrier: &mut WriteBarrier) {
        if std::mem::replace(&mut self.intr_stable_until, clock) != clock {
            barrier.drop_undo_log();
        }
    }

    /// Leaves out of the window some clocks that have cost the host next to nothing.
    pub fn postpone(&mut self, clocks: u32) {
        self.sample_expires += u64::from(clocks);
    }

    /// The clock by which the dispatcher must next call [`Self::before_block`], for a new sample.
    #[inline(always)]
    pub fn next_sample(&self) -> u64 {
        if self.enabled { self.sample_expires } else { u64::MAX }
    }

    /// A quick test for the dispatcher's hot loop: whether the state at the superblock at `index` is close
    /// enough to the sample to be worth a call of [`Self::before_block`].
    #[inline(always)]
    pub fn may_close_loop<B: Bus>(&self, index: u32, run: &RunContext<B>) -> bool {
        let is_close = |(_, registers): (u32, &RegisterFile)| registers.same_words(&run.registers);
        index == self.sample_block && self.live_sample(run.barrier).is_some_and(is_close)
    }

    /// The superblock and the registers of the sample, unless it is spoilt.
    #[inline(always)]
    pub fn live_sample(&self, barrier: &WriteBarrier) -> Option<(u32, &RegisterFile)> {
        let sample = self.sample.as_ref().filter(|_| barrier.has_undo_log())?;
        Some((self.sample_block, &sample.registers))
    }

    /// At the entry of a superblock: skips iterations if the sampled state has recurred, or else takes a new
    /// sample if one is due. Returns whether the state had recurred.
    pub fn before_block<B: Bus>(&mut self, index: u32, phase: BusPhase, run: &mut RunContext<B>) -> bool {
        if self.enabled && index == self.sample_block && self.skip_if_recurred(phase, run) {
            return true;
        }
        if self.delay > 0 {
            self.sample_expires = run.clock + std::mem::take(&mut self.delay);
        } else if run.clock >= self.next_sample() {
            self.take_sample(index, phase, run);
        }
        false
    }

    /// The window to start with: long enough to find the last loop again.
    fn first_window(&self) -> u64 {
        MIN_WINDOW.max(self.last_period + self.last_period / 4)
    }

    fn take_sample<B: Bus>(&mut self, index: u32, phase: BusPhase, run: &mut RunContext<B>) {
        if run.barrier.overflowed {
            self.window *= OVERFLOW_BACK_OFF;
        } else if run.barrier.has_undo_log() {
            self.window *= 2;
        } else {
            // The program used a device, and may become idle at any moment. Growing only by equal steps keeps both the
            // time spent on samples and that before the loop is found to about the square root of its work.
            self.window = self.first_window() + self.added_clocks;
            self.added_clocks += WINDOW_STEP;
        }
        self.window = self.window.min(MAX_WINDOW);
        self.sample_block = index;
        self.sample = Some(LoopSample { registers: run.registers, phase, clock: run.clock });
        self.sample_expires =
            run.clock + self.window + ACCESSES_PER_WINDOW * u64::from(run.wait_states.slowest());
        run.barrier.start_undo_log();
    }

    fn skip_if_recurred<B: Bus>(&mut self, phase: BusPhase, run: &mut RunContext<B>) -> bool {
        let recurred = |sample: &mut LoopSample| {
            sample.clock < run.clock
                && sample.phase == phase
                && sample.registers == run.registers
                && run.barrier.is_memory_unchanged(run.bus.memory())
        };
        let Some(sample) = self.sample.take_if(recurred) else { return false };
        let period = run.clock - sample.clock;
        self.skip(u64::MAX, period, run);
        // The loop may be around a call that is being logged, and the skipped clocks are not that call's.
        run.forbid_replay();
        self.last_period = period;
        self.last_breakpoint.into_iter().for_each(|address| self.breakpoints_before_loops.insert(address));
        // What is left before the limit is less than an iteration, so there is no use in another sample.
        self.restart(run.barrier);
        self.delay = period.min(MAX_DELAY);
        true
    }

    /// After an iteration of a countdown that took `period` clocks: skips all that fit, except the last, in
    /// which LOOP falls through and so takes a different number of clocks.
    pub fn skip_countdown<B: Bus>(&mut self, period: u32, run: &mut RunContext<B>) {
        if self.enabled {
            let iterations = self.skip(u64::from(run.registers.word(Reg::Cx)) - 1, period.into(), run);
            run.registers.advance(Reg::Cx, (iterations as u16).wrapping_neg());
        }
    }

    /// Skips as many iterations as end before the run's limit, up to `most`. Returns their number. An
    /// instruction always follows, so the interrupt shadow at this point does not matter.
    fn skip<B: Bus>(&mut self, most: u64, period: u64, run: &mut RunContext<B>) -> u64 {
        let iterations = most.min(run.limit.saturating_sub(run.clock + 1) / period);
        run.clock += iterations * period;
        self.clocks_skipped += iterations * period;
        iterations
    }
}

/// Whether `ops`, which led from `start` to `end`, are one iteration of a loop that changes nothing but CX.
/// They must end in a LOOP back to `start`. Before it, they may only compare things other than CX, and branch
/// on those comparisons, which must then come out the same in every iteration.
pub(super) fn is_countdown<B>(start: BlockKey, ops: &[Op<B>], end: Boundary) -> bool {
    let Some((last, body)) = ops.split_last() else { return false };
    let mut compared = false;
    end.key == start
        && !end.used_device
        && OpcodeProperties::of(last.instruction.form).class == OpcodeClass::Loop
        && body.iter().all(|Op { instruction, .. }| {
            let properties = OpcodeProperties::of(instruction.form);
            compared |= properties.class == OpcodeClass::Compare;
            match properties.class {
                OpcodeClass::Compare => {
                    properties.registers_used(instruction).0 & byte_registers(Reg::Cx, true) == 0
                }
                class => class == OpcodeClass::ConditionalJump && compared,
            }
        })
}
