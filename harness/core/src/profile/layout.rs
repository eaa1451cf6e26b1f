//! The types of a profile's fields, and reading those fields from a program's memory as JSON. Memory is never
//! written here: [`Type::encode`] only says which bytes a caller should write.

use std::slice::Iter;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use cpu::Registers;
use serde_json::{Map, Value};

use super::path::{self, Part};
use crate::address::{Address, Location, displaced, linear};

/// The most nodes that are read from a linked list. A corrupted list may be circular.
const MAX_LIST_NODES: usize = 1024;
const FAR_POINTER_SIZE: i64 = 4;

#[derive(Clone, Debug)]
pub enum Type {
    /// A little-endian number of `size` bytes. `plus` is added as it is read, for instance to count from 1.
    Integer { size: u8, signed: bool, plus: i64 },
    /// One byte that is 0 or 1. Any other value is read as a number, so that it shows up as a difference.
    Bool,
    /// A far pointer, read as an index where it points at an element of the named array.
    Far { into: Option<String> },
    /// Named members at fixed offsets.
    Record(Arc<[Field<i64>]>),
    /// Elements that lie `stride` bytes apart. The stride may be negative.
    Array { element: Box<Type>, length: usize, stride: i64 },
    /// A far pointer to the first node of a linked list. Each node has a far pointer to the next at offset `next`.
    List { node: Box<Type>, next: i64 },
}

/// A named value: of the state at an [`Address`], or of a record at an offset.
#[derive(Clone, Debug)]
pub struct Field<At> {
    pub name: String,
    pub at: At,
    pub kind: Type,
    /// The name of a sibling field. While that is zero or false, this one reads as null.
    pub only_if: Option<String>,
    /// Why the field is not compared.
    pub skip: Option<String>,
}

impl Type {
    pub fn size(&self) -> i64 {
        match self {
            Type::Integer { size, .. } => i64::from(*size),
            Type::Bool => 1,
            Type::Far { .. } | Type::List { .. } => FAR_POINTER_SIZE,
            Type::Record(members) => {
                members.iter().map(|member| member.at + member.kind.size()).max().unwrap_or(0)
            }
            Type::Array { length, stride, .. } => *length as i64 * stride.abs(),
        }
    }

    /// The largest number of JSON values that reading this type can produce.
    pub fn most_values(&self) -> usize {
        match self {
            Type::Record(members) => {
                members.iter().fold(1, |sum, m| m.kind.most_values().saturating_add(sum))
            }
            Type::Array { element, length, .. } => element.most_values().saturating_mul(*length),
            Type::List { node, .. } => node.most_values().saturating_mul(MAX_LIST_NODES),
            _ => 1,
        }
    }

    /// The bytes that store `numbers` in a field of this type, each with its offset from the field's start. The
    /// numbers are in the order in which reading the field would give them.
    pub fn encode(&self, numbers: &[i64]) -> Result<Vec<(i64, u8)>> {
        let mut bytes = Vec::new();
        let mut rest = numbers.iter();
        self.encode_at(0, &mut rest, &mut bytes)?;
        ensure!(rest.next().is_none(), "there are more numbers than the field holds");
        Ok(bytes)
    }

    fn encode_at(&self, at: i64, numbers: &mut Iter<i64>, bytes: &mut Vec<(i64, u8)>) -> Result<()> {
        let plus = match self {
            Type::Array { element, length, stride } => {
                return (0..*length as i64)
                    .try_for_each(|i| element.encode_at(at + i * stride, numbers, bytes));
            }
            Type::Integer { plus, .. } => *plus,
            Type::Bool => 0,
            _ => bail!("only numbers and arrays of numbers can be set"),
        };
        let number =
            numbers.next().context("there are fewer numbers than the field holds")?.wrapping_sub(plus);
        bytes.extend((at..at + self.size()).zip(number.to_le_bytes()));
        Ok(())
    }
}

/// Looks up a path such as `crabs[0].x`. Returns its type, the address of the top-level field that contains it, and
/// its offset from that address.
pub fn find<'a>(state: &'a [Field<Address>], path: &str) -> Result<(&'a Type, Address, i64)> {
    let missing = || format!("there is no field `{path}`");
    let mut parts = path::parts(path);
    let first = parts.next();
    let top = state.iter().find(|field| first == Some(Part::Name(&field.name))).with_context(missing)?;
    let (mut kind, mut offset) = (&top.kind, 0);
    for part in parts {
        (kind, offset) = match (kind, part) {
            (Type::Record(members), Part::Name(name)) => {
                let member = members.iter().find(|member| member.name == name).with_context(missing)?;
                (&member.kind, offset + member.at)
            }
            (Type::Array { element, length, stride }, Part::Index(index)) if index < *length => {
                (&**element, offset + index as i64 * stride)
            }
            _ => bail!(missing()),
        };
    }
    Ok((kind, top.at, offset))
}

/// A program's memory, seen through its profile's fields.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a [Field<Address>],
    pub memory: &'a [u8],
    pub load_segment: u16,
    /// The registers for addresses such as `ss:bp-4e`.
    pub registers: &'a Registers,
    /// Whether to read the fields that are not compared.
    pub skipped_too: bool,
}

impl View<'_> {
    /// Every field of the state, as a JSON object.
    pub fn read_state(&self) -> Value {
        self.read_fields(self.state, |at| self.resolve(*at))
    }

    /// The field at `path`, and its linear address.
    pub fn locate(&self, path: &str) -> Result<(&Type, u32)> {
        let (kind, top, offset) = find(self.state, path)?;
        Ok((kind, displaced(self.resolve(top), offset)))
    }

    /// The number, or the flag as 0 or 1, at `path`.
    pub(crate) fn read_number(&self, path: &str) -> Result<i64> {
        let (kind, at) = self.locate(path)?;
        let value = self.read(kind, at);
        Ok(value.as_i64().unwrap_or((value == true).into()))
    }

    pub fn read(&self, kind: &Type, at: u32) -> Value {
        match kind {
            Type::Integer { size, signed, plus } => (plus + self.integer(at, *size, *signed)).into(),
            Type::Bool => match self.unsigned(at, 1) {
                flag @ (0 | 1) => Value::Bool(flag == 1),
                other => other.into(),
            },
            Type::Far { into } => self.read_far(at, into.as_deref()),
            Type::Record(members) => self.read_fields(members, |offset| displaced(at, *offset)),
            Type::Array { element, length, stride } => {
                (0..*length as i64).map(|i| self.read(element, displaced(at, i * stride))).collect()
            }
            Type::List { node, next } => self.nodes(at, *next).map(|at| self.read(node, at)).collect(),
        }
    }

    pub(super) fn integer(&self, at: u32, size: u8, signed: bool) -> i64 {
        let (raw, unused) = (i64::from(self.unsigned(at, size)), 64 - 8 * u32::from(size));
        if signed { raw << unused >> unused } else { raw }
    }

    /// The addresses of a list's nodes.
    pub fn nodes(&self, head: u32, next: i64) -> impl Iterator<Item = u32> {
        std::iter::successors(self.follow(head), move |node| self.follow(displaced(*node, next)))
            .take(MAX_LIST_NODES)
    }

    pub(super) fn resolve(&self, address: Address) -> u32 {
        address.linear(self.load_segment, self.registers)
    }

    fn read_fields<At>(&self, fields: &[Field<At>], place: impl Fn(&At) -> u32) -> Value {
        let mut object = Map::with_capacity(fields.len());
        for field in fields.iter().filter(|field| self.skipped_too || field.skip.is_none()) {
            object.insert(field.name.clone(), self.read_among(field, fields, &place));
        }
        Value::Object(object)
    }

    pub(super) fn read_among<At>(
        &self,
        field: &Field<At>,
        fields: &[Field<At>],
        place: impl Fn(&At) -> u32,
    ) -> Value {
        let guard = field.only_if.as_ref().and_then(|name| fields.iter().find(|other| other.name == *name));
        let absent = guard.is_some_and(|guard| {
            let value = self.read(&guard.kind, place(&guard.at));
            value == 0 || value == false
        });
        if absent { Value::Null } else { self.read(&field.kind, place(&field.at)) }
    }

    fn read_far(&self, at: u32, into: Option<&str>) -> Value {
        let Some(target) = self.follow(at) else { return Value::Null };
        if let Some(Ok((Type::Array { length, stride, .. }, start))) = into.map(|array| self.locate(array))
            && let Some(index) = (0..*length as i64).find(|i| displaced(start, i * stride) == target)
        {
            return index.into();
        }
        let pointer = self.unsigned(at, 4);
        let segment = ((pointer >> 16) as u16).wrapping_sub(self.load_segment);
        Location { segment, offset: pointer as u16 }.to_string().into()
    }

    fn follow(&self, at: u32) -> Option<u32> {
        let pointer = self.unsigned(at, 4);
        (pointer != 0).then(|| linear((pointer >> 16) as u16, pointer as u16))
    }

    fn unsigned(&self, at: u32, size: u8) -> u32 {
        let byte = |i: u8| self.memory.get(displaced(at, i.into()) as usize).copied().unwrap_or(0xFF);
        (0..size).rev().fold(0, |value, i| value << 8 | u32::from(byte(i)))
    }
}
