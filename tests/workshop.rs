//! `level`, `daily`, `extract` and `play --assets`.

use libtest_mimic::Trial;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Sandbox, game, project_file};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        a_level_goes_through_every_form,
        into_keeps_the_other_levels,
        a_bad_level_is_named_and_overwrites_nothing,
        a_days_puzzle_is_the_same_everywhere,
        winning_the_daily_puzzle_gives_a_result_and_a_streak,
    ];
    trials.extend(crate::trials![if game().is_some();
        extract_writes_the_games_levels,
        assets_come_back_unchanged_unless_edited,
        a_week_of_puzzles_is_finished_on_the_original,
    ]);
    trials
}

/// The level in the manual.
pub fn grid() -> String {
    let manual = std::fs::read_to_string(project_file("docs/guide/levels.md")).unwrap();
    manual.split("```\n").find(|block| block.starts_with("level 1")).unwrap().to_owned()
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn a_level_goes_through_every_form() {
    let sandbox = Sandbox::new();
    let utf16 = format!("\u{FEFF}{}", grid().replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    sandbox.write("a.txt", utf16).godmom("level check a.txt").exits(0);
    for step in ["a.txt B.DAT", "B.DAT c.fgm", "c.fgm d.code", "d.code e.png"] {
        sandbox.godmom(&format!("level convert {step}")).exits(0);
    }
    assert_eq!([sandbox.read("B.DAT").len(), sandbox.read("c.fgm").len()], [8722, 9965]);
    let code = String::from_utf8(sandbox.read("d.code")).unwrap();
    assert!(sandbox.godmom(&format!("level convert {code}")).exits(0).stdout.ends_with(&grid()));
}

fn into_keeps_the_other_levels() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", grid()).godmom("level convert a.txt b.dat").exits(0);
    sandbox.godmom("level convert a.txt b.dat --into 7").exits(0);
    let both = format!("{}\n{}", grid(), grid().replace("level 1", "level 7"));
    assert!(sandbox.godmom("level convert b.dat").exits(0).stdout.ends_with(&both));
}

fn a_bad_level_is_named_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.txt", grid().replace('K', "."))
        .write("b.txt", grid().replace('+', "\0"))
        .write("c.dat", [30; 99]);
    assert_eq!(sandbox.godmom("level check a.txt").exits(1).stdout, "level 1: there is no key\n");
    sandbox.godmom("level convert b.txt c.dat").fails(2, &["b.txt: line 7", "row 6, column 5"]);
    sandbox.godmom("level convert c.dat").fails(2, &["c.dat", "99 bytes"]);
    sandbox.godmom("level convert a.txt d.doc").fails(2, &["d.doc", "--to"]);
}

fn a_days_puzzle_is_the_same_everywhere() {
    let sandbox = Sandbox::new();
    sandbox.godmom("daily --date 2026-12-25 --out out").exits(0);
    assert_eq!(&sha256(&sandbox.read("out/FGSCREEN.DAT"))[..16], "25c36e8df8add9a5");
    assert!(sandbox.read("out/solution.keys").starts_with(b"level 1\nseed "));
    assert_eq!(sandbox.png_size("out/level.png"), (608, 288));
    sandbox.godmom("level check out/FGSCREEN.DAT").exits(0);
    sandbox.godmom("daily --date 2026-02-30").exits(2);
}

fn extract_writes_the_games_levels() {
    let sandbox = Sandbox::with_game();
    sandbox.godmom("extract --out out").exits(0);
    let levels = sandbox.read("out/FGSCREEN.DAT");
    assert_eq!(sha256(&levels[1..]), "0e00cb20384226de9b03720a1baca3f76e8f08b0e7e6a97ffc02709db57d3b98");
    sandbox.godmom("level check out/levels.txt").exits(0);
    sandbox.godmom("level convert out/levels.txt again.dat").exits(0);
    assert_eq!(sandbox.read("again.dat"), levels);
    assert_eq!(
        [sandbox.png_size("out/ega/22-brick.png"), sandbox.png_size("out/cga/34-flash.png")],
        [(32, 32), (24, 24)]
    );
}

fn assets_come_back_unchanged_unless_edited() {
    let sandbox = Sandbox::with_game();
    sandbox
        .write("walk.keys", "down Right\nsteps 12")
        .write("dance.keys", "wait 2\nkey Space\n".repeat(2) + "wait 8");
    sandbox.godmom("extract --out out").exits(0);
    let play = |options: &str| {
        sandbox.godmom(&format!("play --headless --screenshot a.png --wav a.wav {options}")).exits(0);
        (sandbox.read("a.png"), sandbox.read("a.wav"))
    };
    let (walk, dance) = ("--script walk.keys", "--script dance.keys -- JIG");
    for options in [walk, "--video cga --script walk.keys", dance] {
        assert!(play(options) == play(&format!("--assets out {options}")), "{options}");
    }
    sandbox.write("out/ega/22-brick.png", sandbox.read("out/ega/24-iron-wall.png"));
    for sound in ["tunes/dance", "tunes/freeing", "effects/first-footstep", "effects/second-footstep"] {
        sandbox.write(&format!("out/{sound}.txt"), "1000 100");
    }
    let (plain, edited) = (play(walk), play(&format!("--assets out {walk}")));
    assert!(plain.0 != edited.0 && plain.1 != edited.1);
    assert!(play(dance).1 != play(&format!("--assets out {dance}")).1);
}

fn a_week_of_puzzles_is_finished_on_the_original() {
    let sandbox = Sandbox::with_game();
    for day in 1..=7 {
        sandbox.godmom(&format!("daily --date 2027-03-0{day} --out out")).exits(0);
        let diff = "diff --headless --json --levels out/FGSCREEN.DAT --script out/solution.keys";
        assert_eq!(sandbox.godmom(diff).exits(0).json()["finished"], json!([1]), "day {day}");
    }
}

fn winning_the_daily_puzzle_gives_a_result_and_a_streak() {
    let sandbox = Sandbox::new();
    let win = |date: &str| {
        sandbox.godmom(&format!("daily --date {date} --out out")).exits(0);
        sandbox.godmom(&format!("play --daily --date {date} --headless --script out/solution.keys"))
    };
    assert!(win("2027-01-01").exits(0).stdout.contains("Streak: 1 day."));
    let second = win("2027-01-02").exits(0).stdout;
    assert!(second.contains("godmom daily 2027-01-02, difficulty 6/7") && second.contains("Streak: 2 days."));
    assert_eq!(sandbox.godmom("play --daily --date 2027-01-03 --headless --seconds 5").exits(0).stdout, "");
}
