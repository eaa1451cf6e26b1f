//! Gets a program from power-on to its first step, with the profile's start-up script.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use dos::Wave;

use super::{Halt, Mode, Session, time_at};
use crate::input::Input;
use crate::picture::Picture;
use crate::subject::{Progress, Subject};

/// Enough for title screens on the slowest clock.
const PATIENCE: Duration = Duration::from_secs(1200);

impl Session {
    /// Runs until the first step begins, and leaves the session in [`Mode::Stepping`].
    pub fn start_up(&mut self) -> Result<()> {
        self.start_up_until(PATIENCE)?;
        let (name, seconds) = (&self.profile.name, PATIENCE.as_secs());
        ensure!(self.course.in_step, "{name} did not reach its first step in {seconds} seconds");
        self.set_mode(Mode::Stepping);
        self.take_events();
        Ok(())
    }

    /// Passes the title screens and leaves the rest to the player, from the pause that opens the level on.
    pub fn start_up_for_player(&mut self) -> Result<()> {
        self.stops_at_level = true;
        self.start_up_until(PATIENCE)?;
        if !self.is_at_level_pause() {
            self.start_up()?;
        }
        self.course.keys.stop_passing();
        self.set_mode(Mode::Free);
        self.release_keys();
        self.take_events();
        Ok(())
    }

    /// A pause that comes after the level is chosen belongs to the level, and not to the title screens.
    fn is_at_level_pause(&self) -> bool {
        let is_pause = |index: usize| !self.profile.points[index].pass.is_empty();
        self.stops_at_level && self.course.at_point.is_some_and(is_pause) && self.has_set_level()
    }

    /// Runs the part of the start-up that comes before any set-up write, and so serves for all conditions.
    pub fn warm_up(&mut self) -> Result<()> {
        let mut trial = self.clone();
        trial.keep_journal();
        trial.start_up()?;
        let first_write =
            trial.take_journal().into_iter().find(|(_, input)| matches!(input, Input::Poke { .. }));
        let clock = first_write.map_or(trial.machine.clock(), |(clock, _)| clock);
        self.start_up_until(time_at(clock, self.machine.clock_hz()))
    }

    /// Runs a part of the start-up. It is over once a step has begun.
    pub fn start_up_until(&mut self, until: Duration) -> Result<()> {
        let (profile, mut player) = (self.profile.clone(), self.startup);
        ensure!(profile.has_steps(), "the profile of {} has no [step]", profile.name);
        self.set_mode(Mode::Starting);
        player.play(&profile.startup, &mut Startup(self), until)?;
        self.startup = player;
        Startup(self).advance(until).map(drop)
    }
}

/// A session that ends where its first step begins.
struct Startup<'a>(&'a mut Session);

impl Subject for Startup<'_> {
    fn now(&self) -> Duration {
        self.0.now()
    }

    fn advance(&mut self, until: Duration) -> Result<Progress> {
        while !self.0.course.in_step && !self.0.is_at_level_pause() {
            match self.0.run(until)? {
                Halt::Point(_) => {}
                Halt::Time | Halt::NeedsInput => return Ok(Progress::Time),
                Halt::Exited(code) => {
                    bail!("{} ended with code {code} before its first step", self.0.profile.name)
                }
            }
        }
        Ok(Progress::Ended)
    }

    fn input(&mut self, input: &Input) -> Result<()> {
        self.0.apply(input.clone());
        Ok(())
    }

    fn picture(&self) -> Picture {
        (&self.0.machine.frame()).into()
    }

    fn has_steps(&self) -> bool {
        false
    }

    fn listen(&mut self) {}

    fn take_sound(&mut self) -> Vec<(u64, Wave)> {
        Vec::new()
    }
}
