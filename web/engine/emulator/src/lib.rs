//! The part of the engine that runs, records, verifies, compares and debugs DOS programs.

#![cfg(target_family = "wasm")]

mod archive;
mod comparison;
mod drive;
mod inside;
mod live;
mod program;
mod replay;
mod run;
mod verdict;
