//! Tells apart the files that a user drops on the page, by their contents as the command line does.

use std::io::Cursor;

use fgodmom::import::{FoundGame, find_in_file};
use godmom_core::formats::{STATE, TRACE};
use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::error::Result;

/// A copy of F.Godmom, and the files that lay beside it.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FoundCopy {
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    exe: ByteBuf,
    /// Whether it is the build that the rewrite reads its assets from. Any other only runs on the emulator.
    is_known_build: bool,
    #[tsify(type = "[string, Uint8Array<ArrayBuffer>][]")]
    companions: Vec<(&'static str, ByteBuf)>,
}

#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum FileKind {
    Game(FoundCopy),
    Program,
    Zip,
    Trace,
    State,
    Saves,
    Script,
    Levels,
    Sounds,
}

impl From<FoundGame> for FoundCopy {
    fn from(FoundGame { game, companions }: FoundGame) -> Self {
        let companions = companions.into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
        FoundCopy {
            exe: game.file.to_vec().into(),
            is_known_build: fgodmom::is_known_build(&game),
            companions,
        }
    }
}

/// What a file is. One that is none of the kinds gives an error that says why.
#[wasm_bindgen]
pub fn identify(name: &str, bytes: &[u8]) -> Result<Ts<FileKind>> {
    let has_extension = |extension: &str| name.to_ascii_lowercase().ends_with(extension);
    let kind = if bytes.starts_with(TRACE.magic) {
        FileKind::Trace
    } else if bytes.starts_with(STATE.magic) {
        FileKind::State
    } else if let Ok(found) = find_in_file(name, Cursor::new(bytes)) {
        FileKind::Game(found.into())
    } else if fgodmom::assets::sound_import::recognises(name, bytes) {
        FileKind::Sounds
    } else if bytes.starts_with(b"PK") {
        FileKind::Zip
    } else if bytes.starts_with(b"MZ") || has_extension(".com") {
        FileKind::Program
    } else if has_extension(".keys") {
        FileKind::Script
    } else if bytes.len() == 90 {
        FileKind::Saves
    } else {
        fgodmom::levels::parse(bytes)?;
        FileKind::Levels
    };
    Ok(kind.into_ts()?)
}
