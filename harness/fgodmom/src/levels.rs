//! Parses level files in any of their forms: the game's binary files, text grids and share codes.

use anyhow::{Context, Result, ensure};
use game::level_file::{LevelSet, NoteField, Notes};
use game::{Level, Texts};
use godmom_core::text::decode;

pub const EDITOR_FILE: &str = "FGSCREEN.DAT";
pub const MAX_FILE_BYTES: u64 = 1 << 20;

/// Whether this is one of the game's binary level files. Those consist largely of control characters, unlike text.
pub fn is_binary(file: &[u8]) -> bool {
    let text = decode(file);
    text.matches(|it: char| it.is_control() && !it.is_whitespace()).count() > file.len() / 4
}

pub fn parse(file: &[u8]) -> Result<LevelSet> {
    ensure!(file.len() as u64 <= MAX_FILE_BYTES, "it is too large for a level file, which may hold 1 MiB");
    for (start, what) in [
        (&b"MZ"[..], "a program"),
        (b"PK\x03\x04", "a ZIP or a word processor's file"),
        (b"\x89PNG", "a picture"),
        (b"{\\rtf", "rich text"),
    ] {
        // EXTRASCR.FGM may begin with any bytes, so a file that parses as one is accepted whatever its signature.
        let is_other = file.starts_with(start)
            && !(is_binary(file) && LevelSet::from_binary(file).and_then(LevelSet::playable).is_ok());
        ensure!(!is_other, "this is {what}; levels are plain text, FGSCREEN.DAT or EXTRASCR.FGM");
    }
    Ok(match is_binary(file) {
        true => LevelSet::from_binary(file),
        false => LevelSet::from_text(&decode(file)),
    }?)
}

/// The level to start on, counted from 1: the one that was `asked` for, or the first that is not blank.
pub fn starting_level(set: &LevelSet, asked: Option<u8>) -> Result<u8> {
    let mut playable = set.designed().filter(|(_, level)| **level != Level::empty());
    let Some(number) = asked else {
        return Ok(playable.next().context("all of the levels are blank")?.0 as u8);
    };
    ensure!(set.levels().get(usize::from(number) - 1) != Some(&Level::empty()), "level {number} is blank");
    Ok(number)
}

/// A level's texts in the game's character set. Characters that it lacks are transliterated to ASCII.
pub fn texts(notes: &Notes) -> Texts {
    texts_with(notes, |character| deunicode::deunicode_char(character).unwrap_or("?").into())
}

/// The same, with `transliterate` giving the ASCII for each character that the game lacks.
pub fn texts_with(notes: &Notes, transliterate: fn(char) -> Vec<u8>) -> Texts {
    let spell = |character: char| match dos::drive::encode(character) {
        _ if character.is_whitespace() || character.is_control() => vec![b' '],
        Some(code) => vec![code],
        None => transliterate(character),
    };
    let [title, author, hint, ending] =
        NoteField::ALL.map(|field| notes.get(field).unwrap_or_default().chars().flat_map(spell).collect());
    Texts { title, author, hint, ending }
}
