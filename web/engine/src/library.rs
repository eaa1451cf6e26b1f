//! The programs that the engine knows, and the user's copy of the game.

use anyhow::{Result, ensure};
use game::Assets;
use godmom_core::built_in::Catalog;
use godmom_core::program::Program;

pub const CATALOG: Catalog = &[&demo::Demo, &fgodmom::FGodmom];

pub fn demo() -> Result<Program> {
    Program::parse("the demo", demo::FILE_NAME, demo::program(), CATALOG)
}

/// The user's copy of the game, from the bytes of its executable.
pub fn original(copy: &[u8]) -> Result<Program> {
    Program::parse("F.Godmom", fgodmom::import::GAME_FILE, copy, CATALOG)
}

/// The pictures, sounds and levels of the user's copy, or without one our own.
pub fn assets(copy: Option<&[u8]>) -> Result<Assets> {
    let Some(copy) = copy else { return Ok(Assets::own()) };
    // Reading its profile would add the TOML parser to a part of the engine that has no other use for it.
    let program = Program::without_profile("F.Godmom", fgodmom::import::GAME_FILE, copy)?;
    ensure!(
        fgodmom::is_known_build(&program),
        "this is not the build of F.Godmom 4.0 that the rewrite can read"
    );
    Ok(Assets::read(program.executable.image())?)
}
