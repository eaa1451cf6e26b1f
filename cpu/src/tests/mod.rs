//! Tests of what the hardware traces cannot show. The traces themselves run in `tests/vectors.rs`.

pub mod board;
mod fast_path;
mod i80286;
mod idle_loops;
mod interrupts;
mod lengths;
mod memoisation;
mod oracle;
pub(crate) mod programs;
mod self_modifying;
mod sequences;
#[cfg(jit)]
mod translation;
