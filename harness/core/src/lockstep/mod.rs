//! Runs an original and its rewrite from point to point, and stops at the first difference.
//!
//! The rewrite is reached only through the [`Rewrite`] trait. It gets the original's keys and clock readings, and
//! never its memory.

mod script_log;
mod setup;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use dos::{CardEvent, Event, Monitor};

use crate::compare::{self, Comparator, Coverage, Difference, Observation, OriginalFrame, Outcome};
use crate::input::Input;
use crate::media::{Picture, Screen};
use crate::packed::Packed;
use crate::profile::{Condition, Role};
use crate::recorder::ChangedFiles;
use crate::rewrite::{EXIT, Rewrite, Start, Turn};
use crate::runner::Runner;
use crate::script::Script;
use crate::session::{Session, SessionRunner, SessionStop};
use script_log::{ScriptLog, ScriptTime};
pub use setup::{DiffSetup, Factory, built_in_rewrite};

const NOT_FORKED: &str = "the rewrite could be forked at the start, but not later";

/// All of a comparison's state except the rewrite. This part can always be cloned, and a rewrite cannot.
#[derive(Clone)]
struct OriginalSide {
    session: Session,
    start: Arc<Start>,
    comparator: Comparator,
    script_log: ScriptLog,
    last_step_ended: Duration,
    /// Whether the program has reached a poll at which the user's keys could be delivered since the last step
    /// ended.
    polled: bool,
    tones: Vec<Option<u16>>,
    cards: Vec<CardEvent>,
    files: ChangedFiles,
    /// All turns so far, kept only for a rewrite that cannot be forked. A snapshot of such a rewrite is restored by
    /// starting a new one and replaying these.
    history: Option<Vec<Arc<Turn>>>,
}

/// An original and its rewrite that run side by side. It is a [`Runner`], so a script or a window can drive it.
pub struct Lockstep {
    original: OriginalSide,
    rewrite: Box<dyn Rewrite>,
    factory: Factory,
    monitor: Monitor,
    /// The frames of both sides at the last point, kept only for a window. The live frame would not do, because
    /// between points the original's screen is half drawn.
    shown: Option<[Picture; 2]>,
    newly_shown: bool,
    exited: bool,
}

/// A copy of a [`Lockstep`] to which it can return.
pub struct LockstepSnapshot {
    original: OriginalSide,
    /// `None` for a rewrite that cannot be forked.
    rewrite: Option<Box<dyn Rewrite>>,
    factory: Factory,
}

impl LockstepSnapshot {
    /// A copy, for a snapshot that will be needed again.
    fn duplicate(&self) -> Result<Self> {
        let fork = |rewrite: &dyn Rewrite| rewrite.fork().context(NOT_FORKED);
        let rewrite = self.rewrite.as_deref().map(fork).transpose()?;
        Ok(Self { original: self.original.clone(), rewrite, factory: self.factory.clone() })
    }

    /// A rewrite in the state that it had when the snapshot was taken.
    fn take_rewrite(&mut self) -> Result<Box<dyn Rewrite>> {
        let Some(history) = &self.original.history else { return self.rewrite.take().context(NOT_FORKED) };
        let mut rewrite = (self.factory)(&self.original.start)?;
        for turn in history {
            rewrite.advance(turn)?;
            rewrite.take_tones();
            rewrite.take_card_sound();
            rewrite.take_files();
        }
        Ok(rewrite)
    }
}

impl Lockstep {
    /// Brings both sides to the beginning of the first step. `session` must not have reached that yet.
    pub fn start(setup: &DiffSetup, mut session: Session) -> Result<Lockstep> {
        let (DiffSetup { config, args, .. }, factory) = (setup, setup.factory.clone());
        session.start_up()?;
        // The rewrite takes no part in the start-up, so its tones and files are not compared.
        session.take_events();
        session.hold_devices();
        let (profile, turn) = (session.profile.clone(), session.take_turn());
        let start = session.lockstep_start().into_start(&profile, config, args, turn);
        let rewrite = factory(&start)?;
        let state = profile.view(&session.machine, &session.machine.registers()).pack_state();
        let original = OriginalSide {
            start: Arc::new(start),
            comparator: Comparator::new(profile, config.adapter, state),
            files: ChangedFiles::default(),
            script_log: ScriptLog::default(),
            last_step_ended: session.now(),
            polled: false,
            tones: Vec::new(),
            cards: Vec::new(),
            history: rewrite.fork().is_none().then(Vec::new),
            session,
        };
        let monitor = Monitor::default();
        Ok(Lockstep { original, rewrite, factory, monitor, shown: None, newly_shown: false, exited: false })
    }

    /// Takes a snapshot. This must be at the start or at the end of a step, where a rewrite can be forked.
    pub fn snapshot(&self) -> LockstepSnapshot {
        let rewrite = self.original.history.is_none().then(|| self.rewrite.fork()).flatten();
        LockstepSnapshot { original: self.original.clone(), rewrite, factory: self.factory.clone() }
    }

    /// Goes back to `snapshot`. The machine keeps its code cache and its coverage, which are not part of its state.
    pub fn restore(&mut self, snapshot: &LockstepSnapshot) -> Result<()> {
        self.resume(snapshot.duplicate()?)
    }

    /// The same for the last time, which saves a copy of the machine.
    pub(crate) fn resume(&mut self, mut snapshot: LockstepSnapshot) -> Result<()> {
        let (rewrite, mut original) = (snapshot.take_rewrite()?, snapshot.original);
        original.session.machine.swap_caches(&mut self.original.session.machine);
        (self.original, self.rewrite, self.exited) = (original, rewrite, false);
        Ok(())
    }

    pub fn steps(&self) -> u64 {
        self.original.session.state.steps
    }

    /// The original's state after its last finished step.
    pub(crate) fn state(&self) -> &Packed {
        &self.original.comparator.state
    }

    pub fn has_diverged(&self) -> bool {
        self.difference().is_some()
    }

    /// The outcome so far. `complete` says whether all that was asked for has been played.
    pub fn outcome(&self, complete: bool) -> Outcome {
        self.original.comparator.finish(complete)
    }

    /// Like [`Lockstep::outcome`], for a comparison that has ended. If it is not complete, the coverage says so.
    pub fn final_outcome(&self, complete: bool) -> Outcome {
        let mut outcome = self.outcome(complete);
        if !outcome.coverage.complete {
            outcome.coverage.leave_out("the rest of the play", "the comparison was stopped before its end");
        }
        outcome
    }

    pub fn coverage(&self) -> &Coverage {
        &self.original.comparator.outcome.coverage
    }

    pub fn difference(&self) -> Option<&Difference> {
        self.original.comparator.outcome.diverged.as_ref()
    }

    /// A script that repeats the run so far.
    pub fn script(&self) -> Script {
        let OriginalSide { session, start, script_log, .. } = &self.original;
        let asked = |condition| session.profile.takes(condition);
        let level = Some(start.level).filter(|_| asked(Condition::Level));
        let mut script = Script::new(level, Some(start.seed).filter(|_| asked(Condition::Seed)));
        let mut end = self.script_time();
        if !end.wait.is_zero() {
            // A wait that ends exactly at a point stops just before it, so it is made a little longer.
            end.wait += Duration::from_millis(1);
        }
        script_log.write(&mut script, end);
        script
    }

    /// Makes [`Lockstep::panels`] show the frames of the last compared point, and not the live ones.
    pub fn hold_frames(&mut self) {
        (self.shown, self.newly_shown) = (Some(self.frames()), true);
    }

    /// The original's frame, the rewrite's, and a picture of where they differ.
    pub fn panels(&self) -> Vec<Picture> {
        let [original, rewrite] = self.shown.clone().unwrap_or_else(|| self.frames());
        let difference = compare::highlight(&original, &rewrite, &self.original.comparator.ignored);
        vec![original, rewrite, difference]
    }

    fn frames(&self) -> [Picture; 2] {
        let original = Picture::from(&self.session().machine.frame());
        let blank = || Picture { pixels: vec![0; original.pixels.len()], ..original };
        let rewrite = self.rewrite.frame().filter(Screen::is_whole).map_or_else(blank, Picture::from);
        [original, rewrite]
    }

    fn script_time(&self) -> ScriptTime {
        ScriptTime { steps: self.steps(), wait: self.now() - self.original.last_step_ended }
    }

    fn collect_events(&mut self) {
        let OriginalSide { session, tones, cards, files, .. } = &mut self.original;
        for event in session.take_events() {
            match event {
                Event::Tone { divisor, .. } => tones.push(divisor),
                Event::Card { event, .. } => cards.push(event),
                Event::Drive(change) => files.note(&change),
                _ => {}
            }
        }
    }

    /// Brings the rewrite to the point that the original has reached, and compares them there.
    fn compare(&mut self, point: &str, role: Role, with_frame: bool) -> Result<()> {
        let original = &mut self.original;
        let mut turn = original.session.take_turn();
        let (session, mut state) = (&original.session, None);
        match role {
            Role::StepBegins if !original.polled => {
                original.script_log.align_keys(session.keys().waiting.len(), session.state.steps);
            }
            Role::StepEnds => {
                state =
                    Some(session.profile.view(&session.machine, &session.machine.registers()).pack_state());
                (original.last_step_ended, original.polled) = (session.now(), false);
            }
            Role::Poll => original.polled |= session.keys().injected.is_none(),
            Role::StepBegins | Role::Plain => {}
        }
        let files = original.files.take(&session.machine).map(|(path, file)| (path.to_string(), file));
        let observation = Observation {
            point,
            state,
            frame: with_frame.then(|| OriginalFrame::Pixels(self.monitor.show(&session.machine).into())),
            tones: std::mem::take(&mut original.tones),
            cards: std::mem::take(&mut original.cards),
            files: Some(files.collect()),
        };
        original.comparator.compare(&mut *self.rewrite, &mut turn, observation)?;
        if let Some(history) = &mut original.history {
            history.push(Arc::new(turn));
        }
        Ok(())
    }
}

impl SessionRunner for Lockstep {
    fn session(&self) -> &Session {
        &self.original.session
    }

    fn session_mut(&mut self) -> &mut Session {
        &mut self.original.session
    }

    fn on_stop(&mut self, stop: SessionStop) -> Result<()> {
        self.collect_events();
        let profile = self.session().profile.clone();
        let (name, role, with_frame) = match stop {
            SessionStop::Time | SessionStop::NeedsInput => return Ok(()),
            SessionStop::Exited(_) => (EXIT, Role::Plain, false),
            SessionStop::Point(index) => {
                let point = &profile.points[index];
                (point.name.as_str(), point.role, point.compares_frame())
            }
        };
        self.exited = matches!(stop, SessionStop::Exited(_));
        self.compare(name, role, with_frame)?;
        if self.shown.is_some() && (with_frame || self.has_diverged()) {
            self.hold_frames();
        }
        Ok(())
    }

    fn has_ended(&self) -> bool {
        self.exited || self.has_diverged()
    }

    fn on_input(&mut self, input: &Input) {
        let time = self.script_time();
        self.original.script_log.push(time, input.clone());
        self.original.session.give(input);
    }

    fn changed_panels(&mut self) -> Option<Vec<Picture>> {
        std::mem::take(&mut self.newly_shown).then(|| self.panels())
    }
}
