//! The keys as the game sees them: which are held, which went down last, and one short tap.

use crate::rules::Keys;

pub(crate) const ESCAPE: u8 = 0x01;
pub(crate) const TAB: u8 = 0x0F;
pub(crate) const ENTER: u8 = 0x1C;
pub(crate) const CONTROL: u8 = 0x1D;
pub(crate) const LEFT_SHIFT: u8 = 0x2A;
pub(crate) const RIGHT_SHIFT: u8 = 0x36;
pub(crate) const ALT: u8 = 0x38;
pub(crate) const SPACE: u8 = 0x39;
pub(crate) const CAPS_LOCK: u8 = 0x3A;
pub(crate) const F1: u8 = 0x3B;
pub(crate) const HOME: u8 = 0x47;
pub(crate) const UP: u8 = 0x48;
pub(crate) const PAGE_UP: u8 = 0x49;
pub(crate) const LEFT: u8 = 0x4B;
pub(crate) const RIGHT: u8 = 0x4D;
pub(crate) const DOWN: u8 = 0x50;
pub(crate) const PAGE_DOWN: u8 = 0x51;

/// The scan code of a lower-case letter's key.
pub(crate) const fn letter(letter: u8) -> u8 {
    // From scan code 10h on.
    const KEYS: &[u8] = b"qwertyuiop    asdfghjkl     zxcvbnm";
    let mut index = 0;
    while KEYS[index] != letter {
        index += 1;
    }
    0x10 + index as u8
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct KeyState {
    /// A bit for each scan code.
    held: u128,
    last: u8,
    /// A key has gone down since the rules last polled the keys.
    unseen: bool,
    /// A key that counts as held at the next poll although it is up again. It is the first to be released after
    /// an unseen press, whether or not it is the key that was pressed.
    tapped: Option<u8>,
}

impl KeyState {
    pub(crate) fn key(&mut self, scancode: u8, pressed: bool) {
        let scancode = scancode & 0x7F;
        if pressed {
            self.held |= 1 << scancode;
            self.last = scancode;
        } else {
            self.held &= !(1 << scancode);
            if self.unseen {
                self.tapped = Some(scancode);
            }
        }
        self.unseen = pressed;
    }

    pub(crate) fn is_down(&self, scancode: u8) -> bool {
        self.held >> scancode & 1 == 1
    }

    pub(crate) fn any_down(&self) -> bool {
        self.held != 0
    }

    /// The key that went down last, even if it is up again.
    pub(crate) fn last(&self) -> u8 {
        self.last
    }

    /// The key that went down last, while it is held. Menus and pauses see no other.
    pub(crate) fn pressed(&self) -> Option<u8> {
        self.is_down(self.last).then_some(self.last)
    }

    /// The keys that count for a step: those that are held, and one that was tapped since the last poll.
    pub(crate) fn poll(&mut self) -> Keys {
        let keys = (0..128).filter(|&scancode| self.is_down(scancode)).chain(self.tapped).collect();
        self.forget_tap();
        keys
    }

    /// Makes a key that is still held count as no longer pressed.
    pub(crate) fn forget_last(&mut self) {
        self.last = 0;
        self.forget_tap();
    }

    pub(crate) fn forget_tap(&mut self) {
        (self.unseen, self.tapped) = (false, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polled(events: &[(u8, bool)]) -> KeyState {
        let mut keyboard = KeyState::default();
        events.iter().for_each(|&(scancode, pressed)| keyboard.key(scancode, pressed));
        keyboard
    }

    #[test]
    fn a_tap_between_two_polls_counts_once() {
        let mut keyboard = polled(&[(UP, true), (UP, false)]);
        assert_eq!([keyboard.poll(), keyboard.poll()], [Keys::UP, Keys::NONE]);
    }

    #[test]
    fn letting_go_of_one_key_after_pressing_another_keeps_it_for_a_step() {
        let mut keyboard = polled(&[(UP, true)]);
        keyboard.poll();
        keyboard.key(DOWN, true);
        keyboard.key(UP, false);
        assert_eq!([keyboard.poll(), keyboard.poll()], [Keys::UP | Keys::DOWN, Keys::DOWN]);
    }

    #[test]
    fn letters_have_their_scan_codes() {
        assert_eq!([b'q', b'a', b'm'].map(letter), [0x10, 0x1E, 0x32]);
    }
}
