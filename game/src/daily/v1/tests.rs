//! Tests of version 1's design.

use super::*;

#[test]
fn the_archive_holds_designs_of_this_generator() {
    for day in crate::daily::FIRST_DAY..crate::daily::VERSION_2_BEGINS {
        let (level, _) = archive::find(day).unwrap();
        let mut rng = PuzzleRng::new(seed_of(day));
        let mut designs = (0..MAX_DESIGNS).filter_map(|_| design(day, RECIPES[weekday(day)], &mut rng));
        assert!(designs.any(|design| design == level), "day {day}");
    }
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
