//! Finds godmom's folders in the user's home, and the imported copy of the game. It reads the environment and
//! writes nothing.

use std::path::PathBuf;

use anyhow::{Context, Result};
use directories::ProjectDirs;
use fgodmom::import::GAME_FILE;

fn folders() -> Result<ProjectDirs> {
    ProjectDirs::from("", "", "godmom").context("this user has no home folder")
}

/// Where `import` puts the game. It is the game's drive C: too.
pub(crate) fn folder() -> Result<PathBuf> {
    Ok(folders()?.data_dir().to_owned())
}

/// Where games that are played with the game's own assets are saved.
pub(crate) fn own_game_folder() -> Result<PathBuf> {
    Ok(folder()?.join("own"))
}

/// The folder for the user's key maps.
pub(crate) fn settings_folder() -> Result<PathBuf> {
    Ok(folders()?.config_dir().to_owned())
}

/// The folder for godmom's own bookkeeping, such as receipts for outputs. Losing it loses none of the user's work.
pub(crate) fn state_folder() -> Result<PathBuf> {
    let folders = folders()?;
    Ok(folders.state_dir().unwrap_or(folders.cache_dir()).to_owned())
}

/// The game: `$GODMOM_EXE`, else the imported copy.
pub fn find_game() -> Result<PathBuf> {
    match std::env::var_os("GODMOM_EXE").filter(|path| !path.is_empty()) {
        Some(path) => Ok(path.into()),
        None => folder().ok().map(|folder| folder.join(GAME_FILE)).filter(|path| path.exists()).context(
            "F.Godmom is not imported. It is shareware by John Blackwell, kept by DOS game archives: get \
             version 4.0, then run `godmom import` on its EXE, folder or ZIP, or set GODMOM_EXE. \
             `godmom play` and `godmom demo` need no game",
        ),
    }
}
