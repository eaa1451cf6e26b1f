//! The keys of a host's keyboard, and the PC's key that each stands for.
//!
//! A host's key is named by its position, as in W3C's "UI Events KeyboardEvent code Values". Browsers and winit both
//! use those names. A position is called after what a US keyboard has there, so layouts play no part.

use super::Key;

/// The host's keys in the places of the PC's 83, in scan code order from 01h.
#[rustfmt::skip]
const POSITIONS: [&str; 83] = [
    "Escape", "Digit1", "Digit2", "Digit3", "Digit4", "Digit5", "Digit6", "Digit7", "Digit8", "Digit9", "Digit0",
    "Minus", "Equal", "Backspace",
    "Tab", "KeyQ", "KeyW", "KeyE", "KeyR", "KeyT", "KeyY", "KeyU", "KeyI", "KeyO", "KeyP",
    "BracketLeft", "BracketRight", "Enter",
    "ControlLeft", "KeyA", "KeyS", "KeyD", "KeyF", "KeyG", "KeyH", "KeyJ", "KeyK", "KeyL",
    "Semicolon", "Quote", "Backquote",
    "ShiftLeft", "Backslash", "KeyZ", "KeyX", "KeyC", "KeyV", "KeyB", "KeyN", "KeyM",
    "Comma", "Period", "Slash", "ShiftRight",
    "NumpadMultiply", "AltLeft", "Space", "CapsLock",
    "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "NumLock", "ScrollLock",
    "Numpad7", "Numpad8", "Numpad9", "NumpadSubtract", "Numpad4", "Numpad5", "Numpad6", "NumpadAdd",
    "Numpad1", "Numpad2", "Numpad3", "Numpad0", "NumpadDecimal",
];

/// Keys that the PC lacks, each with the position of the key that did its job. The PC has its backslash where
/// European keyboards have `IntlBackslash`, beside the left Shift.
#[rustfmt::skip]
const STAND_INS: [(&str, &str); 18] = [
    ("ArrowLeft", "Numpad4"), ("ArrowRight", "Numpad6"), ("ArrowUp", "Numpad8"), ("ArrowDown", "Numpad2"),
    ("Home", "Numpad7"), ("PageUp", "Numpad9"), ("End", "Numpad1"), ("PageDown", "Numpad3"),
    ("Insert", "Numpad0"), ("Delete", "NumpadDecimal"), ("NumpadComma", "NumpadDecimal"),
    ("ControlRight", "ControlLeft"), ("AltRight", "AltLeft"), ("NumpadEnter", "Enter"), ("NumpadDivide", "Slash"),
    ("NumpadEqual", "Equal"), ("Pause", "ScrollLock"), ("IntlBackslash", "Backslash"),
];

/// Keys that stand for none of the PC's, and so are free for other uses.
#[rustfmt::skip]
const SPARE: [&str; 18] = [
    "F11", "F12", "F13", "F14", "F15", "F16", "F17", "F18", "F19", "F20", "F21", "F22", "F23", "F24",
    "PrintScreen", "ContextMenu", "IntlRo", "IntlYen",
];

impl Key {
    /// The PC's key for the host's key at `position`, such as `KeyA` or `ArrowLeft`.
    pub fn at_position(position: &str) -> Option<Key> {
        let stand_in = STAND_INS.iter().find(|(name, _)| *name == position);
        let position = stand_in.map_or(position, |(_, position)| position);
        (1..).zip(POSITIONS).find(|(_, known)| *known == position).map(|(code, _)| Key(code))
    }
}

/// The names of all the host's keys that can be used. The arrows come before the keypad.
pub(crate) fn positions() -> impl Iterator<Item = &'static str> {
    let (arrows, others) = STAND_INS.split_at(4);
    let name = |(name, _): &(&'static str, _)| *name;
    arrows.iter().map(name).chain(POSITIONS).chain(others.iter().map(name)).chain(SPARE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_position_is_the_key_of_that_name_in_scripts() {
        for position in positions().filter(|position| !SPARE.contains(position)) {
            let name = match position {
                "BracketLeft" => "[",
                "BracketRight" => "]",
                "ControlLeft" | "ControlRight" => "LCtrl",
                "ShiftLeft" => "LShift",
                "ShiftRight" => "RShift",
                "AltLeft" | "AltRight" => "LAlt",
                "NumpadAdd" => "KpPlus",
                "NumpadSubtract" => "KpMinus",
                "NumpadDecimal" | "NumpadComma" => "KpPeriod",
                "NumpadEqual" => "Equals",
                "Pause" => "Break",
                "IntlBackslash" => "Backslash",
                _ => &["Key", "Digit", "Arrow"]
                    .iter()
                    .fold(position.replace("Numpad", "Kp"), |name, it| name.replace(it, "")),
            };
            assert_eq!(Key::at_position(position), Some(name.parse().unwrap()), "{position}");
        }
        assert!(SPARE.iter().all(|position| Key::at_position(position).is_none()));
    }
}
