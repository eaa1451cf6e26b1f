//! Finds the keys that finish a level, by playing it on the real rules.
//! `docs/contributing/solver.md` explains the method.
//!
//! | Module | What it holds |
//! |---|---|
//! | `simulation`, `moves` | A level being played step by step, and moves of several steps |
//! | `settled`, `heuristic` | What lasts of a position, and the estimate of the steps that remain from it |
//! | `archive`, `round` | The positions that are kept, and how one round of the search evaluates and sorts them |
//! | `novelty` | A breadth-first search for small levels |
//! | `search` | The main loop: rounds of random rollouts from the archive |
//! | `shorten` | The removal of needless steps from a solution |
//! | `seeds` | The check of which random seeds a level can be won with |

mod archive;
mod heuristic;
mod moves;
mod novelty;
mod random;
mod round;
mod search;
mod seeds;
mod settled;
mod shorten;
mod simulation;
#[cfg(test)]
mod tests;

use crate::Level;
use crate::rules::{Keys, World};
pub(crate) use moves::{Heading, MacroMove, Playable};
pub(crate) use random::SearchRng;
use search::SolverRun;
pub use seeds::SeedCoverage;
use simulation::Simulation;
pub(crate) use simulation::{StepInput, is_casting};

/// A search that is ready to run. The same search gives the same answer on every machine.
#[derive(Clone, Debug)]
pub struct Solver {
    start: Simulation,
    budget: u64,
    polish: u64,
    uses_wand: bool,
    variation: u64,
}

/// How far a search has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchStatus {
    /// The steps of play that have been tried.
    pub searched: u64,
    /// The most pennies that any attempt has collected, not counting temporary ones made with the wand.
    pub pennies: u8,
    /// Whether that attempt had also collected a real key.
    pub key: bool,
    /// The steps of the shortest solution so far.
    pub shortest: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The keys to hold in each step, for [`World::step_unwatched`]. The last step ends the level.
    pub keys: Vec<Keys>,
    /// The steps of play that were tried up to the first solution.
    pub searched: u64,
    /// How many implosions it has. On a slow PC the original takes longer than a step to draw one while its timers
    /// run on, so only a solution with none is sure to work there as it is.
    pub implosions: u32,
    /// The world after the last step.
    pub world: World,
}

/// The search ended without a solution. That does not show that there is none.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no way through was found in {} steps of search", progress.searched)]
#[non_exhaustive]
pub struct GaveUp {
    pub progress: SearchStatus,
}

impl Solver {
    pub const DEFAULT_BUDGET: u64 = 30_000_000;

    /// For `tiles` as level `number`, counted from 0, of a new game whose first step begins with `seed`.
    pub fn for_level(number: u8, tiles: &Level, seed: u32) -> Self {
        Self::new(World::at_level(number, tiles, seed))
    }

    /// For a world at any point of a level. The search's clock starts at 0, so running timers must be negative.
    pub fn new(world: World) -> Self {
        let start = Simulation::new(world);
        Self { start, budget: Self::DEFAULT_BUDGET, polish: 0, uses_wand: true, variation: 0 }
    }

    /// Gives up once this many steps of play have been tried.
    pub fn budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    /// Once there is a solution, tries this many more steps for a shorter one. By default it tries none.
    pub fn polish(self, polish: u64) -> Self {
        Self { polish, ..self }
    }

    /// Looks only for solutions in which the wand is never raised.
    pub fn without_wand(self) -> Self {
        Self { uses_wand: false, ..self }
    }

    /// Makes other random choices, which lead to another solution.
    pub fn variation(self, variation: u64) -> Self {
        Self { variation, ..self }
    }

    /// Whether holding these keys, one set a step, finishes the level.
    pub fn is_solved_by(&self, keys: &[Keys]) -> bool {
        self.start.clone().wins_with(keys)
    }

    pub fn solve(&self) -> Result<Solution, GaveUp> {
        self.solve_with(|_| {})
    }

    /// Like [`Solver::solve`], and calls `report` every 50,000 steps of search and for each shorter solution.
    pub fn solve_with(&self, mut report: impl FnMut(SearchStatus)) -> Result<Solution, GaveUp> {
        let mut search = SolverRun::new(self, &mut report);
        let first = search.find(&self.start, self.budget).ok_or(GaveUp { progress: search.progress })?;
        let searched = search.progress.searched;
        let mut sim = self.start.clone();
        let keys = sim.perform(&search.polish(&self.start, first, self.polish));
        Ok(Solution { keys, searched, implosions: sim.implosions, world: sim.world })
    }
}
