//! Turns the host's key events into those of a PC keyboard, which repeats the last key pressed.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::keys::{Key, KeyEvent};

// IBM PC XT Technical Reference: about half a second, then ten a second.
const REPEAT_DELAY: Duration = Duration::from_millis(500);
const REPEAT_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Keyboard {
    held: BTreeSet<Key>,
    repeating: Option<(Key, Instant)>,
}

/// The PC's key in the place of a host key.
pub(super) fn translate(key: minifb::Key) -> Option<Key> {
    use minifb::Key::*;
    let name = match key {
        LeftShift => "LShift",
        RightShift => "RShift",
        LeftCtrl | RightCtrl => "LCtrl",
        LeftAlt | RightAlt => "LAlt",
        Pause => "Break",
        NumPadDot => "KpPeriod",
        NumPadSlash => "KpDivide",
        NumPadAsterisk => "KpMultiply",
        // The others have our names, but for a prefix.
        _ => return format!("{key:?}").replace("NumPad", "Kp").trim_start_matches("Key").parse().ok(),
    };
    name.parse().ok()
}

impl Keyboard {
    /// The event, unless it changes nothing, as the host's own repeats do.
    pub fn change(&mut self, event: KeyEvent, now: Instant) -> Option<KeyEvent> {
        let changed = if event.pressed { self.held.insert(event.key) } else { self.held.remove(&event.key) };
        if changed && event.pressed {
            self.repeating = Some((event.key, now + REPEAT_DELAY));
        }
        changed.then_some(event)
    }

    pub fn repeat(&mut self, now: Instant) -> Option<KeyEvent> {
        let (key, _) = self.repeating.filter(|(key, due)| self.held.contains(key) && *due <= now)?;
        self.repeating = Some((key, now + REPEAT_INTERVAL));
        Some(key.down())
    }

    pub fn release_all(&mut self) -> impl Iterator<Item = KeyEvent> {
        std::mem::take(&mut self.held).into_iter().map(Key::up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn host_keys_get_their_scan_codes() {
        use minifb::Key::*;
        let codes = [Key1, A, NumPad4, NumPadPlus, PageDown, Escape, RightCtrl, Slash, LeftBracket];
        let codes = codes.map(|key| translate(key).unwrap().scan_code());
        assert_eq!(codes, [0x02, 0x1E, 0x4B, 0x4E, 0x51, 0x01, 0x1D, 0x35, 0x1A]);
        assert_eq!(translate(LeftSuper), None);
    }

    #[test]
    fn a_held_key_repeats_until_everything_is_released() {
        let (key, start) = ("a".parse::<Key>().unwrap(), Instant::now());
        let mut keyboard = Keyboard::default();
        assert_eq!(keyboard.change(key.down(), start), Some(key.down()));
        assert_eq!(keyboard.change(key.down(), start), None);
        assert_eq!(keyboard.repeat(start + REPEAT_INTERVAL), None);
        assert_eq!(keyboard.repeat(start + REPEAT_DELAY), Some(key.down()));
        assert_eq!(keyboard.release_all().collect::<Vec<_>>(), [key.up()]);
        assert_eq!(keyboard.repeat(start + REPEAT_DELAY * 2), None);
    }
}
