//! What each weekday's puzzle holds, and the choice of its tricks.

use std::ops::Range;

use super::rooms::{self, Room};
use crate::Object;
use crate::daily::Trick::{self, *};
use crate::daily::rng::PuzzleRng;
use crate::daily::weekday;

/// The main tricks of each weekday, from Monday, which take turns from week to week. No trick is in two lists, so
/// any seven days in a row have seven different ones. A day's other tricks are those of earlier weekdays,
/// apart from yesterday's main one.
pub(super) const MAIN_TRICKS: [&[Trick]; 7] = [
    &[OpenWall, MadeLadder],
    &[TimedBridge, BorrowedKey],
    &[HarmlessCrab, Trapdoor],
    &[CrabStep, BorrowedPenny],
    &[MovingLadder, PocketCrab],
    &[Implosion],
    &[CrabTrap],
];
const TRICK_COUNTS: [usize; 7] = [1, 1, 2, 2, 3, 3, 4];
const CRAB_COUNTS: [usize; 7] = [1, 1, 1, 2, 2, 2, 2];
/// The lengths of solutions: Monday's is between the first two, and so on.
const STEP_LIMITS: [usize; 8] = [180, 240, 255, 270, 285, 300, 320, 450];

pub(super) struct Recipe {
    main_trick: Trick,
    easier_tricks: Vec<Trick>,
    trick_count: usize,
    /// Cages are added until it has this many crabs.
    pub crabs: usize,
    pub steps: Range<usize>,
    /// These two go through their four combinations in turn, so that a puzzle never looks like the one before.
    pub mirrored: bool,
    pub downwards: bool,
}

impl Recipe {
    pub fn of_day(day: i32) -> Self {
        let weekday = weekday(day);
        let mut easier_tricks = MAIN_TRICKS[..weekday].concat();
        easier_tricks.retain(|trick| *trick != main_trick(day - 1));
        Self {
            main_trick: main_trick(day),
            easier_tricks,
            trick_count: TRICK_COUNTS[weekday],
            crabs: CRAB_COUNTS[weekday],
            steps: STEP_LIMITS[weekday]..STEP_LIMITS[weekday + 1],
            mirrored: day.rem_euclid(4) >= 2,
            downwards: day.rem_euclid(2) == 0,
        }
    }
}

fn main_trick(day: i32) -> Trick {
    let tricks = MAIN_TRICKS[weekday(day)];
    tricks[day.div_euclid(7).rem_euclid(tricks.len() as i32) as usize]
}

/// The rooms that a puzzle cannot do without, in the order in which she meets them. `None` if the tricks that were
/// drawn do not go together.
pub(super) fn choose(recipe: &Recipe, rng: &mut PuzzleRng) -> Option<Vec<&'static Room>> {
    let mut tricks = vec![recipe.main_trick];
    while tricks.len() < recipe.trick_count {
        let fits =
            |new: &&Trick| tricks.iter().all(|old| go_together(*old, **new) && go_together(**new, *old));
        let trick = *rng.pick(recipe.easier_tricks.iter().filter(fits))?;
        tricks.insert(rng.roll(0..=tricks.len()), trick);
    }
    // With a ladder in her wand she could bridge a gap with that instead of a brick.
    let first_ladder = tricks.iter().position(|trick| has_wooden_ladder(*trick)).unwrap_or(tricks.len());
    if tricks[first_ladder..].iter().any(|trick| matches!(trick, TimedBridge | CrabStep)) {
        return None;
    }
    tricks.sort_by_key(|trick| ends_at_door(*trick));

    let mut path = Vec::new();
    let mut pattern: Option<Object> = None;
    for trick in &tricks {
        let room = rng.pick(rooms::of_trick(*trick))?;
        path.extend(room.needs.filter(|needed| pattern != Some(*needed)).map(rooms::source_of));
        path.push(room);
        pattern = room.gives.or(room.needs);
    }
    if !tricks.contains(&PocketCrab) {
        path.push(if tricks.iter().copied().any(implodes) { &rooms::DOOR_OVER_PIT } else { &rooms::DOOR });
    }
    Some(path)
}

fn go_together(one: Trick, other: Trick) -> bool {
    match (one, other) {
        _ if one == other => false,
        _ if ends_at_door(one) && ends_at_door(other) => false,
        // The pit under the door holds one crab.
        _ if implodes(one) && implodes(other) => false,
        // These are too much alike.
        (OpenWall, Trapdoor) => false,
        // The pennies that are there to be zapped could be picked up, and would make seven.
        (BorrowedPenny, MadeLadder | TimedBridge) => false,
        // The crab could be turned into a ladder instead.
        (PocketCrab, _) => !has_wooden_ladder(other),
        _ => true,
    }
}

fn has_wooden_ladder(trick: Trick) -> bool {
    matches!(trick, OpenWall | MadeLadder | HarmlessCrab | Trapdoor | MovingLadder)
}

fn ends_at_door(trick: Trick) -> bool {
    matches!(trick, BorrowedKey | BorrowedPenny | PocketCrab)
}

fn implodes(trick: Trick) -> bool {
    matches!(trick, Implosion | CrabTrap)
}
