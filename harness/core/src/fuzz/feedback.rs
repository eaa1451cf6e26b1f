//! Value feedback: the features of a step, from how it changed the profile's state.
//!
//! A feature is a field's old and new value, or two fields that changed in the same step. Indices are left out of a
//! field's name, so what one crab or one cell has done counts for all.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::play::Feature;
use crate::packed::{Node, Packed};

/// Numbers nearer to 0 than this are told apart. Others, such as timers and seeds, count by their size alone.
const SMALL: u64 = 64;
/// Pairs are made of this many of the changed fields at most, since there are as many pairs as its square.
const MAX_PAIRED: usize = 32;

pub(super) fn feature(parts: impl Hash) -> Feature {
    let hash = FxBuildHasher.hash_one(parts);
    (hash ^ hash >> u32::BITS) as Feature
}

/// Finds the features of one step after another.
#[derive(Default)]
pub(super) struct Feedback {
    /// Each set of fields that has changed together. Most steps repeat one, and so have no new pair.
    paired: FxHashSet<Vec<Feature>>,
}

impl Feedback {
    /// Appends the features of a step from the state `old` to `new`. It may leave out those of earlier steps.
    pub fn of_step(&mut self, old: &Packed, new: &Packed, features: &mut Vec<Feature>) {
        let mut changes = Changes { features, fields: Vec::with_capacity(MAX_PAIRED) };
        changes.compare(0, old.root(), new.root());
        let Changes { features, mut fields } = changes;
        fields.sort_unstable();
        fields.dedup();
        fields.truncate(MAX_PAIRED);
        if !self.paired.contains(&fields) {
            for (index, field) in fields.iter().enumerate() {
                features.extend(fields[..index].iter().map(|other| feature((other, field))));
            }
            self.paired.insert(fields);
        }
    }
}

struct Changes<'a> {
    features: &'a mut Vec<Feature>,
    /// The hashed names of the fields that have changed.
    fields: Vec<Feature>,
}

impl Changes<'_> {
    fn compare(&mut self, field: Feature, old: Node, new: Node) {
        if old == new {
            return;
        }
        for ((name, old), (_, new)) in old.fields().zip(new.fields()) {
            self.compare(feature((field, name)), old, new);
        }
        old.items().zip(new.items()).for_each(|(old, new)| self.compare(field, old, new));
        for pair in old.bytes().iter().zip(new.bytes()).filter(|(old, new)| old != new) {
            self.note(field, [pair.0, pair.1].map(|byte| size((*byte).into())));
        }
        let classes = [old, new].map(class);
        if classes[0] != classes[1] {
            self.note(field, classes);
        }
    }

    fn note(&mut self, field: Feature, [old, new]: [i64; 2]) {
        self.features.push(feature((field, old, new)));
        self.fields.push(field);
    }
}

/// What tells a value from others of its field, apart from what is inside it.
fn class(node: Node) -> i64 {
    match (node.number(), node.items().count() + node.bytes().len() + node.fields().count()) {
        (Some(number), _) => size(number),
        (None, 0) => feature(node).into(),
        (None, length) => size(length as i64),
    }
}

fn size(number: i64) -> i64 {
    match number.unsigned_abs() {
        ..SMALL => number,
        large => number.signum() * (SMALL as i64 + i64::from(large.ilog2() / 2)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn features(old: Value, new: Value) -> Vec<Feature> {
        let mut features = Vec::new();
        Feedback::default().of_step(&Packed::of(&old), &Packed::of(&new), &mut features);
        features
    }

    #[test]
    fn a_change_counts_by_its_field_and_values_but_not_by_its_index() {
        let first = features(json!({"x": [1, 5]}), json!({"x": [2, 5]}));
        assert_eq!((first.len(), &first), (1, &features(json!({"x": [7, 1]}), json!({"x": [7, 2]}))));
        assert_ne!(first, features(json!({"x": [1, 5]}), json!({"x": [3, 5]})));
        assert_ne!(first, features(json!({"y": [1, 5]}), json!({"y": [2, 5]})));
    }

    #[test]
    fn a_running_timer_is_no_news_but_a_longer_list_and_a_coincidence_are() {
        assert_eq!(features(json!({"time": 5000}), json!({"time": 5011})), [0; 0]);
        assert_eq!(features(json!({"a": [], "b": true}), json!({"a": [{"x": 1}], "b": false})).len(), 3);
    }
}
