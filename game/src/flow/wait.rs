//! Waiting for keys: pauses, questions, and screens that give up after a while.

use bgi::Driver;

use super::Task::{Await, AwaitRelease, Do, EraseQuestion, Resume, ShowQuestion, Stop};
use super::{Checkpoint, Game, Wait};
use crate::clock::{Clock, Reading, elapsed};
use crate::keyboard::{ESCAPE, letter};
use crate::screens::Question;

/// In hundredths of a second.
const BLINK_TIME: i32 = 50;
pub(super) const YES: u8 = letter(b'y');
/// The scan code of the key for the first save slot. Those of the other eight follow.
pub(super) const FIRST_SLOT: u8 = 2;

#[derive(Clone, Copy, Debug)]
pub(super) enum Blinking {
    Question(Question),
    Caption,
}

/// All blinking text shares one rhythm, which stands still between uses.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blink {
    bright: bool,
    changed: u32,
}

#[derive(Clone, Copy, Debug)]
enum Wanted {
    Any,
    OneOf(&'static [u8]),
    /// It need not be the last one pressed.
    Held(u8),
}

/// A wait that leaves its key in [`Game::answer`].
#[derive(Clone, Copy, Debug)]
pub(super) struct KeyWait {
    name: Wait,
    keys: Wanted,
    blinking: Option<Blinking>,
    /// When it began, and how long it may last.
    patience: Option<(u32, i32)>,
}

impl KeyWait {
    pub(super) const fn any(name: Wait) -> Self {
        Self { name, keys: Wanted::Any, blinking: None, patience: None }
    }

    pub(super) const fn one_of(name: Wait, keys: &'static [u8]) -> Self {
        Self { keys: Wanted::OneOf(keys), ..Self::any(name) }
    }

    pub(super) const fn held(name: Wait, key: u8) -> Self {
        Self { keys: Wanted::Held(key), ..Self::any(name) }
    }

    pub(super) fn blinking(self, text: Blinking) -> Self {
        Self { blinking: Some(text), ..self }
    }

    pub(super) fn checkpoint(self) -> Checkpoint {
        Checkpoint::Wait(self.name)
    }
}

impl Game {
    pub(super) fn await_release(&mut self) {
        if self.keyboard.any_down() {
            self.then([Stop(Checkpoint::Wait(Wait::Release)), AwaitRelease]);
        }
    }

    /// One pass of a wait's loop.
    pub(super) fn poll(&mut self, wait: KeyWait, clock: &mut dyn Clock) {
        if let Some(text) = wait.blinking {
            self.blink(text, clock);
        }
        let key = match wait.keys {
            Wanted::Any => self.keyboard.pressed(),
            Wanted::OneOf(keys) => self.keyboard.pressed().filter(|key| keys.contains(key)),
            Wanted::Held(key) => self.keyboard.is_down(key).then_some(key),
        };
        if let Some(key) = key {
            self.answer = key;
        } else if wait
            .patience
            .is_none_or(|(since, limit)| elapsed(since, clock.hundredths(Reading::Patience)) <= limit)
        {
            self.then([Await(wait)]);
        }
    }

    fn blink(&mut self, text: Blinking, clock: &mut dyn Clock) {
        let Blink { bright, changed } = self.blink;
        if elapsed(changed, clock.hundredths(Reading::Blink)) > BLINK_TIME {
            match text {
                Blinking::Question(question) => self.display.blink_question(question, bright),
                Blinking::Caption => self.display.caption_key_to_continue(bright),
            }
            self.blink = Blink { bright: !bright, changed: clock.hundredths(Reading::Blink) };
        }
    }

    /// Waits for a new key, or for `limit` hundredths of a second.
    pub(super) fn linger(&mut self, name: Wait, limit: i32, clock: &mut dyn Clock) {
        let patience = Some((clock.hundredths(Reading::Patience), limit));
        self.then([AwaitRelease, Await(KeyWait { patience, ..KeyWait::any(name) })]);
    }

    /// The key that ends a pause is still down in the next step, so tapping P plays one step at a time.
    pub(super) fn pause(&mut self, clock: &mut dyn Clock) {
        self.speaker.stop_effect(clock);
        let since = clock.hundredths(Reading::Interruption);
        self.display.reset_lines();
        if !self.options.has("IP") {
            self.display.pause_banner();
            self.show_title();
        }
        self.then([
            AwaitRelease,
            Await(KeyWait::any(Wait::Pause)),
            Do(|game| game.display.uncover()),
            Resume { since },
        ]);
    }

    pub(super) fn ask(&mut self, question: Question) {
        const SLOT_KEYS: &[u8] = &[ESCAPE, 2, 3, 4, 5, 6, 7, 8, 9, 10];
        const QUIT_KEYS: &[u8] = &[ESCAPE, YES, letter(b'n')];
        let wait =
            KeyWait::one_of(Wait::Question, if question == Question::Quit { QUIT_KEYS } else { SLOT_KEYS });
        let wait = match self.display.driver() {
            Driver::Ega => wait.blinking(Blinking::Question(question)),
            Driver::Cga => wait,
        };
        let (show, erase) = (ShowQuestion(question), EraseQuestion(question));
        let forget_tap = Do(|game| game.keyboard.forget_tap());
        self.display.clear_notice();
        match question {
            Question::Quit => self.then([AwaitRelease, show, Await(wait), forget_tap, AwaitRelease, erase]),
            _ => self.then([AwaitRelease, show, Await(wait), erase, forget_tap, AwaitRelease]),
        }
    }
}
