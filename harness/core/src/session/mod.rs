//! A program on its machine, watched through its profile.
//!
//! The session sets breakpoints at the addresses that the profile names. When one is hit it makes the set-up writes
//! and takes the clock readings that belong there and, if the address is a point, hands control to its owner. Keys
//! that were waiting for that point are delivered as the machine goes on.
//!
//! It owns its machine, and touches nothing else but the trace's writer and the program's [`Storage`].

mod clock;
mod delays;
mod model_choice;
mod recording;
mod run_loop;
mod setup;
mod startup;
mod stored;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use dos::drive::Drive;
use dos::{Breakpoints, CardEvent, Config, Event, Machine, Model, Stop, Wave};

use crate::backend::Storage;
use crate::formats::trace::RecordKind;
use crate::input::{Input, InputLog};
use crate::keys::KeyQueue;
use crate::profile::{Profile, Role, SyncPoint};
use crate::program::{Program, StartConditions};
use crate::rewrite::{DeviceEvent, Turn};
use crate::script::Cursor;
use crate::time::clock_at;
pub(crate) use clock::ClockReader;
use recording::Recording;
pub use run_loop::SessionRunner;

/// Called before the instruction at an address runs. It may change the machine.
pub type Hook = Arc<dyn Fn(&mut Machine) -> Result<()> + Send + Sync>;

/// Why the machine has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionStop {
    Time,
    /// An index into the profile's points.
    Point(usize),
    NeedsInput,
    Exited(u8),
}

/// How far the harness intervenes in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Keys reach the machine at once, and the harness dismisses no pauses.
    #[default]
    Free,
    /// Keys reach the machine at once, and the harness dismisses the screens before the first step.
    Starting,
    /// Keys are held back until a step begins or the program polls, the harness dismisses every pause, and clock
    /// readings are taken. A rewrite can follow such a run.
    Stepping,
}

/// The part of a session's state that is not in the machine. A save state holds it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionState {
    mode: Mode,
    /// How many steps have finished.
    pub steps: u64,
    pub in_step: bool,
    conditions: StartConditions,
    /// The indices of the set-up writes that have been made and are not to be repeated.
    spent_setup: BTreeSet<usize>,
    keys: KeyQueue,
    /// The index of the point at which the machine has stopped. Its keys are delivered when the machine runs on.
    at_point: Option<usize>,
    /// The index of a poll that found no key waiting. Its breakpoint is removed until a key comes or another point
    /// is reached, so that the machine can skip the idle loop around it.
    idle_poll: Option<usize>,
    /// Set when keys delivered at a point raise an interrupt: the point's address, to which the handler will
    /// return. The breakpoint is hit again on that return, and must not count as reaching the point a second time.
    interrupted: Option<u32>,
    /// Whether the program has passed the end of its game since the last step.
    game_over: bool,
}

#[derive(Clone)]
pub struct Session {
    pub machine: Machine,
    /// The program's profile, or an empty one if it has none.
    pub profile: Arc<Profile>,
    pub state: SessionState,
    pub(crate) storage: Arc<dyn Storage>,
    breakpoints: Breakpoints,
    clock_reader: ClockReader,
    lengthens_delays: bool,
    /// How far the profile's start-up script has got.
    startup: Cursor,
    turn: Turn,
    /// The mouse and joystick inputs that wait for a point. `None` until [`Session::hold_devices`] is called.
    held_devices: Option<Vec<Input>>,
    /// Each with its linear address.
    hooks: Vec<(u32, Hook)>,
    /// `None` until [`Session::keep_input_log`] is called. Likewise `sound` is `None` until a front end listens.
    input_log: Option<InputLog>,
    sound: Option<Vec<(u64, Wave)>>,
    card_events: Vec<(u64, CardEvent)>,
    events: Vec<Event>,
    recording: Recording,
}

impl Session {
    /// The program before its first instruction. `args` is its DOS command line.
    pub fn power_on(
        program: &Program,
        config: &Config,
        args: &[u8],
        conditions: StartConditions,
    ) -> Result<Session> {
        let power_on = |model| {
            let (drive, mut config) =
                (program.drive.clone().map_or_else(Drive::empty, Drive::new), config.clone());
            config.model = model;
            Machine::new(&config, drive, &program.executable, args).context(program.name.clone())
        };
        let is_open = config.model == Model::Automatic && program.profile.is_none();
        let needs_80286 = is_open && model_choice::refuses_8086(power_on)?;
        let machine = power_on(if needs_80286 { Model::Intel80286 } else { config.model })?;
        Ok(Session::resume(program, machine, SessionState { conditions, ..SessionState::default() }))
    }

    /// Makes a session from a machine and a state, as when a save state is loaded.
    pub fn resume(program: &Program, machine: Machine, state: SessionState) -> Session {
        let mut session = Session {
            machine,
            profile: program.profile.clone().unwrap_or_default(),
            state,
            storage: program.storage.clone(),
            breakpoints: Breakpoints::default(),
            clock_reader: ClockReader::default(),
            lengthens_delays: false,
            startup: Cursor::default(),
            turn: Turn::default(),
            held_devices: None,
            hooks: Vec::new(),
            input_log: None,
            sound: None,
            card_events: Vec::new(),
            events: Vec::new(),
            recording: Recording::default(),
        };
        session.set_breakpoints();
        session
    }

    /// A copy that makes no set-up writes and injects no keys. It can be given this session's input log, which
    /// contains those already, to repeat the run.
    pub fn passive_copy(&self) -> Session {
        let SessionState { steps, in_step, .. } = self.state;
        let mut copy =
            Session { state: SessionState { steps, in_step, ..SessionState::default() }, ..self.clone() };
        copy.lengthen_delays(false);
        copy
    }

    pub fn set_mode(&mut self, mode: Mode) {
        match (std::mem::replace(&mut self.state.mode, mode), mode) {
            (Mode::Starting, Mode::Stepping) => {
                self.add_record(RecordKind::Lockstep(self.lockstep_start()), false)
            }
            (Mode::Starting | Mode::Stepping, Mode::Free) => self.add_record(RecordKind::Free, false),
            _ => {}
        }
        self.set_breakpoints();
    }

    /// Has `hook` called whenever execution reaches the linear `address`. Clones of the session share it. Traces and
    /// save states do not hold it.
    pub fn add_hook(&mut self, address: u32, hook: Hook) {
        self.hooks.push((address, hook));
        self.set_breakpoints();
    }

    /// Makes the mouse and the joystick wait for a step or a poll, as keys do. Otherwise a rewrite could not tell
    /// whether the original had read them before or after a change.
    pub(crate) fn hold_devices(&mut self) {
        self.held_devices.get_or_insert_default();
    }

    /// Starts to keep every input that reaches the machine, the harness's own too.
    pub fn keep_input_log(&mut self) {
        self.input_log.get_or_insert_default();
    }

    /// The inputs that were kept since the last call.
    pub fn take_input_log(&mut self) -> InputLog {
        self.input_log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The keys and clock readings since the last call.
    pub fn take_turn(&mut self) -> Turn {
        Turn { ticks: self.machine.ticks(), ..std::mem::take(&mut self.turn) }
    }

    /// The compared fields as they are now. Fields on the stack are only meaningful where a step begins or ends.
    pub fn read_fields(&self) -> serde_json::Value {
        self.profile.view(&self.machine, &self.machine.registers()).read_state()
    }

    /// Gives an input from a script or the user. A key may have to wait for a point.
    pub fn give(&mut self, input: &Input) {
        match input {
            Input::Key(event) if self.state.mode == Mode::Stepping || self.state.keys.is_deferring() => {
                self.state.keys.push(*event);
                self.set_idle_poll(None);
            }
            _ => match &mut self.held_devices {
                Some(held) if DeviceEvent::of(input).is_some() => {
                    held.push(input.clone());
                    self.set_idle_poll(None);
                }
                _ => self.apply(input.clone()),
            },
        }
    }

    /// Releases every key that is down as far as the program knows.
    pub fn release_keys(&mut self) {
        for event in self.state.keys.releases().collect::<Vec<_>>() {
            self.give(&Input::Key(event));
        }
    }

    /// Makes the keys that come next wait for the next step or poll, in any mode.
    pub fn defer_keys(&mut self) {
        self.state.keys.defer();
    }

    pub fn keys(&self) -> &KeyQueue {
        &self.state.keys
    }

    /// Whether the program's last point was a poll that found no key.
    pub(crate) fn awaits_key(&self) -> bool {
        self.state.idle_poll.is_some()
    }

    /// Runs to the next point, or until the time `until`.
    fn run(&mut self, until: Duration) -> Result<SessionStop> {
        let until = clock_at(until, self.machine.clock_hz());
        if let Some(index) = self.state.at_point.take() {
            self.deliver_keys(index);
        }
        loop {
            let frame_due = self.recording.0.as_ref().map_or(u64::MAX, |recorder| recorder.frame_due);
            match self.machine.run(until.min(frame_due), &self.breakpoints) {
                Stop::NeedsInput => return Ok(SessionStop::NeedsInput),
                Stop::Exited(code) => {
                    self.recording.0.iter_mut().for_each(|recorder| recorder.exit_code = Some(code));
                    return Ok(SessionStop::Exited(code));
                }
                Stop::Breakpoint(address)
                    if self.state.interrupted.take_if(|at| *at == address).is_some() => {}
                Stop::Breakpoint(address) => {
                    let point = self.arrive(address)?;
                    for (_, hook) in self.hooks.iter().filter(|(at, _)| *at == address) {
                        hook(&mut self.machine)?;
                    }
                    if let Some(index) = point {
                        return Ok(SessionStop::Point(index));
                    }
                }
                _ if self.machine.clock() >= frame_due => self.add_record(RecordKind::Frame, true),
                _ => return Ok(SessionStop::Time),
            }
        }
    }

    /// Every input passes through here on its way into the machine.
    fn apply(&mut self, input: Input) {
        input.apply(&mut self.machine);
        if let Input::Key(event) = input {
            self.state.keys.note_delivered(event);
            if self.state.mode == Mode::Stepping {
                self.turn.keys.push(event);
            }
        }
        if self.state.mode == Mode::Stepping {
            self.turn.devices.extend(DeviceEvent::of(&input));
        }
        let recorded = self.recording.0.iter_mut().map(|recorder| &mut recorder.sampler.inputs);
        recorded.chain(&mut self.input_log).for_each(|log| log.push((self.machine.clock(), input.clone())));
    }

    /// Handles a breakpoint: makes the set-up writes and takes the clock readings for `address`. Returns the index
    /// of the point there, unless there is none or it does not apply now.
    fn arrive(&mut self, address: u32) -> Result<Option<usize>> {
        let (profile, base) = (self.profile.clone(), self.machine.load_segment());
        self.set_up(address)?;
        self.lengthen_delay(address)?;
        if self.state.mode != Mode::Free {
            let note = |reading| {
                self.recording.0.iter_mut().for_each(|recorder| recorder.sampler.note_reading(&reading));
                self.turn.readings.push(reading);
            };
            if self.clock_reader.arrive(&profile, &self.machine, address, note)? {
                self.set_breakpoints();
            }
        }
        let state = &mut self.state;
        let counts = |(index, point): &(usize, &SyncPoint)| {
            state.idle_poll != Some(*index) && !(point.outside_steps && state.in_step)
        };
        let Some((index, point)) = profile.point_at(address, base).filter(counts) else { return Ok(None) };
        match point.role {
            Role::StepBegins => (state.in_step, state.game_over) = (true, false),
            Role::StepEnds => (state.in_step, state.steps) = (false, state.steps + 1),
            Role::Poll | Role::Plain => {}
        }
        if !point.pass.is_empty() && state.mode != Mode::Free {
            state.keys.inject(&point.pass);
        }
        state.game_over |= point.release;
        if point.release && state.mode == Mode::Stepping {
            state.keys.push_releases();
        }
        state.at_point = Some(index);
        self.set_idle_poll(None);
        if self.clock_reader.reach_point() {
            self.set_breakpoints();
        }
        if self.is_recording() {
            self.add_record(RecordKind::Point(point.name.clone()), point.compares_frame());
        }
        Ok(Some(index))
    }

    /// Delivers the keys, mouse and joystick inputs that were waiting for the point with this index.
    fn deliver_keys(&mut self, index: usize) {
        let point = &self.profile.points[index];
        let (role, address) = (point.role, point.at.linear(self.machine.load_segment()));
        let events = match role {
            Role::StepBegins => self.state.keys.take_for_step(),
            Role::Poll => Vec::from_iter(self.state.keys.take_for_poll()),
            Role::StepEnds | Role::Plain => return,
        };
        // A poll gets one change at a time, so that it sees a button go down before it comes up.
        let most = if role == Role::Poll { 1 } else { usize::MAX };
        let devices: Vec<Input> = match &mut self.held_devices {
            Some(held) => held.drain(..most.min(held.len())).collect(),
            None => Vec::new(),
        };
        if events.is_empty() && devices.is_empty() {
            return self.set_idle_poll((role == Role::Poll).then_some(index));
        }
        for event in events {
            self.apply(Input::Key(event));
        }
        for input in devices {
            self.apply(input);
        }
        self.state.interrupted = self.machine.interrupt_due().then_some(address);
    }

    fn set_idle_poll(&mut self, idle: Option<usize>) {
        if std::mem::replace(&mut self.state.idle_poll, idle) != idle {
            self.set_breakpoints();
        }
    }

    fn set_breakpoints(&mut self) {
        let (profile, state) = (&self.profile, &self.state);
        let wanted = |(index, point): &(usize, &SyncPoint)| {
            state.idle_poll != Some(*index) && (state.mode != Mode::Free || point.role != Role::Plain)
        };
        let points = profile.points.iter().enumerate().filter(wanted).map(|(_, point)| point.at);
        let base = self.machine.load_segment();
        let clocks = self.clock_reader.addresses(profile, &self.machine).filter(|_| state.mode != Mode::Free);
        let setup = self.pending_setup().map(|(_, setup)| setup.at);
        let delays = self.delays().iter().map(|delay| delay.at);
        let hooks = self.hooks.iter().map(|(address, _)| *address);
        self.breakpoints =
            points.chain(setup).chain(delays).map(|at| at.linear(base)).chain(clocks).chain(hooks).collect();
    }
}
