//! Record and replay, which let the debugger go to any moment of a run.
//!
//! The [`Lookahead`] is a session that runs slightly ahead of the user, plays the script, and records every input
//! in the [`History`]. The machine that the user sees is a [`Replayer`] of that history, so stopping it anywhere
//! cannot change what happens. To go back, the replayer restores an earlier snapshot and runs forward from there.

mod activity;
mod history;
mod idle;
mod lookahead;
mod replayer;
mod search;
mod snapshots;
mod watcher;

use anyhow::{Result, ensure};
use dos::{Machine, ServiceCall};

use super::Frontend;
use super::log::Logs;
use crate::input::{Input, InputLog};
use crate::script::Script;
use crate::session::Session;
use activity::ActivityIndex;
pub use history::{ExternalChange, History, StepBoundary, StepRecord};
pub use lookahead::InputAction;
use lookahead::{Lookahead, ScheduledAction};
use replayer::Replayer;
use snapshots::Snapshots;
pub use watcher::{AccessEvent, AccessFilter, AccessKind, Origin, StopConditions, StopReport};

/// Each snapshot takes about 1.3 MB.
const SNAPSHOTS: usize = 96;
/// The least distance between snapshots. Replaying it takes a few milliseconds of the host's time.
const SNAPSHOT_CLOCKS: u64 = 10_000_000;
/// Snapshots are further apart on a fast machine, which spends most clocks in idle loops that are cheap to replay.
const MOST_SNAPSHOTS_A_SECOND: u64 = 4;
/// The number of snapshots of the lookahead. It goes back only for an edit, so it needs fewer than the replayer.
const CHECKPOINTS: usize = 16;
/// How many times further apart those are than the replayer's.
const CHECKPOINT_RATIO: u64 = 4;
/// How many of the distances between snapshots make a period of the [`ActivityIndex`], at first.
const PERIOD_RATIO: u64 = 64;

/// The error with which a long operation ends when the user interrupts it.
#[derive(Debug)]
pub struct Interruption;

impl std::fmt::Display for Interruption {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

pub struct Timeline {
    pub lookahead: Lookahead,
    checkpoints: Snapshots<Lookahead>,
    /// Sorted by the clock at which they are due.
    schedule: Vec<ScheduledAction>,
    pub history: History,
    snapshots: Snapshots<Replayer>,
    activity: ActivityIndex,
    /// The history is complete up to and including this clock.
    recorded_until: Option<u64>,
    /// The machine that the user sees.
    pub current: Replayer,
    /// A second replayer, for looking at other moments without leaving the current one.
    pub inspector: Replayer,
    /// Warnings from the run that have not been shown to the user yet.
    pub notices: Vec<String>,
}

impl Timeline {
    /// With `is_starting`, the title screens are skipped, and the script begins at the first game step.
    pub fn new(session: Session, script: Option<Script>, is_starting: bool) -> Timeline {
        let (clock, replayer) = (session.machine.clock(), Replayer::new(session.machine.clone()));
        let spacing = SNAPSHOT_CLOCKS.max(session.machine.clock_hz() / MOST_SNAPSHOTS_A_SECOND);
        let mut lookahead = Lookahead::new(session, script, is_starting);
        let snapshots = Snapshots::new(clock, replayer.clone(), SNAPSHOTS, spacing);
        Timeline {
            checkpoints: Snapshots::new(clock, lookahead.clone(), CHECKPOINTS, spacing * CHECKPOINT_RATIO),
            activity: ActivityIndex::new(&mut lookahead.session.machine, spacing * PERIOD_RATIO),
            lookahead,
            schedule: Vec::new(),
            history: History::default(),
            snapshots,
            recorded_until: None,
            current: replayer.clone(),
            inspector: replayer,
            notices: Vec::new(),
        }
    }

    /// Gives a new timeline the inputs of a run that ended at the clock `end`.
    pub fn load_recording(&mut self, inputs: InputLog, end: u64) {
        let actions =
            inputs.into_iter().map(|(due, input)| (due, InputAction::Apply(ExternalChange::Input(input))));
        let actions = actions.chain([(end, InputAction::EndOfRecording)]);
        self.schedule = actions.map(|(due, action)| ScheduledAction { made: 0, due, action }).collect();
    }

    /// Takes snapshots more often, so that a short test exercises what long runs do.
    #[cfg(test)]
    pub fn snapshot_every(&mut self, clocks: u64) {
        (self.snapshots.spacing, self.checkpoints.spacing) = (clocks, clocks);
        self.activity.period_length = clocks;
    }

    pub fn clock(&self) -> u64 {
        self.current.clock()
    }

    /// How many clocks to run between two checks for an interruption.
    pub fn slice(&self) -> u64 {
        self.snapshots.spacing
    }

    pub fn first_clock(&self) -> u64 {
        self.snapshots.before(0).0
    }

    pub fn first_machine(&self) -> &Machine {
        &self.snapshots.before(0).1.machine
    }

    pub fn exit_code(&self) -> Option<u8> {
        self.current.exit_code
    }

    pub fn interrupt_due(&mut self) -> bool {
        self.current.machine.interrupt_due()
    }

    /// Whether the current moment is the end of the recorded history.
    pub fn is_at_latest(&self) -> bool {
        self.recorded_until.is_none_or(|end| self.clock() >= end)
    }

    /// Runs the lookahead until the history is complete up to `clock`.
    pub fn record_until(&mut self, clock: u64) {
        if self.recorded_until.is_none_or(|end| end < clock) {
            self.run_ahead(clock);
            let complete = self.lookahead.clock();
            self.recorded_until = Some(complete);
            // The profile and the script give the inputs for a moment only when the lookahead runs on from it.
            self.run_ahead(complete + 1);
            self.activity.advance(complete, &mut self.lookahead.session.machine);
            self.checkpoints.offer(self.lookahead.clock(), || self.lookahead.clone());
        }
    }

    /// Extends the history until `done` holds, the clock `limit` is reached or the program ends.
    pub fn record_ahead(
        &mut self,
        limit: u64,
        done: impl Fn(&Self) -> bool,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        self.record_until(self.clock());
        while let Some(clock) =
            self.recorded_until.filter(|clock| *clock < limit && !self.lookahead.exited && !done(self))
        {
            ensure!(!ui.interrupted(), Interruption);
            self.record_until(limit.min(clock + self.slice()));
        }
        Ok(())
    }

    /// Runs the current machine until one of the `conditions` is met. Returns `None` at `until` or at the program's
    /// end.
    pub fn advance(
        &mut self,
        until: u64,
        conditions: &StopConditions,
        logs: Option<&mut Logs>,
    ) -> Option<StopReport> {
        self.record_until(until);
        self.snapshots.offer(self.current.clock(), || self.current.clone());
        self.current.advance(&self.history, until, conditions, logs)
    }

    /// Goes to the first moment that is not before `clock`.
    pub fn seek(&mut self, clock: u64, ui: &mut dyn Frontend) -> Result<()> {
        self.record_ahead(clock, |_| false, ui)?;
        self.current.seek(&self.history, &mut self.snapshots, clock, ui)
    }

    /// The machine as it is at another moment. The current moment stays where it is.
    pub fn inspect(&mut self, clock: u64, ui: &mut dyn Frontend) -> Result<&mut Machine> {
        self.record_ahead(clock, |_| false, ui)?;
        self.inspector.seek(&self.history, &mut self.snapshots, clock, ui)?;
        Ok(&mut self.inspector.machine)
    }

    /// The service calls from the clock `start` until now.
    pub fn calls_since(&mut self, start: u64) -> Result<Vec<ServiceCall>> {
        self.inspect(start, &mut ())?;
        let conditions = StopConditions { services: true, ..StopConditions::default() };
        let report = self.inspector.advance(&self.history, self.current.clock(), &conditions, None);
        Ok(report.unwrap_or_default().calls)
    }

    /// Schedules each action at its delay in clocks from now. The history after the current moment is discarded.
    pub fn inject(&mut self, actions: Vec<(u64, InputAction)>) -> Result<()> {
        ensure!(self.exit_code().is_none(), "the program has ended; go back first");
        let now = self.clock();
        self.rewind_lookahead(now);
        self.schedule.retain(|scheduled| scheduled.made <= now);
        self.run_ahead(now);
        self.checkpoints.drop_from(now + 1);
        self.checkpoints.insert(now, || self.lookahead.clone());
        for (delay, action) in actions {
            self.schedule_action(now + delay, action);
        }
        self.recorded_until = None;
        self.record_until(now);
        self.snapshots.drop_from(now);
        self.inspector.restore(self.snapshots.before(0).1);
        self.current.restore(self.snapshots.before(now).1);
        self.current.seek(&self.history, &mut self.snapshots, now, &mut ())
    }

    /// Schedules an input just after the end of the history, which avoids the cost of rewinding the lookahead. It
    /// is for use at the latest moment, where the delay is an instruction or two.
    pub fn queue_input(&mut self, input: Input) {
        self.schedule_action(self.lookahead.clock() + 1, InputAction::Give(input));
    }

    fn schedule_action(&mut self, due: u64, action: InputAction) {
        let index = self.schedule.partition_point(|scheduled| scheduled.due <= due);
        self.schedule.insert(index, ScheduledAction { made: self.clock(), due, action });
    }
}
