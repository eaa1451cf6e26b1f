//! Events on their way to the host.

use std::collections::BTreeSet;

use crate::Event;

/// A program that makes more distinct unsupported calls than this has run wild.
const NOTICE_LIMIT: usize = 64;

/// This is the host's side of the machine and not its state: it is not stored, and all are equal.
#[derive(Clone, Default)]
pub(crate) struct Outbox {
    pub events: Vec<Event>,
    pub listening: bool,
    noticed: BTreeSet<String>,
}

impl PartialEq for Outbox {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Outbox {}

impl Outbox {
    pub fn push(&mut self, event: Event) {
        match (self.events.last_mut(), event) {
            (Some(Event::Output(so_far)), Event::Output(more)) => so_far.extend(more),
            (_, event) => self.events.push(event),
        }
    }

    /// Makes a remark, unless one was already made on this `topic`.
    pub fn notice_once(&mut self, topic: &str, remark: impl FnOnce() -> String) {
        if self.noticed.len() < NOTICE_LIMIT && !self.noticed.contains(topic) {
            self.noticed.insert(topic.into());
            self.push(Event::Notice(remark()));
        }
    }
}
