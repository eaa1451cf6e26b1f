//! The interface through which a script or a window drives anything that runs.
//!
//! There are three implementations, because there are three different things to run. Everything that runs a program
//! under its profile shares the one in [`session`](crate::session). A [replay](crate::trace::Replay) is led by its
//! trace and not by the profile's points. A rewrite that is played by itself has no machine at all.

use std::time::Duration;

use anyhow::Result;
use dos::Wave;

use crate::backend::{NoStorage, Storage};
use crate::input::Input;
use crate::media::Picture;

/// Why [`Runner::advance`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The time asked for has come.
    Time,
    /// A step has just finished.
    Step,
    /// There is nothing more to run.
    Ended,
}

/// Whether a script can count steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepStatus {
    /// The program has no profile that says where its steps are.
    Unknown,
    Expected,
    /// The game is over, so no more steps may come.
    Over,
}

pub trait Runner {
    /// Emulated time since power-on.
    fn now(&self) -> Duration;

    /// Runs until the time `until`, or to the end of a step if that comes first.
    fn advance(&mut self, until: Duration) -> Result<Progress>;

    fn input(&mut self, input: &Input) -> Result<()>;

    fn picture(&self) -> Picture;

    /// The pictures that a window shows side by side, or `None` if they have not changed since the last call.
    fn new_panels(&mut self) -> Option<Vec<Picture>> {
        Some(vec![self.picture()])
    }

    /// Asks for the speaker's line to be kept for [`Runner::take_sound`].
    fn listen(&mut self) {}

    /// The speaker's line since the last call, each wave with its start in PIT clocks since power-on.
    fn take_sound(&mut self) -> Vec<(u64, Wave)>;

    fn step_status(&self) -> StepStatus {
        StepStatus::Unknown
    }

    /// Where a script's `shot` goes.
    fn storage(&self) -> &dyn Storage {
        &NoStorage
    }

    /// Called when a script's `steps` command has finished. The keys that follow belong to the next step.
    fn steps_counted(&mut self) {}

    /// Called when the script has finished and the user's keyboard takes over.
    fn hand_over(&mut self) {}

    /// Runs until the time `until`, through any steps.
    fn pass_time(&mut self, until: Duration) -> Result<Progress> {
        loop {
            match self.advance(until)? {
                Progress::Step => {}
                over => return Ok(over),
            }
        }
    }
}
