//! A comparison passes only for what it has compared.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::forge::{self, member};
use crate::formats::WALK;
use crate::support::{Sandbox, game, has_tool, project_file};
use crate::trials;
use crate::whole_game::script;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        comparing_nothing_is_trouble,
        comparing_a_part_says_so,
        a_reading_that_is_left_over_is_a_difference,
        a_huge_trace_is_refused,
        escape_codes_in_a_script_stay_text,
    ];
    trials.extend(trials![if has_tool("python3");
        a_profile_without_state_says_so,
        fuzz_says_what_it_left_out,
        an_outside_rewrites_readings_and_files_are_compared,
        an_outside_rewrite_cannot_abort_us_or_reach_the_terminal,
    ]);
    trials.extend(trials![if game().is_some();
        the_boss_screens_frames_are_listed_as_not_compared,
        losing_the_last_life_ends_a_script_whatever_is_held,
    ]);
    trials.extend(trials![if game().is_some() && has_tool("python3"); no_reading_gives_the_seed_away]);
    trials
}

fn recorded() -> (Sandbox, forge::Trace) {
    let sandbox = Sandbox::new();
    sandbox
        .write("walk.keys", WALK)
        .godmom("demo --headless --script walk.keys --record walk.trace")
        .exits(0);
    let trace = forge::Trace::parse(&sandbox.read("walk.trace"));
    (sandbox, trace)
}

fn comparing_nothing_is_trouble() {
    let (sandbox, mut trace) = recorded();
    sandbox.write("empty.keys", "# nothing\n").write("keys.keys", "down Left\nsteps 0");
    for options in ["--script empty.keys", "--script keys.keys", "--seconds 0"] {
        let command = format!("diff --demo --headless {options}");
        assert_eq!(sandbox.godmom(&command).exits(2).stdout, "");
        let result = sandbox.godmom(&format!("{command} --json")).exits(2).json();
        assert_eq!(result["trouble"], "nothing was compared: no step was played");
    }
    sandbox
        .godmom("fuzz --demo --steps 2 --shard 3/4 --against nonesuch")
        .fails(2, &["nothing was compared"]);
    sandbox.godmom("replay walk.trace --seconds 0").fails(2, &["nothing was compared"]);

    trace.records.pop();
    sandbox.write("no-end", trace.file());
    trace.records.clear();
    sandbox.write("no-frame", trace.build(&[], false)).write("no-records", trace.file());
    for name in ["no-end", "no-frame", "no-records"] {
        for command in ["replay", "diff --trace", &format!("trace compare {name}")] {
            let ran = sandbox.godmom(&format!("{command} {name}")).exits(2);
            assert!(!ran.stdout.contains("No difference"), "{ran:?}");
        }
    }
}

fn comparing_a_part_says_so() {
    let (sandbox, mut trace) = recorded();
    trace.records.truncate(40);
    sandbox.write("cut", trace.build(&[], false));
    for (command, complete) in [
        ("demo --headless --script walk.keys", true),
        ("demo --headless --script walk.keys --seconds 1", false),
        ("replay walk.trace", true),
        ("replay walk.trace --seconds 1", false),
        ("replay cut", false),
        ("diff --trace cut", false),
        ("trace compare cut cut", false),
    ] {
        assert_eq!(
            sandbox.godmom(&format!("{command} --json")).exits(0).json()["complete"],
            complete,
            "{command}"
        );
        let text = sandbox.godmom(command).stdout;
        assert_eq!(text.contains("the rest of") || text.contains("up to the cut"), !complete, "{text}");
    }
}

fn a_profile_without_state_says_so() {
    let sandbox = Sandbox::new();
    let mut profile: toml::Table = demo::profile().parse().unwrap();
    profile.retain(|key, _| !["state", "final", "setup", "map"].contains(&key));
    profile["step"].as_table_mut().unwrap().remove("finished");
    sandbox.write("bare.toml", profile.to_string()).write("a.keys", "steps 3");
    let run = |reports: &str, status| {
        let peer = format!(
            "input(); print('{{\"reports\": [{reports}]}}')\n\
             for point in ['end', 'begin'] * 9: input(); print('{{\"point\": \"%s\", \"state\": {{}}}}' % point)"
        );
        let options = "--profile bare.toml --script a.keys --against 'python3 -u peer.py'";
        sandbox
            .write("peer.py", peer)
            .godmom(&format!("demo --headless --json {options}"))
            .exits(status)
            .json()
    };
    assert_eq!(run("", 2)["not_compared"], json!(["state", "pixels", "sound"]));
    assert_eq!(run("\"sound\"", 2)["not_compared"], json!(["state", "pixels"]));
}

fn first_field(result: &Value) -> [&Value; 3] {
    ["field", "original", "rewrite"].map(|key| &result["diverged"]["fields"][0][key])
}

fn a_reading_that_is_left_over_is_a_difference() {
    let sandbox = Sandbox::new();
    sandbox.write("more.toml", "format = 1\nextends = 'demo'\n[[clock]]\nname = 'late'\nat = 'step_ends'");
    let result = sandbox.godmom("demo --headless --json --profile more.toml").exits(1).json();
    assert_eq!(first_field(&result), [&json!("readings of late"), &json!(1), &json!(0)]);
}

fn a_huge_trace_is_refused() {
    let (sandbox, mut trace) = recorded();
    trace.records.truncate(40);
    let array =
        |count: u32, item: &[u8]| [&[0x9A], &count.to_be_bytes()[..], &item.repeat(count as usize)].concat();
    let reading = b"\xA4\x64name\x61a\x65value\x00\x65ticks\x00\x65times\x19\xFF\xFF";
    for (key, value, limit) in [
        ("state", array(20_000_000, &[0]), "more than 1048576 values"),
        ("tones", array(2_000_000, &[0x82, 0, 0]), "more than 1048576 items"),
        ("readings", array(1000, reading), "bytes of readings"),
        ("clock", b"\x1B\x10\0\0\0\0\0\0\0".to_vec(), "its clock jumps"),
        ("frame", b"\x83\x1A\x7F\0\0\0\x01\x00".to_vec(), "no screen has"),
    ] {
        let record = [&[0xA1, 0x60 + key.len() as u8], key.as_bytes(), &value].concat();
        sandbox
            .write("huge", trace.build(&record, true))
            .godmom("diff --trace huge")
            .fails(2, &["huge", limit]);
    }
}

fn escape_codes_in_a_script_stay_text() {
    for line in ["key \x1b[2J", "steps \x1b]0;x\x07", "poke \u{9b}2J 00", "shot no/\x1b[2J.png"] {
        let ran = Sandbox::new().write("a.keys", line).godmom("demo --headless --script a.keys").exits(2);
        assert!(ran.stderr.contains("\\u00") && !ran.stderr.contains(['\x1b', '\x07', '\u{9b}']), "{ran:?}");
    }
}

/// A sandbox in which `AGAINST` runs the Python example, with `old` in its source replaced by `new`.
fn with_example(old: &str, new: &str) -> Sandbox {
    let read = |path| std::fs::read_to_string(project_file(path)).unwrap();
    let (sandbox, example) = (Sandbox::new(), read("examples/firefly.py"));
    assert!(example.contains(old), "{old}");
    sandbox.write("examples/firefly.py", example.replace(old, new));
    sandbox.write("harness/demo/assets/mazes.txt", read("harness/demo/assets/mazes.txt"));
    sandbox.write("a.keys", format!("{WALK}down Esc\nsteps 1"));
    sandbox
}

const AGAINST: &str = "--against 'python3 examples/firefly.py'";

fn fuzz_says_what_it_left_out() {
    let (sandbox, command) = (with_example("import", "import"), format!("fuzz --demo --steps 200 {AGAINST}"));
    assert_eq!(
        sandbox.godmom(&format!("{command} --json")).exits(0).json()["not_compared"],
        json!(["pixels", "sound"])
    );
    let text = sandbox.godmom(&command).stdout;
    assert!(text.contains("Not compared: frames") && text.contains("Not compared: sound"), "{text}");
}

fn an_outside_rewrites_readings_and_files_are_compared() {
    let run = |old, new, status| {
        with_example(old, new)
            .godmom(&format!("demo --headless --json --script a.keys {AGAINST}"))
            .exits(status)
            .json()
    };
    let left_out =
        |result: Value| ["clock readings", "files"].map(|what| result["left_out"][what].is_string());
    assert_eq!(left_out(run("import", "import", 0)), [false; 2]);
    assert_eq!(left_out(run(r#"["state", "readings", "files"]"#, r#"["state"]"#, 0)), [true; 2]);
    let twice = run(r#"["step"]"#, r#"["step", "step"]"#, 1);
    assert_eq!(first_field(&twice), [&json!("readings of step"), &json!(1), &json!(2)]);
    assert_eq!(
        first_field(&run(r#"to_bytes(2, "little")"#, r#"to_bytes(2, "big")"#, 1))[0],
        "file FIREFLY.HI"
    );
}

fn an_outside_rewrite_cannot_abort_us_or_reach_the_terminal() {
    let (sandbox, mut trace) = recorded();
    // Without a state to differ first, the frame is looked at.
    *member(trace.step(1), "state") = ciborium::Value::Null;
    sandbox.write("stateless", trace.file());
    let against = |answer: &str, options: &str| {
        let peer = format!(
            "import json\ninput(); print('{{\"reports\": []}}'); input(); print(json.dumps({answer}))"
        );
        sandbox
            .write("peer.py", peer)
            .godmom(&format!("diff --demo {options} --against 'python3 -u peer.py'"))
    };
    let frame = "dict(point='end', state={}, frame=dict(width=1 << 32, height=1, palette=[], pixels='AA=='))";
    against(frame, "--trace stateless").fails(2, &["4294967296x1 frame has 1 pixels"]);
    against(frame, "--headless --script walk.keys").exits(1);
    let list = "dict(point='end', state=dict(bats=[0] * 2000000))";
    against(list, "--trace walk.trace").fails(2, &["more than 1048576 values"]);
    for options in ["--trace walk.trace", "--headless --script walk.keys --json"] {
        let ran = against(r"dict(point='\x1b[2J\x9b\nNo difference')", options).exits(1);
        let said = ran.stdout + &ran.stderr;
        assert!(!said.contains(['\x1b', '\u{9b}']) && !said.contains("\nNo difference"), "{said}");
    }
}

fn the_boss_screens_frames_are_listed_as_not_compared() {
    let sandbox = Sandbox::with_game();
    sandbox.write("a.keys", script("1: 1 f g Enter Space 2:"));
    let live = sandbox.godmom("diff --headless --json --script a.keys --record t").exits(0).json();
    assert_eq!(live["not_compared"], json!(["pixels"]));
    assert!(live["left_out"]["frames at `boss`"].is_string(), "{live}");
    assert_eq!(sandbox.godmom("diff --trace t --json").exits(0).json(), live);
}

fn losing_the_last_life_ends_a_script_whatever_is_held() {
    let sandbox = Sandbox::with_game();
    sandbox.write("room.txt", std::fs::read(project_file("tests/samples/room.txt")).unwrap());
    for keys in
        ["down Up\nsteps 1\n", "down Up\ndown x\nup x\nsteps 1\n", "down Up\ndown Down\nup Down\nsteps 1\n"]
    {
        sandbox.write("a.keys", keys.repeat(1500));
        let options = "--headless --levels room.txt --script a.keys";
        assert_eq!(sandbox.godmom(&format!("diff {options} --json")).exits(0).json()["final"]["lives"], 0);
        sandbox.godmom(&format!("run {options} --json")).exits(0).json();
        sandbox.godmom(&format!("play {options}")).exits(0);
    }
}

/// On CGA the seed is read at each redraw, and in the ending on each pass of a loop.
fn no_reading_gives_the_seed_away() {
    let sandbox = Sandbox::with_game();
    sandbox.write("easy.dat", crate::whole_game::easy_levels());
    let to_the_ending =
        format!("level 50\ndown Right\nsteps 1\npoke 283E:A894 {}\nsteps 36\nup Right\n", "01 ".repeat(49));
    let menu = "key Esc\nwait 1\nkey Esc\nwait 1\nkey Space\nsteps 2\nkey Space\nwait 1\n";
    let ending = &"wait 2\ndown Space\nwait 0.2\nup Space\n".repeat(3);
    for (keys, name) in [(format!("steps 1\n{menu}"), "grain"), (to_the_ending + ending, "pass")] {
        sandbox.write("a.keys", keys);
        sandbox.godmom("run --headless --video cga --levels easy.dat --script a.keys --record t").exits(0);
        sandbox.godmom("trace export t --jsonl t.jsonl").exits(0);
        // This rewrite says whatever the original did, and writes down the readings that it is given.
        let peer = "import json\nrecords = [json.loads(line) for line in open('t.jsonl')][1:]\n\
            start = next(i for i, record in enumerate(records) if 'lockstep' in record['at'])\n\
            input(); print('{\"reports\": []}'); log = open('log', 'w', 1)\n\
            for record in records[start:]:\n if 'point' not in record['at']: continue\n \
            for reading in json.loads(input())['readings']: print(reading['name'], reading['value'], file=log)\n \
            print(json.dumps(dict(point=record['at']['point'], state=record.get('state'))))";
        sandbox.write("peer.py", peer).godmom("diff --trace t --against 'python3 -u peer.py'").exits(0);
        let log = String::from_utf8(sandbox.read("log")).unwrap();
        let values: Vec<_> = log.lines().filter_map(|line| line.strip_prefix(name)).collect();
        assert!(!values.is_empty() && values.iter().all(|value| *value == " 0"), "{name}: {values:?}");
    }
}
