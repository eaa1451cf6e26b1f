//! Divides a campaign into jobs, the jobs into families, and those into rounds and shards.

use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use anyhow::{Context, Result};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// The most steps in the average job. It is a compromise: longer jobs get further into a level, while shorter ones try
/// more seeds and more generated levels.
const MAX_JOB_STEPS: u64 = 3000;
/// A job that follows a scout gets this many times the steps of another.
const SCOUTED_WEIGHT: u64 = 4;
/// A round has up to this many jobs, unless playing each level once takes more.
const ROUND_JOBS: u64 = 80;
const MAX_FAMILY_JOBS: usize = 4;
/// Jobs are put together only as far as a round keeps this many families, for threads and shards to share out.
const MIN_FAMILIES: usize = 16;

/// The exploration of one level from one seed, after any plays that it is given to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Job {
    pub level: u8,
    /// Whether the level comes from a level file generated from `seed`.
    pub generated: bool,
    /// Whether most of its steps go to the plays that a scout has found.
    pub scouted: bool,
    pub seed: u64,
    pub steps: u64,
}

/// Jobs that are prepared together: the scout's plays and the stored ones are dealt out among them.
#[derive(Debug, PartialEq)]
pub struct Round {
    pub seed: u64,
    /// The jobs of a family run one after the other, and share what they find. Families are independent.
    pub families: Vec<Vec<Job>>,
    /// The families that belong to the shard.
    pub own: Range<usize>,
}

impl Round {
    pub fn own_jobs(&self) -> impl Iterator<Item = &Job> {
        self.families[self.own.clone()].iter().flatten()
    }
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

impl Shard {
    /// Its part of `count` families. The part is in one piece, so that few rounds are prepared by more than one shard.
    fn part(self, count: usize) -> Range<usize> {
        let start = |shard: usize| count / self.of * shard + shard.min(count % self.of);
        start(self.number - 1)..start(self.number)
    }
}

/// The size of a campaign, from which its jobs follow deterministically.
pub(super) struct Plan {
    pub seed: u64,
    pub steps: u64,
    pub levels: RangeInclusive<u8>,
    /// If either is set, there is one such job for every two on the given levels.
    pub generated: bool,
    pub scouted: bool,
}

impl Plan {
    /// The rounds of which `shard` has a part.
    pub fn rounds(&self, shard: Shard) -> Vec<Round> {
        let given = self.levels.len() as u64;
        let cycle = given + if self.generated || self.scouted { given.div_ceil(2) } else { 0 };
        let mut rng = Pcg64::seed_from_u64(self.seed);
        let job = |index: u64| {
            let is_extra = index % cycle >= given;
            let place = if is_extra { rng.random_range(0..given) } else { index % cycle };
            let (generated, scouted) = (is_extra && self.generated, is_extra && self.scouted);
            Job { level: self.levels.start() + place as u8, generated, scouted, seed: rng.random(), steps: 1 }
        };
        let count = self.steps.div_ceil(cycle * MAX_JOB_STEPS) * cycle;
        let mut jobs: Vec<Job> = (0..count.min(self.steps)).map(job).collect();
        share_out(self.steps - jobs.len() as u64, &mut jobs);

        let rounds: Vec<_> =
            jobs.chunks(((ROUND_JOBS / cycle).max(1) * cycle) as usize).map(families).collect();
        let (part, mut first) = (shard.part(rounds.iter().map(Vec::len).sum()), 0);
        let round = |families: Vec<Vec<Job>>| {
            let within = |index: usize| index.saturating_sub(first).min(families.len());
            let own = within(part.start)..within(part.end);
            first += families.len();
            Round { seed: rng.random(), families, own }
        };
        rounds.into_iter().map(round).filter(|round| !round.own.is_empty()).collect()
    }
}

/// Adds `steps` to the jobs, by their weights.
fn share_out(steps: u64, jobs: &mut [Job]) {
    let weight = |job: &Job| if job.scouted { SCOUTED_WEIGHT } else { 1 };
    let (mut steps_left, mut weight_left) = (steps, jobs.iter().map(weight).sum::<u64>());
    for job in jobs {
        let share = steps_left * weight(job) / weight_left;
        (steps_left, weight_left) = (steps_left - share, weight_left - weight(job));
        job.steps += share;
    }
}

/// Puts jobs on the same level together, or else on neighbouring ones. A scouted job stays alone, since it shares
/// through the scout. The two kinds of family alternate, so that every shard gets both.
fn families(jobs: &[Job]) -> Vec<Vec<Job>> {
    let (scouted, mut others): (Vec<Job>, Vec<Job>) = jobs.iter().partition(|job| job.scouted);
    others.sort_by_key(|job| (job.generated, job.level));
    let others = others.chunks((others.len() / MIN_FAMILIES).clamp(1, MAX_FAMILY_JOBS));
    let (counts, mut placed) = ([others.len(), scouted.len()], Vec::new());
    placed.extend(others.enumerate().map(|(index, family)| (index * counts[1], family.to_vec())));
    placed.extend(scouted.iter().enumerate().map(|(index, job)| (index * counts[0], vec![*job])));
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, family)| family).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each family of the shard, with the seed of its round.
    fn families(steps: u64, shard: &str) -> Vec<(u64, Vec<Job>)> {
        let plan = Plan { seed: 7, steps, levels: 1..=51, generated: true, scouted: true };
        let own =
            |round: Round| round.own.clone().map(move |index| (round.seed, round.families[index].clone()));
        plan.rounds(shard.parse().unwrap()).into_iter().flat_map(own).collect()
    }

    #[test]
    fn the_steps_are_spread_over_all_levels() {
        for steps in [51, 20_000, 2_000_001] {
            let jobs: Vec<Job> = families(steps, "1/1").into_iter().flat_map(|(_, jobs)| jobs).collect();
            assert_eq!(jobs.iter().map(|job| job.steps).sum::<u64>(), steps);
            assert!((1..=51).all(|level| jobs.iter().any(|job| job.level == level && !job.generated)));
        }
    }

    #[test]
    fn shards_make_up_the_whole_however_they_are_counted() {
        let joined = |shards: [&str; 3]| shards.map(|shard| families(900_000, shard)).concat();
        assert_eq!(joined(["1/3", "2/3", "3/3"]), families(900_000, "1/1"));
        assert_eq!(joined(["1/3", "2/3", "0/3"]), families(900_000, "1/1"));
        assert!("4/3".parse::<Shard>().is_err() && "0/0".parse::<Shard>().is_err());
    }
}
