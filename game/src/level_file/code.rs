//! Share codes: a version nibble, a nibble for each tile and a check byte, in URL-safe Base64.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::{KINDS, LevelFileError, kinds_of, level_of_rows};
use crate::Level;

const VERSION: u8 = 1;
const PACKED_BYTES: usize = Level::TILES.div_ceil(2);
pub(super) const CHARACTERS: usize = (PACKED_BYTES + 1) / 3 * 4;

fn check_byte(packed: &[u8]) -> u8 {
    crc32fast::hash(packed) as u8
}

pub(super) fn encode(number: usize, level: &Level) -> Result<String, LevelFileError> {
    let kinds = kinds_of(number, level)?.into_iter().map(|kind| kind as u8);
    let nibbles: Vec<u8> = std::iter::once(VERSION).chain(kinds).collect();
    let mut bytes: Vec<u8> = nibbles.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect();
    bytes.push(check_byte(&bytes));
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

/// Whether `character` is one of URL-safe Base64's 64.
pub(super) fn is_digit(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-' || character == '_'
}

pub(super) fn is_link(text: &str) -> bool {
    text.contains("://") || text.contains("#/")
}

/// The stretches of `text` that are made of a code's characters.
pub(super) fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_digit(character))
}

pub(super) fn longest_run(text: &str) -> &str {
    runs(text).max_by_key(|run| run.len()).unwrap_or_default()
}

/// The levels of the codes in `text`, which may stand in links and among words.
pub(super) fn all_in(text: &str) -> impl Iterator<Item = Level> {
    runs(text).filter(|run| run.len() == CHARACTERS).filter_map(|run| decode(run).ok())
}

/// Whether `word` seems meant as a share code, even a damaged one: it has a stretch far too long to be a row.
pub(super) fn resembles(word: &str) -> bool {
    let run = longest_run(word);
    run.len() > 2 * Level::COLUMNS && run.contains(char::is_alphabetic)
}

/// Whether `text`, given where a file's name is expected, is meant as a share code or a link to one.
pub fn is_code_or_link(text: &str) -> bool {
    let joined: String = text.split_whitespace().collect();
    let is_cut_off = joined.len() > CHARACTERS / 2 && joined.chars().all(is_digit);
    is_cut_off || is_link(text) || all_in(text).chain(all_in(&joined)).next().is_some()
}

/// The level of one share code with nothing around it. The error says what is wrong with the code.
pub fn decode(code: &str) -> Result<Level, String> {
    let length = code.chars().count();
    if length != CHARACTERS {
        return Err(format!("a share code has {CHARACTERS} characters, and this one has {length}"));
    }
    let mistyped = || "the share code is mistyped; letter case matters in it".to_owned();
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(code).map_err(|_| mistyped())?;
    let (packed, check) = bytes.split_at(PACKED_BYTES);
    if check != [check_byte(packed)] {
        return Err(mistyped());
    }
    let mut nibbles = packed.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
    if nibbles.next() != Some(VERSION) {
        return Err("the share code is from a newer release".to_owned());
    }
    let tiles: Option<Vec<_>> = nibbles.map(|kind| Some(KINDS.get(usize::from(kind))?.0)).collect();
    tiles.map(|tiles| level_of_rows(&tiles)).ok_or_else(mistyped)
}
