//! Chooses what the rewrite is played with: the user's copy of F.Godmom, or the game's own assets.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use game::{Assets, Level};

use super::HostProgram;
use crate::host::library;
use crate::host_drive::{HostDrive, LiveDrive};
use crate::options::{MachineOptions, ProgramOptions};

/// What saved games of the game's own edition have in their file's name, in a folder that `--dir` names.
const OWN_TAG: &str = "own";

pub(crate) struct Edition {
    pub assets: Assets,
    /// The copy of F.Godmom that the assets are from, unless they are the game's own.
    program: Option<HostProgram>,
    dir: Option<PathBuf>,
}

impl Edition {
    /// The game's own assets are chosen by `own`, or when no copy of F.Godmom is named or imported. A copy that is
    /// named but cannot be used is an error. `dir` is the value of `--dir`.
    pub fn open(program: Option<PathBuf>, own: bool, dir: Option<&Path>) -> Result<Edition> {
        let dir = dir.map(Path::to_owned);
        if let Some(program) = program.as_ref().filter(|_| own) {
            bail!("{}: --own plays without a copy of F.Godmom, so leave one of them out", program.display());
        }
        if own || program.is_none() && library::find_game().is_err() {
            return Ok(Edition { assets: Assets::own(), program: None, dir });
        }
        let machine = MachineOptions { dir: dir.clone(), ..MachineOptions::default() };
        let program = HostProgram::open(&ProgramOptions { program, demo: false }, &machine)?;
        ensure!(
            fgodmom::is_known_build(&program),
            "{}: this is not the build of F.Godmom 4.0 whose words the rewrite can find",
            program.name
        );
        let assets = Assets::read(program.executable.image()).context(program.name.clone())?;
        Ok(Edition { assets, program: Some(program), dir })
    }

    pub fn title(&self) -> &'static str {
        if self.assets.is_own() { "Godmom" } else { "F.Godmom" }
    }

    /// Fails if there is no such level. `is_built_in` says whether the edition's levels are the ones to be played.
    pub fn check_level(&self, level: u8, is_built_in: bool) -> Result<()> {
        let (title, count) = (self.title(), Level::COUNT);
        let tiles = self.assets.levels.get(usize::from(level).wrapping_sub(1));
        if self.assets.is_own() && is_built_in && tiles.is_none_or(|tiles| *tiles == Level::empty()) {
            let last = self.assets.levels.iter().take_while(|tiles| **tiles != Level::empty()).count();
            bail!(
                "there is no level {level}: without F.Godmom there are levels 1 to {last}, and {count}, the hall"
            );
        }
        ensure!(tiles.is_some(), "there is no level {level}: {title} has levels 1 to {count}");
        Ok(())
    }

    /// The folder that games are saved in. `levels` are the tiles of the level file being played, if any. With a
    /// `tag`, games are saved to a file of their own, which has the tag in its name.
    pub fn live_drive(&self, levels: Option<&[u8]>, tag: Option<String>) -> Result<LiveDrive> {
        let host = match (self.program.as_ref().and_then(|program| program.folder.clone()), &self.dir) {
            (Some(folder), _) => folder,
            (None, Some(dir)) => Arc::new(HostDrive::open(dir)?),
            (None, None) => {
                let folder = library::own_game_folder()?;
                fs::create_dir_all(&folder).with_context(|| {
                    format!(
                        "cannot make {}; name another folder for saved games with --dir",
                        folder.display()
                    )
                })?;
                Arc::new(HostDrive::open(&folder)?)
            }
        };
        let mut live = LiveDrive::new(host, Some(&fgodmom::FGodmom), levels);
        // A folder that the user names may hold the original's saved games too.
        let own_tag = (self.assets.is_own() && self.dir.is_some()).then_some(OWN_TAG);
        match (own_tag, tag) {
            (None, None) => {}
            (Some(own), None) => live.tag_saved_games(own),
            (None, Some(tag)) => live.keep_saved_games_apart(&tag),
            (Some(own), Some(tag)) => live.keep_saved_games_apart(&format!("{own}-{tag}")),
        }
        Ok(live)
    }
}
