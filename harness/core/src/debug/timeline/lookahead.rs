//! The session that runs ahead at full speed, under the script and the profile, and records the history. It uses
//! the ordinary run loop, with the [`Timeline`] as its [`SessionRunner`].

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dos::Event;

use super::Timeline;
use super::history::{ExternalChange, StepBoundary, StepRecord};
use crate::input::Input;
use crate::profile::Role;
use crate::runner::Runner;
use crate::script::{Cursor, Script, Status};
use crate::session::{Session, SessionRunner, SessionStop};
use crate::time::time_at;

/// An input that comes from the user or from a trace, and not from the script or the profile.
#[derive(Clone)]
pub enum InputAction {
    /// An input that is given as a script's would be, so a key may wait for the next step.
    Give(Input),
    /// An edit, or an input from a recording. It reaches the machine at once.
    Apply(ExternalChange),
    EndOfRecording,
}

#[derive(Clone)]
pub struct ScheduledAction {
    /// The clock at which the user asked for it. An edit at an earlier moment cancels it.
    pub made: u64,
    pub due: u64,
    pub action: InputAction,
}

/// All the state of the session that runs ahead. A clone of it is a checkpoint, from which an edit can start a new
/// future.
#[derive(Clone)]
pub struct Lookahead {
    pub session: Session,
    /// Whether the title screens before the first game step are still being skipped.
    pub is_starting: bool,
    script: Option<(Arc<Script>, Cursor)>,
    /// How many of the timeline's scheduled actions have been performed, and so the index of the next one.
    performed: usize,
    /// The lengths of the history's lists at this moment, so that they can be cut back when this checkpoint is
    /// restored.
    changes: usize,
    boundaries: usize,
    input_ends: Option<u64>,
    pub exited: bool,
}

impl Lookahead {
    pub fn new(mut session: Session, script: Option<Script>, is_starting: bool) -> Lookahead {
        session.keep_input_log();
        let script = script.map(|script| (Arc::new(script), Cursor::new(session.now())));
        Lookahead {
            session,
            is_starting,
            script,
            performed: 0,
            changes: 0,
            boundaries: 0,
            input_ends: None,
            exited: false,
        }
    }

    pub fn clock(&self) -> u64 {
        self.session.machine.clock()
    }
}

impl Timeline {
    /// Returns the lookahead to its last checkpoint that is not after `clock`, and drops the history from there on.
    pub(super) fn rewind_lookahead(&mut self, clock: u64) {
        self.activity.collect(&self.lookahead.session.machine);
        self.lookahead = self.checkpoints.before(clock).1.clone();
        self.activity.rewind(&mut self.lookahead.session.machine);
        self.history.changes.truncate(self.lookahead.changes);
        self.history.boundaries.truncate(self.lookahead.boundaries);
    }

    /// Runs the lookahead to the end of the instruction that contains `clock`, performing the scheduled actions
    /// that fall due.
    pub(super) fn run_ahead(&mut self, mut clock: u64) {
        loop {
            let next = self.schedule.get(self.lookahead.performed).cloned();
            self.run_to(next.as_ref().map_or(clock, |next| next.due.min(clock)));
            // The last instruction may have ended after the clock that was asked for. Running again, to the clock
            // actually reached, gives the script's inputs that fell due meanwhile before the scheduled action.
            self.run_to(self.lookahead.clock());
            match next {
                _ if self.lookahead.exited => break,
                Some(next) if next.due <= self.lookahead.clock() => self.perform(&next.action),
                _ if self.lookahead.session.machine.cpu().is_serving() => {
                    clock = clock.max(self.lookahead.clock() + 1)
                }
                _ => break,
            }
        }
        let (lookahead, history) = (&mut self.lookahead, &mut self.history);
        (lookahead.changes, lookahead.boundaries) = (history.changes.len(), history.boundaries.len());
        history.input_ends = lookahead.input_ends;
    }

    fn perform(&mut self, action: &InputAction) {
        self.lookahead.performed += 1;
        let (clock, session) = (self.lookahead.clock(), &mut self.lookahead.session);
        match action {
            InputAction::Give(input) => {
                if self.lookahead.is_starting {
                    session.defer_keys();
                }
                session.give(input);
                self.collect();
            }
            InputAction::Apply(change) => {
                // The profile's set-up writes for this address are made first, because the user has seen their
                // effect already and they must not overwrite the edit.
                if !session.machine.interrupt_due() {
                    let outcome = session.set_up(session.machine.cpu().address());
                    self.notices.extend(outcome.err().map(|error| format!("{error:#}")));
                }
                self.collect();
                change.apply(&mut self.lookahead.session.machine);
                self.history.changes.push((clock, change.clone()));
            }
            InputAction::EndOfRecording => self.lookahead.input_ends = Some(clock),
        }
    }

    /// Runs the start-up sequence, then the script, then the program alone. If one of the first two fails, that
    /// becomes a notice and the program runs on without it.
    fn run_to(&mut self, clock: u64) {
        let until = time_at(clock, self.lookahead.session.machine.clock_hz());
        if self.lookahead.is_starting {
            if let Err(error) = self.start_up(until) {
                self.lookahead.is_starting = false;
                self.notices.push(format!("{error:#}"));
            }
            if self.lookahead.is_starting {
                return;
            }
        }
        if let Some((script, mut cursor)) = self.lookahead.script.take() {
            match cursor.play(&script, self, until) {
                Ok(Status::Playing) => return self.lookahead.script = Some((script, cursor)),
                Ok(_) => {}
                Err(error) => self.notices.push(format!("{error:#}")),
            }
            self.lookahead.input_ends = Some(self.lookahead.clock());
        }
        while let Err(error) = self.pass_time(until) {
            self.notices.push(format!("{error:#}"));
        }
    }

    fn start_up(&mut self, until: Duration) -> Result<()> {
        let outcome = self.lookahead.session.start_up_until(until);
        self.collect();
        outcome?;
        if self.lookahead.session.state.in_step {
            self.lookahead.session.start_up()?;
            self.lookahead.is_starting = false;
            self.note_boundary(StepBoundary::beginning(self.lookahead.session.state.steps + 1));
            if let Some((_, cursor)) = &mut self.lookahead.script {
                *cursor = Cursor::new(self.lookahead.session.now());
            }
        }
        Ok(())
    }

    fn note_boundary(&mut self, boundary: StepBoundary) {
        if self.history.boundaries.last().is_none_or(|last| last.boundary < boundary) {
            let (clock, registers) = (self.lookahead.clock(), self.lookahead.session.machine.registers());
            self.history.boundaries.push(StepRecord { boundary, clock, registers });
        }
    }

    /// Moves the session's input log into the history, and its notices to the timeline. Other events are dropped,
    /// so the files that the program writes stay in the machine.
    fn collect(&mut self) {
        let session = &mut self.lookahead.session;
        session.take_turn();
        let inputs = session.take_input_log().into_iter();
        self.history.changes.extend(inputs.map(|(clock, input)| (clock, ExternalChange::Input(input))));
        for event in session.take_events() {
            if let Event::Notice(text) = event {
                self.notices.push(text);
            }
        }
    }
}

impl SessionRunner for Timeline {
    fn session(&self) -> &Session {
        &self.lookahead.session
    }

    fn session_mut(&mut self) -> &mut Session {
        &mut self.lookahead.session
    }

    fn on_stop(&mut self, stop: SessionStop) -> Result<()> {
        self.collect();
        let steps = self.lookahead.session.state.steps;
        match stop {
            SessionStop::Point(index) => match self.lookahead.session.profile.points[index].role {
                Role::StepBegins => self.note_boundary(StepBoundary::beginning(steps + 1)),
                Role::StepEnds => self.note_boundary(StepBoundary::end(steps)),
                Role::Poll | Role::Plain => {}
            },
            SessionStop::Exited(_) => self.lookahead.exited = true,
            SessionStop::Time | SessionStop::NeedsInput => {}
        }
        Ok(())
    }

    fn on_input(&mut self, input: &Input) {
        self.lookahead.session.give(input);
        self.collect();
    }
}
