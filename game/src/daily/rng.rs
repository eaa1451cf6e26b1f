//! The random choices of every version of the generator.

use crate::rules::Random;

/// Random choices from the game's own generator. That can never change, so neither can a day's puzzle.
pub(super) struct PuzzleRng(Random);

impl PuzzleRng {
    pub fn new(seed: u32) -> Self {
        Self(Random { seed })
    }

    pub fn roll(&mut self, range: std::ops::RangeInclusive<usize>) -> usize {
        range.start() + usize::from(self.0.below((range.end() - range.start() + 1) as u16))
    }

    pub fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        let last = choices.len().checked_sub(1)?;
        Some(choices.swap_remove(self.roll(0..=last)))
    }
}
