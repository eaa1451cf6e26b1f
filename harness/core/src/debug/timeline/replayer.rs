//! Replays the history on a bare machine.
//!
//! This does not use the session's run loop, because it is a different job. A session decides on inputs, from a
//! script and a profile, and stops only at the profile's points. A replayer decides nothing, and must be able to
//! stop after any instruction and to report every access.

use anyhow::{Result, ensure};
use dos::{Machine, Stop};

use super::history::{ExternalChange, History};
use super::idle::QuietLoopDetector;
use super::snapshots::Snapshots;
use super::watcher::{AccessKind, Origin, StopConditions, StopReport, Watcher};
use crate::address::displaced;
use crate::debug::log::Logs;
use crate::debug::{Frontend, Interruption};
use crate::input::Input;

/// A machine that replays the history. It stops only between instructions, with all changes up to its clock
/// applied.
#[derive(Clone)]
pub struct Replayer {
    pub machine: Machine,
    /// How many of the history's changes have been applied.
    applied: usize,
    pub exit_code: Option<u8>,
}

impl Replayer {
    pub fn new(machine: Machine) -> Replayer {
        Replayer { machine, applied: 0, exit_code: None }
    }

    pub fn clock(&self) -> u64 {
        self.machine.clock()
    }

    pub fn restore(&mut self, snapshot: &Replayer) {
        self.machine.restore(&snapshot.machine);
        (self.applied, self.exit_code) = (snapshot.applied, snapshot.exit_code);
    }

    /// Goes to the first moment that is not before `clock`, by way of a snapshot if that is shorter. It takes new
    /// snapshots on the way.
    pub fn seek(
        &mut self,
        history: &History,
        snapshots: &mut Snapshots<Replayer>,
        clock: u64,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        let (taken, snapshot) = snapshots.before(clock);
        if !(taken..=clock).contains(&self.clock()) {
            self.restore(snapshot);
        }
        self.advance(history, 0, &StopConditions::default(), None);
        while self.clock() < clock && self.exit_code.is_none() {
            ensure!(!ui.interrupted(), Interruption);
            self.advance(
                history,
                clock.min(self.clock() + snapshots.spacing),
                &StopConditions::default(),
                None,
            );
            snapshots.offer(self.clock(), || self.clone());
        }
        Ok(())
    }

    /// Runs until one of the `conditions` is met. Returns `None` at `until` or at the program's end.
    pub fn advance(
        &mut self,
        history: &History,
        until: u64,
        conditions: &StopConditions,
        logs: Option<&mut Logs>,
    ) -> Option<StopReport> {
        // Address breakpoints alone need no observer, so they run at full speed.
        let observed =
            conditions.single_step || conditions.services || !conditions.filters.is_empty() || logs.is_some();
        let start = self.clock();
        let report = StopReport { began: start, ..StopReport::default() };
        let mut watcher =
            Watcher { conditions, logs, report, idle: QuietLoopDetector::default(), is_idle: false };
        let mut moved = false;
        loop {
            self.apply_changes(history, &mut watcher);
            let (clock, has_ended) = (self.clock(), self.exit_code.is_some());
            let serving = self.machine.cpu().is_serving() && !has_ended;
            if !serving {
                let next =
                    (!has_ended && !self.machine.interrupt_due()).then(|| self.machine.cpu().address());
                let is_over = has_ended || clock >= until;
                let has_report =
                    clock > start && (moved || !conditions.single_step) && watcher.has_report(next);
                if has_report || is_over && !watcher.report.calls.is_empty() {
                    return Some(StopReport { next, ..watcher.report });
                }
                if is_over {
                    return None;
                }
                if !self.machine.cpu().is_halted() {
                    watcher.report.began = clock;
                }
            }
            let due = history.changes.get(self.applied).map_or(u64::MAX, |(due, _)| *due);
            let deadline = if serving { clock + 1 } else { until.min(due) };
            let stop = if !observed {
                self.machine.run(deadline, &conditions.addresses)
            } else if watcher.is_idle {
                watcher.reset_idle();
                self.machine.run(deadline.min(self.machine.quiet_until()), &conditions.addresses)
            } else {
                self.machine.run_observed(deadline, &mut watcher)
            };
            self.machine.take_events();
            moved |= stop != Stop::Deadline;
            match stop {
                Stop::Exited(code) => self.exit_code = Some(code),
                Stop::NeedsInput if due > self.clock() => self.machine.end_input(),
                _ => {}
            }
        }
    }

    fn apply_changes(&mut self, history: &History, watcher: &mut Watcher) {
        while let Some((_, change)) =
            history.changes.get(self.applied).filter(|(due, _)| *due <= self.clock())
        {
            change.apply(&mut self.machine);
            self.applied += 1;
            watcher.reset_idle();
            if let ExternalChange::Input(Input::Poke { at, bytes }) = change {
                let start = at.linear(self.machine.load_segment());
                for (offset, byte) in (0..).zip(bytes) {
                    watcher.note(AccessKind::Write, displaced(start, offset), *byte, Origin::Poke);
                }
            }
        }
    }
}
