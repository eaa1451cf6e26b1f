//! From the title screen to the first level.

use bgi::Driver;

use super::ending::FAREWELL_TIMEOUT;
use super::level::play;
use super::menu::MenuOrigin;
use super::task::Task::*;
use super::{Game, Wait};
use crate::keyboard::{ESCAPE, F1, letter};
use crate::rules::{HALL_OF_DOORS, Settings, World};
use crate::screens::{Book, Display, Question};
use crate::{Effect, Options};

/// In hundredths of a second.
const TITLE_TIMEOUT: i32 = 3000;
/// With the option `LT` or `LA`, how long a transformation or a crab's absence lasts.
const LONG_TIME: i32 = 1000;
const MANY_LIVES: u8 = 99;

pub(crate) fn new_world(options: &Options, seed: u32) -> World {
    let usual = Settings::default();
    let settings = Settings {
        lives: if options.has("ML") { MANY_LIVES } else { usual.lives },
        immortal: options.has("IMMORT"),
        crabs_flee: options.has("SCARE"),
        slow_crabs: options.has("SLOCRAB"),
        transformation_time: if options.has("LT") { LONG_TIME } else { usual.transformation_time },
        crab_absence: if options.has("LA") { LONG_TIME } else { usual.crab_absence },
    };
    let mut world = World::new(settings, seed);
    world.fairy.warp_keys = options.has("AW").into();
    world
}

impl Game {
    /// Schedules the beginning of the game: normally the title screen, unless the setup skips it.
    pub(super) fn start(&mut self) {
        self.backdrop(self.setup.level.is_none());
        if self.setup.options.has("JIG") {
            self.schedule([AwaitWithTimeout(Wait::Title, FAREWELL_TIMEOUT), BeginEnding]);
        } else if let Some(level) = self.setup.level {
            if self.setup.options.has("AR") {
                self.restore();
            }
            self.world.level = level.saturating_sub(1).min(HALL_OF_DOORS);
            self.open_level();
        } else if self.setup.options.has("SK") {
            self.schedule([RestoreAtStart, OpenLevel]);
        } else {
            self.schedule([AwaitWithTimeout(Wait::Title, TITLE_TIMEOUT), LeaveTitle]);
        }
    }

    pub(super) fn backdrop(&mut self, with_title: bool) {
        self.screen.original(|display| display.backdrop(with_title, &mut || self.world.random.below(2) == 1));
        self.screen.storybook(|storybook| storybook.panel = None);
    }

    /// The key that ends the title screen is a command too, which is obeyed only after the menu.
    pub(super) fn leave_title(&mut self) {
        self.title_key = self.keyboard.last();
        if self.title_key == letter(b'w') && self.world.fairy.warp_keys > 0 {
            self.world.level = HALL_OF_DOORS;
        }
        self.schedule([RestoreAtStart, ObeyTitleKey]);
        if !self.setup.options.has("AR") {
            self.screen.original(Display::empty_title_dialog);
            self.schedule((self.screen.is_original_on(Driver::Cga)).then_some(DrawBackdrop));
            self.schedule([OpenMenu(MenuOrigin::Title)]);
            self.schedule(
                (self.setup.options.has("JOY") || self.setup.options.has("JOYST"))
                    .then_some(CalibrateJoystick),
            );
        }
    }

    pub(super) fn restore_at_start(&mut self) {
        let asked =
            self.setup.options.has("AR") || self.title_key == letter(b'r') || self.world.requests.restore;
        if asked && self.saves.exists() {
            self.schedule([Restore]);
            self.choose_slot(Question::RestoreSlot);
        }
    }

    pub(super) fn obey_title_key(&mut self) {
        // The storybook's title says that any key or button starts the game, so there Esc is no command.
        let is_leaving = self.leaving || self.title_key == ESCAPE && !self.screen.is_storybook();
        self.schedule((!is_leaving).then_some(OpenLevel));
        if [F1, letter(b'h')].contains(&self.title_key) {
            let rules = OpenBook { book: Book::Rules, from_menu: false };
            self.schedule([play(Effect::Silence), rules, DrawBackdrop]);
        }
    }
}
