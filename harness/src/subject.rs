//! What scripts and the window drive: a program, a rewrite, or both in lockstep.

use std::time::Duration;

use anyhow::Result;
use dos::Wave;

use crate::input::Input;
use crate::picture::Picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    /// The time asked for has come.
    Time,
    /// A step has just finished.
    Step,
    /// There is nothing more to run.
    Ended,
}

/// A key that the window keeps for itself. The 83-key keyboard had neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hotkey {
    F11,
    F12,
}

pub(crate) trait Subject {
    /// Emulated time since power-on.
    fn now(&self) -> Duration;

    /// Runs until the time `until`, or to the end of a step if that comes first.
    fn advance(&mut self, until: Duration) -> Result<Progress>;

    fn input(&mut self, input: &Input) -> Result<()>;

    fn picture(&self) -> Picture;

    /// What the window shows, from left to right.
    fn panels(&self) -> Vec<Picture> {
        vec![self.picture()]
    }

    /// The panels, or `None` where they are known to be as at the last call.
    fn new_panels(&mut self) -> Option<Vec<Picture>> {
        Some(self.panels())
    }

    fn has_steps(&self) -> bool;

    /// Whether the program has passed the end of its game, so that no more steps are to be expected.
    fn is_game_over(&self) -> bool {
        false
    }

    /// Asks for the speaker's line to be kept for [`Subject::take_sound`].
    fn listen(&mut self);

    /// The speaker's line since the last call, each wave with its start in PIT clocks since power-on.
    fn take_sound(&mut self) -> Vec<(u64, Wave)>;

    /// A script's `steps` is over: the keys that follow belong to the next step.
    fn steps_counted(&mut self) {}

    /// The script is over and the keyboard takes over.
    fn hand_over(&mut self) {}

    fn hotkey(&mut self, _key: Hotkey) -> Result<()> {
        Ok(())
    }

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
