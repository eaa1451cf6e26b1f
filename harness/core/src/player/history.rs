//! The snapshots from which a runner is rewound.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;

use crate::runner::{Rewindable, Snapshot};

/// The most time that one snapshot covers. Each frame of rewinding runs up to this much again.
const SPAN: Duration = Duration::from_millis(1500);
/// This bounds the memory, and reaches back two and a half minutes.
const MOST_SPANS: usize = 100;

/// A snapshot, and the times that are reached by running on from it.
struct Span {
    snapshot: Snapshot,
    start: Duration,
    end: Duration,
}

/// The recent past, oldest first. The time in which a runner only waits for a key falls between two spans, so it
/// neither pushes play out of the history nor has to be rewound through.
#[derive(Default)]
pub(super) struct History(VecDeque<Span>);

impl History {
    /// Call this before something happens at the time `now` that may have to be rewound.
    pub fn prepare(&mut self, runner: &dyn Rewindable, now: Duration) {
        self.forget_before(runner.earliest());
        if self.0.back().is_none_or(|last| now >= last.start + SPAN) {
            if self.0.len() > MOST_SPANS {
                self.0.pop_front();
            }
            self.0.push_back(Span { snapshot: runner.snapshot(), start: now, end: now });
        }
    }

    /// Call this once it has happened.
    pub fn extend_to(&mut self, now: Duration) {
        self.0.back_mut().into_iter().for_each(|last| last.end = now);
    }

    /// Takes the runner back by `time`, or as far as it can go. Returns whether it moved.
    pub fn go_back(
        &mut self,
        runner: &mut dyn Rewindable,
        now: Duration,
        mut time: Duration,
    ) -> Result<bool> {
        self.forget_before(runner.earliest());
        while let Some(last) = self.0.back().filter(|last| self.0.len() > 1 && last.end - last.start < time) {
            time -= last.end - last.start;
            self.0.pop_back();
        }
        let Some(last) = self.0.back_mut().filter(|last| last.start < now) else { return Ok(false) };
        last.end = last.end.saturating_sub(time).max(last.start);
        runner.restore(&last.snapshot, last.end)?;
        Ok(true)
    }

    fn forget_before(&mut self, earliest: Duration) {
        self.0.retain(|span| span.start >= earliest);
    }
}
