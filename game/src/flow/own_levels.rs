//! Plays an author's own levels as a complete game, with titles, hints and an ending. The original has none of this.

use super::task::Task::{Stop, Uncover};
use super::{Checkpoint, Game};
use crate::rules::HALL_OF_DOORS;
use crate::storybook::Panel;
use crate::{Level, Texts};

const NO_HINT: &[u8] = b"This level has no hint.";
/// How long a level's ending text is shown, in milliseconds: a fixed time, and more for each character.
const ENDING_TIME: (usize, usize) = (1500, 50);

impl Game {
    /// The texts of all levels, if they are played as their author's own game.
    fn texts(&self) -> Option<&[Texts]> {
        self.setup.texts.as_deref().or(self.plays_teaching_levels().then(|| self.assets.level_texts()))
    }

    /// `level` counts from 0.
    pub(super) fn texts_of(&self, level: u8) -> Option<&Texts> {
        self.texts()?.get(usize::from(level))
    }

    pub(super) fn own_texts(&self) -> Option<Texts> {
        self.texts().map(|_| self.texts_of(self.world.level).cloned().unwrap_or_default())
    }

    /// Whether the levels are those of the game's own assets. They are few, but have the whole ending.
    pub(super) fn plays_teaching_levels(&self) -> bool {
        self.assets.is_own() && self.setup.levels.as_ref().is_none_or(|levels| *levels == self.assets.levels)
    }

    pub(super) fn is_blank(&self, level: u8) -> bool {
        self.texts().is_some() && self.level_tiles(level).is_none_or(|tiles| *tiles == Level::empty())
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

    /// Shows that the game is paused, with the level's title. Before a teaching level it also shows the lesson. Other
    /// levels' hints may give their puzzles away, and are shown only on request.
    pub(super) fn show_pause(&mut self, is_before_level: bool) {
        let texts = self.own_texts().unwrap_or_default();
        self.screen.original(|display| {
            display.pause_banner();
            display.text_box(&texts.credits());
        });
        let lesson = if self.plays_teaching_levels() { texts.lesson() } else { b"" };
        let opening = is_before_level.then(|| Panel::level_opens(self.world.level, &texts, lesson));
        self.screen.show(opening.unwrap_or_else(Panel::paused));
    }

    /// Shows the level's ending text. It waits for no key, so that an input script made for the original still fits.
    pub(super) fn show_ending_for_a_while(&mut self) {
        let ending = self.own_texts().unwrap_or_default().ending;
        if !ending.is_empty() {
            self.screen.original(|display| display.text_box(&ending));
            self.screen.show(Panel::level_done(&ending));
            let time = u16::try_from(ENDING_TIME.0 + ENDING_TIME.1 * ending.len()).unwrap_or(u16::MAX);
            self.schedule([Stop(Checkpoint::Delay(time)), Uncover]);
        }
    }

    /// Shows the author's hint. Returns false if the built-in hint should be shown instead, which it is for the
    /// hall of doors and for an unchanged built-in level, when the author has written none.
    pub(super) fn show_own_hint(&mut self) -> bool {
        if self.screen.is_storybook() {
            self.screen.show(Panel::hint(&self.own_texts().unwrap_or_default()));
            return true;
        }
        let (Some(texts), level) = (self.own_texts(), self.world.level) else { return false };
        let built_in = self.assets.levels.get(usize::from(level));
        let is_built_in = !self.setup.extra_levels && self.level_tiles(level) == built_in;
        if texts.hint.is_empty() && (is_built_in || level == HALL_OF_DOORS) {
            return false;
        }
        let hint = if texts.hint.is_empty() { NO_HINT } else { &texts.hint };
        self.screen.original(|display| display.own_hint_page(self.world.level + 1, &texts.credits(), hint));
        true
    }
}
