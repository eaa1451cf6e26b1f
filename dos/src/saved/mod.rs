//! A machine as a file holds it.
//!
//! The types in [`v1`] and [`v2`] are the format, and are frozen: fields and variants are stored by name. The live
//! structs can change freely. Each has a conversion beside it, which names every field, so that the compiler asks
//! where a new one is to be stored. To store more, add a module for the next version with the types that change,
//! and a migration to it.

mod bounded;
mod convert;
mod machine;
mod migrate;
#[cfg(test)]
mod tests;
pub mod v1;
pub mod v2;

pub(crate) use convert::{Stored, stored_enum, stored_struct};

/// A stored machine holds something that no run could have left in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the stored machine is damaged: {0} is in an impossible state")]
pub struct Damaged(pub(crate) &'static str);
