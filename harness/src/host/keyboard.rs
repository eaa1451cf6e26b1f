//! The automatic repeat of a PC keyboard, which repeats the last key pressed for as long as that is held.

use std::time::{Duration, Instant};

use godmom_core::keys::{Key, KeyEvent};

// IBM PC XT Technical Reference: about half a second, then ten a second.
const REPEAT_DELAY: Duration = Duration::from_millis(500);
const REPEAT_INTERVAL: Duration = Duration::from_millis(100);

/// The key that repeats, and when it next does.
#[derive(Default)]
pub(super) struct AutoRepeat(Option<(Key, Instant)>);

impl AutoRepeat {
    pub fn note(&mut self, event: KeyEvent, now: Instant) {
        if event.pressed {
            self.0 = Some((event.key, now + REPEAT_DELAY));
        } else {
            self.0.take_if(|(key, _)| *key == event.key);
        }
    }

    pub fn take_due(&mut self, now: Instant) -> Option<KeyEvent> {
        let (key, due) = self.0.as_mut().filter(|(_, due)| *due <= now)?;
        *due = now + REPEAT_INTERVAL;
        Some(key.down())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_key_repeats_until_it_is_released() {
        let ([left, up], start) = (["Left", "Up"].map(|name| name.parse::<Key>().unwrap()), Instant::now());
        let mut repeat = AutoRepeat::default();
        [left.down(), up.down(), left.up()].into_iter().for_each(|event| repeat.note(event, start));
        assert_eq!(repeat.take_due(start + REPEAT_INTERVAL), None);
        assert_eq!(repeat.take_due(start + REPEAT_DELAY), Some(up.down()));
        assert_eq!(repeat.take_due(start + REPEAT_DELAY), None);
        repeat.note(up.up(), start);
        assert_eq!(repeat.take_due(start + REPEAT_DELAY * 2), None);
    }
}
