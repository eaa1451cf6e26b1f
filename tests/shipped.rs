//! Games as they are shipped: batch files, folders and ZIPs, and the dates of their files.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::time::{Duration, UNIX_EPOCH};

use libtest_mimic::Trial;

use crate::support::{Ran, Sandbox, project_file};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        a_folder_runs_what_is_clear_and_lists_what_is_not,
        a_zip_keeps_its_saved_games_and_stays_as_it_is,
        a_batch_file_is_replayed_resumed_and_debugged,
        the_map_of_a_batch_file_is_that_of_its_game,
        a_trace_holds_only_the_dates_that_its_run_saw,
        a_script_can_press_the_extended_keys,
    ]
}

fn exits_with(code: u8) -> Vec<u8> {
    vec![0xB8, code, 0x4C, 0xCD, 0x21]
}

/// Its files are dated 4 May 1991, 13:37.
fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let date = zip::DateTime::from_date_and_time(1991, 5, 4, 13, 37, 0).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default().last_modified_time(date)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn a_folder_runs_what_is_clear_and_lists_what_is_not() {
    let sandbox = Sandbox::new();
    sandbox
        .write("game/setup.com", exits_with(1))
        .write("game/Caves.com", exits_with(2))
        .write("none/a.txt", "");
    sandbox.godmom("run game --headless").exits(2);
    sandbox.write("game/go.bat", "setup");
    sandbox
        .godmom("run game --headless")
        .fails(125, &["Caves.com, go.bat, setup.com", "Name one, as in game"]);
    sandbox.godmom("run game/go.bat --headless").exits(1);
    sandbox.godmom("run game/go.bat --headless --dir none").fails(125, &["go.bat", "must be on drive C:"]);
    sandbox.godmom("run none --headless").fails(125, &["none", "no .COM, .EXE or .BAT"]);
}

fn a_zip_keeps_its_saved_games_and_stays_as_it_is() {
    let batch = b"@echo off\necho x>>saved\ntype saved\ndir end.com\nend";
    let zip =
        zip_of(&[("My Game/go.bat", batch), ("My Game/end.com", &exits_with(7)), ("../My Game/../up", b"")]);
    let sandbox = Sandbox::new();
    sandbox.write("a.zip", &zip).write("moved/b.ZIP", &zip).write("cut.zip", &zip[..50]);
    let unclear = sandbox.godmom("run a.zip --headless").exits(125).stderr;
    assert!(unclear.contains("is unpacked to") && unclear.contains("END.COM, GO.BAT"), "{unclear}");
    let first = sandbox.godmom("run a.zip/go.bat --headless --record a.trace").exits(7).stdout;
    assert!(
        first.starts_with("x\r\n\r\n") && first.contains("END      COM        5  1991-05-04  13:37"),
        "{first}"
    );
    let second = sandbox.godmom("run 'moved/b.ZIP/My Game/go.bat' --headless").exits(7).stdout;
    assert!(second.starts_with("x\r\nx\r\n"), "{second}");
    sandbox.godmom("replay a.trace a.zip --headless").exits(0);
    assert_eq!(sandbox.read("a.zip"), zip);
    sandbox.godmom("run a.zip/gone.exe --headless").fails(125, &["a.zip", "no GONE.EXE"]);
    sandbox.godmom("run cut.zip --headless").fails(125, &["cut.zip", "damaged or cut off"]);
}

fn a_batch_file_is_replayed_resumed_and_debugged() {
    let sandbox = Sandbox::new();
    sandbox.write("c/go.bat", "pause\nbin\\end").write("c/bin/end.com", exits_with(7));
    sandbox.write("wait.keys", "wait 0.2").write("key.keys", "wait 0.2\nkey a\nwait 1");
    sandbox.godmom("run c --headless --script key.keys --record a.trace").exits(7);
    sandbox.godmom("replay a.trace c --headless").exits(0);
    sandbox.godmom("run c --headless --script wait.keys --save-state a.state").exits(0);
    sandbox.godmom("run c --headless --script key.keys --load-state a.state").exits(7);
    sandbox.godmom("map c --trace a.trace --out map").fails(2, &["ran no program for long enough"]);
    sandbox
        .write("commands", "continue")
        .godmom("debug c --trace a.trace --headless --commands commands")
        .exits(0);
    sandbox.write("c/go.bat", "rem").godmom("replay a.trace c --headless").fails(2, &["GO.BAT", "not in it"]);
}

fn the_map_of_a_batch_file_is_that_of_its_game() {
    let sandbox = Sandbox::new();
    let game = fs::read(project_file("examples/catch/CATCH.EXE")).unwrap();
    sandbox.write("c/go.bat", "setup\npause\ncd bin\ncatch").write("c/setup.com", exits_with(0));
    sandbox.write("c/bin/catch.exe", game).write("go.keys", "wait 9\nkey a\nwait 5");
    let ran = sandbox.godmom("map c/go.bat --script go.keys --out batch").exits(0);
    assert!(ran.stdout.contains("CATCH.EXE ran the longest"), "{}", ran.stdout);
    sandbox.godmom("map c/bin/catch.exe --headless --seconds 5 --out alone").exits(0);
    let [batch, alone] = ["batch", "alone"].map(|folder| {
        let text = String::from_utf8(sandbox.read(&format!("{folder}/profile.toml"))).unwrap();
        let profile: toml::Table = text.parse().unwrap();
        ["sha256", "step", "symbols"].map(|key| profile[key].clone())
    });
    assert_eq!(batch, alone);
}

fn a_trace_holds_only_the_dates_that_its_run_saw() {
    let sandbox = Sandbox::new();
    sandbox.write("c/type.bat", "@type a").write("c/dir.bat", "@dir a").write("c/a", "text");
    let run = |batch: &str, seconds: u64| {
        let file = File::options().write(true).open(sandbox.path("c/a")).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        fs::remove_file(sandbox.path("a.trace")).ok();
        let mut command = sandbox.command(["run", batch, "--headless", "--record", "a.trace"]);
        (Ran::from(command.env("TZ", "UTC").output().unwrap()).exits(0).stdout, sandbox.read("a.trace"))
    };
    assert_eq!(run("c/type.bat", 700_000_000), run("c/type.bat", 800_000_000));
    assert!(run("c/dir.bat", 1).0.contains("1980-01-01  00:00"));
    assert!(run("c/dir.bat", 700_000_000).0.contains("1992-03-07  20:26"));
    sandbox.write("c/a", "newer").godmom("replay a.trace c/dir.bat --headless").exits(0);
}

fn a_script_can_press_the_extended_keys() {
    let sandbox = Sandbox::new();
    // Reads a key with INT 16h 10h, and exits with its character.
    sandbox.write("A.COM", [0xB4, 0x10, 0xCD, 0x16, 0xB4, 0x4C, 0xCD, 0x21]);
    for (key, machine, code) in [("Left", 8086, 0), ("ExtLeft", 5150, 0), ("ExtLeft", 8086, 0xE0)] {
        sandbox.write("a.keys", format!("key {key}\nwait 1"));
        sandbox
            .godmom(&format!("run A.COM --headless --script a.keys --machine {machine} --record a.trace"))
            .exits(code);
        sandbox.godmom("replay a.trace A.COM --headless").exits(0);
    }
}
