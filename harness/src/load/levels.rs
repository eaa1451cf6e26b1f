//! Reads the levels that a command line names, from a file or from a share code.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fgodmom::levels::{self, MAX_FILE_BYTES};
use game::level_file::{self, LevelSet};

use crate::host::files;

/// A file, or a share code or link given in place of one.
pub(crate) struct LevelSource {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl LevelSource {
    pub fn read(source: &Path) -> Result<LevelSource> {
        let text = source.to_string_lossy();
        Ok(if !source.exists() && level_file::is_code_or_link(&text) {
            LevelSource { name: "the share code".to_owned(), bytes: text.as_bytes().to_vec() }
        } else {
            LevelSource { name: text.into_owned(), bytes: files::read(source, MAX_FILE_BYTES)? }
        })
    }

    pub fn levels(&self) -> Result<LevelSet> {
        levels::parse(&self.bytes).context(self.name.clone())
    }
}

/// The levels that `source` names, if any. They are refused if they have a tile for which the game has no picture.
pub(crate) fn playable_levels(source: Option<&Path>) -> Result<Option<LevelSet>> {
    let source = source.map(LevelSource::read).transpose()?;
    source.map(|source| source.levels()?.playable().context(source.name)).transpose()
}

/// Interprets the first argument of a command that accepts either the game or levels there. `flag` is the value of
/// `--levels`. Returns the program and the levels, of which at most one is set.
pub(crate) fn program_or_levels(first: Option<PathBuf>, flag: Option<&Path>) -> Result<[Option<PathBuf>; 2]> {
    let is_program = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        extension == "exe"
            || extension == "com"
            || matches!(files::first_bytes(path).as_ref(), Some(b"MZ" | b"ZM"))
    };
    // A pipe can be read only once, so it is not looked into.
    match first {
        Some(levels) if (levels.is_file() || !levels.exists()) && !is_program(&levels) => {
            let name = levels.display();
            ensure!(flag.is_none(), "{name}: this is not a program, and --levels gives the levels");
            Ok([None, Some(levels)])
        }
        program => Ok([program, None]),
    }
}
