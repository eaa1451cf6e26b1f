//! One step of play, and the player's requests that interrupt it.

use bgi::Driver;

use super::menu::MenuOrigin;
use super::rules_host::RulesPhase;
use super::task::Task::{self, *};
use super::wait::{KeyWait, YES};
use super::{Checkpoint, Game, Wait};
use crate::clock::{Clock, ClockSite, TICKS_PER_DAY, hundredths_at};
use crate::keyboard::KeyState;
use crate::rules::{Action, HALL_OF_DOORS, Requests};
use crate::screens::{Book, Boss, BossExit, Display, Question};
use crate::storybook::{Notice, Panel, Storybook};

/// The delay, in milliseconds, between finding the first warp key and the page that explains it.
const WARP_KEY_DELAY: Task = Stop(Checkpoint::Delay(500));

/// Something that the player can ask for during a step, and that stops the game's timers while it is served.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) enum StepRequest {
    Pause,
    Menu,
    Pages,
    Save,
    Restore,
    Quit,
}

impl Game {
    pub(super) fn begin_step(&mut self) {
        self.schedule([
            Stop(Checkpoint::StepBegins),
            MoveFigures,
            Serve(StepRequest::Pause),
            Serve(StepRequest::Menu),
            Serve(StepRequest::Pages),
            Serve(StepRequest::Save),
            Rules(RulesPhase::Consequences),
            EndStep,
            Serve(StepRequest::Restore),
            Serve(StepRequest::Quit),
            NextStep,
        ]);
    }

    pub(super) fn move_figures(&mut self, clock: &mut dyn Clock) {
        self.step_began = clock.hundredths(ClockSite::StepBegins);
        self.screen.storybook(Storybook::next_picture);
        self.run_rules(RulesPhase::Figures, clock);
    }

    pub(super) fn step_end(&self) -> Checkpoint {
        Checkpoint::StepEnds { until: self.step_began.wrapping_add(self.setup.options.pace().0) }
    }

    /// Serves `request`, if the player has asked for it.
    pub(super) fn serve(&mut self, request: StepRequest, clock: &mut dyn Clock) {
        let (requests, action) = (&mut self.world.requests, self.world.fairy.action);
        match request {
            StepRequest::Pause if std::mem::take(&mut requests.pause) => self.pause(false, clock),
            StepRequest::Menu if action == Action::Menu => {
                // The game pauses after the menu, but only in the next step: this step is past its pause.
                requests.pause = true;
                self.stop_timers(clock);
                self.schedule([OpenDialog, OpenMenu(MenuOrigin::Level), CloseDialog]);
            }
            StepRequest::Pages => self.serve_pages(clock),
            StepRequest::Save if std::mem::take(&mut requests.save) => {
                self.stop_timers(clock);
                self.choose_slot_and_save();
            }
            StepRequest::Restore if requests.restore => {
                requests.restore = self.saves.exists();
                self.stop_timers(clock);
                if self.saves.exists() {
                    self.choose_slot(Question::RestoreSlot);
                } else {
                    self.screen.storybook(|storybook| storybook.notice(Notice::NothingSaved));
                }
            }
            StepRequest::Quit if action == Action::Quit => {
                self.stop_timers(clock);
                self.schedule([ConfirmQuit]);
                self.ask(Question::Quit);
            }
            _ => {}
        }
    }

    /// Stops the game's timers until the tasks that are scheduled after this call have run.
    pub(super) fn stop_timers(&mut self, clock: &mut dyn Clock) {
        self.schedule([Resume { since: clock.hundredths(ClockSite::Interruption) }]);
    }

    /// Moves every timer on by the length of an interruption that began at `since`.
    pub(super) fn resume(&mut self, since: u32, clock: &mut dyn Clock) {
        let lost = clock.hundredths(ClockSite::Interruption).wrapping_sub(since);
        self.world.delay_timers(lost as i32);
        self.step_began = self.step_began.wrapping_add(lost);
    }

    pub(super) fn close_dialog(&mut self) {
        if self.screen.is_original_on(Driver::Cga) { self.redraw_level() } else { self.screen.uncover() }
    }

    /// Opens the boss screen or the dialog box, if a page was asked for. While the beam shows, the request waits.
    fn serve_pages(&mut self, clock: &mut dyn Clock) {
        let Requests { help, boss, first_level_help, controls, warp_message, joystick, .. } =
            self.world.requests;
        let is_asked = help || boss || first_level_help || controls || warp_message || joystick;
        if !is_asked || self.world.wand.beam_shown {
            return;
        }
        self.speaker.hush(clock);
        self.schedule([PauseAfterPages]);
        self.stop_timers(clock);
        if boss {
            return self.boss_screen(clock);
        }
        self.schedule([OpenDialog, ShowRequestedPage, CloseDialog]);
        self.schedule((warp_message && self.screen.is_original_on(Driver::Cga)).then_some(WARP_KEY_DELAY));
    }

    /// Shows the first of the requested pages and drops the other requests. The help menu is the exception: it
    /// leaves them for the next step.
    pub(super) fn show_requested_page(&mut self, clock: &mut dyn Clock) {
        let requests = &mut self.world.requests;
        if std::mem::take(&mut requests.help) {
            return self.open_menu(MenuOrigin::Help);
        }
        let asked = [&mut requests.first_level_help, &mut requests.controls, &mut requests.warp_message];
        let [first_level, controls, warp_key] = asked.map(std::mem::take);
        requests.joystick = false;
        self.schedule([match (first_level, controls, warp_key) {
            (true, ..) => OpenBook { book: Book::FirstLevel, from_menu: false },
            (_, true, _) => OpenBook { book: Book::Controls, from_menu: false },
            (.., true) => ExplainWarpKey,
            _ => CalibrateJoystick,
        }]);
        if warp_key {
            self.schedule([WARP_KEY_DELAY]);
        } else {
            self.speaker.stop_effect(clock);
        }
    }

    pub(super) fn explain_warp_key(&mut self) {
        self.screen.original(Display::warp_key_page);
        self.screen.show(Panel::WarpKey);
        self.schedule([AwaitRelease, Await(KeyWait::any(Wait::Page))]);
    }

    pub(super) fn pause_after_pages(&mut self, clock: &mut dyn Clock) {
        let Requests { restore, save, restart, boss, .. } = self.world.requests;
        self.world.requests.pause = false;
        let is_busy = restore || save || restart || boss || self.leaving || self.menu_ends_level();
        if self.world.level != HALL_OF_DOORS && !is_busy {
            self.pause(false, clock);
        }
    }

    fn boss_screen(&mut self, clock: &mut dyn Clock) {
        self.speaker.stop_effect(clock);
        if self.screen.is_storybook() {
            return self.show_homework();
        }
        let time = hundredths_at(clock.ticks(ClockSite::BossScreen) % TICKS_PER_DAY);
        // The BIOS takes the keyboard over, and knows nothing of keys that are already down.
        self.keyboard = KeyState::default();
        self.boss = Some(Boss::new(&self.assets.program, &self.setup.font, time));
        self.poll_boss();
    }

    pub(super) fn poll_boss(&mut self) {
        match self.boss.as_ref().and_then(|boss| boss.left) {
            None => self.schedule([Stop(Checkpoint::Wait(Wait::Boss)), PollBoss]),
            Some(BossExit::ToDos) => self.tasks.clear(),
            Some(BossExit::ToGame) => {
                (self.boss, self.keyboard) = (None, KeyState::default());
                (self.world.requests.boss, self.world.fairy.action) = (false, Action::Idle);
                self.screen.original(Display::reset_lines);
                self.redraw_level();
            }
        }
    }

    pub(super) fn confirm_quit(&mut self) {
        if self.answer != YES {
            self.world.fairy.action = Action::Idle;
        }
    }
}
