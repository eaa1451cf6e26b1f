//! SAVEGAME.DAT: what its slots hold, and joining two versions of it.

use engine::error::Result;
use engine::library;
use fgodmom::saves;
use godmom_core::built_in::Merged;
use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

#[derive(Serialize, Tsify)]
pub struct MergedSaves {
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    file: ByteBuf,
    /// The version that lost a slot, which must be kept too.
    #[tsify(optional, type = "Uint8Array<ArrayBuffer>")]
    displaced: Option<ByteBuf>,
}

impl From<Merged> for MergedSaves {
    fn from(Merged { file, displaced }: Merged) -> Self {
        MergedSaves { file: file.into(), displaced: displaced.map(ByteBuf::from) }
    }
}

#[derive(Serialize, Tsify)]
pub struct SaveSlots(
    #[tsify(
        type = "{ used: boolean; level: number; lives: number; warp_key: boolean; extra_levels: boolean }[]"
    )]
    Vec<saves::SavedGame>,
);

/// A game has changed the file from `before` to `after`, and meanwhile the browser has come to hold `stored`.
#[wasm_bindgen]
pub fn merge_saves(before: Option<Vec<u8>>, after: &[u8], stored: &[u8]) -> Result<Ts<MergedSaves>> {
    let merged = match before.as_deref() {
        Some(before) if before == stored => None,
        before => saves::merge(before, after, stored),
    };
    Ok(MergedSaves::from(merged.unwrap_or(Merged { file: after.to_vec(), displaced: None })).into_ts()?)
}

#[wasm_bindgen]
pub fn import_saves(copy: Option<Vec<u8>>, file: &[u8], stored: &[u8]) -> Result<Ts<MergedSaves>> {
    Ok(MergedSaves::from(saves::import(file, stored, &library::assets(copy.as_deref())?)?).into_ts()?)
}

#[wasm_bindgen]
pub fn describe_saves(copy: Option<Vec<u8>>, file: &[u8]) -> Result<Ts<SaveSlots>> {
    Ok(SaveSlots(saves::describe(file, &library::assets(copy.as_deref())?)?).into_ts()?)
}
