//! Tells apart the files that a user drops on the page, by their contents as the command line does.

use std::io::Cursor;

use anyhow::{anyhow, bail, ensure};
use engine::error::Result;
use fgodmom::import::{FoundGame, GAME_FILE, find_in_file, other_archive};
use godmom_core::formats::{STATE, TRACE};
use godmom_core::script::Script;
use godmom_core::starters::is_runnable;
use godmom_core::text::decode;
use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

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
    Ok(kind_of(&name.to_ascii_uppercase(), bytes, find_in_file(name, Cursor::new(bytes)))?.into_ts()?)
}

/// `name` is in capitals, and `game` is what looking for F.Godmom in the file came to.
fn kind_of(name: &str, bytes: &[u8], game: anyhow::Result<FoundGame>) -> anyhow::Result<FileKind> {
    const SAVE_FILE_BYTES: usize = 90;
    ensure!(!bytes.is_empty(), "it is empty");
    if let Some(kind) = other_archive(bytes) {
        bail!("this is {kind} archive. Unpack it, and give the files that are in it");
    }
    let is_script =
        || Script::parse(name, &decode(bytes)).is_ok_and(|script| script.commands().next().is_some());
    Ok(if bytes.starts_with(TRACE.magic) {
        FileKind::Trace
    } else if bytes.starts_with(STATE.magic) {
        FileKind::State
    } else if game.is_ok() || name == GAME_FILE {
        FileKind::Game(game?.into())
    } else if fgodmom::assets::sound_import::recognises(name, bytes) {
        FileKind::Sounds
    } else if bytes.starts_with(b"PK") {
        FileKind::Zip
    } else if bytes.starts_with(b"MZ") || is_runnable(name) {
        FileKind::Program
    } else if name.ends_with(".KEYS") || is_script() {
        FileKind::Script
    } else if name.starts_with("SAVEGAME") || bytes.len() == SAVE_FILE_BYTES && str::from_utf8(bytes).is_err()
    {
        FileKind::Saves
    } else {
        let other = "If it was not meant to hold levels, it is not a file that Godmom opens.";
        fgodmom::levels::parse(bytes).map_err(|cause| anyhow!("{cause:#}\n{other}"))?;
        FileKind::Levels
    })
}
