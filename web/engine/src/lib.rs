//! The browser edition's engine: a thin binding of the harness's crates, with no rules or formats of its own.
//!
//! It runs in a worker, and the page calls it through messages. So arguments and results are plain data, and an object
//! that keeps state is made only by its constructor. `docs/contributing/web.md` has the design.

#![cfg(target_family = "wasm")]

mod daily;

mod demo;

mod emulator;

mod error;

mod files;

mod inside;

mod key_map;

mod level_editor;

mod level_forms;

mod levels;

mod library;

mod output;

mod play;

mod saves;

mod sounds;

use wasm_bindgen::prelude::wasm_bindgen;

/// Without this hook, all that a page would learn of a panic is the word "unreachable".
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("godmom has a fault: {panic}"))));
}
