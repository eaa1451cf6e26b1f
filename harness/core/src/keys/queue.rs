//! Key events on their way to a game that takes them only where a step begins, or where it polls the keyboard.
//!
//! The emulated original, and a rewrite that runs without it as under `godmom play`, both get their keys through this,
//! so a script means the same to either.

use std::collections::{BTreeSet, VecDeque};

use super::{Key, KeyEvent};

/// The key events that are still to be delivered, and the keys that are down as a result of the earlier ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyQueue {
    /// The keys that the game has been told are down.
    pub(crate) held: BTreeSet<Key>,
    /// Events from the script or the keyboard that have not been delivered yet.
    pub(crate) waiting: VecDeque<KeyEvent>,
    /// Events that the harness injects to dismiss a pause. This is `Some` from the start of the pause until the
    /// next step, and in that time polls get only these events, while `waiting` is held back.
    pub(crate) injected: Option<VecDeque<KeyEvent>>,
    /// Whether the next event must wait even in a run whose keys otherwise go straight in.
    pub(crate) deferred: bool,
}

impl KeyQueue {
    pub fn push(&mut self, event: KeyEvent) {
        self.waiting.push_back(event);
    }

    /// Adds a release for each key that will be held once the waiting events are delivered.
    pub(crate) fn push_releases(&mut self) {
        let mut later = KeyQueue { held: self.held.clone(), ..KeyQueue::default() };
        self.waiting.iter().for_each(|event| later.note_delivered(*event));
        self.waiting.extend(later.releases());
    }

    pub(crate) fn defer(&mut self) {
        self.deferred = true;
    }

    /// Whether a new event must be queued, either because deferring was asked for or to keep it behind earlier
    /// events.
    pub(crate) fn is_deferring(&self) -> bool {
        self.deferred || !self.waiting.is_empty()
    }

    /// A release for each key that is held.
    pub fn releases(&self) -> impl Iterator<Item = KeyEvent> {
        self.held.iter().map(|key| key.up())
    }

    /// Dismisses a pause: queues a release of every held key and then `events`, all ahead of the user's events.
    pub(crate) fn inject(&mut self, events: &[KeyEvent]) {
        self.injected = Some(self.releases().chain(events.iter().copied()).collect());
    }

    /// Drops the injected events that have not been delivered.
    pub(crate) fn drop_injected(&mut self) {
        self.injected = None;
    }

    /// The event to deliver at a poll. It is one at most, since a polling loop would miss a press whose release
    /// arrived at the same time.
    pub fn take_for_poll(&mut self) -> Option<KeyEvent> {
        self.deferred = false;
        self.injected.as_mut().unwrap_or(&mut self.waiting).pop_front()
    }

    /// All queued events, to be delivered where a step begins.
    pub fn take_for_step(&mut self) -> Vec<KeyEvent> {
        self.deferred = false;
        self.injected.take().into_iter().flatten().chain(self.waiting.drain(..)).collect()
    }

    pub fn note_delivered(&mut self, event: KeyEvent) {
        if event.pressed {
            self.held.insert(event.key);
        } else {
            self.held.remove(&event.key);
        }
    }
}
