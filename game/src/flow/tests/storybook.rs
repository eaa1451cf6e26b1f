//! Tests of the whole game on its own assets.

use super::*;
use crate::keyboard::{LEFT, UP};
use crate::level_file::LevelSet;
use crate::rules::{HALL_OF_DOORS, Keys};
use crate::{Frame, SavedProgress};

fn own(driver: Driver, level: Option<u8>, options: &str) -> Player {
    let (assets, mut setup) = (Arc::new(Assets::own()), GameSetup::new(driver, [0x3C; 2048]));
    (setup.level, setup.options) = (level, Options::parse(options.as_bytes(), &assets).unwrap());
    Player::of(Game::new(assets, setup).unwrap())
}

/// The keys that are held in each step of the script that finishes the teaching levels.
fn teaching_keys() -> Vec<Keys> {
    let code = |name| match name {
        "Left" => LEFT,
        "Right" => RIGHT,
        "Up" => UP,
        "Down" => DOWN,
        "Space" => SPACE,
        _ => letter(name.as_bytes()[0]),
    };
    let (mut held, mut steps) = (BTreeSet::new(), Vec::new());
    for line in include_str!("../../../assets/teaching.keys").lines() {
        match line.split_once(' ').unwrap() {
            ("down", name) => _ = held.insert(code(name)),
            ("up", name) => _ = held.remove(&code(name)),
            ("steps", count) => {
                steps.extend(vec![held.iter().copied().collect::<Keys>(); count.parse().unwrap()])
            }
            _ => {}
        }
    }
    steps
}

fn assert_frame_is_whole(game: &Game) {
    let Frame { width, height, pixels, palette } = game.frame();
    assert_eq!((width as i32, height as i32), game.setup.driver.size());
    assert!(
        pixels.len() == width * height && pixels.iter().all(|&colour| usize::from(colour) < palette.len())
    );
}

#[test]
fn the_teaching_levels_play_as_they_do_on_the_originals_screens_and_lead_to_the_ending() {
    let mut setup = GameSetup::new(Driver::Ega, [0; 2048]);
    (setup.levels, setup.level) = (Some(LevelSet::own().levels().to_vec()), Some(1));
    setup.texts = Some(Assets::own().level_texts().to_vec());
    let mut players = [own(Driver::Ega, Some(1), ""), Player::of(Game::new(assets(), setup).unwrap())];
    players.iter_mut().for_each(|player| player.game.reseed(1));
    let mut steps = teaching_keys().into_iter();
    while !players[0].game.is_over() {
        let [checkpoint, other] = players.each_mut().map(Player::next);
        assert_eq!((checkpoint, players[0].game.world()), (other, players[1].game.world()));
        let keys = match checkpoint {
            Checkpoint::StepBegins => steps.next().expect("the script ends before the game"),
            Checkpoint::Wait(Wait::Pause) => Keys::of(&[F6]),
            _ => Keys::NONE,
        };
        players.iter_mut().for_each(|player| player.game.hold_only(keys));
        if players[0].ticks.is_multiple_of(101) {
            assert_frame_is_whole(&players[0].game);
        }
    }
    let [mut player, _] = players;
    assert!(steps.next().is_none() && player.game.is_won() && player.game.finished_levels().eq(1..=12));

    player.answer(Wait::Farewell, SPACE);
    for &tune in Tune::ALL {
        player.answer(Wait::Caption, SPACE);
        (0..Assets::own().tune(tune).len()).for_each(|_| _ = player.reach(Checkpoint::Note));
        assert_frame_is_whole(&player.game);
    }
    player.key(SPACE, true);
    player.reach(Checkpoint::Exit);
}

impl Player {
    /// Moves down a list by this many lines, and chooses with Space.
    #[track_caller]
    fn choose(&mut self, wait: Wait, lines: usize) {
        (0..lines).for_each(|_| self.answer(wait, DOWN));
        self.answer(wait, SPACE);
    }

    #[track_caller]
    fn choose_in_level(&mut self, lines: usize) {
        self.answer(Wait::Pause, DOWN);
        self.tap(ESCAPE);
        self.choose(Wait::Menu, lines);
    }
}

#[test]
fn arrows_space_and_escape_reach_everything_and_a_reloaded_copy_shows_the_same() {
    for driver in [Driver::Cga, Driver::Ega] {
        let mut player = own(driver, None, "AW");
        player.copy = (driver == Driver::Cga).then(|| player.game.clone());
        player.answer(Wait::Title, ESCAPE);
        player.choose(Wait::Menu, 1);
        (0..5).for_each(|_| player.answer(Wait::Page, SPACE));
        player.choose(Wait::Menu, 1);
        [RIGHT, LEFT, ESCAPE].into_iter().for_each(|key| player.answer(Wait::Page, key));
        player.answer(Wait::Menu, ESCAPE);

        // The hint, and two lines further down the hall.
        player.choose_in_level(1);
        player.answer(Wait::Page, SPACE);
        player.choose(Wait::Menu, 2);
        player.reach(Checkpoint::StepBegins);
        assert_eq!(player.game.world.level, HALL_OF_DOORS);

        // Save in the third slot.
        player.tap(ESCAPE);
        player.choose(Wait::Menu, 5);
        player.choose(Wait::Question, 2);
        player.reach(Checkpoint::StepBegins);
        let saved = player.game.saved_games().map(|slot| slot.map(|SavedProgress { level, .. }| level));
        assert_eq!(saved[..4], [None, None, Some(HALL_OF_DOORS), None]);

        // Space on an empty slot restores nothing, and the list stays.
        player.choose_in_level(6);
        player.choose(Wait::Question, 1);
        player.answer(Wait::Question, UP);
        player.game.world.fairy.lives = 3;
        player.copy.iter_mut().for_each(|copy| copy.world.fairy.lives = 3);
        player.answer(Wait::Question, SPACE);
        player.reach(Checkpoint::StepBegins);
        assert_eq!(player.game.world.fairy.lives, 20);

        // The menu's last line quits, but only after a yes.
        for answer in [0, 1] {
            player.tap(ESCAPE);
            player.answer(Wait::Menu, UP);
            player.choose(Wait::Menu, 0);
            player.choose(Wait::Question, answer);
            if answer == 0 {
                player.answer(Wait::Pause, DOWN);
            }
        }
        player.answer(Wait::Farewell, SPACE);
        player.reach(Checkpoint::Exit);
    }
}

#[test]
fn the_keys_for_pages_that_only_the_original_has_lead_back_to_play() {
    const F3: u8 = 0x3D;
    const F9: u8 = 0x43;
    let mut player = own(Driver::Ega, Some(4), "");
    for (key, wait) in [(BOSS_KEY, Wait::Boss), (F3, Wait::Page), (F9, Wait::Page)] {
        player.answer(Wait::Pause, F6);
        player.tap(key);
        player.answer(wait, ESCAPE);
    }
    player.answer(Wait::Pause, F6);
    assert_eq!(player.reach(Checkpoint::StepBegins), 0);
}

#[test]
fn an_authors_hint_is_kept_out_of_the_pause_and_the_longest_texts_can_be_drawn() {
    let frames = |hint: Vec<u8>| {
        let (assets, mut setup) = (Arc::new(Assets::own()), GameSetup::new(Driver::Ega, [0xFF; 2048]));
        let texts = Texts { title: vec![b'W'; 70], author: vec![0xFF; 70], hint, ending: Vec::new() };
        (setup.levels, setup.texts) = (Some(vec![assets.levels[1].clone()]), Some(vec![texts]));
        setup.level = Some(1);
        let mut player = Player::of(Game::new(assets, setup).unwrap());
        player.reach(Checkpoint::Wait(Wait::Pause));
        let pause = player.game.frame().pixels.to_vec();
        player.choose_in_level(1);
        player.reach(Checkpoint::Wait(Wait::Page));
        (pause, player.game.frame().pixels.to_vec())
    };
    let (short, long) = (frames(b"Go up.".to_vec()), frames(vec![b'W'; 300]));
    assert!(short.0 == long.0 && short.1 != long.1);
}

#[test]
fn a_finished_level_keeps_its_heading_while_its_ending_is_shown() {
    let mut player = own(Driver::Cga, Some(1), "");
    player.finish_level();
    let heading = |game: &Game| game.frame().pixels[..320 * 21].to_vec();
    let before = heading(&player.game);
    assert!(matches!(player.next(), Checkpoint::Delay(_)));
    assert!(player.game.world.level == 1 && heading(&player.game) == before);
    player.reach(Checkpoint::LevelOpens);
    assert!(heading(&player.game) != before);
}
