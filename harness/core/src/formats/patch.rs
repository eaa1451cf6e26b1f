//! Stores a game state as its changes from the previous one, in the form of a JSON Patch (RFC 6902).

use anyhow::{Context, Result, bail, ensure};
use json_patch::{AddOperation, Patch, PatchOperation, ReplaceOperation};
use serde_json::{Map, Value};

use crate::limits::MAX_ITEMS;

/// The longest path that a change may have. This limits how deeply patches can nest a state, which is compared and
/// dropped by recursion and could otherwise overflow the stack.
const MAX_PATH_BYTES: usize = 1024;

pub(super) fn between(old: &Value, new: &Value) -> Result<Value> {
    let patch = match (old, new) {
        // Most fields are unchanged, and comparing them is far quicker than the search for differences.
        (Value::Object(old), Value::Object(new)) => {
            let changed = |object: &Map<String, Value>, other: &Map<String, Value>| -> Value {
                let fields = object.iter().filter(|(name, value)| other.get(*name) != Some(value));
                fields.map(|(name, value)| (name.clone(), value.clone())).collect()
            };
            json_patch::diff(&changed(old, new), &changed(new, old))
        }
        _ => json_patch::diff(old, new),
    };
    Ok(serde_json::to_value(patch)?)
}

pub(super) fn apply(state: &mut Value, patch: Value) -> Result<()> {
    let Patch(operations) = serde_json::from_value(patch)?;
    let mut may_grow = false;
    for operation in &operations {
        ensure!(operation.path().as_str().len() <= MAX_PATH_BYTES, "a change lies too deep in the state");
        match operation {
            PatchOperation::Add(AddOperation { .. }) => may_grow = true,
            PatchOperation::Replace(ReplaceOperation { value, .. }) => may_grow |= size(value) > 1,
            PatchOperation::Remove(_) => {}
            _ => bail!("a change may only add, replace or remove"),
        }
    }
    json_patch::patch_unsafe(state, &operations).context("a change does not fit the state")?;
    if may_grow { check_size(state) } else { Ok(()) }
}

/// Format 1 had patches of its own. An object changes the members or elements that it names, an array holds one
/// value that replaces the old one, and any other value stands for itself.
pub(super) fn apply_format_1(state: &mut Value, patch: Value) -> Result<()> {
    /// Returns whether the state may have grown.
    fn change(value: &mut Value, patch: Value) -> Result<bool> {
        *value = match patch {
            Value::Object(changes) => {
                return changes.into_iter().try_fold(false, |grown, (key, patch)| {
                    let part = match value {
                        Value::Array(items) => key.parse().ok().and_then(|index: usize| items.get_mut(index)),
                        _ => value.get_mut(&key),
                    };
                    let part =
                        part.with_context(|| format!("a change names `{key}`, which the state lacks"))?;
                    Ok(change(part, patch)? | grown)
                });
            }
            Value::Array(replacement) => replacement.into_iter().next().unwrap_or_default(),
            scalar => scalar,
        };
        Ok(size(value) > 1)
    }
    if change(state, patch)? { check_size(state) } else { Ok(()) }
}

/// Limits the size of the patched state. Each patch is limited as it is read, but many small ones could add up.
fn check_size(state: &Value) -> Result<()> {
    ensure!(size(state) <= MAX_ITEMS, "the state has more than {MAX_ITEMS} values");
    Ok(())
}

/// The number of values. Long text counts as the values that would take as much memory.
fn size(value: &Value) -> usize {
    let text = |text: &String| text.len() / size_of::<Value>();
    1 + match value {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(members) => members.iter().map(|(name, value)| text(name) + size(value)).sum(),
        Value::String(string) => text(string),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_changes_are_kept() {
        let old = json!({"seed": 1, "grid": [[1, 2], [3, 4]], "queue": []});
        let new = json!({"seed": 1, "grid": [[1, 2], [3, 5]], "queue": [7]});
        let expected = json!([
            {"op": "replace", "path": "/grid/1/1", "value": 5},
            {"op": "add", "path": "/queue/0", "value": 7},
        ]);
        assert_eq!(between(&old, &new).unwrap(), expected);
    }

    #[test]
    fn any_value_can_become_any_other() {
        let values =
            json!([null, 3, "far", [], [1], [1, [2]], [0, [3]], {}, {"a": [1]}, {"a": {"0": 1}}, {"b": 2}]);
        for old in values.as_array().unwrap() {
            for new in values.as_array().unwrap() {
                let mut value = old.clone();
                apply(&mut value, between(old, new).unwrap()).unwrap();
                assert_eq!(value, *new, "from {old}");
            }
        }
    }

    #[test]
    fn a_patch_of_format_1_changes_what_it_names() {
        let mut state = json!({"seed": 1, "grid": [[1, 2], [3, 4]], "queue": [], "door": {"x": 1}});
        apply_format_1(&mut state, json!({"grid": {"1": {"1": 5}}, "queue": [[7]], "door": null})).unwrap();
        assert_eq!(state, json!({"seed": 1, "grid": [[1, 2], [3, 5]], "queue": [7], "door": null}));
        assert!(apply_format_1(&mut state, json!({"grid": {"2": 0}})).is_err());
    }

    #[test]
    fn patches_cannot_build_a_huge_state() {
        let half = Value::from(vec![0; MAX_ITEMS / 2]);
        let mut state = json!({"a": half, "b": 0});
        let replace = json!([{"op": "replace", "path": "/b", "value": half}]);
        assert!(apply(&mut state.clone(), replace).is_err());
        assert!(apply(&mut state.clone(), json!([{"op": "copy", "from": "/a", "path": "/b"}])).is_err());
        assert!(apply_format_1(&mut state, json!({"b": [half]})).is_err());
    }
}
