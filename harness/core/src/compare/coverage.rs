//! Tracks what a comparison did and did not compare, so that "no difference" is never claimed for more than was
//! checked. A comparison that compared nothing is reported as a failure.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::DifferenceKind;

/// What was compared and what was left out. The serialized fields are keys in the JSON of every comparing command.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Coverage {
    /// Whether the script or the trace was followed to its end, or to a difference.
    pub complete: bool,
    /// The kinds that could not be compared at some or all points.
    pub not_compared: BTreeSet<DifferenceKind>,
    /// Each thing that was left out, with the reason.
    pub left_out: BTreeMap<String, String>,
    /// Whether a state, a frame, a tone or a program's result was ever compared.
    #[serde(skip)]
    pub compared_anything: bool,
    /// The keys of `left_out` that the text summary mentions. The others appear only in the JSON.
    #[serde(skip)]
    summarised: BTreeSet<String>,
}

impl Coverage {
    /// Like [`Coverage::leave_out`], and also notes that differences of this `kind` may have gone unseen.
    pub(crate) fn miss(&mut self, kind: DifferenceKind, what: &str, reason: &str) {
        self.not_compared.insert(kind);
        self.leave_out(what, reason);
    }

    /// Notes that `what` was not compared. Only the first reason given for it is kept.
    pub fn leave_out(&mut self, what: &str, reason: &str) {
        if !self.summarised.contains(what) {
            self.summarised.insert(what.to_owned());
            self.leave_out_quietly(what, reason);
        }
    }

    /// Like [`Coverage::leave_out`], but only for the JSON. It is for what the profile always excludes, which would
    /// clutter every text summary.
    pub(crate) fn leave_out_quietly(&mut self, what: &str, reason: &str) {
        self.left_out.insert(what.to_owned(), reason.to_owned());
    }

    pub fn merge(&mut self, other: Coverage) {
        self.not_compared.extend(other.not_compared);
        self.left_out.extend(other.left_out);
        self.summarised.extend(other.summarised);
        self.compared_anything |= other.compared_anything;
    }

    /// A line for each thing that was left out, each after a line break.
    pub fn describe(&self) -> String {
        self.summarised
            .iter()
            .map(|what| format!("\nNot compared: {what} ({}).", self.left_out[what]))
            .collect()
    }
}
