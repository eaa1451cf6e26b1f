//! One step of play, and the player's requests that interrupt it.

use bgi::Driver;

use super::Task::{self, Await, AwaitRelease, Do, OpenBook, Resume, Stop, Timed};
use super::menu::Occasion;
use super::relay::Part;
use super::wait::{KeyWait, YES};
use super::{Checkpoint, Game, Wait};
use crate::clock::{Clock, Reading, TICKS_PER_DAY, hundredths_at};
use crate::keyboard::Keyboard;
use crate::rules::{Action, HALL_OF_DOORS, Requests};
use crate::screens::{Book, Boss, Leave, Question};

/// In milliseconds.
const WARP_KEY_SURPRISE: u16 = 500;

impl Game {
    pub(super) fn step(&mut self) {
        self.then([
            Stop(Checkpoint::StepBegins),
            Timed(|game, clock| game.step_began = clock.hundredths(Reading::StepBegins)),
            Task::Rules(Part::Figures),
            Timed(Self::pause_if_asked),
            Timed(Self::menu_if_asked),
            Timed(Self::pages_if_asked),
            Timed(Self::save_if_asked),
            Task::Rules(Part::Consequences),
            Do(Self::end_step),
            Timed(Self::restore_if_asked),
            Timed(Self::quit_if_asked),
            Timed(|game, clock| if game.level_is_over() { game.leave_level(clock) } else { game.step() }),
        ]);
    }

    fn end_step(&mut self) {
        self.then([Stop(Checkpoint::StepEnds {
            until: self.step_began.wrapping_add(self.options.pace().0),
        })]);
    }

    /// Makes the time from now until the tasks that are scheduled next are done count for nothing.
    fn interrupt(&mut self, clock: &mut dyn Clock) {
        self.then([Resume { since: clock.hundredths(Reading::Interruption) }]);
    }

    pub(super) fn resume(&mut self, lost: u32) {
        self.world.delay_timers(lost as i32);
        self.step_began = self.step_began.wrapping_add(lost);
    }

    fn pause_if_asked(&mut self, clock: &mut dyn Clock) {
        if std::mem::take(&mut self.world.requests.pause) {
            self.pause(clock);
        }
    }

    /// The pause that follows the menu comes only in the next step.
    fn menu_if_asked(&mut self, clock: &mut dyn Clock) {
        if self.world.fairy.action == Action::Menu {
            self.world.requests.pause = true;
            self.interrupt(clock);
            self.in_dialog(Do(|game| game.open_menu(Occasion::Level)));
        }
    }

    fn in_dialog(&mut self, pages: Task) {
        let close = Do(|game| match game.display.driver() {
            Driver::Ega => game.display.uncover(),
            Driver::Cga => game.redraw_level(),
        });
        self.then([Do(|game| game.display.open_dialog()), pages, close]);
    }

    /// A request waits until the beam is gone.
    fn pages_if_asked(&mut self, clock: &mut dyn Clock) {
        let Requests { help, boss, first_level_help, controls, warp_message, joystick, .. } =
            self.world.requests;
        if !(help || boss || first_level_help || controls || warp_message || joystick)
            || self.world.wand.beam_shown
        {
            return;
        }
        self.speaker.hush(clock);
        self.then([Timed(Self::pause_after_pages)]);
        self.interrupt(clock);
        if boss {
            return self.boss_screen(clock);
        }
        self.in_dialog(Timed(Self::requested_pages));
        if warp_message && self.display.driver() == Driver::Cga {
            self.then([Stop(Checkpoint::Delay(WARP_KEY_SURPRISE))]);
        }
    }

    /// Of several requests, those after the first are dropped. But the help menu leaves them for the next step.
    fn requested_pages(&mut self, clock: &mut dyn Clock) {
        let requests = &mut self.world.requests;
        if std::mem::take(&mut requests.help) {
            return self.open_menu(Occasion::Help);
        }
        let asked = [&mut requests.first_level_help, &mut requests.controls, &mut requests.warp_message];
        let [first_level, controls, warp_key] = asked.map(std::mem::take);
        requests.joystick = false;
        self.then([match (first_level, controls, warp_key) {
            (true, ..) => OpenBook { book: Book::FirstLevel, from_menu: false },
            (_, true, _) => OpenBook { book: Book::Controls, from_menu: false },
            (.., true) => Do(Self::explain_warp_key),
            _ => Do(Self::calibrate_joystick),
        }]);
        if warp_key {
            self.then([Stop(Checkpoint::Delay(WARP_KEY_SURPRISE))]);
        } else {
            self.speaker.stop_effect(clock);
        }
    }

    fn explain_warp_key(&mut self) {
        self.display.warp_key_page();
        self.then([AwaitRelease, Await(KeyWait::any(Wait::Page))]);
    }

    fn pause_after_pages(&mut self, clock: &mut dyn Clock) {
        let Requests { restore, save, restart, boss, .. } = self.world.requests;
        self.world.requests.pause = false;
        if self.world.level != HALL_OF_DOORS && !(restore || save || restart || boss || self.leaving) {
            self.pause(clock);
        }
    }

    fn boss_screen(&mut self, clock: &mut dyn Clock) {
        self.speaker.stop_effect(clock);
        let time = hundredths_at(clock.ticks(Reading::BossScreen) % TICKS_PER_DAY);
        // The BIOS takes the keyboard over, and knows nothing of keys that are already down.
        self.keyboard = Keyboard::default();
        self.boss = Some(Boss::new(&self.assets.script, self.font.clone(), time));
        self.then([Stop(Checkpoint::Wait(Wait::Boss)), Do(Self::watch_boss)]);
    }

    fn watch_boss(&mut self) {
        match self.boss.as_ref().and_then(|boss| boss.left) {
            None => self.then([Stop(Checkpoint::Wait(Wait::Boss)), Do(Self::watch_boss)]),
            Some(Leave::ToDos) => self.agenda.clear(),
            Some(Leave::ToGame) => {
                (self.boss, self.keyboard) = (None, Keyboard::default());
                (self.world.requests.boss, self.world.fairy.action) = (false, Action::Idle);
                self.display.reset_lines();
                self.redraw_level();
            }
        }
    }

    fn save_if_asked(&mut self, clock: &mut dyn Clock) {
        if std::mem::take(&mut self.world.requests.save) {
            self.interrupt(clock);
            self.choose_slot_and_save();
        }
    }

    fn restore_if_asked(&mut self, clock: &mut dyn Clock) {
        if self.world.requests.restore {
            self.interrupt(clock);
            self.world.requests.restore = self.saves.exists();
            if self.saves.exists() {
                self.choose_slot_to_restore();
            }
        }
    }

    fn quit_if_asked(&mut self, clock: &mut dyn Clock) {
        if self.world.fairy.action == Action::Quit {
            self.interrupt(clock);
            self.then([Do(|game| {
                if game.answer != YES {
                    game.world.fairy.action = Action::Idle;
                }
            })]);
            self.ask(Question::Quit);
        }
    }
}
