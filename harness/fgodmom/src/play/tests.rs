//! Tests of live play, on the game's own assets and on levels of one row.

use bgi::Driver;
use game::level_file::LevelSet;
use game::{Level, Object, Options};
use godmom_core::controls::Controls;
use godmom_core::player::Player;
use proptest::prelude::*;

use super::*;
use crate::saves;

const FRAME: Duration = Duration::from_micros(16_667);
/// Rows of a level: F is the fairy, K the key, o a penny, D the door, # a brick, H a ladder and C a crab.
const WALK: &str = "FKooooooo.D";
const OPEN: &str = "H........F";
const DEADLY: &str = "F.....C";
/// She must scan the ladder, turn bricks into ladders, and get through each in time.
const BRICKS: &str = "H.F.#Kooo#oooo#.D";

fn assets() -> Arc<Assets> {
    static ASSETS: std::sync::LazyLock<Arc<Assets>> = std::sync::LazyLock::new(|| Arc::new(Assets::own()));
    ASSETS.clone()
}

fn setup(rows: &[&str], options: &str) -> GameSetup {
    let level = |row: &&str| {
        let mut level = Level::empty();
        let objects = [
            Object::FAIRY,
            Object::KEY,
            Object::PENNY,
            Object::DOOR,
            Object::BRICK,
            Object::LADDER,
            Object::CRAB,
        ];
        for (column, letter) in row.chars().enumerate() {
            level.set_tile(
                column,
                Level::ROWS - 1,
                "FKoD#HC".find(letter).map_or(Object::EMPTY, |it| objects[it]),
            );
        }
        level
    };
    let mut setup = GameSetup::new(Driver::Ega, [0; 2048]);
    setup.levels = Some(LevelSet::from_iter(rows.iter().map(level)).levels().to_vec());
    setup.texts = Some(Vec::new());
    (setup.level, setup.seed, setup.options) = (Some(1), 7, Options::from_line(options, true).unwrap());
    setup
}

/// A front end.
struct Seat {
    game: StandaloneGame<()>,
    player: Player,
    controls: Controls,
}

impl Seat {
    fn new(rows: &[&str], options: &str) -> Seat {
        Seat::with(setup(rows, options))
    }

    fn with(setup: GameSetup) -> Seat {
        let mut seat = Seat::of(StandaloneGame::start(assets(), setup, None).unwrap());
        seat.pass(0.3);
        seat
    }

    fn of(game: StandaloneGame<()>) -> Seat {
        Seat {
            player: Player::new(&game, None, None).with_rewind(),
            game,
            controls: Controls::new(key_map()),
        }
    }

    fn pass(&mut self, seconds: f64) {
        (0..(seconds * 60.0).round() as u32)
            .for_each(|_| _ = self.player.tick(&mut self.game, FRAME).unwrap());
    }

    fn change(&mut self, source: &str, pressed: bool) {
        self.controls.set_typing(self.game.typing());
        if let Some(event) = self.controls.change(source, pressed) {
            self.player.control(&mut self.game, event).unwrap();
        }
    }

    fn hold(&mut self, source: &str, seconds: f64) {
        self.change(source, true);
        self.pass(seconds);
        self.change(source, false);
    }

    /// Taps each key in no time at all, and waits a little after each.
    fn tap(&mut self, sources: &str) {
        for source in sources.split(' ') {
            self.hold(source, 0.0);
            self.pass(0.4);
        }
    }

    fn x(&self) -> i32 {
        self.game.game().world().fairy.body.at.x
    }

    fn phase(&self) -> Phase {
        self.game.status().phase
    }

    fn resumed(&self) -> Seat {
        let record = GameRecord::read(&self.game.record("own").unwrap()).unwrap();
        assert_eq!(record.assets(), "own");
        Seat::of(record.resume(assets()).unwrap())
    }

    #[track_caller]
    fn assert_same(&self, other: &StandaloneGame<()>) {
        assert_eq!((self.game.now(), self.game.game().world()), (other.now(), other.game().world()));
        assert_eq!(self.game.status(), other.status());
        assert!(self.game.picture() == other.picture());
    }

    /// Lets "Show me" play until it stops.
    fn show(&mut self) {
        let position = serde_json::to_string(&self.game.position().unwrap()).unwrap();
        let position: Position = serde_json::from_str(&position).unwrap();
        self.game.show(position.solve(3_000_000, |_| {}).unwrap()).unwrap();
        while self.game.status().showing {
            self.pass(0.02);
        }
    }
}

/// Presses and releases of keys, each with the number of frames that follow it.
fn play(sources: &'static [&'static str]) -> impl Strategy<Value = Vec<(&'static str, bool, u32)>> {
    prop::collection::vec((prop::sample::select(sources), any::<bool>(), 0..25u32), 1..60)
}

fn played(mut seat: Seat, play: &[(&str, bool, u32)]) -> Seat {
    for &(source, pressed, frames) in play {
        seat.change(source, pressed);
        seat.pass(f64::from(frames) / 60.0);
    }
    seat
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default()
    })]

    /// The taps may come during a spell, in which the game reads no keys, and several may fall in one step.
    #[test]
    fn every_tap_moves_her(bursts in prop::collection::vec((any::<bool>(), 1..=2, 0..7u32), 1..6)) {
        let mut seat = Seat::new(&[OPEN], "");
        seat.tap("ArrowRight ArrowRight");
        for (casts, taps, delay) in bursts {
            let before = seat.x();
            seat.pass(f64::from(delay) / 60.0);
            if casts {
                seat.hold("Space", 0.0);
                seat.pass(f64::from(delay) / 30.0);
            }
            (0..taps).for_each(|_| seat.hold("ArrowRight", 0.0));
            seat.pass(0.7);
            prop_assert_eq!(seat.x(), before + taps);
        }
    }

    #[test]
    fn a_stored_game_resumes_at_the_very_step(
        play in play(&["ArrowLeft", "ArrowRight", "Space", "KeyZ", "Escape", "KeyS", "Digit2", "KeyP", "Backspace"]),
    ) {
        let seat = played(Seat::new(&["H..F.#Ko.....C", WALK], "SLOCRAB CF:3"), &play);
        let mut resumed = seat.resumed();
        seat.assert_same(&resumed.game);
        prop_assert!(resumed.game.take_saved().is_none() && resumed.game.take_sound().is_empty());
        prop_assert_eq!(&seat.game.state.save_file, &resumed.game.state.save_file);
        resumed.tap("ArrowRight");
        resumed.assert_same(&resumed.resumed().game);
    }

    #[test]
    fn live_play_can_be_written_as_a_script(
        play in play(&["ArrowLeft", "ArrowRight", "ArrowUp", "Space", "KeyZ", "KeyP", "F7", "Backspace"]),
    ) {
        let rows = ["H..F.#Ko.....C", WALK];
        let mut seat = played(Seat::new(&rows, ""), &play);
        seat.controls.release_all().into_iter().for_each(|event| seat.player.control(&mut seat.game, event).unwrap());
        seat.tap("Enter Enter");
        let script = Script::parse("", &seat.game.script().unwrap().to_string()).unwrap();
        let mut again = StandaloneGame::start(assets(), setup(&rows, ""), script.seed).unwrap();
        again.start_stepping();
        Player::new(&again, Some(script), None).tick(&mut again, Duration::from_secs(999)).unwrap();
        prop_assert_eq!(again.status().steps, seat.game.status().steps);
        prop_assert_eq!(again.status().lives, seat.game.status().lives);
    }
}

#[test]
fn the_status_follows_the_game_from_its_title_to_its_end() {
    let mut setup = setup(&[WALK, WALK], "");
    setup.level = None;
    let mut seat = Seat::with(setup);
    assert_eq!(seat.phase(), Phase::Title);
    assert!(seat.game.position().is_err() && seat.game.script().is_err());
    for (source, phase) in [
        ("Space", Phase::Menu),
        ("Enter", Phase::LevelOpens),
        ("Enter", Phase::Playing),
        ("KeyS", Phase::AsksSaveSlot),
        ("Digit1", Phase::Playing),
        ("KeyQ", Phase::AsksToQuit),
        ("KeyN", Phase::Playing),
        ("F2", Phase::Page),
        ("Escape", Phase::Paused),
    ] {
        seat.tap(source);
        assert_eq!(seat.phase(), phase, "after {source}");
    }
    seat.hold("ArrowRight", 1.0);
    let status = seat.game.status();
    assert!(status.key && status.pennies > 0 && status.level_steps == status.steps);
    seat.hold("ArrowRight", 5.0);
    let status = seat.game.status();
    assert_eq!((status.level, status.level_steps, status.lives, status.finished), (2, 0, 21, vec![1]));
    seat.pass(0.1);
    seat.hold("ArrowRight", 6.0);
    let status = seat.game.status();
    assert_eq!(
        (status.phase, status.won, status.over, status.finished),
        (Phase::Ending, true, true, vec![1, 2])
    );
}

#[test]
fn rewinding_undoes_a_death_and_a_finished_level() {
    let mut seat = Seat::new(&[WALK, DEADLY], "");
    seat.hold("ArrowRight", 2.0);
    let (early, x) = (seat.game.status(), seat.x());
    seat.hold("ArrowRight", 4.0);
    seat.pass(300.0);
    seat.hold("ArrowRight", 5.0);
    assert_eq!((seat.game.status().level, seat.game.status().lives), (2, 20));

    seat.change("Backspace", true);
    while seat.game.status().steps > early.steps {
        let before = seat.game.status().steps;
        seat.pass(1.0 / 60.0);
        assert!(before - seat.game.status().steps <= 1 && seat.game.take_sound().is_empty());
    }
    seat.change("Backspace", false);
    assert_eq!(seat.game.status(), early);
    // The arrow was held at that time, but is not now.
    seat.pass(1.0);
    assert_eq!(seat.x(), x);
}

#[test]
fn rewinding_keeps_a_saved_game() {
    let mut seat = Seat::new(&[WALK, OPEN], "");
    seat.hold("ArrowRight", 6.0);
    seat.tap("Enter KeyS Digit3");
    let saved = seat.game.take_saved().unwrap();
    let slots = saves::describe(&saved.after, &assets()).unwrap();
    assert_eq!((saved.before, slots[2].level, slots[2].lives, slots[1].used), (None, 2, 21, false));

    seat.hold("Backspace", 30.0);
    assert!(seat.game.state.at.is_some(), "the first screen is drawn");
    assert_eq!((seat.game.status().steps, seat.game.take_saved()), (0, None));
    seat.tap("Enter KeyS Digit4");
    assert_eq!(seat.game.take_saved().unwrap().before, Some(saved.after));
    seat.tap("KeyR Digit3 Enter");
    assert_eq!(seat.game.status().level, 2);
}

#[test]
fn no_moment_that_is_rewound_to_saves_again() {
    let mut seat = Seat::new(&[OPEN], "");
    seat.tap("Enter KeyS");
    seat.hold("Digit1", 0.3);
    seat.pass(0.3);
    assert!(seat.game.take_saved().is_some());
    seat.change("Backspace", true);
    for _ in 0..60 {
        seat.pass(1.0 / 60.0);
        let mut released = seat.resumed();
        released.pass(0.2);
        assert_eq!(released.game.take_saved(), None);
    }
    assert_eq!(seat.game.status().steps, 0);
}

#[test]
fn a_slot_lists_no_blank_level_as_finished() {
    let mut setup = GameSetup::new(Driver::Ega, [0; 2048]);
    setup.level = Some(1);
    let mut seat = Seat::with(setup);
    seat.tap("Enter KeyS Digit1");
    let slots = saves::describe(&seat.game.take_saved().unwrap().after, &assets()).unwrap();
    assert!(slots[0].used && slots[0].finished.is_empty());
}

#[test]
fn a_newer_file_of_saved_games_is_the_one_restored_from() {
    let mut other = Seat::new(&[WALK, OPEN], "");
    other.hold("ArrowRight", 6.0);
    other.tap("Enter KeyS Digit9");
    let file = other.game.take_saved().unwrap().after;
    let mut seat = Seat::new(&[WALK, OPEN], "");
    seat.game.set_save_file(&file);
    seat.tap("Enter KeyR Digit9 Enter");
    assert_eq!(seat.resumed().game.status().level, 2);

    let refusal = |file: &[u8]| saves::describe(file, &assets()).unwrap_err().to_string();
    assert!(refusal(&file[..89]).contains("89 bytes"));
    assert!(refusal(&file.iter().map(|byte| !byte).collect::<Vec<_>>()).contains("slot 1"));
}

#[test]
fn a_damaged_record_is_refused() {
    let mut seat = Seat::new(&[WALK], "");
    seat.hold("ArrowRight", 1.0);
    let file = seat.game.record("own").unwrap();
    let refusal = |file: &[u8]| GameRecord::read(file).unwrap_err().to_string();
    let mut flipped = file.clone();
    flipped[40] ^= 1;
    assert!(refusal(&flipped).contains("damaged"));
    assert!(refusal(&file[..file.len() / 2]).contains("cut off"));
    assert_eq!(refusal(b"MZ"), "this is not a godmom game in progress");
}

#[test]
fn show_me_wins_from_the_middle_of_a_transformation_at_every_pace() {
    for options in ["", "SLO", "FST", "MAX", "LT LA", "FZAP IMMORT"] {
        let mut seat = Seat::new(&[BRICKS], options);
        seat.tap("ArrowLeft ArrowLeft KeyZ ArrowRight ArrowRight Space");
        seat.pass(1.0);
        assert_eq!(seat.game.game().world().queue.len(), usize::from(!options.contains("FZAP")), "{options}");
        seat.show();
        seat.pass(1.0);
        let status = seat.game.status();
        assert!(status.won && status.was_shown && status.lives == 20, "{options}");
        seat.assert_same(&seat.resumed().game);
    }
}

#[test]
fn show_me_begins_at_a_pause_or_menu_and_stops_at_a_key() {
    for opening in ["", "Enter Escape", "Enter KeyP"] {
        let mut seat = Seat::new(&[WALK], "");
        opening.split_terminator(' ').for_each(|source| seat.tap(source));
        let plan = seat.game.position().unwrap().solve(100_000, |_| {}).unwrap();
        seat.game.show(plan.clone()).unwrap();
        seat.pass(1.0);
        seat.tap("ShiftLeft");
        let x = seat.x();
        seat.pass(1.0);
        assert!(x > 4 && seat.x() == x && !seat.game.status().showing, "{opening}");
        seat.hold("ArrowLeft", 0.5);
        assert!(seat.game.show(Plan(plan.0[20..].to_vec())).is_err());
    }
}

#[test]
fn show_me_says_when_it_finds_no_way() {
    let error = Seat::new(&[OPEN], "").game.position().unwrap().solve(60_000, |_| {}).unwrap_err();
    assert_eq!(error.to_string(), "no way through was found from here");
}

/// The sample has every kind of event. It must never be made again: users have files like it.
#[test]
fn a_game_that_was_stored_in_format_1_still_resumes() {
    let file =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples/format-1.game")).unwrap();
    let status = GameRecord::read(&file).unwrap().resume(assets()).unwrap().status();
    assert_eq!((status.level, status.lives, status.finished, status.was_shown), (2, 21, vec![1], true));
}

#[test]
fn show_me_wins_the_first_teaching_level_on_either_adapter() {
    for driver in [Driver::Ega, Driver::Cga] {
        let mut setup = GameSetup::new(driver, [0; 2048]);
        setup.level = Some(1);
        let mut seat = Seat::with(setup);
        seat.show();
        seat.pass(1.0);
        assert_eq!(seat.resumed().game.status().finished, [1]);
    }
}
