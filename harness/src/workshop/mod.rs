//! F.Godmom's pictures, sounds and levels as files that people can look at and edit.

pub(crate) mod gallery;
pub(crate) mod levels;
mod pictures;
mod sounds;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use game::level_file::LevelSet;
use game::{Art, Assets, Level};

use crate::host::{files, library};
use crate::options::{Hardware, Target};
use crate::program::Program;

/// The assets of the user's copy of the game, and whether that is the build whose words and tunes can be found.
pub(crate) fn open_assets(program: Option<&Path>) -> Result<(Assets, bool)> {
    let target = Target { program: program.map(Path::to_owned), demo: false };
    let program = Program::open(&target, &Hardware::default())?;
    Ok((Assets::read(program.executable.image()).context(program.name.clone())?, program.port().is_some()))
}

/// The game's EGA pictures, for those who have the game.
pub(crate) fn art_if_imported() -> Result<Option<Art>> {
    library::find_game().ok().map(|game| Ok(open_assets(Some(&game))?.0.ega)).transpose()
}

/// Writes everything into `folder`.
pub(crate) fn extract(assets: &Assets, is_known_build: bool, folder: &Path) -> Result<()> {
    files::create_folder(&folder.join("levels"))?;
    let set: LevelSet = assets.levels.iter().cloned().collect();
    files::write(&folder.join(levels::EDITOR_FILE), &set.to_editor_file())?;
    files::write(&folder.join("levels.txt"), set.to_grids()?.as_bytes())?;
    for (number, level) in (1..).zip(set.levels()) {
        gallery::level(level, Some(&assets.ega)).save(&folder.join(format!("levels/{number:02}.png")))?;
    }
    gallery::atlas(&set, Some(&assets.ega)).save(&folder.join("atlas.png"))?;
    pictures::write(&assets.ega, folder)?;
    pictures::write(&assets.cga, folder)?;
    sounds::write_effects(assets, folder)?;
    if is_known_build {
        sounds::write_tunes(assets, folder)?;
        files::write(&folder.join("hints.txt"), hints(assets).as_bytes())?;
    }
    Ok(())
}

fn hints(assets: &Assets) -> String {
    let mut text = String::new();
    for (set, extra) in [("Level", false), ("Extra level", true)] {
        for number in 1..=Level::COUNT as u8 {
            if let Some(hint) = assets.hint(number, extra) {
                text +=
                    &format!("{set} {number}\n  {}\n\n", String::from_utf8_lossy(hint).replace('^', "\n  "));
            }
        }
    }
    text
}

/// Replaces the pictures and sounds of which `folder` has files.
pub(crate) fn read_back(assets: &mut Assets, folder: &Path) -> Result<()> {
    std::fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let read = pictures::read(&mut assets.ega, folder)?
        + pictures::read(&mut assets.cga, folder)?
        + sounds::read(assets, folder)?;
    ensure!(
        read > 0,
        "{}: it has no pictures or sounds under the names that `extract` gives",
        folder.display()
    );
    Ok(())
}
