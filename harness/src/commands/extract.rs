//! `godmom extract`: writes the game's pictures, sounds, hints and levels into a folder.

use std::path::PathBuf;

use anyhow::Result;
use game::Assets;

use crate::host::output::{self, OutputKind};
use crate::host::terminal::{print, say};
use crate::load;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The copy of the game to read [default: $GODMOM_EXE, else the imported game]
    program: Option<PathBuf>,
    /// Write the game's own pictures, sounds and levels, which need no copy of F.Godmom
    #[arg(long, conflicts_with = "program")]
    own: bool,
    /// The folder to write into. Files that you have edited there are never replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let (assets, is_known_build) =
        if args.own { (Assets::own(), true) } else { load::assets(args.program.as_deref())? };
    output::write_all(&args.out, OutputKind::Asset, &fgodmom::assets::extract(&assets, is_known_build)?)?;
    if !is_known_build {
        say!("this is another build of the game, in which the tunes and hints cannot be found");
    }
    print(format!("The game's pictures, sounds and levels are in {}", args.out.display()))
}
