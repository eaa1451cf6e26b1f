//! Tests of what every puzzle promises, and that none has changed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use super::*;
use crate::level_file::check;
use crate::solver::Solver;

static DECEMBER: LazyLock<Vec<Puzzle>> = LazyLock::new(|| puzzles(FIRST_DAY..VERSION_2_BEGINS));
static TWO_YEARS: LazyLock<Vec<Puzzle>> = LazyLock::new(|| puzzles(VERSION_2_BEGINS..VERSION_2_BEGINS + 730));

fn puzzles(days: Range<i32>) -> Vec<Puzzle> {
    days.map(|day| Puzzle::of_day(day).unwrap()).collect()
}

fn hash_of_levels(puzzles: &[Puzzle]) -> u32 {
    crc32fast::hash(&puzzles.iter().flat_map(|puzzle| *puzzle.level.as_bytes()).collect::<Vec<_>>())
}

#[test]
fn no_days_level_has_changed() {
    assert_eq!(hash_of_levels(&DECEMBER), 226_281_684);
    assert_eq!(hash_of_levels(&TWO_YEARS), 2_853_474_324);
}

#[test]
fn version_2_begins_on_its_day() {
    let days = puzzles(VERSION_2_BEGINS - 1..VERSION_2_BEGINS + 1);
    assert_eq!(days.iter().map(|it| (it.version, it.difficulty)).collect::<Vec<_>>(), [(1, 2), (2, 3)]);
    assert_eq!(
        days[0].hint,
        "After 5 pennies, go for the key.\nScan a ladder, and zap the brick\nat row 4, column 9.\n"
    );
}

#[test]
fn every_puzzle_is_sound_and_solved_and_has_a_hint_that_fits() {
    let far_off = puzzles(i32::MAX - 7..i32::MAX);
    for Puzzle { day, level, seed, solution, hint, .. } in [&DECEMBER[..], &TWO_YEARS, &far_off].concat() {
        assert_eq!(check(1, &level), [], "day {day}");
        assert!(Solver::for_level(0, &level, seed).is_solved_by(&solution.keys), "day {day}");
        // Level text holds a hint of 300 characters, and the hint page has 11 lines of 37.
        let lines: usize = hint.lines().map(|line| line.len().div_ceil(32)).sum();
        assert!(hint.is_ascii() && hint.len() <= 300 && lines <= 11, "{hint}");
    }
}

#[test]
fn any_seven_days_have_seven_tricks_and_a_fortnight_has_all() {
    let all = &*TWO_YEARS;
    let kinds = |days: &[Puzzle]| days.iter().flat_map(|it| &it.tricks).collect::<BTreeSet<_>>().len();
    assert!(all.windows(7).all(|week| kinds(week) >= 7));
    assert!(all.windows(14).all(|fortnight| kinds(fortnight) == 12));
}

#[test]
fn a_puzzle_differs_from_the_day_befores_in_a_quarter_of_its_tiles() {
    for pair in TWO_YEARS.windows(2) {
        let changed = pair[0].level.tiles().zip(pair[1].level.tiles()).filter(|(old, new)| old != new);
        assert!(changed.count() >= Level::TILES / 4, "day {}", pair[1].day);
    }
}

#[test]
fn puzzles_grow_from_monday_to_sunday() {
    for pair in TWO_YEARS.windows(2).filter(|pair| pair[0].difficulty < 7) {
        assert_eq!(pair[0].tricks.len(), usize::from(pair[0].difficulty).div_ceil(2));
        assert!(pair[0].tricks.len() <= pair[1].tricks.len());
        assert!(pair[0].solution.keys.len() < pair[1].solution.keys.len(), "day {}", pair[0].day);
    }
}

#[test]
fn the_solver_finds_no_way_without_the_wand() {
    for Puzzle { day, level, seed, .. } in puzzles(VERSION_2_BEGINS - 2..VERSION_2_BEGINS + 12) {
        assert!(
            Solver::for_level(0, &level, seed).without_wand().budget(50_000).solve().is_err(),
            "day {day}"
        );
    }
}

#[test]
fn a_hint_names_what_the_solution_scans_and_zaps() {
    let text = "...................\n".repeat(7) + ".....X.............\nFH.o.#ooooooK.....D\n";
    let level = LevelSet::from_text(&text).unwrap().levels()[0].clone();
    let keys = [(Keys::SCAN, 3), (Keys::RIGHT, 14), (Keys::PROJECT, 3), (Keys::RIGHT, 20)];
    let keys: Vec<_> = keys.into_iter().flat_map(|(keys, steps)| std::iter::repeat_n(keys, steps)).collect();
    let hint = hint::write(&spells::cast_in(&level, 0, &keys)).unwrap();
    assert_eq!(hint, "Scan the wooden ladder. Zap the brick at bottom left and walk through it.\n");
}
