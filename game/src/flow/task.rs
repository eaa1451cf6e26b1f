//! The tasks that a [`Game`] has still to do, as data.
//!
//! A task is a piece of work that never waits. Where the original would call a routine that blocks and then carry
//! on, the rewrite schedules a task for each part, with a [`Task::Stop`] wherever the front end must get control.

use bgi::Point;

use super::menu::{Menu, MenuOrigin};
use super::rules_host::RulesPhase;
use super::step::StepRequest;
use super::wait::{FIRST_SLOT, KeyWait};
use super::{Checkpoint, Game, Wait};
use crate::clock::Clock;
use crate::keyboard::ESCAPE;
use crate::rules::Event;
use crate::screens::{Book, Display, Question};

/// Most tasks call one method of [`Game`], which [`Game::run`] names.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) enum Task {
    // Waiting. A wait leaves the key that ended it in `Game::answer`, and a timeout is in hundredths of a second.
    Stop(Checkpoint),
    AwaitRelease,
    Await(KeyWait),
    AwaitWithTimeout(Wait, i32),
    Poll(KeyWait),
    ForgetTap,
    ForgetLastKey,

    // Sound and drawing.
    Present(Event),
    Hush,
    DrawBackdrop,
    DrawStatus,
    Uncover,

    // The title screen.
    LeaveTitle,
    RestoreAtStart,
    ObeyTitleKey,

    // A level, and each step in it.
    OpenLevel,
    BeginPlay,
    MoveFigures,
    Rules(RulesPhase),
    Serve(StepRequest),
    PauseBeforeLevel,
    PauseAfterPages,
    Resume { since: u32 },
    EndStep,
    NextStep,
    ChooseNextLevel,
    GrantLife,
    OpenNextLevel,

    // The menu, and the pages of the dialog box.
    OpenDialog,
    CloseDialog,
    OpenMenu(MenuOrigin),
    ShowMenu(Menu),
    MenuKey(Menu),
    ShowRequestedPage,
    OpenBook { book: Book, from_menu: bool },
    PageKey(Book, usize),
    StorybookPageKey(Book, usize),
    ShowHint,
    ShowRegistration,
    RegistrationKey,
    ExplainWarpKey,
    CalibrateJoystick,
    PollBoss,

    // Questions, saving and restoring.
    ShowQuestion(Question),
    EraseQuestion(Question),
    ListKey(Question, usize),
    ConfirmQuit,
    ChooseSlotAndSave,
    TakeSlot,
    Save,
    Restore,

    // The ending.
    SayFarewell,
    BeginEnding,
    AwaitScene,
    ShowCaption,
    UpdateTune,
    BeginFreeing,
    NextCaptive,
    SeekPlace,
    FreeCaptive,
    ContinueFreeing,
    BeginDance,
    MoveDancer(usize, Point),
    EndMove,
}

impl Game {
    /// Does one task, which may schedule others. Returns the checkpoint to stop at, if there is one.
    pub(super) fn run(&mut self, task: Task, clock: &mut dyn Clock) -> Option<Checkpoint> {
        match task {
            Task::Stop(checkpoint) => return Some(checkpoint),
            Task::AwaitRelease => self.await_release(),
            Task::Await(wait) => self.schedule([Task::Stop(Checkpoint::Wait(wait.name)), Task::Poll(wait)]),
            Task::AwaitWithTimeout(name, timeout) => self.await_with_timeout(name, timeout, clock),
            Task::Poll(wait) => self.poll(wait, clock),
            Task::ForgetTap => self.keyboard.forget_tap(),
            Task::ForgetLastKey => self.keyboard.forget_last(),

            Task::Present(event) => self.present(event, clock),
            Task::Hush => self.speaker.hush(clock),
            Task::DrawBackdrop => self.backdrop(false),
            Task::DrawStatus => self.draw_status(true),
            Task::Uncover => self.screen.uncover(),

            Task::LeaveTitle => self.leave_title(),
            Task::RestoreAtStart => self.restore_at_start(),
            Task::ObeyTitleKey => self.obey_title_key(),

            Task::OpenLevel => self.open_level(),
            Task::BeginPlay => self.begin_play(),
            Task::MoveFigures => self.move_figures(clock),
            Task::Rules(phase) => self.run_rules(phase, clock),
            Task::Serve(request) => self.serve(request, clock),
            Task::PauseBeforeLevel => self.pause(true, clock),
            Task::PauseAfterPages => self.pause_after_pages(clock),
            Task::Resume { since } => self.resume(since, clock),
            Task::EndStep => return Some(self.step_end()),
            Task::NextStep if self.level_is_over() => self.leave_level(clock),
            Task::NextStep => self.begin_step(),
            Task::ChooseNextLevel => self.choose_next_level(),
            Task::GrantLife => self.grant_life(),
            Task::OpenNextLevel => self.next_level_or_farewell(),

            Task::OpenDialog => self.screen.original(Display::open_dialog),
            Task::CloseDialog => self.close_dialog(),
            Task::OpenMenu(origin) => self.open_menu(origin),
            Task::ShowMenu(menu) => self.show_menu(menu),
            Task::MenuKey(menu) => self.menu_key(menu, clock),
            Task::ShowRequestedPage => self.show_requested_page(clock),
            Task::OpenBook { book, from_menu } => self.open_book(book, from_menu),
            Task::PageKey(book, page) => self.page_key(book, page),
            Task::StorybookPageKey(book, page) => self.storybook_page_key(book, page),
            Task::ShowHint => self.show_hint(),
            Task::ShowRegistration => self.show_registration(),
            Task::RegistrationKey => self.await_registration_key(self.answer != ESCAPE),
            Task::ExplainWarpKey => self.explain_warp_key(),
            Task::CalibrateJoystick => self.calibrate_joystick(),
            Task::PollBoss => self.poll_boss(),

            Task::ShowQuestion(question) => self.screen.original(|display| display.ask(question)),
            Task::EraseQuestion(question) => self.screen.original(|display| display.erase_question(question)),
            Task::ListKey(question, line) => self.list_key(question, line),
            Task::ConfirmQuit => self.confirm_quit(),
            Task::ChooseSlotAndSave => self.choose_slot_and_save(),
            Task::TakeSlot => self.slot = self.answer.checked_sub(FIRST_SLOT).map(usize::from),
            Task::Save => self.save(),
            Task::Restore => self.restore(),

            Task::SayFarewell => self.farewell(),
            Task::BeginEnding => self.freeing_and_dance(),
            Task::AwaitScene => self.await_scene(),
            Task::ShowCaption => self.screen.original(|display| display.caption_key_to_continue(false)),
            Task::UpdateTune => self.update_tune(clock),
            Task::BeginFreeing => self.begin_freeing(clock),
            Task::NextCaptive => self.next_captive(clock),
            Task::SeekPlace => self.seek_place(),
            Task::FreeCaptive => self.free_captive_in_time(clock),
            Task::ContinueFreeing => self.continue_freeing(clock),
            Task::BeginDance => self.begin_dance(clock),
            Task::MoveDancer(dancer, to) => self.move_dancer(dancer, to),
            Task::EndMove => self.end_move_in_time(clock),
        }
        None
    }
}
