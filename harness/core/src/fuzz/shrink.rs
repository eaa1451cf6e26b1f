//! Shrinks the script that leads to a difference. It tries removing or shortening commands, and keeps each edit
//! after which the same kind of difference still occurs.

use std::time::Duration;

use anyhow::Result;

use super::Heartbeat;
use crate::compare::DifferenceKind;
use crate::input::Input;
use crate::lockstep::{Lockstep, LockstepSnapshot};
use crate::runner::Runner;
use crate::script::{Command, Cursor, Script};

/// The most steps that shrinking may play. Counting steps and not time makes the result repeatable.
const BUDGET: u64 = 150_000;
/// Steps added to each trial, since a cut may make the difference come later.
const SLACK: u64 = 50;

struct Shrinker<'a> {
    root: LockstepSnapshot,
    kind: DifferenceKind,
    /// The shortest script so far.
    commands: Vec<Command>,
    /// The comparison in which edited scripts are tried. It is restored from `root` for each.
    trial: &'a mut Lockstep,
    /// The script as it was tried, before the steps after the difference were cut from it.
    best_trial: Option<Script>,
    spent: u64,
    heartbeat: &'a Heartbeat,
    progress: &'a dyn Fn(u64, usize),
}

/// Shrinks `script`, which leads `lockstep` to a difference of this `kind`. Returns whether there is a shorter one, and
/// if so leaves `lockstep` at its difference.
pub(super) fn shrink(
    lockstep: &mut Lockstep,
    (script, kind): (&Script, DifferenceKind),
    heartbeat: &Heartbeat,
    progress: &dyn Fn(u64, usize),
) -> Result<bool> {
    let (root, commands) = (lockstep.snapshot(), script.commands().cloned().collect());
    let mut shrinker =
        Shrinker { root, kind, commands, trial: lockstep, best_trial: None, spent: 0, heartbeat, progress };
    while shrinker.remove_runs()? | shrinker.remove_presses()? | shrinker.shorten_holds()? {}
    shrinker.best_trial.take().map_or(Ok(false), |script| shrinker.leads_to_difference(&script))
}

fn steps_of(commands: &[Command]) -> u64 {
    commands.iter().map(|command| if let Command::Steps(count) = command { *count } else { 0 }).sum()
}

impl Shrinker<'_> {
    /// Tries removing runs of commands, from half of the script down to single commands. Like the other passes, it
    /// returns whether the script got shorter.
    fn remove_runs(&mut self) -> Result<bool> {
        let mut shrunk = false;
        let mut length = self.commands.len() / 2;
        while length > 0 {
            let mut start = 0;
            while start + length <= self.commands.len() {
                if self.attempt([&self.commands[..start], &self.commands[start + length..]].concat())? {
                    shrunk = true;
                } else {
                    start += length;
                }
            }
            length /= 2;
        }
        Ok(shrunk)
    }

    /// Tries removing each key press together with its release, since removing only one of them seldom works.
    fn remove_presses(&mut self) -> Result<bool> {
        self.try_each(|commands, index| {
            let Command::Input(Input::Key(press)) = commands[index] else { return None };
            let release = Command::Input(Input::Key(press.key.up()));
            let released = (index + 1..commands.len()).find(|later| commands[*later] == release)?;
            Some([&commands[..index], &commands[index + 1..released], &commands[released + 1..]].concat())
        })
    }

    fn shorten_holds(&mut self) -> Result<bool> {
        let with_steps = |fewer: fn(u64) -> u64| {
            move |commands: &[Command], index: usize| {
                let Command::Steps(count @ 2..) = commands[index] else { return None };
                Some([&commands[..index], &[Command::Steps(fewer(count))], &commands[index + 1..]].concat())
            }
        };
        Ok(self.try_each(with_steps(|count| count / 2))? | self.try_each(with_steps(|count| count - 1))?)
    }

    /// Tries an edit at each command, for as long as it helps there.
    fn try_each(&mut self, edit: impl Fn(&[Command], usize) -> Option<Vec<Command>>) -> Result<bool> {
        let (mut shrunk, mut index) = (false, 0);
        while index < self.commands.len() {
            if edit(&self.commands, index).map_or(Ok(false), |edited| self.attempt(edited))? {
                shrunk = true;
            } else {
                index += 1;
            }
        }
        Ok(shrunk)
    }

    /// Plays `commands`, and keeps them if they lead to the difference more briefly.
    fn attempt(&mut self, commands: Vec<Command>) -> Result<bool> {
        if self.spent >= BUDGET || self.heartbeat.has_skipped() {
            return Ok(false);
        }
        let mut script = Script::new(None, None);
        commands.into_iter().chain([Command::Steps(SLACK)]).for_each(|command| script.push(command));
        let differs = self.leads_to_difference(&script)? && !self.heartbeat.has_skipped();
        self.spent += self.trial.steps() + 1;

        let size = |commands: &[Command]| steps_of(commands) + 2 * commands.len() as u64;
        let commands: Vec<Command> = self.trial.script().commands().cloned().collect();
        let better = differs && size(&commands) < size(&self.commands);
        if better {
            (self.commands, self.best_trial) = (commands, Some(script));
        }
        (self.progress)(steps_of(&self.commands), self.commands.len());
        Ok(better)
    }

    fn leads_to_difference(&mut self, script: &Script) -> Result<bool> {
        self.trial.restore(&self.root)?;
        // An edit may leave the program stuck in a dialog, which makes the script time out. That only fails this
        // trial.
        let played = Cursor::new(self.trial.now()).play(script, self.trial, Duration::MAX);
        Ok(played.is_ok() && self.trial.difference().is_some_and(|difference| difference.kind == self.kind))
    }
}
