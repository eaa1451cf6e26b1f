//! Bounds on what is read from a file or another process.
//!
//! One byte of CBOR or two of JSON can become 72 in memory, and deflate shrinks such bytes a thousandfold. So a
//! limit on the size of the input is not enough: lists and JSON values are counted as they are read.

use std::cell::Cell;
use std::fmt;
use std::io::Read;
use std::marker::PhantomData;

use anyhow::ensure;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The most items in a list, and the most values in a piece of JSON. A profile may describe a state of a quarter of
/// this, so real states always fit.
pub const MAX_ITEMS: usize = 1 << 20;

/// Reads all of `source`, unless it has more than `limit` bytes.
pub fn read_limited(source: impl Read, limit: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is larger than the limit of {limit} bytes");
    Ok(bytes)
}

/// Reads a list of at most [`MAX_ITEMS`], for `#[serde(deserialize_with)]`.
pub fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(source: D) -> Result<Vec<T>, D::Error> {
    struct ListVisitor<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
        type Value = Vec<T>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Vec<T>, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = source.next_element()? {
                if items.len() == MAX_ITEMS {
                    return Err(A::Error::custom(format_args!("a list has more than {MAX_ITEMS} items")));
                }
                items.push(item);
            }
            Ok(items)
        }
    }

    source.deserialize_seq(ListVisitor(PhantomData))
}

/// JSON that is refused, as it is read, once it has more than [`MAX_ITEMS`] values.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Json(pub Value);

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Json, D::Error> {
        Counted(&Cell::new(0)).deserialize(source).map(Json)
    }
}

/// Builds a value, and counts it and all that is in it.
#[derive(Clone, Copy)]
struct Counted<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Counted<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        if self.0.replace(self.0.get() + 1) == MAX_ITEMS {
            return Err(D::Error::custom(format_args!("it has more than {MAX_ITEMS} values")));
        }
        source.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($visit:ident($scalar:ty)),+) => {
        $(fn $visit<E>(self, scalar: $scalar) -> Result<Value, E> {
            Ok(scalar.into())
        })+
    };
}

impl<'de> Visitor<'de> for Counted<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    visit_scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| source.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let members = std::iter::from_fn(|| source.next_entry_seed(PhantomData::<String>, self).transpose());
        members.collect::<Result<Map<_, _>, _>>().map(Value::Object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn zeros(count: usize) -> String {
        format!("[{}0]", "0,".repeat(count - 1))
    }

    #[test]
    fn json_reads_as_it_is_up_to_the_limit() {
        let text = r#"{"a":[1,-2,0.5,true,null],"b":{"c":"d"}}"#;
        assert_eq!(serde_json::from_str::<Json>(text).unwrap().0.to_string(), text);
        assert!(serde_json::from_str::<Json>(&zeros(MAX_ITEMS - 1)).is_ok());
        let halves = format!("[{0},{0}]", zeros(MAX_ITEMS / 2));
        assert!(serde_json::from_str::<Json>(&halves).unwrap_err().to_string().contains("more than"));
    }

    #[test]
    fn a_list_reads_up_to_the_limit() {
        let read = |count| list::<_, u8>(&mut serde_json::Deserializer::from_str(&zeros(count)));
        assert_eq!(read(MAX_ITEMS).unwrap().len(), MAX_ITEMS);
        assert!(read(MAX_ITEMS + 1).is_err());
    }
}
