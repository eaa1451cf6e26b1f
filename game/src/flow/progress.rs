//! Saving the player's progress to a slot of SAVEGAME.DAT, and restoring it.

use super::Game;
use super::task::Task::{Save, TakeSlot};
use crate::rules::HALL_OF_DOORS;
use crate::saves::SavedProgress;
use crate::screens::Question;
use crate::storybook::Notice;

impl Game {
    /// Asks which slot to use, unless the command line has fixed it. Esc chooses none.
    pub(super) fn choose_slot(&mut self, question: Question) {
        if self.setup.options.slot.is_none() {
            self.schedule([TakeSlot]);
            self.ask(question);
        }
    }

    pub(super) fn choose_slot_and_save(&mut self) {
        self.schedule([Save]);
        self.choose_slot(Question::SaveSlot);
    }

    /// What a slot would hold if the game were saved now.
    pub fn progress(&self) -> SavedProgress {
        let world = &self.world;
        SavedProgress {
            level: world.level,
            lives: world.fairy.lives,
            warp_key: world.fairy.warp_keys > 0,
            finished: world.finished.iter().rev().fold(0, |bits, &finished| bits << 1 | u64::from(finished)),
            extra_levels: self.setup.extra_levels,
        }
    }

    pub(super) fn save(&mut self) {
        let Some(slot) = self.slot else { return };
        let progress = self.progress();
        self.saved_warp_key = progress.warp_key;
        self.saves.write(slot, progress);
        self.screen.storybook(|storybook| storybook.notice(Notice::Saved));
    }

    /// A slot from the other set of levels is ignored, and so is one whose level does not exist.
    pub(super) fn restore(&mut self) {
        let Some(slot) = self.slot else { return };
        let usable = |saved: &SavedProgress| {
            saved.extra_levels == self.setup.extra_levels && saved.level <= HALL_OF_DOORS
        };
        self.take_up(self.saves.read(slot).filter(usable));
    }

    /// Goes on from `saved`, if there is one. Either way she has the warp key of the last save or restore.
    pub(super) fn take_up(&mut self, saved: Option<SavedProgress>) {
        if let Some(saved) = saved {
            if !self.setup.options.has("AW") {
                self.saved_warp_key = saved.warp_key;
            }
            if !self.setup.options.has("ML") {
                self.world.fairy.lives = saved.lives;
            }
            self.world.level = saved.level.min(HALL_OF_DOORS);
            self.world.finished = std::array::from_fn(|level| saved.finished >> level & 1 == 1);
            self.skip_blank_levels();
        }
        self.world.fairy.warp_keys = self.saved_warp_key.into();
    }
}
