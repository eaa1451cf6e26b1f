//! F.Godmom's profile, and the adapter that lets the harness compare the rewrite with it.

pub(crate) mod console;
mod generate;
pub(crate) mod playthrough;
mod readings;
pub(crate) mod rehearsal;
mod rewrite;
pub(crate) mod setup;
mod state;

use anyhow::{Result, bail, ensure};
use game::{Game, Level, Object};

use crate::ports::Port;
use crate::rewrite::{Rewrite, Screen, Start};

/// The key with which the profile passes the pause before a level.
const PASS_KEY: u8 = 0x40;

const TILES: usize = Level::COUNT * Level::TILES;
/// FGSCREEN.DAT begins with the level that the editor showed last.
const EDITOR_HEADER: usize = 1;
const EXTRA_LEVELS_HEADER: usize = 1243 + EDITOR_HEADER;

pub(crate) struct FGodmomPort;

impl Port for FGodmomPort {
    fn id(&self) -> &'static str {
        "fgodmom"
    }

    fn profile(&self) -> String {
        // The first has no tables, so the second's opening keys stay at the top level.
        [include_str!("flow.toml"), include_str!("profile.toml")].join("\n")
    }

    fn start(&self, image: &[u8], start: &Start) -> Result<Box<dyn Rewrite>> {
        rewrite::start(image, start)
    }

    fn read_levels(&self, file: &[u8]) -> Result<Vec<u8>> {
        let tiles = match file.len().checked_sub(TILES) {
            Some(header @ (0 | EDITOR_HEADER | EXTRA_LEVELS_HEADER)) => &file[header..],
            _ => bail!("it has {} bytes, and a level file has {}", file.len(), TILES + EDITOR_HEADER),
        };
        ensure!(tiles.iter().all(|&tile| usize::from(tile) < Object::COUNT), "it holds an unknown tile");
        Ok(tiles.to_vec())
    }

    fn generate_levels(&self, seed: u64) -> Vec<u8> {
        let levels = generate::levels(seed);
        [0; EDITOR_HEADER].iter().chain(levels.iter().flat_map(Level::as_bytes)).copied().collect()
    }
}

fn screen(game: &Game) -> Screen<'_> {
    let game::Frame { width, height, pixels, palette, .. } = game.frame();
    Screen { width, height, pixels, palette }
}
