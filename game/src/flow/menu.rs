//! The menu, and the pages that it and the function keys open.

use super::task::Task::*;
use super::wait::KeyWait;
use super::{Game, Wait};
use crate::assets::JOKE_COUNT;
use crate::clock::Clock;
use crate::keyboard::{DOWN, ENTER, ESCAPE, PAGE_DOWN, PAGE_UP, SPACE, TAB, UP, letter};
use crate::rules::{Action, HALL_OF_DOORS, Keys};
use crate::screens::{Book, Display, MenuItem, Setting};
use crate::storybook::Panel;

/// The lines of the original's menu from the top, each with its shortcut key.
const LINES: [(MenuItem, u8); 14] = [
    (MenuItem::Play, letter(b'p')),
    (MenuItem::Restore, letter(b'r')),
    (MenuItem::Save, letter(b's')),
    (MenuItem::Restart, letter(b'e')),
    (MenuItem::Boss, letter(b'b')),
    (MenuItem::Registration, letter(b'g')),
    (MenuItem::Read(Book::Rules), letter(b'u')),
    (MenuItem::Read(Book::Controls), letter(b'a')),
    (MenuItem::Read(Book::FirstLevel), letter(b'h')),
    (MenuItem::Hint, letter(b'i')),
    (MenuItem::CrabSpeed, letter(b'm')),
    (MenuItem::Sound, letter(b't')),
    (MenuItem::Joystick, letter(b'w')),
    (MenuItem::Exit, letter(b'x')),
];

const STORYBOOK_LINES: [(MenuItem, u8); 11] = [
    (MenuItem::Play, letter(b'p')),
    (MenuItem::Hint, letter(b'i')),
    (MenuItem::Restart, letter(b'e')),
    (MenuItem::Warp, letter(b'w')),
    (MenuItem::Read(Book::Rules), letter(b'u')),
    (MenuItem::Read(Book::Controls), letter(b'a')),
    (MenuItem::Save, letter(b's')),
    (MenuItem::Restore, letter(b'r')),
    (MenuItem::CrabSpeed, letter(b'm')),
    (MenuItem::Sound, letter(b't')),
    (MenuItem::Exit, letter(b'x')),
];

/// The keys that turn pages or close them. The pages of the rules do not take Tab, which is the first.
const PAGE_KEYS: &[u8] = &[TAB, ESCAPE, ENTER, UP, PAGE_UP, DOWN, PAGE_DOWN];

/// How the menu was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum MenuOrigin {
    Title,
    Level,
    Help,
}

/// Where the open menu was reached from, and which line its cursor is on.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Menu {
    origin: MenuOrigin,
    line: usize,
}

impl Game {
    /// The lines of the menu, each with its shortcut key. The storybook leaves out those that would do nothing.
    fn menu_lines(&self, origin: MenuOrigin) -> Vec<(MenuItem, u8)> {
        if !self.screen.is_storybook() {
            return LINES.to_vec();
        }
        let is_in_level = origin != MenuOrigin::Title;
        let is_useful = |&(item, _): &(MenuItem, u8)| match item {
            MenuItem::Hint | MenuItem::Restart | MenuItem::Save => is_in_level,
            MenuItem::Warp => {
                is_in_level && self.world.fairy.warp_keys > 0 && self.world.level != HALL_OF_DOORS
            }
            MenuItem::Restore => self.saves.exists(),
            _ => true,
        };
        STORYBOOK_LINES.into_iter().filter(is_useful).collect()
    }

    pub(super) fn open_menu(&mut self, origin: MenuOrigin) {
        self.show_menu(Menu { origin, line: 0 });
    }

    pub(super) fn show_menu(&mut self, menu: Menu) {
        let settings = [
            Setting::SlowCrabs(self.world.settings.slow_crabs),
            Setting::Sound(self.speaker.is_on()),
            Setting::Joystick,
        ];
        self.screen.original(|display| {
            display.menu(settings, menu.origin != MenuOrigin::Title, menu.origin == MenuOrigin::Help);
            display.menu_cursor(menu.line, true);
        });
        self.await_menu_key(menu);
    }

    fn await_menu_key(&mut self, menu: Menu) {
        let items: Vec<_> = self.menu_lines(menu.origin).into_iter().map(|(item, _)| item).collect();
        self.screen.show(Panel::menu(
            &items,
            menu.line,
            self.world.settings.slow_crabs,
            self.speaker.is_on(),
        ));
        self.schedule([AwaitRelease, Await(KeyWait::any(Wait::Menu)), MenuKey(menu)]);
    }

    pub(super) fn menu_key(&mut self, mut menu: Menu, clock: &mut dyn Clock) {
        let lines = self.menu_lines(menu.origin);
        let shortcut = lines.iter().position(|&(_, key)| key == self.answer);
        let line = match self.answer {
            UP => Some((menu.line + lines.len() - 1) % lines.len()),
            DOWN | TAB => Some((menu.line + 1) % lines.len()),
            _ => shortcut,
        };
        if let Some(line) = line {
            self.screen.original(|display| {
                display.menu_cursor(menu.line, false);
                display.menu_cursor(line, true);
            });
            menu.line = line;
        }
        match self.answer {
            ESCAPE => self.choose(MenuItem::Play, menu, clock),
            key if shortcut.is_some() || key == ENTER || key == SPACE => {
                self.choose(lines[menu.line].0, menu, clock)
            }
            _ => self.await_menu_key(menu),
        }
    }

    fn choose(&mut self, choice: MenuItem, menu: Menu, clock: &mut dyn Clock) {
        let page = match choice {
            MenuItem::Registration => ShowRegistration,
            MenuItem::Read(book) => OpenBook { book, from_menu: true },
            MenuItem::Hint => ShowHint,
            MenuItem::Joystick => CalibrateJoystick,
            MenuItem::CrabSpeed => {
                self.world.settings.slow_crabs ^= true;
                return self.show_setting(Setting::SlowCrabs(self.world.settings.slow_crabs), menu);
            }
            MenuItem::Sound => {
                self.speaker.switch(clock);
                return self.show_setting(Setting::Sound(self.speaker.is_on()), menu);
            }
            _ => return self.leave_menu(choice, menu.origin),
        };
        self.schedule([page, ShowMenu(menu)]);
    }

    fn show_setting(&mut self, setting: Setting, menu: Menu) {
        self.screen.original(|display| {
            display.erase_menu_setting(setting);
            display.menu_setting(setting);
        });
        self.await_menu_key(menu);
    }

    fn leave_menu(&mut self, choice: MenuItem, origin: MenuOrigin) {
        let requests = &mut self.world.requests;
        requests.restore |= choice == MenuItem::Restore;
        requests.save |= choice == MenuItem::Save;
        requests.restart |= choice == MenuItem::Restart;
        requests.boss |= choice == MenuItem::Boss;
        match choice {
            MenuItem::Warp => self.world.fairy.action = Action::Warp,
            // In a level the storybook asks first, as the key for quitting does.
            MenuItem::Exit if self.screen.is_storybook() && origin != MenuOrigin::Title => {
                self.world.fairy.action = Action::Quit;
            }
            _ => {}
        }
        self.leaving = choice == MenuItem::Exit && !self.menu_ends_level();
        self.schedule([AwaitRelease, ForgetTap]);
    }

    /// Whether the storybook's menu has set the fairy on quitting or warping, which the rest of the step sees to.
    pub(super) fn menu_ends_level(&self) -> bool {
        self.screen.is_storybook() && matches!(self.world.fairy.action, Action::Quit | Action::Warp)
    }

    pub(super) fn open_book(&mut self, book: Book, from_menu: bool) {
        if self.screen.is_storybook() {
            // Its help for the first level is the hint, whichever the level.
            return if book == Book::FirstLevel {
                self.show_hint()
            } else {
                self.show_storybook_page(book, 0)
            };
        }
        self.screen.original(|display| {
            display.book_footer(from_menu);
            display.book_page(book, 0);
        });
        self.await_page_key(book, 0);
    }

    fn await_page_key(&mut self, book: Book, page: usize) {
        let keys = Keys::of(&PAGE_KEYS[usize::from(book == Book::Rules)..]);
        self.schedule([AwaitRelease, Await(KeyWait::one_of(Wait::Page, keys)), PageKey(book, page)]);
    }

    pub(super) fn page_key(&mut self, book: Book, page: usize) {
        let turned = match self.answer {
            ESCAPE => return,
            UP | PAGE_UP => page.saturating_sub(1),
            _ => book.last_page().min(page + 1),
        };
        if turned != page {
            self.screen.original(|display| display.book_page(book, turned));
        }
        self.await_page_key(book, turned);
    }

    /// A level that has no hint gets a joke.
    pub(super) fn show_hint(&mut self) {
        if !self.show_own_hint() {
            let (program, level) = (&self.assets.program, self.world.level + 1);
            let joke = || program.joke(self.world.random.below(JOKE_COUNT) as u8);
            let hint = program.hint(level, self.setup.extra_levels).unwrap_or_else(joke);
            self.screen.original(|display| display.hint_page(level, hint));
        }
        self.schedule([AwaitRelease, Await(KeyWait::any(Wait::Page))]);
    }

    pub(super) fn show_registration(&mut self) {
        self.screen.original(Display::registration_page);
        self.await_registration_key(true);
    }

    /// Waits for a key while the page `stays` open. The keys with which the original turns and prints its
    /// registration pages end the wait as they do there, but only Esc has an effect.
    pub(super) fn await_registration_key(&mut self, stays: bool) {
        self.stand_in = stays;
        if stays {
            let keys = Keys::of(PAGE_KEYS) | Keys::of(&[letter(b'p')]);
            self.schedule([AwaitRelease, Await(KeyWait::one_of(Wait::Registration, keys)), RegistrationKey]);
        }
    }

    /// As on a PC with no joystick, the calibration never gets past its first prompt, and only Esc leaves it.
    /// The storybook shows the controls.
    pub(super) fn calibrate_joystick(&mut self) {
        if self.screen.is_storybook() {
            return self.show_storybook_page(Book::Controls, 0);
        }
        self.screen.original(Display::joystick_page);
        self.schedule([Await(KeyWait::held(Wait::Joystick, ESCAPE))]);
    }
}
