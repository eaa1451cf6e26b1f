//! `godmom solve`, and the solutions that it has written for the game's own levels.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Sandbox, game, project_file};
use crate::trials;

const LEVELS: u8 = 50;

const TUNNEL: &[&str] = &["XXXXXXXXXXXX", "Fooooooo#K.D"];
const WALLED_IN: &[&str] = &["XXXX", "FooXoooooK.D"];
/// Only an implosion opens the iron floor, and then the crab comes back between her and the door.
const DEMOLITION: &[&str] = &["XXXXXXXXXXXXXXX", "X#F...H.CXXXXXX", "XXXXXXXXXXXXXXX", "Kooooooo..H.D.X"];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_level_file_is_solved_without_the_game,
        giving_up_says_how_far_it_got_and_keeps_the_old_script,
        mistakes_are_named,
    ];
    trials.extend(trials![if game().is_some();
        a_new_solution_finishes_its_level_on_the_original,
        an_implosion_is_planned_for_on_a_slow_pc,
        one_script_plays_the_whole_game_to_the_dance,
    ]);
    trials.extend((1..=LEVELS).map(|level| {
        let test = move || {
            let outcome = replay(&Sandbox::with_game(), &format!("solutions/level-{level:02}.keys"), "");
            assert_eq!(outcome["finished"], json!([level]));
            Ok(())
        };
        Trial::test(format!("solve::level_{level:02}_is_finished_on_the_original"), test)
            .with_ignored_flag(game().is_none())
    }));
    trials
}

/// A text grid of levels whose rows lie at the bottom left of the screen.
fn grids(levels: &[&[&str]]) -> String {
    let padded = levels.iter().flat_map(|rows| std::iter::repeat_n(&"", 9 - rows.len()).chain(*rows));
    padded.map(|row| format!("{row:.<19}\n")).collect()
}

/// Compares the two sides on a script of the project's, and returns the outcome if they agree.
fn replay(sandbox: &Sandbox, script: &str, options: &str) -> Value {
    let script = project_file(script);
    let script = shlex::try_quote(&script).unwrap();
    diff(sandbox, &format!("--script {script} {options}"))
}

fn diff(sandbox: &Sandbox, options: &str) -> Value {
    let outcome = sandbox.godmom(&format!("diff --headless --json {options}")).exits(0).json();
    assert_eq!((&outcome["diverged"], &outcome["not_compared"]), (&Value::Null, &json!([])));
    outcome
}

fn a_level_file_is_solved_without_the_game() {
    let sandbox = Sandbox::new();
    sandbox.write("two.txt", grids(&[WALLED_IN, TUNNEL]));
    let command = "solve --levels two.txt --level 2 --seed 77 --polish 10k";
    let result = sandbox.godmom(&format!("{command} --out way.keys --json")).exits(0).json();
    assert_eq!((&result["finished"], &result["tried_on_original"]), (&json!([2]), &json!(false)));

    let script = String::from_utf8(sandbox.read("way.keys")).unwrap();
    assert!(script.starts_with("level 2\nseed 77\n") && script.contains("down Space"), "{script}");
    let counts = script.lines().filter_map(|line| line.strip_prefix("steps ")?.parse::<u64>().ok());
    assert_eq!(result["steps"], counts.sum::<u64>());
    assert_eq!(sandbox.godmom(command).exits(0).stdout, script);
}

fn giving_up_says_how_far_it_got_and_keeps_the_old_script() {
    let sandbox = Sandbox::new();
    sandbox.write("shut.txt", grids(&[WALLED_IN])).write("open.txt", grids(&[TUNNEL]));
    sandbox.godmom("solve --levels open.txt --polish 0 --out way.keys").exits(0);
    let old = sandbox.read("way.keys");
    let ran = sandbox.godmom("solve --levels shut.txt --budget 20k --out way.keys --json");
    assert_eq!(ran.json()["best"], json!({ "level": 1, "pennies": 2, "key": false }));
    ran.fails(1, &["gave up on level 1", "2 of 7 pennies and no key", "may still be a way"]);
    assert_eq!(sandbox.read("way.keys"), old);
}

fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("one.txt", grids(&[TUNNEL])).write("poor.txt", grids(&[&["FKooo.D"]]));
    sandbox.godmom("solve --level 3").fails(2, &["not imported"]);
    sandbox.godmom("solve --levels none.txt").fails(2, &["none.txt"]);
    sandbox.godmom("solve --levels one.txt --level 2").fails(2, &["level 2 is blank"]);
    sandbox.godmom("solve --levels one.txt --level 2 --through 1").fails(2, &["comes before"]);
    sandbox.godmom("solve --levels one.txt --out nowhere/way.keys").fails(2, &["nowhere", "cannot write"]);
    assert!(sandbox.godmom("solve --budget lots").exits(2).stderr.contains("500k"));
    assert!(
        sandbox.godmom("solve --levels poor.txt --budget 1k").exits(1).stderr.contains("too few pennies")
    );
}

fn a_new_solution_finishes_its_level_on_the_original() {
    let sandbox = Sandbox::with_game();
    let result =
        sandbox.godmom("solve --level 8 --seed 4242 --polish 0 --out way.keys --json").exits(0).json();
    assert_eq!(result["tried_on_original"], true);
    let outcome = diff(&sandbox, "--script way.keys");
    assert_eq!((&outcome["finished"], &outcome["steps"]), (&json!([8]), &result["steps"]));
}

fn an_implosion_is_planned_for_on_a_slow_pc() {
    let sandbox = Sandbox::with_game();
    sandbox.write("iron.txt", grids(&[DEMOLITION]));
    let finished = |clock: &str| {
        let solve = format!("solve --levels iron.txt --budget 150k --polish 50k --out way.keys {clock}");
        sandbox.godmom(&solve).exits(0);
        diff(&sandbox, "--levels iron.txt --script way.keys --mhz 20")["finished"].clone()
    };
    assert_eq!(finished("--steady"), json!([]));
    assert_eq!(finished("--mhz 20"), json!([1]));
}

fn one_script_plays_the_whole_game_to_the_dance() {
    let sandbox = Sandbox::with_game();
    let outcome = replay(&sandbox, "solutions/whole-game.keys", "--record game.trace");
    assert_eq!(outcome["finished"], json!((1..=LEVELS).collect::<Vec<_>>()));
    // There are a little over nine steps to a second.
    let near_the_end = outcome["steps"].as_u64().unwrap() / 9;
    let marks = sandbox.godmom(&format!("trace export game.trace --jsonl - --from {near_the_end}")).exits(0);
    assert!(marks.stdout.contains(r#""point":"dance""#));
}
