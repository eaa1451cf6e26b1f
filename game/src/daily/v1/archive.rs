//! The puzzles that version 1 made on the days when it was in use.
//!
//! Each line of `archive.txt` has a day, the level's share code, and the solution. Each word of the solution is the
//! keys to hold and then a number of steps: `L`, `R`, `U` and `D` are the arrows, `S` scans and `P` projects.

use crate::Level;
use crate::level_file::LevelSet;
use crate::rules::Keys;

const ARCHIVE: &str = include_str!("archive.txt");
const LETTERS: [(char, Keys); 6] = [
    ('L', Keys::LEFT),
    ('R', Keys::RIGHT),
    ('U', Keys::UP),
    ('D', Keys::DOWN),
    ('S', Keys::SCAN),
    ('P', Keys::PROJECT),
];

/// The level of `day`, and the keys to hold in each step of its solution.
pub(super) fn find(day: i32) -> Option<(Level, Vec<Keys>)> {
    let start = format!("{day} ");
    let mut words = ARCHIVE.lines().find_map(|line| line.strip_prefix(&start))?.split_whitespace();
    let level = LevelSet::from_text(words.next()?).ok()?.levels()[0].clone();
    let mut solution = Vec::new();
    for word in words {
        let held = LETTERS.iter().filter(|(letter, _)| word.contains(*letter));
        let keys = held.fold(Keys::NONE, |all, (_, key)| all | *key);
        let steps = word.trim_start_matches(char::is_alphabetic).parse().ok()?;
        solution.extend(std::iter::repeat_n(keys, steps));
    }
    Some((level, solution))
}
