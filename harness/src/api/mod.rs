//! The library for porters' own tests. It does what the commands do, and returns values where they print.

mod program;
mod run;
mod trace;

use anyhow::{Result, ensure};
use godmom_core::compare::Outcome;

pub use program::Program;
pub use run::{Run, Snapshot};
pub use trace::Trace;

/// A test that looks only at [`Outcome::diverged`] must not pass because there was nothing to compare.
fn require_comparison(outcome: Outcome) -> Result<Outcome> {
    let compared = outcome.diverged.is_some() || outcome.coverage.compared_anything;
    ensure!(compared, "nothing was compared in {} steps.{}", outcome.steps, outcome.coverage.describe());
    Ok(outcome)
}
