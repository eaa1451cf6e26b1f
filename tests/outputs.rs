//! An output replaces only an earlier, unedited output of its own kind.

use std::process::Stdio;

use libtest_mimic::Trial;

use crate::formats::WALK;
use crate::support::{Ran, Sandbox, game, project_file};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        an_output_replaces_only_an_unedited_one_of_its_kind,
        no_command_writes_over_its_own_input,
        a_command_that_fails_to_start_leaves_earlier_outputs,
        the_daily_puzzle_leaves_a_users_levels,
        a_report_goes_elsewhere_if_its_folder_has_edits,
    ];
    trials.extend(trials![if game().is_some(); extract_leaves_edited_assets]);
    #[cfg(unix)]
    trials.extend(trials![a_signal_finishes_every_file, an_interrupted_comparison_is_trouble]);
    trials
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("room.txt", std::fs::read(project_file("tests/samples/room.txt")).unwrap());
    sandbox
        .write("walk.keys", WALK)
        .godmom("demo --headless --script walk.keys --record walk.trace")
        .exits(0);
    sandbox
}

fn hidden_files(sandbox: &Sandbox) -> usize {
    let entries = std::fs::read_dir(sandbox.path("")).unwrap().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(".godmom")).count()
}

fn an_output_replaces_only_an_unedited_one_of_its_kind() {
    // Each writes the file OUT, which differs with N.
    let commands = [
        "run --demo --headless --seconds N --record OUT",
        "run --demo --headless --seconds N --save-state OUT",
        "run --demo --headless --seconds N --wav OUT",
        "run --demo --headless --level N --seconds 1 --screenshot OUT",
        "run --demo --headless --seconds 1 --log instructions --log-steps N --log-file OUT",
        "trace export walk.trace --to N --jsonl OUT",
        "trace export walk.trace --to N --animation OUT",
        "level convert room.txt OUT --level N --to dat",
    ];
    let sandbox = sandbox();
    let run = |command: &str, number: &str, file: &str| {
        sandbox.godmom(&command.replace('N', number).replace("OUT", file))
    };
    let refusal = |command: &str| if command.starts_with("run") { 125 } else { 2 };
    for (index, command) in commands.iter().enumerate() {
        let file = index.to_string();
        sandbox.write(&file, "");
        run(command, "1", &file).exits(0);
        let first = sandbox.read(&file);
        run(command, "2", &file).exits(0);
        let second = sandbox.read(&file);
        assert!(first != second, "{command}");

        let other = commands[(index + 1) % commands.len()];
        run(other, "1", &file).fails(refusal(other), &[&file, "not replaced"]);
        assert!(sandbox.read(&file) == second, "{other}");
        let edited = [&second[..], b"\n"].concat();
        sandbox.write(&file, &edited);
        run(command, "1", &file).fails(refusal(command), &[&file, "edited"]);
        assert!(sandbox.read(&file) == edited, "{command}");
    }
    sandbox
        .godmom("run --demo --headless --seconds 1 --wav a --record a")
        .fails(125, &["a: one file cannot be both"]);
    assert_eq!(hidden_files(&sandbox), 0);
}

fn no_command_writes_over_its_own_input() {
    let sandbox = sandbox();
    sandbox
        .write("GAME.COM", demo::program())
        .write("shot.keys", "shot GAME.COM")
        .write("do", "shot GAME.COM");
    sandbox.godmom("level convert room.txt own.txt").exits(0);
    for (command, file) in [
        ("run --demo --headless --seconds 1 --record GAME.COM", "GAME.COM"),
        ("run GAME.COM --headless --script shot.keys", "GAME.COM"),
        ("debug GAME.COM --commands do", "GAME.COM"),
        ("demo --headless --script walk.keys --wav walk.keys", "walk.keys"),
        ("trace export walk.trace --jsonl walk.trace", "walk.trace"),
        ("solve --levels room.txt --out room.txt", "room.txt"),
        ("level convert room.txt room.txt", "room.txt"),
        ("level convert own.txt ./own.txt --to code", "own.txt"),
    ] {
        let before = sandbox.read(file);
        let ran = sandbox.godmom(command);
        assert!(ran.status != Some(0) && ran.stderr.contains(file), "{command}: {ran:?}");
        assert!(sandbox.read(file) == before, "{command}");
    }
}

fn a_command_that_fails_to_start_leaves_earlier_outputs() {
    let sandbox = sandbox();
    let outputs = "--record walk.trace --wav a.wav --screenshot a.png";
    let files = || ["walk.trace", "a.wav", "a.png"].map(|name| sandbox.read(name));
    sandbox.godmom(&format!("demo --headless --script walk.keys {outputs}")).exits(0);
    let before = files();
    sandbox.write("IDLE.COM", b"\xEB\xFE").write("steps.keys", "steps 1").write("empty.keys", "");
    for (command, status) in [
        ("diff --demo --headless --script walk.keys --against ./nonesuch", 2),
        ("diff --demo --script walk.keys", 2),
        ("run IDLE.COM --headless --script steps.keys", 125),
        ("run NONE.COM --headless", 125),
    ] {
        sandbox.godmom(&format!("{command} {outputs}")).exits(status);
        assert!(files() == before, "{command}");
    }
    sandbox.godmom("diff --demo --headless --script empty.keys --record walk.trace").exits(2);
    assert!(files() == before && hidden_files(&sandbox) == 0);
}

fn the_daily_puzzle_leaves_a_users_levels() {
    let sandbox = sandbox();
    for day in [21, 22] {
        sandbox.godmom(&format!("daily --date 2026-12-{day} --out daily")).exits(0);
    }
    sandbox.godmom("level convert room.txt FGSCREEN.DAT").exits(0);
    let before = sandbox.read("FGSCREEN.DAT");
    sandbox.godmom("daily --date 2026-12-21 --out .").fails(2, &["FGSCREEN.DAT", "Nothing was written"]);
    assert!(sandbox.read("FGSCREEN.DAT") == before && !sandbox.path("hint.txt").exists());
}

fn extract_leaves_edited_assets() {
    let sandbox = Sandbox::with_game();
    sandbox.godmom("extract --out assets").exits(0);
    sandbox.godmom("extract --out assets").exits(0);
    let edited = sandbox.read("assets/ega/29-penny.png");
    sandbox
        .write("assets/ega/22-brick.png", &edited)
        .godmom("extract --out assets")
        .fails(2, &["22-brick.png"]);
    assert!(sandbox.read("assets/ega/22-brick.png") == edited);
}

fn a_report_goes_elsewhere_if_its_folder_has_edits() {
    let sandbox = Sandbox::new();
    sandbox.write("out/difference.keys", "mine");
    sandbox
        .write("more.toml", "format = 1\nextends = 'demo'\n[state]\nextra = { at = 'lives', type = 'u8' }");
    let result = sandbox.godmom("demo --headless --json --profile more.toml --out out").exits(1).json();
    assert!(sandbox.path(result["report"]["script"].as_str().unwrap()).is_file());
    assert_eq!(sandbox.read("out/difference.keys"), b"mine");
}

/// Starts `godmom`, waits until the file `ready` exists, and sends the signal.
#[cfg(unix)]
fn signalled(sandbox: &Sandbox, args: &str, ready: &str, signal: &str) -> std::process::Output {
    let mut command = sandbox.command(args.split(' '));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _kept_open = child.stdin.take();
    while !sandbox.path(ready).exists() {
        assert!(child.try_wait().unwrap().is_none(), "{:?}", Ran::from(child.wait_with_output().unwrap()));
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let kill = format!("kill -{signal} {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    child.wait_with_output().unwrap()
}

#[cfg(unix)]
fn a_signal_finishes_every_file() {
    use std::os::unix::process::ExitStatusExt;

    use crate::drive::{Ending, saver};
    for (signal, number, ending) in [("TERM", 15, Ending::Hangs), ("HUP", 1, Ending::Reads)] {
        let sandbox = Sandbox::new();
        sandbox.write("SAVER.COM", saver(ending).unwrap());
        let outputs = "--record t --wav a.wav --screenshot a.png --save-state s";
        let output =
            signalled(&sandbox, &format!("run SAVER.COM --headless {outputs} -- OPEN.DAT"), "READY", signal);
        assert_eq!(output.status.signal(), Some(number), "{:?}", Ran::from(output));
        assert_eq!(sandbox.read("OPEN.DAT").len(), 2000);
        let samples = hound::WavReader::open(sandbox.path("a.wav")).unwrap().len() as usize;
        assert!(samples > 0 && sandbox.read("a.wav").len() == 44 + 2 * samples);
        sandbox.png_size("a.png");
        assert_eq!(sandbox.godmom("replay t SAVER.COM --json").exits(0).json()["cut"], false);
        sandbox.godmom("run SAVER.COM --headless --seconds 0.1 --load-state s").exits(0);
    }
}

#[cfg(unix)]
fn an_interrupted_comparison_is_trouble() {
    let sandbox = Sandbox::new();
    sandbox.write("long.keys", "steps 1000000000");
    let ran =
        Ran::from(signalled(&sandbox, "demo --headless --json --script long.keys --record t", "t", "TERM"));
    let result = ran.exits(2).json();
    assert!(result["complete"] == false && result["steps"].as_u64() > Some(0), "{result}");
    assert_eq!(sandbox.godmom("replay t --json").exits(0).json()["steps"], result["steps"]);
}
