//! `diff` on everything around the rules: menus, pages, questions, warps, options and the ending.

use game::{Level, Object};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Sandbox, game};

pub fn trials() -> Vec<Trial> {
    crate::trials![if game().is_some();
        the_menu_and_every_page,
        pages_straight_after_a_beam,
        a_halo_over_the_wand_pattern,
        hints_and_jokes,
        the_boss_screen,
        the_hall_of_doors,
        a_passed_pause_leaves_no_tap_behind,
        the_last_life,
        the_ending,
        a_slow_clock,
        options_that_freeze_the_rules,
        the_extra_levels,
        the_registration_pages_are_reported_as_not_compared,
    ]
}

/// Spells a script out: `3:` is three steps, `2.5s` a wait, `+a` and `-a` half a key, and a key's name a tap
/// with time for the game to answer it.
pub fn script(words: &str) -> String {
    let line = |word: &str| match (word.split_at(1), word.split_at(word.len() - 1)) {
        (("+", key), _) => format!("down {key}\n"),
        (("-", key), _) => format!("up {key}\n"),
        (_, (count, ":")) => format!("steps {count}\n"),
        (_, (time, "s")) if !time.is_empty() => format!("wait {time}\n"),
        _ => format!("down {word}\nup {word}\nwait 1.2\n"),
    };
    words.split_whitespace().map(line).collect()
}

/// A level file in which every level has only this bottom row.
fn levels(row: &[Object]) -> Vec<u8> {
    let mut level = Level::empty();
    row.iter().enumerate().for_each(|(column, &object)| level.set_tile(column, Level::ROWS - 1, object));
    [&[0], level.as_bytes().repeat(Level::COUNT).as_slice()].concat()
}

/// Each is finished by 37 steps to the right.
pub fn easy_levels() -> Vec<u8> {
    levels(&[&[Object::FAIRY, Object::KEY], &[Object::PENNY; 7][..], &[Object::EMPTY, Object::DOOR]].concat())
}

/// The word that unlocks some options, from the user's copy.
fn keyword() -> String {
    let program =
        dos::exe::Executable::parse("FGODMOM.EXE", &std::fs::read(game().unwrap()).unwrap()).unwrap();
    let piece = |offset: usize| {
        let string = &program.image()[0x283E0 + offset..];
        String::from_utf8_lossy(&string[1..=string[0].into()]).into_owned()
    };
    [0x29A6, 0x29A2, 0x2956].map(piece).concat()
}

/// Checks that EGA and CGA show no difference, and returns both results.
#[track_caller]
fn same(sandbox: &Sandbox, words: &str, options: &str) -> [Value; 2] {
    sandbox.write("a.keys", script(words));
    let diff = |video| format!("diff --headless --json --script a.keys --out out --video {video} {options}");
    ["ega", "cga"].map(|video| sandbox.godmom(&diff(video)).exits(0).json())
}

#[track_caller]
fn ends_with(sandbox: &Sandbox, words: &str, options: &str, field: &str, value: u8) {
    // The key 1 opens the boss screen, whose frames the profile leaves out.
    let not_compared = json!(Vec::from_iter(words.contains(" 1 ").then_some("pixels")));
    for result in same(sandbox, words, options) {
        assert_eq!((&result["final"][field], &result["not_compared"]), (&json!(value), &not_compared));
    }
}

/// Walks one cell, which shows that the script has come back to the level.
const STEP_ASIDE: &str = "F6 1: +Right 1: -Right 1:";

fn the_menu_and_every_page() {
    let rules = "PgDn ".repeat(9);
    let books = format!("u {rules} PgUp Tab Esc a Enter Tab Up Esc h Down Down Down Esc");
    let keys = "F1 Up Down Enter F6 F2 Esc F6 F3 Esc F6 F9 Esc F6 F7 F8 q n p";
    let words = format!("2: Esc Down Up Up Tab {books} m m t t w Esc p F6 {keys} {STEP_ASIDE}");
    ends_with(&Sandbox::with_game(), &words, "", "fairy_x", 1);
}

fn pages_straight_after_a_beam() {
    ends_with(&Sandbox::with_game(), &format!("2: b F2 Esc {STEP_ASIDE}"), "", "fairy_x", 1);
}

fn a_halo_over_the_wand_pattern() {
    ends_with(&Sandbox::with_game(), "+z 4:", "--level 38", "level", 38);
}

fn hints_and_jokes() {
    for level in [2, 50] {
        let words = format!("2: Esc {} Esc {STEP_ASIDE}", "i x ".repeat(6));
        ends_with(&Sandbox::with_game(), &words, &format!("--level {level}"), "level", level);
    }
}

fn the_boss_screen() {
    ends_with(
        &Sandbox::with_game(),
        &format!("2: b 1 x Enter f x Backspace g Enter {STEP_ASIDE}"),
        "",
        "fairy_x",
        1,
    );
}

fn the_hall_of_doors() {
    let words = "2: w 2s 3: Esc Esc 1s F6 2: 1 f g Enter 2s F6 2: w 2s 2:";
    ends_with(&Sandbox::with_game(), words, "-- AW CF:3 cc:11 MESSY SND-", "level", 51);
}

/// The release arrives as the second level's first step begins.
fn a_passed_pause_leaves_no_tap_behind() {
    let sandbox = Sandbox::with_game();
    sandbox.write("easy.dat", easy_levels());
    for (keys, x) in [("-Right", 0), ("+Right -Right", 1)] {
        for result in same(&sandbox, &format!("+Right 37: {keys} 1:"), "--levels easy.dat") {
            assert_eq!([&result["final"]["level"], &result["final"]["fairy_x"]], [2, x]);
        }
    }
}

fn the_last_life() {
    let sandbox = Sandbox::with_game();
    sandbox.write("crab.dat", levels(&[Object::FAIRY, Object::EMPTY, Object::CRAB]));
    ends_with(&sandbox, "1: 80s", "--levels crab.dat --mhz 25", "lives", 0);
    // The game will not end while a key is down, and this script does not let go.
    ends_with(&sandbox, &"+Up 1: ".repeat(400), "--levels crab.dat --mhz 25", "lives", 0);
}

fn the_ending() {
    let sandbox = Sandbox::with_game();
    sandbox.write("easy.dat", easy_levels());
    let words = format!("1: {} +Right 6s -Right 1s x 2s x 22s x 30s s 1s s", "+Right 38: -Right ".repeat(49));
    // With FST the dance does not wait, so many of its moves fall within one tick.
    for options in ["--mhz 25".into(), format!("--mhz 50 -- {} FST", keyword())] {
        for result in same(&sandbox, &words, &format!("--levels easy.dat {options}")) {
            assert_eq!(result["finished"].as_array().unwrap().len(), 50);
        }
    }
}

fn a_slow_clock() {
    let words = "2: b +Right 20: -Right Space 60: s 3s 3 3s F4 5s 2: r 3s 3 5s 2: Esc 5s Esc 5s F6 2:";
    ends_with(&Sandbox::with_game(), words, "--mhz 4.77", "fairy_x", 0);
}

/// She carries a brick off as a penny, and it comes back where she stands in a ladder.
fn options_that_freeze_the_rules() {
    let sandbox = Sandbox::with_game();
    let row = [Object::PENNY, Object::FAIRY, Object::BRICK, Object::LADDER, Object::IRON_WALL];
    sandbox.write("wall.dat", levels(&row));
    let words =
        format!("1: Left b Right Space +Esc -Esc +F6 -F6 +Right 10: -Right 5s {} 5s 1:", "F6 ".repeat(8));
    ends_with(&sandbox, &words, "--levels wall.dat -- FIP FZAP", "lives", 19);
}

fn the_extra_levels() {
    let sandbox = Sandbox::with_game();
    sandbox.write("EXTRASCR.FGM", [vec![0; 1243], easy_levels()].concat());
    let words = "1: Esc i x Esc F6 +Right 38: -Right 2s 2: Esc i x Esc F6 2: r 2s 2:";
    ends_with(&sandbox, words, &format!("-- {} LNS ML AS SAVE:2 IP CFC SLO", keyword()), "lives", 100);
}

fn the_registration_pages_are_reported_as_not_compared() {
    for result in same(&Sandbox::with_game(), &format!("2: Esc g PgDn p Esc Esc {STEP_ASIDE}"), "") {
        assert_eq!((&result["final"]["fairy_x"], &result["not_compared"]), (&json!(1), &json!(["pixels"])));
    }
}
