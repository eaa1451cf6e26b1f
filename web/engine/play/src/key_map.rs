//! The game's key map, for the page on which it is changed. The page stores it as the core's text.

use engine::error::Result;
use fgodmom::play::key_map;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

#[derive(Serialize, Tsify)]
pub struct Binding {
    action: &'static str,
    label: &'static str,
    sources: Vec<String>,
}

/// Each of the game's actions, with the keys and buttons that have it in the map that `text` describes.
#[wasm_bindgen]
pub fn key_bindings(text: &str) -> Result<Vec<Ts<Binding>>> {
    let map = key_map().read(text)?;
    let binding = |action: &godmom_core::controls::GameAction| {
        let sources = map.sources_of(action.name)?.into_iter().map(str::to_owned).collect();
        Ok(Binding { action: action.name, label: action.label, sources }.into_ts()?)
    };
    map.game_actions().iter().map(binding).collect()
}

/// The text of the map after `source` has been given `action`.
#[wasm_bindgen]
pub fn bind_key(text: &str, source: &str, action: &str) -> Result<String> {
    let mut map = key_map().read(text)?;
    map.bind(source, action)?;
    Ok(map.to_string())
}
