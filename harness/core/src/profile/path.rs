//! Paths to a part of the state, such as `crabs[0].x`.

use serde_json::Value;

use crate::packed::Packed;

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
    follow(state, parts(path))
}

/// The same in a packed state, of which no more is unpacked than the array that holds it.
pub(crate) fn unpack(state: &Packed, path: &str) -> Value {
    let (mut node, mut parts) = (state.root(), parts(path).peekable());
    while let Some(Part::Name(name)) = parts.next_if(|part| matches!(part, Part::Name(_))) {
        match node.fields().find(|(known, _)| *known == name.as_bytes()) {
            Some((_, field)) => node = field,
            None => return Value::Null,
        }
    }
    follow(&node.unpack(), parts).clone()
}

fn follow<'a, 'p>(value: &'a Value, parts: impl Iterator<Item = Part<'p>>) -> &'a Value {
    parts.fold(value, |value, part| match part {
        Part::Name(name) => &value[name],
        Part::Index(index) => &value[index],
    })
}
