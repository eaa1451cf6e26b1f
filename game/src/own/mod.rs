//! The game's own pictures, sounds and levels, with which it is played where there is no copy of F.Godmom.
//!
//! The pictures and levels are the text files in this crate's `assets` folder.

mod pictures;
mod sounds;
#[cfg(test)]
mod tests;

use bgi::Driver;

use crate::level_file::{LevelSet, NoteField, Notes};
use crate::{Assets, Effect, Texts, Tune};

const LEVELS: &str = include_str!("../../assets/levels.txt");

impl LevelSet {
    /// The twelve teaching levels and their hall of doors, with their titles, hints and endings.
    pub fn own() -> Self {
        Self::from_text(LEVELS).expect("the built-in levels are well formed")
    }
}

impl Assets {
    /// The assets that come with this crate. A [`Game`](crate::Game) that is given them has screens and words of
    /// its own too, and needs nothing from the original.
    pub fn own() -> Self {
        let set = LevelSet::own();
        Self {
            levels: set.levels().to_vec(),
            ega: pictures::art(Driver::Ega),
            cga: pictures::art(Driver::Cga),
            effects: Effect::ALL.iter().map(|&effect| sounds::effect(effect)).collect(),
            tunes: Tune::ALL.iter().map(|&tune| sounds::tune(tune)).collect(),
            program: Default::default(),
            texts: set.notes().iter().map(texts).collect(),
        }
    }
}

/// The built-in levels are written in ASCII, which code page 437 includes.
fn texts(notes: &Notes) -> Texts {
    let text = |field| notes.get(field).unwrap_or_default().as_bytes().to_vec();
    Texts {
        title: text(NoteField::Title),
        author: text(NoteField::Author),
        hint: text(NoteField::Hint),
        ending: text(NoteField::Ending),
    }
}
