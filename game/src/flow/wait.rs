//! Waiting for keys: pauses, questions, and screens that give up after a while.

use bgi::Driver;

use super::task::Task::*;
use super::{Checkpoint, Game, Wait};
use crate::clock::{Clock, ClockSite, elapsed};
use crate::keyboard::letter;
use crate::rules::Keys;
use crate::screens::{Display, Question};

/// In hundredths of a second.
const BLINK_TIME: i32 = 50;
pub(super) const YES: u8 = letter(b'y');
/// The scan code of the key for the first save slot. Those of the other eight follow.
pub(super) const FIRST_SLOT: u8 = 2;

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) enum BlinkingText {
    Question(Question),
    Caption,
}

/// The phase of blinking text. All such text shares it, so a new question starts where the last one stopped.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Blink {
    bright: bool,
    changed: u32,
}

/// Which keys end a wait.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
enum Wanted {
    Any,
    OneOf(Keys),
    /// This key ends it as soon as it is down, even if another was pressed after it.
    Held(u8),
}

/// A wait that leaves its key in [`Game::answer`].
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct KeyWait {
    pub(super) name: Wait,
    keys: Wanted,
    blinking: Option<BlinkingText>,
    /// When the wait began, and how long it may last, in hundredths of a second.
    timeout: Option<(u32, i32)>,
}

impl KeyWait {
    pub(super) const fn any(name: Wait) -> Self {
        Self { name, keys: Wanted::Any, blinking: None, timeout: None }
    }

    pub(super) const fn one_of(name: Wait, keys: Keys) -> Self {
        Self { keys: Wanted::OneOf(keys), ..Self::any(name) }
    }

    pub(super) const fn held(name: Wait, key: u8) -> Self {
        Self { keys: Wanted::Held(key), ..Self::any(name) }
    }

    pub(super) fn blinking(self, text: BlinkingText) -> Self {
        Self { blinking: Some(text), ..self }
    }
}

impl Game {
    /// Waits until no key is down.
    pub(super) fn await_release(&mut self) {
        if self.keyboard.any_down() {
            self.schedule([Stop(Checkpoint::Wait(Wait::Release)), AwaitRelease]);
        }
    }

    /// One pass of a wait's loop.
    pub(super) fn poll(&mut self, wait: KeyWait, clock: &mut dyn Clock) {
        if let Some(text) = wait.blinking {
            self.blink(text, clock);
        }
        let key = match wait.keys {
            Wanted::Any => self.keyboard.pressed(),
            Wanted::OneOf(keys) => self.keyboard.pressed().filter(|&key| keys.has(key)),
            Wanted::Held(key) => self.keyboard.is_down(key).then_some(key),
        };
        let mut is_timed_out = |(since, limit)| elapsed(since, clock.hundredths(ClockSite::Timeout)) > limit;
        if let Some(key) = key {
            self.answer = key;
        } else if !wait.timeout.is_some_and(&mut is_timed_out) {
            self.schedule([Await(wait)]);
        }
    }

    fn blink(&mut self, text: BlinkingText, clock: &mut dyn Clock) {
        let Blink { bright, changed } = self.blink;
        if elapsed(changed, clock.hundredths(ClockSite::Blink)) > BLINK_TIME {
            self.screen.original(|display| match text {
                BlinkingText::Question(question) => display.blink_question(question, bright),
                BlinkingText::Caption => display.caption_key_to_continue(bright),
            });
            self.blink = Blink { bright: !bright, changed: clock.hundredths(ClockSite::Blink) };
        }
    }

    /// Waits for a new key, or for `limit` hundredths of a second.
    pub(super) fn await_with_timeout(&mut self, name: Wait, limit: i32, clock: &mut dyn Clock) {
        let timeout = Some((clock.hundredths(ClockSite::Timeout), limit));
        self.schedule([AwaitRelease, Await(KeyWait { timeout, ..KeyWait::any(name) })]);
    }

    /// Pauses until a key is pressed. That key is still down in the next step, so tapping P plays one step at a time.
    pub(super) fn pause(&mut self, is_before_level: bool, clock: &mut dyn Clock) {
        self.speaker.stop_effect(clock);
        self.stop_timers(clock);
        self.screen.original(Display::reset_lines);
        if !self.setup.options.has("IP") {
            self.show_pause(is_before_level);
        }
        self.schedule([AwaitRelease, Await(KeyWait::any(Wait::Pause)), Uncover]);
    }

    pub(super) fn ask(&mut self, question: Question) {
        if self.screen.is_storybook() {
            return self.ask_with_list(question);
        }
        let wait = KeyWait::one_of(Wait::Question, question.keys());
        let wait = match self.setup.driver {
            Driver::Ega => wait.blinking(BlinkingText::Question(question)),
            Driver::Cga => wait,
        };
        let (show, erase) = (ShowQuestion(question), EraseQuestion(question));
        self.screen.original(Display::clear_notice);
        match question {
            Question::Quit => {
                self.schedule([AwaitRelease, show, Await(wait), ForgetTap, AwaitRelease, erase])
            }
            _ => self.schedule([AwaitRelease, show, Await(wait), erase, ForgetTap, AwaitRelease]),
        }
    }
}
