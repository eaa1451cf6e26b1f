//! Runs an original and its rewrite from point to point, and stops at the first difference.

pub(crate) mod compare;
mod difference;
mod transcript;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dos::{Config, Event, Monitor, Wave};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::input::Input;
use crate::picture::Picture;
use crate::profile::tracker::Tracker;
use crate::profile::{Condition, Role};
use crate::rewrite::{END, EXIT, Rewrite, Screen, Start, Turn};
use crate::script::Script;
use crate::session::{Halt, Session};
use crate::subject::{Progress, Subject};
pub(crate) use compare::Mismatch;
use compare::Rect;
pub(crate) use difference::{Difference, Kind};
use transcript::{Moment, Transcript};

/// Makes a rewrite for given start conditions.
pub(crate) type Factory = Arc<dyn Fn(&Start) -> Result<Box<dyn Rewrite>> + Send + Sync>;

/// What a comparison found. It serializes as `diff --json` prints it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Outcome {
    /// How many steps the original finished.
    pub steps: u64,
    /// The levels completed, in order.
    pub finished: Vec<u64>,
    pub diverged: Option<Difference>,
    /// The profile's `[final]` fields in the original, after its last finished step.
    #[serde(rename = "final")]
    pub summary: Value,
    /// What the rewrite did not report, and so was not compared.
    pub not_compared: Vec<Kind>,
}

/// Everything of a comparison but the rewrite, which cannot always be copied.
#[derive(Clone)]
pub(crate) struct Reference {
    pub session: Session,
    start: Arc<Start>,
    ignored: Vec<Rect>,
    /// The original's state after its last finished step.
    pub tracker: Tracker,
    /// Whether the rewrite has yet been seen to have that state.
    agreed: bool,
    outcome: Outcome,
    transcript: Transcript,
    last_step_ended: Duration,
    /// Whether a poll has been open to the user's keys since then.
    polled: bool,
    tones: Vec<Option<u16>>,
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
        let reference = Reference {
            start: Arc::new(start),
            ignored: profile.ignored(config.adapter),
            tracker: Tracker::new(profile.view(&session.machine, &session.machine.registers())),
            agreed: false,
            outcome: Outcome::default(),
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
        self.reference.outcome.diverged.is_some()
    }

    pub fn outcome(&self) -> Outcome {
        let Reference { session, tracker, outcome, .. } = &self.reference;
        Outcome {
            steps: session.course.steps,
            summary: session.profile.summary(tracker.state()),
            ..outcome.clone()
        }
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
        let rewrite = self.rewrite.frame().map_or_else(blank, Picture::from);
        [original, rewrite]
    }

    fn moment(&self) -> Moment {
        Moment {
            steps: self.reference.session.course.steps,
            wait: self.now() - self.reference.last_step_ended,
        }
    }

    fn collect_events(&mut self) {
        let Reference { session, tones, sound, .. } = &mut self.reference;
        for event in session.take_events() {
            match event {
                Event::Tone { divisor, .. } => tones.push(divisor),
                Event::Speaker { at, wave } => sound.push((at, wave)),
                _ => {}
            }
        }
    }

    /// Notes what a point means for the transcript and the outcome. Returns the old values of the fields of
    /// the state that it has read again.
    fn note(&mut self, role: Role) -> Map<String, Value> {
        let reference = &mut self.reference;
        let (session, mut replaced) = (&reference.session, Map::new());
        match role {
            Role::StepBegins if !reference.polled => {
                reference.transcript.align_keys(session.waiting_keys(), session.course.steps);
            }
            Role::StepEnds => {
                replaced = reference
                    .tracker
                    .update(session.profile.view(&session.machine, &session.machine.registers()));
                reference.outcome.finished.extend(session.profile.finished_level(reference.tracker.state()));
                (reference.last_step_ended, reference.polled) = (session.now(), false);
            }
            Role::Poll => reference.polled |= !session.is_passing(),
            Role::StepBegins | Role::Plain => {}
        }
        replaced
    }

    /// Brings the rewrite to the point that the original has reached, and compares them there.
    fn meet(
        &mut self,
        point: &str,
        compare_frame: bool,
        replaced: Map<String, Value>,
    ) -> Result<Option<Difference>> {
        let reference = &mut self.reference;
        let course = &reference.session.course;
        let step = course.steps + u64::from(course.in_step);
        let turn = reference.session.take_turn();
        let reached =
            self.rewrite.advance(&turn).with_context(|| format!("the rewrite failed in step {step}"))?;
        let mut fields = Vec::from_iter((reached != point).then(|| Mismatch::new("point", point, reached)));
        if let Some(history) = &mut reference.history {
            history.push(Arc::new(turn));
        }
        if point == END {
            fields.extend(self.compare_states(replaced));
        }
        let mut difference = Difference::of(step, point, Kind::State, fields);
        if difference.is_none() && compare_frame {
            difference = self.compare_frames(step, point)?;
        }
        let heard = std::mem::take(&mut self.reference.tones);
        let tones = self.rewrite.take_tones();
        self.note_reported(Kind::Sound, tones.is_some());
        let sound = tones.filter(|tones| *tones != heard).map(|tones| Mismatch::new("tones", heard, tones));
        Ok(difference.or_else(|| Difference::of(step, point, Kind::Sound, Vec::from_iter(sound))))
    }

    fn compare_states(&mut self, replaced: Map<String, Value>) -> Vec<Mismatch> {
        let (ours, agreed) =
            (self.reference.tracker.state(), std::mem::replace(&mut self.reference.agreed, true));
        let changes = self.rewrite.changed_state().filter(|_| agreed);
        if changes.is_some_and(|changes| compare::changed_alike(ours, &replaced, &changes)) {
            return Vec::new();
        }
        let theirs = self.rewrite.state();
        if compare::fields(ours, &theirs, &Value::Null).is_empty() {
            return Vec::new();
        }
        let mut before = ours.clone();
        replaced.into_iter().for_each(|(name, old)| before[name] = old);
        compare::fields(ours, &theirs, &before)
    }

    fn compare_frames(&mut self, step: u64, point: &str) -> Result<Option<Difference>> {
        let Some(rewrite) = self.rewrite.frame() else {
            self.note_reported(Kind::Pixels, false);
            return Ok(None);
        };
        let Screen { width, height, pixels, .. } = rewrite;
        let whole = width > 0 && width.checked_mul(height) == Some(pixels.len());
        ensure!(whole, "the rewrite's {width}x{height} frame has {} pixels in step {step}", pixels.len());
        let original = self.monitor.show(&self.reference.session.machine);
        Ok(Difference::of_frames(step, point, original.into(), rewrite, &self.reference.ignored))
    }

    fn note_reported(&mut self, kind: Kind, reported: bool) {
        let not_compared = &mut self.reference.outcome.not_compared;
        if !reported && !not_compared.contains(&kind) {
            not_compared.push(kind);
        }
    }
}

impl Subject for Lockstep {
    fn now(&self) -> Duration {
        self.reference.session.now()
    }

    fn advance(&mut self, until: Duration) -> Result<Progress> {
        let profile = self.reference.session.profile.clone();
        while !self.exited && self.reference.outcome.diverged.is_none() {
            let halt = self.reference.session.run(until)?;
            self.collect_events();
            let (name, role, compare_frame) = match halt {
                Halt::Time | Halt::NeedsInput => return Ok(Progress::Time),
                Halt::Exited(_) => (EXIT, Role::Plain, false),
                Halt::Point(index) => {
                    let point = &profile.points[index];
                    (point.name.as_str(), point.role, point.compare_frame)
                }
            };
            self.exited = matches!(halt, Halt::Exited(_));
            let replaced = self.note(role);
            self.reference.outcome.diverged = self.meet(name, compare_frame, replaced)?;
            let diverged = self.reference.outcome.diverged.is_some();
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
        let difference = compare::highlight(&original, &rewrite, &self.reference.ignored);
        vec![original, rewrite, difference]
    }

    fn new_panels(&mut self) -> Option<Vec<Picture>> {
        std::mem::take(&mut self.newly_shown).then(|| self.panels())
    }

    fn has_steps(&self) -> bool {
        true
    }

    fn listen(&mut self) {
        self.reference.session.listen();
    }

    fn take_sound(&mut self) -> Vec<(u64, Wave)> {
        std::mem::take(&mut self.reference.sound)
    }
}
