//! A state as its changes from the one before.
//!
//! An object changes the members or elements that it names, an array holds one value that replaces the old
//! one, and any other value stands for itself.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

pub(super) fn between(old: &Value, new: &Value) -> Value {
    fn changes<'a>(pairs: impl Iterator<Item = (impl ToString, (&'a Value, &'a Value))>) -> Value {
        let changed = pairs.filter(|(_, (old, new))| old != new);
        changed.map(|(key, (old, new))| (key.to_string(), between(old, new))).collect::<Map<_, _>>().into()
    }
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            changes(new.keys().zip(old.values().zip(new.values())))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            changes(old.iter().zip(new).enumerate())
        }
        (_, Value::Object(_) | Value::Array(_)) => Value::Array(vec![new.clone()]),
        _ => new.clone(),
    }
}

pub(super) fn apply(value: &mut Value, patch: &Value) -> Result<()> {
    match patch {
        Value::Object(changes) => {
            for (key, change) in changes {
                let part = match value {
                    Value::Array(elements) => {
                        key.parse().ok().and_then(|index: usize| elements.get_mut(index))
                    }
                    _ => value.get_mut(key),
                };
                apply(
                    part.with_context(|| format!("a change names `{key}`, which the state lacks"))?,
                    change,
                )?;
            }
        }
        Value::Array(replacement) => *value = replacement.first().cloned().unwrap_or_default(),
        _ => *value = patch.clone(),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_changes_are_kept() {
        let old = json!({"seed": 1, "grid": [[1, 2], [3, 4]], "queue": [], "door": {"x": 1}});
        let new = json!({"seed": 1, "grid": [[1, 2], [3, 5]], "queue": [7], "door": null});
        assert_eq!(between(&old, &new), json!({"grid": {"1": {"1": 5}}, "queue": [[7]], "door": null}));
    }

    #[test]
    fn any_value_can_become_any_other() {
        let values =
            json!([null, 3, "far", [], [1], [1, [2]], [0, [3]], {}, {"a": [1]}, {"a": {"0": 1}}, {"b": 2}]);
        for old in values.as_array().unwrap() {
            for new in values.as_array().unwrap() {
                let mut value = old.clone();
                apply(&mut value, &between(old, new)).unwrap();
                assert_eq!(value, *new, "from {old}");
            }
        }
    }
}
