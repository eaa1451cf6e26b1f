//! What the user is told when a comparison is over. Every front end says it in these words.

use anyhow::{Error, Result, anyhow};
use serde_json::Value;

use super::{Coverage, Outcome};

/// What a comparison of any kind found.
pub struct ComparisonResult<'a> {
    /// What `--json` prints.
    pub json: Value,
    /// What is printed otherwise.
    pub text: String,
    pub has_diverged: bool,
    pub coverage: &'a Coverage,
    /// The likely reason, shown if nothing at all was compared.
    pub hint: &'a str,
    /// The error with which the comparison stopped, if it did.
    pub failure: Option<Error>,
}

pub struct Verdict {
    pub json: Value,
    /// `None` if it would claim an agreement that trouble has made worthless.
    pub text: Option<String>,
    pub has_diverged: bool,
    /// Why the comparison does not count, if it does not.
    pub trouble: Option<Error>,
}

impl ComparisonResult<'_> {
    /// Two runs count as the same only if something was compared, nothing differed, and the comparison was not
    /// interrupted.
    pub fn verdict(self, was_interrupted: bool) -> Verdict {
        let ComparisonResult { mut json, text, has_diverged, coverage, hint, failure } = self;
        let trouble = match failure {
            None if has_diverged => None,
            None if was_interrupted => Some(anyhow!("the comparison was interrupted")),
            None if !coverage.compared_anything => Some(anyhow!("nothing was compared: {hint}")),
            failure => failure,
        };
        if let Some(trouble) = &trouble {
            (json["complete"], json["trouble"]) = (false.into(), format!("{trouble:#}").into());
        }
        let has_text = trouble.is_none() || has_diverged || was_interrupted && coverage.compared_anything;
        Verdict { json, text: has_text.then_some(text), has_diverged, trouble }
    }
}

impl Outcome {
    /// The result of a comparison with a rewrite. `failure` is the error with which it stopped, if it did.
    pub fn result(&self, failure: Option<Error>) -> Result<ComparisonResult<'_>> {
        let hint = match self.steps {
            0 => "no step was played",
            _ => "the profile has no field in its [state], and the rewrite gave no frames or tones",
        };
        let text = self.diverged.as_ref().map_or_else(|| self.agreement(), ToString::to_string);
        let (json, has_diverged) = (serde_json::to_value(self)?, self.diverged.is_some());
        Ok(ComparisonResult { json, text, has_diverged, coverage: &self.coverage, hint, failure })
    }

    fn agreement(&self) -> String {
        let mut text = format!("No difference in {} steps.", self.steps);
        if !self.finished.is_empty() {
            let levels: Vec<String> = self.finished.iter().map(u64::to_string).collect();
            text += &format!(" Levels finished: {}.", levels.join(", "));
        }
        text + &self.coverage.describe()
    }
}
