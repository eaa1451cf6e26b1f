//! Tests of what the hardware traces cannot show. The traces themselves run in `tests/vectors.rs`.

pub mod board;
mod errands;
mod fast_path;
mod interrupts;
mod lengths;
mod oracle;
pub(crate) mod programs;
mod sequences;
mod waiting;
