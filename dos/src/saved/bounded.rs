//! Collections whose length is checked while they are deserialised, so that a small file cannot claim much
//! memory.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Stored as an array.
#[derive(Serialize)]
pub(crate) struct List<T, const MOST: usize>(pub Vec<T>);

/// Stored as a map.
pub(crate) struct Table<K, V, const MOST: usize>(pub Vec<(K, V)>);

impl<T, const MOST: usize> Default for List<T, MOST> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V, const MOST: usize> Default for Table<K, V, MOST> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

fn collect<T, E: Error>(most: usize, mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<Vec<T>, E> {
    let mut items = Vec::new();
    while let Some(item) = next()? {
        if items.len() == most {
            return Err(E::custom(format!(
                "a list in the stored machine is longer than its limit of {most}"
            )));
        }
        items.push(item);
    }
    Ok(items)
}

struct BoundedVisitor<Collection>(PhantomData<Collection>);

impl<'de, T: Deserialize<'de>, const MOST: usize> Visitor<'de> for BoundedVisitor<List<T, MOST>> {
    type Value = List<T, MOST>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        collect(MOST, || items.next_element()).map(List)
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>, const MOST: usize> Visitor<'de>
    for BoundedVisitor<Table<K, V, MOST>>
{
    type Value = Table<K, V, MOST>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        collect(MOST, || entries.next_entry()).map(Table)
    }
}

impl<'de, T: Deserialize<'de>, const MOST: usize> Deserialize<'de> for List<T, MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(BoundedVisitor::<Self>(PhantomData))
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>, const MOST: usize> Deserialize<'de>
    for Table<K, V, MOST>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(BoundedVisitor::<Self>(PhantomData))
    }
}

impl<K: Serialize, V: Serialize, const MOST: usize> Serialize for Table<K, V, MOST> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
