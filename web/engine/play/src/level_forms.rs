//! Level sets as the editor keeps them, to and from files and share codes.

use engine::error::Result;
use engine::library;
use fgodmom::levels;
use game::Level;
use game::level_file::{self, Comment, LevelSet, NoteField, Notes};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

#[derive(Serialize, Deserialize, Tsify)]
pub struct LevelData {
    /// Object numbers, column by column.
    #[serde(with = "serde_bytes")]
    #[tsify(type = "Uint8Array")]
    tiles: Vec<u8>,
    title: String,
    author: String,
    hint: String,
    ending: String,
    /// The row that each stands beside, if any, and its text.
    #[tsify(type = "[number | null, string][]")]
    comments: Vec<(Option<usize>, String)>,
}

/// The levels of a set, from the first. Those that are missing at the end are the default set's.
#[derive(Serialize, Deserialize, Tsify)]
#[tsify(missing_as_null)]
pub struct LevelList(Vec<LevelData>);

fn to_list(set: &LevelSet) -> Result<Ts<LevelList>> {
    let data = |(level, notes): (&Level, &Notes)| {
        let [title, author, hint, ending] =
            NoteField::ALL.map(|field| notes.get(field).unwrap_or_default().to_owned());
        let comments = notes.comments().iter().map(|comment| (comment.row, comment.text.clone())).collect();
        LevelData { tiles: level.as_bytes().to_vec(), title, author, hint, ending, comments }
    };
    Ok(LevelList(set.levels().iter().zip(set.notes()).map(data).collect()).into_ts()?)
}

fn to_set(list: Ts<LevelList>) -> Result<LevelSet> {
    let mut set = LevelSet::default();
    for (number, data) in (1..=Level::COUNT).zip(list.to_rust()?.0) {
        let comments = data.comments.into_iter().map(|(row, text)| Comment { row, text }).collect();
        let notes = Notes::new([&data.title, &data.author, &data.hint, &data.ending], comments);
        set.put(number, to_level(&data.tiles)?, notes);
    }
    Ok(set)
}

pub fn to_level(tiles: &[u8]) -> Result<Level> {
    Ok(Level::from_bytes(tiles.try_into()?))
}

/// The default set: blank levels, and a hall of doors.
#[wasm_bindgen(js_name = blankLevelList)]
pub fn blank_level_list() -> Result<Ts<LevelList>> {
    to_list(&LevelSet::default())
}

/// The levels of the user's copy, or without one the teaching levels.
#[wasm_bindgen(js_name = builtInLevelList)]
pub fn built_in_level_list(copy: Option<Vec<u8>>) -> Result<Ts<LevelList>> {
    to_list(&match copy {
        Some(copy) => library::assets(Some(&copy))?.levels.into_iter().collect(),
        None => LevelSet::own(),
    })
}

/// Reads a level file of any form.
#[wasm_bindgen(js_name = readLevelList)]
pub fn read_level_list(file: &[u8]) -> Result<Ts<LevelList>> {
    to_list(&levels::parse(file)?)
}

#[wasm_bindgen(js_name = isBinaryLevelFile)]
pub fn is_binary_level_file(file: &[u8]) -> bool {
    levels::is_binary(file)
}

#[wasm_bindgen(js_name = writeLevelText)]
pub fn write_level_text(list: Ts<LevelList>) -> Result<String> {
    Ok(to_set(list)?.to_grids()?)
}

/// EXTRASCR.FGM if `is_extra`, or else FGSCREEN.DAT. If the set was `opened` from a file of that form, all of the
/// file's bytes but the tiles are kept, as they are by `level convert --into`.
#[wasm_bindgen(js_name = writeLevelBinary)]
pub fn write_level_binary(list: Ts<LevelList>, is_extra: bool, opened: Option<Vec<u8>>) -> Result<Vec<u8>> {
    let set = to_set(list)?;
    let editor_file = set.to_editor_file();
    let is_same_form = |file: &Vec<u8>| {
        if is_extra { file.len() > editor_file.len() } else { file.len() == editor_file.len() }
    };
    let Some(opened) = opened.filter(is_same_form) else {
        return Ok(if is_extra { set.to_extra_file() } else { editor_file });
    };
    let put = |file, (number, level)| level_file::put_into_binary(file, number, level);
    Ok((1..).zip(set.levels()).try_fold(opened, put)?)
}

#[wasm_bindgen(js_name = writeShareCode)]
pub fn write_share_code(tiles: &[u8]) -> Result<String> {
    Ok(LevelSet::from_iter([to_level(tiles)?]).to_codes()?.trim_end().to_owned())
}

/// The tiles of one share code with nothing around it.
#[wasm_bindgen(js_name = readShareCode)]
pub fn read_share_code(code: &str) -> Result<Vec<u8>> {
    Ok(level_file::read_code(code)?.as_bytes().to_vec())
}
