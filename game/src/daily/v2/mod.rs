//! Version 2 of the daily puzzle: one path of rooms, each trick in a room that cannot be passed without it.
//!
//! | Module | Job |
//! |---|---|
//! | `rooms`, `scenery` | The drawings of the rooms, each with the moves that lead through it |
//! | `recipe` | Chooses a day's tricks, and lists the rooms that they need |
//! | `layout` | Fits the rooms into storeys, and puts in the pennies and the key |
//! | `walkthrough` | Plays the rooms' moves on the rules, which gives the solution |
//!
//! Any change to a drawing, to the order of a list or to the moves changes past days' levels.

mod layout;
mod recipe;
mod rooms;
mod scenery;
#[cfg(test)]
mod tests;
mod walkthrough;

use super::rng::PuzzleRng;
use super::spells::{self, Projection};
use super::{Puzzle, hint, seed_of, solution};
use crate::rules::Keys;
use layout::Design;
use recipe::Recipe;

/// How many choices of tricks are tried for one day, and how many layouts for each. No day comes near the first.
const MAX_CHOICES: u32 = 1000;
const LAYOUTS_PER_CHOICE: u32 = 500;

pub(super) fn puzzle(day: i32) -> Option<Puzzle> {
    let (Design { level, .. }, keys) = design(day)?;
    let spells = spells::cast_in(&level, seed_of(day), &keys);
    let mut tricks: Vec<_> = spells.iter().filter_map(Projection::trick).collect();
    tricks.dedup();
    let solution = solution(&level, seed_of(day), keys)?;
    Some(Puzzle::new(day, 2, (level, solution), tricks, hint::write(&spells)?))
}

/// The first design that fits the screen, and whose solution wins and is as long as the weekday calls for.
fn design(day: i32) -> Option<(Design, Vec<Keys>)> {
    let recipe = Recipe::of_day(day);
    let mut rng = PuzzleRng::new(seed_of(day));
    (0..MAX_CHOICES).find_map(|_| {
        let rooms = recipe::choose(&recipe, &mut rng)?;
        (0..LAYOUTS_PER_CHOICE).find_map(|_| {
            let design = layout::lay_out(&rooms, &recipe, &mut rng)?;
            let keys = walkthrough::play(&design, seed_of(day), 0)?;
            recipe.steps.contains(&keys.len()).then_some((design, keys))
        })
    })
}
