//! The flow on a copy of the game that has neither words nor pictures.

use super::*;
use crate::keyboard::{ENTER, ESCAPE, SPACE, letter};
use crate::screens::Script;
use crate::{Art, Beep, Effect, Note, Object, Tune};

const RIGHT: u8 = 0x4D;
const F6: u8 = 0x40;
const SLOT_3: u8 = 4;

/// Every level is a walk to the right, over the key and seven pennies to the door.
fn assets() -> Arc<Assets> {
    let mut level = Level::empty();
    let row = [Object::FAIRY, Object::KEY]
        .into_iter()
        .chain([Object::PENNY; 7])
        .chain([Object::EMPTY, Object::DOOR]);
    row.enumerate().for_each(|(column, object)| level.set_tile(column, Level::ROWS - 1, object));
    let art = |driver| Art { driver, objects: Vec::new(), wand: Vec::new(), digits: Vec::new() };
    let beeps = |&effect: &Effect| match effect {
        Effect::Key => vec![Beep { ticks: 1, hz: 1000 }, Beep { ticks: 2, hz: 2000 }],
        Effect::Penny => vec![Beep { ticks: 1, hz: 500 }, Beep { ticks: 1, hz: 100 }],
        _ => Vec::new(),
    };
    Arc::new(Assets {
        levels: vec![level; Level::COUNT],
        ega: art(Driver::Ega),
        cga: art(Driver::Cga),
        effects: Effect::ALL.iter().map(beeps).collect(),
        tunes: vec![vec![Note { hz: 440, milliseconds: 100 }; 3]; Tune::ALL.len()],
        script: Script::blank(),
    })
}

/// A game whose clock ticks once at every checkpoint.
struct Player {
    game: Game,
    ticks: u32,
}

impl Player {
    fn new(level: Option<u8>, options: &str) -> Self {
        let (assets, mut setup) = (assets(), Setup::new(Driver::Cga, [0; 2048]));
        (setup.level, setup.options) = (level, Options::parse(options.as_bytes(), &assets).unwrap());
        Self { game: Game::new(assets, setup).unwrap(), ticks: 0 }
    }

    fn next(&mut self) -> Checkpoint {
        self.ticks += 1;
        self.game.advance(&mut self.ticks)
    }

    /// Returns how many checkpoints came before it.
    #[track_caller]
    fn reach(&mut self, wanted: Checkpoint) -> usize {
        (0..2000).find(|_| self.next() == wanted).expect("the game went another way")
    }

    /// Taps a key in a wait.
    #[track_caller]
    fn answer(&mut self, wait: Wait, key: u8) {
        self.reach(Checkpoint::Wait(wait));
        self.game.key(key, true);
        self.next();
        self.game.key(key, false);
    }

    /// Taps a key between two steps.
    fn tap(&mut self, key: u8) {
        self.reach(Checkpoint::StepBegins);
        self.game.key(key, true);
        self.game.key(key, false);
    }

    fn finish_level(&mut self) {
        self.answer(Wait::Pause, F6);
        self.game.key(RIGHT, true);
        self.reach(Checkpoint::Delay(300));
        self.game.key(RIGHT, false);
    }
}

#[test]
fn the_title_gives_way_to_the_menu_after_thirty_seconds() {
    assert_eq!(Player::new(None, "").reach(Checkpoint::Wait(Wait::Menu)), 547);
}

#[test]
fn escape_on_the_title_leaves_the_game_once_the_menu_is_passed() {
    let mut player = Player::new(None, "");
    player.answer(Wait::Title, ESCAPE);
    player.answer(Wait::Menu, ENTER);
    assert_eq!(player.next(), Checkpoint::Exit);
}

#[test]
fn a_pause_does_not_count_against_a_transformation() {
    let mut player = Player::new(Some(1), "");
    player.answer(Wait::Pause, F6);
    player.game.world.wand.pattern = Some(Object::BRICK);
    for key in [SPACE, F6, F6, letter(b'p')] {
        player.tap(key);
    }
    (0..200).for_each(|_| assert_eq!(player.next(), Checkpoint::Wait(Wait::Pause)));
    player.answer(Wait::Pause, F6);
    player.reach(Checkpoint::StepBegins);
    assert_eq!(player.game.world.queue.len(), 1);
}

#[test]
fn a_freeze_inside_the_rules_changes_nothing_but_the_time() {
    let queue_after = |options| {
        let mut player = Player::new(Some(1), options);
        player.answer(Wait::Pause, F6);
        player.game.world.wand.pattern = Some(Object::BRICK);
        [SPACE, F6].into_iter().for_each(|key| player.tap(key));
        if options == "FZAP" {
            player.answer(Wait::Freeze, ESCAPE);
        }
        [F6, F6].into_iter().for_each(|key| player.tap(key));
        player.game.world.queue.iter().map(|change| (change.old, change.new)).collect::<Vec<_>>()
    };
    assert_eq!([queue_after(""), queue_after("FZAP")], [[(Object::KEY, Object::BRICK)]; 2]);
}

#[test]
fn a_saved_game_comes_back_with_its_level_lives_and_finished_levels() {
    let mut player = Player::new(Some(7), "");
    player.finish_level();
    player.answer(Wait::Pause, F6);
    player.tap(letter(b's'));
    player.answer(Wait::Question, SLOT_3);
    player.reach(Checkpoint::StepBegins);

    let mut later = Player::new(None, "");
    later.game.saves = SaveFile::new(&Script::blank(), player.game.take_save_file().map(<[u8]>::to_vec));
    later.answer(Wait::Title, SPACE);
    later.answer(Wait::Menu, letter(b'r'));
    later.answer(Wait::Question, SLOT_3);
    later.reach(Checkpoint::LevelOpens);
    let world = later.game.world();
    assert_eq!((world.level, world.fairy.lives, world.finished), (7, 21, player.game.world().finished));
    assert!(world.finished[6]);
}

#[test]
fn the_last_level_leads_to_both_tunes_of_which_the_second_repeats() {
    let mut player = Player::new(Some(50), "");
    player.game.world.finished[..49].fill(true);
    player.finish_level();
    player.answer(Wait::Farewell, SPACE);
    for notes in [3, 10] {
        player.answer(Wait::Caption, SPACE);
        player.game.take_tones(player.ticks);
        (0..notes).for_each(|_| _ = player.reach(Checkpoint::Note));
        assert_eq!(
            player.game.take_tones(player.ticks).iter().flatten().collect::<Vec<_>>(),
            vec![&2711; notes]
        );
    }
    player.game.key(SPACE, true);
    player.reach(Checkpoint::Exit);
}

/// A maker's game with these levels, counted from 0.
fn own_game(designed: &[usize], start: u8) -> Player {
    let (assets, mut setup) = (assets(), Setup::new(Driver::Cga, [0; 2048]));
    let level = |index| if designed.contains(&index) { assets.levels[0].clone() } else { Level::empty() };
    setup.levels = Some((0..Level::COUNT).map(level).collect());
    (setup.texts, setup.level) = (Some(Vec::new()), Some(start));
    Player { game: Game::new(assets, setup).unwrap(), ticks: 0 }
}

#[test]
fn a_makers_game_skips_blank_levels_and_ends_with_its_last() {
    let mut player = own_game(&[0, 2, 6], 3);
    player.finish_level();
    player.reach(Checkpoint::LevelOpens);
    assert_eq!(player.game.world.level, 6);
    player.finish_level();
    player.answer(Wait::Farewell, SPACE);
    assert!(player.game.won);
    assert_eq!(player.next(), Checkpoint::Exit);
}

#[test]
fn an_effect_plays_from_the_next_tick_until_another_replaces_it() {
    let mut speaker = Speaker::new(assets(), true);
    speaker.play(Effect::Key, &mut 10);
    assert_eq!(speaker.take_tones(10), []);
    assert_eq!(speaker.take_tones(13), [Some(1193), None, Some(596)]);
    speaker.play_if_idle(Some(Effect::Key), &mut 13);
    speaker.play(Effect::Penny, &mut 13);
    assert_eq!(speaker.take_tones(99), [None, Some(2386), None, Some(11931), None]);
}

#[test]
fn a_tick_in_the_middle_of_starting_an_effect_takes_its_first_note() {
    struct Interrupted;
    impl Clock for Interrupted {
        fn ticks(&mut self, reading: Reading) -> u32 {
            u32::from(reading != Reading::EffectRewinds)
        }
    }
    let mut speaker = Speaker::new(assets(), true);
    speaker.play(Effect::Key, &mut 0);
    speaker.play(Effect::Penny, &mut Interrupted);
    assert_eq!(speaker.take_tones(9), [Some(1193), None, Some(11931), None]);
}
