//! Divides a campaign into jobs.

use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Context, Result};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// The most steps in one job. It is a compromise: longer jobs get further into a level, while shorter ones try more
/// seeds and more generated levels.
const MAX_JOB_STEPS: u64 = 3000;

/// The exploration of one level from one seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Job {
    pub level: u8,
    /// Whether the level comes from a level file generated from `seed`.
    pub generated: bool,
    pub seed: u64,
    pub steps: u64,
}

/// One of several equal parts of a campaign.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// Counted from 1.
    number: usize,
    of: usize,
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('/').and_then(|(number, of)| number.parse().ok().zip(of.parse().ok()));
        let (number, of) = parts
            .filter(|(number, of)| number <= of && *of > 0)
            .context("a shard is I/N, with I from 1 to N")?;
        // Some CI systems number their jobs from 0 and others from 1. Taking 0 to mean N makes both cover every
        // shard.
        Ok(Shard { number: if number == 0 { of } else { number }, of })
    }
}

/// The size of a campaign, from which its jobs follow deterministically.
pub struct Plan {
    pub seed: u64,
    pub steps: u64,
    pub levels: RangeInclusive<u8>,
    /// Whether to add one generated level for every two others.
    pub generate: bool,
    pub shard: Shard,
}

impl Plan {
    pub fn jobs(&self) -> Vec<Job> {
        let given = self.levels.len() as u64;
        let round = given + if self.generate { given.div_ceil(2) } else { 0 };
        let count = self.steps.div_ceil(round * MAX_JOB_STEPS) * round;
        let mut rng = Pcg64::seed_from_u64(self.seed);
        let job = |index: u64| {
            let generated = index % round >= given;
            let place = if generated { rng.random_range(0..given) } else { index % round };
            let steps = self.steps / count + u64::from(index < self.steps % count);
            Job { level: self.levels.start() + place as u8, generated, seed: rng.random(), steps }
        };
        let all: Vec<Job> = (0..count).map(job).filter(|job| job.steps > 0).collect();
        all.into_iter().skip(self.shard.number - 1).step_by(self.shard.of).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jobs(steps: u64, shard: &str) -> Vec<Job> {
        Plan { seed: 7, steps, levels: 1..=51, generate: true, shard: shard.parse().unwrap() }.jobs()
    }

    #[test]
    fn the_steps_are_spread_over_all_levels() {
        for steps in [51, 20_000, 2_000_001] {
            let jobs = jobs(steps, "1/1");
            assert_eq!(jobs.iter().map(|job| job.steps).sum::<u64>(), steps);
            assert!((1..=51).all(|level| jobs.iter().any(|job| job.level == level && !job.generated)));
        }
    }

    #[test]
    fn shards_make_up_the_whole_however_they_are_counted() {
        let sorted = |shards: &[&str]| {
            let mut jobs: Vec<_> = shards.iter().flat_map(|shard| jobs(500_000, shard)).collect();
            jobs.sort_by_key(|job| job.seed);
            jobs
        };
        assert_eq!(sorted(&["1/3", "2/3", "3/3"]), sorted(&["1/1"]));
        assert_eq!(sorted(&["0/3", "1/3", "2/3"]), sorted(&["1/1"]));
        assert!("4/3".parse::<Shard>().is_err() && "0/0".parse::<Shard>().is_err());
    }
}
