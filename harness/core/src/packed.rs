//! A game's state as one string of bytes, which stands for a JSON value.
//!
//! Building the whole state of both sides as JSON in every step would take longer than the step. Packing allocates
//! next to nothing, and equal bytes prove equal values. Different bytes prove nothing, since the fields of an
//! object may come in another order, so a comparison then unpacks both.

use serde_json::{Map, Value};

/// Each value is a tag, the length of its contents in four bytes, and the contents.
const HEADER: usize = 5;

mod tag {
    pub const NULL: u8 = 0;
    pub const FLAG: u8 = 1;
    pub const SIGNED: u8 = 2;
    pub const UNSIGNED: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const TEXT: u8 = 5;
    /// An array of numbers from 0 to 255, a byte each.
    pub const BYTES: u8 = 6;
    pub const ARRAY: u8 = 7;
    /// Names, as text, and values in turn.
    pub const OBJECT: u8 = 8;
}

/// One packed value. The methods that write append to it, so exactly one of them is called at the top level.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Packed(Vec<u8>);

impl Packed {
    /// An empty one with room for a small game's state, so that it seldom has to grow.
    pub fn for_state() -> Packed {
        Packed(Vec::with_capacity(1 << 14))
    }

    pub fn of(value: &Value) -> Packed {
        let mut packed = Packed::default();
        packed.value(value);
        packed
    }

    /// It is inlined so that a number or a flag is written without ever being made into a [`Value`].
    #[inline(always)]
    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.leaf(tag::NULL, &[]),
            Value::Bool(flag) => self.leaf(tag::FLAG, &[u8::from(*flag)]),
            Value::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(signed), _) => self.leaf(tag::SIGNED, &signed.to_le_bytes()),
                (_, Some(unsigned)) => self.leaf(tag::UNSIGNED, &unsigned.to_le_bytes()),
                _ => self.leaf(tag::FLOAT, &number.as_f64().unwrap_or_default().to_le_bytes()),
            },
            Value::String(text) => self.leaf(tag::TEXT, text.as_bytes()),
            Value::Array(items) => self.json_array(items),
            Value::Object(fields) => self.json_object(fields),
        }
    }

    #[inline(never)]
    fn json_array(&mut self, items: &[Value]) {
        self.array(items, Packed::value);
    }

    #[inline(never)]
    fn json_object(&mut self, fields: &Map<String, Value>) {
        self.object(|object| fields.iter().for_each(|(name, value)| object.name(name).value(value)));
    }

    /// An array of small numbers.
    pub fn bytes(&mut self, numbers: impl IntoIterator<Item = u8>) {
        self.nest(tag::BYTES, |packed| packed.0.extend(numbers));
    }

    pub fn array<T>(&mut self, items: impl IntoIterator<Item = T>, mut pack: impl FnMut(&mut Packed, T)) {
        self.nest(tag::ARRAY, |array| items.into_iter().for_each(|item| pack(array, item)));
    }

    /// `fields` must write a [name](Packed::name) before each value.
    pub fn object(&mut self, fields: impl FnOnce(&mut Packed)) {
        self.nest(tag::OBJECT, fields);
    }

    #[inline]
    pub fn name(&mut self, name: &str) -> &mut Packed {
        self.leaf(tag::TEXT, name.as_bytes());
        self
    }

    /// A name and its value.
    #[inline]
    pub fn field(&mut self, name: &str, value: impl Into<Value>) {
        self.name(name).value(&value.into());
    }

    pub fn unpack(&self) -> Value {
        self.root().unpack()
    }

    pub(crate) fn root(&self) -> Node<'_> {
        nodes(&self.0).next().unwrap_or(Node::NULL)
    }

    #[inline]
    fn leaf(&mut self, tag: u8, contents: &[u8]) {
        let [a, b, c, d] = (contents.len() as u32).to_le_bytes();
        self.0.extend_from_slice(&[tag, a, b, c, d]);
        self.0.extend_from_slice(contents);
    }

    fn nest(&mut self, tag: u8, fill: impl FnOnce(&mut Packed)) {
        self.leaf(tag, &[]);
        let start = self.0.len();
        fill(self);
        let length = (self.0.len() - start) as u32;
        self.0[start - size_of::<u32>()..start].copy_from_slice(&length.to_le_bytes());
    }
}

/// A value inside a [`Packed`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node<'a> {
    tag: u8,
    contents: &'a [u8],
}

fn nodes(mut bytes: &[u8]) -> impl Iterator<Item = Node<'_>> {
    std::iter::from_fn(move || {
        let (&[tag, length @ ..], rest) = bytes.split_first_chunk::<HEADER>()?;
        let (contents, rest) = rest.split_at(u32::from_le_bytes(length) as usize);
        bytes = rest;
        Some(Node { tag, contents })
    })
}

impl<'a> Node<'a> {
    const NULL: Node<'static> = Node { tag: tag::NULL, contents: &[] };

    pub fn unpack(self) -> Value {
        let word = self.contents.first_chunk().copied().unwrap_or_default();
        match self.tag {
            tag::FLAG => (self.contents == [1]).into(),
            tag::SIGNED => i64::from_le_bytes(word).into(),
            tag::UNSIGNED => u64::from_le_bytes(word).into(),
            tag::FLOAT => f64::from_le_bytes(word).into(),
            tag::TEXT => String::from_utf8_lossy(self.contents).into(),
            tag::BYTES => self.contents.into(),
            tag::ARRAY => self.items().map(Node::unpack).collect(),
            tag::OBJECT => {
                let field = |(name, value): (_, Node)| (String::from_utf8_lossy(name).into(), value.unpack());
                Value::Object(self.fields().map(field).collect())
            }
            _ => Value::Null,
        }
    }

    pub fn number(self) -> Option<i64> {
        self.contents.try_into().ok().filter(|_| self.tag == tag::SIGNED).map(i64::from_le_bytes)
    }

    /// The numbers of an array that [`Packed::bytes`] wrote. Like the next two, it gives none for another kind of value.
    pub fn bytes(self) -> &'a [u8] {
        self.contents_if(tag::BYTES)
    }

    pub fn items(self) -> impl Iterator<Item = Node<'a>> {
        nodes(self.contents_if(tag::ARRAY))
    }

    pub fn fields(self) -> impl Iterator<Item = (&'a [u8], Node<'a>)> {
        let mut nodes = nodes(self.contents_if(tag::OBJECT));
        std::iter::from_fn(move || Some((nodes.next()?.contents, nodes.next()?)))
    }

    fn contents_if(self, tag: u8) -> &'a [u8] {
        if self.tag == tag { self.contents } else { &[] }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_kind_of_value_is_unpacked_as_it_was() {
        let value = json!({"a": [null, true, false, -1, u64::MAX, 0.5, "é", [], {}], "": {"b": [[7]]}});
        assert_eq!(Packed::of(&value).unpack(), value);
        let mut packed = Packed::default();
        packed.array([[0, 255], [3, 4]], Packed::bytes);
        assert_eq!(packed.unpack(), json!([[0, 255], [3, 4]]));
    }

    #[test]
    fn different_values_have_different_bytes() {
        let values =
            json!([null, false, 0, 0.0, "", [], {}, [[]], [[], []], [[[]]], {"a": 1}, ["a", 1], {"b": 1}]);
        let packed: Vec<_> = values.as_array().unwrap().iter().map(Packed::of).collect();
        assert!((0..packed.len()).all(|index| !packed[..index].contains(&packed[index])));
    }
}
