//! Small levels, each of which takes one kind of play.

use super::*;
use crate::Object;
use crate::level_file::LevelSet;
use random::SearchRng;
use settled::SettledLevel;
use simulation::StepInput;

const BUDGET: u64 = 300_000;

const STROLL: &[&str] = &["...K.ooo..", "...HXXXXXX", "F..H.oooo.D"];
const TUNNEL: &[&str] = &["XXXXXXXXXXXX", "Fooooooo#K.D"];
/// The only wooden ladder has to be carried, as a penny, to the foot of the iron one.
const REMOVAL: &[&str] =
    &["..............K", "..............I", "..............I", "XXXXXXXXXXX....", "XHoooooo.F.oD.."];
/// Only an implosion opens the iron floor, and it takes a crab in front of something.
const DEMOLITION: &[&str] = &["XXXXXXXXXXXXXXX", "X#F...H.CXXXXXX", "XXXXXXXXXXXXXXX", "Kooooooo..H.D.X"];

/// With half of all seeds the crab comes down at once. Then it has to be imploded, at the cost of a penny, and
/// later carried to the key as the seventh, with five steps to spare.
pub(super) const VAULT: &[&str] = &[
    ".......XXX.........",
    "....+..#K#.....C...",
    "..##H##XXX####I##..",
    "....H.........I....",
    "F.ooooooo.....I...D",
];

/// The rows lie at the bottom left of the screen.
pub(super) fn level(rows: &[&str]) -> Level {
    let padded = std::iter::repeat_n(&"", Level::ROWS - rows.len()).chain(rows);
    let grid: Vec<String> = padded.map(|row| format!("{row:.<0$}", Level::COLUMNS)).collect();
    LevelSet::from_text(&grid.join("\n")).unwrap().levels()[0].clone()
}

fn solver(rows: &[&str]) -> Solver {
    Solver::for_level(0, &level(rows), 1).budget(BUDGET)
}

/// Solves, and checks the solution on the rules alone.
fn solved(solver: &Solver) -> Solution {
    let solution = solver.solve().unwrap();
    let mut world = solver.start.world.clone();
    for (step, &keys) in (0..).zip(&solution.keys) {
        assert!(!world.fairy.level_done && !world.fairy.dead, "the level is over before step {step}");
        world.step_unwatched(step, keys);
    }
    assert!(world.fairy.level_done);
    assert_eq!(world, solution.world);
    solution
}

#[test]
fn a_level_that_needs_no_wand_is_solved_without() {
    let solution = solved(&solver(STROLL).without_wand());
    assert!(!solution.keys.contains(&Keys::SCAN) && !solution.keys.contains(&Keys::PROJECT));
}

#[test]
fn a_brick_in_the_way_takes_the_wand() {
    assert!(solved(&solver(TUNNEL)).keys.contains(&Keys::PROJECT));
    let progress = solver(TUNNEL).without_wand().budget(20_000).solve().unwrap_err().progress;
    assert_eq!((progress.pennies, progress.key, progress.shortest), (7, false, None));
}

#[test]
fn something_is_carried_to_where_it_is_needed() {
    let solution = solved(&solver(REMOVAL));
    let (before, after) = (SettledLevel::of(&solver(REMOVAL).start.world), SettledLevel::of(&solution.world));
    let ladders = |settled: SettledLevel| settled.tiles.map(|tile| tile == Object::LADDER);
    assert_ne!(ladders(before), ladders(after));
}

#[test]
fn iron_is_blasted_with_a_crab() {
    assert!(solved(&solver(DEMOLITION)).implosions > 0);
}

#[test]
fn a_missing_penny_is_forged() {
    solved(&solver(&["FKoooooo.D#"]));
}

#[test]
fn crabs_are_got_past_whatever_the_seed() {
    let tiles = level(&[
        "..oo.K..C..oo.",
        "IXXXXXXIXXXXXXI",
        "I..o...I..o...I",
        "IXXXXXXIXXXXXXI",
        "IF..o..I..C.D.I",
    ]);
    for seed in 0..5 {
        solved(&Solver::for_level(0, &tiles, seed).budget(BUDGET).without_wand());
    }
}

#[test]
fn a_sacrifice_that_leads_to_a_race_is_found() {
    assert_eq!(solved(&Solver::for_level(0, &level(VAULT), 1)).implosions, 1);
}

#[test]
fn a_level_without_crabs_is_proven_by_one_way() {
    let solver = solver(TUNNEL);
    let coverage = solver.check_seeds(&solved(&solver).keys, |_| {});
    assert_eq!((coverage.is_proof(), coverage.ways, coverage.gave_up_on), (true, 1, None));
}

#[test]
fn a_survey_names_a_seed_that_it_gave_up_on() {
    let solver = |seed| Solver::for_level(0, &level(VAULT), seed).budget(100_000);
    let coverage = solver(3).check_seeds(&solved(&solver(3)).keys, |_| {});
    assert!(coverage.won > 0 && !coverage.is_proof(), "{coverage:?}");
    assert!(solver(coverage.gave_up_on.unwrap()).solve().is_err());
}

#[test]
fn the_hall_of_doors_takes_no_key() {
    solved(&Solver::for_level(crate::rules::HALL_OF_DOORS, &level(&["F...D"]), 1).budget(BUDGET));
}

#[test]
fn the_same_search_gives_the_same_solution_and_a_variation_another() {
    let keys = |variation| solved(&solver(REMOVAL).variation(variation)).keys;
    assert_eq!(keys(0), keys(0));
    assert_ne!(keys(0), keys(1));
}

#[test]
fn polishing_finds_the_straight_way() {
    // From the first tile to one cell inside the tenth.
    assert_eq!(solved(&solver(&["FoooooooKD"]).polish(20_000)).keys, [Keys::RIGHT; 33]);
}

#[test]
fn shortening_drops_detours_and_idle_spells() {
    let start = solver(&["FoooooooKD"]).start;
    let (left, right) = (StepInput::Go(-1, 0), StepInput::Go(1, 0));
    let scan = StepInput::Cast(crate::rules::Spell::Scan);
    let dawdle = [vec![right; 9], vec![left; 4], vec![right; 4], vec![scan; 3], vec![right; 40]].concat();
    assert_eq!(shorten::shorten(&start, dawdle), [right; 33]);
}

#[test]
fn the_budget_is_kept_and_progress_is_reported() {
    let mut reports = Vec::new();
    let walled_in = solver(&["XXXX", "FooXK.D"]).budget(120_000);
    let progress = walled_in.solve_with(|progress| reports.push(progress.searched)).unwrap_err().progress;
    assert!((120_000..121_000).contains(&progress.searched), "{progress:?}");
    assert_eq!((progress.pennies, progress.key), (2, false));
    assert!(reports.len() == 2 && reports.is_sorted(), "{reports:?}");
}

#[test]
fn keys_never_change_during_a_spell() {
    let mut sim = solver(REMOVAL).start;
    let keys = solved(&solver(REMOVAL)).keys;
    for (step, pair) in (0..).zip(keys.windows(2)) {
        sim.world.step_unwatched(step, pair[0]);
        assert!(!sim.is_casting() || pair[0] == pair[1], "step {step}");
    }
}

#[test]
fn any_tiles_at_all_can_be_searched() {
    let mut rng = SearchRng(7);
    for density in (0..100).step_by(2) {
        let tile = |_| if rng.percent(density) { rng.below(Object::COUNT) as u8 } else { Object::EMPTY.0 };
        let solver = Solver::for_level(0, &Level::from_bytes(std::array::from_fn(tile)), 1).budget(3000);
        match solver.solve() {
            Ok(solution) => assert!(solver.is_solved_by(&solution.keys)),
            Err(GaveUp { progress }) => assert!(progress.searched >= 3000),
        }
    }
}
