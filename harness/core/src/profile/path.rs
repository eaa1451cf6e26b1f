//! Paths to a part of the state, such as `crabs[0].x`.

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    Name(&'a str),
    Index(usize),
}

pub fn parts(path: &str) -> impl Iterator<Item = Part<'_>> {
    let words = path.split(['.', '[', ']']).map(str::trim).filter(|word| !word.is_empty());
    words.map(|word| word.parse().map_or(Part::Name(word), Part::Index))
}

/// The value at `path`, or null.
pub fn get<'a>(state: &'a Value, path: &str) -> &'a Value {
    parts(path).fold(state, |value, part| match part {
        Part::Name(name) => &value[name],
        Part::Index(index) => &value[index],
    })
}
