//! `godmom solve`: searches for a way through levels, tries it on the original if that is available, and writes it
//! as an input script.

mod progress;
mod seeds;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fgodmom::verify::{Planner, Verifier};
use fgodmom::{levels, playthrough};
use game::level_file::{self, LevelSet};
use game::rules::{HALL_OF_DOORS, Keys, PENNIES_FOR_DOOR, Settings, World};
use game::solver::{GaveUp, SearchStatus, Solution, Solver};
use game::{Assets, Level};
use godmom_core::program::StartConditions;
use godmom_core::script::Script;
use godmom_core::session::Session;
use indicatif::HumanCount;
use serde::Serialize;
use serde_json::{Value, json};

use crate::host::library;
use crate::host::output::{self, OutputKind};
use crate::host::terminal::{eprint, print, say};
use crate::load::{self, HostProgram};
use crate::options::{self, MachineOptions, ProgramOptions, VideoOption};
use progress::SearchProgress;
use seeds::SeedReport;

/// The most steps that a search may try when it starts from the middle of a level.
const REPLANNING_BUDGET: u64 = 6_000_000;
const DEFAULT_SEED: u32 = 1;
/// After giving up with the default seed, each of these gets a tenth of the budget.
const OTHER_SEEDS: std::ops::RangeInclusive<u32> = 2..=5;
const SOLVED: u8 = 0;
const GAVE_UP: u8 = 1;
const LEVEL_NUMBERS: std::ops::RangeInclusive<i64> = 1..=Level::COUNT as i64;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The same as --levels. Or the game [default: $GODMOM_EXE, else the imported game]
    #[arg(value_name = "LEVELS|PROGRAM")]
    program: Option<PathBuf>,
    /// The level to solve [default: the first]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(LEVEL_NUMBERS))]
    level: Option<u8>,
    /// Play on in the same game, up to the end of this level
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(HALL_OF_DOORS)))]
    through: Option<u8>,
    /// A level file, share code or link to solve in place of the game's own levels. It needs no game
    #[arg(long, value_name = "FILE|CODE")]
    levels: Option<PathBuf>,
    /// The random seed as the first step begins [default: 1, and levels of your own are checked for every seed]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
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
    video: VideoOption,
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

/// Where plans are played: on the rewrite's rules with a steady clock, or on the emulated original with its real
/// timing.
enum Backend {
    Steady(Box<World>),
    Original(Box<Verifier>),
}

impl Backend {
    fn world(&mut self) -> &mut World {
        match self {
            Backend::Steady(world) => world,
            Backend::Original(verifier) => &mut verifier.world,
        }
    }

    fn play_level(&mut self, planner: &mut Planner) -> Result<Result<Vec<Keys>, GaveUp>> {
        match self {
            Backend::Original(verifier) => verifier.play_level(planner),
            Backend::Steady(world) => Ok(planner(Solver::new(World::clone(world)), false).map(|solution| {
                **world = solution.world;
                solution.keys
            })),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<u8> {
    let [program, own] = load::program_or_levels(args.program.clone(), args.levels.as_deref())?;
    let own = load::playable_levels(own.as_deref().or(args.levels.as_deref()))?;
    let first = match (args.level, &own) {
        (None, Some(set)) => levels::starting_level(set, None)?,
        (level, _) => level.unwrap_or(1),
    };
    let last = args.through.unwrap_or(first);
    ensure!(last >= first, "--through {last} comes before --level {first}");
    args.out.iter().try_for_each(|out| output::check(out, OutputKind::Script))?;
    let (levels, mut backend) = args.set_up(program, own.as_ref(), first)?;
    let level = |number: u8| &levels[usize::from(number - 1)];
    for number in first..=last {
        ensure!(*level(number) != Level::empty(), "level {number} is blank");
        // None of these rules a solution out: the wand can make pennies and keys that last long enough.
        for problem in level_file::check(number.into(), level(number)) {
            say!("level {number}: {problem}");
        }
    }
    let checks_seeds = own.is_some() && args.seed.is_none();

    let (mut script, mut solutions) = (Script::new(Some(first), Some(args.seed())), Vec::new());
    let mut totals = SolveSummary {
        tried_on_original: matches!(backend, Backend::Original(_)),
        ..SolveSummary::default()
    };
    for number in first..=last {
        backend.world().start_level(number - 1, level(number));
        let mut planner = |solver, replanning| args.search(solver, number, replanning, &mut totals.searched);
        let keys = match backend.play_level(&mut planner)? {
            Ok(keys) => keys,
            Err(GaveUp { progress, .. }) => {
                let advice = args.advice(number, level(number), checks_seeds);
                return args.give_up(number, progress, &advice, totals);
            }
        };
        playthrough::push_keys(&mut script, &keys);
        totals.finished.push(number);
        totals.steps += keys.len();
        if number < last {
            say!("level {number} is solved in {} steps", keys.len());
        }
        solutions.push(keys);
        if backend.world().finish_level().is_none() {
            playthrough::push_ending(&mut script);
        }
    }
    totals.solved = true;

    // The script is delivered first, since checking the other seeds can take longer than finding it did.
    match &args.out {
        Some(out) => output::write(out, OutputKind::Script, script.to_string().as_bytes())?,
        None => print(script.to_string().trim_end())?,
    }
    let is_summarised = args.out.is_some() && !args.json;
    if is_summarised {
        print(totals.summary())?;
    }
    for (number, keys) in (first..).zip(&solutions).filter(|_| checks_seeds) {
        let solver = args.limited(Solver::for_level(number - 1, level(number), DEFAULT_SEED), args.budget);
        let outcome = SeedReport::of(number, &solver, keys);
        if is_summarised {
            print(&outcome)?;
        } else {
            eprint(&outcome);
        }
        totals.seeds.push(outcome);
    }
    if is_summarised && own.is_some() && !checks_seeds {
        print(format!("That is for seed {}. Without --seed, every seed is checked.", args.seed()))?;
    }
    if args.json {
        print(serde_json::to_string(&totals)?)?;
    }
    Ok(SOLVED)
}

/// The result of the command, in the form that `--json` prints.
#[derive(Default, Serialize)]
struct SolveSummary {
    solved: bool,
    finished: Vec<u8>,
    steps: usize,
    searched: u64,
    tried_on_original: bool,
    /// For a level that was not solved, the most that any attempt collected.
    best: Option<Value>,
    /// For each level that was checked with other seeds.
    seeds: Vec<SeedReport>,
}

impl SolveSummary {
    fn summary(&self) -> String {
        let levels = match self.finished[..] {
            [first, .., last] => format!("levels {first} to {last}"),
            _ => format!("level {}", self.finished[0]),
        };
        let outcome = if self.tried_on_original { "works" } else { "was not tried" };
        let (steps, searched) = (self.steps, HumanCount(self.searched));
        format!(
            "Solved {levels} in {steps} steps, after trying {searched}. The script {outcome} on the original."
        )
    }
}

impl Args {
    fn seed(&self) -> u32 {
        self.seed.unwrap_or(DEFAULT_SEED)
    }

    fn set_up(
        &self,
        program: Option<PathBuf>,
        own: Option<&LevelSet>,
        first: u8,
    ) -> Result<(Vec<Level>, Backend)> {
        let world = World::new(Settings::default(), self.seed());
        let has_game = program.is_some() || library::find_game().is_ok();
        let own_levels = match own.map(|set| set.levels().to_vec()) {
            Some(levels) if self.steady || !has_game => return Ok((levels, Backend::Steady(world.into()))),
            levels => levels,
        };

        let machine = MachineOptions { video: Some(self.video), mhz: self.mhz, ..MachineOptions::default() };
        let program = HostProgram::open(&ProgramOptions { program, demo: false }, &machine)?;
        let assets = Assets::read(program.executable.image()).context(program.name.clone())?;
        let levels = own_levels.unwrap_or(assets.levels);
        // Another build of the game can supply its levels, but without a profile plans cannot be tried on it.
        if self.steady || program.profile.is_none() {
            return Ok((levels, Backend::Steady(world.into())));
        }
        let conditions =
            StartConditions { level: Some(first), seed: Some(self.seed()), levels: own.map(LevelSet::tiles) };
        let session = Session::power_on(&program, &program.config_for(&machine)?, &[], conditions)?;
        Ok((levels, Backend::Original(Verifier::start(session, world)?.into())))
    }

    fn limited(&self, solver: Solver, budget: u64) -> Solver {
        if self.no_wand { solver.without_wand() } else { solver }.budget(budget)
    }

    /// Searches for a plan on level `number`, and adds the steps that it tried to `searched`.
    fn search(
        &self,
        solver: Solver,
        number: u8,
        replanning: bool,
        searched: &mut u64,
    ) -> Result<Solution, GaveUp> {
        // From the middle of a level there may be no way left, so that search gives up sooner and the level is
        // started afresh.
        let budget = if replanning { self.budget.min(REPLANNING_BUDGET) } else { self.budget };
        let mut bar = SearchProgress::new(format!(
            "level {number}{}",
            if replanning { ", the rest again" } else { "" }
        ));
        let mut solved_at = None;
        let outcome = self.limited(solver, budget).polish(self.polish).solve_with(|progress| {
            let searched = progress.searched;
            if let Some(steps) = progress.shortest {
                let polished = searched - *solved_at.get_or_insert(searched);
                bar.show(searched, (polished, self.polish), format!("solved; shortening {steps} steps"));
            } else {
                bar.show(searched, (searched, budget), format!("at best {}", collected(progress)));
            }
        });
        *searched += outcome.as_ref().map_or_else(|gave_up| gave_up.progress.searched, |it| it.searched);
        outcome
    }

    /// What to try after giving up on a level.
    fn advice(&self, number: u8, level: &Level, tries_seeds: bool) -> String {
        if !level.tiles().any(|(.., tile)| tile.is_crab()) {
            return "try a larger --budget. With no crabs, the seed makes no difference".to_owned();
        }
        let wins = |&seed: &u32| {
            let (mut bar, budget) =
                (SearchProgress::new(format!("level {number}, seed {seed}")), self.budget / 10);
            let solver = self.limited(Solver::for_level(number - 1, level, seed), budget);
            let show = |it: SearchStatus| {
                bar.show(it.searched, (it.searched, budget), format!("at best {}", collected(it)))
            };
            solver.solve_with(show).is_ok()
        };
        match OTHER_SEEDS.filter(|_| tries_seeds).find(wins) {
            Some(seed) => format!(
                "try a larger --budget. There is one with --seed {seed}, so the seed may decide whether it can be won"
            ),
            None => "try a larger --budget or another --seed".to_owned(),
        }
    }

    fn give_up(&self, number: u8, progress: SearchStatus, advice: &str, totals: SolveSummary) -> Result<u8> {
        say!(
            "gave up on level {number} after trying {} steps, and wrote no script. The best attempt \
             collected {}. There may still be a way: {advice}.",
            HumanCount(progress.searched),
            collected(progress)
        );
        if self.json {
            let best = json!({ "level": number, "pennies": progress.pennies, "key": progress.key });
            print(serde_json::to_string(&SolveSummary { best: Some(best), ..totals })?)?;
        }
        Ok(GAVE_UP)
    }
}

fn collected(SearchStatus { pennies, key, .. }: SearchStatus) -> String {
    format!("{pennies} of {PENNIES_FOR_DOOR} pennies and {} key", if key { "the" } else { "no" })
}

fn steps(text: &str) -> Result<u64> {
    let units = [(['k', 'K'], 1_000), (['m', 'M'], 1_000_000), (['g', 'G'], 1_000_000_000)];
    let scaled = units.into_iter().find_map(|(letters, unit)| Some((text.strip_suffix(letters)?, unit)));
    let (digits, unit) = scaled.unwrap_or((text, 1));
    let steps = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(unit));
    steps.context("it is not a whole number of steps, such as 20000, 500k or 2M")
}
