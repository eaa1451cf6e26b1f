//! The sound editor's notes: into the game, and into files and back.
//!
//! `edits` is always the JSON that `editedSounds` gives: the notes of each changed sound by its name.

use std::collections::BTreeMap;

use anyhow::Context;
use engine::error::Result;
use engine::{library, speaker};
use fgodmom::assets::sound_import;
use fgodmom::assets::sounds::{self, Sound, Tones};
use game::Assets;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

fn named(name: &str) -> anyhow::Result<Sound> {
    Sound::named(name).with_context(|| format!("the game has no sound called {name}"))
}

/// Puts the user's changed sounds in place of the built-in ones.
pub fn apply(assets: &mut Assets, edits: &str) -> anyhow::Result<()> {
    let edits: BTreeMap<String, Tones> = serde_json::from_str(edits).context("the changed sounds")?;
    edits.iter().try_for_each(|(name, notes)| named(name)?.replace(assets, notes))
}

/// The sounds of the user's copy, or without one our own.
#[wasm_bindgen]
pub struct SoundSet {
    assets: Assets,
}

#[wasm_bindgen]
impl SoundSet {
    #[wasm_bindgen(constructor)]
    pub fn new(copy: Option<Vec<u8>>) -> Result<SoundSet> {
        Ok(SoundSet { assets: library::assets(copy.as_deref())? })
    }

    /// Every sound as it is built in, in the form of `edits`.
    #[wasm_bindgen(js_name = builtIn)]
    pub fn built_in(&self) -> String {
        speaker::notes(&self.assets)
    }

    pub fn text(&self, name: &str, edits: &str) -> Result<String> {
        Ok(named(name)?.to_text(&self.edited(edits)?))
    }

    pub fn wav(&self, name: &str, edits: &str) -> Result<Vec<u8>> {
        Ok(named(name)?.to_wav(&self.edited(edits)?)?)
    }

    /// The folders `effects` and `tunes`, as `extract` writes them.
    pub fn zip(&self, edits: &str) -> Result<Vec<u8>> {
        Ok(fgodmom::container::to_zip(sounds::files(&self.edited(edits)?, Sound::all())?)?)
    }

    fn edited(&self, edits: &str) -> anyhow::Result<Assets> {
        let mut assets = self.assets.clone();
        apply(&mut assets, edits)?;
        Ok(assets)
    }
}

/// JSON: for each sound in a text file or a ZIP, either `{path, notes, candidates}` or the message of its mistake.
#[wasm_bindgen(js_name = readSounds)]
pub fn read_sounds(name: &str, file: &[u8]) -> String {
    let entries = sound_import::read(name, file).into_iter().map(|sound| match sound {
        Ok(sound) => {
            let candidates: Vec<String> = sound.candidates.into_iter().map(Sound::name).collect();
            json!({"path": sound.path, "notes": sound.notes, "candidates": candidates})
        }
        Err(cause) => json!(format!("{cause:#}")),
    });
    entries.collect::<serde_json::Value>().to_string()
}
