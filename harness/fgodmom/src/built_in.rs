//! F.Godmom as one of the harness's built-in programs.

use anyhow::Result;
use game::level_file::LevelSet;
use godmom_core::built_in::{BuiltIn, SavedGames};
use godmom_core::program::Program;
use godmom_core::rewrite::{Rewrite, Start};

use crate::{adapter, generate, levels, saves, setup};

pub struct FGodmom;

/// Whether this is the build of the game that the profile describes, and whose words and tunes can be found.
pub fn is_known_build(program: &Program) -> bool {
    program.sha256 == FGodmom.sha256()
}

impl BuiltIn for FGodmom {
    fn id(&self) -> &'static str {
        "fgodmom"
    }

    fn sha256(&self) -> &'static str {
        "89993587a1d34d1ecdc2374406dc5bd4bd7d6b70089c98c56c0cec3a3f2eeb40"
    }

    fn profile(&self) -> String {
        // flow.toml must come first. It has no TOML tables, so the opening keys of profile.toml stay at the top
        // level.
        [include_str!("../assets/flow.toml"), include_str!("../assets/profile.toml")].join("\n")
    }

    fn format_1_profile(&self) -> &'static str {
        include_str!("../assets/format-1.toml")
    }

    fn start(&self, image: &[u8], start: &Start) -> Result<Box<dyn Rewrite>> {
        adapter::start(image, start)
    }

    fn read_levels(&self, file: &[u8]) -> Result<Vec<u8>> {
        Ok(levels::parse(file)?.playable()?.tiles())
    }

    fn generate_levels(&self, seed: u64) -> Vec<u8> {
        LevelSet::from_iter(generate::levels(seed)).to_editor_file()
    }

    fn saved_games(&self) -> Option<SavedGames> {
        Some(SavedGames { file: setup::SAVE_FILE, merge: saves::merge })
    }
}
