//! Key events on their way to a program that takes them only at its points.

use std::collections::{BTreeSet, VecDeque};

use crate::formats::state;
use crate::keys::{Key, KeyEvent};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Keys {
    /// As the program has been told.
    held: BTreeSet<Key>,
    /// The user's.
    waiting: VecDeque<KeyEvent>,
    /// The harness's own, from the start of a pause until the next step. They keep the user's waiting.
    passing: Option<VecDeque<KeyEvent>>,
    deferred: bool,
}

impl Keys {
    pub fn queue(&mut self, event: KeyEvent) {
        self.waiting.push_back(event);
    }

    pub fn defer(&mut self, defer: bool) {
        self.deferred = defer;
    }

    /// Whether a new event must wait, if only to stay behind an earlier one.
    pub fn are_deferred(&self) -> bool {
        self.deferred || !self.waiting.is_empty()
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn is_passing(&self) -> bool {
        self.passing.is_some()
    }

    pub fn releases(&self) -> impl Iterator<Item = KeyEvent> {
        self.held.iter().map(|key| key.up())
    }

    /// Queues a release for each key that will be held once the waiting events are delivered.
    pub fn queue_releases(&mut self) {
        let mut later = Keys { held: self.held.clone(), ..Keys::default() };
        self.waiting.iter().for_each(|event| later.note_delivered(*event));
        self.waiting.extend(later.releases());
    }

    /// Forgets the harness's own keys that are still to be delivered.
    pub fn stop_passing(&mut self) {
        self.passing = None;
    }

    pub fn pass(&mut self, events: &[KeyEvent]) {
        self.passing = Some(self.releases().chain(events.iter().copied()).collect());
    }

    /// The event for one pass of a polling loop.
    pub fn take_one(&mut self) -> Option<KeyEvent> {
        self.deferred = false;
        self.passing.as_mut().unwrap_or(&mut self.waiting).pop_front()
    }

    /// The events for the beginning of a step.
    pub fn take_all(&mut self) -> Vec<KeyEvent> {
        self.deferred = false;
        self.passing.take().into_iter().flatten().chain(self.waiting.drain(..)).collect()
    }

    pub fn store(&self) -> state::Keys {
        let events = |events: &VecDeque<KeyEvent>| events.iter().map(|event| (*event).into()).collect();
        let (held, passing) = (self.held.iter().copied().collect(), self.passing.as_ref().map(events));
        state::Keys { held, waiting: events(&self.waiting), passing, deferred: self.deferred }
    }

    pub fn load(state::Keys { held, waiting, passing, deferred }: state::Keys) -> Keys {
        let events = |events: Vec<_>| events.into_iter().map(KeyEvent::from).collect();
        Keys {
            held: held.into_iter().collect(),
            waiting: events(waiting),
            passing: passing.map(events),
            deferred,
        }
    }

    pub fn note_delivered(&mut self, event: KeyEvent) {
        if event.pressed {
            self.held.insert(event.key);
        } else {
            self.held.remove(&event.key);
        }
    }
}
