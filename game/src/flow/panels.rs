//! The storybook's questions and pages. They take the original's keys, and also work with the arrows, Space and Esc
//! alone, which is all that touch controls have.

use super::task::Task::*;
use super::wait::{FIRST_SLOT, KeyWait, YES};
use super::{Game, Wait};
use crate::keyboard::{DOWN, ENTER, ESCAPE, LEFT, PAGE_DOWN, PAGE_UP, RIGHT, SPACE, TAB, UP};
use crate::rules::{Action, HALL_OF_DOORS};
use crate::saves::{SLOTS, SavedProgress};
use crate::screens::{Book, Question};
use crate::storybook::{self, Panel};

impl Game {
    /// What each slot holds, if a game was saved there that this one can restore.
    pub(super) fn saved_games(&self) -> [Option<SavedProgress>; SLOTS] {
        std::array::from_fn(|slot| {
            let saved = self.saves.read(slot).filter(|saved| saved.level <= HALL_OF_DOORS);
            saved.filter(|saved| {
                *saved != SavedProgress::UNUSED && saved.extra_levels == self.setup.extra_levels
            })
        })
    }

    /// For each line of the question's list, the key that the original takes for that answer.
    fn answers(question: Question) -> Vec<u8> {
        match question {
            Question::Quit => vec![ESCAPE, YES],
            _ => (FIRST_SLOT..).take(SLOTS).chain([ESCAPE]).collect(),
        }
    }

    /// Asks with a list, and leaves the answer in [`Game::answer`] as the original's question does.
    pub(super) fn ask_with_list(&mut self, question: Question) {
        // The cursor starts where Space does no harm: a save is not offered a slot that holds another's game.
        let (saved, is_restoring) = (self.saved_games(), question == Question::RestoreSlot);
        let likely = self.slot.or(saved.iter().position(|slot| slot.is_some() == is_restoring));
        let line = if question == Question::Quit { 0 } else { likely.unwrap_or(SLOTS) };
        self.schedule([Uncover, ForgetTap, AwaitRelease]);
        self.show_list(question, line);
    }

    fn show_list(&mut self, question: Question, line: usize) {
        self.screen.show(match question {
            Question::Quit => Panel::quit(line),
            _ => Panel::slots(question == Question::SaveSlot, &self.saved_games(), line),
        });
        self.schedule([AwaitRelease, Await(KeyWait::any(Wait::Question)), ListKey(question, line)]);
    }

    pub(super) fn list_key(&mut self, question: Question, line: usize) {
        let answers = Self::answers(question);
        let is_empty_slot = question == Question::RestoreSlot && self.saved_games().get(line) == Some(&None);
        match self.answer {
            UP | LEFT => self.show_list(question, (line + answers.len() - 1) % answers.len()),
            DOWN | RIGHT | TAB => self.show_list(question, (line + 1) % answers.len()),
            SPACE | ENTER if !is_empty_slot => self.answer = answers[line],
            key if question.keys().has(key) => {}
            _ => self.show_list(question, line),
        }
    }

    pub(super) fn show_storybook_page(&mut self, book: Book, page: usize) {
        self.screen.show(Panel::Page(book, page));
        self.schedule([AwaitRelease, Await(KeyWait::any(Wait::Page)), StorybookPageKey(book, page)]);
    }

    /// Space and Enter turn the pages, and close the book after the last.
    pub(super) fn storybook_page_key(&mut self, book: Book, page: usize) {
        let last = storybook::last_page(book);
        match self.answer {
            ESCAPE => {}
            SPACE | ENTER if page == last => {}
            UP | LEFT | PAGE_UP => self.show_storybook_page(book, page.saturating_sub(1)),
            DOWN | RIGHT | PAGE_DOWN | TAB | SPACE | ENTER => {
                self.show_storybook_page(book, last.min(page + 1))
            }
            _ => self.show_storybook_page(book, page),
        }
    }

    /// The storybook's boss screen, which any key closes.
    pub(super) fn show_homework(&mut self) {
        (self.world.requests.boss, self.world.fairy.action) = (false, Action::Idle);
        self.screen.show(Panel::Homework);
        self.schedule([AwaitRelease, Await(KeyWait::any(Wait::Boss)), Uncover]);
    }
}
