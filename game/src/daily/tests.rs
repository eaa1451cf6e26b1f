//! Tests that daily puzzles are valid, solvable, and need the wand.

use super::*;
use crate::level_file::check;
use crate::rules::{Settings, World};

/// The 21st of December 2026.
const MONDAY: i32 = 20_808;

fn week() -> Vec<Puzzle> {
    (MONDAY..MONDAY + 7).map(|day| Puzzle::of_day(day).unwrap()).collect()
}

#[test]
fn a_week_of_puzzles_is_sound_solved_and_ever_harder() {
    let mut weights = Vec::new();
    for Puzzle { level, seed, solution, hint } in week() {
        assert_eq!(check(1, &level), []);
        let mut world = World::new(Settings::default(), seed);
        world.start_level(0, &level);
        (0..).zip(&solution.keys).for_each(|(step, keys)| world.step_unwatched(step, *keys));
        assert!(world.fairy.level_done && !world.fairy.dead);
        assert!(hint.lines().count() == 3 && hint.lines().all(|line| line.len() <= 37), "{hint}");
        assert!(Solver::for_level(0, &level, seed).without_wand().budget(50_000).solve().is_err());
        let count = |object| level.tiles().filter(|tile| tile.2 == object).count();
        weights.push((count(Object::CRAB), count(Object::IRON_WALL)));
    }
    assert!(weights.iter().map(|weight| weight.0).is_sorted() && weights[0].1 < weights[6].1, "{weights:?}");
}

#[test]
fn a_gap_at_a_corner_is_a_way_to_the_key() {
    let mut level = Level::empty();
    level.set_tile(9, 8, Object::FAIRY);
    level.set_tile(0, 8, Object::KEY);
    level.set_tile(1, 8, Object::BRICK);
    level.set_tile(0, 7, Object::IRON_WALL);
    assert!(!needs_wand(&level));
    level.set_tile(1, 7, Object::BRICK);
    assert!(needs_wand(&level));
}
