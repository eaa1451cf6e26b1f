//! Plays a [`Runner`] for a front end: first a script, then live input, up to a time limit.

use std::time::Duration;

use anyhow::Result;

use crate::input::Input;
use crate::runner::{Progress, Runner};
use crate::script::{Cursor, Script, Status};

/// Feeds a script and live input to a runner. It never sleeps: the front end says how much time has passed, and
/// then takes the runner's pictures and sound.
pub struct Player {
    script: Option<(Script, Cursor)>,
    /// The emulated time that has been asked for so far. The runner may be an instruction beyond it.
    time: Duration,
    end: Duration,
}

impl Player {
    /// `limit` counts from the runner's present time.
    pub fn new(runner: &dyn Runner, script: Option<Script>, limit: Option<Duration>) -> Player {
        let time = runner.now();
        let end = limit.map_or(Duration::MAX, |limit| time + limit);
        Player { script: script.map(|script| (script, Cursor::new(time))), time, end }
    }

    /// Lets `elapsed` of emulated time pass. [`Status::Finished`] comes once, when the script is over; to go on with
    /// live input after that, call [`Runner::hand_over`].
    pub fn tick(&mut self, runner: &mut dyn Runner, elapsed: Duration) -> Result<Status> {
        self.time = self.end.min(self.time.saturating_add(elapsed));
        let status = match &mut self.script {
            Some((script, cursor)) => cursor.play(script, runner, self.time)?,
            None if runner.pass_time(self.time)? == Progress::Ended => Status::Ended,
            None => Status::Playing,
        };
        self.script.take_if(|_| status != Status::Playing);
        Ok(if status == Status::Playing && self.time == self.end { Status::Ended } else { status })
    }

    /// Whether there is a script that has not been played to its end.
    pub fn is_scripted(&self) -> bool {
        self.script.is_some()
    }

    /// Gives live input, which is dropped while a script plays.
    pub fn input(&self, runner: &mut dyn Runner, input: &Input) -> Result<()> {
        if self.is_scripted() { Ok(()) } else { runner.input(input) }
    }

    /// Carries on from the runner's time after that has jumped, as it does when a state is loaded.
    pub fn resync(&mut self, runner: &dyn Runner) {
        (self.time, self.end) = (runner.now(), runner.now().saturating_add(self.end - self.time));
    }
}
