//! A maker's own levels as a game of their own, with titles, hints and an end. The original has none of this.

use super::Task::{Do, Stop};
use super::{Checkpoint, Game};
use crate::Level;
use crate::rules::HALL_OF_DOORS;

const NO_HINT: &[u8] = b"This level has no hint.";
/// How long a level's ending stays before the next level, in milliseconds: at least, and for each character.
const ENDING_TIME: (usize, usize) = (1500, 50);

/// What a level says, in code page 437. Each may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    pub title: Vec<u8>,
    pub author: Vec<u8>,
    pub hint: Vec<u8>,
    pub ending: Vec<u8>,
}

impl Texts {
    /// The title, and the author on a line of their own.
    fn credits(&self) -> Vec<u8> {
        let by: &[u8] = if self.author.is_empty() { b"" } else { b"\nby " };
        [&self.title, by, &self.author].concat()
    }
}

impl Game {
    fn own_texts(&self) -> Option<Texts> {
        Some(self.texts.as_ref()?.get(usize::from(self.world.level)).cloned().unwrap_or_default())
    }

    fn is_blank(&self, level: u8) -> bool {
        self.texts.is_some()
            && self.levels.get(usize::from(level)).is_none_or(|tiles| *tiles == Level::empty())
    }

    /// Whether it is a maker's game of fewer than the 50 levels that earn the Dance of Joy.
    pub(super) fn is_short_game(&self) -> bool {
        (0..HALL_OF_DOORS).any(|level| self.is_blank(level))
    }

    /// A blank level counts as finished, so neither the next level nor a door in the hall leads to it.
    pub(super) fn skip_blank_levels(&mut self) {
        for level in 0..HALL_OF_DOORS {
            self.world.finished[usize::from(level)] |= self.is_blank(level);
        }
        if self.is_blank(self.world.level) {
            self.world.level =
                (0..HALL_OF_DOORS).find(|&level| !self.is_blank(level)).unwrap_or(HALL_OF_DOORS);
        }
    }

    /// A short game ends with its last level, unless the warp key has let her take them in any order.
    pub(super) fn is_own_game_over(&self, next: u8) -> bool {
        let level = self.world.level;
        let goes_back = level != HALL_OF_DOORS && next < level && self.world.fairy.warp_keys == 0;
        self.is_blank(next) || goes_back && self.is_short_game()
    }

    pub(super) fn show_title(&mut self) {
        self.display.text_box(&self.own_texts().unwrap_or_default().credits());
    }

    pub(super) fn show_ending(&mut self) {
        self.display.text_box(&self.own_texts().unwrap_or_default().ending);
    }

    /// It waits for no key, so that a script made for the original plays on into the next level.
    pub(super) fn show_ending_for_a_while(&mut self) {
        let length = self.own_texts().map_or(0, |texts| texts.ending.len());
        if length > 0 {
            self.show_ending();
            let time = u16::try_from(ENDING_TIME.0 + ENDING_TIME.1 * length).unwrap_or(u16::MAX);
            self.then([Stop(Checkpoint::Delay(time)), Do(|game| game.display.uncover())]);
        }
    }

    /// Returns false where the game's own hint is right: in the hall, and in a level that is the built-in one.
    pub(super) fn show_own_hint(&mut self) -> bool {
        let (Some(texts), index) = (self.own_texts(), usize::from(self.world.level)) else { return false };
        let is_built_in = !self.extra_levels && self.levels.get(index) == self.assets.levels.get(index);
        if texts.hint.is_empty() && (is_built_in || self.world.level == HALL_OF_DOORS) {
            return false;
        }
        let hint = if texts.hint.is_empty() { NO_HINT } else { &texts.hint };
        self.display.own_hint_page(self.world.level + 1, &texts.credits(), hint);
        true
    }
}
