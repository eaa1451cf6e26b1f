//! Runs a recording again, and holds each mark against the machine.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dos::{Breakpoints, Event, Machine, Stop, Wave};

use super::Trace;
use super::compare::Verdict;
use super::mark::{Mark, Place};
use super::witness::Witness;
use crate::input::Input;
use crate::picture::Picture;
use crate::profile::Profile;
use crate::program::Program;
use crate::session::clock_at;
use crate::subject::{Progress, Subject};

pub(crate) struct Replay<'a> {
    trace: &'a Trace,
    marks: Box<dyn Iterator<Item = Result<Mark>> + 'a>,
    /// The mark ahead, and how many of its inputs have been applied.
    ahead: Option<(Mark, usize)>,
    pub(super) machine: Machine,
    profile: Arc<Profile>,
    witness: Witness,
    /// `None` until somebody listens.
    sound: Option<Vec<(u64, Wave)>>,
    pub verdict: Verdict,
}

impl<'a> Replay<'a> {
    /// The headings of a difference.
    pub const SIDES: [&'static str; 2] = ["recorded", "replayed"];

    pub fn new(trace: &'a Trace, program: &Program) -> Result<Replay<'a>> {
        let mut machine = trace.power_on(program)?;
        let witness = Witness::new(&mut machine, program.file.clone(), Vec::new());
        let mut marks = Box::new(trace.marks());
        let ahead = marks.next().transpose()?.map(|mark| (mark, 0));
        let (profile, mut verdict) = (program.profile.clone().unwrap_or_default(), Verdict::default());
        verdict.cut = trace.is_cut();
        Ok(Replay { trace, marks, ahead, machine, profile, witness, sound: None, verdict })
    }

    pub fn is_over(&self) -> bool {
        self.ahead.is_none()
    }

    /// Runs to the next mark and returns it, unless the clock `limit`, the end or a difference comes first.
    pub(super) fn next_mark(&mut self, limit: u64) -> Result<Option<Mark>> {
        while let Some((mark, applied)) = &mut self.ahead {
            let input = mark.inputs.get(*applied);
            // An exit or a wait for input happens on the way to the clock after its own.
            let target = match input {
                Some((clock, Input::Stdin(_))) => clock.saturating_add(1),
                Some((clock, _)) => *clock,
                None => mark.clock.saturating_add(matches!(mark.at, Place::Exit(_)).into()),
            };
            let stop = self.machine.run(target.min(limit), &Breakpoints::default());
            for event in self.witness.hear(&mut self.machine) {
                if let (Event::Speaker { at, wave }, Some(sound)) = (event, &mut self.sound) {
                    sound.push((at, wave));
                }
            }
            if limit < target && stop == Stop::Deadline {
                break;
            }
            let Some((_, input)) = input else { return self.verify(stop) };
            input.apply(&mut self.machine);
            self.witness.mark.inputs.push((self.machine.clock(), input.clone()));
            *applied += 1;
        }
        Ok(None)
    }

    fn verify(&mut self, stop: Stop) -> Result<Option<Mark>> {
        let Some((recorded, _)) = self.ahead.take() else { return Ok(None) };
        let at = self.place(&recorded.at, stop);
        let seen = self.witness.see(&self.machine, &self.profile, at, recorded.frame.is_some());
        // Readings are for a rewrite, and would take breakpoints to see.
        self.verdict.judge(self.trace, &recorded, &Mark { readings: recorded.readings.clone(), ..seen });
        if self.verdict.diverged.is_some() {
            return Ok(None);
        }
        self.ahead = self.marks.next().transpose()?.map(|mark| (mark, 0));
        Ok(Some(recorded))
    }

    /// Where the machine is, which should be `recorded`.
    fn place(&self, recorded: &Place, stop: Stop) -> Place {
        let (registers, base) = (self.machine.registers(), self.machine.load_segment());
        let here = crate::profile::address::linear(registers.cs, registers.ip);
        let is_at = |name| {
            self.profile.points.iter().any(|point| point.name == name && point.at.linear(base) == here)
        };
        match (stop, recorded) {
            (Stop::Exited(code), _) => Place::Exit(code),
            (_, Place::Exit(_)) => Place::Stop,
            (_, Place::Point(name)) if !is_at(name.as_str()) => {
                Place::Point(format!("{:04X}:{:04X}", registers.cs.wrapping_sub(base), registers.ip))
            }
            _ => recorded.clone(),
        }
    }
}

impl Subject for Replay<'_> {
    fn now(&self) -> Duration {
        self.trace.time_at(self.machine.clock())
    }

    fn advance(&mut self, until: Duration) -> Result<Progress> {
        while self.next_mark(clock_at(until, self.machine.clock_hz()))?.is_some() {}
        Ok(if self.is_over() { Progress::Ended } else { Progress::Time })
    }

    /// The trace has its own.
    fn input(&mut self, _input: &Input) -> Result<()> {
        Ok(())
    }

    fn picture(&self) -> Picture {
        (&self.machine.frame()).into()
    }

    fn has_steps(&self) -> bool {
        false
    }

    fn listen(&mut self) {
        self.sound.get_or_insert_default();
    }

    fn take_sound(&mut self) -> Vec<(u64, Wave)> {
        self.sound.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
