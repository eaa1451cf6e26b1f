//! `godmom import`: copies the game and the files beside it into the user's data folder.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fgodmom::import::{self, FoundGame, GAME_FILE};
use godmom_core::program::MAX_PROGRAM_BYTES;

use crate::host::folder::Folder;
use crate::host::output::holds;
use crate::host::terminal::{print, say};
use crate::host::{files, library};
use crate::load::CATALOG;

#[derive(clap::Args)]
pub(super) struct Args {
    /// FGODMOM.EXE, or a folder, ZIP file or self-extracting ZIP that holds it
    #[arg(value_name = "EXE|FOLDER|ZIP")]
    source: PathBuf,
}

pub(super) fn run(Args { source }: &Args) -> Result<()> {
    let name = source.display().to_string();
    let FoundGame { game, companions } = if source.is_dir() {
        import::find_in(&mut Folder::open(source)?).context(name)?
    } else {
        import::find_in_file(&name, BufReader::new(File::open(source).context(name.clone())?))?
    };
    let game = game.with_built_in_profile(CATALOG)?;
    let folder = library::folder()?;
    files::create_folder(&folder)?;
    let present: Vec<PathBuf> = fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).collect();

    let destination = folder.join(GAME_FILE);
    set_aside(&destination, &game.file, &present)?;
    files::replace(&destination, &game.file)?;
    for (name, bytes) in companions {
        match present.iter().find(|path| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name))) {
            Some(path) if holds(path, &bytes) => {}
            Some(_) => say!("keeping the {name} that is already in {}", folder.display()),
            None => files::replace(&folder.join(name), &bytes)?,
        }
    }
    if game.profile.is_none() {
        say!("there is no profile for this build of the game, so it runs but cannot be compared");
    }
    print(format!("Imported {} to {}", game.title(), destination.display()))
}

/// Keeps a copy of a build that `new` is about to replace, unless the folder has one already.
fn set_aside(destination: &Path, new: &[u8], present: &[PathBuf]) -> Result<()> {
    if !destination.exists() || holds(destination, new) {
        return Ok(());
    }
    let old = files::read(destination, MAX_PROGRAM_BYTES)?;
    let copy = match present.iter().find(|path| *path != destination && holds(path, &old)) {
        Some(copy) => copy.clone(),
        None => (files::hidden_copy(destination, &old)
            .and_then(|hidden| files::keep_beside(destination, hidden)))
        .with_context(|| format!("{}: cannot keep a copy of it", destination.display()))?,
    };
    say!("the build that was imported before is kept as {}", copy.display());
    Ok(())
}
