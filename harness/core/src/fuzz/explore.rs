//! Runs one fuzzing job: random play, guided by coverage. A snapshot is kept wherever the original runs an
//! instruction for the first time, and play often resumes from one of those.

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
use crate::lockstep::{Lockstep, LockstepSnapshot};
use crate::runner::{Progress, Runner};
use crate::session::SessionRunner;

/// The most snapshots that are kept. Each holds a whole machine, so this bounds a job's memory.
const MAX_SNAPSHOTS: usize = 24;
/// The length of an episode in steps. After each episode, play may go back to a snapshot.
const EPISODE_STEPS: std::ops::Range<u64> = 60..400;
/// How long keys stay as they are, in steps. Taps and long holds both matter.
const HOLDS: [u64; 12] = [0, 1, 1, 2, 3, 4, 4, 4, 8, 8, 12, 20];
/// If no step finishes for this long, the program is taken to be in a dialog, and other keys are tried.
const DIALOG_TIMEOUT: Duration = Duration::from_millis(700);
/// After this many changes of keys without a finished step, the episode is abandoned.
const MAX_STALLED_MOVES: u32 = 100;
/// After this many episodes in a row without a finished step, the job fails.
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
    /// Snapshots, each with the keys that were held when it was taken. The first is the start of the level.
    snapshots: Vec<(LockstepSnapshot, BTreeSet<Key>)>,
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
        // Restoring a snapshot also restores its coverage, so this episode's is collected first.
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
        // Sometimes play goes on without restoring. That is the only way to the far parts of a level, since getting
        // there runs no new code.
        if !playable || explorer.rng.random_bool(0.6) {
            let (snapshot, held) = explorer.pick();
            play.lockstep.restore(snapshot)?;
            play.held.clone_from(held);
        }
    }
}

impl Explorer {
    /// Picks a snapshot at random, favouring the later ones.
    fn pick(&mut self) -> &(LockstepSnapshot, BTreeSet<Key>) {
        let count = self.snapshots.len();
        &self.snapshots[self.rng.random_range(0..count).max(self.rng.random_range(0..count))]
    }

    fn keep(&mut self, play: &PlayState) {
        if self.snapshots.len() == MAX_SNAPSHOTS {
            self.snapshots.remove(self.rng.random_range(1..MAX_SNAPSHOTS / 2));
        }
        self.snapshots.push((play.lockstep.snapshot(), play.held.clone()));
    }

    /// Plays one episode. Returns `false` if play cannot continue from its end, because the run is over or stuck.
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

    /// Changes the held keys. Mostly one key is held at a time, as people play, but sometimes none or several. A
    /// dialog often wants a key that is rare in play, so in a dialog all keys are equally likely.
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
