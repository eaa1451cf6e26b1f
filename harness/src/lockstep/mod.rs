//! Runs an original and its rewrite from point to point, and stops at the first difference.

mod comparator;
pub(crate) mod compare;
mod coverage;
mod difference;
mod transcript;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use dos::{Config, Event, Monitor, Wave};
use serde_json::Map;

use crate::input::Input;
use crate::picture::Picture;
use crate::profile::tracker::Tracker;
use crate::profile::{Condition, Role};
use crate::rewrite::{EXIT, Rewrite, Screen, Start, Turn};
use crate::script::Script;
use crate::session::{ChangedFiles, Halt, Session};
use crate::subject::{Progress, Subject};
pub(crate) use comparator::{Comparator, Observation, OriginalFrame, Outcome};
pub(crate) use compare::Mismatch;
pub(crate) use coverage::Coverage;
pub(crate) use difference::{Difference, Kind};
use transcript::{Moment, Transcript};

/// Makes a rewrite for given start conditions.
pub(crate) type Factory = Arc<dyn Fn(&Start) -> Result<Box<dyn Rewrite>> + Send + Sync>;

/// Everything of a comparison but the rewrite, which cannot always be copied.
#[derive(Clone)]
pub(crate) struct Reference {
    pub session: Session,
    start: Arc<Start>,
    /// The original's state after its last finished step.
    pub tracker: Tracker,
    comparator: Comparator,
    transcript: Transcript,
    last_step_ended: Duration,
    /// Whether a poll has been open to the user's keys since then.
    polled: bool,
    tones: Vec<Option<u16>>,
    files: ChangedFiles,
    sound: Vec<(u64, Wave)>,
    /// The turns so far, for bringing up a new rewrite where one cannot be forked.
    history: Option<Vec<Arc<Turn>>>,
}

pub(crate) struct Lockstep {
    pub reference: Reference,
    rewrite: Box<dyn Rewrite>,
    factory: Factory,
    monitor: Monitor,
    /// Both frames at the last point, kept only for a window: between points the original is half drawn.
    shown: Option<[Picture; 2]>,
    newly_shown: bool,
    exited: bool,
}

pub(crate) struct Snapshot {
    reference: Reference,
    /// `None` for a rewrite that cannot be forked.
    rewrite: Option<Box<dyn Rewrite>>,
    factory: Factory,
}

impl Snapshot {
    fn revive(&self) -> Result<Box<dyn Rewrite>> {
        let Some(history) = &self.reference.history else {
            let forked = self.rewrite.as_ref().and_then(|rewrite| rewrite.fork());
            return forked.context("the rewrite could be forked at the start, but not later");
        };
        let mut rewrite = (self.factory)(&self.reference.start)?;
        for turn in history {
            rewrite.advance(turn)?;
            rewrite.take_tones();
            rewrite.take_files();
        }
        Ok(rewrite)
    }
}

impl Lockstep {
    /// Brings both sides to the beginning of the first step. `session` has not come that far yet.
    pub fn start(mut session: Session, config: &Config, args: &[u8], factory: Factory) -> Result<Lockstep> {
        session.set_conditions(session.conditions().clone().fixed());
        session.start_up()?;
        let (profile, turn) = (session.profile.clone(), session.take_turn());
        let start = Start {
            level: session.conditions().level(),
            seed: session.conditions().seed(),
            levels: session.conditions().levels.clone(),
            video: config.adapter,
            font: Box::new(config.font.unwrap_or_else(dos::builtin_font)),
            args: args.to_vec(),
            files: session.profile_files().into_iter().map(|(name, file)| (name, file.to_vec())).collect(),
            readings: turn.readings,
            ticks: turn.ticks,
        };
        let rewrite = factory(&start)?;
        let tracker = Tracker::new(profile.view(&session.machine, &session.machine.registers()));
        let reference = Reference {
            start: Arc::new(start),
            comparator: Comparator::new(profile, config.adapter, tracker.state()),
            tracker,
            files: ChangedFiles::default(),
            transcript: Transcript::default(),
            last_step_ended: session.now(),
            polled: false,
            tones: Vec::new(),
            sound: Vec::new(),
            history: rewrite.fork().is_none().then(Vec::new),
            session,
        };
        Ok(Lockstep {
            reference,
            rewrite,
            factory,
            monitor: Monitor::default(),
            shown: None,
            newly_shown: false,
            exited: false,
        })
    }

    /// For coming back to the start, or to the end of a step.
    pub fn snapshot(&self) -> Snapshot {
        let rewrite = self.reference.history.is_none().then(|| self.rewrite.fork()).flatten();
        Snapshot { reference: self.reference.clone(), rewrite, factory: self.factory.clone() }
    }

    /// Goes back to `snapshot`. The machine keeps what is not state: its caches, and its coverage.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let mut reference = snapshot.reference.clone();
        let machine = &mut self.reference.session.machine;
        machine.restore(&reference.session.machine);
        std::mem::swap(machine, &mut reference.session.machine);
        (self.reference, self.rewrite, self.exited) = (reference, snapshot.revive()?, false);
        Ok(())
    }

    pub fn steps(&self) -> u64 {
        self.reference.session.course.steps
    }

    pub fn has_diverged(&self) -> bool {
        self.reference.comparator.outcome.diverged.is_some()
    }

    /// The outcome so far. `complete` says whether all that was asked for has been played.
    pub fn outcome(&self, complete: bool) -> Outcome {
        self.reference.comparator.conclude(complete)
    }

    pub fn coverage(&self) -> &Coverage {
        &self.reference.comparator.outcome.coverage
    }

    pub fn difference(&self) -> Option<&Difference> {
        self.reference.comparator.outcome.diverged.as_ref()
    }

    /// A script that repeats the run so far.
    pub fn script(&self) -> Script {
        let Reference { session, start, transcript, .. } = &self.reference;
        let asked = |condition| session.profile.takes(condition);
        let level = Some(start.level).filter(|_| asked(Condition::Level));
        let mut script = Script::new(level, Some(start.seed).filter(|_| asked(Condition::Seed)));
        let mut end = self.moment();
        if !end.wait.is_zero() {
            // A wait that ends on a point stops short of it.
            end.wait += Duration::from_millis(1);
        }
        transcript.write(&mut script, end);
        script
    }

    /// Makes [`Subject::panels`] show only frames at which the two sides met.
    pub fn hold_frames(&mut self) {
        (self.shown, self.newly_shown) = (Some(self.frames()), true);
    }

    fn frames(&self) -> [Picture; 2] {
        let original = self.picture();
        let blank = || Picture { pixels: vec![0; original.pixels.len()], ..original };
        let rewrite = self.rewrite.frame().filter(Screen::is_whole).map_or_else(blank, Picture::from);
        [original, rewrite]
    }

    fn moment(&self) -> Moment {
        Moment {
            steps: self.reference.session.course.steps,
            wait: self.now() - self.reference.last_step_ended,
        }
    }

    fn collect_events(&mut self) {
        let Reference { session, tones, files, sound, .. } = &mut self.reference;
        for event in session.take_events() {
            match event {
                Event::Tone { divisor, .. } => tones.push(divisor),
                Event::Speaker { at, wave } => sound.push((at, wave)),
                Event::Drive(change) => files.note(&change),
                _ => {}
            }
        }
    }

    /// Brings the rewrite to the point that the original has reached, and compares them there.
    fn compare(&mut self, point: &str, role: Role, with_frame: bool) -> Result<()> {
        let reference = &mut self.reference;
        let mut turn = reference.session.take_turn();
        let (session, mut replaced) = (&reference.session, Map::new());
        match role {
            Role::StepBegins if !reference.polled => {
                reference.transcript.align_keys(session.waiting_keys(), session.course.steps);
            }
            Role::StepEnds => {
                let registers = session.machine.registers();
                replaced = reference.tracker.update(session.profile.view(&session.machine, &registers));
                (reference.last_step_ended, reference.polled) = (session.now(), false);
            }
            Role::Poll => reference.polled |= !session.is_passing(),
            Role::StepBegins | Role::Plain => {}
        }
        let state = reference.tracker.state();
        let before = || {
            let mut before = state.clone();
            replaced.iter().for_each(|(name, old)| before[name] = old.clone());
            before
        };
        let files = reference.files.take(&session.machine).map(|(path, file)| (path.to_string(), file));
        let original = Observation {
            point,
            state: (role == Role::StepEnds).then_some((state, &before)),
            frame: with_frame.then(|| OriginalFrame::Pixels(self.monitor.show(&session.machine).into())),
            tones: std::mem::take(&mut reference.tones),
            files: Some(files.collect()),
        };
        reference.comparator.compare(&mut *self.rewrite, &mut turn, original)?;
        if let Some(history) = &mut reference.history {
            history.push(Arc::new(turn));
        }
        Ok(())
    }
}

impl Subject for Lockstep {
    fn now(&self) -> Duration {
        self.reference.session.now()
    }

    fn advance(&mut self, until: Duration) -> Result<Progress> {
        let profile = self.reference.session.profile.clone();
        while !self.exited && !self.has_diverged() {
            let halt = self.reference.session.run(until)?;
            self.collect_events();
            let (name, role, compare_frame) = match halt {
                Halt::Time | Halt::NeedsInput => return Ok(Progress::Time),
                Halt::Exited(_) => (EXIT, Role::Plain, false),
                Halt::Point(index) => {
                    let point = &profile.points[index];
                    (point.name.as_str(), point.role, point.compares_frame())
                }
            };
            self.exited = matches!(halt, Halt::Exited(_));
            self.compare(name, role, compare_frame)?;
            let diverged = self.has_diverged();
            if self.shown.is_some() && (compare_frame || diverged) {
                self.hold_frames();
            }
            if role == Role::StepEnds && !diverged {
                return Ok(Progress::Step);
            }
        }
        Ok(Progress::Ended)
    }

    fn input(&mut self, input: &Input) -> Result<()> {
        let moment = self.moment();
        self.reference.transcript.push(moment, input.clone());
        self.reference.session.input(input);
        Ok(())
    }

    fn picture(&self) -> Picture {
        (&self.reference.session.machine.frame()).into()
    }

    fn panels(&self) -> Vec<Picture> {
        let [original, rewrite] = self.shown.clone().unwrap_or_else(|| self.frames());
        let difference = compare::highlight(&original, &rewrite, &self.reference.comparator.ignored);
        vec![original, rewrite, difference]
    }

    fn new_panels(&mut self) -> Option<Vec<Picture>> {
        std::mem::take(&mut self.newly_shown).then(|| self.panels())
    }

    fn has_steps(&self) -> bool {
        true
    }

    fn is_game_over(&self) -> bool {
        self.reference.session.course.game_over
    }

    fn listen(&mut self) {
        self.reference.session.listen();
    }

    fn take_sound(&mut self) -> Vec<(u64, Wave)> {
        std::mem::take(&mut self.reference.sound)
    }
}
