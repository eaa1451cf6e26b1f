//! The command line: editing, history and completion.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Default)]
pub(super) struct Prompt {
    /// The text on either side of the cursor.
    pub before: String,
    pub after: String,
    history: Vec<String>,
    /// How many lines back in the history the text is from.
    recalled: usize,
}

impl Prompt {
    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// Takes the line. An empty one stands for the last.
    pub fn enter(&mut self) -> Option<String> {
        let line = std::mem::take(&mut self.before) + &std::mem::take(&mut self.after);
        self.recalled = 0;
        if !line.trim().is_empty() && self.history.last() != Some(&line) {
            self.history.push(line);
        }
        self.history.last().cloned()
    }

    pub fn edit(&mut self, key: KeyEvent) {
        // Windows reports AltGr, which types `[` and `@` in many layouts, as Ctrl and Alt together.
        let control = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT) == KeyModifiers::CONTROL;
        match (key.code, control) {
            (KeyCode::Char(character), false) => self.before.push(character),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = self.before.pop(),
            (KeyCode::Delete, _) => self.after = self.after.chars().skip(1).collect(),
            (KeyCode::Left, _) => self.after.insert_str(0, &String::from_iter(self.before.pop())),
            (KeyCode::Right, _) if !self.after.is_empty() => self.before.push(self.after.remove(0)),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => {
                self.after.insert_str(0, &std::mem::take(&mut self.before));
            }
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => self.before += &std::mem::take(&mut self.after),
            (KeyCode::Esc, _) | (KeyCode::Char('u' | 'c'), true) => self.recall(0),
            (KeyCode::Up, _) => self.recall(self.history.len().min(self.recalled + 1)),
            (KeyCode::Down, _) => self.recall(self.recalled.saturating_sub(1)),
            _ => {}
        }
    }

    /// Adds to the word at the cursor what all of `words` that begin with it have in common, and returns those.
    pub fn complete<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let ends_word = |character: char| !character.is_alphanumeric() && !"_-".contains(character);
        let typed = self.before.rsplit(ends_word).next().unwrap_or_default();
        let mut matches: Vec<&str> = words.filter(|word| word.starts_with(typed)).collect();
        matches.sort_unstable();
        matches.dedup();
        if let Some((first, last)) = matches.first().zip(matches.last()) {
            let common = first.chars().zip(last.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a);
            let more: String = common.skip(typed.chars().count()).collect();
            self.before += &more;
        }
        matches
    }

    fn recall(&mut self, back: usize) {
        self.recalled = back;
        self.before = self.history.get(self.history.len() - back).cloned().unwrap_or_default();
        self.after.clear();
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
        assert_eq!(prompt.complete(["load_b", "main", "load_a"].into_iter()), ["load_a", "load_b"]);
        assert_eq!(prompt.enter().unwrap(), "b load_");
        assert_eq!(prompt.enter().unwrap(), "b load_");
        [Up, Up].into_iter().for_each(|key| prompt.edit(key.into()));
        assert_eq!(prompt.before, "b load_");
        prompt.edit(KeyEvent::new(Char('['), KeyModifiers::CONTROL | KeyModifiers::ALT));
        assert_eq!(prompt.before, "b load_[");
    }
}
