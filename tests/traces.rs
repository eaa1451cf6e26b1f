//! Recording, replay, export and save states.

use std::io::{Cursor, Write};
use std::process::Stdio;

use iced_x86::code_asm::*;
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::formats::WALK;
use crate::support::{Ran, Sandbox, game, has_tool, project_file};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        the_same_inputs_give_the_same_bytes,
        a_trace_gives_the_result_that_diff_gave,
        a_poke_is_replayed_and_the_rewrite_does_not_follow_it,
        a_filter_replays_without_its_input_or_its_folder,
        a_trace_lacks_the_program_even_if_that_reads_itself,
        a_cut_trace_is_read_and_a_damaged_one_refused,
        exports_agree_with_the_run,
        two_traces_are_compared,
        a_loaded_state_goes_on_as_the_run_did,
        unfit_states_are_refused,
        a_users_profile_travels_with_the_trace,
    ];
    trials.extend(trials![if has_tool("python3"); a_rewrite_in_another_process_follows_a_trace]);
    trials.extend(trials![if game().is_some(); the_game_replays_and_resumes]);
    trials
}

/// With `walk.trace` in it.
fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("walk.keys", WALK)
        .godmom("demo --headless --script walk.keys --record walk.trace")
        .exits(0);
    sandbox
}

fn json_lines(sandbox: &Sandbox, trace: &str) -> Vec<Value> {
    let text = sandbox.godmom(&format!("trace export {trace} --jsonl -")).exits(0).stdout;
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A program that copies a file, or else standard input, to standard output and exits with code 7.
fn copier(file: Option<&str>) -> Result<Vec<u8>, IcedError> {
    const NAME: usize = 0x180;
    let mut a = CodeAssembler::new(16)?;
    a.xor(ax, ax)?;
    if file.is_some() {
        a.mov(ah, 0x3D)?;
        a.mov(dx, NAME as i32)?;
        a.int(0x21)?;
    }
    a.mov(si, ax)?;
    a.mov(dx, 0x200)?;
    let mut again = a.create_label();
    a.set_label(&mut again)?;
    a.mov(ah, 0x3F)?;
    a.mov(bx, si)?;
    a.mov(cx, 7)?;
    a.int(0x21)?;
    a.mov(cx, ax)?;
    a.mov(ah, 0x40)?;
    a.mov(bx, 1)?;
    a.int(0x21)?;
    a.test(cx, cx)?;
    a.jnz(again)?;
    a.mov(ax, 0x4C07)?;
    a.int(0x21)?;
    let mut program = a.assemble(0x100)?;
    program.resize(NAME - 0x100, 0);
    program.extend(file.unwrap_or_default().bytes().chain([0]));
    Ok(program)
}

fn the_same_inputs_give_the_same_bytes() {
    let elsewhere = Sandbox::new();
    elsewhere.write("other.keys", WALK.replace('\n', "\r\n"));
    elsewhere.godmom("run --demo --headless --script other.keys --wav s.wav --record other.trace").exits(0);
    assert!(elsewhere.read("other.trace") == recorded().read("walk.trace"));
}

fn a_trace_gives_the_result_that_diff_gave() {
    let sandbox = Sandbox::new();
    let live = sandbox.godmom("demo --headless --json --record all.trace").exits(0).json();
    assert_eq!(live["finished"], json!([1]));
    assert_eq!(sandbox.godmom("diff --trace all.trace --json").exits(0).json(), live);
    let replayed = sandbox.godmom("replay all.trace --json").exits(0).json();
    assert_eq!(replayed["steps"], live["steps"]);
    let bytes_an_hour =
        sandbox.read("all.trace").len() as f64 * 3600.0 / replayed["seconds"].as_f64().unwrap();
    assert!(bytes_an_hour < 5e6, "{bytes_an_hour}");

    sandbox.godmom("run --demo --headless --seconds 1 --record free.trace").exits(0);
    sandbox.godmom("diff --trace free.trace").fails(2, &["free.trace", "cannot follow"]);
}

fn a_poke_is_replayed_and_the_rewrite_does_not_follow_it() {
    let sandbox = Sandbox::new();
    let profile: toml::Table = sandbox.godmom("profile --demo").stdout.parse().unwrap();
    sandbox.write(
        "poke.keys",
        format!("steps 3\npoke {} 02\nsteps 3", profile["symbols"]["lives"].as_str().unwrap()),
    );
    sandbox.godmom("run --demo --headless --script poke.keys --record poke.trace").exits(0);
    sandbox.godmom("replay --headless poke.trace").exits(0);
    let diverged = &sandbox.godmom("diff --trace poke.trace --json").exits(1).json()["diverged"];
    assert_eq!(diverged["step"], 4);
    assert_eq!(diverged["fields"], json!([{"field": "lives", "original": 2, "rewrite": 3, "before": 3}]));
}

fn a_filter_replays_without_its_input_or_its_folder() {
    const TEXT: &str = "one line\nand another, which is longer\nno end";
    let sandbox = Sandbox::new();
    sandbox.write("CAT.COM", copier(None).unwrap()).write("in.txt", TEXT);
    let record = |trace| sandbox.command(["run", "CAT.COM", "--headless", "--record", trace]);
    let file = std::fs::File::open(sandbox.path("in.txt")).unwrap();
    assert_eq!(Ran::from(record("whole.trace").stdin(file).output().unwrap()).exits(7).stdout, TEXT);
    let mut child = record("drip.trace").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    TEXT.bytes().for_each(|byte| child.stdin.as_ref().unwrap().write_all(&[byte]).unwrap());
    child.wait().unwrap();
    assert!(sandbox.read("drip.trace") == sandbox.read("whole.trace"));
    sandbox.godmom("replay whole.trace CAT.COM").exits(0);

    sandbox.write("TYPE.COM", copier(Some("IN.TXT")).unwrap());
    assert_eq!(sandbox.godmom("run TYPE.COM --headless --record type.trace").exits(7).stdout, TEXT);
    sandbox.write("in.txt", "changed").write("far/renamed.com", sandbox.read("TYPE.COM"));
    sandbox.godmom("replay type.trace far/renamed.com").exits(0);
    sandbox.godmom("replay type.trace CAT.COM").fails(2, &["type.trace", "TYPE.COM", "another program"]);
    sandbox.godmom("replay type.trace").fails(2, &["type.trace", "TYPE.COM", "PROGRAM"]);
}

fn a_trace_lacks_the_program_even_if_that_reads_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("SELF.COM", copier(Some("SELF.COM")).unwrap());
    sandbox.godmom("run SELF.COM --headless --record self.trace").exits(7);
    let lines = json_lines(&sandbox, "self.trace");
    assert!(lines.iter().any(|line| line["own_reads"][0][0] == json!(["SELF.COM"])));
    assert!(lines.iter().all(|line| !line.to_string().contains("contents")));
    sandbox.godmom("replay self.trace SELF.COM").exits(0);
}

fn a_cut_trace_is_read_and_a_damaged_one_refused() {
    let sandbox = recorded();
    let whole = sandbox.read("walk.trace");
    let cut =
        sandbox.write("cut.trace", &whole[..whole.len() - 30]).godmom("replay cut.trace --json").exits(0);
    assert!(cut.stderr.contains("cut.trace: the recording was cut short"), "{cut:?}");
    assert_eq!(cut.json()["cut"], true);
    assert!((30..46).contains(&cut.json()["steps"].as_u64().unwrap()), "{cut:?}");

    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 0x10;
    sandbox
        .write("damaged.trace", damaged)
        .godmom("replay damaged.trace")
        .fails(2, &["damaged.trace", "is damaged"]);
    let newer = b"GODMOM-T\x03\0\0\0";
    sandbox.write("next.trace", [&newer[..], &crc32fast::hash(newer).to_le_bytes()].concat());
    sandbox.godmom("replay next.trace").fails(2, &["next.trace", "format 3", "newer"]);
    sandbox.godmom("replay walk.keys").fails(2, &["walk.keys", "not a godmom trace"]);
    sandbox.godmom("replay none.trace").fails(2, &["none.trace"]);
    sandbox.godmom("demo --headless --record no/such.trace").fails(2, &["no/such.trace", "cannot write"]);
}

fn exports_agree_with_the_run() {
    let sandbox = recorded();
    let live =
        sandbox.godmom("demo --headless --json --script walk.keys --screenshot last.png").exits(0).json();
    let lines = json_lines(&sandbox, "walk.trace");
    assert_eq!(lines[0]["program"]["name"], "FIREFLY.COM");
    let last_step = lines.iter().rfind(|line| line["at"]["point"] == "end").unwrap();
    assert_eq!((&last_step["steps"], &last_step["state"]["seed"]), (&json!(46), &live["final"]["seed"]));

    sandbox.godmom("trace export walk.trace --frames frames --animation walk.png --wav walk.wav").exits(0);
    assert_eq!(std::fs::read_dir(sandbox.path("frames")).unwrap().count(), 46);
    assert!(sandbox.read("frames/step-000046.png") == sandbox.read("last.png"));
    assert!(last_picture(&sandbox.read("walk.png")) == last_picture(&sandbox.read("last.png")));
    sandbox.godmom("replay walk.trace --wav replay.wav").exits(0);
    assert!(sandbox.read("walk.wav") == sandbox.read("replay.wav"));
    assert!(
        hound::WavReader::open(sandbox.path("walk.wav"))
            .unwrap()
            .samples::<i16>()
            .any(|it| it.unwrap() > 1000)
    );

    sandbox.godmom("trace export walk.trace --from 1 --to 2 --frames second --wav second.wav").exits(0);
    let in_that_second =
        |line: &&Value| line["seconds"].as_f64().is_some_and(|time| (1.0..=2.0).contains(&time));
    let steps = lines.iter().filter(in_that_second).filter(|line| line["at"]["point"] == "end").count();
    assert!((18..=19).contains(&steps));
    assert_eq!(std::fs::read_dir(sandbox.path("second")).unwrap().count(), steps);
    assert!(hound::WavReader::open(sandbox.path("second.wav")).unwrap().duration().abs_diff(44_100) < 100);
}

/// What a PNG file of RGB pixels shows in the end.
fn last_picture(file: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut canvas = vec![0; reader.output_buffer_size().unwrap()];
    let (mut part, line) = (canvas.clone(), 3 * reader.info().width as usize);
    for _ in 0..reader.info().animation_control.map_or(1, |animation| animation.num_frames) {
        let frame = reader.next_frame(&mut part).unwrap();
        let (x, y) =
            reader.info().frame_control.map_or((0, 0), |it| (it.x_offset as usize, it.y_offset as usize));
        for (target, row) in
            canvas.chunks_mut(line).skip(y).zip(part[..frame.buffer_size()].chunks(frame.line_size))
        {
            target[3 * x..][..row.len()].copy_from_slice(row);
        }
    }
    canvas
}

fn two_traces_are_compared() {
    let sandbox = recorded();
    sandbox.godmom("trace compare walk.trace walk.trace").exits(0);
    sandbox.godmom("demo --headless --script walk.keys --mhz 20 --record fast.trace").exits(0);
    assert!(sandbox.godmom("trace compare walk.trace fast.trace").exits(1).stdout.contains("clock_hz"));
    sandbox.godmom("trace compare walk.trace fast.trace --steps-only").exits(0);

    sandbox.write("up.keys", WALK.replace("down Down", "down Up"));
    sandbox.godmom("demo --headless --script up.keys --record up.trace").exits(0);
    let diverged = &sandbox.godmom("trace compare walk.trace up.trace --json").exits(1).json()["diverged"];
    assert_eq!((&diverged["step"], &diverged["kind"]), (&json!(35), &json!("state")));

    sandbox.write("long.keys", format!("{WALK}steps 1"));
    sandbox.godmom("demo --headless --script long.keys --record long.trace").exits(0);
    sandbox.godmom("trace compare walk.trace long.trace --steps-only").exits(1);
}

/// Runs `first` and `second` in one go, and with a state between them.
fn assert_resumes(sandbox: &Sandbox, program: &str, first: &str, second: &str) {
    sandbox
        .write("both.keys", format!("{first}\n{second}"))
        .write("first.keys", first)
        .write("second.keys", second);
    for options in [
        "both.keys --save-state a",
        "first.keys --save-state half",
        "second.keys --load-state half --save-state b",
    ] {
        sandbox.godmom(&format!("run {program} --headless --script {options}")).exits(0);
    }
    assert!(sandbox.read("a") == sandbox.read("b") && sandbox.read("a") != sandbox.read("half"));
}

fn a_loaded_state_goes_on_as_the_run_did() {
    assert_resumes(&Sandbox::new(), "--demo", WALK, "down Right\nsteps 200");
}

fn unfit_states_are_refused() {
    let sandbox = recorded();
    sandbox
        .write("CAT.COM", copier(None).unwrap())
        .godmom("run --demo --headless --seconds 1 --save-state s")
        .exits(0);
    let whole = sandbox.read("s");
    let load =
        |arguments: &str| sandbox.godmom(&format!("run --headless --seconds 1 --load-state {arguments}"));
    load("s").exits(0);
    load("s CAT.COM").fails(125, &["s: ", "FIREFLY.COM", "another program"]);
    load("walk.trace").fails(125, &["walk.trace", "not a godmom save state"]);
    load("s --record t").exits(125);
    sandbox.write("short", &whole[..whole.len() / 2]).write("bad", [&whole[..99], &whole[100..]].concat());
    load("short").fails(125, &["short", "cut off"]);
    load("bad").fails(125, &["bad", "damaged"]);

    sandbox.godmom("run CAT.COM --headless --save-state s").exits(7);
    assert!(sandbox.read("s") == whole);
}

fn a_users_profile_travels_with_the_trace() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "own.toml",
        "format = 1\nextends = 'demo'\n[state]\nkey = { at = 'key_released', type = 'u8' }",
    );
    sandbox.write("k.keys", "steps 1\ndown a\nup a\nsteps 1");
    sandbox.godmom("run --demo --headless --profile own.toml --script k.keys --record own.trace").exits(0);
    sandbox.write("own.toml", "").godmom("replay own.trace").exits(0);
    assert!(json_lines(&sandbox, "own.trace").iter().any(|line| line["state"]["key"] == 0x9E));
}

fn a_rewrite_in_another_process_follows_a_trace() {
    let against = format!("--against \"python3 '{}'\"", project_file("examples/firefly.py"));
    let result = recorded().godmom(&format!("diff --trace walk.trace --json {against}")).exits(0).json();
    assert_eq!((&result["steps"], &result["not_compared"]), (&json!(46), &json!(["pixels", "sound"])));
}

fn the_game_replays_and_resumes() {
    let sandbox = Sandbox::with_game();
    let walk = "level 3\nseed 9\ndown Right\nsteps 20\nup Right\ndown Space\nsteps 10";
    let live = sandbox
        .write("walk.keys", walk)
        .godmom("diff --headless --json --script walk.keys --record t")
        .exits(0);
    assert_eq!(sandbox.godmom("replay t --json").exits(0).json()["steps"], 30);
    assert_eq!(sandbox.godmom("diff --trace t --json").exits(0).json(), live.json());
    assert_resumes(&sandbox, "", walk, "up Space\ndown Left\nsteps 20");
}
