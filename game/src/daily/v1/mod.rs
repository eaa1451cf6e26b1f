//! Version 1 of the daily puzzle: a mirrored building with the key walled in.
//!
//! It accepts the first design that the solver finishes, so its choice depends on the solver. The days on which it
//! was in use are therefore read from `archive.txt`, and only earlier ones are still designed.

mod archive;
mod building;
mod furnish;
mod hint;
#[cfg(test)]
mod tests;

use super::rng::PuzzleRng;
use super::{Puzzle, Trick, seed_of, weekday};
use crate::solver::{Solution, Solver};
use crate::{Level, Object};
use building::Building;

/// How many designs are tried for one day. It is far more than any day needs.
const MAX_DESIGNS: u32 = 5000;
/// A design that the solver does not get through in this many steps is dropped.
const BUDGET: u64 = 500_000;
const POLISH: u64 = 500_000;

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

pub(super) fn puzzle(day: i32) -> Option<Puzzle> {
    if let Some((level, keys)) = archive::find(day) {
        let solution = super::solution(&level, seed_of(day), keys)?;
        return with_hint(day, level, solution);
    }
    let mut rng = PuzzleRng::new(seed_of(day));
    let mut designs = (0..MAX_DESIGNS).filter_map(|_| design(day, RECIPES[weekday(day)], &mut rng));
    designs.find_map(|level| {
        let solver = Solver::for_level(0, &level, seed_of(day)).budget(BUDGET).polish(POLISH);
        with_hint(day, level, solver.solve().ok().filter(|solution| solution.implosions == 0)?)
    })
}

fn with_hint(day: i32, level: Level, solution: Solution) -> Option<Puzzle> {
    let hint = hint::write(&level, seed_of(day), &solution.keys)?;
    Some(Puzzle::new(day, 1, (level, solution), vec![Trick::OpenWall], hint))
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
