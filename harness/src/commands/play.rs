//! `godmom play`: plays the rewrite of F.Godmom, with the assets of the user's copy of the game or with its own.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use dos::drive::{Drive, Path};
use fgodmom::levels;
use fgodmom::play::StandaloneGame;
use game::{Game, Options};
use godmom_core::program::StartConditions;
use godmom_core::script::Script;

use super::daily::Daily;
use crate::driver::{self, WindowOptions};
use crate::host::folder::Folder;
use crate::host::output::HostStorage;
use crate::host::terminal::say;
use crate::host_drive::LiveDrive;
use crate::load::{self, Edition};
use crate::options::{IoOptions, MachineOptions, StartOptions, VideoOption};
use crate::stdio::StdioHost;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A level file, share code or link to play at once. Or the copy of the game to take pictures, words and
    /// sounds from [default: $GODMOM_EXE, else the imported game, else as with --own]
    #[arg(value_name = "LEVELS|PROGRAM")]
    program: Option<PathBuf>,
    /// Play with godmom's own pictures, sounds and twelve teaching levels, even if F.Godmom is there
    #[arg(long)]
    own: bool,
    /// Which of the game's two sets of pictures to use. VGA has EGA's
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    video: VideoOption,
    /// Where SAVEGAME.DAT and EXTRASCR.FGM are [default: the game's folder]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// 256 8x8 glyphs (2,048 bytes) to use in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    font: Option<PathBuf>,
    /// A folder from `extract`, whose pictures and sounds to use in place of the game's
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
    /// Play the daily puzzle
    #[arg(long, conflicts_with_all = ["level", "levels"])]
    daily: bool,
    /// The day of that puzzle [default: today]
    #[arg(long, value_name = "YYYY-MM-DD", requires = "daily")]
    date: Option<jiff::civil::Date>,
    #[command(flatten)]
    io: IoOptions,
    #[command(flatten)]
    start: StartOptions,
    /// The game's own options, such as AW or SLOCRAB
    #[arg(last = true, value_name = "OPTIONS", help_heading = "Arguments")]
    options: Vec<OsString>,
}

pub(super) fn run(args: Args) -> Result<u8> {
    let Args { program, own, video, dir, font, assets: edited, daily, date, io, start, options } = args;
    let [program, at_once] = load::program_or_levels(program, start.levels.as_deref())?;
    ensure!(!(daily && at_once.is_some()), "--daily plays the daily puzzle, and takes no other levels");
    let level_set = load::playable_levels(at_once.as_deref().or(start.levels.as_deref()))?;
    let mut edition = Edition::open(program, own, dir.as_deref())?;
    let machine = MachineOptions { video: Some(video), font, args: options, ..MachineOptions::default() };
    let script = load::script(io.script.as_deref())?;
    let ends = !io.headless || script.is_some() || io.seconds.is_some();
    ensure!(ends, "with --headless nobody can press a key: give --script or --seconds");
    let stepping = script.as_ref().is_some_and(Script::starts_with_steps);
    let StartOptions { level, seed, .. } = start.or_from(script.as_ref());
    let is_built_in =
        level_set.is_none() && !daily && !Options::parse(&machine.dos_args(), &edition.assets)?.has("LNS");
    level.into_iter().try_for_each(|level| edition.check_level(level, is_built_in))?;
    let mut conditions = StartConditions { level, seed, levels: None };
    if let Some(set) = &level_set {
        let first = levels::starting_level(set, conditions.level)?;
        conditions.level = conditions.level.or((at_once.is_some() || stepping).then_some(first));
        conditions.levels = Some(set.tiles());
    }
    let daily = daily.then(|| Daily::of(date)).transpose()?;
    let date = daily.as_ref().map(|daily| daily.date);
    if let Some(daily) = &daily {
        conditions.levels = Some(daily.level_set().tiles());
        (conditions.level, conditions.seed) = (Some(1), conditions.seed.or(Some(daily.puzzle.seed)));
    }
    let conditions = if stepping { conditions.with_defaults() } else { conditions };

    if let Some(root) = &edited {
        let mut folder = Folder::open(root)?;
        folder.problems.iter().for_each(|problem| say!("{problem}"));
        fgodmom::assets::read_back(&mut edition.assets, &mut folder, root, &|notice| say!("{notice}"))?;
    }
    let live = edition.live_drive(conditions.levels.as_deref(), date.map(|date| date.to_string()))?;
    let drive = Drive::new(live.host().clone());
    let (title, assets) = (edition.title(), edition.assets);
    let file = |name: &str| Some(drive.file(&Path::new(name)?)?.to_vec());
    let adapter = (video.into(), machine.load_font()?.unwrap_or_else(dos::builtin_font));
    let mut setup =
        fgodmom::setup::read(&assets, adapter, &machine.dos_args(), conditions.levels.as_deref(), file)?;
    if assets.is_own() && !own {
        say!(
            "playing with godmom's own pictures and sounds; `godmom import` adds F.Godmom and its 50 levels"
        );
    }
    for word in setup.options.ignored() {
        say!("the game has no option {word}");
    }
    let time_of_day = if io.headless || script.is_some() { Duration::ZERO } else { time_of_day() };
    setup.texts = level_set
        .map(|set| set.notes().iter().map(levels::texts).collect())
        .or(daily.as_ref().map(Daily::texts));
    setup.level = conditions.level;
    setup.seed = conditions.seed.unwrap_or(time_of_day.as_millis() as u32);

    let files = (StdioHost::new(Some(live)), drive, Arc::new(HostStorage) as _);
    let mut play =
        StandaloneGame::new(Game::new(Arc::new(assets), setup)?, files, time_of_day, conditions.seed);
    if stepping {
        play.start_stepping();
    }
    driver::drive(&mut play, script, &io, WindowOptions::for_game(title), None)?;
    play.host.drive.iter().try_for_each(LiveDrive::finish)?;
    daily.iter().try_for_each(|daily| daily.report(&play))?;
    Ok(0)
}

fn time_of_day() -> Duration {
    jiff::Zoned::now().time().duration_since(jiff::civil::Time::midnight()).unsigned_abs()
}
