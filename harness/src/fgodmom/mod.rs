//! F.Godmom's profile, and the adapter that lets the harness compare the rewrite with it.

pub(crate) mod console;
mod generate;
pub(crate) mod playthrough;
mod readings;
#[cfg(test)]
mod reference;
pub(crate) mod rehearsal;
mod rewrite;
mod saves;
pub(crate) mod setup;
mod state;

use anyhow::Result;
use game::Game;
use game::level_file::LevelSet;

use crate::ports::{Port, SavedGames};
use crate::rewrite::{Rewrite, Screen, Start};
use crate::workshop::levels;

/// The key with which the profile passes the pause before a level.
const PASS_KEY: u8 = 0x40;

pub(crate) struct FGodmomPort;

impl Port for FGodmomPort {
    fn id(&self) -> &'static str {
        "fgodmom"
    }

    fn profile(&self) -> String {
        // The first has no tables, so the second's opening keys stay at the top level.
        [include_str!("flow.toml"), include_str!("profile.toml")].join("\n")
    }

    fn format_1_profile(&self) -> &'static str {
        include_str!("format-1.toml")
    }

    fn sha256(&self) -> &'static str {
        "89993587a1d34d1ecdc2374406dc5bd4bd7d6b70089c98c56c0cec3a3f2eeb40"
    }

    fn start(&self, image: &[u8], start: &Start) -> Result<Box<dyn Rewrite>> {
        rewrite::start(image, start)
    }

    fn read_levels(&self, file: &[u8]) -> Result<Vec<u8>> {
        Ok(levels::parse(file)?.playable()?.tiles())
    }

    fn saved_games(&self) -> Option<SavedGames> {
        Some(SavedGames { file: setup::SAVE_FILE, merge: saves::merge })
    }

    fn generate_levels(&self, seed: u64) -> Vec<u8> {
        LevelSet::from_iter(generate::levels(seed)).to_editor_file()
    }
}

fn screen(game: &Game) -> Screen<'_> {
    let game::Frame { width, height, pixels, palette, .. } = game.frame();
    Screen { width, height, pixels, palette }
}
