//! `demo` and `diff`, on the built-in program.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::Sandbox;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        with_nothing_to_go_on_it_plays_itself,
        its_script_finishes_a_level_at_any_clock,
        a_poked_tile_is_a_difference_of_state,
        a_poked_sprite_is_a_difference_of_pixels,
        a_poked_tune_is_a_difference_of_sound,
        the_reported_script_repeats_a_timed_run,
        keys_reach_the_step_that_follows,
        run_plays_a_step_script_as_diff_does,
        only_run_writes_to_the_drive,
        a_profile_can_add_fields_and_ignore_pixels,
        the_page_keeps_names_as_text,
        bad_conditions_are_trouble,
    ]
}

/// The address of a symbol of the demo, plus `offset`.
pub fn address(symbol: &str, offset: u16) -> String {
    let profile: toml::Table = demo::profile().parse().unwrap();
    let start = profile["symbols"][symbol].as_str().unwrap();
    format!("0000:{:04X}", u16::from_str_radix(&start[5..], 16).unwrap() + offset)
}

fn diff(sandbox: &Sandbox, script: &str, status: i32) -> Value {
    sandbox
        .write("a.keys", script)
        .godmom("diff --demo --headless --json --script a.keys --out out")
        .exits(status)
        .json()
}

fn with_nothing_to_go_on_it_plays_itself() {
    let ran = Sandbox::new().godmom("").exits(0);
    assert!(ran.stdout.starts_with("No difference in "), "{ran:?}");
    assert!(ran.stderr.contains("no display") && ran.stderr.contains("demo.png"), "{ran:?}");
}

fn its_script_finishes_a_level_at_any_clock() {
    for options in ["", "--mhz 100 --video vga"] {
        let result = Sandbox::new().godmom(&format!("demo --headless --json {options}")).exits(0).json();
        assert_eq!((&result["finished"], &result["not_compared"]), (&json!([1]), &json!([])));
    }
}

fn a_poked_tile_is_a_difference_of_state() {
    let sandbox = Sandbox::new();
    let result = diff(&sandbox, &format!("steps 5\npoke {} 01\nsteps 9", address("grid", 22)), 1);
    let field = json!({"field": "grid[1][2]", "original": 1, "rewrite": 2, "before": 2});
    assert_eq!(result["diverged"], json!({"step": 6, "kind": "state", "point": "end", "fields": [field]}));
    assert_eq!(sandbox.png_size("out/difference.png"), (3 * 320 + 16, 200));
}

fn a_poked_sprite_is_a_difference_of_pixels() {
    let script = format!("steps 2\npoke {}{}\nsteps 40", address("sprites", 0), " 5A".repeat(4000));
    assert_eq!(diff(&Sandbox::new(), &script, 1)["diverged"]["kind"], "pixels");
}

fn a_poked_tune_is_a_difference_of_sound() {
    let script = format!("steps 2\npoke {} 00 02\nsteps 9", address("tune", 0));
    assert_eq!(diff(&Sandbox::new(), &script, 1)["diverged"]["kind"], "sound");
}

fn the_reported_script_repeats_a_timed_run() {
    let sandbox = Sandbox::new();
    let script =
        format!("seed 5\nkey Left\nwait 1.234\nkey Up\nwait 20\npoke {} 09\nwait 9", address("lives", 0));
    let first = diff(&sandbox, &script, 1);
    let repeat = first["report"]["repeat"].as_str().unwrap().strip_prefix("godmom ").unwrap();
    let again = sandbox.godmom(&format!("{repeat} --json")).exits(1).json();
    assert_eq!((&again["diverged"], &again["final"]), (&first["diverged"], &first["final"]));
}

fn keys_reach_the_step_that_follows() {
    let x_after = |script| diff(&Sandbox::new(), script, 0)["final"]["fly_x"].as_i64().unwrap();
    let start = x_after("steps 3");
    assert_eq!(x_after("down Left\nsteps 1"), start - 1);
    assert_eq!(x_after("steps 3\ndown Right\nup Right\nsteps 2"), start + 2);
}

fn run_plays_a_step_script_as_diff_does() {
    let sandbox = Sandbox::new();
    sandbox.write("a.keys", demo::SCRIPT);
    for command in ["run", "diff"] {
        sandbox
            .godmom(&format!("{command} --demo --headless --script a.keys --screenshot {command}.png"))
            .exits(0);
    }
    assert_eq!(sandbox.read("run.png"), sandbox.read("diff.png"));
}

fn only_run_writes_to_the_drive() {
    let sandbox = Sandbox::new();
    sandbox.write("a.keys", demo::SCRIPT).write(demo::BEST_FILE, [1, 0]);
    sandbox.godmom("diff --demo --headless --script a.keys --dir .").exits(0);
    assert_eq!(sandbox.read(demo::BEST_FILE), [1, 0]);
    sandbox.godmom("run --demo --headless --script a.keys --dir .").exits(0);
    assert_ne!(sandbox.read(demo::BEST_FILE), [1, 0]);
}

fn a_profile_can_add_fields_and_ignore_pixels() {
    let sandbox = Sandbox::new();
    let script = format!("steps 2\npoke {}{}\nsteps 40", address("sprites", 0), " 5A".repeat(4000));
    let run = |addition: &str| {
        sandbox
            .write("a.keys", &script)
            .write("a.toml", format!("\u{FEFF}format = 1\r\nextends = 'demo'\r\n{addition}"));
        sandbox.godmom("demo --headless --json --script a.keys --profile a.toml")
    };
    run("[[ignore]]\nrect = [0, 0, 320, 200]\nreason = 'none'").exits(0);
    let result = run("[state]\nmine = { at = 'lives', type = 'u8' }").exits(1).json();
    assert_eq!(result["diverged"]["fields"][0]["rewrite"], "(missing)");
}

fn the_page_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    let profile =
        "format = 1\nextends = 'demo'\nname = '<i>'\n[state]\n'<b>' = { at = 'lives', type = 'u8' }";
    sandbox
        .write("<u>; x.toml", profile)
        .godmom("demo --headless --profile '<u>; x.toml' --out out")
        .exits(1);
    let page = String::from_utf8(sandbox.read("out/difference.html")).unwrap();
    for tag in ["i", "b", "u"] {
        assert!(page.contains(&format!("&lt;{tag}&gt;")) && !page.contains(&format!("<{tag}>")), "{tag}");
    }
    assert!(page.contains("--profile '&lt;u&gt;; x.toml'"));
}

fn bad_conditions_are_trouble() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.keys", "steps 1\ndown Lfet").write("bad.txt", "#").write("IDLE.COM", [0xEB, 0xFE]);
    sandbox
        .godmom("demo --headless --script bad.keys")
        .fails(2, &["bad.keys: line 2", "`Lfet` is not a key"]);
    sandbox.godmom("demo --headless --level 5").fails(2, &["no level 5", "1 to 4"]);
    sandbox.godmom("demo --headless --levels bad.txt").fails(2, &["bad.txt"]);
    sandbox.godmom("diff IDLE.COM --headless --seconds 1").fails(2, &["IDLE.COM", "no profile"]);
    sandbox.godmom("diff --headless --seconds 1").fails(2, &["godmom import"]);
    sandbox.godmom("diff --demo --headless").fails(2, &["--script or --seconds"]);
}
