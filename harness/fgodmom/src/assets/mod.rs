//! F.Godmom's pictures, sounds and levels as files that people can look at and edit.

mod edits;
pub mod gallery;
mod pictures;
pub mod sound_import;
pub mod sounds;

use std::path::{Path, PathBuf};

use anyhow::Result;
use game::level_file::LevelSet;
use game::{Assets, Level};

use crate::container::Container;
use crate::levels;
use edits::Edits;
use sounds::Sound;

/// Files to be written into a folder, each with its path there.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

/// The files that `extract` writes.
pub fn extract(assets: &Assets, is_known_build: bool) -> Result<Files> {
    let set = if assets.is_own() { LevelSet::own() } else { assets.levels.iter().cloned().collect() };
    let mut files: Files = vec![
        (levels::EDITOR_FILE.into(), set.to_editor_file()),
        ("levels.txt".into(), set.to_grids()?.into_bytes()),
        ("atlas.png".into(), gallery::atlas(&set, Some(&assets.ega)).to_png()?),
    ];
    for (number, level) in (1..).zip(set.levels()).filter(|(_, level)| **level != Level::empty()) {
        let picture = gallery::level(level, Some(&assets.ega)).to_png()?;
        files.push((format!("levels/{number:02}.png").into(), picture));
    }
    pictures::add_files(&assets.ega, &mut files)?;
    pictures::add_files(&assets.cga, &mut files)?;
    let is_found = |sound: &Sound| is_known_build || matches!(sound, Sound::Effect(_));
    files.extend(sounds::files(assets, Sound::all().filter(is_found))?);
    if is_known_build {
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

/// Replaces the pictures and sounds of which `folder` has files. Messages call it `root`. `notice` gets remarks for
/// the user, such as that an edited file has no effect.
pub fn read_back(
    assets: &mut Assets,
    folder: &mut dyn Container,
    root: &Path,
    notice: &dyn Fn(String),
) -> Result<()> {
    let (mut edits, originals) = (Edits::new(folder, root, notice), extract(assets, true)?);
    pictures::read(&mut assets.ega, &mut edits)?;
    pictures::read(&mut assets.cga, &mut edits)?;
    sounds::read(assets, &mut edits)?;
    edits.finish(&originals)
}
