//! The rules and the playfield, in lockstep with the original.

use game::{Level, Object, hundredths_at};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, game, project_file};

pub fn trials() -> Vec<Trial> {
    crate::trials![if game().is_some();
        a_script_finishes_the_first_level,
        random_play_on_every_level_shows_no_difference,
        random_play_shows_none_on_the_first_pc,
        a_poked_cell_differs_in_state,
        a_poked_sprite_differs_in_pixels,
        the_rewrites_own_clock_gives_the_originals_readings,
    ]
}

fn a_script_finishes_the_first_level() {
    let sandbox = Sandbox::with_game();
    let script = project_file("tests/rules/first_level.keys");
    let ran = sandbox.command(["diff", "--headless", "--json", "--script", &script]).output().unwrap();
    assert_eq!(Ran::from(ran).exits(0).json()["finished"], json!([1]));
}

fn random_play_on_every_level_shows_no_difference() {
    // 200 steps on each of the 51 levels, and on the 26 generated ones that go with them.
    let result = Sandbox::with_game().godmom("fuzz --json --seed 1 --steps 15400").exits(0).json();
    assert_eq!([&result["steps"], &result["levels"], &result["divergences"]], [15400, 51, 0]);
}

/// Steps overrun at this clock, so timers run out after fewer of them.
fn random_play_shows_none_on_the_first_pc() {
    let result =
        Sandbox::with_game().godmom("fuzz --json --seed 2 --steps 1000 --level 9 --mhz 4.77").exits(0).json();
    assert_eq!([&result["steps"], &result["divergences"]], [1000, 0]);
}

fn difference_after(poke: &str) -> Value {
    let sandbox = Sandbox::with_game();
    sandbox.write("poke.keys", format!("steps 3\npoke {poke}\ndown Right\nsteps 9\n"));
    sandbox.godmom("diff --headless --json --script poke.keys").exits(1).json()["diverged"].take()
}

fn a_poked_cell_differs_in_state() {
    let difference = difference_after("283E:B074 FF");
    assert_eq!([&difference["kind"], &difference["fields"][0]["field"]], ["state", "grid[40][0]"]);
    assert_eq!(difference["step"], 4);
    assert_eq!(difference["fields"][0]["before"], difference["fields"][0]["rewrite"]);
}

fn a_poked_sprite_differs_in_pixels() {
    // The top row of the picture in which she stands.
    let difference = difference_after("283E:3C84 55");
    assert_eq!((&difference["kind"], &difference["step"]), (&json!("pixels"), &json!(4)));
}

/// The rewrite's clock stands still in a step, and moves two ticks from one step to the next. So must the
/// original's, even with three crabs about and an implosion that takes two of them and eight objects.
fn the_rewrites_own_clock_gives_the_originals_readings() {
    let mut level = Level::empty();
    (0..10).for_each(|column| level.set_tile(column, 8, Object::IRON_WALL));
    (4..7).for_each(|column| (6..9).for_each(|row| level.set_tile(column, row, Object::LADDER)));
    (7..10).for_each(|column| level.set_tile(column, 7, Object::CRAB));
    for (column, object) in [(0, Object::BRICK), (1, Object::FAIRY), (4, Object::EMPTY)] {
        level.set_tile(column, 7, object);
    }
    let hold = |(key, steps)| format!("down {key}\nsteps {steps}\nup {key}\n");
    let script = [("Left", 1), ("z", 3), ("Right", 1), ("F6", 4), ("Space", 2), ("F6", 4)].map(hold).concat();
    let sandbox = Sandbox::with_game();
    sandbox.write("levels", level.as_bytes().repeat(Level::COUNT)).write("keys", script);
    sandbox.godmom("diff --headless --levels levels --script keys --record trace").exits(0);

    let lines = sandbox.godmom("trace export trace --jsonl -").exits(0).stdout;
    let marks = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let steps: Vec<Value> = marks.filter(|mark| mark["at"]["point"] == "end").collect();
    assert_eq!(steps[10]["state"]["crabs"][1]["imploded"], true);
    let first_tick = steps[0]["ticks"].as_u64().unwrap() as u32;
    for (step, tick) in steps.iter().zip((first_tick..).step_by(2)) {
        assert_eq!(step["ticks"], tick);
        for reading in step["readings"].as_array().unwrap() {
            assert_eq!(reading["ticks"], tick, "{reading}");
            if ["step", "crab", "implosion"].iter().any(|name| reading["name"] == *name) {
                assert_eq!(reading["value"], hundredths_at(tick), "{reading}");
            }
        }
    }
}
