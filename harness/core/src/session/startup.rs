//! Gets a program from power-on to its first step, with the profile's start-up script.

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::{Mode, Session, SessionRunner, SessionStop};
use crate::input::Input;
use crate::runner::Runner;
use crate::time::time_at;

/// The emulated time that a start-up may take. It is enough for title screens on the slowest clock.
const TIMEOUT: Duration = Duration::from_secs(1200);
const SHORTEST_SLICE: Duration = Duration::from_millis(50);

impl Session {
    /// Runs until the first step begins, and leaves the session in [`Mode::Stepping`]. A level or a seed that the
    /// conditions leave open gets its default, because a rewrite could not follow the program's own choice.
    pub fn start_up(&mut self) -> Result<()> {
        self.set_conditions(self.conditions().clone().with_defaults());
        self.start_up_until(TIMEOUT)?;
        self.require_first_step()?;
        self.set_mode(Mode::Stepping);
        Ok(())
    }

    /// Dismisses the title screens, and hands over to the player at the pause that opens the level, or else at the
    /// first step.
    pub fn start_up_for_player(&mut self) -> Result<()> {
        Startup { session: self, stops_at_level: true }.run(TIMEOUT)?;
        if !self.is_at_level_pause() {
            self.require_first_step()?;
        }
        self.state.keys.drop_injected();
        self.set_mode(Mode::Free);
        self.release_keys();
        Ok(())
    }

    /// Runs the start-up until just before its first set-up write. That part is the same for all start conditions,
    /// so the session can then be cloned for each of them.
    pub(crate) fn warm_up(&mut self) -> Result<()> {
        // Only a run can tell when that write comes. So a copy goes ahead in slices, and the last one is run again.
        loop {
            let until = TIMEOUT.min(self.now() * 5 / 4 + SHORTEST_SLICE);
            let mut trial = self.clone();
            trial.machine.swap_caches(&mut self.machine);
            trial.keep_input_log();
            trial.start_up_until(until)?;
            let mut inputs = trial.input_log.take().into_iter().flatten();
            let first_write = inputs.find(|(_, input)| matches!(input, Input::Poke { .. }));
            if first_write.is_some() || trial.state.in_step {
                self.machine.swap_caches(&mut trial.machine);
                let clock = first_write.map_or(trial.machine.clock(), |(clock, _)| clock);
                return self.start_up_until(time_at(clock, self.machine.clock_hz()));
            }
            *self = trial;
            if until == TIMEOUT {
                return self.require_first_step();
            }
        }
    }

    /// Runs the start-up until the time `until`, or until the first step begins if that is sooner.
    pub fn start_up_until(&mut self, until: Duration) -> Result<()> {
        Startup { session: self, stops_at_level: false }.run(until)
    }

    fn require_first_step(&self) -> Result<()> {
        let (name, seconds) = (&self.profile.name, TIMEOUT.as_secs());
        ensure!(self.state.in_step, "{name} did not reach its first step in {seconds} seconds");
        Ok(())
    }

    /// Whether the machine has stopped at the pause that opens a level. That is any pause after the level has been
    /// set; earlier ones are title screens.
    fn is_at_level_pause(&self) -> bool {
        let is_pause = |index: usize| !self.profile.points[index].pass.is_empty();
        self.state.at_point.is_some_and(is_pause) && self.has_set_level()
    }
}

/// Runs a session only as far as its first step or, with `stops_at_level`, the pause before that.
struct Startup<'a> {
    session: &'a mut Session,
    stops_at_level: bool,
}

impl Startup<'_> {
    fn run(mut self, until: Duration) -> Result<()> {
        let (profile, mut cursor) = (self.session.profile.clone(), self.session.startup);
        ensure!(profile.has_steps(), "the profile of {} has no [step]", profile.name);
        self.session.set_mode(Mode::Starting);
        cursor.play(&profile.startup, &mut self, until)?;
        self.session.startup = cursor;
        self.advance(until).map(drop)
    }
}

impl SessionRunner for Startup<'_> {
    fn session(&self) -> &Session {
        self.session
    }

    fn session_mut(&mut self) -> &mut Session {
        self.session
    }

    fn on_stop(&mut self, stop: SessionStop) -> Result<()> {
        let SessionStop::Exited(code) = stop else { return Ok(()) };
        bail!("{} ended with code {code} before its first step", self.session.profile.name)
    }

    fn has_ended(&self) -> bool {
        self.session.state.in_step || self.stops_at_level && self.session.is_at_level_pause()
    }

    /// The start-up script's keys go ahead of any of the user's that are waiting.
    fn on_input(&mut self, input: &Input) {
        self.session.apply(input.clone());
    }
}
