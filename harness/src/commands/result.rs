//! How every comparing command ends: what it prints, and its exit status.

use anyhow::Result;
use godmom_core::compare::{ComparisonResult, Verdict};

use super::{DIFFERENT, SAME};
use crate::host::{signals, terminal};

/// Prints the verdict on `result`, and returns the exit status.
pub(super) fn print(result: ComparisonResult, as_json: bool) -> Result<u8> {
    let Verdict { json, text, has_diverged, trouble } = result.verdict(signals::received());
    if as_json {
        terminal::print(json)?;
    } else if let Some(text) = text {
        terminal::print(text)?;
    }
    trouble.map_or(Ok(if has_diverged { DIFFERENT } else { SAME }), Err)
}
