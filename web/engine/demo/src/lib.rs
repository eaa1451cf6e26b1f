//! The part of the engine for the front page. It has the emulator and the demo, and nothing of F.Godmom.

#![cfg(target_family = "wasm")]

mod run;
