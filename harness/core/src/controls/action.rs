//! What a key or a button can be made to do.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, anyhow};

use crate::keys::Key;

/// Something that is asked of the front end or its [`Player`](crate::player::Player), and not of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hotkey {
    /// Each press pauses or goes on.
    Pause,
    /// Time runs backwards while it is held.
    Rewind,
    SaveState,
    LoadState,
}

/// It parses from, and displays as, its name in a key map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Holds a key of the PC.
    Key(Key),
    Hotkey(Hotkey),
    Nothing,
}

const NAMES: [(&str, Action); 5] = [
    ("Pause", Action::Hotkey(Hotkey::Pause)),
    ("Rewind", Action::Hotkey(Hotkey::Rewind)),
    ("SaveState", Action::Hotkey(Hotkey::SaveState)),
    ("LoadState", Action::Hotkey(Hotkey::LoadState)),
    ("Nothing", Action::Nothing),
];

impl FromStr for Action {
    type Err = anyhow::Error;

    fn from_str(word: &str) -> Result<Self> {
        let named = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        named.map(|(_, action)| *action).or_else(|| word.parse().ok().map(Action::Key)).ok_or_else(|| {
            let names = NAMES.map(|(name, _)| name).join(", ");
            anyhow!(
                "`{word:.40}` is neither a key of the PC (such as a, 7, F1, Enter or Left) nor one of {names}"
            )
        })
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Action::Key(key) => key.fmt(f),
            _ => {
                NAMES.iter().filter(|(_, action)| action == self).try_for_each(|(name, _)| f.write_str(name))
            }
        }
    }
}

/// An action that a game offers on its settings page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameAction {
    /// Its name in the game's key map, such as `Scan`.
    pub name: &'static str,
    /// What a player is told that it does.
    pub label: &'static str,
    /// The name of the [`Action`] that it stands for, such as `z`.
    pub stands_for: &'static str,
}
