//! Runs one job. It repeats the plays that it was given, and spends the rest of its steps on random keys. A snapshot
//! is kept wherever those reach something new, and play often resumes from one of the snapshots.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, ensure};
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::driver::{Driver, Snapshot};
use super::play::{Move, Play};
use super::{Job, replay};
use crate::keys::Key;
use crate::profile::Profile;

/// The most snapshots that are kept. Each holds a whole machine, so this bounds a job's memory.
const MAX_SNAPSHOTS: usize = 24;
/// New values come far more often than new branches, so they get a snapshot only once in this many steps.
const STEPS_BETWEEN_SNAPSHOTS: u32 = 16;
/// The length of an episode in steps. After each episode, play may go back to a snapshot.
const EPISODE_STEPS: Range<u64> = 60..400;
/// The same after a scout's plays, which leave few steps for many snapshots.
const SCOUTED_EPISODE_STEPS: Range<u64> = 10..60;
/// How long keys stay as they are, in steps. Taps and long holds both matter.
const HOLDS: [u64; 12] = [0, 1, 1, 2, 3, 4, 4, 4, 8, 8, 12, 20];
/// After this many changes of keys without a finished step, the episode is abandoned.
const MAX_STALLED_MOVES: u32 = 100;
/// After this many episodes in a row without a finished step, the job fails.
const MAX_STEPLESS_EPISODES: u32 = 100;

pub(super) struct Explorer<'a> {
    job: Job,
    rng: Pcg64,
    keys: Vec<Key>,
    weights: WeightedIndex<u32>,
    /// The first is the job's own opening.
    snapshots: Vec<Rc<Snapshot>>,
    progress: &'a dyn Fn(u64) -> bool,
    /// The steps that were left when `progress` was last told.
    reported: u64,
    is_wanted: bool,
}

impl<'a> Explorer<'a> {
    /// `progress` is told of each few steps that are played, and can end the job early by returning `false`.
    pub fn new(job: Job, profile: &Profile, progress: &'a dyn Fn(u64) -> bool) -> Result<Self> {
        let weights = profile.fuzz_keys.iter().filter(|(_, weight)| **weight > 0);
        Ok(Explorer {
            job,
            rng: Pcg64::seed_from_u64(job.seed),
            keys: weights.clone().map(|(key, _)| *key).collect(),
            weights: WeightedIndex::new(weights.map(|(_, weight)| u32::from(*weight)))?,
            snapshots: Vec::new(),
            progress,
            reported: job.steps,
            is_wanted: true,
        })
    }

    /// Plays the job's steps, or up to a difference.
    pub fn run(mut self, driver: &mut Driver, plays: &[Play]) -> Result<()> {
        self.snapshots.push(driver.snapshot());
        let share_kept = (MAX_SNAPSHOTS as f64 / plays.len() as f64).min(1.0);
        for plays in plays.chunk_by(Play::opens_like) {
            replay::replay(driver, plays, &mut |driver, finished_step| {
                if finished_step && self.rng.random_bool(share_kept) {
                    self.keep(driver);
                }
                self.goes_on(driver)
            })?;
            if !self.goes_on(driver) {
                return Ok(());
            }
        }
        if !plays.is_empty() {
            driver.restore(self.snapshots[0].clone())?;
        }
        self.explore(driver)
    }

    fn goes_on(&mut self, driver: &Driver) -> bool {
        self.is_wanted &=
            (self.progress)(std::mem::replace(&mut self.reported, driver.steps_left) - driver.steps_left);
        self.is_wanted && !driver.is_done()
    }

    fn explore(&mut self, driver: &mut Driver) -> Result<()> {
        let mut stepless_episodes = 0;
        loop {
            let steps_left = driver.steps_left;
            let playable = self.play_episode(driver)?;
            if !self.goes_on(driver) {
                return Ok(());
            }
            stepless_episodes = if driver.steps_left == steps_left { stepless_episodes + 1 } else { 0 };
            ensure!(
                stepless_episodes < MAX_STEPLESS_EPISODES,
                "on level {}, no keys make the program finish a step",
                self.job.level
            );
            // Sometimes play goes on without restoring. That is the only way to the far parts of a level, since getting
            // there may reach nothing new.
            if !playable || self.job.scouted || self.rng.random_bool(0.6) {
                driver.restore(self.pick())?;
            }
        }
    }

    /// Picks a snapshot at random. The later ones have come further, except after a scout's plays.
    fn pick(&mut self) -> Rc<Snapshot> {
        let [first, second] = [(); 2].map(|()| self.rng.random_range(0..self.snapshots.len()));
        self.snapshots[if self.job.scouted { first } else { first.max(second) }].clone()
    }

    fn keep(&mut self, driver: &Driver) {
        if self.snapshots.len() == MAX_SNAPSHOTS {
            self.snapshots.remove(self.rng.random_range(1..MAX_SNAPSHOTS / 2));
        }
        self.snapshots.push(driver.snapshot());
    }

    /// Plays one episode. Returns `false` if play cannot continue from its end, because the run is over or stuck.
    fn play_episode(&mut self, driver: &mut Driver) -> Result<bool> {
        let length =
            self.rng.random_range(if self.job.scouted { SCOUTED_EPISODE_STEPS } else { EPISODE_STEPS });
        let (end, mut held) = (driver.steps_left.saturating_sub(length), driver.held_keys());
        let (mut stalled, mut since_snapshot, mut has_new_branch) = (0, 0, false);
        while driver.steps_left > end {
            self.change_keys(driver, &mut held, stalled > 0)?;
            let hold = HOLDS[self.rng.random_range(0..HOLDS.len())];
            for _ in 0..hold {
                let result = driver.make(Move::Step)?;
                has_new_branch |= result.has_new_branch;
                stalled = if result.finished_step { 0 } else { stalled + 1 };
                if !driver.can_move() || stalled == MAX_STALLED_MOVES {
                    return Ok(false);
                } else if stalled > 0 {
                    break;
                }
                since_snapshot += 1;
                let is_new =
                    has_new_branch || result.has_new_feature && since_snapshot >= STEPS_BETWEEN_SNAPSHOTS;
                // A job seldom goes back once it is in its last episode.
                if is_new && end > 0 {
                    (since_snapshot, has_new_branch) = (0, false);
                    self.keep(driver);
                }
            }
        }
        Ok(true)
    }

    /// Changes the held keys. Mostly one key is held at a time, as people play, but sometimes none or several. A
    /// dialog often wants a key that is rare in play, so in a dialog all keys are equally likely.
    fn change_keys(&mut self, driver: &mut Driver, held: &mut BTreeSet<Key>, in_dialog: bool) -> Result<()> {
        for key in held.clone() {
            if !self.rng.random_bool(0.12) {
                held.remove(&key);
                driver.make(Move::Release(key))?;
            }
        }
        if self.rng.random_bool(0.9) {
            let count = self.keys.len();
            let index =
                if in_dialog { self.rng.random_range(0..count) } else { self.rng.sample(&self.weights) };
            if held.insert(self.keys[index]) {
                driver.make(Move::Press(self.keys[index]))?;
            }
        }
        Ok(())
    }
}
