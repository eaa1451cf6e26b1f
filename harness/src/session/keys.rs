//! Key events on their way to a program that takes them only at its points.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::keys::{Key, KeyEvent};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

    pub fn note_delivered(&mut self, event: KeyEvent) {
        if event.pressed {
            self.held.insert(event.key);
        } else {
            self.held.remove(&event.key);
        }
    }
}
