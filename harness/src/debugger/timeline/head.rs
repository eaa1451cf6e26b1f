//! The session that runs ahead at full speed, obeys the script and the profile, and writes the tape.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dos::Event;
use godmom_core::input::Input;
use godmom_core::profile::Role;
use godmom_core::runner::Runner;
use godmom_core::script::{Cursor, Script, Status};
use godmom_core::session::{Session, SessionRunner, SessionStop};
use godmom_core::time::time_at;

use super::tape::{Change, Edge, Mark, Tape};

/// Something that neither the script nor the profile does.
#[derive(Clone)]
pub(in crate::debugger) enum Action {
    /// An input as a script gives it: a key may wait for the next step.
    Feed(Input),
    /// An edit, or an input from a recording. It reaches the machine at once.
    Force(Change),
    EndOfRecording,
}

#[derive(Clone)]
pub(super) struct Appointment {
    /// When the user asked for it. An edit at an earlier moment cancels it.
    pub made: u64,
    pub due: u64,
    pub action: Action,
}

#[derive(Clone)]
pub(super) struct Head {
    pub session: Session,
    /// Whether the harness is still passing the screens before the first step.
    starting: bool,
    script: Option<(Arc<Script>, Cursor)>,
    /// How many appointments have been kept.
    kept: usize,
    /// How much of the tape is this head's past.
    changes: usize,
    marks: usize,
    input_ends: Option<u64>,
    pub exited: bool,
}

impl Head {
    pub fn new(mut session: Session, script: Option<Script>, starting: bool) -> Head {
        session.keep_input_log();
        let script = script.map(|script| (Arc::new(script), Cursor::new(session.now())));
        Head { session, starting, script, kept: 0, changes: 0, marks: 0, input_ends: None, exited: false }
    }

    pub fn clock(&self) -> u64 {
        self.session.machine.clock()
    }

    pub fn is_starting(&self) -> bool {
        self.starting
    }

    /// Cuts from the tape what a later head wrote.
    pub fn cut(&self, tape: &mut Tape) {
        tape.changes.truncate(self.changes);
        tape.marks.truncate(self.marks);
        tape.input_ends = self.input_ends;
    }
}

/// A head at work.
pub(super) struct Writer<'a> {
    pub head: &'a mut Head,
    pub tape: &'a mut Tape,
    /// In the order in which they are due.
    pub agenda: &'a [Appointment],
    pub notices: &'a mut Vec<String>,
}

impl Writer<'_> {
    /// Runs to the end of the instruction in which `clock` falls.
    pub fn reach(&mut self, mut clock: u64) {
        loop {
            let next = self.agenda.get(self.head.kept);
            self.run_to(next.map_or(clock, |next| next.due.min(clock)));
            // What the script has for the clocks that the last instruction overshot comes first.
            self.run_to(self.head.clock());
            match next {
                _ if self.head.exited => break,
                Some(next) if next.due <= self.head.clock() => self.keep(&next.action),
                _ if self.head.session.machine.cpu().is_serving() => clock = clock.max(self.head.clock() + 1),
                _ => break,
            }
        }
        let (head, tape) = (&mut *self.head, &mut *self.tape);
        (head.changes, head.marks) = (tape.changes.len(), tape.marks.len());
        tape.input_ends = head.input_ends;
    }

    fn keep(&mut self, action: &Action) {
        self.head.kept += 1;
        let (clock, session) = (self.head.clock(), &mut self.head.session);
        match action {
            Action::Feed(input) => {
                if self.head.starting {
                    session.defer_keys();
                }
                session.give(input);
                self.collect();
            }
            Action::Force(change) => {
                // The user has seen the set-up writes of this moment, so they must not undo the edit.
                if !session.machine.interrupt_due() {
                    let outcome = session.set_up(session.machine.cpu().address());
                    self.notices.extend(outcome.err().map(|error| format!("{error:#}")));
                }
                self.collect();
                change.apply(&mut self.head.session.machine);
                self.tape.changes.push((clock, change.clone()));
            }
            Action::EndOfRecording => self.head.input_ends = Some(clock),
        }
    }

    /// What fails is given up, with a notice, and the program runs on without it.
    fn run_to(&mut self, clock: u64) {
        let until = time_at(clock, self.head.session.machine.clock_hz());
        if self.head.starting {
            if let Err(error) = self.start_up(until) {
                self.head.starting = false;
                self.notices.push(format!("{error:#}"));
            }
            if self.head.starting {
                return;
            }
        }
        if let Some((script, mut player)) = self.head.script.take() {
            match player.play(&script, self, until) {
                Ok(Status::Playing) => return self.head.script = Some((script, player)),
                Ok(_) => {}
                Err(error) => self.notices.push(format!("{error:#}")),
            }
            self.head.input_ends = Some(self.head.clock());
        }
        while let Err(error) = self.pass_time(until) {
            self.notices.push(format!("{error:#}"));
        }
    }

    fn start_up(&mut self, until: Duration) -> Result<()> {
        let outcome = self.head.session.start_up_until(until);
        self.collect();
        outcome?;
        if self.head.session.state.in_step {
            self.head.session.start_up()?;
            self.head.starting = false;
            self.mark(Edge::beginning(self.head.session.state.steps + 1));
            if let Some((_, player)) = &mut self.head.script {
                *player = Cursor::new(self.head.session.now());
            }
        }
        Ok(())
    }

    fn mark(&mut self, edge: Edge) {
        if self.tape.marks.last().is_none_or(|last| last.edge < edge) {
            let (clock, registers) = (self.head.clock(), self.head.session.machine.registers());
            self.tape.marks.push(Mark { edge, clock, registers });
        }
    }

    /// Takes what the session has to tell. The guest's files stay in the machine.
    fn collect(&mut self) {
        let session = &mut self.head.session;
        session.take_turn();
        let inputs = session.take_input_log().into_iter();
        self.tape.changes.extend(inputs.map(|(clock, input)| (clock, Change::Input(input))));
        for event in session.take_events() {
            if let Event::Notice(text) = event {
                self.notices.push(text);
            }
        }
    }
}

impl SessionRunner for Writer<'_> {
    fn session(&self) -> &Session {
        &self.head.session
    }

    fn session_mut(&mut self) -> &mut Session {
        &mut self.head.session
    }

    fn on_stop(&mut self, stop: SessionStop) -> Result<()> {
        self.collect();
        let steps = self.head.session.state.steps;
        match stop {
            SessionStop::Point(index) => match self.head.session.profile.points[index].role {
                Role::StepBegins => self.mark(Edge::beginning(steps + 1)),
                Role::StepEnds => self.mark(Edge::end(steps)),
                Role::Poll | Role::Plain => {}
            },
            SessionStop::Exited(_) => self.head.exited = true,
            SessionStop::Time | SessionStop::NeedsInput => {}
        }
        Ok(())
    }

    fn on_input(&mut self, input: &Input) {
        self.head.session.give(input);
        self.collect();
    }
}
