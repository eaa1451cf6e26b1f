//! Tests that each trick is needed, and that no puzzle needs perfect timing.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::rooms::{self, Room};
use super::*;
use crate::daily::{Trick, VERSION_2_BEGINS};
use crate::rules::{Action, Transformation, World};
use crate::{Level, Object};

/// A neighbour that lets her into a room's first column at any height.
static TALL_LADDER: Room = Room::new("", &["I", "I", "I", "I", "I"], &[]);

/// The search keeps no more spells than this going at once.
const MOST_SPELLS: usize = 2;

/// Whether she is using the kind of spell that `trick` stands for.
fn uses(trick: Trick, world: &World) -> bool {
    let any = |kind: fn(&Transformation) -> bool| world.queue.iter().any(kind);
    match trick {
        Trick::OpenWall | Trick::Trapdoor => any(|it| it.old == Object::BRICK),
        Trick::MadeLadder => any(|it| it.old == Object::PENNY && it.new == Object::LADDER),
        Trick::TimedBridge => any(|it| it.old == Object::PENNY && it.new == Object::BRICK),
        Trick::BorrowedKey => any(|it| it.new == Object::KEY),
        Trick::BorrowedPenny => any(|it| it.new == Object::PENNY),
        Trick::HarmlessCrab => any(|it| it.crab.is_some()),
        Trick::CrabStep => any(|it| it.crab.is_some() && it.new == Object::BRICK),
        Trick::PocketCrab => any(|it| it.crab.is_some() && it.picked_up),
        Trick::MovingLadder => any(|it| it.old == Object::LADDER && it.picked_up),
        Trick::Implosion | Trick::CrabTrap => world.crabs.iter().any(|crab| crab.imploded_at.is_some()),
    }
}

/// Tries every key at every step, and waiting for all spells to end, but never enters a world that is `forbidden`.
/// A door in the wand counts as a win, since a whole level has bricks to project it on.
fn can_win(start: World, forbidden: impl Fn(&World) -> bool) -> bool {
    let across = [Keys::NONE, Keys::LEFT, Keys::RIGHT];
    let arrows = across.into_iter().flat_map(|x| [Keys::NONE, Keys::UP, Keys::DOWN].map(|y| (x | y, 1)));
    let moves: Vec<_> = arrows.chain([(Keys::SCAN, 1), (Keys::PROJECT, 1), (Keys::NONE, 47)]).collect();
    let (mut seen, mut open) = (FxHashSet::default(), VecDeque::from([(start, 0)]));
    while let Some((from, step)) = open.pop_front() {
        for &(keys, steps) in moves.iter().filter(|(_, steps)| *steps == 1 || !from.queue.is_empty()) {
            let mut world = from.clone();
            let goes_on = (step..step + steps).all(|step| {
                world.step_unwatched(step, keys);
                !world.fairy.dead && world.queue.len() <= MOST_SPELLS && !forbidden(&world)
            });
            if goes_on
                && (world.fairy.level_done
                    || world.wand.pattern == Some(Object::DOOR) && world.fairy.keys > 0)
            {
                return true;
            }
            if goes_on && seen.insert(outline(&world)) {
                open.push_back((world, step + steps));
            }
        }
    }
    false
}

/// What tells one position from another. The ages of spells, her pose and the crabs' headings are left out, which
/// keeps the search small. It meets each position first by the quickest way, when the spells have longest to run.
fn outline(world: &World) -> u64 {
    let fairy = &world.fairy;
    let spells: Vec<_> = world.queue.iter().map(|spell| (spell.at, spell.new, spell.picked_up)).collect();
    let busy =
        Some(fairy.action).filter(|it| matches!(it, Action::Fall | Action::Fire(_) | Action::Finish(_)));
    let crabs = world.crabs.each_ref().map(|crab| crab.body.at);
    let her = (fairy.body.at, fairy.heading_side(), busy);
    let pattern = world.wand.pattern.map(|it| it.crab_kind().unwrap_or(it));
    FxBuildHasher.hash_one((her, pattern, world.grid.digest(), spells, crabs))
}

/// Her at the entrance of `room`, with all that the door needs unless the trick is to borrow it.
fn at_entrance(trick: Trick, room: &'static Room, pattern: Object) -> World {
    let shelf = room.needs.filter(|it| matches!(*it, Object::LADDER | Object::KEY)).map(rooms::source_of);
    let door = match trick {
        Trick::PocketCrab => None,
        Trick::Implosion | Trick::CrabTrap => Some(&rooms::DOOR_OVER_PIT),
        _ => Some(&rooms::DOOR),
    };
    // Of the tricks that need a shelf, only these two would gain from what is on it.
    let shelf = shelf.filter(|_| matches!(trick, Trick::MadeLadder | Trick::BorrowedKey));
    let path = [shelf, Some(&TALL_LADDER), Some(room), door].into_iter().flatten().collect();
    let mut world = World::at_level(0, &layout::side_by_side(path), 1);
    world.wand.pattern = Some(pattern);
    world.fairy.pennies = if trick == Trick::BorrowedPenny { 5 } else { 7 };
    world.fairy.keys = u8::from(trick != Trick::BorrowedKey);
    // The life coin would appear in the top left corner.
    world.coin_given = true;
    world
}

#[test]
fn no_room_can_be_passed_without_its_trick() {
    for trick in recipe::MAIN_TRICKS.concat() {
        // These three never come after a wooden ladder.
        let no_ladder = matches!(trick, Trick::TimedBridge | Trick::CrabStep | Trick::PocketCrab);
        let patterns = [Object::BRICK, Object::PENNY, Object::LADDER];
        for room in rooms::of_trick(trick) {
            let intended = at_entrance(trick, room, room.needs.unwrap_or(Object::PENNY));
            assert!(
                can_win(intended.clone(), |world| world.wand.pattern != intended.wand.pattern),
                "the search misses the way through {room:?}"
            );
            for pattern in patterns.into_iter().filter(|it| *it != Object::LADDER || !no_ladder) {
                let start = at_entrance(trick, room, pattern);
                assert!(!can_win(start, |world| uses(trick, world)), "{pattern:?} gets through {room:?}");
            }
        }
    }
}

#[test]
fn each_trick_of_a_puzzle_is_used_by_its_solution() {
    for puzzle in (VERSION_2_BEGINS..VERSION_2_BEGINS + 100).map(|day| puzzle(day).unwrap()) {
        let mut world = World::at_level(0, &puzzle.level, puzzle.seed);
        let mut unused = puzzle.tricks.clone();
        for (step, keys) in (0..).zip(&puzzle.solution.keys) {
            world.step_unwatched(step, *keys);
            unused.retain(|trick| !uses(*trick, &world));
        }
        assert_eq!(unused, [], "day {}", puzzle.day);
    }
}

#[test]
fn a_player_who_hesitates_wins_with_any_seed() {
    for day in VERSION_2_BEGINS..VERSION_2_BEGINS + 365 {
        let (design, _) = design(day).unwrap();
        let wins = |hesitation: &usize| walkthrough::play(&design, *hesitation as u32, *hesitation).is_some();
        assert!([3, 7, 11, 15].iter().all(wins), "day {day}");
    }
}

#[test]
fn drawings_are_rectangles_that_fit_the_screen() {
    let tricks = recipe::MAIN_TRICKS.concat().into_iter().flat_map(rooms::of_trick);
    for room in tricks.chain(&scenery::SCENERY).chain(&scenery::YARDS) {
        assert!(room.rows.iter().all(|row| row.len() == room.width()), "{room:?}");
        assert!(room.height() < Level::ROWS, "{room:?}");
    }
}
