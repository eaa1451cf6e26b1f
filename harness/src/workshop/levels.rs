//! Level files in any of their forms.

use std::path::Path;

use anyhow::{Context, Result};
use game::level_file::LevelSet;

use crate::host::files;
use crate::program::MAX_LEVEL_FILE_BYTES;

pub(crate) const EDITOR_FILE: &str = "FGSCREEN.DAT";

/// The game's own files consist mostly of control characters, which tells them from text.
pub(crate) fn parse(file: &[u8]) -> Result<LevelSet> {
    let text = encoding_rs::UTF_8.decode(file).0;
    let is_binary = text.matches(|it: char| it.is_control() && !it.is_whitespace()).count() > file.len() / 4;
    Ok(if is_binary { LevelSet::from_binary(file) } else { LevelSet::from_text(&text) }?)
}

/// Reads a file, or a share code given in place of its name.
pub(crate) fn load(source: &Path) -> Result<LevelSet> {
    let name = source.to_string_lossy();
    if !source.exists() && name.len() > 80 && !name.contains(['.', '/', '\\']) {
        return Ok(LevelSet::from_text(&name)?);
    }
    parse(&files::read(source, MAX_LEVEL_FILE_BYTES)?).context(name.into_owned())
}
