//! The profile's fields, with their values.

use anyhow::{Result, ensure};
use ratatui::style::Style;
use ratatui::text::Span;
use serde_json::Value;

use super::{CHANGED, Lines, flow};
use crate::debug::scope::Scope;
use crate::profile::layout::Type;

/// In the list of all fields, an array with more values than this is shown by name only.
const LONGEST_ARRAY: usize = 48;

/// Shows the field at `path`, or all fields. A value that differs from the one in `before` is marked with a star.
pub fn fields(scope: &Scope, before: &Scope, path: Option<&str>, width: usize) -> Result<Lines> {
    let old = |path: &str| before.value(path).unwrap_or_default();
    if let Some(path) = path {
        return Ok(compound(path, &scope.value(path)?, &old(path), width));
    }
    ensure!(!scope.profile.state.is_empty(), "this program has no profile with a [state]");
    let (mut numbers, mut lines) = (Vec::new(), Lines::new());
    for field in &scope.profile.state {
        let (name, count) = (&field.name, field.kind.most_values());
        let remark = |text: String| flow(name.clone(), vec![text.into()], width);
        match (&field.kind, scope.field(name)) {
            (_, Err(_)) => lines.extend(remark("has no place before the first step".to_owned())),
            (Type::Array { .. }, _) if count > LONGEST_ARRAY => {
                lines.extend(remark(format!("{count} values, which `state {name}` shows")));
            }
            _ => match scope.value(name)? {
                value if is_compound(&value) => lines.extend(compound(name, &value, &old(name), width)),
                value => numbers.push(item(&format!("{name}="), &value, &old(name))),
            },
        }
    }
    Ok(flow(String::new(), numbers, width).into_iter().filter(|line| line.width() > 0).chain(lines).collect())
}

fn is_compound(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn compound(path: &str, value: &Value, old: &Value, width: usize) -> Lines {
    let parts: Vec<(String, String, &Value, &Value)> = match value {
        Value::Object(members) => members
            .iter()
            .map(|(name, it)| (format!(".{name}"), format!("{name}="), it, &old[name]))
            .collect(),
        Value::Array(items) if items.is_empty() => return flow(path.to_owned(), vec!["empty".into()], width),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, it)| (format!("[{index}]"), String::new(), it, &old[index]))
            .collect(),
        _ => vec![(String::new(), String::new(), value, old)],
    };
    let (nested, flat): (Vec<_>, Vec<_>) = parts.into_iter().partition(|(_, _, value, _)| is_compound(value));
    let items: Vec<_> = flat.iter().map(|(_, label, value, old)| item(label, value, old)).collect();
    let own = if items.is_empty() { Lines::new() } else { flow(path.to_owned(), items, width) };
    let nested =
        nested.iter().flat_map(|(step, _, value, old)| compound(&format!("{path}{step}"), value, old, width));
    own.into_iter().chain(nested).collect()
}

fn item(label: &str, value: &Value, old: &Value) -> Span<'static> {
    let (star, style) = if value == old || old.is_null() { ("", Style::new()) } else { ("*", CHANGED) };
    Span::styled(format!("{label}{value}{star}"), style)
}
