//! Plays a script into a [`Runner`]. Playing can stop at any emulated time and resume later, so that a front end
//! can draw in between.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Command, Script};
use crate::runner::{Progress, Runner, StepStatus};

/// How long `steps` waits for one step before it gives up.
const STEP_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The time asked for has come.
    Playing,
    /// The script has no more commands.
    Finished,
    /// The runner has stopped for good.
    Ended,
}

/// A position in a script.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    next: usize,
    /// When the last wait or step ended. Waits count from here, so that overshoot does not add up.
    since: Duration,
    /// Steps finished under the current command.
    steps: u64,
}

impl Cursor {
    pub fn new(now: Duration) -> Self {
        Cursor { next: 0, since: now, steps: 0 }
    }

    /// Plays until the emulated time `until`.
    pub fn play(&mut self, script: &Script, runner: &mut dyn Runner, until: Duration) -> Result<Status> {
        while let Some((line, command)) = script.commands.get(self.next) {
            let status = self.execute(command, runner, until);
            match status.with_context(|| format!("{}: line {line}", script.name))? {
                Status::Finished => (self.next, self.steps) = (self.next + 1, 0),
                unfinished => return Ok(unfinished),
            }
        }
        Ok(Status::Finished)
    }

    fn execute(&mut self, command: &Command, runner: &mut dyn Runner, until: Duration) -> Result<Status> {
        match command {
            Command::Input(input) => runner.input(input)?,
            Command::Shot(file) => runner.storage().save_picture(file, &runner.picture())?,
            Command::Wait(time) => {
                let end = self.since + *time;
                if runner.pass_time(end.min(until))? == Progress::Ended {
                    return Ok(Status::Ended);
                }
                if until < end {
                    return Ok(Status::Playing);
                }
                self.since = end;
            }
            Command::Steps(count) => return self.count_steps(*count, runner, until),
        }
        Ok(Status::Finished)
    }

    fn count_steps(&mut self, count: u64, runner: &mut dyn Runner, until: Duration) -> Result<Status> {
        ensure!(
            runner.step_status() != StepStatus::Unknown,
            "`steps` needs a profile that says where this program's steps are"
        );
        while self.steps < count {
            let limit = self.since + STEP_TIMEOUT;
            match runner.advance(until.min(limit))? {
                Progress::Step => (self.steps, self.since) = (self.steps + 1, runner.now()),
                Progress::Ended => return Ok(Status::Ended),
                Progress::Time if until >= limit && runner.step_status() == StepStatus::Over => {
                    return Ok(Status::Ended);
                }
                Progress::Time => {
                    let seconds = STEP_TIMEOUT.as_secs();
                    ensure!(
                        until < limit,
                        "no step finished in {seconds} seconds; is the program waiting for a key?"
                    );
                    return Ok(Status::Playing);
                }
            }
        }
        runner.steps_counted();
        Ok(Status::Finished)
    }
}
