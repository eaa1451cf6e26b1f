//! From the title screen to the first level.

use bgi::Driver;

use super::Task::{Do, OpenBook, Timed};
use super::ending::FAREWELL_PATIENCE;
use super::menu::Occasion;
use super::{Game, Wait};
use crate::Options;
use crate::keyboard::{ESCAPE, F1, letter};
use crate::rules::{HALL_OF_DOORS, Settings, World};
use crate::screens::Book;

/// In hundredths of a second.
const TITLE_PATIENCE: i32 = 3000;
/// What `LT` and `LA` make of their timers.
const LONG_TIME: i32 = 1000;
const MANY_LIVES: u8 = 99;

pub(super) fn new_world(options: &Options, seed: u32) -> World {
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
    /// `level`, counted from 1, is one to go straight to.
    pub(super) fn start(&mut self, level: Option<u8>) {
        self.backdrop(level.is_none());
        if self.options.has("JIG") {
            let wait = Timed(|game, clock| game.linger(Wait::Title, FAREWELL_PATIENCE, clock));
            self.then([wait, Do(Self::freeing_and_dance)]);
        } else if let Some(level) = level {
            if self.options.has("AR") {
                self.restore();
            }
            self.world.level = level.saturating_sub(1).min(HALL_OF_DOORS);
            self.open_level();
        } else if self.options.has("SK") {
            self.then([Do(Self::restore_at_start), Do(Self::open_level)]);
        } else {
            self.then([
                Timed(|game, clock| game.linger(Wait::Title, TITLE_PATIENCE, clock)),
                Do(Self::leave_title),
            ]);
        }
    }

    pub(super) fn backdrop(&mut self, with_title: bool) {
        self.display.backdrop(with_title, &mut || self.world.random.below(2) == 1);
    }

    /// The key that ends the title screen is a command too, which is obeyed only after the menu.
    fn leave_title(&mut self) {
        self.title_key = self.keyboard.last();
        if self.title_key == letter(b'w') && self.world.fairy.warp_keys > 0 {
            self.world.level = HALL_OF_DOORS;
        }
        self.then([Do(Self::first_menu), Do(Self::restore_at_start), Do(Self::obey_title_key)]);
    }

    fn first_menu(&mut self) {
        if self.options.has("AR") {
            return;
        }
        self.display.empty_title_dialog();
        let calibrate = Do(|game| {
            if game.options.has("JOY") || game.options.has("JOYST") {
                game.calibrate_joystick();
            }
        });
        let redraw = Do(|game| {
            if game.display.driver() == Driver::Cga {
                game.backdrop(false);
            }
        });
        self.then([calibrate, Do(|game| game.open_menu(Occasion::Title)), redraw]);
    }

    fn restore_at_start(&mut self) {
        let asked = self.options.has("AR") || self.title_key == letter(b'r') || self.world.requests.restore;
        if asked && self.saves.exists() {
            self.then([Do(Self::choose_slot_to_restore), Do(Self::restore)]);
        }
    }

    fn obey_title_key(&mut self) {
        if !self.leaving && self.title_key != ESCAPE {
            self.then([Do(Self::open_level)]);
        }
        if [F1, letter(b'h')].contains(&self.title_key) {
            self.then([
                Timed(|game, clock| game.speaker.stop_effect(clock)),
                OpenBook { book: Book::Rules, from_menu: false },
                Do(|game| game.backdrop(false)),
            ]);
        }
    }
}
