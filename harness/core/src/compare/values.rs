//! Finds where two states or two frames differ.

use serde::Serialize;
use serde_json::Value;

use crate::media::{Picture, Rect, Screen};

/// The most mismatches that are collected. More would not help a reader, and a faulty rewrite could fill the memory
/// with them.
const MAX_MISMATCHES: usize = 10_000;

/// One value on which the two sides disagree.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mismatch {
    /// A path such as `crabs[0].x`.
    pub field: String,
    pub original: Value,
    pub rewrite: Value,
    /// The value on which both sides agreed after the previous step, or null if that is not known.
    pub before: Value,
}

impl Mismatch {
    pub fn new(field: &str, original: impl Into<Value>, rewrite: impl Into<Value>) -> Mismatch {
        let (original, rewrite) = (original.into(), rewrite.into());
        Mismatch { field: field.to_owned(), original, rewrite, before: Value::Null }
    }
}

/// Each value of `original` that is missing or different in `rewrite`. Fields that only `rewrite` has are ignored.
pub fn fields(original: &Value, rewrite: &Value, before: &Value) -> Vec<Mismatch> {
    let mut found = Vec::new();
    descend("", original, Some(rewrite), before, &mut found);
    found
}

/// Whether [`descend`] would find nothing. It runs on the whole state in every step, so it builds no paths, and it
/// looks at the numbers in an array without a call for each.
fn agrees(original: &Value, rewrite: &Value) -> bool {
    let items_agree = |pair: (&Value, &Value)| match pair {
        (Value::Number(expected), Value::Number(actual)) => expected == actual,
        (expected, actual) => agrees(expected, actual),
    };
    match (original, rewrite) {
        (Value::Array(expected), Value::Array(actual)) => {
            expected.len() == actual.len() && expected.iter().zip(actual).all(items_agree)
        }
        (Value::Object(expected), Value::Object(actual)) => {
            expected.iter().all(|(name, value)| actual.get(name).is_some_and(|it| items_agree((value, it))))
        }
        _ => original == rewrite,
    }
}

fn descend(path: &str, original: &Value, rewrite: Option<&Value>, before: &Value, found: &mut Vec<Mismatch>) {
    match (original, rewrite) {
        _ if found.len() >= MAX_MISMATCHES => {}
        (_, Some(rewrite)) if agrees(original, rewrite) => {}
        (Value::Object(members), Some(Value::Object(actual))) => {
            for (name, value) in members {
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                descend(&path, value, actual.get(name), &before[name], found);
            }
        }
        (Value::Array(expected), Some(Value::Array(actual))) => {
            for index in 0..expected.len().max(actual.len().min(expected.len() + MAX_MISMATCHES)) {
                let path = format!("{path}[{index}]");
                match expected.get(index) {
                    Some(value) => descend(&path, value, actual.get(index), &before[index], found),
                    None => found.push(Mismatch::new(&path, MISSING, actual[index].clone())),
                }
            }
        }
        _ => {
            let rewrite = rewrite.cloned().unwrap_or(MISSING.into());
            found.push(Mismatch { before: before.clone(), ..Mismatch::new(path, original.clone(), rewrite) });
        }
    }
}

/// Shown in place of a value that one side does not have.
pub const MISSING: &str = "(missing)";

fn is_ignored(ignored: &[Rect], x: usize, y: usize) -> bool {
    let covers = |start: u16, length: u16, at: usize| {
        (usize::from(start)..usize::from(start) + usize::from(length)).contains(&at)
    };
    ignored.iter().any(|&[left, top, width, height]| covers(left, width, x) && covers(top, height, y))
}

/// The positions whose colours differ, in frames of one size.
pub fn pixels(original: Screen, rewrite: Screen, ignored: &[Rect]) -> Vec<(usize, usize)> {
    let (expected, actual) = (original.colours(), rewrite.colours());
    // The palettes often differ only in entries that neither frame uses.
    let first_unlike =
        (0..=u8::MAX).find(|&index| expected[usize::from(index)] != actual[usize::from(index)]);
    let is_alike = |a: &[u8], b: &[u8]| {
        a == b && first_unlike.is_none_or(|unlike| a.iter().fold(0, |most, &index| index.max(most)) < unlike)
    };
    let mut found = Vec::new();
    if is_alike(original.pixels, rewrite.pixels) {
        return found;
    }
    let rows = original.pixels.chunks(original.width).zip(rewrite.pixels.chunks(original.width)).enumerate();
    for (y, (a, b)) in rows.filter(|(_, (a, b))| !is_alike(a, b)) {
        let differs = |x: &usize| {
            expected[usize::from(a[*x])] != actual[usize::from(b[*x])] && !is_ignored(ignored, *x, y)
        };
        found.extend((0..a.len()).filter(differs).map(|x| (x, y)));
    }
    found
}

/// The original, dimmed, with what differs in magenta and what is left out in black.
pub(crate) fn highlight(original: &Picture, rewrite: &Picture, ignored: &[Rect]) -> Picture {
    const DIFFERENT: u32 = 0xFF_00_FF;
    let comparable = (original.width, original.height) == (rewrite.width, rewrite.height);
    let mark = |(index, pixel): (usize, &u32)| match pixel {
        _ if is_ignored(ignored, index % original.width, index / original.width) => 0,
        _ if !comparable || *pixel != rewrite.pixels[index] => DIFFERENT,
        same => (same >> 10 & 0x3F) * 0x01_01_01,
    };
    Picture { pixels: original.pixels.iter().enumerate().map(mark).collect(), ..*original }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_differing_value_is_named_with_its_past() {
        let original = json!({"seed": 1, "crabs": [{"x": 4}, {"x": 5}], "queue": [], "door": null});
        let rewrite = json!({"seed": 1, "crabs": [{"x": 4}, {"x": 6}], "queue": [7], "extra": 0});
        let before = json!({"crabs": [{"x": 3}, {"x": 4}]});
        let expected = [
            Mismatch { before: json!(4), ..Mismatch::new("crabs[1].x", 5, 6) },
            Mismatch::new("queue[0]", MISSING, 7),
            Mismatch::new("door", Value::Null, MISSING),
        ];
        assert_eq!(fields(&original, &rewrite, &before), expected);
    }

    #[test]
    fn frames_are_compared_by_colour_outside_ignored_rectangles() {
        let screen = |pixels, palette| Screen { width: 2, height: 2, pixels, palette };
        let original = screen(&[0, 1, 1, 0], &[[0; 3], [9; 3]]);
        assert_eq!(pixels(original, screen(&[1, 0, 0, 1], &[[9; 3], [0; 3]]), &[]), []);
        assert_eq!(pixels(original, screen(&[0, 1, 1, 0], &[[0; 3], [8; 3]]), &[[1, 0, 1, 1]]), [(0, 1)]);
    }
}
