//! The menu, and the pages that it and the function keys open.

use super::Task::{self, Await, AwaitRelease, Do};
use super::wait::KeyWait;
use super::{Game, Wait};
use crate::clock::Clock;
use crate::keyboard::{DOWN, ENTER, ESCAPE, PAGE_DOWN, PAGE_UP, SPACE, TAB, UP, letter};
use crate::screens::{Book, JOKE_COUNT, Setting};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Choice {
    Play,
    Restore,
    Save,
    Restart,
    Boss,
    Registration,
    Read(Book),
    Hint,
    CrabSpeed,
    Sound,
    Joystick,
    Exit,
}

/// From the top, each with the key that chooses it at once.
const LINES: [(Choice, u8); 14] = [
    (Choice::Play, letter(b'p')),
    (Choice::Restore, letter(b'r')),
    (Choice::Save, letter(b's')),
    (Choice::Restart, letter(b'e')),
    (Choice::Boss, letter(b'b')),
    (Choice::Registration, letter(b'g')),
    (Choice::Read(Book::Rules), letter(b'u')),
    (Choice::Read(Book::Controls), letter(b'a')),
    (Choice::Read(Book::FirstLevel), letter(b'h')),
    (Choice::Hint, letter(b'i')),
    (Choice::CrabSpeed, letter(b'm')),
    (Choice::Sound, letter(b't')),
    (Choice::Joystick, letter(b'w')),
    (Choice::Exit, letter(b'x')),
];

/// How the menu was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Occasion {
    Title,
    Level,
    Help,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Menu {
    occasion: Occasion,
    line: usize,
}

impl Game {
    pub(super) fn open_menu(&mut self, occasion: Occasion) {
        self.show_menu(Menu { occasion, line: 0 });
    }

    pub(super) fn show_menu(&mut self, menu: Menu) {
        let settings = [
            Setting::SlowCrabs(self.world.settings.slow_crabs),
            Setting::Sound(self.speaker.is_on()),
            Setting::Joystick,
        ];
        self.display.menu(settings, menu.occasion != Occasion::Title, menu.occasion == Occasion::Help);
        self.display.menu_cursor(menu.line, true);
        self.await_menu_key(menu);
    }

    fn await_menu_key(&mut self, menu: Menu) {
        self.then([AwaitRelease, Await(KeyWait::any(Wait::Menu)), Task::MenuKey(menu)]);
    }

    pub(super) fn menu_key(&mut self, mut menu: Menu, clock: &mut dyn Clock) {
        let shortcut = LINES.iter().position(|&(_, key)| key == self.answer);
        let line = match self.answer {
            UP => Some((menu.line + LINES.len() - 1) % LINES.len()),
            DOWN | TAB => Some((menu.line + 1) % LINES.len()),
            _ => shortcut,
        };
        if let Some(line) = line {
            self.display.menu_cursor(menu.line, false);
            self.display.menu_cursor(line, true);
            menu.line = line;
        }
        match self.answer {
            ESCAPE => self.choose(Choice::Play, menu, clock),
            key if shortcut.is_some() || key == ENTER || key == SPACE => {
                self.choose(LINES[menu.line].0, menu, clock)
            }
            _ => self.await_menu_key(menu),
        }
    }

    fn choose(&mut self, choice: Choice, menu: Menu, clock: &mut dyn Clock) {
        let page = match choice {
            Choice::Registration => Do(Self::registration),
            Choice::Read(book) => Task::OpenBook { book, from_menu: true },
            Choice::Hint => Do(Self::hint),
            Choice::Joystick => Do(Self::calibrate_joystick),
            Choice::CrabSpeed => {
                self.world.settings.slow_crabs ^= true;
                return self.show_setting(Setting::SlowCrabs(self.world.settings.slow_crabs), menu);
            }
            Choice::Sound => {
                self.speaker.switch(clock);
                return self.show_setting(Setting::Sound(self.speaker.is_on()), menu);
            }
            _ => return self.leave_menu(choice),
        };
        self.then([page, Task::ShowMenu(menu)]);
    }

    fn show_setting(&mut self, setting: Setting, menu: Menu) {
        self.display.erase_menu_setting(setting);
        self.display.menu_setting(setting);
        self.await_menu_key(menu);
    }

    fn leave_menu(&mut self, choice: Choice) {
        let requests = &mut self.world.requests;
        requests.restore |= choice == Choice::Restore;
        requests.save |= choice == Choice::Save;
        requests.restart |= choice == Choice::Restart;
        requests.boss |= choice == Choice::Boss;
        self.leaving = choice == Choice::Exit;
        self.then([AwaitRelease, Do(|game| game.keyboard.forget_tap())]);
    }

    pub(super) fn open_book(&mut self, book: Book, from_menu: bool) {
        self.display.book_footer(from_menu);
        self.display.book_page(book, 0);
        self.await_page_key(book, 0);
    }

    fn await_page_key(&mut self, book: Book, page: usize) {
        const KEYS: &[u8] = &[TAB, ESCAPE, ENTER, UP, PAGE_UP, DOWN, PAGE_DOWN];
        let keys = if book == Book::Rules { &KEYS[1..] } else { KEYS };
        self.then([AwaitRelease, Await(KeyWait::one_of(Wait::Page, keys)), Task::PageKey { book, page }]);
    }

    pub(super) fn page_key(&mut self, book: Book, page: usize) {
        let turned = match self.answer {
            ESCAPE => return,
            UP | PAGE_UP => page.saturating_sub(1),
            _ => book.last_page().min(page + 1),
        };
        if turned != page {
            self.display.book_page(book, turned);
        }
        self.await_page_key(book, turned);
    }

    /// A level that has no hint gets a joke.
    fn hint(&mut self) {
        if !self.show_own_hint() {
            let (script, level) = (&self.assets.script, self.world.level + 1);
            let joke = || script.joke(self.world.random.below(JOKE_COUNT) as u8);
            self.display.hint_page(level, script.hint(level, self.extra_levels).unwrap_or_else(joke));
        }
        self.then([AwaitRelease, Await(KeyWait::any(Wait::Page))]);
    }

    fn registration(&mut self) {
        self.display.registration_page();
        self.await_registration_key();
    }

    /// The keys that turn and print the original's pages are taken, and do nothing.
    fn await_registration_key(&mut self) {
        const KEYS: &[u8] = &[TAB, ESCAPE, ENTER, UP, PAGE_UP, DOWN, PAGE_DOWN, letter(b'p')];
        let again = Do(|game| {
            game.stand_in = game.answer != ESCAPE;
            if game.stand_in {
                game.await_registration_key();
            }
        });
        self.stand_in = true;
        self.then([AwaitRelease, Await(KeyWait::one_of(Wait::Registration, KEYS)), again]);
    }

    /// As on a PC with no joystick, the first request is never met, and Esc is the way out.
    pub(super) fn calibrate_joystick(&mut self) {
        self.display.joystick_page();
        self.then([Await(KeyWait::held(Wait::Joystick, ESCAPE))]);
    }
}
