//! Finds a way through a level by playing it on the real rules. `docs/guide/solver.md` explains the method.

mod archive;
mod dice;
mod estimate;
mod moves;
mod play;
mod round;
mod search;
mod shorten;
mod stage;
mod survey;
mod sweep;
#[cfg(test)]
mod tests;

use crate::Level;
use crate::rules::{Keys, Settings, World};
use dice::Dice;
use play::Play;
use search::Search;
pub use survey::Survey;

/// A search, ready to run. The same one gives the same answer on every machine.
#[derive(Clone, Debug)]
pub struct Solver {
    start: Play,
    budget: u64,
    polish: u64,
    uses_wand: bool,
    variation: u64,
}

/// How far a search has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The steps of play that have been tried.
    pub searched: u64,
    /// The pennies that were hers to keep, in the attempt that collected most.
    pub pennies: u8,
    /// Whether she had a key to keep in that attempt.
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
    /// As the last step leaves it.
    pub world: World,
}

/// The search ended without a solution. That does not show that there is none.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no way through was found in {} steps of search", progress.searched)]
#[non_exhaustive]
pub struct GaveUp {
    pub progress: Progress,
}

impl Solver {
    pub const DEFAULT_BUDGET: u64 = 30_000_000;

    /// For `tiles` as level `number`, counted from 0, of a new game whose first step begins with `seed`.
    pub fn for_level(number: u8, tiles: &Level, seed: u32) -> Self {
        let mut world = World::new(Settings::default(), seed);
        world.start_level(number, tiles);
        Self::new(world)
    }

    /// For a world at any point of a level. Its clock is taken to stand at 0, so timers count from before that.
    pub fn new(world: World) -> Self {
        Self {
            start: Play::new(world),
            budget: Self::DEFAULT_BUDGET,
            polish: 0,
            uses_wand: true,
            variation: 0,
        }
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

    /// Calls `report` now and then.
    pub fn solve_with(&self, mut report: impl FnMut(Progress)) -> Result<Solution, GaveUp> {
        let mut search = Search::new(self.uses_wand, Dice(self.variation), &mut report);
        let first = search.find(&self.start, self.budget).ok_or(GaveUp { progress: search.progress() })?;
        let searched = search.progress().searched;
        let mut play = self.start.clone();
        let keys = play.perform(&search.polish(&self.start, first, self.polish));
        Ok(Solution { keys, searched, implosions: play.implosions, world: play.world })
    }
}
