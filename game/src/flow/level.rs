//! Entering a level, and each way of leaving it.

use super::Task::{self, Do, Stop, Timed};
use super::relay::Part;
use super::{Checkpoint, Game, Wait};
use crate::clock::Clock;
use crate::rules::{Action, Event, HALL_OF_DOORS};
use crate::screens::Counter;
use crate::{Effect, Level, Object};

/// In milliseconds.
const FLASH_TIME: u16 = 150;
const SHORT_REST: u16 = 300;
const DYING_TIME: u16 = 1500;

impl Game {
    pub(super) fn open_level(&mut self) {
        let empty = Level::empty();
        let tiles = self.levels.get(usize::from(self.world.level)).unwrap_or(&empty);
        self.world.start_level(self.world.level, tiles);
        self.display.top_bar(self.world.level + 1);
        self.display.playfield().draw_level(tiles, &self.world);
        self.then([Do(|game| game.draw_status(true)), Do(Self::begin_play)]);
    }

    /// Draws the level again after the screen was used for something else.
    pub(super) fn redraw_level(&mut self) {
        self.backdrop(false);
        self.display.clear_playfield();
        self.display.playfield().redraw(&self.world);
        self.display.top_bar(self.world.level + 1);
        let draw_items = Do(|game| {
            game.world.wand.pattern.inspect(|&pattern| game.display.wand_pattern(pattern));
            if game.world.fairy.keys > 0 {
                game.display.key(true);
            }
        });
        self.then([Do(|game| game.draw_status(false)), draw_items]);
    }

    /// In the hall of doors the fairy arrives now. A redraw goes through her arrival again, out of sight.
    fn draw_status(&mut self, entering: bool) {
        self.display.status_boxes();
        self.display.counter(Counter::Lives, self.world.fairy.lives);
        self.display.counter(Counter::Pennies, self.world.fairy.pennies);
        self.then([Do(|game| game.display.warp_key(game.world.fairy.warp_keys > 0))]);
        if self.world.level == HALL_OF_DOORS {
            let seen = |draw: fn(&mut Self)| Do(if entering { draw } else { |_| {} });
            self.then([
                seen(|game| game.toggle_at_fairy(Object::FLASH, 0)),
                Timed(|game, clock| game.speaker.play(Effect::Flash, clock)),
                Stop(Checkpoint::Delay(FLASH_TIME)),
                seen(|game| game.toggle_at_fairy(Object::FAIRY, 0)),
                Timed(|game, clock| game.speaker.play(Effect::WarpArrival, clock)),
                Stop(Checkpoint::Delay(SHORT_REST)),
                seen(|game| game.toggle_at_fairy(Object::FLASH, 0)),
            ]);
        }
    }

    fn toggle_at_fairy(&mut self, object: Object, lower_by: i32) {
        self.display.draw(Event::Picture { at: self.world.fairy.body.at + (0, lower_by), object });
    }

    fn toggle_warp_flash(&mut self) {
        self.toggle_at_fairy(Object::FLASH, self.world.fairy.body.dy);
    }

    fn vanish(&mut self) {
        let fairy = &self.world.fairy;
        let (at, new) = (fairy.body.at, Object::EMPTY);
        self.display.draw(Event::Change { from: at, old: fairy.pose.picture(), to: at, new });
    }

    fn begin_play(&mut self) {
        self.keyboard.forget_tap();
        self.then([Do(Self::step)]);
        if self.world.level != HALL_OF_DOORS && !self.world.requests.boss {
            self.then([Stop(Checkpoint::LevelOpens), Timed(Self::pause)]);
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
        self.then([Do(Self::move_on), Do(Self::next_level_or_farewell)]);
        let fairy = &self.world.fairy;
        if fairy.action == Action::Warp {
            self.speaker.play(Effect::Flash, clock);
            self.toggle_warp_flash();
            self.then([
                Stop(Checkpoint::Delay(FLASH_TIME)),
                Do(Self::vanish),
                Timed(|game, clock| game.speaker.play(Effect::WarpDeparture, clock)),
                Stop(Checkpoint::Delay(SHORT_REST)),
                Stop(Checkpoint::Delay(SHORT_REST)),
            ]);
        } else if fairy.dead && !fairy.imploded {
            self.then([
                Task::Rules(Part::Collapse),
                Stop(Checkpoint::Delay(DYING_TIME)),
                Do(Self::lower_wand),
            ]);
        } else {
            self.then([Stop(Checkpoint::Delay(SHORT_REST)), Do(Self::lower_wand)]);
        }
    }

    /// Takes down a dead fairy's beam and halo, which can reach beyond the playfield.
    fn lower_wand(&mut self) {
        let fairy = &self.world.fairy;
        if fairy.dead && fairy.lives > 0 {
            self.then([Task::Rules(Part::WandOut)]);
        }
    }

    fn move_on(&mut self) {
        if self.world.fairy.level_done {
            let from_hall = self.world.level == HALL_OF_DOORS;
            let Some(next) = self.world.finish_level().filter(|&next| !self.is_own_game_over(next)) else {
                (self.won, self.world.fairy.action) = (true, Action::Quit);
                return;
            };
            if !from_hall {
                self.then([Do(Self::save_if_automatic), Do(Self::grant_life)]);
            }
            self.show_ending_for_a_while();
            self.world.level = next.min(HALL_OF_DOORS);
        } else if self.world.fairy.action == Action::Warp {
            self.world.level = HALL_OF_DOORS;
            self.toggle_warp_flash();
        }
    }

    fn save_if_automatic(&mut self) {
        if self.options.has("AS") {
            self.choose_slot_and_save();
        }
    }

    fn grant_life(&mut self) {
        self.world.fairy.lives = self.world.fairy.lives.wrapping_add(1);
        self.display.counter(Counter::Lives, self.world.fairy.lives);
    }

    fn next_level_or_farewell(&mut self) {
        if std::mem::take(&mut self.world.requests.restore) {
            self.restore();
        }
        if self.leaving || self.world.fairy.action == Action::Quit || self.world.fairy.lives == 0 {
            self.is_over = true;
            self.then([Stop(Checkpoint::Wait(Wait::Release)), Do(Self::farewell)]);
        } else {
            self.open_level();
        }
    }
}
