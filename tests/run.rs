//! `run` and `import`: exit codes, streams, sound, and files that are not what they should be.

use std::io::Write;

use libtest_mimic::Trial;

use crate::support::{Ran, Sandbox};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        the_exit_code_and_the_streams_are_the_programs,
        a_limit_ends_a_run_and_keeps_its_last_frame,
        the_wav_has_the_pitch_that_the_timer_was_given,
        what_cannot_run_is_named,
        import_takes_a_file_a_folder_or_a_zip,
        import_keeps_saves_and_refuses_other_programs,
    ]
}

/// `jmp $`
const IDLE: [u8; 2] = [0xEB, 0xFE];

fn the_exit_code_and_the_streams_are_the_programs() {
    // Reads up to 256 bytes of handle 0 to 0200, writes them to handle 1, and exits with their count.
    let copy = [
        0xB4, 0x3F, 0x31, 0xDB, 0xB9, 0x00, 0x01, 0xBA, 0x00, 0x02, 0xCD, 0x21, 0x91, 0xB4, 0x40, 0x43, 0xCD,
        0x21, 0xB4, 0x4C, 0xCD, 0x21,
    ];
    let (sandbox, text) = (Sandbox::new(), b"a\r\n\x1A\xFF\n");
    sandbox.write("copy.com", copy).write("in", text);
    let input = std::fs::File::open(sandbox.path("in")).unwrap();
    let output = sandbox.command(["run", "copy.com", "--headless"]).stdin(input).output().unwrap();
    assert_eq!(output.stdout, text);
    Ran::from(output).exits(6);
}

fn a_limit_ends_a_run_and_keeps_its_last_frame() {
    let sandbox = Sandbox::new();
    // INT 10h, mode 4.
    sandbox.write("A.COM", [&[0xB8, 0x04, 0x00, 0xCD, 0x10][..], &IDLE].concat());
    let result = sandbox
        .godmom("run A.COM --headless --seconds 1.5 --mhz 2 --screenshot a.png --json")
        .exits(0)
        .json();
    assert!((3_000_000..3_000_100).contains(&result["clocks"].as_u64().unwrap()), "{result}");
    assert_eq!(sandbox.png_size("a.png"), (320, 200));
}

fn the_wav_has_the_pitch_that_the_timer_was_given() {
    const DIVISOR: u16 = 2711;
    let out = |port, value| [0xB0, value, 0xE6, port];
    let [low, high] = DIVISOR.to_le_bytes();
    let sandbox = Sandbox::new();
    sandbox.write(
        "A.COM",
        [&[out(0x43, 0xB6), out(0x42, low), out(0x42, high), out(0x61, 3)].concat()[..], &IDLE].concat(),
    );
    sandbox.godmom("run A.COM --headless --seconds 2 --wav a.wav").exits(0);
    let samples: Vec<i16> =
        hound::WavReader::open(sandbox.path("a.wav")).unwrap().samples().flatten().collect();
    assert_eq!(samples.len(), 2 * 44_100);
    let rises: Vec<usize> =
        (44_100..samples.len()).filter(|at| samples[at - 1] < 0 && samples[*at] >= 0).collect();
    let hz = (rises.len() - 1) as f64 * 44_100.0 / (rises[rises.len() - 1] - rises[0]) as f64;
    // The next divisor would be 0.16 Hz away.
    assert!((hz - dos::PIT_HZ as f64 / f64::from(DIVISOR)).abs() < 0.02, "{hz}");
}

fn what_cannot_run_is_named() {
    let sandbox = Sandbox::new();
    sandbox
        .write("A.COM", IDLE)
        .write("EMPTY.EXE", "")
        .write("CUT.EXE", "MZ\0\0")
        .write("notes.txt", "hello");
    sandbox.write("a.keys", "\n\nsteps 1").write("a.font", [0; 100]);
    let cases: [(&str, &[&str]); 9] = [
        ("", &["godmom import"]),
        ("GONE.EXE", &["GONE.EXE", "No such file"]),
        ("EMPTY.EXE", &["EMPTY.EXE", "empty"]),
        ("CUT.EXE", &["CUT.EXE", "header"]),
        ("notes.txt", &["notes.txt"]),
        ("A.COM --script a.keys", &["a.keys: line 3", "needs a profile"]),
        ("A.COM --font a.font", &["a.font", "2048 bytes"]),
        ("A.COM --level 2", &["A.COM", "no profile"]),
        ("A.COM --seconds 0 --screenshot no/a.png", &["no/a.png", "cannot write"]),
    ];
    for (args, parts) in cases {
        sandbox.godmom(&format!("run --headless {args}")).fails(125, parts);
    }
    sandbox.godmom("run A.COM").fails(125, &["cannot open a window", "--headless"]);
    sandbox.godmom("run A.COM --mhz 0").exits(125);
}

/// An MZ file that calls itself the game, and exits with `code`.
pub fn other_build(code: u8) -> Vec<u8> {
    let body = [&[0xB8, code, 0x4C, 0xCD, 0x21][..], b"godmom"].concat();
    let header = [0x5A4D, 32 + body.len() as u16, 1, 0, 2, 0x10, 0xFFFF, 0, 0x100, 0, 0, 0, 0x1C, 0, 0, 0];
    header.into_iter().flat_map(u16::to_le_bytes).chain(body).collect()
}

fn import_takes_a_file_a_folder_or_a_zip() {
    let sandbox = Sandbox::new();
    sandbox.write("game.exe", other_build(1)).write("folder/inner/Fgodmom.exe", other_build(2));
    let mut zip = zip::ZipWriter::new(std::fs::File::create(sandbox.path("game.ZIP")).unwrap());
    zip.start_file("games/fgodmom.exe", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&other_build(3)).unwrap();
    zip.finish().unwrap();
    for (source, code) in ["game.exe", "folder", "game.ZIP"].into_iter().zip(1..) {
        assert!(sandbox.godmom(&format!("import {source}")).exits(0).stderr.contains("no profile"));
        sandbox.godmom("run --headless").exits(code);
    }
    sandbox.godmom("diff --headless --seconds 1").fails(2, &["no profile"]);
}

fn import_keeps_saves_and_refuses_other_programs() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a/FGODMOM.EXE", other_build(1))
        .write("a/savegame.dat", "first")
        .godmom("import a")
        .exits(0);
    sandbox.write("a/savegame.dat", "second").godmom("import a").exits(0);
    assert_eq!(sandbox.read("godmom/SAVEGAME.DAT"), b"first");

    let mut foreign = other_build(2);
    *foreign.last_mut().unwrap() = b'!';
    sandbox.write("b.exe", foreign).write("c.zip", "PK").write("d/readme", "");
    sandbox.godmom("import b.exe").fails(2, &["b.exe", "not F.Godmom"]);
    sandbox.godmom("import c.zip").fails(2, &["c.zip"]);
    sandbox.godmom("import d").fails(2, &["no FGODMOM.EXE"]);
    sandbox.godmom("run --headless").exits(1);
}
