//! How every comparing command ends: what it prints, and its exit status.

use anyhow::{Result, anyhow};
use godmom_core::compare::Coverage;
use serde_json::Value;

use super::{DIFFERENT, SAME};
use crate::host::signals;
use crate::host::terminal::print;

pub(super) struct ComparisonResult<'a> {
    /// What `--json` prints.
    pub json: Value,
    /// What is printed otherwise.
    pub text: String,
    pub has_diverged: bool,
    pub coverage: &'a Coverage,
    /// The likely reason, shown if nothing at all was compared.
    pub hint: &'a str,
    /// The error with which the comparison stopped, if it did.
    pub failure: Option<anyhow::Error>,
}

impl ComparisonResult<'_> {
    /// Prints the result and returns the exit status. That is 0 only if something was compared, nothing differed,
    /// and the comparison was not interrupted.
    pub fn print(self, as_json: bool) -> Result<u8> {
        let ComparisonResult { mut json, text, has_diverged, coverage, hint, failure } = self;
        let trouble = match failure {
            None if has_diverged => None,
            None if signals::received() => Some(anyhow!("the comparison was interrupted")),
            None if !coverage.compared_anything => Some(anyhow!("nothing was compared: {hint}")),
            failure => failure,
        };
        if as_json {
            if let Some(trouble) = &trouble {
                (json["complete"], json["trouble"]) = (false.into(), format!("{trouble:#}").into());
            }
            print(json)?;
        } else if trouble.is_none() || has_diverged || signals::received() && coverage.compared_anything {
            print(text)?;
        }
        trouble.map_or(Ok(if has_diverged { DIFFERENT } else { SAME }), Err)
    }
}
