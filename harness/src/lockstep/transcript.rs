//! Keeps a run's inputs, to write a script that repeats it.

use std::time::Duration;

use crate::input::Input;
use crate::script::{Command, Script};

/// A time as a script reaches it: so many steps, then a wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    pub steps: u64,
    pub wait: Duration,
}

#[derive(Clone, Default)]
pub(super) struct Transcript(Vec<(Moment, Input)>);

impl Transcript {
    pub fn push(&mut self, moment: Moment, input: Input) {
        self.0.push((moment, input));
    }

    /// The last `count` keys turned out to wait for the step after `steps`, so their own times do not matter.
    pub fn align_keys(&mut self, count: usize, steps: u64) {
        let keys = self.0.iter_mut().rev().filter(|(_, input)| matches!(input, Input::Key(_)));
        keys.take(count).for_each(|(moment, _)| *moment = Moment { steps, wait: Duration::ZERO });
    }

    /// Appends the inputs to `script`, and then what leads on to `end`.
    pub fn write(&self, script: &mut Script, end: Moment) {
        let mut entries: Vec<_> = self.0.iter().map(|(moment, input)| (*moment, Some(input))).collect();
        entries.sort_by_key(|(moment, _)| *moment);
        let mut now = Moment::default();
        for (moment, input) in entries.into_iter().chain([(end, None)]) {
            if moment.steps > now.steps {
                script.push(Command::Steps(moment.steps - now.steps));
                now.wait = Duration::ZERO;
            }
            if moment.wait > now.wait {
                script.push(Command::Wait(moment.wait - now.wait));
            }
            now = moment;
            input.into_iter().for_each(|input| script.push(Command::Input(input.clone())));
        }
    }
}
