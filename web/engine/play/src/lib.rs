//! The part of the engine that plays the rewrite, makes dailies, edits levels and sounds, and tells files apart. It
//! has no emulator.

#![cfg(target_family = "wasm")]

mod daily;
mod files;
mod key_map;
mod level_editor;
mod level_forms;
mod levels;
mod play;
mod saves;
mod sounds;
