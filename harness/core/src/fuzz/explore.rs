//! One job: random play that returns to the places where the original ran new instructions.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::Job;
use crate::compare::Coverage;
use crate::input::Input;
use crate::keys::Key;
use crate::lockstep::{Lockstep, Snapshot};
use crate::runner::{Progress, Runner};
use crate::session::SessionRunner;

/// Each holds a whole machine.
const MAX_SNAPSHOTS: usize = 24;
/// The steps played before going back to a snapshot.
const EPISODE_STEPS: std::ops::Range<u64> = 60..400;
/// How long keys stay as they are, in steps. Taps and long holds both matter.
const HOLDS: [u64; 12] = [0, 1, 1, 2, 3, 4, 4, 4, 8, 8, 12, 20];
/// With no step for this long the program is in a dialog, and gets other keys.
const DIALOG_TIMEOUT: Duration = Duration::from_millis(700);
/// The moves without a step after which a dialog is given up.
const MAX_STALLED_MOVES: u32 = 100;
const MAX_STEPLESS_EPISODES: u32 = 100;

/// What one job found.
pub struct JobResult {
    pub steps: u64,
    pub covered: Vec<u32>,
    pub coverage: Coverage,
    pub diverged: Option<Lockstep>,
}

struct Explorer {
    rng: Pcg64,
    keys: Vec<Key>,
    weights: WeightedIndex<u32>,
    /// Each with the keys then held. The first is the level's start.
    snapshots: Vec<(Snapshot, BTreeSet<Key>)>,
    steps_left: u64,
}

struct PlayState {
    lockstep: Lockstep,
    held: BTreeSet<Key>,
}

impl PlayState {
    fn set(&mut self, key: Key, pressed: bool) -> Result<()> {
        let changed = if pressed { self.held.insert(key) } else { self.held.remove(&key) };
        if changed {
            self.lockstep.input(&Input::Key(if pressed { key.down() } else { key.up() }))?;
        }
        Ok(())
    }
}

/// Plays the job's steps, or up to a difference, or until `progress` returns `false`.
pub(super) fn explore(root: Lockstep, job: &Job, progress: &dyn Fn(u64) -> bool) -> Result<JobResult> {
    let mut weights = root.session().profile.fuzz_keys.clone();
    weights.retain(|_, weight| *weight > 0);
    let mut explorer = Explorer {
        rng: Pcg64::seed_from_u64(job.seed),
        keys: weights.keys().copied().collect(),
        weights: WeightedIndex::new(weights.values().map(|weight| u32::from(*weight)))?,
        snapshots: vec![(root.snapshot(), BTreeSet::new())],
        steps_left: job.steps,
    };
    let mut play = PlayState { lockstep: root, held: BTreeSet::new() };
    play.lockstep.session_mut().machine.note_coverage(true);
    let (mut stepless_episodes, mut coverage) = (0, Coverage::default());
    loop {
        let steps_left = explorer.steps_left;
        let playable = explorer.play_episode(&mut play)?;
        // Going back to a snapshot forgets what this episode left out.
        coverage.merge(play.lockstep.coverage().clone());
        let diverged = play.lockstep.has_diverged();
        if !progress(steps_left - explorer.steps_left) || diverged || explorer.steps_left == 0 {
            let covered = play.lockstep.session().machine.covered().collect();
            let steps = job.steps - explorer.steps_left;
            return Ok(JobResult { steps, covered, coverage, diverged: diverged.then_some(play.lockstep) });
        }
        stepless_episodes = if explorer.steps_left == steps_left { stepless_episodes + 1 } else { 0 };
        ensure!(
            stepless_episodes < MAX_STEPLESS_EPISODES,
            "on level {}, no keys make the program finish a step",
            job.level
        );
        // Playing on reaches the deep parts of a level, which run no new code on the way.
        if !playable || explorer.rng.random_bool(0.6) {
            let (snapshot, held) = explorer.pick();
            play.lockstep.restore(snapshot)?;
            play.held.clone_from(held);
        }
    }
}

impl Explorer {
    /// A snapshot, more likely a late one.
    fn pick(&mut self) -> &(Snapshot, BTreeSet<Key>) {
        let count = self.snapshots.len();
        &self.snapshots[self.rng.random_range(0..count).max(self.rng.random_range(0..count))]
    }

    fn keep(&mut self, play: &PlayState) {
        if self.snapshots.len() == MAX_SNAPSHOTS {
            self.snapshots.remove(self.rng.random_range(1..MAX_SNAPSHOTS / 2));
        }
        self.snapshots.push((play.lockstep.snapshot(), play.held.clone()));
    }

    /// Returns whether play could go on from where it ends.
    fn play_episode(&mut self, play: &mut PlayState) -> Result<bool> {
        let end = self.steps_left.saturating_sub(self.rng.random_range(EPISODE_STEPS));
        let coverage = |play: &PlayState| play.lockstep.session().machine.covered_count();
        let (mut known, mut stalled) = (coverage(play), 0);
        while self.steps_left > end {
            self.change_keys(play, stalled > 0)?;
            let hold = HOLDS[self.rng.random_range(0..HOLDS.len())];
            for _ in 0..hold.min(self.steps_left) {
                let lockstep = &mut play.lockstep;
                let before = lockstep.steps();
                let progress = lockstep.advance(lockstep.now() + DIALOG_TIMEOUT)?;
                self.steps_left -= lockstep.steps() - before;
                stalled = if progress == Progress::Step { 0 } else { stalled + 1 };
                match progress {
                    Progress::Ended => return Ok(false),
                    Progress::Time if stalled == MAX_STALLED_MOVES => return Ok(false),
                    Progress::Time => break,
                    Progress::Step if coverage(play) > known => {
                        known = coverage(play);
                        self.keep(play);
                    }
                    Progress::Step => {}
                }
            }
        }
        Ok(true)
    }

    /// Mostly one key at a time, as people play, but sometimes none or several.
    /// A dialog is apt to want a key that is rare in play, so there all are as likely.
    fn change_keys(&mut self, play: &mut PlayState, in_dialog: bool) -> Result<()> {
        for key in play.held.clone() {
            play.set(key, self.rng.random_bool(0.12))?;
        }
        if self.rng.random_bool(0.9) {
            let count = self.keys.len();
            let index =
                if in_dialog { self.rng.random_range(0..count) } else { self.rng.sample(&self.weights) };
            play.set(self.keys[index], true)?;
        }
        Ok(())
    }
}
