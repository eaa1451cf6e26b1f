//! Levels of one's own: how they are given, converted, played and solved.

use libtest_mimic::Trial;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Sandbox, game, project_file};
use crate::whole_game::script;
use crate::workshop::grid;

/// Finished by 33 steps to the right.
const WALK: &str = "FKoooooooD.........";

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        the_first_releases_text_and_codes_read_as_they_did,
        a_code_a_link_or_a_wrapped_code_stands_for_a_file,
        into_changes_only_its_level,
        converting_keeps_notes_or_says_that_it_cannot,
        the_manuals_level_is_won_whatever_the_seed,
        a_seed_that_may_be_lost_is_named,
    ];
    trials.extend(crate::trials![if game().is_some();
        the_first_releases_solution_still_finishes_its_level,
        every_command_takes_a_code,
        winning_the_last_level_ends_the_game,
        the_hint_is_the_makers_or_none,
        an_edited_asset_is_used_or_named,
    ]);
    trials
}

fn walk() -> String {
    format!("{}{WALK}\n", "...................\n".repeat(8))
}

fn code_of(text: &str) -> String {
    Sandbox::new()
        .write("a.txt", text)
        .godmom("level convert a.txt --to code")
        .exits(0)
        .stdout
        .trim()
        .to_owned()
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(project_file(&format!("tests/samples/{name}"))).unwrap()
}

fn the_first_releases_text_and_codes_read_as_they_did() {
    for name in ["levels-1-typed.txt", "levels-1.txt", "levels-1.code"] {
        let sandbox = Sandbox::new();
        sandbox.write(name, sample(name)).godmom(&format!("level convert {name} a.dat")).exits(0);
        let hash = format!("{:x}", Sha256::digest(sandbox.read("a.dat")));
        assert_eq!(hash, "f494f4b208b915cac21c62887cca9f3a781e07881dc3ca4d07cd1d0cab1415d4", "{name}");
        for (form, written) in [("code", "levels-1.code"), ("txt", "levels-1.txt")] {
            let text = sandbox.godmom(&format!("level convert a.dat --to {form}")).exits(0).stdout;
            assert_eq!(text.as_bytes(), sample(written));
        }
    }
}

fn the_first_releases_solution_still_finishes_its_level() {
    let sandbox = Sandbox::with_game();
    sandbox.write("a.txt", sample("levels-1-typed.txt")).write("a.keys", sample("levels-1.keys"));
    let outcome = sandbox.godmom("diff --headless --json --levels a.txt --script a.keys").exits(0).json();
    assert_eq!(outcome["finished"], json!([10]));
}

fn a_code_a_link_or_a_wrapped_code_stands_for_a_file() {
    let (sandbox, code) = (Sandbox::new(), code_of(&walk()));
    let expected = sandbox.write("a.txt", walk()).godmom("solve --polish 0 a.txt").exits(0).stdout;
    for given in
        [format!("https://host/#/level/{code}"), format!("{}\n{}", &code[..76], &code[76..]), code.clone()]
    {
        assert_eq!(sandbox.godmom(&format!("solve --polish 0 --levels '{given}'")).exits(0).stdout, expected);
        sandbox.godmom(&format!("level check '{given}'")).exits(0);
    }
    sandbox.godmom(&format!("level check {}", &code[..100])).fails(2, &["share code", "this one has 100"]);
}

fn every_command_takes_a_code() {
    let (sandbox, code) = (Sandbox::with_game(), code_of(&walk()));
    sandbox
        .write("a.keys", script("+Right 33:"))
        .write("poke.keys", "steps 1\npoke 283E:B074 16 16 16 16\nsteps 2");
    let outcome =
        sandbox.godmom(&format!("diff --headless --json --script a.keys --levels {code}")).exits(0).json();
    assert_eq!(outcome["finished"], json!([1]));
    for command in [
        "run --headless --script a.keys",
        "play --headless --script a.keys",
        "fuzz --level 1 --steps 50",
        "debug --do quit",
    ] {
        sandbox.godmom(&format!("{command} --levels {code}")).exits(0);
    }
    let differs = format!("diff --headless --json --script poke.keys --levels 'https://host/#/level/{code}'");
    let first = sandbox.godmom(&differs).exits(1).json();
    let repeat = shlex::split(first["report"]["repeat"].as_str().unwrap()).unwrap();
    assert_eq!(sandbox.command(&repeat[1..]).output().unwrap().status.code(), Some(1));
}

fn into_changes_only_its_level() {
    let sandbox = Sandbox::new();
    let text = format!(
        "\u{FEFF}; Zoë's\n## Level 1: Walk\n```\n{}```\n\nlevel 2 ; easy\nhint: Go\n{}",
        walk(),
        walk()
    );
    sandbox.write("all.md", &text).write("new.txt", walk().replace("D.", "DH"));
    sandbox.godmom("level convert new.txt all.md --into 2").exits(0);
    let (before, after) = text.rsplit_once("D.").unwrap();
    assert_eq!(String::from_utf8(sandbox.read("all.md")).unwrap(), format!("{before}DH{after}"));

    let latin = [b"; Zo\xEB\n", walk().as_bytes()].concat();
    sandbox.write("old.txt", &latin).godmom("level convert new.txt old.txt --into 1").fails(2, &["UTF-8"]);
    assert_eq!(sandbox.read("old.txt"), latin);

    let extra = [vec![7; 1244], vec![30; 8721]].concat();
    sandbox.write("a.fgm", &extra).godmom("level convert new.txt a.fgm --into 2").exits(0);
    assert_eq!(sandbox.read("a.fgm")[..1244 + 171], extra[..1244 + 171]);
}

fn converting_keeps_notes_or_says_that_it_cannot() {
    let (sandbox, notes) = (Sandbox::new(), "; new\nlevel 1: Walk\nauthor: Ann\nhint: Go\nending: Bye\n");
    sandbox.write("a.txt", format!("{notes}{}", walk()));
    let text = sandbox.godmom("level convert a.txt").exits(0);
    assert!(text.stdout.contains(notes) && text.stderr.is_empty(), "{text:?}");
    for out in ["b.dat", "b.code"] {
        sandbox
            .godmom(&format!("level convert a.txt {out}"))
            .fails(0, &["title, author, hint, ending, comments"]);
    }
}

fn the_manuals_level_is_won_whatever_the_seed() {
    let sandbox = Sandbox::new();
    let ran = sandbox.write("a.txt", grid()).godmom("solve --levels a.txt --out a.keys --json").exits(0);
    let seeds = &ran.json()["seeds"][0];
    assert_eq!((&seeds["every_seed"], &seeds["share"]), (&json!(true), &json!(1.0)));
    assert!(ran.stderr.contains("steps tried") && ran.stderr.contains("whatever the seed"), "{ran:?}");
    assert!(ran.stderr.lines().count() < 10, "{ran:?}");
}

fn a_seed_that_may_be_lost_is_named() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.txt", grid())
        .godmom("solve a.txt --budget 200k")
        .fails(1, &["gave up", "one with --seed 3"]);
}

/// The last frame of `play`.
fn frame(sandbox: &Sandbox, levels: &str, words: &str) -> Vec<u8> {
    sandbox.write("a.txt", levels).write("a.keys", script(words));
    sandbox.godmom("play a.txt --headless --script a.keys --screenshot a.png").exits(0);
    sandbox.read("a.png")
}

fn winning_the_last_level_ends_the_game() {
    let sandbox = Sandbox::with_game();
    let two = format!("level 3: First\nending: On we go\n{}level 7\n{}", walk(), walk());
    // Once the game is over, so is the script, and it takes no picture.
    let win = script("+Right 33: -Right +Right 33: -Right");
    sandbox
        .write("a.txt", two)
        .write("a.keys", format!("{win}wait 2\nshot won.png\nwait 20\nshot later.png"));
    sandbox.godmom("play a.txt --headless --script a.keys").exits(0);
    assert!(sandbox.path("won.png").exists() && !sandbox.path("later.png").exists());

    let [plain, with_ending] =
        ["", "ending: Bye\n"].map(|it| frame(&sandbox, &format!("{it}{}", walk()), "+Right 33: -Right 2s"));
    assert!(plain != with_ending);
}

fn the_hint_is_the_makers_or_none() {
    let sandbox = Sandbox::with_game();
    let hint = |notes: &str| frame(&sandbox, &format!("{notes}\n{}", walk()), "1: Esc i");
    assert!(hint("") == hint("hint: This level has no hint.") && hint("") != hint("hint: Go right."));
    let pause = |notes: &str| frame(&sandbox, &format!("{notes}\n{}", walk()), "1s");
    assert!(pause("") != pause("title: Walk") && pause("") != pause("by Ann"));
}

fn an_edited_asset_is_used_or_named() {
    let sandbox = Sandbox::with_game();
    sandbox.godmom("extract --out out").exits(0);
    let play = || {
        let ran =
            sandbox.godmom("play --headless --level 1 --seconds 1 --assets out --screenshot a.png").exits(0);
        (sandbox.read("a.png"), ran.stderr)
    };
    let (plain, messages) = play();
    assert_eq!(messages, "");

    let iron = sandbox.read("out/ega/24-iron-wall.png");
    let unused =
        ["22-brick.png", "ega/brick.png", "ega/27-ladder.bmp", "atlas.png", "tunes/dance.wav", "levels.txt"];
    for name in unused.iter().chain(&["ega/22-brick.PNG", ".DS_Store"]) {
        sandbox.write(&format!("out/{name}"), &iron);
    }
    let (edited, messages) = play();
    assert!(edited != plain);
    assert!(unused.iter().all(|name| messages.contains(&format!("out/{name} is not used"))), "{messages}");
    assert_eq!(messages.lines().count(), unused.len(), "{messages}");
}
