//! Passes a person's keys to the game so that no tap is lost.
//!
//! The game looks at the keys once a step, and remembers only one tap from in between. It obeys only one key at a
//! time too, except that two directions make a diagonal. So here each press gets a step of its own.

use std::collections::{BTreeSet, VecDeque};

use game::rules::Keys;
use godmom_core::keys::{Key, KeyEvent, KeyQueue};

/// How many presses may be left for later steps. If more come, the oldest share a step, so that lag cannot build up.
const MOST_PRESSES_WAITING: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct LiveKeys {
    /// The keys that the game has been told are down.
    held: BTreeSet<Key>,
    waiting: VecDeque<KeyEvent>,
}

impl LiveKeys {
    /// Takes over from a script.
    pub fn after(script: &mut KeyQueue) -> LiveKeys {
        LiveKeys {
            held: script.releases().map(|event| event.key).collect(),
            waiting: script.take_for_step().into(),
        }
    }

    pub fn push(&mut self, event: KeyEvent) {
        self.waiting.push_back(event);
    }

    /// The next event, for a loop that waits for a key.
    pub fn take_for_poll(&mut self) -> Option<KeyEvent> {
        self.waiting.pop_front().inspect(|event| _ = note(&mut self.held, *event))
    }

    /// The next event, for a pause. The key that ends a pause also acts in the next step, so a press stays queued.
    pub fn take_for_pause(&mut self) -> Option<KeyEvent> {
        self.waiting.front().copied().filter(|event| event.pressed).or_else(|| self.take_for_poll())
    }

    /// The keys that count for a step that reads them.
    pub fn take_for_step(&mut self) -> Keys {
        // A held key's automatic repeats are not new presses.
        let mut down = self.held.clone();
        let events: Vec<_> = self.waiting.drain(..).filter(|event| note(&mut down, *event)).collect();
        let mut presses_left = events.iter().filter(|event| event.pressed).count();
        let mut pressed_now = Vec::new();
        for event in events {
            let key = event.key;
            let goes_now = if event.pressed {
                presses_left -= 1;
                presses_left >= MOST_PRESSES_WAITING || self.can_share_step(&pressed_now, key)
            } else {
                // A release does not wait behind the presses of other keys, or she would walk on too far.
                !pressed_now.contains(&key) && self.waiting.iter().all(|earlier| earlier.key != key)
            };
            if !goes_now {
                self.waiting.push_back(event);
                continue;
            }
            if event.pressed {
                self.waiting.retain(|release| release.key != key);
                pressed_now.push(key);
            }
            note(&mut self.held, event);
        }
        self.held.iter().map(|key| key.scan_code()).collect()
    }

    /// Whether a press of `key` loses nothing by acting in the same step as the presses before it.
    fn can_share_step(&self, earlier: &[Key], key: Key) -> bool {
        let Some(&last) = earlier.last() else { return true };
        let is_in = |keys: Keys, key: Key| keys.has(key.scan_code());
        let (across, upright) = (Keys::LEFT | Keys::RIGHT, Keys::UP | Keys::DOWN);
        let is_diagonal =
            is_in(across, last) && is_in(upright, key) || is_in(upright, last) && is_in(across, key);
        // A spell takes several steps, so a player who hammers its key must not queue one for each press.
        let repeats_spell = last == key && is_in(Keys::SPELLS, key);
        is_diagonal && earlier.len() == 1 && self.waiting.is_empty()
            || repeats_spell && self.waiting.iter().all(|event| !event.pressed)
    }
}

/// Returns whether the event changes which keys are held.
fn note(held: &mut BTreeSet<Key>, event: KeyEvent) -> bool {
    if event.pressed { held.insert(event.key) } else { held.remove(&event.key) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The keys of each step, where `events` has `+Key` for a press, `-Key` for a release and `|` for a step.
    fn steps(events: &str) -> Vec<String> {
        let mut keys = LiveKeys::default();
        let play = |word: &str| {
            if word == "|" {
                let names =
                    keys.take_for_step().scan_codes().map(|code| Key::with_scan_code(code).to_string());
                return Some(names.collect::<Vec<_>>().join(" "));
            }
            keys.push(KeyEvent { key: word[1..].parse().unwrap(), pressed: word.starts_with('+') });
            None
        };
        events.split(' ').filter_map(play).collect()
    }

    #[test]
    fn each_tap_gets_a_step_in_its_order() {
        assert_eq!(steps("+Left -Left +Space -Space | | |"), ["Left", "Space", ""]);
        assert_eq!(steps("+Left +Space -Left -Space | | |"), ["Left", "Space", ""]);
        assert_eq!(steps("+Left -Left +Left -Left | | |"), ["Left", "Left", ""]);
        assert_eq!(steps("+Left -Left +Up -Up | | |"), ["Left", "Up", ""]);
    }

    #[test]
    fn a_release_counts_at_once() {
        assert_eq!(steps("+Left | +Right -Left | |"), ["Left", "Right", "Right"]);
        assert_eq!(steps("+Left | +Left +z -z +Up -Left -Up | | |"), ["Left", "z", "Up", ""]);
    }

    #[test]
    fn a_diagonal_and_a_hammered_spell_take_one_step() {
        assert_eq!(steps("+Left +Up -Left -Up | |"), ["Up Left", ""]);
        assert_eq!(steps("+z -z +z -z +z -z | |"), ["z", ""]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn every_press_is_seen_soon_and_nothing_else_is(
            steps in prop::collection::vec(prop::collection::vec((0..6usize, any::<bool>()), 0..9), 1..12),
        ) {
            let names = ["Left", "Right", "Up", "Down", "z", "Space"].map(|name| name.parse::<Key>().unwrap());
            let (mut keys, mut down) = (LiveKeys::default(), BTreeSet::new());
            // For each step: the keys that were newly pressed before it, those really held at it, and those it saw.
            let mut log = Vec::new();
            for events in steps.into_iter().chain(vec![Vec::new(); MOST_PRESSES_WAITING + 1]) {
                let events = events.into_iter().map(|(index, pressed)| KeyEvent { key: names[index], pressed });
                let changes = events.inspect(|event| keys.push(*event)).filter(|event| note(&mut down, *event));
                let presses: Vec<_> = changes.filter(|event| event.pressed).map(|event| event.key).collect();
                log.push((presses, down.clone(), keys.take_for_step()));
            }
            for (step, (presses, down, seen)) in log.iter().enumerate() {
                let soon = log[step..].iter().take(MOST_PRESSES_WAITING + 1);
                let lately = log[..=step].iter().rev().take(MOST_PRESSES_WAITING + 1);
                for key in names {
                    let is_seen = |keys: &Keys| keys.has(key.scan_code());
                    prop_assert!(!presses.contains(&key) || soon.clone().any(|(.., seen)| is_seen(seen)));
                    let is_recent = lately.clone().any(|(presses, ..)| presses.contains(&key));
                    prop_assert!(is_recent || is_seen(seen) == down.contains(&key));
                }
            }
        }
    }
}
