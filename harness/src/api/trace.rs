//! A recording, as a test uses it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use godmom_core::compare::{Difference, Outcome};
use godmom_core::rewrite::{Rewrite, Start};
use godmom_core::runner::Runner;
use godmom_core::trace::Replay;
use serde::de::DeserializeOwned;

use super::{Program, require_comparison};
use crate::load;

/// A recording that `--record` or [`Program::record`] wrote.
///
/// Only [`Trace::replay`] needs the original program. So a port's tests can keep traces, and run where the game is not.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("walk.trace");
/// let demo = godmom::Program::demo()?;
/// demo.record("down Right\nsteps 12", &path)?;
///
/// let trace = godmom::Trace::open(&path)?;
/// let states: Vec<serde_json::Value> = trace.states().collect::<Result<_, _>>()?;
/// assert_eq!(states.len(), 12);
/// assert_eq!(trace.compare(demo.built_in_rewrite()?)?.diverged, None);
/// assert_eq!(trace.replay(&demo)?, None);
/// # anyhow::Ok(())
/// ```
pub struct Trace(godmom_core::trace::Trace);

impl Trace {
    /// Opens a trace of any release.
    pub fn open(path: impl AsRef<Path>) -> Result<Trace> {
        load::trace(path.as_ref()).map(Trace)
    }

    /// The state after each step, as [`Run::state`](super::Run::state) gives it.
    pub fn states<T: DeserializeOwned>(&self) -> impl Iterator<Item = Result<T>> {
        let typed = |state| T::deserialize(&state).context("the state does not fit this type");
        let states =
            self.0.records().filter_map(|record| record.map(|record| record.state().cloned()).transpose());
        states.map(move |state| typed(state?))
    }

    /// Compares a rewrite with the recording, as `godmom diff --trace` does, up to their first difference.
    /// `start` makes the rewrite. It is an error if nothing could be compared.
    pub fn compare(&self, start: impl Fn(&Start) -> Result<Box<dyn Rewrite>>) -> Result<Outcome> {
        require_comparison(self.0.check(&start)?)
    }

    /// Runs the recorded program again, as `godmom replay` does, and gives the first difference from the recording.
    /// In its fields, `original` is the recorded value and `rewrite` the replayed one.
    pub fn replay(&self, program: &Program) -> Result<Option<Difference>> {
        let Trace(trace) = self;
        let program = trace.header.program.adopt((*program.loaded).clone(), trace.profile.clone());
        let mut replay = Replay::new(trace, &program.context(trace.name.clone())?)?;
        replay.pass_time(Duration::MAX)?;
        let outcome = replay.into_outcome();
        ensure!(
            outcome.diverged.is_some() || outcome.coverage.compared_anything,
            "{}: nothing was compared",
            trace.name
        );
        Ok(outcome.diverged)
    }
}
