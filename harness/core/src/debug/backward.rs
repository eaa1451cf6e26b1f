//! Running backwards, and jumping to any moment.

use anyhow::{Context, Result, ensure};
use dos::Machine;

use super::timeline::{History, StepBoundary, StopConditions, StopReport, Timeline};
use super::{AccessFilter, AccessKind, Debugger, Decoded, Frontend, Hit, MemoryRegion, StopReason, unwind};

impl Debugger {
    /// Goes to the first moment that is not before `clock`, ignoring breakpoints and logs.
    pub(super) fn jump(&mut self, clock: u64, ui: &mut dyn Frontend) -> Result<StopReason> {
        self.timeline.seek(clock, ui)?;
        Ok(match self.timeline.exit_code() {
            Some(code) => StopReason::Exited(code),
            None if clock < self.timeline.first_clock() => StopReason::Beginning,
            None => StopReason::Done,
        })
    }

    /// Jumps to the clock that a search backwards has found, or to the beginning if it found none.
    fn jump_back(&mut self, found: Option<u64>, ui: &mut dyn Frontend) -> Result<StopReason> {
        let stopped = self.jump(found.unwrap_or(0), ui)?;
        Ok(if found.is_some() { stopped } else { StopReason::Beginning })
    }

    /// The clock of a step boundary. If it lies in the future, the program is run ahead to find it.
    pub(super) fn find_boundary(&mut self, boundary: StepBoundary, ui: &mut dyn Frontend) -> Result<u64> {
        self.scope().require_steps()?;
        let step = boundary.step;
        ensure!(step > 0, "steps are counted from 1");
        // A program that makes no step for this long is assumed to be waiting for a key that will not come.
        const TIMEOUT_SECONDS: u64 = 120;
        let timeout = TIMEOUT_SECONDS * self.machine().clock_hz();
        let has_input = self.has_input;
        let done = |timeline: &Timeline| {
            let Timeline { history, lookahead, .. } = timeline;
            let last_step = history.boundaries.last().map_or(timeline.first_clock(), |record| record.clock);
            let awaits_input = has_input && history.input_ends.is_none() || lookahead.is_starting;
            let is_stalled = lookahead.clock() > last_step.max(history.input_ends.unwrap_or(0)) + timeout;
            history.boundary_from(boundary).is_some() || is_stalled && !awaits_input
        };
        self.timeline.record_ahead(u64::MAX, done, ui)?;
        let history = &self.timeline.history;
        let record = history.boundary_from(boundary).with_context(|| {
            let finished = history.boundaries.last().map_or(0, |record| record.boundary.steps_finished());
            let fate = if self.timeline.lookahead.exited { "ends" } else { "makes no more" };
            format!("step {step} is not reached: the program {fate} after {finished} steps")
        })?;
        ensure!(record.boundary == boundary, "step {step} lies before the beginning of the history");
        Ok(record.clock)
    }

    pub(super) fn back(&mut self, instructions: usize, ui: &mut dyn Frontend) -> Result<StopReason> {
        let (now, first) = (self.timeline.clock(), self.timeline.first_clock());
        let conditions = StopConditions { single_step: true, ..StopConditions::default() };
        let earlier =
            |machine: &Machine, _: &History, _: &StopReport| Some(machine.clock()).filter(|at| *at < now);
        let found = self.timeline.search_back(instructions, &conditions, earlier, ui)?;
        let clock = match instructions - found.len() {
            0 => Some(found[0]),
            1 if first < now => Some(first),
            _ => None,
        };
        self.jump_back(clock, ui)
    }

    /// Goes back one instruction and reports the watchpoints that it had triggered, as GDB expects.
    pub fn back_and_watch(&mut self, ui: &mut dyn Frontend) -> Result<StopReason> {
        let (now, stopped) = (self.timeline.clock(), self.back(1, ui)?);
        let before = self.timeline.clock();
        let conditions = StopConditions { single_step: true, ..self.breakpoints.conditions() };
        if conditions.filters.is_empty() {
            return Ok(stopped);
        }
        let report = self.timeline.advance(now, &conditions, None).unwrap_or_default();
        let mut hits = self.breakpoints.hits(&self.scope(), &report);
        hits.retain(|hit| hit.event.is_some() && self.breakpoints.stops(hit));
        self.jump(before, ui)?;
        Ok(if hits.is_empty() { stopped } else { StopReason::Hits(hits) })
    }

    /// Goes back one instruction in the current routine, passing over whole calls and interrupts.
    pub(super) fn back_over(&mut self, ui: &mut dyn Frontend) -> Result<StopReason> {
        loop {
            let stopped = self.back(1, ui)?;
            let returned =
                stopped == StopReason::Done && Decoded::next(self.machine()).return_bytes().is_some();
            if !returned || self.timeline.interrupt_due() || self.caller().is_err() {
                return Ok(stopped);
            }
            let stopped = self.back_out(ui)?;
            if stopped != StopReason::Done || !self.timeline.interrupt_due() {
                return Ok(stopped);
            }
        }
    }

    /// Goes back to just before the call or interrupt that entered the current routine.
    pub(super) fn back_out(&mut self, ui: &mut dyn Frontend) -> Result<StopReason> {
        self.back_out_to(self.caller()?, ui)
    }

    pub fn back_out_to(&mut self, frame: unwind::StackFrame, ui: &mut dyn Frontend) -> Result<StopReason> {
        let machine = self.machine();
        let (now, ss) = (machine.clock(), machine.registers().ss);
        // A hardware interrupt has no call instruction to break at, so the search must look at every instruction.
        let addresses = unwind::calls_before(machine, frame.resumes).collect();
        let conditions =
            StopConditions { single_step: frame.interrupted, addresses, ..StopConditions::default() };
        let outside = |machine: &Machine, _: &History, _: &StopReport| {
            let registers = machine.registers();
            let is_outside = registers.ss == ss && frame.has_returned(registers.sp);
            Some(machine.clock()).filter(|clock| is_outside && *clock < now)
        };
        let found = self.timeline.search_back(1, &conditions, outside, ui)?.pop();
        self.jump_back(found, ui)
    }

    /// Goes back to the end of an earlier game step.
    pub(super) fn back_steps(&mut self, count: usize, ui: &mut dyn Frontend) -> Result<StopReason> {
        self.scope().require_steps()?;
        let (now, boundaries) = (self.timeline.clock(), &self.timeline.history.boundaries);
        let ends = boundaries.iter().filter(|record| record.boundary.is_end && record.clock < now);
        self.jump_back(ends.map(|record| record.clock).nth_back(count - 1), ui)
    }

    /// Goes back to the last breakpoint, or to just before the last access that a watchpoint matches.
    pub fn back_to_breakpoint(&mut self, ui: &mut dyn Frontend) -> Result<StopReason> {
        let Debugger { timeline, breakpoints, info, .. } = self;
        let (now, conditions) = (timeline.clock(), breakpoints.conditions());
        if conditions.addresses.is_empty() && conditions.filters.is_empty() {
            return self.jump_back(None, ui);
        }
        let latest_hits = |machine: &Machine, history: &History, report: &StopReport| {
            let mut hits = breakpoints.hits(&info.scope(machine, history), report);
            hits.retain(|hit| breakpoints.stops(hit) && hit.clock() < now);
            let latest = hits.iter().map(Hit::clock).max()?;
            hits.retain(|hit| hit.clock() == latest);
            Some(hits)
        };
        let hits = timeline.search_back(1, &conditions, latest_hits, ui)?.pop();
        let stopped = self.jump_back(hits.as_ref().map(|hits| hits[0].clock()), ui)?;
        Ok(hits.map_or(stopped, StopReason::Hits))
    }

    /// The address of each byte of `region` that was written between two moments, once for each write. A write counts
    /// even if it left the byte as it was. The current moment stays where it is.
    pub fn writes_between(&mut self, from: u64, to: u64, region: MemoryRegion) -> Result<Vec<u32>> {
        let filters = vec![AccessFilter { kinds: &[AccessKind::Write], region }];
        let conditions = StopConditions { filters, ..StopConditions::default() };
        self.timeline.record_until(to);
        self.timeline.inspect(from, &mut ())?;
        let Timeline { inspector, history, .. } = &mut self.timeline;
        let reports = std::iter::from_fn(|| inspector.advance(history, to, &conditions, None));
        Ok(reports.flat_map(|report| report.events).map(|event| event.address).collect())
    }

    /// Finds the last write to any byte of `region`, and returns it as a [`Hit`] with the number 0, since no watchpoint
    /// of the user's caused it.
    pub(super) fn last_write(&mut self, region: MemoryRegion, ui: &mut dyn Frontend) -> Result<Option<Hit>> {
        let filters = vec![AccessFilter { kinds: &[AccessKind::Write], region }];
        let write = |machine: &Machine, _: &History, report: &StopReport| {
            let (event, span) = (*report.events.last()?, [report.began, machine.clock()]);
            Some(Hit { number: 0, event: Some(event), error: None, span })
        };
        let conditions = StopConditions { filters, ..StopConditions::default() };
        Ok(self.timeline.search_back(1, &conditions, write, ui)?.pop())
    }
}
