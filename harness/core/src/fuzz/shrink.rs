//! Shrinks the script that leads to a difference. It tries removing or shortening commands, and keeps each edit
//! after which the same kind of difference still occurs.

use std::time::Duration;

use anyhow::Result;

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
    kind: Option<DifferenceKind>,
    best: Lockstep,
    commands: Vec<Command>,
    /// The comparison in which edited scripts are tried. It is restored from `root` for each.
    trial: Lockstep,
    spent: u64,
    progress: &'a dyn Fn(u64, usize),
}

/// Shrinks `found`, which started in the same state as `root` and has ended in a difference.
pub(super) fn shrink(root: Lockstep, found: Lockstep, progress: &dyn Fn(u64, usize)) -> Result<Lockstep> {
    let (kind, commands) = (kind_of(&found), commands_of(&found));
    let mut shrinker =
        Shrinker { root: root.snapshot(), kind, best: found, commands, trial: root, spent: 0, progress };
    while shrinker.remove_runs()? | shrinker.remove_presses()? | shrinker.shorten_holds()? {}
    Ok(shrinker.best)
}

fn kind_of(lockstep: &Lockstep) -> Option<DifferenceKind> {
    lockstep.difference().map(|difference| difference.kind)
}

fn commands_of(lockstep: &Lockstep) -> Vec<Command> {
    lockstep.script().commands().cloned().collect()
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
        if self.spent >= BUDGET {
            return Ok(false);
        }
        let mut script = Script::new(None, None);
        commands.into_iter().chain([Command::Steps(SLACK)]).for_each(|command| script.push(command));
        self.trial.restore(&self.root)?;
        // An edit may leave the program stuck in a dialog, which makes the script time out. That only fails this
        // trial.
        let played = Cursor::new(self.trial.now()).play(&script, &mut self.trial, Duration::MAX);
        self.spent += self.trial.steps() + 1;

        let size = |lockstep: &Lockstep, commands: &[Command]| lockstep.steps() + 2 * commands.len() as u64;
        let commands = commands_of(&self.trial);
        let better = played.is_ok()
            && kind_of(&self.trial) == self.kind
            && size(&self.trial, &commands) < size(&self.best, &self.commands);
        if better {
            std::mem::swap(&mut self.best, &mut self.trial);
            self.commands = commands;
        }
        (self.progress)(self.best.steps(), self.commands.len());
        Ok(better)
    }
}
