//! Tells a level's designer with which random seeds the level can be won.

use std::fmt;

use game::rules::{Keys, Random};
use game::solver::{SeedCoverage, Solver};
use serde::Serialize;

use super::progress::SearchProgress;

/// The result for one level, in the form that `--json` prints.
#[derive(Serialize)]
pub(super) struct SeedReport {
    level: u8,
    /// Whether there is proven to be a way for every seed.
    every_seed: bool,
    /// The share of all seeds for which a way is known.
    share: f64,
    /// How many seeds were solved one by one.
    solved: usize,
    gave_up_on: Option<u32>,
}

impl SeedReport {
    /// Checks the level with other seeds. `known` is a solution for one seed.
    pub fn of(level: u8, solver: &Solver, known: &[Keys]) -> SeedReport {
        let mut bar = SearchProgress::new(format!("level {level}, other seeds"));
        let seeds = solver.check_seeds(known, |seeds| {
            let won = (seeds.won.into(), Random::FLIP_SEQUENCES.into());
            bar.show(seeds.searched, won, format!("won with {} of all seeds", percent(seeds.share())));
        });
        let SeedCoverage { ways: solutions, gave_up_on, .. } = seeds;
        SeedReport {
            level,
            every_seed: seeds.is_proof(),
            share: seeds.share(),
            solved: solutions,
            gave_up_on,
        }
    }
}

impl fmt::Display for SeedReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let SeedReport { level, solved, .. } = self;
        let share = percent(self.share);
        match (self.every_seed, self.gave_up_on) {
            (true, _) if *solved == 1 => {
                write!(f, "Level {level} can be won whatever the seed: this way wins with every one.")
            }
            (true, _) => write!(
                f,
                "Level {level} can be won whatever the seed: every seed is won by one of {solved} ways."
            ),
            (false, Some(seed)) => write!(
                f,
                "Level {level} may not be winnable with every seed: no way was found with --seed {seed}. A window \
                 takes its seed from the clock, and the ways found win with {share} of all seeds."
            ),
            (false, None) => write!(
                f,
                "Level {level} was won with each seed that was tried, {solved} in all. That is no proof for every \
                 seed: the ways found win with {share} of them."
            ),
        }
    }
}

/// A share as a percentage. It is rounded down, so that 100% means every seed.
fn percent(share: f64) -> String {
    match (share * 1000.0).floor() / 10.0 {
        0.0 => "under 0.1%".to_owned(),
        percent => format!("{percent}%"),
    }
}
