//! `godmom solve`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use game::rules::{HALL_OF_DOORS, Keys, PENNIES_FOR_DOOR, Settings, World};
use game::solver::{GaveUp, Progress, Solution, Solver};
use game::{Assets, Level, level_file};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::{Value, json};

use crate::fgodmom::rehearsal::{Planner, Rehearsal};
use crate::fgodmom::{FGodmomPort, playthrough};
use crate::host::output::{self, Kind};
use crate::host::terminal::{print, say};
use crate::host::{files, library};
use crate::options::{self, Hardware, Target, Video};
use crate::ports::Port;
use crate::program::{MAX_LEVEL_FILE_BYTES, Program};
use crate::script::Script;
use crate::session::{Conditions, Session};

const MENDING_BUDGET: u64 = 6_000_000;
const SOLVED: u8 = 0;
const GAVE_UP: u8 = 1;
const LEVEL_NUMBERS: std::ops::RangeInclusive<i64> = 1..=Level::COUNT as i64;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The game [default: $GODMOM_EXE, else the imported game]
    program: Option<PathBuf>,
    /// The level to solve
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(LEVEL_NUMBERS))]
    level: u8,
    /// Play on in the same game, up to the end of this level
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(HALL_OF_DOORS)))]
    through: Option<u8>,
    /// A level file to solve in place of the game's own levels. It needs no game
    #[arg(long, value_name = "FILE")]
    levels: Option<PathBuf>,
    /// The random seed as the first step begins
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Where to write the input script [default: standard output]
    #[arg(long, value_name = "SCRIPT")]
    out: Option<PathBuf>,
    /// Give up on a level after trying this many steps of play, such as 500k or 2M
    #[arg(long, value_name = "STEPS", default_value_t = Solver::DEFAULT_BUDGET, value_parser = steps)]
    budget: u64,
    /// Once a level is solved, try this many more steps for a shorter way
    #[arg(long, value_name = "STEPS", default_value = "1M", value_parser = steps)]
    polish: u64,
    /// Never raise the wand
    #[arg(long)]
    no_wand: bool,
    /// Keep to the rewrite's steady clock, and do not try the script on the original
    #[arg(long)]
    steady: bool,
    /// The video adapter with which the original is to play the script
    #[arg(long, value_enum, ignore_case = true, default_value_t, conflicts_with = "steady")]
    video: Video,
    /// The CPU clock with which the original is to play the script [default: the profile's]
    #[arg(long, value_name = "N", value_parser = options::megahertz, conflicts_with = "steady")]
    mhz: Option<u64>,
    /// Print the result as one JSON object
    #[arg(long, requires = "out")]
    json: bool,
    /// Changes nothing: the solver never opens a window
    #[arg(long)]
    headless: bool,
}

/// What the rules are played against.
enum Clock {
    Steady(Box<World>),
    Original(Box<Rehearsal>),
}

impl Clock {
    fn world(&mut self) -> &mut World {
        match self {
            Clock::Steady(world) => world,
            Clock::Original(rehearsal) => &mut rehearsal.world,
        }
    }

    fn play_level(&mut self, planner: &mut Planner) -> Result<Result<Vec<Keys>, GaveUp>> {
        match self {
            Clock::Original(rehearsal) => rehearsal.play_level(planner),
            Clock::Steady(world) => Ok(planner(Solver::new(World::clone(world)), false).map(|solution| {
                **world = solution.world;
                solution.keys
            })),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<u8> {
    let last = args.through.unwrap_or(args.level);
    ensure!(last >= args.level, "--through {last} comes before --level {}", args.level);
    args.out.iter().try_for_each(|out| output::check(out, Kind::Script))?;
    let (levels, mut clock) = args.set_up()?;
    for (number, level) in (1..).zip(&levels).take(last.into()).skip(usize::from(args.level) - 1) {
        ensure!(*level != Level::empty(), "level {number} is blank");
        // None of these rules a solution out: the wand can make pennies and keys that last long enough.
        for problem in level_file::check(number, level) {
            say!("level {number}: {problem}");
        }
    }

    let mut script = Script::new(Some(args.level), Some(args.seed));
    let mut tally = Tally { tried_on_original: matches!(clock, Clock::Original(_)), ..Tally::default() };
    for number in args.level..=last {
        clock.world().start_level(number - 1, &levels[usize::from(number - 1)]);
        let mut planner = |solver, mending| args.search(solver, number, mending, &mut tally.searched);
        let keys = match clock.play_level(&mut planner)? {
            Ok(keys) => keys,
            Err(GaveUp { progress, .. }) => return args.give_up(number, progress, tally),
        };
        playthrough::push_keys(&mut script, &keys);
        tally.finished.push(number);
        tally.steps += keys.len();
        if clock.world().finish_level().is_none() {
            playthrough::push_ending(&mut script);
        }
    }
    tally.solved = true;

    let Some(out) = &args.out else { return print(script.to_string().trim_end()).map(|()| SOLVED) };
    output::write(out, Kind::Script, script.to_string().as_bytes())?;
    print(if args.json { serde_json::to_string(&tally)? } else { tally.summary() })?;
    Ok(SOLVED)
}

/// It serializes as `--json` prints it.
#[derive(Default, Serialize)]
struct Tally {
    solved: bool,
    finished: Vec<u8>,
    steps: usize,
    searched: u64,
    tried_on_original: bool,
    /// How far the level that was given up got.
    best: Option<Value>,
}

impl Tally {
    fn summary(&self) -> String {
        let levels = match self.finished[..] {
            [first, .., last] => format!("levels {first} to {last}"),
            _ => format!("level {}", self.finished[0]),
        };
        let verdict = if self.tried_on_original { "works" } else { "was not tried" };
        let (steps, searched) = (self.steps, HumanCount(self.searched));
        format!(
            "Solved {levels} in {steps} steps, after trying {searched}. The script {verdict} on the original."
        )
    }
}

impl Args {
    fn set_up(&self) -> Result<(Vec<Level>, Clock)> {
        let read = |path: &Path| {
            let file = files::read(path, MAX_LEVEL_FILE_BYTES)?;
            FGodmomPort.read_levels(&file).with_context(|| path.display().to_string())
        };
        let tiles = self.levels.as_deref().map(read).transpose()?;
        let own_levels =
            tiles.as_ref().map(|tiles| tiles.as_chunks().0.iter().copied().map(Level::from_bytes).collect());
        let world = World::new(Settings::default(), self.seed);
        let has_game = self.program.is_some() || library::find_game().is_ok();
        let own_levels = match own_levels {
            Some(levels) if self.steady || !has_game => return Ok((levels, Clock::Steady(world.into()))),
            levels => levels,
        };

        let hardware = Hardware { video: self.video, mhz: self.mhz, ..Hardware::default() };
        let program = Program::open(&Target { program: self.program.clone(), demo: false }, &hardware)?;
        let assets = Assets::read(program.executable.image()).context(program.name.clone())?;
        let levels = own_levels.unwrap_or(assets.levels);
        // Another build of the game may give its levels, but there is no knowing where its steps are.
        if self.steady || program.profile.is_none() {
            return Ok((levels, Clock::Steady(world.into())));
        }
        let conditions = Conditions { level: Some(self.level), seed: Some(self.seed), levels: tiles };
        let machine = program.power_on(&program.config(&hardware)?, &[])?;
        let session = Session::new(machine, program.profile, conditions);
        Ok((levels, Clock::Original(Rehearsal::start(session, world)?.into())))
    }

    fn search(
        &self,
        solver: Solver,
        number: u8,
        mending: bool,
        searched: &mut u64,
    ) -> Result<Solution, GaveUp> {
        // She may be past saving, and then it is better to begin again.
        let budget = if mending { self.budget.min(MENDING_BUDGET) } else { self.budget };
        let solver = solver.budget(budget).polish(self.polish);
        let solver = if self.no_wand { solver.without_wand() } else { solver };

        let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {msg:30}");
        let bar = ProgressBar::new(budget).with_style(style.expect("the template is fixed"));
        bar.set_prefix(format!("level {number}{}", if mending { ", the rest again" } else { "" }));
        let mut solved_at = None;
        let outcome = solver.solve_with(|progress| {
            if let Some(steps) = progress.shortest {
                bar.set_length(self.polish);
                bar.set_position(progress.searched - *solved_at.get_or_insert(progress.searched));
                bar.set_message(format!("solved; shortening {steps} steps"));
            } else {
                bar.set_position(progress.searched);
                bar.set_message(haul(progress));
            }
        });
        bar.finish_and_clear();
        *searched += outcome.as_ref().map_or_else(|gave_up| gave_up.progress.searched, |it| it.searched);
        outcome
    }

    fn give_up(&self, number: u8, progress: Progress, tally: Tally) -> Result<u8> {
        say!(
            "gave up on level {number} after trying {} steps, and wrote no script. The best attempt \
             collected {}. There may still be a way: try a larger --budget or another --seed.",
            HumanCount(progress.searched),
            haul(progress)
        );
        if self.json {
            let best = json!({ "level": number, "pennies": progress.pennies, "key": progress.key });
            print(serde_json::to_string(&Tally { best: Some(best), ..tally })?)?;
        }
        Ok(GAVE_UP)
    }
}

fn haul(Progress { pennies, key, .. }: Progress) -> String {
    format!("{pennies} of {PENNIES_FOR_DOOR} pennies and {} key", if key { "the" } else { "no" })
}

fn steps(text: &str) -> Result<u64> {
    let units = [(['k', 'K'], 1_000), (['m', 'M'], 1_000_000), (['g', 'G'], 1_000_000_000)];
    let scaled = units.into_iter().find_map(|(letters, unit)| Some((text.strip_suffix(letters)?, unit)));
    let (digits, unit) = scaled.unwrap_or((text, 1));
    let steps = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(unit));
    steps.context("it is not a whole number of steps, such as 20000, 500k or 2M")
}
