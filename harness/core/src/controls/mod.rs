//! Turns what a user presses into the PC's keys and into hotkeys, through a [`KeyMap`] that the user can change.
//!
//! A front end names each thing that can be pressed, a *source*, by a string:
//!
//! | Source | Name |
//! |---|---|
//! | A key | Its position, as `KeyboardEvent.code` and winit have it: `KeyW`, `ArrowUp`, `ShiftLeft` |
//! | A key with a modifier, in a map only | `Shift+F11`, `Ctrl+KeyP`, `Alt+Enter` |
//! | A gamepad's button or stick | One of [`PAD_BUTTONS`] or [`PAD_AXES`] |
//! | A button on a touch screen | [`TOUCH`] and the name of an action: `Touch:Left`, `Touch:y`, `Touch:Rewind` |

mod action;
mod map;
mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::keys::{Key, KeyEvent};
use crate::runner::Typing;
pub use action::{Action, GameAction, Hotkey};
pub use map::KeyMap;
use source::MODIFIERS;
pub use source::{PAD_AXES, PAD_BUTTONS, TOUCH};

/// How far a stick must be pushed to count as pressed, and how far it must come back to count as released. The gap
/// keeps a trembling thumb from tapping.
const STICK_PRESSED: f32 = 0.5;
const STICK_RELEASED: f32 = 0.35;

/// An action begins or ends. [`Player::control`](crate::player::Player::control) takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlEvent {
    Key(KeyEvent),
    Hotkey { hotkey: Hotkey, pressed: bool },
}

/// The sources that are held, and the map that gives them their actions.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    /// It may be changed at any time. A source that is held keeps its action until it is released.
    pub map: KeyMap,
    held: BTreeMap<String, Action>,
    typing: Typing,
}

impl Controls {
    pub fn new(map: KeyMap) -> Controls {
        Controls { map, ..Controls::default() }
    }

    /// The keys that the program wants typed are the PC's whatever the map says, so no map can make it impossible to
    /// answer a question. Pass it [`Runner::typing`](crate::runner::Runner::typing) before each key.
    pub fn set_typing(&mut self, typing: Typing) {
        self.typing = typing;
    }

    /// What a press of `source` would do now. A browser keeps its own use of a key that would do nothing.
    pub fn action_of(&self, source: &str) -> Action {
        let is_held = |keys: &[&str; 2]| keys.iter().any(|key| self.held.contains_key(*key));
        let chords = MODIFIERS.iter().filter(|(_, keys)| is_held(keys));
        let mut chords = chords.map(|(prefix, _)| self.map.action_of(&format!("{prefix}{source}")));
        let is_typed = match self.typing {
            Typing::Nothing => false,
            Typing::Answer => source.starts_with("Digit") || ["KeyY", "KeyN", "Escape"].contains(&source),
            Typing::Text => source != "Pause",
        };
        let typed = Key::at_position(source).filter(|_| is_typed).map(Action::Key);
        typed
            .or_else(|| chords.find(|action| *action != Action::Nothing))
            .unwrap_or_else(|| self.map.action_of(source))
    }

    /// A source is pressed or released. An action lasts from the first press of any of its sources until all of them
    /// are released, so there may be no event.
    pub fn change(&mut self, source: &str, pressed: bool) -> Option<ControlEvent> {
        let action = if pressed { self.action_of(source) } else { self.held.remove(source)? };
        let is_held_already = self.is_held(action);
        if pressed {
            if self.held.contains_key(source) {
                return None;
            }
            self.held.insert(source.to_owned(), action);
        }
        match action {
            _ if is_held_already => None,
            Action::Key(key) => Some(ControlEvent::Key(KeyEvent { key, pressed })),
            Action::Hotkey(hotkey) => Some(ControlEvent::Hotkey { hotkey, pressed }),
            Action::Nothing => None,
        }
    }

    /// Whether any source holds this action.
    pub fn is_held(&self, action: Action) -> bool {
        self.held.values().any(|held| *held == action)
    }

    /// Takes the whole state of a gamepad, in the order of [`PAD_BUTTONS`] and [`PAD_AXES`]. Axes run from -1 to 1.
    /// What is left out counts as released, so empty lists stand for a gamepad that was unplugged.
    pub fn gamepad(&mut self, buttons: &[bool], axes: &[f32]) -> Vec<ControlEvent> {
        let is_down = |index| buttons.get(index).copied().unwrap_or_default();
        let mut states: Vec<_> = (0..).zip(PAD_BUTTONS).map(|(index, name)| (name, is_down(index))).collect();
        for (index, names) in PAD_AXES.into_iter().enumerate() {
            let value = axes.get(index).copied().unwrap_or_default();
            for (name, push) in names.into_iter().zip([-value, value]) {
                let threshold = if self.held.contains_key(name) { STICK_RELEASED } else { STICK_PRESSED };
                states.push((name, push > threshold));
            }
        }
        // Releases come first, so that opposite directions are never held together.
        let (presses, releases): (Vec<_>, Vec<_>) = states.into_iter().partition(|(_, pressed)| *pressed);
        releases.into_iter().chain(presses).filter_map(|(name, pressed)| self.change(name, pressed)).collect()
    }

    /// Releases every source. This is needed when the focus is lost, because a release that happens in another
    /// window is never reported to this one.
    pub fn release_all(&mut self) -> Vec<ControlEvent> {
        let held: Vec<String> = self.held.keys().cloned().collect();
        held.iter().filter_map(|source| self.change(source, false)).collect()
    }
}
