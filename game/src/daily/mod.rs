//! A puzzle for each day, made from the date alone. `docs/guide/levels.md` explains the method.

mod building;
mod furnish;
mod hint;
#[cfg(test)]
mod tests;

use crate::level_file::LevelSet;
use crate::rules::{HALL_OF_DOORS, Random};
use crate::solver::{Solution, Solver};
use crate::{Level, Object};
use building::Building;

/// How many designs are tried for one day. It is far more than any day needs.
const MAX_DESIGNS: u32 = 5000;
/// A design that the solver does not get through in this many steps is dropped.
const BUDGET: u64 = 500_000;
const POLISH: u64 = 500_000;
/// Day 0, the first of January 1970, was a Thursday.
const FIRST_WEEKDAY: i32 = 3;

/// What a weekday's puzzle holds.
#[derive(Clone, Copy)]
struct Recipe {
    crabs: usize,
    /// How thick the walls around the key are.
    key_walls: usize,
    /// Mirrored pairs of walled-in pennies.
    vaults: usize,
    /// Mirrored pairs of bricks that block a walkway.
    barriers: usize,
    /// Whether all ladders but one pair are of iron, and so cannot be scanned.
    iron_ladders: bool,
}

/// From Monday to Sunday.
const RECIPES: [Recipe; 7] = [
    Recipe { crabs: 1, key_walls: 1, vaults: 0, barriers: 0, iron_ladders: false },
    Recipe { crabs: 1, key_walls: 1, vaults: 1, barriers: 0, iron_ladders: false },
    Recipe { crabs: 2, key_walls: 1, vaults: 1, barriers: 1, iron_ladders: false },
    Recipe { crabs: 2, key_walls: 2, vaults: 1, barriers: 1, iron_ladders: true },
    Recipe { crabs: 2, key_walls: 2, vaults: 2, barriers: 1, iron_ladders: true },
    Recipe { crabs: 3, key_walls: 2, vaults: 2, barriers: 2, iron_ladders: true },
    Recipe { crabs: 3, key_walls: 2, vaults: 3, barriers: 2, iron_ladders: true },
];

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Puzzle {
    pub level: Level,
    /// The game's random seed as the solution's first step begins.
    pub seed: u32,
    pub solution: Solution,
    /// Three short lines.
    pub hint: String,
}

impl Puzzle {
    /// `day` counts from the first of January 1970.
    pub fn of_day(day: i32) -> Option<Puzzle> {
        let recipe = RECIPES[(day.rem_euclid(7) + FIRST_WEEKDAY) as usize % 7];
        let seed = crc32fast::hash(&day.to_le_bytes());
        let mut rng = PuzzleRng(Random { seed });
        let mut designs = (0..MAX_DESIGNS).filter_map(|_| design(day, recipe, &mut rng));
        designs.find_map(|level| {
            let solution = Solver::for_level(0, &level, seed).budget(BUDGET).polish(POLISH).solve().ok()?;
            let hint = hint::write(&level, seed, &solution.keys)?;
            // On a slow PC an implosion takes extra ticks, after which the keys would no longer fit.
            (solution.implosions == 0).then_some(Puzzle { level, seed, solution, hint })
        })
    }

    /// A game in which every level is this one, so that finishing it leads to another try.
    pub fn level_set(&self) -> LevelSet {
        std::iter::repeat_n(self.level.clone(), HALL_OF_DOORS.into()).collect()
    }
}

fn design(day: i32, recipe: Recipe, rng: &mut PuzzleRng) -> Option<Level> {
    let level = furnish::furnish(Building::raise(day, recipe, rng)?, recipe, rng)?;
    needs_wand(&level).then_some(level)
}

/// Whether walls part the fairy from every key. Nothing but the wand ever moves a wall.
fn needs_wand(level: &Level) -> bool {
    let mut unseen = level.clone();
    let mut open: Vec<_> =
        level.tiles().filter(|tile| tile.2 == Object::FAIRY).map(|tile| (tile.0, tile.1)).collect();
    while let Some((column, row)) = open.pop() {
        if column < Level::COLUMNS && row < Level::ROWS && !unseen.tile(column, row).is_wall() {
            if unseen.tile(column, row) == Object::KEY {
                return false;
            }
            unseen.set_tile(column, row, Object::BRICK);
            let near = |at: usize| [at.wrapping_sub(1), at, at + 1];
            // Diagonals count, since she rounds corners.
            open.extend(near(column).into_iter().flat_map(|column| near(row).map(|row| (column, row))));
        }
    }
    true
}

/// Random choices from the game's own generator. That can never change, so neither can a day's puzzle.
struct PuzzleRng(Random);

impl PuzzleRng {
    fn roll(&mut self, range: std::ops::RangeInclusive<usize>) -> usize {
        range.start() + usize::from(self.0.below((range.end() - range.start() + 1) as u16))
    }

    fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        let last = choices.len().checked_sub(1)?;
        Some(choices.swap_remove(self.roll(0..=last)))
    }
}
