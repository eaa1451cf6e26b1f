//! Keeps a run's inputs, to write a script that repeats it.
//!
//! This is not an [`InputLog`](crate::input::InputLog). That has the clocks at which inputs reached the machine, the
//! harness's own too. A script holds only what the user gave, and counts steps, so that it can be edited and shrunk.

use std::time::Duration;

use crate::input::Input;
use crate::script::{Command, Script};

/// A moment in a script's terms: a number of finished steps, and a wait after the last of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ScriptTime {
    pub steps: u64,
    pub wait: Duration,
}

#[derive(Clone, Default)]
pub(super) struct ScriptLog(Vec<(ScriptTime, Input)>);

impl ScriptLog {
    pub fn push(&mut self, time: ScriptTime, input: Input) {
        self.0.push((time, input));
    }

    /// Moves the last `count` key events to the end of step `steps`. They were all delivered as the next step
    /// began, so their exact times had no effect, and the script is simpler without them.
    pub(crate) fn align_keys(&mut self, count: usize, steps: u64) {
        let keys = self.0.iter_mut().rev().filter(|(_, input)| matches!(input, Input::Key(_)));
        keys.take(count).for_each(|(time, _)| *time = ScriptTime { steps, wait: Duration::ZERO });
    }

    /// Appends the inputs to `script`, with the `steps` and `wait` commands between them and from the last to
    /// `end`.
    pub fn write(&self, script: &mut Script, end: ScriptTime) {
        let mut entries: Vec<_> = self.0.iter().map(|(time, input)| (*time, Some(input))).collect();
        entries.sort_by_key(|(time, _)| *time);
        let mut now = ScriptTime::default();
        for (time, input) in entries.into_iter().chain([(end, None)]) {
            if time.steps > now.steps {
                script.push(Command::Steps(time.steps - now.steps));
                now.wait = Duration::ZERO;
            }
            if time.wait > now.wait {
                script.push(Command::Wait(time.wait - now.wait));
            }
            now = time;
            input.into_iter().for_each(|input| script.push(Command::Input(input.clone())));
        }
    }
}
