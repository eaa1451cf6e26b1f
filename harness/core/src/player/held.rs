//! Which keys and mouse buttons are down.

use std::collections::BTreeSet;

use crate::input::Input;
use crate::keys::Key;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Held {
    keys: BTreeSet<Key>,
    buttons: BTreeSet<u8>,
}

impl Held {
    pub fn note(&mut self, input: &Input) {
        match *input {
            Input::Key(event) if event.pressed => self.keys.insert(event.key),
            Input::Key(event) => self.keys.remove(&event.key),
            Input::MouseButton { button, pressed: true } => self.buttons.insert(button),
            Input::MouseButton { button, pressed: false } => self.buttons.remove(&button),
            _ => false,
        };
    }

    /// The releases, and then the presses, after which `wanted` is held.
    pub fn changes_to(&self, wanted: &Held) -> Vec<Input> {
        let changes = |from: &Held, to: &Held, pressed| {
            let keys = from.keys.difference(&to.keys).map(|key| if pressed { key.down() } else { key.up() });
            let buttons = from.buttons.difference(&to.buttons);
            let buttons = buttons.map(|button| Input::MouseButton { button: *button, pressed });
            keys.map(Input::Key).chain(buttons).collect::<Vec<_>>()
        };
        [changes(self, wanted, false), changes(wanted, self, true)].concat()
    }
}
