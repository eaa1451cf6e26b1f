//! Reads what a command line names from the host's files, and hands it to the core.
//!
//! It only reads: nothing here changes a file.

mod edition;
mod levels;
mod program;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use game::{Art, Assets};
use godmom_core::built_in::Catalog;
use godmom_core::script::Script;
use godmom_core::trace::Trace;

use crate::host::terminal::say;
use crate::host::{files, library};
use crate::options::{MachineOptions, ProgramOptions};
pub(crate) use edition::Edition;
pub(crate) use levels::{LevelSource, playable_levels, program_or_levels};
pub(crate) use program::HostProgram;

/// The programs whose profile and rewrite come with godmom.
pub(crate) const CATALOG: Catalog = &[&demo::Demo, &fgodmom::FGodmom];

const MAX_SCRIPT_BYTES: u64 = 16 << 20;

pub(crate) fn script(path: Option<&Path>) -> Result<Option<Script>> {
    let parse =
        |path: &Path| Script::parse(&path.display().to_string(), &files::read_text(path, MAX_SCRIPT_BYTES)?);
    path.map(parse).transpose()
}

/// Tells the user if the recording was cut short.
pub(crate) fn trace(path: &Path) -> Result<Trace> {
    let name = path.display().to_string();
    let trace = Trace::read(&name, File::open(path).context(name.clone())?, CATALOG)?;
    if let Some(warning) = trace.warning() {
        say!("{warning}");
    }
    Ok(trace)
}

/// The assets of the user's copy of F.Godmom, and whether that is the known build.
pub(crate) fn assets(program: Option<&Path>) -> Result<(Assets, bool)> {
    let options = ProgramOptions { program: program.map(Path::to_owned), demo: false };
    let program = HostProgram::open(&options, &MachineOptions::default())?;
    let assets = Assets::read(program.executable.image()).context(program.name.clone())?;
    Ok((assets, fgodmom::is_known_build(&program)))
}

/// The game's EGA pictures, for those who have the game.
pub(crate) fn art_if_imported() -> Result<Option<Art>> {
    library::find_game().ok().map(|game| Ok(assets(Some(&game))?.0.ega)).transpose()
}
