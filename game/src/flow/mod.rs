//! The whole game, from the title to the dance.
//!
//! The original nests its loops and blocks inside them. Here what remains to be done is an agenda of tasks, so
//! a [`Game`] is plain data, and can stop wherever time has to pass or a key is awaited.

mod ending;
mod level;
mod menu;
mod own_levels;
mod progress;
mod relay;
mod step;
#[cfg(test)]
mod tests;
mod title;
mod wait;

use std::sync::Arc;

use bgi::{Driver, FontError, Point};

use crate::clock::{Clock, Reading};
use crate::keyboard::Keyboard;
use crate::rules::World;
use crate::saves::SaveFile;
use crate::screens::{Book, Boss, Display, Frame, Question};
use crate::speaker::Speaker;
use crate::{Assets, Level, Options};
use ending::Ending;
use menu::Menu;
pub use own_levels::Texts;
use relay::{Exchange, Part};
use wait::{Blink, KeyWait};

/// Where [`Game::advance`] stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checkpoint {
    /// The pause that opens a level comes next.
    LevelOpens,
    StepBegins,
    /// All is drawn. The game should not go on before the clock shows `until` hundredths of a second.
    StepEnds {
        until: u32,
    },
    /// The frame should stay for so many milliseconds.
    Delay(u16),
    /// The same, within the rules' part of a step.
    RulesDelay(u16),
    /// A note of a tune has begun.
    Note,
    /// A pass of a loop that watches keys or the clock comes next.
    Wait(Wait),
    /// The game is over, and stays here.
    Exit,
}

/// The loops in which the game waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wait {
    /// For keys to come up.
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
    /// For the next fairy to be freed, and then in the flash that she comes out of.
    Freeing,
    Flash,
    Dance,
}

/// What a game starts from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    pub driver: Driver,
    /// The machine's 256 glyphs of 8x8 pixels.
    pub font: [u8; 2048],
    pub options: Options,
    /// In place of the built-in levels.
    pub levels: Option<Vec<Level>>,
    /// Whether the levels are the publisher's extra set, which has hints and saved games of its own.
    pub extra_levels: bool,
    /// One for each of `levels`. With them the levels are played as their maker's own game, which has none of the
    /// built-in hints and no blank levels. Without them they are played as the original would play them.
    pub texts: Option<Vec<Texts>>,
    /// SAVEGAME.DAT, if there is one.
    pub save_file: Option<Vec<u8>>,
    /// Go straight to this level, counted from 1, without title or menu.
    pub level: Option<u8>,
    pub seed: u32,
}

impl Setup {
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
            seed: 0,
        }
    }
}

/// One piece of work that needs no waiting. It may put others at the head of the agenda.
#[derive(Clone, Copy, Debug)]
enum Task {
    Stop(Checkpoint),
    Do(fn(&mut Game)),
    Timed(fn(&mut Game, &mut dyn Clock)),
    Rules(Part),
    /// Until no key is down.
    AwaitRelease,
    /// Stops, then polls.
    Await(KeyWait),
    Poll(KeyWait),
    /// Play goes on after an interruption, whose time does not count against any timer.
    Resume {
        since: u32,
    },
    ShowQuestion(Question),
    EraseQuestion(Question),
    ShowMenu(Menu),
    MenuKey(Menu),
    OpenBook {
        book: Book,
        from_menu: bool,
    },
    PageKey {
        book: Book,
        page: usize,
    },
    Dance {
        dancer: usize,
        to: Point,
    },
}

/// F.Godmom: a function of its setup, keys and clock readings.
#[derive(Clone)]
pub struct Game {
    assets: Arc<Assets>,
    options: Arc<Options>,
    levels: Arc<[Level]>,
    extra_levels: bool,
    texts: Option<Arc<[Texts]>>,
    world: World,
    exchange: Exchange,
    font: Arc<[u8; 2048]>,
    display: Display,
    speaker: Speaker,
    keyboard: Keyboard,
    saves: SaveFile,
    /// The next task is the last.
    agenda: Vec<Task>,
    /// The key that ended the last wait.
    answer: u8,
    /// The last key pressed on the title screen.
    title_key: u8,
    blink: Blink,
    boss: Option<Boss>,
    ending: Ending,
    /// When the step began, moved on by the time spent in interruptions.
    step_began: u32,
    /// The save slot last chosen, counted from 0.
    slot: Option<usize>,
    /// Whether there was a warp key at the last save or restore. Restoring always goes back to it.
    saved_warp_key: bool,
    /// The menu's last line was chosen.
    leaving: bool,
    won: bool,
    is_over: bool,
    stand_in: bool,
}

impl Game {
    pub fn new(assets: Arc<Assets>, setup: Setup) -> Result<Self, FontError> {
        let Setup { driver, font, options, levels, extra_levels, texts, save_file, level, seed } = setup;
        let mut game = Self {
            levels: levels.unwrap_or_else(|| assets.levels.clone()).into(),
            extra_levels,
            texts: texts.map(Arc::from),
            world: title::new_world(&options, seed),
            exchange: Exchange::default(),
            font: Arc::new(font),
            display: Display::new(&assets, driver, &font, &options)?,
            speaker: Speaker::new(assets.clone(), !options.has("SND-")),
            keyboard: Keyboard::default(),
            saves: SaveFile::new(&assets.script, save_file),
            agenda: Vec::new(),
            answer: 0,
            title_key: 0,
            blink: Blink::default(),
            boss: None,
            ending: Ending::default(),
            step_began: 0,
            slot: options.slot,
            saved_warp_key: options.has("AW"),
            leaving: false,
            won: false,
            is_over: false,
            stand_in: false,
            options: Arc::new(options),
            assets,
        };
        game.skip_blank_levels();
        game.start(level);
        Ok(game)
    }

    /// A key goes down or comes up. A wait sees at most one new press in each pass.
    pub fn key(&mut self, scancode: u8, pressed: bool) {
        self.keyboard.key(scancode, pressed);
        if let Some(boss) = self.boss.as_mut().filter(|_| pressed) {
            boss.press(scancode, &self.keyboard);
        }
    }

    /// Runs to the next checkpoint.
    pub fn advance(&mut self, clock: &mut dyn Clock) -> Checkpoint {
        while let Some(task) = self.agenda.pop() {
            match task {
                Task::Stop(checkpoint) => return checkpoint,
                Task::Do(work) => work(self),
                Task::Timed(work) => work(self, clock),
                Task::Rules(part) => self.run_rules(part, clock),
                Task::AwaitRelease => self.await_release(),
                Task::Await(wait) => self.then([Task::Stop(wait.checkpoint()), Task::Poll(wait)]),
                Task::Poll(wait) => self.poll(wait, clock),
                Task::Resume { since } => {
                    self.resume(clock.hundredths(Reading::Interruption).wrapping_sub(since))
                }
                Task::ShowQuestion(question) => self.display.ask(question),
                Task::EraseQuestion(question) => self.display.erase_question(question),
                Task::ShowMenu(menu) => self.show_menu(menu),
                Task::MenuKey(menu) => self.menu_key(menu, clock),
                Task::OpenBook { book, from_menu } => self.open_book(book, from_menu),
                Task::PageKey { book, page } => self.page_key(book, page),
                Task::Dance { dancer, to } => self.move_dancer(dancer, to),
            }
        }
        Checkpoint::Exit
    }

    /// Puts `tasks`, in their order, ahead of everything on the agenda.
    fn then<const N: usize>(&mut self, tasks: [Task; N]) {
        self.agenda.extend(tasks.into_iter().rev());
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

    pub fn frame(&self) -> Frame<'_> {
        self.boss.as_ref().map_or_else(|| self.display.frame(), Boss::frame)
    }

    /// What the speaker was told from the last call up to the timer count `ticks`: divisors of the timer's
    /// 1,193,182 Hz, and `None` for silence.
    pub fn take_tones(&mut self, ticks: u32) -> Vec<Option<u16>> {
        self.speaker.take_tones(ticks)
    }

    /// SAVEGAME.DAT, if a game was saved since the last call.
    pub fn take_save_file(&mut self) -> Option<&[u8]> {
        self.saves.take_changed()
    }
}
