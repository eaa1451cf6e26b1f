//! Builds the rewrite's [`GameSetup`] from a DOS command line and the files of drive C:, interpreting them as the
//! original does.

use anyhow::{Context, Result, ensure};
use bgi::Driver;
use dos::Adapter;
use game::level_file::LevelSet;
use game::{Assets, GameSetup, Level, Options};

pub(crate) const SAVE_FILE: &str = "SAVEGAME.DAT";
const EXTRA_LEVELS_FILE: &str = "EXTRASCR.FGM";

/// `file` gives the files of drive C: by their upper-case names, and `tiles` are those of a level file.
pub fn read(
    assets: &Assets,
    (video, font): (Adapter, [u8; 2048]),
    args: &[u8],
    tiles: Option<&[u8]>,
    file: impl Fn(&str) -> Option<Vec<u8>>,
) -> Result<GameSetup> {
    let options = Options::parse(args, assets)?;
    ensure!(!options.has("EDIT"), "the rewrite has no editor. The original's opens with: godmom run -- EDIT");
    let driver = if video == Adapter::Cga || options.has("CGA") { Driver::Cga } else { Driver::Ega };
    let mut setup = GameSetup::new(driver, font);
    if options.has("LNS") && !options.has("JIG") {
        let extra =
            file(EXTRA_LEVELS_FILE).with_context(|| format!("LNS needs {EXTRA_LEVELS_FILE} on drive C:"))?;
        setup.levels = Some(LevelSet::from_binary(&extra).context(EXTRA_LEVELS_FILE)?.levels().to_vec());
        setup.extra_levels = true;
    }
    setup.levels = tiles.map(levels).or(setup.levels);
    setup.save_file = file(SAVE_FILE);
    setup.options = options;
    Ok(setup)
}

pub(crate) fn levels(tiles: &[u8]) -> Vec<Level> {
    tiles.as_chunks().0.iter().copied().map(Level::from_bytes).collect()
}
