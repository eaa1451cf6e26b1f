//! The command line. `tui_input` does the editing; this adds history and completion.

use std::collections::BTreeSet;

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;

#[derive(Default)]
pub(super) struct Prompt {
    pub line: tui_input::Input,
    history: Vec<String>,
    /// How many entries back in the history the current line was recalled from, or 0.
    recalled: usize,
}

impl Prompt {
    /// Returns the line to run and clears the prompt. An empty line repeats the last command.
    pub fn enter(&mut self) -> Option<String> {
        let line = self.line.value_and_reset();
        self.recalled = 0;
        if !line.trim().is_empty() && self.history.last() != Some(&line) {
            self.history.push(line);
        }
        self.history.last().cloned()
    }

    pub fn edit(&mut self, key: KeyEvent) {
        match (key.code, key.modifiers) {
            (KeyCode::Esc, _) | (KeyCode::Char('c'), KeyModifiers::CONTROL) => self.recall(0),
            (KeyCode::Up, _) => self.recall(self.history.len().min(self.recalled + 1)),
            (KeyCode::Down, _) => self.recall(self.recalled.saturating_sub(1)),
            // Windows reports AltGr, which types `[` and `@` in many layouts, as Ctrl and Alt together.
            (KeyCode::Char(character), held) if held.contains(KeyModifiers::ALT) => self.insert(character),
            _ => _ = self.line.handle_event(&Event::Key(key)),
        }
    }

    /// Completes the word before the cursor as far as the candidates agree, and returns those candidates.
    pub fn complete<'a>(&mut self, candidates: impl FnOnce(&str) -> Vec<&'a str>) -> Vec<&'a str> {
        let before: String = self.line.value().chars().take(self.line.cursor()).collect();
        let ends_word = |character: char| !character.is_alphanumeric() && !"_-".contains(character);
        let typed = before.rsplit(ends_word).next().unwrap_or_default();
        let matches: BTreeSet<&str> =
            candidates(&before).into_iter().filter(|it| it.starts_with(typed)).collect();
        if let Some((first, last)) = matches.first().zip(matches.last()) {
            let common = first.chars().zip(last.chars()).take_while(|(a, b)| a == b);
            common.skip(typed.chars().count()).for_each(|(character, _)| self.insert(character));
        }
        matches.into_iter().collect()
    }

    fn insert(&mut self, character: char) {
        self.line.handle(tui_input::InputRequest::InsertChar(character));
    }

    /// Replaces the line with the one `back` entries ago, or with an empty one for 0.
    fn recall(&mut self, back: usize) {
        self.recalled = back;
        self.line = self.history.get(self.history.len() - back).cloned().unwrap_or_default().into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_edited_completed_and_recalled() {
        use KeyCode::*;
        let mut prompt = Prompt::default();
        for key in [Char('b'), Char('é'), Char('l'), Left, Backspace, Char(' '), End] {
            prompt.edit(key.into());
        }
        assert_eq!(prompt.complete(|_| vec!["load_b", "main", "load_a"]), ["load_a", "load_b"]);
        assert_eq!(prompt.enter().unwrap(), "b load_");
        assert_eq!(prompt.enter().unwrap(), "b load_");
        [Up, Up].into_iter().for_each(|key| prompt.edit(key.into()));
        assert_eq!(prompt.line.value(), "b load_");
        prompt.edit(KeyEvent::new(Char('['), KeyModifiers::CONTROL | KeyModifiers::ALT));
        assert_eq!(prompt.line.value(), "b load_[");
    }
}
