//! Entering a level, and each way of leaving it.

use super::rules_host::RulesPhase;
use super::screen::Screen;
use super::task::Task::{self, *};
use super::{Checkpoint, Game, Wait};
use crate::clock::Clock;
use crate::rules::{Action, Event, HALL_OF_DOORS};
use crate::screens::StatusCounter;
use crate::{Effect, Level, Object};

// The lengths of delays are in milliseconds.
const FLASH_DELAY: Task = Stop(Checkpoint::Delay(150));
const SHORT_DELAY: Task = Stop(Checkpoint::Delay(300));
const DYING_DELAY: Task = Stop(Checkpoint::Delay(1500));

pub(super) fn play(effect: Effect) -> Task {
    Present(Event::Effect(effect))
}

impl Game {
    /// The tiles of a level, counted from 0, as they are designed.
    pub(super) fn level_tiles(&self, level: u8) -> Option<&Level> {
        self.setup.levels.as_ref().unwrap_or(&self.assets.levels).get(usize::from(level))
    }

    pub(super) fn open_level(&mut self) {
        let tiles = self.level_tiles(self.world.level).cloned().unwrap_or_else(Level::empty);
        self.world.start_level(self.world.level, &tiles);
        match &mut self.screen {
            Screen::Original(display) => {
                display.top_bar(self.world.level + 1);
                display.playfield().draw_level(&tiles, &self.world);
            }
            Screen::Storybook(storybook) => storybook.open_level(self.world.level),
        }
        self.schedule([DrawStatus, BeginPlay]);
    }

    /// Draws the level again after the screen was used for something else.
    pub(super) fn redraw_level(&mut self) {
        self.backdrop(false);
        self.screen.original(|display| {
            display.clear_playfield();
            display.playfield().redraw(&self.world);
            display.top_bar(self.world.level + 1);
        });
        self.schedule((self.world.fairy.keys > 0).then_some(Present(Event::Key(true))));
        self.schedule(self.world.wand.pattern.map(|pattern| Present(Event::Pattern(pattern))));
        self.draw_status(false);
    }

    /// Draws the status boxes. In the hall of doors it then plays the fairy's arrival, before the warp key's box.
    /// When the level is only being redrawn, and she is not `entering` it, the arrival is heard but not seen.
    pub(super) fn draw_status(&mut self, entering: bool) {
        self.screen.original(|display| {
            display.status_boxes();
            display.counter(StatusCounter::Lives, self.world.fairy.lives);
            display.counter(StatusCounter::Pennies, self.world.fairy.pennies);
        });
        self.schedule([Present(Event::WarpKey(self.world.fairy.warp_keys > 0))]);
        if self.world.level == HALL_OF_DOORS {
            let toggle = |object| Present(Event::Picture { at: self.world.fairy.body.at, object });
            let flash = [toggle(Object::FLASH), play(Effect::Flash), FLASH_DELAY];
            let arrive = [toggle(Object::FAIRY), play(Effect::WarpArrival), SHORT_DELAY];
            let tasks = flash.into_iter().chain(arrive).chain([toggle(Object::FLASH)]);
            self.schedule(tasks.filter(|task| entering || !matches!(task, Present(Event::Picture { .. }))));
        }
    }

    fn toggle_warp_flash(&mut self) {
        let body = self.world.fairy.body;
        self.draw(Event::Picture { at: body.at + (0, body.dy), object: Object::FLASH });
    }

    pub(super) fn begin_play(&mut self) {
        self.keyboard.forget_tap();
        self.begin_step();
        if self.world.level != HALL_OF_DOORS && !self.world.requests.boss {
            self.schedule([Stop(Checkpoint::LevelOpens), PauseBeforeLevel]);
        }
    }

    pub(super) fn level_is_over(&self) -> bool {
        let (fairy, requests) = (&self.world.fairy, &self.world.requests);
        self.leaving
            || matches!(fairy.action, Action::Quit | Action::Warp)
            || fairy.dead
            || fairy.level_done && !requests.warp_message
            || requests.restore && self.slot.is_some()
            || requests.restart
    }

    pub(super) fn leave_level(&mut self, clock: &mut dyn Clock) {
        if self.world.requests.restart {
            self.speaker.stop_effect(clock);
        }
        self.schedule([ChooseNextLevel, OpenNextLevel]);
        let fairy = &self.world.fairy;
        if fairy.action == Action::Warp {
            let (at, old) = (fairy.body.at, fairy.pose.picture());
            let vanish = Present(Event::Change { from: at, old, to: at, new: Object::EMPTY });
            self.speaker.play(Effect::Flash, clock);
            self.toggle_warp_flash();
            self.schedule([FLASH_DELAY, vanish, play(Effect::WarpDeparture), SHORT_DELAY, SHORT_DELAY]);
            return;
        }
        let collapses = fairy.dead && !fairy.imploded;
        // A dead fairy's beam and halo can reach beyond the playfield, where the next level would not cover them.
        self.schedule((fairy.dead && fairy.lives > 0).then_some(Rules(RulesPhase::WandOut)));
        self.schedule([if collapses { DYING_DELAY } else { SHORT_DELAY }]);
        self.schedule(collapses.then_some(Rules(RulesPhase::Collapse)));
    }

    pub(super) fn choose_next_level(&mut self) {
        if self.world.fairy.level_done {
            let from_hall = self.world.level == HALL_OF_DOORS;
            let Some(next) = self.world.finish_level().filter(|&next| !self.is_own_game_over(next)) else {
                (self.won, self.world.fairy.action) = (true, Action::Quit);
                return;
            };
            if !from_hall {
                self.schedule([GrantLife]);
                self.schedule(self.setup.options.has("AS").then_some(ChooseSlotAndSave));
            }
            self.show_ending_for_a_while();
            self.world.level = next.min(HALL_OF_DOORS);
        } else if self.world.fairy.action == Action::Warp {
            self.world.level = HALL_OF_DOORS;
            self.toggle_warp_flash();
        }
    }

    pub(super) fn grant_life(&mut self) {
        self.world.fairy.lives = self.world.fairy.lives.wrapping_add(1);
        self.screen.original(|display| display.counter(StatusCounter::Lives, self.world.fairy.lives));
    }

    pub(super) fn next_level_or_farewell(&mut self) {
        if std::mem::take(&mut self.world.requests.restore) {
            self.restore();
        }
        if self.leaving || self.world.fairy.action == Action::Quit || self.world.fairy.lives == 0 {
            self.is_over = true;
            self.schedule([Stop(Checkpoint::Wait(Wait::Release)), SayFarewell]);
        } else {
            self.open_level();
        }
    }
}
