//! Running forwards.

use anyhow::{Context, Result, ensure};
use dos::Registers;

use super::disassemble::Decoded;
use super::names::Far;
use super::timeline::{Edge, Interest, Sighting, Tape};
use super::{Console, Debugger, Stopped, unwind};

pub(super) const FRAMES_A_SECOND: u64 = 60;

/// Where a run ends, unless something stops it first.
#[derive(Clone, Copy, Default)]
pub(super) struct Goal {
    clock: Option<u64>,
    moves: Option<u64>,
    edge: Option<Edge>,
    /// An instruction, and what SP must be at least, so that a deeper call does not count.
    arrival: Option<(u32, u16)>,
    end_of_input: bool,
}

impl Goal {
    pub fn clock(clock: u64) -> Goal {
        Goal { clock: Some(clock), ..Goal::default() }
    }

    pub fn moves(count: u64) -> Goal {
        Goal { moves: Some(count), ..Goal::default() }
    }

    pub fn edge(edge: Edge) -> Goal {
        Goal { edge: Some(edge), ..Goal::default() }
    }

    pub fn arrival(at: Far, lowest_sp: u16) -> Goal {
        Goal { arrival: Some((at.linear(), lowest_sp)), ..Goal::default() }
    }

    /// The end of the script or the trace, if that is still to come.
    pub fn end_of_input() -> Goal {
        Goal { end_of_input: true, ..Goal::default() }
    }

    fn is_met_by(&mut self, sighting: &Sighting, registers: &Registers) -> bool {
        if let Some(moves) = &mut self.moves {
            *moves -= 1;
            return *moves == 0;
        }
        // A stack of the full 64 KB is empty at 0.
        let is_high = |lowest: u16| registers.sp >= lowest || registers.sp == 0;
        self.arrival.is_some_and(|(address, lowest)| sighting.next == Some(address) && is_high(lowest))
    }
}

impl Debugger {
    pub(super) fn run(&mut self, mut goal: Goal, console: &mut dyn Console) -> Result<Stopped> {
        let mut interest = Interest { every_move: goal.moves.is_some(), ..self.traps.interest() };
        interest.addresses.extend(goal.arrival.map(|(address, _)| address));
        let start = self.timeline.clock();
        let limit = self.patience.filter(|_| goal.clock.is_none()).map(|clocks| start + clocks);
        loop {
            let (now, tape) = (self.timeline.clock(), self.timeline.tape());
            let landmarks = |tape: &Tape| {
                let edge = goal.edge.and_then(|edge| tape.mark_from(edge)).map(|mark| mark.clock);
                let input_ends = tape.input_ends.filter(|end| goal.end_of_input && *end > start);
                [
                    (goal.clock.or(edge), Stopped::Done),
                    (input_ends, Stopped::InputEnded),
                    (limit, Stopped::Limit),
                ]
            };
            let reached =
                landmarks(tape).into_iter().find(|(clock, _)| clock.is_some_and(|clock| clock <= now));
            if let Some(stopped) =
                self.timeline.exit_code().map(Stopped::Exited).or(reached.map(|(_, it)| it))
            {
                return Ok(stopped);
            }
            if console.interrupted() {
                return Ok(Stopped::Interrupted);
            }

            let is_live = goal.end_of_input && console.has_window() && !self.has_input_ahead();
            let frame = self.timeline.machine().clock_hz() / FRAMES_A_SECOND;
            let slice = if is_live || goal.moves.is_some() { frame } else { self.timeline.slice() };
            let horizon = goal.clock.map_or(now + slice, |clock| clock.min(now + slice));
            self.timeline.cover(horizon);
            let tape = self.timeline.tape();
            // Logs may be for some steps only.
            let next_edge =
                tape.mark_after(now).filter(|_| !self.logs.open.is_empty()).map(|mark| mark.clock);
            let clocks = landmarks(tape).into_iter().filter_map(|(clock, _)| clock).chain(next_edge);
            let until = clocks.fold(horizon, u64::min);
            if let Some(stopped) = self.run_slice(until, &interest, &mut goal, console)? {
                return Ok(stopped);
            }
            console.running(self, is_live)?;
        }
    }

    fn run_slice(
        &mut self,
        until: u64,
        interest: &Interest,
        goal: &mut Goal,
        console: &mut dyn Console,
    ) -> Result<Option<Stopped>> {
        let edge = self.scope().edge;
        let is_logging = self.logs.activate(edge);
        loop {
            let sighting = self.timeline.advance(until, interest, is_logging.then_some(&mut self.logs));
            self.logs.flush(&mut |line| console.print(line))?;
            let Some(sighting) = sighting else { return Ok(None) };
            let hits = self.traps.hits(&self.scope(), &sighting);
            let (stopping, logging): (Vec<_>, Vec<_>) =
                hits.into_iter().partition(|hit| self.traps.stops(hit));
            logging.iter().try_for_each(|hit| console.print(&self.log_line(hit)))?;
            if !stopping.is_empty() {
                return Ok(Some(Stopped::Hits {
                    hits: stopping,
                    span: [sighting.began, self.timeline.clock()],
                }));
            }
            if goal.is_met_by(&sighting, &self.timeline.machine().registers()) {
                return Ok(Some(self.timeline.exit_code().map_or(Stopped::Done, Stopped::Exited)));
            }
            if console.interrupted() {
                return Ok(Some(Stopped::Interrupted));
            }
        }
    }

    fn has_input_ahead(&self) -> bool {
        self.has_input && self.timeline.tape().input_ends.is_none_or(|end| end > self.timeline.clock())
    }

    /// Runs through the hardware interrupts that come before the next instruction.
    pub(super) fn pass_interrupts(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        let (registers, mut stopped) = (self.timeline.machine().registers(), Stopped::Done);
        while stopped == Stopped::Done && self.timeline.exit_code().is_none() && self.timeline.interrupt_due()
        {
            stopped = self.run(Goal::arrival(Far::code(&registers), registers.sp), console)?;
        }
        Ok(stopped)
    }

    /// One instruction, with all that it calls, and any interrupt that comes before it.
    pub(super) fn step_over(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        let wakes = self.timeline.machine().cpu().is_halted() && self.timeline.interrupt_due();
        let stopped = self.pass_interrupts(console)?;
        if wakes || stopped != Stopped::Done {
            return Ok(stopped);
        }
        let registers = self.timeline.machine().registers();
        let here = Far::code(&registers);
        let decoded = Decoded::at(self.timeline.machine(), here);
        let leaves = decoded.is_call() && decoded.target() != Some(decoded.following());
        match leaves || decoded.is_interrupt() || decoded.repeats() {
            true => self.run(Goal::arrival(decoded.following(), registers.sp), console),
            false => self.run(Goal::moves(1), console),
        }
    }

    pub(super) fn step_out(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        let frame = self.caller()?;
        self.run(Goal::arrival(frame.resumes, frame.slot.saturating_add(1)), console)
    }

    pub(super) fn caller(&self) -> Result<unwind::Frame> {
        unwind::callers(self.timeline.machine()).first().copied().context("no caller can be found from here")
    }

    pub(super) fn require_steps(&self) -> Result<()> {
        ensure!(
            self.knowledge.profile.has_steps(),
            "this program has no profile that says where its steps are"
        );
        Ok(())
    }

    pub(super) fn run_steps(&mut self, count: u64, console: &mut dyn Console) -> Result<Stopped> {
        self.require_steps()?;
        match count {
            0 => Ok(Stopped::Done),
            _ => self.run(Goal::edge(Edge::end(self.scope().steps_finished() + count)), console),
        }
    }
}
