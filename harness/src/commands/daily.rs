//! `godmom daily`, which writes the puzzle of a day into a folder with its solution, hint and picture, and the part
//! of `godmom play` that plays that puzzle and keeps its result.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fgodmom::assets::gallery;
use fgodmom::daily::{self, Help, Results, Win};
use fgodmom::play::StandaloneGame;
use fgodmom::{levels, playthrough};
use game::Texts;
use game::daily::Puzzle;
use game::level_file::LevelSet;
use game::rules::Settings;
use godmom_core::backend::Host;
use godmom_core::script::Script;
use jiff::civil::Date;

use crate::host::output::{self, OutputKind};
use crate::host::terminal::print;
use crate::host::{files, library};
use crate::load;

/// In the user's data folder.
const RESULTS_FILE: &str = "daily-results.json";
/// A result takes about 2 KB, so this is room for a lifetime of them.
const RESULTS_LIMIT: u64 = 64 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
    /// The folder for FGSCREEN.DAT, solution.keys, hint.txt and level.png [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// The puzzle of a date.
pub(super) struct Daily {
    pub date: Date,
    pub puzzle: Puzzle,
}

impl Daily {
    /// The puzzle of `date`, or of today.
    pub fn of(date: Option<Date>) -> Result<Daily> {
        let date = date.unwrap_or_else(|| jiff::Zoned::now().date());
        Ok(Daily { date, puzzle: daily::puzzle(date)? })
    }

    /// A game of this one level, which ends when it is won.
    pub fn level_set(&self) -> LevelSet {
        LevelSet::from_iter([self.puzzle.level.clone()])
    }

    pub fn texts(&self) -> Vec<Texts> {
        let title = format!("The puzzle of {}", self.date.strftime("%A, %F")).into_bytes();
        vec![Texts { title, hint: self.puzzle.hint.clone().into_bytes(), ..Texts::default() }]
    }

    /// If `play` was won, keeps its result and prints it, with the streak and the line to share.
    pub fn report(&self, play: &StandaloneGame<impl Host>) -> Result<()> {
        let (status, world) = (play.status(), play.game().world());
        // A script may end with the winning step, before the game has counted the level as finished.
        if !(status.won || status.level == 1 && world.fairy.level_done) || status.finished_by_show {
            return Ok(());
        }
        let (steps, par) = (status.steps, self.puzzle.solution.keys.len());
        print(format!(
            "You won the puzzle of {} in {steps} steps. Par is {par}.",
            self.date.strftime("%A, %F")
        ))?;
        let help = [(status.was_shown, Help::ShowMe), (world.settings != Settings::default(), Help::Cheats)];
        let help = help.into_iter().filter_map(|(was_used, help)| was_used.then_some(help)).collect();
        let win = Win { steps, help, script: play.script().ok().map(|script| script.to_string()) };

        let path = library::folder()?.join(RESULTS_FILE);
        let results = keep(&path, self.date, win).context("this result was not kept")?;
        if let Some(best) = results.best(self.date).filter(|best| best.steps < steps) {
            print(format!("Your best is {} steps.", best.steps))?;
        }
        print(format!("Streak: {}.", daily::days(results.streak(self.date))))?;
        results.share_line(self.date, par).iter().try_for_each(|line| print(format!("To share:\n{line}")))
    }
}

/// Adds a win to the file of results, and returns them all. A file that cannot be read is left as it is.
fn keep(path: &Path, date: Date, win: Win) -> Result<Results> {
    let mut results = Results::default();
    if path.exists() {
        let text = files::read_text(path, RESULTS_LIMIT)?;
        results = Results::from_file(&text).with_context(|| path.display().to_string())?;
    }
    if results.add(date, win) {
        path.parent().into_iter().try_for_each(files::create_folder)?;
        files::replace(path, results.to_file()?.as_bytes())?;
    }
    Ok(results)
}

pub(super) fn run(args: &Args) -> Result<()> {
    let art = load::art_if_imported()?;
    let folder = files::output_folder(args.out.as_deref())?;
    let Daily { date, puzzle } = Daily::of(args.date)?;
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
