//! What a front end shows or acts on around the game's own picture.

use game::{Checkpoint, Question, Wait};
use serde::Serialize;

use super::state::PlayState;

/// What the game is doing, or waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Any key leads to the menu.
    Title,
    /// The pause before a level or a new life, which any key ends.
    LevelOpens,
    Playing,
    /// The game's own pause, after P or a dialog, which any key ends.
    Paused,
    /// Up, Down and Enter choose, and Esc closes it.
    Menu,
    /// A hint or a page of help, which Esc closes.
    Page,
    /// A question that takes a digit from 1 to 9, or Esc.
    AsksSaveSlot,
    AsksRestoreSlot,
    /// A question that takes Y or N.
    AsksToQuit,
    /// The boss screen, which takes typing.
    Boss,
    /// The farewell, and after a win the scenes that follow. Any key goes on.
    Ending,
    /// Nothing more will happen.
    Exited,
}

impl Phase {
    pub(super) fn of(state: &PlayState) -> Phase {
        let game = &state.game;
        let wait = match state.at {
            Some(Checkpoint::Exit) => return Phase::Exited,
            Some(Checkpoint::Note) => return Phase::Ending,
            Some(Checkpoint::Wait(Wait::Release)) | None => game.wait_after_release(),
            Some(Checkpoint::Wait(wait)) => Some(wait),
            _ => None,
        };
        match wait {
            _ if game.is_over() => Phase::Ending,
            None if state.at.is_none() && game.setup().level.is_none() => Phase::Title,
            None if state.at.is_none() => Phase::LevelOpens,
            None => Phase::Playing,
            Some(Wait::Title) => Phase::Title,
            Some(Wait::Pause) if state.counts.is_opening => Phase::LevelOpens,
            Some(Wait::Pause | Wait::Freeze) => Phase::Paused,
            Some(Wait::Menu) => Phase::Menu,
            Some(Wait::Page | Wait::Registration | Wait::Joystick) => Phase::Page,
            Some(Wait::Question) => match game.question() {
                Some(Question::SaveSlot) => Phase::AsksSaveSlot,
                Some(Question::RestoreSlot) => Phase::AsksRestoreSlot,
                _ => Phase::AsksToQuit,
            },
            Some(Wait::Boss) => Phase::Boss,
            Some(_) => Phase::Ending,
        }
    }
}

/// Levels are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GameStatus {
    pub phase: Phase,
    pub level: u8,
    pub lives: u8,
    pub pennies: u8,
    pub key: bool,
    pub warp_key: bool,
    /// The steps that have been played in this level, over all lives.
    pub level_steps: u32,
    /// The steps that have been played in all levels.
    pub steps: u32,
    pub finished: Vec<u8>,
    pub won: bool,
    /// Whether the last step has been played: the game is won, lost or given up.
    pub over: bool,
    /// Whether "Show me" is playing, and whether it has played in this game.
    pub showing: bool,
    pub was_shown: bool,
    /// Whether "Show me" has played the last step of a level.
    pub finished_by_show: bool,
}

impl GameStatus {
    pub(super) fn of(state: &PlayState) -> GameStatus {
        let (game, counts, phase) = (&state.game, &state.counts, Phase::of(state));
        let (level, fairy) = (game.world().level, &game.world().fairy);
        GameStatus {
            phase,
            level: level + 1,
            lives: fairy.lives,
            pennies: fairy.pennies,
            key: fairy.keys > 0,
            warp_key: fairy.warp_keys > 0,
            level_steps: counts.steps[usize::from(level)],
            steps: counts.steps.iter().sum(),
            finished: game.finished_levels().collect(),
            won: game.is_won(),
            over: game.is_over() || phase == Phase::Exited,
            showing: state.show.is_some(),
            was_shown: counts.was_shown,
            finished_by_show: counts.finished_by_show,
        }
    }
}
