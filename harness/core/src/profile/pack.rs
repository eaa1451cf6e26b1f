//! Reads a program's state in [packed](Packed) form, as a comparison does in every step.

use super::layout::{Field, Type, View};
use crate::address::displaced;
use crate::packed::Packed;

impl View<'_> {
    /// What [`View::read_state`] gives, packed.
    pub(crate) fn pack_state(&self) -> Packed {
        let mut packed = Packed::for_state();
        self.pack_fields(self.state, |at| self.resolve(*at), &mut packed);
        packed
    }

    fn pack_fields<At>(&self, fields: &[Field<At>], place: impl Fn(&At) -> u32, packed: &mut Packed) {
        packed.object(|object| {
            for field in fields.iter().filter(|field| self.skipped_too || field.skip.is_none()) {
                match field.only_if {
                    Some(_) => object.field(&field.name, self.read_among(field, fields, &place)),
                    None => self.pack(&field.kind, place(&field.at), object.name(&field.name)),
                }
            }
        });
    }

    fn pack(&self, kind: &Type, at: u32, packed: &mut Packed) {
        match kind {
            Type::Integer { size, signed, plus } => {
                packed.value(&(plus + self.integer(at, *size, *signed)).into())
            }
            Type::Record(members) => self.pack_fields(members, |offset| displaced(at, *offset), packed),
            Type::Array { element, length, stride } => {
                let is_bytes = matches!(**element, Type::Integer { size: 1, signed: false, plus: 0 });
                match self.memory.get(at as usize..at as usize + length).filter(|_| is_bytes && *stride == 1)
                {
                    Some(bytes) => packed.bytes(bytes.iter().copied()),
                    None => packed.array(0..*length as i64, |array, index| {
                        self.pack(element, displaced(at, index * stride), array)
                    }),
                }
            }
            Type::List { node, next } => {
                packed.array(self.nodes(at, *next), |array, at| self.pack(node, at, array))
            }
            _ => packed.value(&self.read(kind, at)),
        }
    }
}
