//! Running forwards: to a goal, over a call, or out of a routine.

use anyhow::{Context, Result};

use super::disassemble::Decoded;
use super::symbols::Far;
use super::timeline::{StepBoundary, StopReport};
use super::{Debugger, Frontend, StopReason, unwind};

pub const FRAMES_A_SECOND: u64 = 60;

/// Where a run ends, unless something stops it first.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Clock(u64),
    Instructions(u64),
    Boundary(StepBoundary),
    /// The instruction at an address is next, and SP is at least the given value. The second condition keeps a
    /// recursive call from counting.
    Arrival(Far, u16),
    /// The end of the script or trace, if that is still to come.
    EndOfInput,
}

impl Goal {
    fn is_met_by(&mut self, report: &StopReport, sp: u16) -> bool {
        match self {
            Goal::Instructions(left) => {
                *left -= 1;
                *left == 0
            }
            // A stack of the full 64 KB is empty when SP is 0.
            Goal::Arrival(at, lowest) => report.next == Some(at.linear()) && (sp >= *lowest || sp == 0),
            _ => false,
        }
    }
}

impl Debugger {
    /// Runs forwards until the goal, a breakpoint, the time limit, the program's end or an interruption.
    pub fn run(&mut self, mut goal: Goal, ui: &mut dyn Frontend) -> Result<StopReason> {
        let start = self.timeline.clock();
        loop {
            let now = self.timeline.clock();
            if let Some(code) = self.timeline.exit_code() {
                return Ok(StopReason::Exited(code));
            }
            match self.deadline(goal, start) {
                Some((clock, stopped)) if clock <= now => return Ok(stopped),
                _ if ui.interrupted() => return Ok(StopReason::Interrupted),
                _ => {}
            }

            let has_input_ahead =
                self.has_input && self.timeline.history.input_ends.is_none_or(|end| end > now);
            let is_live = goal == Goal::EndOfInput && ui.has_window() && !has_input_ahead;
            let frame = self.machine().clock_hz() / FRAMES_A_SECOND;
            let slice =
                if is_live || matches!(goal, Goal::Instructions(_)) { frame } else { self.timeline.slice() };
            let horizon = if let Goal::Clock(clock) = goal { clock.min(now + slice) } else { now + slice };
            // Running ahead may reveal the clock of the goal.
            self.timeline.record_until(horizon);
            let deadline = self.deadline(goal, start).map(|(clock, _)| clock);
            // A log may cover only some steps, so a slice must not cross a step boundary while any is open.
            let next = self.timeline.history.boundary_after(now).filter(|_| !self.logs.open.is_empty());
            let until = deadline.into_iter().chain(next.map(|record| record.clock)).fold(horizon, u64::min);
            if let Some(stopped) = self.run_to(until, &mut goal, ui)? {
                return Ok(stopped);
            }
            ui.running(self, is_live)?;
        }
    }

    /// The clock at which a run that began at `start` must stop, as far as that is known yet, and the reason.
    fn deadline(&self, goal: Goal, start: u64) -> Option<(u64, StopReason)> {
        let history = &self.timeline.history;
        let own = match goal {
            Goal::Clock(clock) => return Some((clock, StopReason::Done)),
            Goal::Boundary(boundary) => {
                history.boundary_from(boundary).map(|record| (record.clock, StopReason::Done))
            }
            Goal::EndOfInput => {
                history.input_ends.filter(|end| *end > start).zip(Some(StopReason::InputEnded))
            }
            Goal::Instructions(_) | Goal::Arrival(..) => None,
        };
        let limit = self.time_limit.map(|clocks| (start + clocks, StopReason::Limit));
        // If both have passed, the goal is the one to report.
        own.into_iter().chain(limit).min_by_key(|(clock, _)| self.timeline.clock().max(*clock))
    }

    /// Runs to the clock `until`. Returns the reason if the whole run is to stop before then.
    fn run_to(&mut self, until: u64, goal: &mut Goal, ui: &mut dyn Frontend) -> Result<Option<StopReason>> {
        let mut conditions = self.breakpoints.conditions();
        match goal {
            Goal::Instructions(_) => conditions.single_step = true,
            Goal::Arrival(at, _) => conditions.addresses.insert(at.linear()),
            _ => {}
        }
        let boundary = self.scope().boundary;
        let is_logging = self.logs.activate(boundary);
        loop {
            let report = self.timeline.advance(until, &conditions, is_logging.then_some(&mut self.logs));
            self.logs.flush(&self.info.scope(&self.timeline.current.machine, &self.timeline.history), ui)?;
            let Some(report) = report else { return Ok(None) };
            let hits = self.breakpoints.hits(&self.scope(), &report);
            let (stopping, logging): (Vec<_>, Vec<_>) =
                hits.into_iter().partition(|hit| self.breakpoints.stops(hit));
            logging.iter().try_for_each(|hit| ui.print(&self.describe_log_hit(hit)))?;
            if !stopping.is_empty() {
                return Ok(Some(StopReason::Hits(stopping)));
            }
            if goal.is_met_by(&report, self.machine().registers().sp) {
                return Ok(Some(self.timeline.exit_code().map_or(StopReason::Done, StopReason::Exited)));
            }
            if ui.interrupted() {
                return Ok(Some(StopReason::Interrupted));
            }
        }
    }

    /// Runs the handlers of any hardware interrupts that are due before the next instruction.
    pub fn pass_interrupts(&mut self, ui: &mut dyn Frontend) -> Result<StopReason> {
        let (registers, mut stopped) = (self.machine().registers(), StopReason::Done);
        while stopped == StopReason::Done
            && self.timeline.exit_code().is_none()
            && self.timeline.interrupt_due()
        {
            stopped = self.run(Goal::Arrival(Far::code(&registers), registers.sp), ui)?;
        }
        Ok(stopped)
    }

    /// Runs one instruction, including any routine that it calls and any interrupt that is due before it.
    pub fn step_over(&mut self, ui: &mut dyn Frontend) -> Result<StopReason> {
        let wakes = self.machine().cpu().is_halted() && self.timeline.interrupt_due();
        let stopped = self.pass_interrupts(ui)?;
        if wakes || stopped != StopReason::Done {
            return Ok(stopped);
        }
        let (decoded, sp) = (Decoded::next(self.machine()), self.machine().registers().sp);
        let leaves = decoded.is_call() && decoded.target() != Some(decoded.following());
        match leaves || decoded.is_interrupt() || decoded.repeats() {
            true => self.run(Goal::Arrival(decoded.following(), sp), ui),
            false => self.run(Goal::Instructions(1), ui),
        }
    }

    pub(super) fn step_out(&mut self, ui: &mut dyn Frontend) -> Result<StopReason> {
        let frame = self.caller()?;
        self.run(Goal::Arrival(frame.resumes, frame.slot.saturating_add(1)), ui)
    }

    pub(super) fn caller(&self) -> Result<unwind::StackFrame> {
        unwind::callers(self.machine()).first().copied().context("no caller can be found from here")
    }
}
