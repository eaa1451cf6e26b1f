//! What a front end may ask of a running game, and change in it, besides passing it keys and time.

use super::task::Task;
use super::{Game, GameSetup, Wait};
use crate::Level;
use crate::keyboard::KeyState;
use crate::rules::{Action, HALL_OF_DOORS, Keys};
use crate::saves::SaveFile;
use crate::screens::Question;

impl Game {
    pub fn setup(&self) -> &GameSetup {
        &self.setup
    }

    /// The levels that are played: those of the setup, or else the built-in ones.
    pub fn levels(&self) -> &[Level] {
        self.setup.levels.as_ref().unwrap_or(&self.assets.levels)
    }

    /// The levels that the player has finished, counted from 1. Blank levels, which the game skips, are not among them.
    pub fn finished_levels(&self) -> impl Iterator<Item = u8> {
        let is_finished = |level: &u8| self.world.finished[usize::from(*level)] && !self.is_blank(*level);
        (0..HALL_OF_DOORS).filter(is_finished).map(|level| level + 1)
    }

    /// Whether it is played with [`Assets::own`](crate::Assets::own).
    pub fn has_own_art(&self) -> bool {
        self.assets.is_own()
    }

    pub fn is_won(&self) -> bool {
        self.won
    }

    /// The wait that follows, if the game is at [`Wait::Release`]. `None` if play goes on once the keys are released.
    pub fn wait_after_release(&self) -> Option<Wait> {
        self.tasks.iter().rev().find_map(|task| match task {
            Task::Await(wait) => Some(wait.name),
            _ => None,
        })
    }

    /// The question that is being asked, or is about to be.
    pub fn question(&self) -> Option<Question> {
        self.tasks.iter().rev().find_map(|task| match task {
            Task::EraseQuestion(question) | Task::ListKey(question, _) => Some(*question),
            _ => None,
        })
    }

    /// Whether the step that is about to begin looks at the keys. The later steps of a spell do not.
    pub fn next_step_reads_keys(&self) -> bool {
        !matches!(self.world.fairy.action, Action::Fire(_) | Action::Finish(_))
    }

    /// Makes exactly these keys held, with no tap remembered from before.
    pub fn hold_only(&mut self, keys: Keys) {
        self.keyboard = KeyState::default();
        keys.scan_codes().for_each(|code| self.keyboard.key(code, true));
        self.keyboard.forget_tap();
    }

    /// Replaces SAVEGAME.DAT, as when another program has saved a game in it.
    pub fn set_save_file(&mut self, file: Vec<u8>) {
        self.saves = SaveFile::new(&self.assets.program, Some(file));
    }
}
