//! Tests of the whole game, on made-up assets that have no words.

mod storybook;

use std::collections::{BTreeSet, HashSet};

use bgi::Image;

use super::*;
use crate::assets::LoadImage;
use crate::clock::ClockSite;
use crate::keyboard::{DOWN, ENTER, ESCAPE, RIGHT, SPACE, letter};
use crate::rules::Transformation;
use crate::{Art, Beep, Effect, Note, Object, Tune};

const F6: u8 = 0x40;
const SLOT_3: u8 = 4;
const BOSS_KEY: u8 = 2;

/// Every level is a walk to the right, over the key and seven pennies to the door.
fn assets() -> Arc<Assets> {
    let mut level = Level::empty();
    let row = [Object::FAIRY, Object::KEY]
        .into_iter()
        .chain([Object::PENNY; 7])
        .chain([Object::EMPTY, Object::DOOR]);
    row.enumerate().for_each(|(column, object)| level.set_tile(column, Level::ROWS - 1, object));
    let picture = |number| Image::from_fn(16, 16, |x, y| ((x * y + number * (x + 1)) / 7 % 4) as u8);
    let objects: Vec<_> = (0..Object::COUNT).map(picture).collect();
    let art = |driver| Art {
        driver,
        objects: objects.clone(),
        wand: Vec::new(),
        digits: Vec::new(),
        is_own: false,
    };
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
        tunes: vec![vec![Note { hz: 440, milliseconds: 500 }; 3]; Tune::ALL.len()],
        program: LoadImage::blank(),
        texts: Vec::new(),
    })
}

/// A game whose clock ticks once at every checkpoint.
struct Player {
    game: Game,
    ticks: u32,
    /// A copy that gets the same keys, is serialised and loaded again along the way, and must play the same.
    copy: Option<Game>,
    /// The kinds of the last two checkpoints, and the pairs of kinds after which the copy has been loaded again.
    recent: [String; 2],
    reloaded_after: HashSet<[String; 2]>,
}

impl Player {
    fn new(level: Option<u8>, options: &str) -> Self {
        let (assets, mut setup) = (assets(), GameSetup::new(Driver::Cga, [0; 2048]));
        (setup.level, setup.options) = (level, Options::parse(options.as_bytes(), &assets).unwrap());
        Self::of(Game::new(assets, setup).unwrap())
    }

    fn of(game: Game) -> Self {
        Self { game, ticks: 0, copy: None, recent: Default::default(), reloaded_after: HashSet::new() }
    }

    fn key(&mut self, key: u8, pressed: bool) {
        self.game.key(key, pressed);
        self.copy.iter_mut().for_each(|copy| copy.key(key, pressed));
    }

    fn next(&mut self) -> Checkpoint {
        self.ticks += 1;
        let checkpoint = self.game.advance(&mut self.ticks);
        let Some(copy) = &mut self.copy else { return checkpoint };
        assert_eq!(copy.advance(&mut self.ticks), checkpoint);
        let kind = format!("{checkpoint:?}").replace(|it: char| it.is_ascii_digit(), "");
        self.recent = [self.recent[1].clone(), kind];
        if self.reloaded_after.insert(self.recent.clone()) || self.ticks.is_multiple_of(64) {
            let saved = serde_json::to_string(copy).unwrap();
            assert!(saved == serde_json::to_string(&self.game).unwrap(), "the state at {checkpoint:?}");
            *copy = serde_json::from_str(&saved).unwrap();
            copy.attach(Arc::new(Assets::clone(&self.game.assets))).unwrap();
        }
        assert_eq!(copy.world(), self.game.world());
        assert!(copy.frame().pixels == self.game.frame().pixels, "the frame at {checkpoint:?}");
        assert_eq!(copy.take_tones(self.ticks), self.game.take_tones(self.ticks));
        assert_eq!(copy.take_save_file(), self.game.take_save_file());
        checkpoint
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
        self.key(key, true);
        self.next();
        self.key(key, false);
    }

    /// Taps a key between two steps.
    fn tap(&mut self, key: u8) {
        self.reach(Checkpoint::StepBegins);
        self.key(key, true);
        self.key(key, false);
    }

    fn finish_level(&mut self) {
        self.answer(Wait::Pause, F6);
        self.key(RIGHT, true);
        self.reach(Checkpoint::Delay(300));
        self.key(RIGHT, false);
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
    later.game.saves = SaveFile::new(&LoadImage::blank(), player.game.take_save_file().map(<[u8]>::to_vec));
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

/// An author's own game with these levels, counted from 0.
fn own_game(designed: &[usize], start: u8) -> Player {
    let (assets, mut setup) = (assets(), GameSetup::new(Driver::Cga, [0; 2048]));
    let level = |index| if designed.contains(&index) { assets.levels[0].clone() } else { Level::empty() };
    setup.levels = Some((0..Level::COUNT).map(level).collect());
    (setup.texts, setup.level) = (Some(Vec::new()), Some(start));
    Player::of(Game::new(assets, setup).unwrap())
}

#[test]
fn an_authors_game_skips_blank_levels_and_ends_with_its_last() {
    let mut player = own_game(&[0, 2, 6], 3);
    player.finish_level();
    player.reach(Checkpoint::LevelOpens);
    assert_eq!(player.game.world.level, 6);
    player.finish_level();
    player.answer(Wait::Farewell, SPACE);
    assert!(player.game.won);
    assert_eq!(player.next(), Checkpoint::Exit);
}

/// Plays `script` beside a copy that is saved and loaded again. Returns the kinds of checkpoint where it was.
fn play_with_reloads(
    (driver, level, options): (Driver, Option<u8>, &str),
    prepare: impl FnOnce(&mut World),
    script: impl FnOnce(&mut Player),
) -> Vec<String> {
    let (assets, mut setup) = (assets(), GameSetup::new(driver, [0x5A; 2048]));
    (setup.level, setup.options) = (level, Options::parse(options.as_bytes(), &assets).unwrap());
    let mut player = Player::of(Game::new(assets, setup).unwrap());
    prepare(&mut player.game.world);
    player.copy = Some(player.game.clone());
    script(&mut player);
    player.reloaded_after.into_iter().map(|[_, kind]| kind).collect()
}

fn visit_every_dialog(player: &mut Player) {
    player.answer(Wait::Title, SPACE);
    for (shortcut, page, keys) in [
        (b'u', Wait::Page, &[DOWN, ESCAPE][..]),
        (b'g', Wait::Registration, &[DOWN, ESCAPE]),
        (b'w', Wait::Joystick, &[ESCAPE]),
    ] {
        player.answer(Wait::Menu, letter(shortcut));
        keys.iter().for_each(|&key| player.answer(page, key));
    }
    player.answer(Wait::Menu, letter(b'p'));
    player.answer(Wait::Pause, F6);
    player.tap(letter(b's'));
    player.answer(Wait::Question, SLOT_3);
    player.tap(letter(b'w'));
    player.tap(ESCAPE);
    player.answer(Wait::Menu, letter(b'b'));
    (0..3).for_each(|_| player.answer(Wait::Boss, letter(b'a')));
}

fn cast_and_win(player: &mut Player) {
    player.answer(Wait::Pause, F6);
    [SPACE, F6].into_iter().for_each(|key| player.tap(key));
    player.answer(Wait::Freeze, ESCAPE);
    player.key(RIGHT, true);
    player.reach(Checkpoint::Delay(300));
    player.key(RIGHT, false);
    player.answer(Wait::Farewell, SPACE);
    (0..2).for_each(|_| player.answer(Wait::Caption, SPACE));
    (0..10).for_each(|_| _ = player.reach(Checkpoint::Note));
    player.key(SPACE, true);
    player.reach(Checkpoint::Exit);
}

/// A brick comes back out of the fairy's pocket while she is on a ladder.
fn prepare_implosion(world: &mut World) {
    let (at, old, new) = (world.fairy.body.at, Object::BRICK, Object::PENNY);
    world.grid.fill(at, Object::LADDER);
    let (picked_up, cancelled) = (true, false);
    world.queue.push(Transformation { at, old, new, crab: None, picked_up, cancelled, since: -1000 });
}

fn watch_implosion(player: &mut Player) {
    player.answer(Wait::Pause, F6);
    (0..6).for_each(|_| player.answer(Wait::Freeze, SPACE));
    player.answer(Wait::Pause, F6);
    player.tap(BOSS_KEY);
    player.reach(Checkpoint::Wait(Wait::Boss));
}

#[test]
fn a_game_that_is_serialised_and_loaded_at_any_checkpoint_goes_on_the_same() {
    for driver in [Driver::Cga, Driver::Ega] {
        let prepare_win = |world: &mut World| {
            world.finished[..49].fill(true);
            world.wand.pattern = Some(Object::BRICK);
        };
        let kinds = [
            play_with_reloads((driver, None, "AW CF:3"), |_| {}, visit_every_dialog),
            play_with_reloads((driver, Some(50), "FZAP"), prepare_win, cast_and_win),
            play_with_reloads((driver, Some(1), "FIP"), prepare_implosion, watch_implosion),
        ];
        let kinds: BTreeSet<_> = kinds.into_iter().flatten().collect();
        // All 15 kinds of `Wait`, and the 7 other kinds of `Checkpoint`.
        assert_eq!(kinds.len(), 15 + 7, "{kinds:?}");
    }
}

#[test]
fn a_serialised_game_holds_no_assets() {
    let serialised = |assets| {
        let setup = GameSetup::new(Driver::Cga, [0; 2048]);
        serde_json::to_string(&Game::new(Arc::new(assets), setup).unwrap()).unwrap()
    };
    let mut bare = Assets::clone(&assets());
    (bare.levels, bare.effects, bare.tunes) = Default::default();
    bare.cga.objects.clear();
    assert!(serialised(bare) == serialised(Assets::clone(&assets())));
}

fn speaker() -> SoundPlayer {
    let mut speaker = SoundPlayer::new(true);
    speaker.assets = Attached::new(assets());
    speaker
}

#[test]
fn an_effect_plays_from_the_next_tick_until_another_replaces_it() {
    let mut speaker = speaker();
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
        fn ticks(&mut self, reading: ClockSite) -> u32 {
            u32::from(reading != ClockSite::EffectRewinds)
        }
    }
    let mut speaker = speaker();
    speaker.play(Effect::Key, &mut 0);
    speaker.play(Effect::Penny, &mut Interrupted);
    assert_eq!(speaker.take_tones(9), [Some(1193), None, Some(11931), None]);
}
