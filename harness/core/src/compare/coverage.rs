//! How much a comparison covered. One that covered nothing is trouble, and one that covered a part says so.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::DifferenceKind;

/// Its fields are keys of every comparing command's JSON.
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
    /// Those of `left_out` that a summary in words mentions.
    #[serde(skip)]
    summarised: BTreeSet<String>,
}

impl Coverage {
    /// Notes that `what`, which is of this kind, was not compared.
    pub fn miss(&mut self, kind: DifferenceKind, what: &str, reason: &str) {
        self.not_compared.insert(kind);
        self.leave_out(what, reason);
    }

    pub fn leave_out(&mut self, what: &str, reason: &str) {
        if !self.summarised.contains(what) {
            self.summarised.insert(what.to_owned());
            self.leave_out_quietly(what, reason);
        }
    }

    /// Lists something in the JSON alone, because every comparison with this profile leaves it out.
    pub fn leave_out_quietly(&mut self, what: &str, reason: &str) {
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
