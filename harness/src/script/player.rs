//! Plays a script into a [`Subject`], a slice of time at once.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Command, Script};
use crate::subject::{Progress, Subject};

/// How long `steps` waits for one step before it gives up.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// The time asked for has come.
    Playing,
    /// The script has no more commands.
    Finished,
    /// The subject has stopped for good.
    Ended,
}

/// A position in a script.
#[derive(Clone, Copy, Default)]
pub(crate) struct Player {
    next: usize,
    /// When the last wait or step ended. Waits count from here, so that overshoot does not add up.
    cursor: Duration,
    /// Steps finished under the current command.
    steps: u64,
}

impl Player {
    pub fn new(now: Duration) -> Self {
        Player { next: 0, cursor: now, steps: 0 }
    }

    /// Plays until the emulated time `until`.
    pub fn play(&mut self, script: &Script, subject: &mut dyn Subject, until: Duration) -> Result<Status> {
        while let Some((line, command)) = script.commands.get(self.next) {
            match self
                .obey(command, subject, until)
                .with_context(|| format!("{}: line {line}", script.name))?
            {
                Status::Finished => (self.next, self.steps) = (self.next + 1, 0),
                unfinished => return Ok(unfinished),
            }
        }
        Ok(Status::Finished)
    }

    fn obey(&mut self, command: &Command, subject: &mut dyn Subject, until: Duration) -> Result<Status> {
        match command {
            Command::Input(input) => subject.input(input)?,
            Command::Shot(file) => subject.picture().save(Path::new(file))?,
            Command::Wait(time) => {
                let end = self.cursor + *time;
                if subject.pass_time(end.min(until))? == Progress::Ended {
                    return Ok(Status::Ended);
                }
                if until < end {
                    return Ok(Status::Playing);
                }
                self.cursor = end;
            }
            Command::Steps(count) => return self.count_steps(*count, subject, until),
        }
        Ok(Status::Finished)
    }

    fn count_steps(&mut self, count: u64, subject: &mut dyn Subject, until: Duration) -> Result<Status> {
        ensure!(subject.has_steps(), "`steps` needs a profile that says where this program's steps are");
        while self.steps < count {
            let limit = self.cursor + PATIENCE;
            match subject.advance(until.min(limit))? {
                Progress::Step => (self.steps, self.cursor) = (self.steps + 1, subject.now()),
                Progress::Ended => return Ok(Status::Ended),
                Progress::Time if until >= limit && subject.is_game_over() => return Ok(Status::Ended),
                Progress::Time => {
                    let seconds = PATIENCE.as_secs();
                    ensure!(
                        until < limit,
                        "no step finished in {seconds} seconds; is the program waiting for a key?"
                    );
                    return Ok(Status::Playing);
                }
            }
        }
        subject.steps_counted();
        Ok(Status::Finished)
    }
}
