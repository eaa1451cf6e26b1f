//! Finds a way through a level by playing it on the real rules. `docs/solver.md` explains the method.

mod archive;
mod dice;
mod estimate;
mod moves;
mod play;
mod search;
mod shorten;
mod stage;
#[cfg(test)]
mod tests;

use crate::Level;
use crate::rules::{Keys, Settings, World};
use play::Play;
use search::Search;

/// The longest solution that is looked for: about a quarter of an hour of play.
const MAX_STEPS: u32 = 8000;

/// A search, ready to run. The same one gives the same answer on every machine.
#[derive(Clone, Debug)]
pub struct Solver {
    start: Play,
    opening: Vec<Keys>,
    budget: u64,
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
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The keys to hold in each step, for [`World::step_unwatched`]. The last step ends the level.
    pub keys: Vec<Keys>,
    /// The steps of play that it took to find, before it was shortened.
    pub searched: u64,
}

/// The search ended without a solution. That does not show that there is none.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no way through was found in {} steps of search", progress.searched)]
#[non_exhaustive]
pub struct GaveUp {
    pub progress: Progress,
    /// The keys of the attempt that collected most.
    pub keys: Vec<Keys>,
}

impl Solver {
    pub const DEFAULT_BUDGET: u64 = 500_000_000;

    /// For `tiles` as level `number`, counted from 0, of a new game whose first step begins with `seed`.
    pub fn for_level(number: u8, tiles: &Level, seed: u32) -> Self {
        let mut world = World::new(Settings::default(), seed);
        world.start_level(number, tiles);
        Self::new(world)
    }

    /// For a world whose level has just been started.
    pub fn new(world: World) -> Self {
        Self { start: Play::new(world), opening: Vec::new(), budget: Self::DEFAULT_BUDGET }
    }

    /// Gives up once this many steps of play have been tried.
    pub fn budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    /// Plays these keys first, one set a step, and searches on from there.
    pub fn opening(self, opening: Vec<Keys>) -> Self {
        Self { opening, ..self }
    }

    pub fn solve(&self) -> Result<Solution, GaveUp> {
        self.solve_with(|_| {})
    }

    /// Calls `report` now and then.
    pub fn solve_with(&self, mut report: impl FnMut(Progress)) -> Result<Solution, GaveUp> {
        let mut start = self.start.clone();
        let mut keys = start.follow(&self.opening);
        let mut search = Search::new(&start);
        let found = search.run(self.budget, &mut report);
        let progress = search.progress();
        match found {
            Some(inputs) => {
                keys.extend(start.held_keys(&shorten::shorten(&start, inputs)));
                Ok(Solution { keys, searched: progress.searched })
            }
            None => {
                keys.extend(start.held_keys(&search.best_attempt()));
                Err(GaveUp { progress, keys })
            }
        }
    }
}
