//! A puzzle for each day, made from the date alone. `docs/guide/daily.md` explains the method.
//!
//! A day's level must never change. To make other puzzles, add a version that begins on a day still to come, and
//! leave the earlier ones as they are. The tests pin each version's levels by hash.

mod hint;
mod rng;
mod spells;
#[cfg(test)]
mod tests;
mod trick;
mod v1;
mod v2;

use crate::Level;
use crate::level_file::LevelSet;
use crate::rules::{HALL_OF_DOORS, Keys, World};
use crate::solver::Solution;
pub use trick::Trick;

/// The first day with a puzzle that can never change: the 1st of December 2026.
pub const FIRST_DAY: i32 = 20_788;
/// The 30th of December 2026.
const VERSION_2_BEGINS: i32 = 20_817;
/// Day 0, the first of January 1970, was a Thursday.
const FIRST_WEEKDAY: i32 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Puzzle {
    /// Counted from the first of January 1970.
    pub day: i32,
    /// The version of the generator that made it.
    pub version: u32,
    /// From 1 on Monday to 7 on Sunday.
    pub difficulty: u8,
    /// What the player has to find out, in the order of the solution.
    pub tricks: Vec<Trick>,
    pub level: Level,
    /// The game's random seed as the solution's first step begins.
    pub seed: u32,
    pub solution: Solution,
    /// In ASCII, and short enough for the game's hint page. From version 2 on it has a line for each trick.
    pub hint: String,
}

impl Puzzle {
    /// `day` counts from the first of January 1970.
    pub fn of_day(day: i32) -> Option<Puzzle> {
        if day < VERSION_2_BEGINS { v1::puzzle(day) } else { v2::puzzle(day) }
    }

    fn new(day: i32, version: u32, solved: (Level, Solution), tricks: Vec<Trick>, hint: String) -> Puzzle {
        let (level, solution) = solved;
        Puzzle {
            day,
            version,
            difficulty: difficulty(day),
            tricks,
            level,
            seed: seed_of(day),
            solution,
            hint,
        }
    }

    /// A game in which every level is this one, for the original, which cannot end after one level.
    pub fn level_set(&self) -> LevelSet {
        std::iter::repeat_n(self.level.clone(), HALL_OF_DOORS.into()).collect()
    }
}

/// How hard the puzzle of `day` is: from 1 on Monday to 7 on Sunday.
pub fn difficulty(day: i32) -> u8 {
    weekday(day) as u8 + 1
}

/// From 0 on Monday.
fn weekday(day: i32) -> usize {
    (day.rem_euclid(7) + FIRST_WEEKDAY) as usize % 7
}

fn seed_of(day: i32) -> u32 {
    crc32fast::hash(&day.to_le_bytes())
}

/// Plays `keys`, and returns them as a solution if they win.
fn solution(level: &Level, seed: u32, keys: Vec<Keys>) -> Option<Solution> {
    let mut world = World::at_level(0, level, seed);
    (0..).zip(&keys).for_each(|(step, keys)| world.step_unwatched(step, *keys));
    let implosions = spells::cast_in(level, seed, &keys).iter().filter(|spell| spell.implodes).count() as u32;
    (world.fairy.level_done && !world.fairy.dead).then_some(Solution { keys, searched: 0, implosions, world })
}
