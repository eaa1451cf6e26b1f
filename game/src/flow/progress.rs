//! Saving and restoring.

use super::Game;
use super::Task::Do;
use super::wait::FIRST_SLOT;
use crate::rules::HALL_OF_DOORS;
use crate::saves::Progress;
use crate::screens::Question;

impl Game {
    /// Asks, unless the command line has fixed the slot. Esc chooses none.
    fn choose_slot(&mut self, question: Question) {
        if self.options.slot.is_none() {
            self.then([Do(|game| game.slot = game.answer.checked_sub(FIRST_SLOT).map(usize::from))]);
            self.ask(question);
        }
    }

    pub(super) fn choose_slot_to_restore(&mut self) {
        self.choose_slot(Question::RestoreSlot);
    }

    pub(super) fn choose_slot_and_save(&mut self) {
        self.then([Do(Self::save)]);
        self.choose_slot(Question::SaveSlot);
    }

    fn save(&mut self) {
        let Some(slot) = self.slot else { return };
        let world = &self.world;
        self.saved_warp_key = world.fairy.warp_keys > 0;
        let progress = Progress {
            level: world.level,
            lives: world.fairy.lives,
            warp_key: self.saved_warp_key,
            finished: world.finished.iter().rev().fold(0, |bits, &finished| bits << 1 | u64::from(finished)),
            extra_levels: self.extra_levels,
        };
        self.saves.write(slot, progress);
    }

    /// A slot from the other set of levels is ignored, and so is one whose level does not exist.
    pub(super) fn restore(&mut self) {
        let Some(slot) = self.slot else { return };
        let usable =
            |saved: &Progress| saved.extra_levels == self.extra_levels && saved.level <= HALL_OF_DOORS;
        if let Some(saved) = self.saves.read(slot).filter(usable) {
            if !self.options.has("AW") {
                self.saved_warp_key = saved.warp_key;
            }
            if !self.options.has("ML") {
                self.world.fairy.lives = saved.lives;
            }
            self.world.level = saved.level;
            self.world.finished = std::array::from_fn(|level| saved.finished >> level & 1 == 1);
            self.skip_blank_levels();
        }
        self.world.fairy.warp_keys = self.saved_warp_key.into();
    }
}
