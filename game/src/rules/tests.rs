//! What must hold however the game is played. Each rule is also checked against a recording of the original, in
//! the harness's `fgodmom::reference`.

use bgi::{Driver, Image, Surface};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Art, Playfield};

const MOVES: [Keys; 7] =
    [Keys::NONE, Keys::LEFT, Keys::RIGHT, Keys::UP, Keys::DOWN, Keys::SCAN, Keys::PROJECT];

/// Keeps what the rules emit.
#[derive(Default)]
struct Recorder {
    keys: Keys,
    now: Time,
    events: Vec<Event>,
}

impl Host for Recorder {
    fn poll(&mut self) -> Keys {
        self.keys
    }

    fn now(&mut self, _: Moment) -> Time {
        self.now
    }

    fn ticks(&mut self) -> u16 {
        0
    }

    fn emit(&mut self, event: Event) {
        self.events.push(event);
    }
}

/// A level in play, drawn with made-up pictures.
struct Table {
    world: World,
    host: Recorder,
    art: Art,
    surface: Surface,
}

impl Table {
    fn new(tiles: &[(usize, usize, Object)]) -> Self {
        let mut level = Level::empty();
        tiles.iter().for_each(|&(column, row, object)| level.set_tile(column, row, object));
        let mut world = World::new(Settings::default(), 1);
        world.start_level(0, &level);
        let picture = |number: usize| {
            let blank = number == usize::from(Object::EMPTY.0);
            Image::from_fn(16, 16, |x, y| if blank { 0 } else { ((x * y + number * (x + 1)) / 7 % 4) as u8 })
        };
        let objects = (0..Object::COUNT).map(picture).collect();
        let art = Art { driver: Driver::Cga, objects, wand: Vec::new(), digits: Vec::new(), is_own: false };
        let mut surface = Surface::new(Driver::Cga);
        Playfield::new(&mut surface, &art, false).draw_level(&level, &world);
        Self { world, host: Recorder::default(), art, surface }
    }

    fn play(&mut self, keys: Keys, steps: u32) -> &mut Self {
        self.host.keys = keys;
        for _ in 0..steps {
            self.world.move_figures(&mut self.host);
            self.world.settle(&mut self.host);
            self.host.now += 11;
        }
        let mut playfield = Playfield::new(&mut self.surface, &self.art, false);
        self.host.events.drain(..).for_each(|event| playfield.draw(event));
        self
    }

    /// The pixels that a fresh drawing of the world would not have.
    fn litter(&self) -> usize {
        let mut fresh = Surface::new(Driver::Cga);
        Playfield::new(&mut fresh, &self.art, false).redraw(&self.world);
        fresh.pixels().iter().zip(self.surface.pixels()).filter(|(a, b)| a != b).count()
    }
}

#[test]
fn walking_and_spells_leave_nothing_on_the_screen() {
    let mut table = Table::new(&[(2, 8, Object::FAIRY), (0, 8, Object::PENNY), (6, 8, Object::BRICK)]);
    table.play(Keys::LEFT, 2).play(Keys::SCAN, 2);
    assert!(table.litter() > 0, "the beam shows");
    table.play(Keys::RIGHT, 3).play(Keys::PROJECT, 3).play(Keys::RIGHT, 20);
    assert_eq!((table.world.fairy.pennies, table.litter()), (1, 0));
    assert!(table.play(Keys::RIGHT, 8).play(Keys::NONE, 30).world.queue.is_empty());
    assert_eq!(table.litter(), 0);
}

#[test]
fn the_beam_that_stays() {
    let mut table = Table::new(&[(2, 8, Object::FAIRY)]);
    table.play(Keys::SCAN, 2);
    table.world.fairy.set_pose(Pose::DYING, &mut table.host);
    table.world.put_wand_out(&mut table.host);
    // From her last column of pixels to the right edge.
    assert_eq!(table.play(Keys::NONE, 0).litter(), 16 * 16 + 1);
}

#[test]
fn the_beam_that_overshoots() {
    let mut table = Table::new(&[(4, 8, Object::FAIRY), (0, 8, Object::IRON_WALL)]);
    let to_the_wall = table.play(Keys::LEFT, 1).play(Keys::NONE, 1).play(Keys::SCAN, 2).litter();
    // What is left of an object when another has been cleared from on top of it.
    table.play(Keys::NONE, 1).world.grid.fill(Cell { x: 1, y: 32 }, Object::EMPTY);
    assert_eq!(table.play(Keys::SCAN, 1).litter(), to_the_wall + 16);
}

#[test]
fn the_stray_halo() {
    let mut table = Table::new(&[(0, 8, Object::FAIRY), (18, 7, Object::CRAB)]);
    table.world.grid.place(Cell { x: 22, y: 32 }, Object::PENNY);
    table.world.crabs[0].held = true;
    table.world.crabs[0].body.at = Cell { x: 24, y: 32 };
    table.world.wand.pattern = Some(Object::BRICK);
    table.host.keys = Keys::PROJECT;
    (0..3).for_each(|_| table.world.move_figures(&mut table.host));
    let halo = |event: &Event| if let Event::Halo { around, .. } = event { Some(around.x) } else { None };
    assert_eq!(table.host.events.iter().filter_map(halo).collect::<Vec<_>>(), [22, 20]);
}

#[test]
fn midnight() {
    let mut table = Table::new(&[(0, 8, Object::FAIRY), (5, 8, Object::BRICK)]);
    (table.host.now, table.world.wand.pattern) = (100_000, Some(Object::PENNY));
    table.play(Keys::PROJECT, 3).play(Keys::NONE, 40).host.now = 0;
    assert_eq!(table.play(Keys::NONE, 46).world.queue.len(), 1);
    assert!(table.play(Keys::NONE, 1).world.queue.is_empty());
}

#[test]
fn a_pause_does_not_count_against_a_transformation() {
    let mut table = Table::new(&[(0, 8, Object::FAIRY), (5, 8, Object::BRICK)]);
    table.world.wand.pattern = Some(Object::PENNY);
    table.play(Keys::PROJECT, 3).host.now += 9000;
    table.world.delay_timers(9000);
    assert_eq!(table.play(Keys::NONE, 45).world.queue.len(), 1);
    assert!(table.play(Keys::NONE, 1).world.queue.is_empty());
}

#[test]
fn the_invisible_crab() {
    let mut table = Table::new(&[(0, 8, Object::FAIRY), (9, 8, Object::CRAB)]);
    table.world.crabs[0].look = Object::PENNY;
    let before = table.surface.clone();
    table.play(Keys::NONE, 9);
    assert!(table.world.crabs[0].body.at.x == 28 && table.surface == before);
}

#[test]
fn the_next_level_is_the_next_unfinished_one_and_the_last_wins_the_game() {
    let mut world = World::new(Settings::default(), 1);
    world.finished = std::array::from_fn(|level| ![3, 40, 50].contains(&level));
    world.level = 40;
    assert_eq!(world.finish_level(), Some(3));
    world.level = 3;
    assert_eq!(world.finish_level(), None);
}

#[test]
fn a_door_between_two_tiles_of_the_hall_leads_where_the_right_hand_one_would() {
    let mut world = World::new(Settings::default(), 1);
    world.start_level(HALL_OF_DOORS, &Level::empty());
    world.fairy.body.at = Cell { x: 47, y: 32 };
    world.grid.place(world.fairy.body.at, Object::DOOR);
    assert_eq!(world.finish_level(), Some(46));
}

#[test]
fn every_pose_has_its_own_picture() {
    for picture in (0..Object::CRAB.0).map(Object) {
        assert_eq!(Pose::of_picture(picture).map(Pose::picture), Some(picture));
    }
}

fn any_level() -> impl Strategy<Value = Level> {
    let tile = prop_oneof![12 => Just(Object::EMPTY.0), 6 => 22..30_u8, 1 => any::<u8>()];
    let tiles = prop::collection::vec(tile, Level::TILES);
    (tiles, [0..Level::TILES, 0..Level::TILES, 0..Level::TILES]).prop_map(|(mut tiles, crabs)| {
        crabs.into_iter().for_each(|crab| tiles[crab] = Object::CRAB.0);
        Level::from_bytes(tiles.try_into().unwrap())
    })
}

fn any_play() -> impl Strategy<Value = Vec<Keys>> {
    let hold = (prop::sample::select(&MOVES[..]), prop::sample::select(&MOVES[..3]), 1..8_usize);
    let holds = prop::collection::vec(hold, 60);
    holds.prop_map(|holds| holds.into_iter().flat_map(|(a, b, steps)| vec![a | b; steps]).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn figures_stay_on_the_grid_in_any_level(level in any_level(), number in 0..=HALL_OF_DOORS, play in any_play()) {
        let mut world = World::new(Settings::default(), 1);
        world.start_level(number, &level);
        for (step, keys) in (0..).zip(play) {
            world.step_unwatched(step, keys);
            prop_assert!(world.fairy.body.at.fits());
            prop_assert!(world.crabs.iter().all(|crab| !crab.is_walking() || crab.body.at.fits()));
            if world.fairy.dead || world.fairy.level_done {
                let next = world.finish_level().unwrap_or(0);
                world.start_level(next, &level);
            }
        }
    }

    /// The two worlds differ in their clocks and in the place in her stride.
    #[test]
    fn worlds_with_one_search_key_have_one_future(level in any_level(), play in any_play(), lead in 1..99_u32) {
        let mut early = World::new(Settings::default(), 1);
        early.start_level(0, &level);
        let mut late = early.clone();
        if let Pose::Walking(side, phase) = late.fairy.pose {
            late.fairy.pose = Pose::Walking(side, (phase + 1) % 6);
        }
        for (step, keys) in (0..).zip(play) {
            let before = (early.search_key(step), early.fairy.body.at);
            prop_assert_eq!(before, (late.search_key(step + lead), late.fairy.body.at));
            early.step_unwatched(step, keys);
            late.step_unwatched(step + lead, keys);
            prop_assert!(early.fairy.body.at == before.1 || early.search_key(step + 1) != before.0);
        }
    }
}

#[test]
fn a_set_of_keys_lists_its_scan_codes_in_order() {
    assert_eq!(Vec::from_iter(Keys::of(&[127, 0, 0x39, 64]).scan_codes()), [0, 0x39, 64, 127]);
    assert_eq!(Keys::NONE.scan_codes().count(), 0);
}
