//! Plays an author's own levels as a complete game, with titles, hints and an ending. The original has none of this.

use super::task::Task::{Stop, Uncover};
use super::{Checkpoint, Game};
use crate::Level;
use crate::rules::HALL_OF_DOORS;

const NO_HINT: &[u8] = b"This level has no hint.";
/// How long a level's ending text is shown, in milliseconds: a fixed time, and more for each character.
const ENDING_TIME: (usize, usize) = (1500, 50);

/// The texts that an author has given a level, in code page 437. Each may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
        Some(self.setup.texts.as_ref()?.get(usize::from(self.world.level)).cloned().unwrap_or_default())
    }

    pub(super) fn is_blank(&self, level: u8) -> bool {
        self.setup.texts.is_some() && self.level_tiles(level).is_none_or(|tiles| *tiles == Level::empty())
    }

    /// Whether this is an author's own game with fewer than 50 levels. Winning one does not lead to the Dance of Joy.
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

    /// Whether an author's own game is won, given that `next` is the next unfinished level. A short game ends with
    /// its last level, unless the fairy has a warp key and so may have left earlier levels for later.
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

    /// Shows the level's ending text. It waits for no key, so that an input script made for the original still fits.
    pub(super) fn show_ending_for_a_while(&mut self) {
        let length = self.own_texts().map_or(0, |texts| texts.ending.len());
        if length > 0 {
            self.show_ending();
            let time = u16::try_from(ENDING_TIME.0 + ENDING_TIME.1 * length).unwrap_or(u16::MAX);
            self.schedule([Stop(Checkpoint::Delay(time)), Uncover]);
        }
    }

    /// Shows the author's hint. Returns false if the built-in hint should be shown instead, which it is for the
    /// hall of doors and for an unchanged built-in level, when the author has written none.
    pub(super) fn show_own_hint(&mut self) -> bool {
        let (Some(texts), level) = (self.own_texts(), self.world.level) else { return false };
        let built_in = self.assets.levels.get(usize::from(level));
        let is_built_in = !self.setup.extra_levels && self.level_tiles(level) == built_in;
        if texts.hint.is_empty() && (is_built_in || level == HALL_OF_DOORS) {
            return false;
        }
        let hint = if texts.hint.is_empty() { NO_HINT } else { &texts.hint };
        self.display.own_hint_page(self.world.level + 1, &texts.credits(), hint);
        true
    }
}
