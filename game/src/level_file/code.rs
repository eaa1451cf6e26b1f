//! Share codes: a version nibble, a nibble for each tile and a check byte, in URL-safe Base64.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::{KINDS, LevelFileError, kinds_of, level_of_rows};
use crate::Level;

const VERSION: u8 = 1;
const PACKED_BYTES: usize = Level::TILES.div_ceil(2);
const CHARACTERS: usize = (PACKED_BYTES + 1) / 3 * 4;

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

/// Whether `word` is meant as a code, if a damaged one: it is too long for a row, and has no wall or gap in it.
pub(super) fn resembles(word: &str) -> bool {
    word.len() > 2 * Level::COLUMNS && !word.contains(['.', '#'])
}

pub(super) fn decode(code: &str) -> Result<Level, String> {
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
