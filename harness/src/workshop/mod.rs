//! F.Godmom's pictures, sounds and levels as files that people can look at and edit.

mod edits;
pub(crate) mod gallery;
pub(crate) mod levels;
mod pictures;
mod sounds;

use std::path::Path;

use anyhow::{Context, Result};
use game::level_file::LevelSet;
use game::{Art, Assets, Level};

use crate::fgodmom::FGodmomPort;
use crate::host::library;
use crate::host::output::Files;
use crate::options::{Hardware, Target};
use crate::ports::Port;
use crate::program::Program;
use edits::Edits;

/// Whether this is the build of the game whose words and tunes can be found.
pub(crate) fn is_known_build(program: &Program) -> bool {
    program.port().is_some_and(|port| port.id() == FGodmomPort.id())
}

/// The assets of the user's copy of the game, and whether that is the known build.
pub(crate) fn open_assets(program: Option<&Path>) -> Result<(Assets, bool)> {
    let target = Target { program: program.map(Path::to_owned), demo: false };
    let program = Program::open(&target, &Hardware::default())?;
    Ok((Assets::read(program.executable.image()).context(program.name.clone())?, is_known_build(&program)))
}

/// The game's EGA pictures, for those who have the game.
pub(crate) fn art_if_imported() -> Result<Option<Art>> {
    library::find_game().ok().map(|game| Ok(open_assets(Some(&game))?.0.ega)).transpose()
}

/// The files that `extract` writes.
pub(crate) fn extract(assets: &Assets, is_known_build: bool) -> Result<Files> {
    let set: LevelSet = assets.levels.iter().cloned().collect();
    let mut files: Files = vec![
        (levels::EDITOR_FILE.into(), set.to_editor_file()),
        ("levels.txt".into(), set.to_grids()?.into_bytes()),
        ("atlas.png".into(), gallery::atlas(&set, Some(&assets.ega)).to_png()?),
    ];
    for (number, level) in (1..).zip(set.levels()) {
        let picture = gallery::level(level, Some(&assets.ega)).to_png()?;
        files.push((format!("levels/{number:02}.png").into(), picture));
    }
    pictures::add_files(&assets.ega, &mut files)?;
    pictures::add_files(&assets.cga, &mut files)?;
    sounds::add_effects(assets, &mut files)?;
    if is_known_build {
        sounds::add_tunes(assets, &mut files)?;
        files.push(("hints.txt".into(), hints(assets).into_bytes()));
    }
    Ok(files)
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

/// Replaces the pictures and sounds of which `folder` has files, and names the edited files that have no effect.
pub(crate) fn read_back(assets: &mut Assets, folder: &Path) -> Result<()> {
    let (mut edits, originals) = (Edits::open(folder)?, extract(assets, true)?);
    pictures::read(&mut assets.ega, &mut edits)?;
    pictures::read(&mut assets.cga, &mut edits)?;
    sounds::read(assets, &mut edits)?;
    edits.finish(&originals)
}
