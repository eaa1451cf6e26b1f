//! Turns the host's key events into those of a PC keyboard, which repeats the last key pressed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use godmom_core::keys::{Key, KeyEvent};
use winit::keyboard::KeyCode;

// IBM PC XT Technical Reference: about half a second, then ten a second.
const REPEAT_DELAY: Duration = Duration::from_millis(500);
const REPEAT_INTERVAL: Duration = Duration::from_millis(100);

/// The host's keys in the places of the PC's 83, in scan code order from 01h. A `KeyCode` is a position,
/// named after what a US keyboard has there, so layouts and modifiers play no part.
#[rustfmt::skip]
const POSITIONS: [KeyCode; 83] = {
    use KeyCode::*;
    [
        Escape, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0, Minus, Equal,
        Backspace,
        Tab, KeyQ, KeyW, KeyE, KeyR, KeyT, KeyY, KeyU, KeyI, KeyO, KeyP, BracketLeft, BracketRight, Enter,
        ControlLeft, KeyA, KeyS, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL, Semicolon, Quote, Backquote,
        ShiftLeft, Backslash, KeyZ, KeyX, KeyC, KeyV, KeyB, KeyN, KeyM, Comma, Period, Slash, ShiftRight,
        NumpadMultiply, AltLeft, Space, CapsLock,
        F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, NumLock, ScrollLock,
        Numpad7, Numpad8, Numpad9, NumpadSubtract, Numpad4, Numpad5, Numpad6, NumpadAdd,
        Numpad1, Numpad2, Numpad3, Numpad0, NumpadDecimal,
    ]
};

/// The PC's key for a host key. A key that the PC lacks stands for the one that did its job.
fn translate(position: KeyCode) -> Option<Key> {
    use KeyCode::*;
    let position = match position {
        ControlRight => ControlLeft,
        AltRight => AltLeft,
        Home => Numpad7,
        ArrowUp => Numpad8,
        PageUp => Numpad9,
        ArrowLeft => Numpad4,
        ArrowRight => Numpad6,
        End => Numpad1,
        ArrowDown => Numpad2,
        PageDown => Numpad3,
        Insert => Numpad0,
        Delete | NumpadComma => NumpadDecimal,
        NumpadEnter => Enter,
        NumpadDivide => Slash,
        NumpadEqual => Equal,
        Pause => ScrollLock,
        // The PC has its backslash where European keyboards have this key, beside the left Shift.
        IntlBackslash => Backslash,
        other => other,
    };
    (1..).zip(POSITIONS).find(|(_, known)| *known == position).map(|(code, _)| Key::with_scan_code(code))
}

#[derive(Default)]
pub(super) struct HostKeyboard {
    /// The host's keys that are down, each with the PC's key that it holds.
    held: BTreeMap<KeyCode, Key>,
    repeating: Option<(Key, Instant)>,
}

impl HostKeyboard {
    /// The PC's key event for a host key's press or release, if there is one. Several host keys can map to one PC
    /// key, which stays down while any of them is.
    pub fn change(&mut self, position: KeyCode, pressed: bool, now: Instant) -> Option<KeyEvent> {
        let key = translate(position)?;
        let was_down = self.is_down(key);
        if pressed {
            self.held.insert(position, key);
        } else {
            self.held.remove(&position);
        }
        if self.is_down(key) == was_down {
            return None;
        }
        if pressed {
            self.repeating = Some((key, now + REPEAT_DELAY));
        }
        Some(KeyEvent { key, pressed })
    }

    pub fn repeat(&mut self, now: Instant) -> Option<KeyEvent> {
        let (key, _) = self.repeating.filter(|(key, due)| self.is_down(*key) && *due <= now)?;
        self.repeating = Some((key, now + REPEAT_INTERVAL));
        Some(key.down())
    }

    pub fn release_all(&mut self, now: Instant) -> Vec<KeyEvent> {
        let held: Vec<KeyCode> = self.held.keys().copied().collect();
        held.into_iter().filter_map(|position| self.change(position, false, now)).collect()
    }

    fn is_down(&self, key: Key) -> bool {
        self.held.values().any(|held| *held == key)
    }
}

#[cfg(test)]
mod tests {
    use KeyCode::*;

    use super::*;

    fn key(name: &str) -> Key {
        name.parse().unwrap()
    }

    #[test]
    fn each_position_is_the_key_of_that_name_in_scripts() {
        let others = [Home, End, PageUp, PageDown, Insert, Delete, NumpadEnter, NumpadDivide];
        let arrows = [ArrowUp, ArrowDown, ArrowLeft, ArrowRight];
        for position in POSITIONS.into_iter().chain(others).chain(arrows) {
            let name = match position {
                BracketLeft => "[".to_owned(),
                BracketRight => "]".to_owned(),
                ControlLeft => "LCtrl".to_owned(),
                ShiftLeft => "LShift".to_owned(),
                ShiftRight => "RShift".to_owned(),
                AltLeft => "LAlt".to_owned(),
                NumpadAdd => "KpPlus".to_owned(),
                NumpadSubtract => "KpMinus".to_owned(),
                NumpadDecimal => "KpPeriod".to_owned(),
                _ => ["Key", "Digit", "Arrow"]
                    .iter()
                    .fold(format!("{position:?}").replace("Numpad", "Kp"), |name, it| name.replace(it, "")),
            };
            assert_eq!(translate(position), Some(key(&name)), "{position:?}");
        }
        assert_eq!(translate(SuperLeft), None);
    }

    #[test]
    fn two_host_keys_hold_one_key_until_both_are_up() {
        let now = Instant::now();
        for (first, second, name) in
            [(ControlLeft, ControlRight, "LCtrl"), (AltRight, AltLeft, "LAlt"), (ArrowLeft, Numpad4, "Left")]
        {
            let mut keyboard = HostKeyboard::default();
            let seen = [(first, true), (second, true), (first, false), (second, false)]
                .map(|(position, pressed)| keyboard.change(position, pressed, now));
            assert_eq!(seen, [Some(key(name).down()), None, None, Some(key(name).up())]);
        }
    }

    #[test]
    fn a_held_key_repeats_until_everything_is_released() {
        let (up, start) = (key("Up"), Instant::now());
        let mut keyboard = HostKeyboard::default();
        assert_eq!(keyboard.change(ArrowUp, true, start), Some(up.down()));
        assert_eq!(keyboard.change(ArrowUp, true, start), None);
        assert_eq!(keyboard.change(Numpad8, true, start), None);
        assert_eq!(keyboard.repeat(start + REPEAT_INTERVAL), None);
        assert_eq!(keyboard.repeat(start + REPEAT_DELAY), Some(up.down()));
        assert_eq!(keyboard.release_all(start), [up.up()]);
        assert_eq!(keyboard.repeat(start + REPEAT_DELAY * 2), None);
        assert_eq!(keyboard.change(ArrowUp, false, start), None);
    }
}
