//! The user's key map: a file that an option names, or else one in the user's folder of settings.

use std::path::Path;

use anyhow::{Context, Result};
use godmom_core::controls::KeyMap;
use godmom_core::text;

use super::{files, library};

const MAX_BYTES: u64 = 1 << 16;

/// `defaults` with the changes in the file at `path`.
pub(crate) fn read(defaults: KeyMap, path: &Path) -> Result<KeyMap> {
    defaults.read(&text::decode(&files::read(path, MAX_BYTES)?)).with_context(|| path.display().to_string())
}

/// `defaults` with the changes in the user's file of this name, if there is one.
pub(crate) fn read_users(defaults: KeyMap, name: &str) -> Result<KeyMap> {
    match library::settings_folder().ok().map(|folder| folder.join(name)).filter(|path| path.exists()) {
        Some(path) => read(defaults, &path),
        None => Ok(defaults),
    }
}
