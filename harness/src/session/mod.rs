//! A program on its machine, watched through its profile: points, steps, set-up writes and clock readings.

mod clock;
mod delays;
mod keys;
mod recording;
mod setup;
mod startup;
mod stored;
mod time;
mod writes;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dos::{Breakpoints, Machine, Stop};
use serde_json::Value;

use crate::formats::trace::Occasion;
use crate::input::Input;
use crate::profile::{Point, Profile, Role};
use crate::rewrite::Turn;
use crate::script::Player;
pub(crate) use clock::ClockWatch;
use keys::Keys;
use recording::Recording;
pub(crate) use setup::Conditions;
pub(crate) use time::{clock_at, time_at};
pub(crate) use writes::ChangedFiles;

/// Why [`Session::run`] came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Time,
    /// An index into the profile's points.
    Point(usize),
    NeedsInput,
    Exited(u8),
}

/// How much the harness takes part in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Keys go straight in.
    #[default]
    Free,
    /// Keys go straight in, but the harness passes the first pause.
    Starting,
    /// Keys wait for a step or a poll, the harness passes every pause, and clock readings are noted.
    Stepping,
}

/// The part of a session's state that is not in the machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Course {
    pub mode: Mode,
    /// How many steps have finished.
    pub steps: u64,
    pub in_step: bool,
    conditions: Conditions,
    /// Indices of the set-up writes that are not to be made again.
    spent_setup: BTreeSet<usize>,
    keys: Keys,
    /// The point at which the machine stands, with its keys still to be delivered.
    at_point: Option<usize>,
    /// The poll that found no key, and is not stopped at until something changes.
    idle_poll: Option<usize>,
    /// The address to which the keyboard handler is about to return.
    interrupted: Option<u32>,
    /// Whether the program has passed the end of its game since the last step.
    pub game_over: bool,
}

#[derive(Clone)]
pub(crate) struct Session {
    pub machine: Machine,
    /// An empty one where the program has none.
    pub profile: Arc<Profile>,
    pub course: Course,
    stops: Breakpoints,
    clock_watch: ClockWatch,
    lengthens_delays: bool,
    /// Whether the start-up is to end at the pause that opens the level.
    stops_at_level: bool,
    /// How far the profile's start-up script has got.
    startup: Player,
    turn: Turn,
    journal: Option<Vec<(u64, Input)>>,
    recording: Recording,
}

impl Session {
    pub fn new(machine: Machine, profile: Option<Arc<Profile>>, conditions: Conditions) -> Session {
        Session::resume(machine, profile, Course { conditions, ..Course::default() })
    }

    /// A session that is already under way.
    pub fn resume(machine: Machine, profile: Option<Arc<Profile>>, course: Course) -> Session {
        let profile = profile.unwrap_or_default();
        let mut session = Session {
            machine,
            profile,
            course,
            stops: Breakpoints::default(),
            clock_watch: ClockWatch::default(),
            lengthens_delays: false,
            stops_at_level: false,
            startup: Player::default(),
            turn: Turn::default(),
            journal: None,
            recording: Recording::default(),
        };
        session.arm();
        session
    }

    pub fn set_mode(&mut self, mode: Mode) {
        match (std::mem::replace(&mut self.course.mode, mode), mode) {
            (Mode::Starting, Mode::Stepping) => self.mark(Occasion::Lockstep(self.opening()), false),
            (Mode::Starting | Mode::Stepping, Mode::Free) => self.mark(Occasion::Free, false),
            _ => {}
        }
        self.arm();
    }

    pub fn now(&self) -> Duration {
        time_at(self.machine.clock(), self.machine.clock_hz())
    }

    /// Starts keeping every input that reaches the machine, set-up writes too, for [`Session::take_journal`].
    pub fn keep_journal(&mut self) {
        self.journal.get_or_insert_default();
    }

    /// The inputs since the last call, each with the clock at which it reached the machine.
    pub fn take_journal(&mut self) -> Vec<(u64, Input)> {
        self.journal.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The keys and clock readings since the last call.
    pub fn take_turn(&mut self) -> Turn {
        Turn { ticks: self.machine.ticks(), ..std::mem::take(&mut self.turn) }
    }

    /// The compared fields, as they are now. Locals mean something only at a step's points.
    pub fn state(&self) -> Value {
        self.profile.view(&self.machine, &self.machine.registers()).read_state()
    }

    pub fn input(&mut self, input: &Input) {
        match input {
            Input::Key(event) if self.course.mode == Mode::Stepping || self.course.keys.are_deferred() => {
                self.course.keys.queue(*event);
                self.wake_poll(None);
            }
            _ => self.apply(input.clone()),
        }
    }

    /// Lets go of the keys that the program takes to be held.
    pub fn release_keys(&mut self) {
        for event in self.course.keys.releases().collect::<Vec<_>>() {
            self.input(&Input::Key(event));
        }
    }

    /// Makes the keys that come next wait for the next step, in any mode.
    pub fn defer_keys(&mut self, defer: bool) {
        self.course.keys.defer(defer);
    }

    /// How many of the keys given to [`Session::input`] have not been delivered.
    pub fn waiting_keys(&self) -> usize {
        self.course.keys.waiting()
    }

    /// Whether the harness is getting through a pause with keys of its own.
    pub fn is_passing(&self) -> bool {
        self.course.keys.is_passing()
    }

    /// Runs to the next point, or until the time `until`.
    pub fn run(&mut self, until: Duration) -> Result<Halt> {
        let until = clock_at(until, self.machine.clock_hz());
        if let Some(index) = self.course.at_point.take() {
            self.leave(index);
        }
        loop {
            let frame_due = self.recording.frame_due();
            match self.machine.run(until.min(frame_due), &self.stops) {
                Stop::NeedsInput => return Ok(Halt::NeedsInput),
                Stop::Exited(code) => {
                    self.recording.note(|recorder| recorder.note_exit(code));
                    return Ok(Halt::Exited(code));
                }
                Stop::Breakpoint(address)
                    if self.course.interrupted.take_if(|at| *at == address).is_some() => {}
                Stop::Breakpoint(address) => {
                    if let Some(index) = self.arrive(address)? {
                        return Ok(Halt::Point(index));
                    }
                }
                _ if self.machine.clock() >= frame_due => self.mark(Occasion::Frame, true),
                _ => return Ok(Halt::Time),
            }
        }
    }

    fn apply(&mut self, input: Input) {
        input.apply(&mut self.machine);
        if let Input::Key(event) = input {
            self.course.keys.note_delivered(event);
            if self.course.mode == Mode::Stepping {
                self.turn.keys.push(event);
            }
        }
        self.recording.note(|recorder| recorder.sampler.note_input(self.machine.clock(), input.clone()));
        if let Some(journal) = &mut self.journal {
            journal.push((self.machine.clock(), input));
        }
    }

    /// Does what the profile asks for at `address`, and gives the point there, if one counts.
    fn arrive(&mut self, address: u32) -> Result<Option<usize>> {
        let (profile, base) = (self.profile.clone(), self.machine.load_segment());
        self.set_up(address)?;
        self.lengthen_delay(address)?;
        if self.course.mode != Mode::Free {
            let note = |reading| {
                self.recording.note(|recorder| recorder.sampler.note_reading(&reading));
                self.turn.readings.push(reading);
            };
            if self.clock_watch.arrive(&profile, &self.machine, address, note)? {
                self.arm();
            }
        }
        let found = profile.points.iter().enumerate().find(|(_, point)| point.at.linear(base) == address);
        let Some((index, point)) = found.filter(|(index, point)| self.counts(*index, point)) else {
            return Ok(None);
        };
        match point.role {
            Role::StepBegins => (self.course.in_step, self.course.game_over) = (true, false),
            Role::StepEnds => (self.course.in_step, self.course.steps) = (false, self.course.steps + 1),
            Role::Poll | Role::Plain => {}
        }
        if !point.pass.is_empty() && self.course.mode != Mode::Free {
            self.course.keys.pass(&point.pass);
        }
        self.course.game_over |= point.release;
        if point.release && self.course.mode == Mode::Stepping {
            self.course.keys.queue_releases();
        }
        self.wake_poll(None);
        if self.clock_watch.reach_point() {
            self.arm();
        }
        self.course.at_point = Some(index);
        if self.is_recording() {
            self.mark(Occasion::Point(point.name.clone()), point.compares_frame());
        }
        Ok(Some(index))
    }

    fn counts(&self, index: usize, point: &Point) -> bool {
        self.course.idle_poll != Some(index) && !(point.outside_steps && self.course.in_step)
    }

    /// Delivers the keys that were waiting for this point.
    fn leave(&mut self, index: usize) {
        let point = &self.profile.points[index];
        let (role, address) = (point.role, point.at.linear(self.machine.load_segment()));
        let events = match role {
            Role::StepBegins => self.course.keys.take_all(),
            Role::Poll => self.course.keys.take_one().into_iter().collect(),
            Role::StepEnds | Role::Plain => return,
        };
        if events.is_empty() {
            return self.wake_poll((role == Role::Poll).then_some(index));
        }
        for event in events {
            self.apply(Input::Key(event));
        }
        self.course.interrupted = self.machine.interrupt_due().then_some(address);
    }

    /// Stops at every poll again, but for `idle`.
    fn wake_poll(&mut self, idle: Option<usize>) {
        if std::mem::replace(&mut self.course.idle_poll, idle) != idle {
            self.arm();
        }
    }

    fn arm(&mut self) {
        let (profile, course) = (&self.profile, &self.course);
        let wanted = |(index, point): &(usize, &Point)| {
            course.idle_poll != Some(*index) && (course.mode != Mode::Free || point.role != Role::Plain)
        };
        let points = profile.points.iter().enumerate().filter(wanted).map(|(_, point)| point.at);
        let base = self.machine.load_segment();
        let clocks = self.clock_watch.addresses(profile, &self.machine).filter(|_| course.mode != Mode::Free);
        let setup = self.pending_setup().map(|(_, setup)| setup.at);
        let delays = self.delays().iter().map(|delay| delay.at);
        self.stops = points.chain(setup).chain(delays).map(|at| at.linear(base)).chain(clocks).collect();
    }
}
