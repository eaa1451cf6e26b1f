//! `godmom map`: what it finds in the demo and in F.Godmom, measured against their built-in profiles.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Sandbox, game, project_file};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials!(
        the_demos_profile_has_the_built_in_points_and_counts_the_same_steps,
        a_trace_gives_the_same_map_as_its_script,
        code_is_followed_and_strings_stay_text,
        a_busy_run_is_sampled_and_says_so,
        trouble_is_explained,
    );
    trials.extend(crate::trials!(if game().is_some(); the_games_runtime_and_steps_are_found));
    trials
}

fn map_in(sandbox: &Sandbox, folder: &str) -> Value {
    serde_json::from_slice(&sandbox.read(&format!("{folder}/map.json"))).unwrap()
}

fn routine<'a>(map: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = map["routines"].as_array().unwrap().iter().find(|routine| routine[key] == value);
    found.unwrap_or_else(|| panic!("no routine has {key} {value}"))
}

/// How a script ends under the built-in profile, and under the one in `out`.
fn runs(sandbox: &Sandbox, program: &str, script: &str) -> [Value; 2] {
    let run = |more| sandbox.godmom(&format!("run {program} --headless --json --script {script} {more}"));
    ["", "--profile out/profile.toml"].map(|profile| run(profile).exits(0).json())
}

fn the_demos_profile_has_the_built_in_points_and_counts_the_same_steps() {
    let sandbox = Sandbox::new();
    sandbox.write("play.keys", "wait 1\ndown Left\nwait 1\nup Left\nkey Up\nwait 2");
    sandbox.godmom("map --demo --script play.keys --out out").exits(0);
    let [built_in, mapped] = runs(&sandbox, "--demo", "play.keys");
    assert!(built_in["steps"].as_u64().unwrap() > 50);
    assert_eq!(mapped, built_in);

    let known: toml::Table = sandbox.godmom("profile --demo").exits(0).stdout.parse().unwrap();
    let symbol = |name: &str| known["symbols"][name].as_str().unwrap().to_uppercase();
    let map = map_in(&sandbox, "out");
    assert_eq!(map["step"]["begin"], symbol("step_begins"));
    assert_eq!(map["step"]["end"], symbol("step_ends"));
    assert_eq!(map["step"]["steps"], built_in["steps"]);
    assert_eq!(map["seed"], symbol("seed"));
    assert_eq!(routine(&map, "name", "steer")["calls"], built_in["steps"]);
    assert_eq!(routine(&map, "name", "keyboard_handler")["ports"], serde_json::json!(["20", "60", "61"]));

    let profile: toml::Table = String::from_utf8(sandbox.read("out/profile.toml")).unwrap().parse().unwrap();
    assert_eq!(profile["clock"][0]["at"].as_str().unwrap(), symbol("clock_read"));
    let is_score = |field: &&toml::Value| field["at"].as_str() == Some(&symbol("score"));
    let score = profile["state"].as_table().unwrap().values().find(is_score).unwrap();
    assert_eq!(score["type"].as_str(), Some("u16"));
    assert_eq!(Vec::from_iter(profile["fuzz"]["keys"].as_table().unwrap().keys()), ["Up", "Left"]);
}

fn a_trace_gives_the_same_map_as_its_script() {
    let sandbox = Sandbox::new();
    sandbox.write("play.keys", "seed 7\ndown Left\nsteps 12\nup Left\nsteps 8");
    sandbox.godmom("run --demo --headless --script play.keys --record play.trace").exits(0);
    sandbox.godmom("map --demo --script play.keys --out out").exits(0);
    sandbox.godmom("map --trace play.trace --out traced").exits(0);
    assert_eq!(map_in(&sandbox, "out")["step"]["steps"], 20);
    assert_eq!(map_in(&sandbox, "out"), map_in(&sandbox, "traced"));
    assert_eq!(runs(&sandbox, "--demo", "play.keys")[1]["steps"], 20);
}

fn code_is_followed_and_strings_stay_text() {
    #[rustfmt::skip]
    const CODE: &[u8] = &[
        0xBB, 0x13, 0x01,       // 0100 mov bx, print
        0xFF, 0xD3,             // 0103 call bx
        0x31, 0xC0,             // 0105 xor ax, ax
        0x74, 0x03,             // 0107 jz 010C
        0xE8, 0x0F, 0x00,       // 0109 call never
        0xB8, 0x00, 0x4C,       // 010C mov ax, 4C00h
        0xCD, 0x21,             // 010F int 21h
        0x40, 0xC3,             // 0111 data that would pass for code
        0xBA, 0x1F, 0x01,       // 0113 print: mov dx, text
        0xB4, 0x09, 0xCD, 0x21, // 0116 print it
        0xC3,                   // 011A ret
        0xE4, 0x60, 0xC3, 0x00, // 011B never: in al, 60h; ret
    ];
    let sandbox = Sandbox::new();
    sandbox.write("A.COM", [CODE, b"caf\x82 au lait </script>$"].concat());
    let ran = sandbox.godmom("map A.COM --headless --seconds 1 --out out").exits(0);
    assert!(ran.stderr.contains("no main loop"), "{}", ran.stderr);
    assert!(ran.stderr.contains("with code 0, and its last words were: café au lait"), "{}", ran.stderr);
    let map = map_in(&sandbox, "out");
    assert_eq!(map["routines"].as_array().unwrap().len(), 3);
    let [start, print, never] = ["0000:0000", "0000:0013", "0000:001B"].map(|at| routine(&map, "at", at));
    assert_eq!(start["extent"], serde_json::json!([{"at": "0000:0000", "bytes": 17}]));
    assert_eq!(start["callees"], serde_json::json!(["0000:0013", "0000:001B"]));
    assert_eq!((&print["calls"], &never["calls"]), (&1.into(), &0.into()));
    assert_eq!(print["strings"][0]["text"], "café au lait </script>");
    assert_eq!(print["services"][0]["name"], "write string");
    assert_eq!((&never["name"], &never["ports"][0]), (&"sub_0000_001b".into(), &"60".into()));
    let page = String::from_utf8(sandbox.read("out/index.html")).unwrap();
    assert!(page.contains("café au lait \\u003c/script>") && !page.contains("lait </script>"));
    sandbox.godmom("run A.COM --headless --profile out/profile.toml").exits(0);
}

fn a_busy_run_is_sampled_and_says_so() {
    // A loop calls a routine of 4,000 times `inc ax`.
    let program = [&[0xE8, 0x02, 0x00, 0xEB, 0xFB][..], &[0x40; 4000], &[0xC3]].concat();
    let sandbox = Sandbox::new();
    sandbox.write("A.COM", program).godmom("map A.COM --headless --seconds 5 --out out").exits(0);
    let map = map_in(&sandbox, "out");
    let (callee, steps) = (routine(&map, "at", "0000:0005"), map["step"]["steps"].as_f64().unwrap());
    assert_eq!(callee["estimated"], true);
    assert!(steps > 10_000.0 && (callee["calls"].as_f64().unwrap() / steps - 1.0).abs() < 0.02, "{callee}");
}

fn trouble_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.keys", "").write("out/profile.toml", "# mine");
    sandbox.godmom("map --demo --headless --out new").fails(2, &["--script", "--seconds"]);
    sandbox.godmom("map --demo --script empty.keys --out new").fails(2, &["nothing to map"]);
    sandbox.godmom("map --demo --headless --seconds 1 --out empty.keys").fails(2, &["folder"]);
    sandbox.godmom("map --demo --headless --seconds 1 --out out").fails(2, &["profile.toml", "not replaced"]);
    assert_eq!(sandbox.read("out/profile.toml"), b"# mine");
}

fn the_games_runtime_and_steps_are_found() {
    let sandbox = Sandbox::with_game();
    sandbox.write("level.keys", std::fs::read(project_file("tests/rules/first_level.keys")).unwrap());
    sandbox.godmom("map --script level.keys --out out").exits(0);
    let [built_in, mapped] = runs(&sandbox, "", "level.keys");
    assert_eq!(mapped["steps"], built_in["steps"]);

    let map = map_in(&sandbox, "out");
    assert_eq!(map["step"]["steps"], built_in["steps"]);
    assert_eq!((&map["step"]["begin"], &map["step"]["end"]), (&"07BE:0F24".into(), &"07BE:1439".into()));
    assert_eq!(map["seed"], "283E:8448");
    assert_eq!(routine(&map, "at", "0C04:491A")["name"], "check_death");
    // The built-in profile has these names too, but `runtime` is found without it.
    for name in ["random", "randomize", "delay", "sound", "no_sound", "read_key", "get_time", "stack_check"] {
        assert_eq!(routine(&map, "name", name)["runtime"], name);
    }
    assert_eq!(routine(&map, "at", "2686:0CAB")["runtime"], "real_divide");
    assert_eq!(routine(&map, "name", "check_death")["calls"], built_in["steps"]);
    assert_eq!(routine(&map, "name", "check_death")["library"], false);
    // This is the BGI's driver, which is reached only through a pointer.
    assert_eq!(routine(&map, "at", "0678:0000")["library"], true);
}
