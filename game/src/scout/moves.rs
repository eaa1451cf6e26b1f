//! Chooses and makes the scout's next move. Most are the solver's. The rest are what a solver has no use for: spells
//! that cannot work, odd keys, and waiting for trouble.

use super::magic;
use super::run::Run;
use super::situation::Importance::{High, Lead, Medium};
use super::situation::{Notes, deed};
use crate::keyboard::letter;
use crate::rules::{Cell, Keys, STEP_TIME, Side, Spell, TILE, Time, WIDTH};
use crate::solver::{MacroMove, Playable, SearchRng, is_casting};

/// The scan codes of the PC's keyboard run from 1 to this.
const LAST_KEY: usize = 0x53;
const SLOW_CRABS_KEY: u8 = 0x41;
/// The keys that make up a chord. The last stands for the commands.
const CHORD_KEYS: [Keys; 7] =
    [Keys::LEFT, Keys::RIGHT, Keys::UP, Keys::DOWN, Keys::PROJECT, Keys::SCAN, Keys::of(&[SLOW_CRABS_KEY])];
/// The rows beyond the right edge in which the original keeps its tick counter.
const COUNTER_ROWS: [i32; 2] = [18, 19];
/// The steps in which the low byte of the tick counter takes every value that it can at the start of a step.
const COUNTER_PERIOD: u32 = 128;

pub(super) fn make_one(run: &mut Run, rng: &mut SearchRng) {
    if run.has_left_level() {
        // Setting a level up takes as long as dozens of steps, and a death seldom has anything new to show.
        let (fairy, wand) = (&run.world().fairy, &run.world().wand);
        if !fairy.dead || fairy.imploded || wand.beam_shown || rng.percent(15) {
            return run.enter_next_level();
        }
        return run.position.is_final = true;
    }
    let (side, steps) = (rng.pick(&[Side::Left, Side::Right]), run.journal.steps);
    let world = run.world();
    // The ranges are percentages. A move that is of no use here gives its share to the solver.
    match rng.below(100) {
        0..5 => play(run, MacroMove::Cast(Spell::Scan, side)),
        5..10 => play(run, MacroMove::Cast(Spell::Project, side)),
        10..15 => press_chord(run, rng),
        15 => press_any_key(run, rng.below(LAST_KEY) as u8 + 1),
        16 if time_to_next_change(run).is_some() => press_any_key(run, letter(b'p')),
        17..20 if world.fairy.warp_keys > 0 && world.finished.contains(&true) => {
            press_any_key(run, letter(b'w'))
        }
        20..30 if time_to_next_change(run).is_some() => await_change(run, rng.pick(&[0, 1, 2, 3, 4, 6, 9])),
        30..40 if !world.queue.is_empty() => approach_last_change(run),
        40..70 if is_beside_counter(world.fairy.body.at) => lean_on_edge(run),
        40 if run.position.cost < 20 => press_any_key(run, letter(b's')),
        41..50 if run.position.has_saved => press_any_key(run, letter(b'r')),
        _ => {
            let chosen = MacroMove::random(world, run.position.heading, true, rng);
            if let MacroMove::Go { heading, .. } = chosen {
                run.position.heading = heading;
            }
            play(run, chosen);
        }
    }
    if run.journal.steps == steps {
        hold(run, Keys::NONE, 1);
    }
    let at = run.world().fairy.body.at;
    if is_beside_counter(at) {
        run.journal.situations.note(Lead, "near the counter", at.y);
    }
    magic::of_prospects(&mut run.journal.situations, &run.position.world, run.position.now);
}

fn play(run: &mut Run, chosen: MacroMove) {
    chosen.play(run, &mut Vec::new());
}

/// Holds `keys` for this many steps, and until any spell is over.
fn hold(run: &mut Run, keys: Keys, steps: u32) {
    let mut played = 0;
    while !run.is_over() && (played < steps || is_casting(run.world())) {
        run.press(keys);
        played += 1;
    }
}

/// Holds two or three keys at once, to see which of them wins.
fn press_chord(run: &mut Run, rng: &mut SearchRng) {
    let mut pick = || if rng.percent(80) { rng.pick(&CHORD_KEYS[..4]) } else { rng.pick(&CHORD_KEYS) };
    let keys = pick() | pick();
    let keys = if rng.percent(10) { keys | rng.pick(&CHORD_KEYS) } else { keys };
    run.journal.situations.note(Medium, "chord", keys);
    hold(run, keys, rng.pick(&[1, 2, 3, 4, 6]));
}

fn press_any_key(run: &mut Run, scan_code: u8) {
    let (keys, fairy) = (Keys::of(&[scan_code]), run.world().fairy.clone());
    hold(run, keys, 1);
    let (notes, world) = (&mut run.journal.situations, &run.position.world);
    notes.note(High, "key", scan_code);
    // A key that the rules ignore is ignored in any situation.
    if run.position.is_final || fairy.warp_keys > 0 && scan_code == letter(b'w') || world.requests.restart {
        notes.note(Medium, "command", (scan_code, deed(fairy.action), deed(world.fairy.action)));
    }
}

/// The time until a transformation ends or a crab may return, if either is still to come.
fn time_to_next_change(run: &Run) -> Option<Time> {
    let world = run.world();
    let undo = world.queue.first().map(|it| it.since.saturating_add(world.settings.transformation_time));
    let returns =
        world.crabs.iter().filter_map(|it| Some(it.imploded_at?.saturating_add(world.settings.crab_absence)));
    returns.chain(undo).map(|time| time.saturating_sub(run.position.now)).filter(|time| *time >= 0).min()
}

/// Waits until this many steps before that. With 0 it waits until it has happened.
fn await_change(run: &mut Run, early: i32) {
    let steps = time_to_next_change(run).unwrap_or(0) / STEP_TIME + 2 - early;
    hold(run, Keys::NONE, steps.max(1) as u32);
}

/// Walks to what she has last transformed, as far as she can.
fn approach_last_change(run: &mut Run) {
    let Some(goal) = run.world().queue.last().map(|change| change.at.x) else { return };
    let dx = (goal - run.world().fairy.body.at.x).signum();
    let walk = MacroMove::Go { heading: (dx as i8, 0), cells: TILE as u8 };
    while (goal - run.world().fairy.body.at.x) * dx > 0 && walk.play(run, &mut Vec::new()) && !run.is_over() {
    }
}

/// Whether the quirk *the wall that comes and goes* can happen to her at `at`.
fn is_beside_counter(at: Cell) -> bool {
    at.x == WIDTH - TILE && COUNTER_ROWS.iter().any(|row| (at.y..at.y + TILE).contains(row))
}

/// Pushes against the right edge for as long as it takes the tick counter to go round.
fn lean_on_edge(run: &mut Run) {
    let at = run.world().fairy.body.at;
    hold(run, Keys::RIGHT, 2);
    if run.world().fairy.body.at == at {
        hold(run, Keys::RIGHT, COUNTER_PERIOD);
    }
    if run.world().fairy.body.at == at && !run.is_over() {
        // A step takes two ticks, and whether the counter is odd or even depends on how the game was started.
        let (notes, options) = (&mut run.journal.situations, run.outing.options);
        notes.note(High, "leaning", (at.y, options.has("CGA")));
        notes.note(High, "leaning with options", (at.y, options.to_line()));
    }
}
