//! Makes moves on a comparison, counts a job's steps, and notes the features that they reach.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::feedback::{Feedback, feature};
use super::play::{Feature, Move, Opening, Play};
use super::{Campaign, Job, JobResult, Worker};
use crate::compare::Coverage;
use crate::input::Input;
use crate::keys::Key;
use crate::lockstep::{Lockstep, LockstepSnapshot};
use crate::runner::{Progress, Runner};
use crate::session::SessionRunner;

/// If no step finishes for this long, the program is taken to be in a dialog.
const DIALOG_TIMEOUT: Duration = Duration::from_millis(700);
/// The same for a program that is polling for a key. It is an odd number of the timer's ticks, five, so that a game whose
/// steps take two ticks does not only ever see even times.
const POLL_TIMEOUT: Duration = Duration::from_millis(300);

/// A moment of a play, to which the driver can go back. It is the opening or the end of a step.
pub(super) struct Snapshot {
    lockstep: LockstepSnapshot,
    opening: Arc<Opening>,
    pub moves: Vec<Move>,
}

/// What came of one move.
#[derive(Clone, Copy, Default)]
pub(super) struct MoveResult {
    pub finished_step: bool,
    /// The original has taken a branch for the first time in this job.
    pub has_new_branch: bool,
    /// It has reached a feature that the corpus lacks.
    pub has_new_feature: bool,
}

pub(super) struct Driver<'a> {
    campaign: &'a Campaign,
    worker: &'a mut Worker,
    /// The features that the jobs of this family have added to those of the stored corpus.
    known: &'a mut FxHashSet<Feature>,
    feedback: Feedback,
    lockstep: Lockstep,
    /// The play so far. Its features are those since it was last resumed.
    play: Play,
    /// How many of its moves it took to reach the last of those.
    useful_moves: usize,
    found: Vec<Play>,
    coverage: Coverage,
    pub steps_left: u64,
}

impl<'a> Driver<'a> {
    /// Begins `job` at its own opening.
    pub fn new(
        campaign: &'a Campaign,
        worker: &'a mut Worker,
        known: &'a mut FxHashSet<Feature>,
        job: &Job,
    ) -> Result<Self> {
        let opening = Arc::new(campaign.opening(job));
        let mut lockstep = worker.open(campaign, &opening)?;
        let session = lockstep.session_mut();
        let base = session.machine.load_segment();
        let rules =
            session.profile.rule_code.iter().map(|code| code.start.linear(base)..code.end.linear(base));
        session.machine.watch_branches(&rules.collect::<Vec<_>>());
        let play = Play { opening, moves: Vec::new(), features: Vec::new() };
        let (found, coverage, steps_left) = (Vec::new(), Coverage::default(), job.steps);
        let feedback = Feedback::default();
        Ok(Driver {
            campaign,
            worker,
            known,
            feedback,
            lockstep,
            play,
            useful_moves: 0,
            found,
            coverage,
            steps_left,
        })
    }

    /// Whether the job is over.
    pub fn is_done(&self) -> bool {
        self.steps_left == 0 || self.lockstep.has_diverged()
    }

    /// Whether this play can go on.
    pub fn can_move(&self) -> bool {
        self.steps_left > 0 && !self.lockstep.has_ended()
    }

    pub fn held_keys(&self) -> BTreeSet<Key> {
        let mut held = BTreeSet::new();
        for it in &self.play.moves {
            match it {
                Move::Press(key) => _ = held.insert(*key),
                Move::Release(key) => _ = held.remove(key),
                Move::Step => {}
            }
        }
        held
    }

    pub fn make(&mut self, next: Move) -> Result<MoveResult> {
        self.play.moves.push(next);
        let event = match next {
            Move::Step => return self.step(),
            Move::Press(key) => key.down(),
            Move::Release(key) => key.up(),
        };
        self.lockstep.input(&Input::Key(event)).map(|()| MoveResult::default())
    }

    fn step(&mut self) -> Result<MoveResult> {
        let lockstep = &mut self.lockstep;
        let (steps, state) = (lockstep.steps(), lockstep.state().clone());
        let start = lockstep.now();
        let mut progress = lockstep.advance(start + POLL_TIMEOUT)?;
        if progress == Progress::Time && !lockstep.session().awaits_key() {
            progress = lockstep.advance(start + DIALOG_TIMEOUT)?;
        }
        let finished_step = progress == Progress::Step;
        self.steps_left -= lockstep.steps() - steps;

        let branches = lockstep.session_mut().machine.take_new_branches();
        let mut features: Vec<Feature> = branches.iter().map(feature).collect();
        self.feedback.of_step(&state, lockstep.state(), &mut features);
        let stored = &self.campaign.stored.features;
        features.retain(|feature| !stored.contains(feature) && self.known.insert(*feature));
        let has_new_feature = !features.is_empty();
        self.credit(&features);
        Ok(MoveResult { finished_step, has_new_branch: !branches.is_empty(), has_new_feature })
    }

    /// Has the play up to here kept for the sake of `features`.
    pub fn credit(&mut self, features: &[Feature]) {
        if !features.is_empty() {
            self.play.features.extend(features);
            self.useful_moves = self.play.moves.len();
        }
    }

    pub fn snapshot(&self) -> Rc<Snapshot> {
        let Play { opening, moves, .. } = &self.play;
        Rc::new(Snapshot {
            lockstep: self.lockstep.snapshot(),
            opening: opening.clone(),
            moves: moves.clone(),
        })
    }

    pub fn restore(&mut self, snapshot: Rc<Snapshot>) -> Result<()> {
        self.end_play();
        (self.play.opening, self.play.moves) = (snapshot.opening.clone(), snapshot.moves.clone());
        match Rc::try_unwrap(snapshot) {
            Ok(last_use) => self.lockstep.resume(last_use.lockstep),
            Err(shared) => self.lockstep.restore(&shared.lockstep),
        }
    }

    pub fn open(&mut self, opening: &Arc<Opening>) -> Result<()> {
        self.end_play();
        (self.play.opening, self.play.moves) = (opening.clone(), Vec::new());
        self.worker.close(&mut self.lockstep);
        self.lockstep = self.worker.open(self.campaign, opening)?;
        Ok(())
    }

    fn end_play(&mut self) {
        // What was compared is part of a snapshot, so it would be lost.
        self.coverage.merge(self.lockstep.coverage().clone());
        if !self.play.features.is_empty() {
            let (moves, features) =
                (self.play.moves[..self.useful_moves].to_vec(), std::mem::take(&mut self.play.features));
            self.found.push(Play { opening: self.play.opening.clone(), moves, features });
        }
    }

    pub fn finish(mut self, job: Job) -> JobResult {
        if self.lockstep.has_diverged() {
            // The play is kept, so that a later campaign can tell whether the fault has gone.
            self.credit(&[feature((self.play.opening.seed, self.play.moves.len()))]);
        }
        self.end_play();
        let Driver { worker, mut lockstep, play, found, coverage, steps_left, .. } = self;
        let covered = lockstep.session().machine.covered().collect();
        worker.close(&mut lockstep);
        let is_endless = worker.heartbeat.has_skipped();
        let finding =
            lockstep.has_diverged().then(|| super::Finding { opening: play.opening, lockstep, is_endless });
        JobResult { job, steps: job.steps - steps_left, covered, coverage, found, finding }
    }
}
