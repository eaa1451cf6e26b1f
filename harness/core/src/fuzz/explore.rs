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
const DIALOG: Duration = Duration::from_millis(700);
/// The moves without a step after which a dialog is given up.
const MAX_STALLED_MOVES: u32 = 100;
const MAX_BARREN_EPISODES: u32 = 100;

/// What one job found.
pub struct Explored {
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

struct Position {
    lockstep: Lockstep,
    held: BTreeSet<Key>,
}

impl Position {
    fn set(&mut self, key: Key, pressed: bool) -> Result<()> {
        let changed = if pressed { self.held.insert(key) } else { self.held.remove(&key) };
        if changed {
            self.lockstep.input(&Input::Key(if pressed { key.down() } else { key.up() }))?;
        }
        Ok(())
    }
}

/// Plays the job's steps, or up to a difference, or until `progress` returns `false`.
pub(super) fn explore(root: Lockstep, job: &Job, progress: &dyn Fn(u64) -> bool) -> Result<Explored> {
    let mut weights = root.session().profile.fuzz_keys.clone();
    weights.retain(|_, weight| *weight > 0);
    let mut explorer = Explorer {
        rng: Pcg64::seed_from_u64(job.seed),
        keys: weights.keys().copied().collect(),
        weights: WeightedIndex::new(weights.values().map(|weight| u32::from(*weight)))?,
        snapshots: vec![(root.snapshot(), BTreeSet::new())],
        steps_left: job.steps,
    };
    let mut position = Position { lockstep: root, held: BTreeSet::new() };
    position.lockstep.session_mut().machine.note_coverage(true);
    let (mut barren, mut coverage) = (0, Coverage::default());
    loop {
        let steps_left = explorer.steps_left;
        let playable = explorer.play_episode(&mut position)?;
        // Going back to a snapshot forgets what this episode left out.
        coverage.merge(position.lockstep.coverage().clone());
        let diverged = position.lockstep.has_diverged();
        if !progress(steps_left - explorer.steps_left) || diverged || explorer.steps_left == 0 {
            let covered = position.lockstep.session().machine.covered().collect();
            return Ok(Explored {
                steps: job.steps - explorer.steps_left,
                covered,
                coverage,
                diverged: diverged.then_some(position.lockstep),
            });
        }
        barren = if explorer.steps_left == steps_left { barren + 1 } else { 0 };
        ensure!(
            barren < MAX_BARREN_EPISODES,
            "on level {}, no keys make the program finish a step",
            job.level
        );
        // Playing on reaches the deep parts of a level, which run no new code on the way.
        if !playable || explorer.rng.random_bool(0.6) {
            let (snapshot, held) = explorer.pick();
            position.lockstep.restore(snapshot)?;
            position.held.clone_from(held);
        }
    }
}

impl Explorer {
    /// A snapshot, more likely a late one.
    fn pick(&mut self) -> &(Snapshot, BTreeSet<Key>) {
        let count = self.snapshots.len();
        &self.snapshots[self.rng.random_range(0..count).max(self.rng.random_range(0..count))]
    }

    fn keep(&mut self, position: &Position) {
        if self.snapshots.len() == MAX_SNAPSHOTS {
            self.snapshots.remove(self.rng.random_range(1..MAX_SNAPSHOTS / 2));
        }
        self.snapshots.push((position.lockstep.snapshot(), position.held.clone()));
    }

    /// Returns whether play could go on from where it ends.
    fn play_episode(&mut self, position: &mut Position) -> Result<bool> {
        let end = self.steps_left.saturating_sub(self.rng.random_range(EPISODE_STEPS));
        let coverage = |position: &Position| position.lockstep.session().machine.covered_count();
        let (mut known, mut stalled) = (coverage(position), 0);
        while self.steps_left > end {
            self.change_keys(position, stalled > 0)?;
            let hold = HOLDS[self.rng.random_range(0..HOLDS.len())];
            for _ in 0..hold.min(self.steps_left) {
                let lockstep = &mut position.lockstep;
                let before = lockstep.steps();
                let progress = lockstep.advance(lockstep.now() + DIALOG)?;
                self.steps_left -= lockstep.steps() - before;
                stalled = if progress == Progress::Step { 0 } else { stalled + 1 };
                match progress {
                    Progress::Ended => return Ok(false),
                    Progress::Time if stalled == MAX_STALLED_MOVES => return Ok(false),
                    Progress::Time => break,
                    Progress::Step if coverage(position) > known => {
                        known = coverage(position);
                        self.keep(position);
                    }
                    Progress::Step => {}
                }
            }
        }
        Ok(true)
    }

    /// Mostly one key at a time, as people play, but sometimes none or several.
    /// A dialog is apt to want a key that is rare in play, so there all are as likely.
    fn change_keys(&mut self, position: &mut Position, in_dialog: bool) -> Result<()> {
        for key in position.held.clone() {
            position.set(key, self.rng.random_bool(0.12))?;
        }
        if self.rng.random_bool(0.9) {
            let index = if in_dialog {
                self.rng.random_range(0..self.keys.len())
            } else {
                self.rng.sample(&self.weights)
            };
            position.set(self.keys[index], true)?;
        }
        Ok(())
    }
}
