//! A program on its machine, watched through its profile: points, steps, set-up writes and clock readings.

mod keys;
mod lull;
mod recording;
mod setup;
mod startup;
mod time;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dos::{Breakpoints, Machine, Stop};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::input::Input;
use crate::profile::{ClockPoint, ClockValue, Point, Profile, Role};
use crate::rewrite::{Reading, Turn};
use crate::script::Player;
use crate::trace::Place;
use keys::Keys;
use lull::Lull;
use recording::Recording;
pub(crate) use setup::Conditions;
pub(crate) use time::{clock_at, time_at};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Course {
    pub mode: Mode,
    /// How many steps have finished.
    pub steps: u64,
    pub in_step: bool,
    conditions: Conditions,
    /// Indices of the set-up writes that are not to be made again.
    spent_setup: Vec<usize>,
    keys: Keys,
    /// The point at which the machine stands, with its keys still to be delivered.
    at_point: Option<usize>,
    /// The poll that found no key, and is not stopped at until something changes.
    idle_poll: Option<usize>,
    /// The address to which the keyboard handler is about to return.
    interrupted: Option<u32>,
}

impl Course {
    /// Whether the points that it refers to are in `profile`.
    pub fn fits(&self, profile: Option<&Profile>) -> bool {
        self.at_point.is_none_or(|index| profile.is_some_and(|profile| index < profile.points.len()))
    }
}

#[derive(Clone)]
pub(crate) struct Session {
    pub machine: Machine,
    /// An empty one where the program has none.
    pub profile: Arc<Profile>,
    pub course: Course,
    stops: Breakpoints,
    lull: Lull,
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
        let (stops, lull, startup, turn, recording) = Default::default();
        let mut session =
            Session { machine, profile, course, stops, lull, startup, turn, journal: None, recording };
        session.arm();
        session
    }

    pub fn set_mode(&mut self, mode: Mode) {
        match (std::mem::replace(&mut self.course.mode, mode), mode) {
            (Mode::Starting, Mode::Stepping) => self.mark(Place::Lockstep(self.opening()), false),
            (Mode::Stepping, Mode::Free) => self.mark(Place::Free, false),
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
                _ if self.machine.clock() >= frame_due => self.mark(Place::Frame, true),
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
        self.recording.note(|recorder| recorder.note_input(self.machine.clock(), input.clone()));
        if let Some(journal) = &mut self.journal {
            journal.push((self.machine.clock(), input));
        }
    }

    /// Does what the profile asks for at `address`, and gives the point there, if one counts.
    fn arrive(&mut self, address: u32) -> Result<Option<usize>> {
        let (profile, base) = (self.profile.clone(), self.machine.load_segment());
        self.set_up(address)?;
        if self.lull.until() == Some(address) {
            self.lull.tick();
            self.arm();
        }
        if self.course.mode != Mode::Free {
            for point in profile.clock.iter().filter(|point| point.at.linear(base) == address) {
                let reading = self.reading(point)?;
                for reading in self.lull.take(address, reading, point.in_loop, &self.machine) {
                    self.recording.note(|recorder| recorder.note_reading(&reading));
                    self.turn.readings.push(reading);
                }
                if self.lull.until().is_some() {
                    self.arm();
                }
            }
        }
        let found = profile.points.iter().enumerate().find(|(_, point)| point.at.linear(base) == address);
        let Some((index, point)) = found.filter(|(index, point)| self.counts(*index, point)) else {
            return Ok(None);
        };
        match point.role {
            Role::StepBegins => self.course.in_step = true,
            Role::StepEnds => (self.course.in_step, self.course.steps) = (false, self.course.steps + 1),
            Role::Poll | Role::Plain => {}
        }
        if !point.pass.is_empty() && self.course.mode != Mode::Free {
            self.course.keys.pass(&point.pass);
        }
        if point.release && self.course.mode == Mode::Stepping && self.waiting_keys() == 0 {
            self.release_keys();
        }
        self.wake_poll(None);
        self.end_lull();
        self.course.at_point = Some(index);
        if self.is_recording() {
            self.mark(Place::Point(point.name.clone()), point.compare_frame);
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

    fn end_lull(&mut self) {
        if std::mem::take(&mut self.lull).until().is_some() {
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
        let clocks = profile.clock.iter().map(|clock| clock.at.linear(base));
        let clocks = clocks.filter(|&address| course.mode != Mode::Free && !self.lull.leaves_out(address));
        let setup = self.pending_setup().map(|(_, setup)| setup.at);
        self.stops =
            points.chain(setup).map(|at| at.linear(base)).chain(clocks).chain(self.lull.until()).collect();
    }

    fn reading(&self, point: &ClockPoint) -> Result<Reading> {
        let registers = self.machine.registers();
        let value = match &point.value {
            ClockValue::Registers(parts) => {
                parts.iter().fold(0, |high, part| high << 16 | i64::from(part(&registers)))
            }
            ClockValue::Field(path) => {
                let view = self.profile.view(&self.machine, &registers);
                let (kind, at) = view.locate(path)?;
                let value = view.read(kind, at);
                value.as_i64().unwrap_or((value == true).into())
            }
        };
        Ok(Reading { name: point.name.clone(), value, ticks: self.machine.ticks() })
    }
}
