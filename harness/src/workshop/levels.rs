//! Level files in any of their forms.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use game::level_file::{self, Field, LevelSet, Notes};
use game::{Level, Texts};

use crate::host::files;

pub(crate) const EDITOR_FILE: &str = "FGSCREEN.DAT";
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The levels that the command line names: a file, or a share code or link given in place of one.
pub(crate) struct Source {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Source {
    pub fn read(source: &Path) -> Result<Source> {
        let text = source.to_string_lossy();
        Ok(if !source.exists() && level_file::is_code_or_link(&text) {
            Source { name: "the share code".to_owned(), bytes: text.as_bytes().to_vec() }
        } else {
            Source { name: text.into_owned(), bytes: files::read(source, MAX_FILE_BYTES)? }
        })
    }

    pub fn levels(&self) -> Result<LevelSet> {
        parse(&self.bytes).context(self.name.clone())
    }

    /// The same, if the game has a picture of every tile.
    pub fn playable(&self) -> Result<LevelSet> {
        self.levels()?.playable().context(self.name.clone())
    }
}

/// The game's own files consist mostly of control characters, which tells them from text.
pub(crate) fn is_binary(file: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(file).0;
    text.matches(|it: char| it.is_control() && !it.is_whitespace()).count() > file.len() / 4
}

pub(crate) fn parse(file: &[u8]) -> Result<LevelSet> {
    for (start, what) in [
        (&b"MZ"[..], "a program"),
        (b"PK\x03\x04", "a ZIP or a word processor's file"),
        (b"\x89PNG", "a picture"),
        (b"{\\rtf", "rich text"),
    ] {
        // The bytes that begin EXTRASCR.FGM may be anything.
        let is_other = file.starts_with(start)
            && !(is_binary(file) && LevelSet::from_binary(file).and_then(LevelSet::playable).is_ok());
        ensure!(!is_other, "this is {what}; levels are plain text, FGSCREEN.DAT or EXTRASCR.FGM");
    }
    Ok(match is_binary(file) {
        true => LevelSet::from_binary(file),
        false => LevelSet::from_text(&encoding_rs::UTF_8.decode(file).0),
    }?)
}

/// Sorts out the arguments of a command that takes either the game or levels in first place. Returns the program,
/// and the levels if that argument names them.
pub(crate) fn program_or_levels(
    first: Option<PathBuf>,
    option: Option<&Path>,
) -> Result<[Option<PathBuf>; 2]> {
    let is_program = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let mut start = [0; 2];
        let read =
            std::fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start));
        extension == "exe" || extension == "com" || read.is_ok() && matches!(&start, b"MZ" | b"ZM")
    };
    // A pipe can be read only once, so it is not looked into.
    match first {
        Some(levels) if (levels.is_file() || !levels.exists()) && !is_program(&levels) => {
            ensure!(
                option.is_none(),
                "{}: this is not a program, and --levels gives the levels",
                levels.display()
            );
            Ok([None, Some(levels)])
        }
        program => Ok([program, None]),
    }
}

/// The level to start on, counted from 1: the one that was `asked` for, or the first that is not blank.
pub(crate) fn starting_level(set: &LevelSet, asked: Option<u8>) -> Result<u8> {
    let mut playable = set.designed().filter(|(_, level)| **level != Level::empty());
    let Some(number) = asked else {
        return Ok(playable.next().context("all of the levels are blank")?.0 as u8);
    };
    ensure!(set.levels().get(usize::from(number) - 1) != Some(&Level::empty()), "level {number} is blank");
    Ok(number)
}

/// A level's texts in the game's character set. What that lacks is spelled in ASCII.
pub(crate) fn texts(notes: &Notes) -> Texts {
    let spell = |character: char| match dos::drive::encode(character) {
        _ if character.is_whitespace() || character.is_control() => vec![b' '],
        Some(code) => vec![code],
        None => deunicode::deunicode_char(character).unwrap_or("?").into(),
    };
    let [title, author, hint, ending] =
        Field::ALL.map(|field| notes.get(field).unwrap_or_default().chars().flat_map(spell).collect());
    Texts { title, author, hint, ending }
}
