//! `godmom daily`: writes the puzzle of a day into a folder, with its solution, hint and picture.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fgodmom::assets::gallery;
use fgodmom::{levels, playthrough};
use game::daily::Puzzle;
use game::level_file::LevelSet;
use godmom_core::script::Script;
use jiff::civil::Date;

use crate::host::files;
use crate::host::output::{self, OutputKind};
use crate::host::terminal::print;
use crate::load;

#[derive(clap::Args)]
pub(super) struct Args {
    /// [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
    /// The folder for FGSCREEN.DAT, solution.keys, hint.txt and level.png [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// The puzzle of `date`, or of today.
pub(super) fn puzzle(date: Option<Date>) -> Result<(Date, Puzzle)> {
    let date = date.unwrap_or_else(|| jiff::Zoned::now().date());
    let day = date.since(Date::constant(1970, 1, 1))?.get_days();
    Ok((date, Puzzle::of_day(day).with_context(|| format!("no puzzle could be made for {date}"))?))
}

pub(super) fn run(args: &Args) -> Result<()> {
    let art = load::art_if_imported()?;
    let folder = files::output_folder(args.out.as_deref())?;
    let (date, puzzle) = puzzle(args.date)?;
    let mut script = Script::new(Some(1), Some(puzzle.seed));
    playthrough::push_keys(&mut script, &puzzle.solution.keys);
    let files = vec![
        (levels::EDITOR_FILE.into(), puzzle.level_set().to_editor_file()),
        ("solution.keys".into(), script.to_string().into_bytes()),
        ("hint.txt".into(), puzzle.hint.clone().into_bytes()),
        ("level.png".into(), gallery::level(&puzzle.level, art.as_ref()).to_png()?),
    ];
    output::write_all(&folder, OutputKind::Daily, &files)?;
    print(format!(
        "The puzzle of {} is in {}. It can be done in {} steps.\nShare code: {}",
        date.strftime("%A, %F"),
        folder.display(),
        puzzle.solution.keys.len(),
        LevelSet::from_iter([puzzle.level]).to_codes()?.trim_end(),
    ))
}
