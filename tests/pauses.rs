//! The original's pauses have their real length.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Sandbox, game, project_file};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    trials![if game().is_some();
        a_death_takes_as_long_as_on_a_slow_pc,
        a_script_of_steps_plays_the_same_with_full_pauses,
        the_game_waits_for_the_player_on_the_level_asked_for,
    ]
}

/// She is caught in step 56.
fn a_death_takes_as_long_as_on_a_slow_pc() {
    let sandbox = Sandbox::with_game();
    let seconds = |steps: u32, options: &str| {
        sandbox.write("a.keys", format!("level 8\nsteps {steps}"));
        let result =
            sandbox.godmom(&format!("run --headless --json --script a.keys {options}")).exits(0).json();
        result["seconds"].as_f64().unwrap()
    };
    let pause = |options| seconds(57, options) - seconds(56, options);
    assert!((pause("") - pause("--pauses short") - 1.32).abs() < 0.01);
    assert!((1.6..1.8).contains(&pause("")), "{}", pause(""));
}

fn a_script_of_steps_plays_the_same_with_full_pauses() {
    let sandbox = Sandbox::with_game();
    let play = |pauses: &str| {
        let options = format!("--script '{}' --record {pauses}", project_file("solutions/whole-game.keys"));
        let result =
            sandbox.godmom(&format!("diff --headless --json --pauses {pauses} {options} --seconds 400"));
        assert!(result.exits(0).json()["finished"].as_array().unwrap().len() > 4);
        sandbox.write("do", "goto step 2500 end\nprint tick_counter\nprint seed\nprint fairy");
        let text = sandbox.godmom(&format!("debug --trace {pauses} --commands do")).exits(0).stdout;
        text.split_once("> print").unwrap().1.to_owned()
    };
    assert_eq!(play("full"), play("short"));
    let seconds = |trace| {
        let lines = sandbox.godmom(&format!("trace export {trace} --jsonl - --from 290 --to 290.2")).stdout;
        serde_json::from_str::<Value>(lines.lines().nth(1).unwrap()).unwrap()["steps"].as_u64().unwrap()
    };
    assert!(seconds("full") < seconds("short"));
    sandbox.godmom("replay full --seconds 100").exits(0);
}

fn steps_in_ten_seconds(sandbox: &Sandbox, options: &str) -> u64 {
    let result =
        sandbox.godmom(&format!("run --headless --json --seconds 10 --record t {options}")).exits(0).json();
    sandbox.godmom("replay t").exits(0);
    result["steps"].as_u64().unwrap()
}

fn the_game_waits_for_the_player_on_the_level_asked_for() {
    let sandbox = Sandbox::with_game();
    assert_eq!(steps_in_ten_seconds(&sandbox, "--level 8 --screenshot run.png --save-state s"), 0);
    sandbox.godmom("play --headless --seconds 1 --level 8 --screenshot play.png").exits(0);
    assert!(sandbox.read("run.png") == sandbox.read("play.png"));
    sandbox.write("go.keys", "down Enter\nsteps 3");
    assert_eq!(
        sandbox.godmom("run --headless --json --load-state s --script go.keys").exits(0).json()["steps"],
        3
    );
    // The hall of doors opens without a pause.
    assert!(steps_in_ten_seconds(&sandbox, "--level 51") > 50);
}
