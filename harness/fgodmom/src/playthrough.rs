//! Turns the solver's keys into an input script.

use std::time::Duration;

use game::rules::Keys;
use godmom_core::input::Input;
use godmom_core::keys::{Key, KeyEvent};
use godmom_core::script::{Command, Script};

const SPACE: Keys = Keys::PROJECT;

/// After the last level, three presses of Space lead to the Dance of Joy. These are the seconds to wait before each.
/// The first dismisses the congratulations, the second starts the scene in which the fairies are freed, and the third
/// starts the dance once that scene is over.
const ENDING: [u64; 3] = [3, 3, 40];
const DANCE: Duration = Duration::from_secs(10);
const PRESS: Duration = Duration::from_millis(200);

/// Appends one level's play: `steps` has the keys to hold in each step. No key is left down.
pub fn push_keys(script: &mut Script, steps: &[Keys]) {
    let mut held = Keys::NONE;
    for &keys in steps {
        change_keys(script, held, keys);
        script.push(Command::Steps(1));
        held = keys;
    }
    change_keys(script, held, Keys::NONE);
}

/// Appends what follows the last level of a game.
pub fn push_ending(script: &mut Script) {
    for seconds in ENDING {
        script.push(Command::Wait(Duration::from_secs(seconds)));
        change_keys(script, Keys::NONE, SPACE);
        script.push(Command::Wait(PRESS));
        change_keys(script, SPACE, Keys::NONE);
    }
    script.push(Command::Wait(DANCE));
}

/// The events that change the held keys from `old` to `new`. Releases come first, because the game treats a release
/// that follows any press as a tap of the released key, and would act on that key once more.
pub(super) fn key_events(old: Keys, new: Keys) -> impl Iterator<Item = KeyEvent> {
    [(old, new, false), (new, old, true)].into_iter().flat_map(|(keys, others, pressed)| {
        let changed = keys.scan_codes().filter(move |&code| others.scan_codes().all(|other| other != code));
        changed.map(move |code| KeyEvent { key: Key::with_scan_code(code), pressed })
    })
}

pub(super) fn change_keys(script: &mut Script, old: Keys, new: Keys) {
    key_events(old, new).for_each(|event| script.push(Command::Input(Input::Key(event))));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_released_before_others_are_pressed_and_at_the_end() {
        let mut script = Script::new(Some(3), Some(7));
        push_keys(&mut script, &[Keys::NONE, Keys::LEFT, Keys::LEFT, Keys::LEFT | Keys::UP, Keys::PROJECT]);
        let expected = "level 3\nseed 7\nsteps 1\ndown Left\nsteps 2\ndown Up\nsteps 1\n\
                        up Up\nup Left\ndown Space\nsteps 1\nup Space\n";
        assert_eq!(script.to_string(), expected);
    }
}
