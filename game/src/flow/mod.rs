//! The whole game, from the title to the dance.
//!
//! The original nests its loops and blocks inside them. Here what remains to be done is a stack of tasks (see
//! `task`), so a [`Game`] is plain data, and can stop wherever time has to pass or a key is awaited. Each of the
//! other modules holds the methods of `Game` for one part of the game.

mod control;
mod ending;
mod level;
mod menu;
mod own_levels;
mod panels;
mod progress;
mod rules_host;
mod screen;
mod step;
mod task;
#[cfg(test)]
mod tests;
mod title;
mod wait;

use std::sync::Arc;

use bgi::{Driver, FontError};

use crate::assets::Attached;
use crate::clock::{Clock, ClockSite};
use crate::keyboard::KeyState;
use crate::rules::World;
use crate::saves::{SaveFile, SavedProgress};
use crate::screens::Boss;
use crate::speaker::SoundPlayer;
use crate::{Assets, Level, Options, Texts};
use screen::Screen;
use task::Task;
pub(crate) use title::new_world;

/// Where [`Game::advance`] stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Checkpoint {
    /// The pause that opens a level comes next.
    LevelOpens,
    StepBegins,
    /// The step is drawn. The game should not go on before the clock shows `until` hundredths of a second.
    StepEnds {
        until: u32,
    },
    /// The frame should stay on the screen for this many milliseconds.
    Delay(u16),
    /// Like `Delay`, but asked for by the rules in the middle of a step.
    RulesDelay(u16),
    /// A note of a tune has begun.
    Note,
    /// The game is about to make one pass of a loop that waits for a key or for the clock.
    Wait(Wait),
    /// The game has ended. Every further call returns this again.
    Exit,
}

/// The loops in which the game waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Wait {
    /// Waiting for every key to be released.
    Release,
    Title,
    Pause,
    Menu,
    Page,
    Registration,
    Joystick,
    Question,
    Boss,
    /// A stop inside the rules, which the options `FIP` and `FZAP` ask for.
    Freeze,
    Farewell,
    /// Before each scene of the ending.
    Caption,
    /// Between one freed fairy and the next.
    Freeing,
    /// While the flash shows that a freed fairy comes out of.
    Flash,
    Dance,
}

/// What a game starts from.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct GameSetup {
    pub driver: Driver,
    /// The machine's 256 glyphs of 8x8 pixels.
    #[serde(with = "serde_bytes")]
    pub font: [u8; 2048],
    pub options: Options,
    /// Levels to play in place of the built-in ones.
    pub levels: Option<Vec<Level>>,
    /// Whether the levels are the publisher's extra set, which has hints and saved games of its own.
    pub extra_levels: bool,
    /// One for each of `levels`. With them the levels are played as their author's own game: built-in hints are
    /// not shown and blank levels are skipped. Without them they are played as the original would play them.
    /// The levels of [`Assets::own`] bring their texts with them.
    pub texts: Option<Vec<Texts>>,
    /// SAVEGAME.DAT, if there is one.
    pub save_file: Option<Vec<u8>>,
    /// Go straight to this level, counted from 1, without title or menu.
    pub level: Option<u8>,
    /// Start as if this had just been restored. `level` wins over its level.
    pub progress: Option<SavedProgress>,
    pub seed: u32,
}

impl GameSetup {
    pub fn new(driver: Driver, font: [u8; 2048]) -> Self {
        let options = Options::default();
        Self {
            driver,
            font,
            options,
            levels: None,
            extra_levels: false,
            texts: None,
            save_file: None,
            level: None,
            progress: None,
            seed: 0,
        }
    }
}

/// A running game of F.Godmom. What it does depends only on its assets, setup, keys and clock readings.
///
/// A game is plain data. It can be cloned or serialised at any checkpoint, and the copy goes on exactly as the game
/// would. The [`Assets`] are not serialised, so call [`Game::attach`] on a deserialised game before anything else.
/// The serialised form mirrors private types: it is for resuming with the same release, and is not validated.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Game {
    #[serde(skip)]
    assets: Attached<Assets>,
    setup: Arc<GameSetup>,
    world: World,
    rules_log: rules_host::RulesLog,
    screen: Screen,
    speaker: SoundPlayer,
    keyboard: KeyState,
    saves: SaveFile,
    /// What remains to be done, as a stack: the last task runs next.
    tasks: Vec<Task>,
    /// The key that ended the last wait.
    answer: u8,
    /// The last key pressed on the title screen.
    title_key: u8,
    blink: wait::Blink,
    /// The boss screen, while it is open.
    boss: Option<Boss>,
    ending: ending::SceneState,
    /// When the step began, in hundredths of a second, plus the time that pauses and dialogs have taken since.
    step_began: u32,
    /// The save slot last chosen, counted from 0.
    slot: Option<usize>,
    /// Whether there was a warp key at the last save or restore. Restoring always goes back to it.
    saved_warp_key: bool,
    /// The player chose to exit from the menu.
    leaving: bool,
    won: bool,
    is_over: bool,
    stand_in: bool,
}

impl Game {
    /// Starts a game. Fails if the fonts in `assets` are damaged.
    pub fn new(assets: Arc<Assets>, setup: GameSetup) -> Result<Self, FontError> {
        let options = &setup.options;
        let mut game = Self {
            assets: Attached::default(),
            world: new_world(options, setup.seed),
            rules_log: Default::default(),
            screen: Screen::new(&assets, setup.driver, options),
            speaker: SoundPlayer::new(!options.has("SND-")),
            keyboard: KeyState::default(),
            saves: SaveFile::new(&assets.program, setup.save_file.clone()),
            tasks: Vec::new(),
            answer: 0,
            title_key: 0,
            blink: Default::default(),
            boss: None,
            ending: Default::default(),
            step_began: 0,
            slot: options.slot,
            saved_warp_key: options.has("AW"),
            leaving: false,
            won: false,
            is_over: false,
            stand_in: false,
            setup: Arc::new(setup),
        };
        game.attach(assets)?;
        game.skip_blank_levels();
        game.take_up(game.setup.progress);
        game.start();
        Ok(game)
    }

    /// Gives a deserialised game the assets that it was played with. Until then, playing it panics.
    pub fn attach(&mut self, assets: Arc<Assets>) -> Result<(), FontError> {
        self.screen.attach(&assets, &self.setup)?;
        self.assets = Attached::new(assets);
        self.speaker.assets = self.assets.clone();
        Ok(())
    }

    /// A key goes down or comes up. A wait sees at most one new press in each pass.
    pub fn key(&mut self, scancode: u8, pressed: bool) {
        self.keyboard.key(scancode, pressed);
        if let Some(boss) = self.boss.as_mut().filter(|_| pressed) {
            boss.press(scancode, &self.keyboard, &self.assets.program, &self.setup.font);
        }
    }

    /// Runs to the next checkpoint.
    pub fn advance(&mut self, clock: &mut dyn Clock) -> Checkpoint {
        self.screen.storybook(|storybook| storybook.set_time(clock.ticks(ClockSite::Blink)));
        while let Some(task) = self.tasks.pop() {
            if let Some(checkpoint) = self.run(task, clock) {
                return checkpoint;
            }
        }
        Checkpoint::Exit
    }

    /// Makes `tasks` run next, in their order. So of two calls, the tasks of the later one run first.
    fn schedule(&mut self, tasks: impl IntoIterator<Item = Task, IntoIter: DoubleEndedIterator>) {
        self.tasks.extend(tasks.into_iter().rev());
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Whether the last step has been played, so that only the farewell and the ending are left.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Sets the random seed, as a start condition.
    pub fn reseed(&mut self, seed: u32) {
        self.world.random.seed = seed;
    }

    /// Whether the frame holds the note that stands in for the original's registration pages.
    pub fn shows_stand_in(&self) -> bool {
        self.stand_in
    }

    /// The changes of the speaker's tone since the last call, up to the timer count `ticks`. Each is a divisor of
    /// the timer's 1,193,182 Hz, or `None` for silence.
    pub fn take_tones(&mut self, ticks: u32) -> Vec<Option<u16>> {
        self.speaker.take_tones(ticks)
    }

    /// SAVEGAME.DAT, if a game was saved since the last call.
    pub fn take_save_file(&mut self) -> Option<&[u8]> {
        self.saves.take_changed()
    }
}
