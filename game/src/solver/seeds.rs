//! Finds out with which random seeds a level can be won.
//!
//! All that the rules take from the seed is the crabs' coin flips, and there are only [`Random::FLIP_SEQUENCES`]
//! sequences of those. A level is proven for every seed once each sequence has a solution that wins with it.

use rustc_hash::FxHashMap;

use super::search::SolverRun;
use super::simulation::Simulation;
use super::{SearchStatus, Solver};
use crate::rules::{Keys, Random};

/// With another seed a crab often takes the same path, only later. So before a new search, each known solution is
/// tried after a wait of up to this many steps.
const LONGEST_DELAY: usize = 24;
/// The beam width: how many different positions are followed at once when one solution is played with many seeds.
/// The seeds that lead to rarer positions count as not won.
const MAX_GROUPS: usize = 256;
const MAX_WAYS: usize = 300;
/// If this many solutions win with under half of the seeds, a proof is out of reach and the check stops.
const SAMPLE: usize = 20;

/// What is known about a level over all seeds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeedCoverage {
    /// For how many of the [`Random::FLIP_SEQUENCES`] a way is known.
    pub won: u32,
    /// How many seeds got a way of their own, since no earlier way won with them.
    pub ways: usize,
    /// A seed for which the search gave up.
    pub gave_up_on: Option<u32>,
    /// The steps of play that have been tried.
    pub searched: u64,
}

impl SeedCoverage {
    /// Whether there is a way for every seed.
    pub fn is_proof(&self) -> bool {
        self.won == Random::FLIP_SEQUENCES
    }

    /// The share of all seeds for which a way is known, from 0 to 1.
    pub fn share(&self) -> f64 {
        f64::from(self.won) / f64::from(Random::FLIP_SEQUENCES)
    }
}

impl Solver {
    /// Looks for a way for every seed, starting from a `known` one. It stops at the first seed on which it has
    /// spent its whole budget, and begins no new seed once it has spent half of that in all.
    pub fn check_seeds(&self, known: &[Keys], mut report: impl FnMut(SeedCoverage)) -> SeedCoverage {
        let mut coverage = SeedCoverage::default();
        let mut open: Vec<u32> = (0..Random::FLIP_SEQUENCES).collect();
        let mut ways = vec![known.to_vec()];
        while let Some(way) = ways.last() {
            let mut is_won = vec![false; Random::FLIP_SEQUENCES as usize];
            for seed in winning_seeds(&self.start, way, &open, &mut coverage.searched) {
                is_won[seed as usize] = true;
            }
            open.retain(|&seed| !is_won[seed as usize]);
            (coverage.won, coverage.ways) = (Random::FLIP_SEQUENCES - open.len() as u32, ways.len());
            report(coverage);

            let is_hopeless = ways.len() >= SAMPLE && coverage.share() < 0.5 || ways.len() == MAX_WAYS;
            if open.is_empty() || is_hopeless || coverage.searched >= self.budget / 2 {
                break;
            }
            let seed = open[0];
            let Some(way) = self.way_for(seed, &ways, &mut coverage, &mut report) else {
                coverage.gave_up_on = Some(seed);
                break;
            };
            open.remove(0);
            ways.push(way);
        }
        coverage
    }

    fn way_for(
        &self,
        seed: u32,
        ways: &[Vec<Keys>],
        coverage: &mut SeedCoverage,
        report: &mut impl FnMut(SeedCoverage),
    ) -> Option<Vec<Keys>> {
        let mut start = self.start.clone();
        start.world.random.seed = seed;
        for (delay, way) in (1..=LONGEST_DELAY).flat_map(|delay| ways.iter().map(move |way| (delay, way))) {
            let (mut sim, keys) = (start.clone(), [&vec![Keys::NONE; delay][..], way].concat());
            let wins = sim.wins_with(&keys);
            coverage.searched += u64::from(sim.steps);
            if wins {
                return Some(keys);
            }
        }
        let before = *coverage;
        let mut report =
            |it: SearchStatus| report(SeedCoverage { searched: before.searched + it.searched, ..before });
        let mut search = SolverRun::new(self, &mut report);
        let inputs = search.find(&start, self.budget);
        coverage.searched += search.progress.searched;
        Some(start.perform(&inputs?))
    }
}

/// Seeds with which the same keys have led to the same position.
struct SeedGroup {
    sim: Simulation,
    /// Each seed, with the state that its generator has reached.
    seeds: Vec<(u32, Random)>,
}

/// Those of `seeds` with which holding `keys` wins. Each step is played only once for all the seeds that are in the
/// same position and give the same coin flips in it.
fn winning_seeds(start: &Simulation, keys: &[Keys], seeds: &[u32], searched: &mut u64) -> Vec<u32> {
    let seeds = seeds.iter().map(|&seed| (seed, Random { seed })).collect();
    let (mut groups, mut winners) = (vec![SeedGroup { sim: start.clone(), seeds }], Vec::new());
    for &keys in keys {
        let (mut next, mut places) = (Vec::<SeedGroup>::new(), FxHashMap::<u64, usize>::default());
        for mut group in groups {
            while let Some(SeedGroup { sim, seeds }) = group.step_some(keys) {
                *searched += 1;
                if sim.is_won() {
                    winners.extend(seeds.iter().map(|(seed, _)| seed));
                } else if !sim.is_lost() {
                    let place = *places.entry(sim.world.search_key(sim.steps)).or_insert(next.len());
                    match next.get_mut(place).filter(|twin| twin.sim.world == sim.world) {
                        Some(twin) => twin.seeds.extend(seeds),
                        None => next.push(SeedGroup { sim, seeds }),
                    }
                }
            }
        }
        if next.len() > MAX_GROUPS {
            next.sort_by_key(|group| std::cmp::Reverse(group.seeds.len()));
            next.truncate(MAX_GROUPS);
        }
        groups = next;
    }
    winners
}

impl SeedGroup {
    /// Plays a step with the first seed, and splits off the group of all seeds that give the same flips in it.
    fn step_some(&mut self, keys: Keys) -> Option<SeedGroup> {
        let (mut sim, mut random) = (self.sim.clone(), self.seeds.first()?.1);
        sim.world.random = random;
        sim.press(keys);
        let flips: Vec<bool> =
            std::iter::from_fn(|| (random != sim.world.random).then(|| random.flip())).collect();
        // Positions are compared without their seeds.
        sim.world.random.seed = 0;
        if flips.is_empty() {
            return Some(SeedGroup { sim, seeds: std::mem::take(&mut self.seeds) });
        }
        let mut seeds = Vec::new();
        self.seeds.retain(|&(seed, mut random)| {
            let is_alike = flips.iter().all(|&flip| flip == random.flip());
            seeds.extend(is_alike.then_some((seed, random)));
            !is_alike
        });
        Some(SeedGroup { sim, seeds })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::tests::{VAULT, level};

    #[test]
    fn playing_seeds_in_groups_agrees_with_playing_each_alone() {
        let solver = |seed| Solver::for_level(0, &level(VAULT), seed);
        let keys = solver(3).solve().unwrap().keys;
        let seeds: Vec<u32> = (0..2000).collect();
        let mut together = winning_seeds(&solver(0).start, &keys, &seeds, &mut 0);
        together.sort_unstable();
        // The higher bits of a seed make no difference.
        let wins = |seed: &u32| solver(seed + (seed << 20)).is_solved_by(&keys);
        assert_eq!(together, seeds.into_iter().filter(wins).collect::<Vec<_>>());
        assert!((1..2000).contains(&together.len()));
    }
}
