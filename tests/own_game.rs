//! `play` and `extract` with the game's own pictures, sounds and levels, which need no copy of F.Godmom.

use std::fs;

use game::{Assets, SavedProgress};
use libtest_mimic::Trial;

use crate::support::{Sandbox, game, project_file};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials!(
        the_twelve_levels_are_played_and_saved_in_a_folder_of_their_own,
        saved_games_never_replace_the_originals,
        level_files_share_codes_and_both_adapters_work,
        a_copy_that_is_named_and_wrong_is_an_error,
        extracted_pictures_can_be_edited_and_played,
    );
    trials.extend(crate::trials!(if game().is_some(); the_flag_chooses_it_when_the_game_is_there));
    trials
}

const SAVE: &str = "steps 1\ndown s\nsteps 1\nup s\nsteps 1\n";

fn the_twelve_levels_are_played_and_saved_in_a_folder_of_their_own() {
    let sandbox = Sandbox::new();
    sandbox.write("a.keys", fs::read(project_file("game/assets/teaching.keys")).unwrap());
    sandbox.godmom("play --headless --script a.keys -- AS SAVE:1").exits(0);
    // The game is saved after each level but the last.
    let saved = SavedProgress::read_all(&Assets::own(), &sandbox.read("godmom/own/SAVEGAME.DAT"))[0];
    assert_eq!((saved.level, saved.finished & 0xFFF), (11, 0x7FF));
    assert!(!sandbox.path("godmom/SAVEGAME.DAT").exists());
}

fn saved_games_never_replace_the_originals() {
    let sandbox = Sandbox::new();
    sandbox.write("a.keys", SAVE).write("c/SAVEGAME.DAT", [7; 90]);
    sandbox.godmom("play --headless --script a.keys --level 3 --dir c -- SAVE:2").exits(0);
    assert_eq!(sandbox.read("c/SAVEGAME.DAT"), [7; 90]);
    assert_eq!(SavedProgress::read_all(&Assets::own(), &sandbox.read("c/SAVEGAME-own.DAT"))[1].level, 2);
}

fn level_files_share_codes_and_both_adapters_work() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "...................\n".repeat(8) + "F.ooooooo.K.......D\n");
    let code = sandbox.godmom("level convert a.txt --to code").exits(0).stdout;
    let frame = |what: &str| {
        sandbox.godmom(&format!("play {what} --headless --seconds 1 --screenshot a.png")).exits(0);
        sandbox.read("a.png")
    };
    assert!(frame("a.txt") == frame(code.trim()) && frame("a.txt") != frame("--level 1"));
    assert_eq!(sandbox.png_size("a.png"), (640, 350));
    frame("--video cga");
    assert_eq!(sandbox.png_size("a.png"), (320, 200));
}

fn a_copy_that_is_named_and_wrong_is_an_error() {
    let (sandbox, brief) = (Sandbox::new(), "--headless --seconds 1");
    sandbox.godmom(&format!("play gone.exe {brief}")).fails(2, &["gone.exe"]);
    sandbox.godmom(&format!("play gone.exe --own {brief}")).fails(2, &["gone.exe", "--own"]);
    sandbox.godmom(&format!("play --level 13 {brief}")).fails(2, &["no level 13", "1 to 12"]);
    let mut command = sandbox.command(format!("play {brief}").split(' '));
    crate::support::Ran::from(command.env("GODMOM_EXE", "gone.exe").output().unwrap())
        .fails(2, &["gone.exe"]);
}

fn extracted_pictures_can_be_edited_and_played() {
    let sandbox = Sandbox::new();
    sandbox.godmom("extract --own --out out").exits(0);
    assert!(String::from_utf8(sandbox.read("out/levels.txt")).unwrap().contains("Seven Pennies"));
    let frame = |assets: &str| {
        let options = "--own --level 1 --headless --seconds 1 --screenshot a.png";
        assert_eq!(sandbox.godmom(&format!("play {options} {assets}")).exits(0).stderr, "");
        sandbox.read("a.png")
    };
    assert!(frame("--assets out") == frame(""));
    sandbox.write("out/ega/22-brick.png", sandbox.read("out/ega/24-iron-wall.png"));
    assert!(frame("--assets out") != frame(""));
}

fn the_flag_chooses_it_when_the_game_is_there() {
    let frame = |sandbox: Sandbox, flag: &str| {
        sandbox.godmom(&format!("play {flag} --headless --seconds 1 --screenshot a.png")).exits(0);
        sandbox.read("a.png")
    };
    let own = frame(Sandbox::new(), "");
    assert!(frame(Sandbox::with_game(), "--own") == own && frame(Sandbox::with_game(), "") != own);
}
