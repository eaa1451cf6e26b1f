//! Running backwards, and jumping to any moment.

use anyhow::{Context, Result, ensure};
use dos::Machine;

use super::disassemble::Decoded;
use super::names::Far;
use super::place::Region;
use super::timeline::{Agent, Edge, Event, Interest, Interruption, Kind, Sighting, Tape};
use super::traps::Trigger;
use super::{Console, Debugger, Stopped, unwind};

/// A write, with the clocks before and after it.
pub(super) struct LastWrite {
    pub event: Event,
    pub span: [u64; 2],
}

/// Where to stand to see `event` about to happen. A poke is no move, so there it is just after.
fn before(event: &Event, sighting: &Sighting, machine: &Machine) -> u64 {
    if event.agent == Agent::Poke { machine.clock() } else { sighting.began }
}

impl Debugger {
    /// Breakpoints and logs play no part in a jump.
    pub(super) fn jump(&mut self, clock: u64, console: &mut dyn Console) -> Result<Stopped> {
        self.timeline.seek(clock, &mut || console.interrupted())?;
        Ok(match self.timeline.exit_code() {
            Some(code) => Stopped::Exited(code),
            None if clock < self.timeline.first_clock() => Stopped::Beginning,
            None => Stopped::Done,
        })
    }

    fn jump_to_beginning(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        self.jump(0, console).map(|_| Stopped::Beginning)
    }

    /// The clock of an edge of a game step, past or future.
    pub(super) fn find_edge(&mut self, edge: Edge, console: &mut dyn Console) -> Result<u64> {
        self.require_steps()?;
        ensure!(edge.step > 0, "steps are counted from 1");
        // A program that has made no step in so long is waiting for a key.
        const PATIENCE_SECONDS: u64 = 120;
        let patience = PATIENCE_SECONDS * self.timeline.machine().clock_hz();
        let has_input = self.has_input;
        let mut known = self.timeline.cover(self.timeline.clock());
        while let Some(clock) = known.filter(|_| self.timeline.tape().mark_from(edge).is_none()) {
            let tape = self.timeline.tape();
            let last_step = tape.marks.last().map_or(self.timeline.first_clock(), |mark| mark.clock);
            let awaits_input = has_input && tape.input_ends.is_none() || self.timeline.is_starting();
            if !awaits_input && clock > last_step.max(tape.input_ends.unwrap_or(0)) + patience {
                break;
            }
            ensure!(!console.interrupted(), Interruption);
            known = self.timeline.cover(clock + self.timeline.slice());
        }
        let tape = self.timeline.tape();
        let mark = tape.mark_from(edge).with_context(|| {
            let finished = tape.marks.last().map_or(0, |mark| mark.edge.steps_finished());
            let fate = if known.is_some() { "makes no more" } else { "ends" };
            format!("step {} is not reached: the program {fate} after {finished} steps", edge.step)
        })?;
        ensure!(mark.edge == edge, "step {} lies before the beginning of the history", edge.step);
        Ok(mark.clock)
    }

    pub(super) fn back(&mut self, moves: usize, console: &mut dyn Console) -> Result<Stopped> {
        let (now, first) = (self.timeline.clock(), self.timeline.first_clock());
        let mut judge = |machine: &Machine, _: &Tape, _: &Sighting| {
            (machine.clock() < now).then(|| (machine.clock(), ()))
        };
        let interest = Interest::in_every_move();
        let found = self.timeline.search_back(moves, &interest, &mut judge, &mut || console.interrupted())?;
        match moves - found.len() {
            0 => self.jump(found[0].0, console),
            1 if first < now => self.jump(first, console),
            _ => self.jump_to_beginning(console),
        }
    }

    /// One move back, with word of the watchpoints that it had set off, which GDB expects.
    pub(super) fn back_and_watch(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        let (now, stopped) = (self.timeline.clock(), self.back(1, console)?);
        let (before, interest) =
            (self.timeline.clock(), Interest { every_move: true, ..self.traps.interest() });
        if interest.filters.is_empty() {
            return Ok(stopped);
        }
        let sighting = self.timeline.advance(now, &interest, None).unwrap_or_default();
        let mut hits = self.traps.hits(&self.scope(), &sighting);
        hits.retain(|hit| hit.event.is_some() && self.traps.stops(hit));
        self.jump(before, console)?;
        Ok(if hits.is_empty() { stopped } else { Stopped::Hits { hits, span: [before, now] } })
    }

    /// To before the instruction that ran last in this routine.
    pub(super) fn back_over(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        loop {
            let stopped = self.back(1, console)?;
            let machine = self.timeline.machine();
            let returned = Decoded::at(machine, Far::code(&machine.registers())).return_bytes().is_some();
            if stopped != Stopped::Done
                || !returned
                || self.timeline.interrupt_due()
                || self.caller().is_err()
            {
                return Ok(stopped);
            }
            let stopped = self.back_out(console)?;
            if stopped != Stopped::Done || !self.timeline.interrupt_due() {
                return Ok(stopped);
            }
        }
    }

    /// To before the call of this routine, or the entry into this interrupt.
    pub(super) fn back_out(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        self.back_out_to(self.caller()?, console)
    }

    pub(super) fn back_out_to(&mut self, frame: unwind::Frame, console: &mut dyn Console) -> Result<Stopped> {
        let machine = self.timeline.machine();
        let (now, ss) = (machine.clock(), machine.registers().ss);
        // The entry into a hardware interrupt has no address to wait for.
        let interest = match frame.interrupted {
            true => Interest::in_every_move(),
            false => Interest {
                addresses: unwind::calls_before(machine, frame.resumes).collect(),
                ..Interest::default()
            },
        };
        let mut judge = |machine: &Machine, _: &Tape, _: &Sighting| {
            let registers = machine.registers();
            let is_outside = registers.ss == ss && frame.has_returned(registers.sp);
            (is_outside && machine.clock() < now).then(|| (machine.clock(), ()))
        };
        let found = self.timeline.search_back(1, &interest, &mut judge, &mut || console.interrupted())?;
        match found.first() {
            Some((clock, ())) => self.jump(*clock, console),
            None => self.jump_to_beginning(console),
        }
    }

    /// To an earlier end of a game step.
    pub(super) fn back_steps(&mut self, count: usize, console: &mut dyn Console) -> Result<Stopped> {
        self.require_steps()?;
        let (now, marks) = (self.timeline.clock(), &self.timeline.tape().marks);
        match marks.iter().rev().filter(|mark| mark.edge.is_end && mark.clock < now).nth(count - 1) {
            Some(mark) => self.jump(mark.clock, console),
            None => self.jump_to_beginning(console),
        }
    }

    /// To the last breakpoint, or to before the last move that a watchpoint saw.
    pub(super) fn back_to_trap(&mut self, console: &mut dyn Console) -> Result<Stopped> {
        let Debugger { timeline, traps, knowledge, .. } = self;
        let (now, interest) = (timeline.clock(), traps.interest());
        if interest.addresses.is_empty() && interest.filters.is_empty() {
            return self.jump_to_beginning(console);
        }
        let mut judge = |machine: &Machine, tape: &Tape, sighting: &Sighting| {
            let clock =
                |event: Option<Event>| event.map_or(machine.clock(), |it| before(&it, sighting, machine));
            let mut hits = traps.hits(&knowledge.scope(machine, tape), sighting);
            hits.retain(|hit| traps.stops(hit) && clock(hit.event) < now);
            let latest = hits.iter().map(|hit| clock(hit.event)).max()?;
            hits.retain(|hit| clock(hit.event) == latest);
            Some((latest, Stopped::Hits { hits, span: [sighting.began, machine.clock()] }))
        };
        match timeline.search_back(1, &interest, &mut judge, &mut || console.interrupted())?.pop() {
            Some((clock, stopped)) => self.jump(clock, console).map(|_| stopped),
            None => self.jump_to_beginning(console),
        }
    }

    /// The last write to any byte of `region`, and the clock at which to see it.
    pub(super) fn last_write(
        &mut self,
        region: &Region,
        console: &mut dyn Console,
    ) -> Result<Option<(u64, LastWrite)>> {
        let filters = Trigger::Memory(&[Kind::Write], region.clone()).filters();
        let mut judge = |machine: &Machine, _: &Tape, sighting: &Sighting| {
            let event = *sighting.events.last()?;
            Some((
                before(&event, sighting, machine),
                LastWrite { event, span: [sighting.began, machine.clock()] },
            ))
        };
        let interest = Interest { filters, ..Interest::default() };
        Ok(self.timeline.search_back(1, &interest, &mut judge, &mut || console.interrupted())?.pop())
    }
}
