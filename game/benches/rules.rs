//! How fast the rules run alone, and what a search pays for each state that it keeps.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use godmom_game::rules::{Keys, Random, Settings, World};
use godmom_game::{Level, Object};

const STEPS: u32 = 10_000;

/// Four floors joined by ladders, with pennies, a key and three crabs.
fn level() -> Level {
    let mut level = Level::empty();
    for (column, row, _) in Level::empty().tiles() {
        match (column % 6, row % 2) {
            (3, _) if row > 0 => level.set_tile(column, row, Object::LADDER),
            (_, 1) => level.set_tile(column, row, Object::BRICK),
            (5, _) => level.set_tile(column, row, Object::PENNY),
            _ => {}
        }
    }
    let figures = [(1, 8, Object::FAIRY), (0, 0, Object::CRAB), (12, 2, Object::CRAB), (18, 4, Object::CRAB)];
    for (column, row, object) in figures.into_iter().chain([(7, 8, Object::KEY), (18, 0, Object::DOOR)]) {
        level.set_tile(column, row, object);
    }
    level
}

/// Random play, with each key held for four steps. The level starts again when it ends.
fn play(world: &mut World, level: &Level) {
    let choices = [Keys::LEFT, Keys::RIGHT, Keys::RIGHT, Keys::UP, Keys::DOWN, Keys::SCAN, Keys::PROJECT];
    let (mut random, mut keys) = (Random { seed: 1 }, Keys::NONE);
    for step in 0..STEPS {
        if step % 4 == 0 {
            keys = choices[usize::from(random.below(choices.len() as u16))];
        }
        world.step_unwatched(step, keys);
        if world.fairy.dead || world.fairy.level_done {
            world.start_level(0, level);
        }
    }
}

fn main() {
    let level = level();
    let mut start = World::new(Settings::default(), 1);
    start.start_level(0, &level);

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("rules");
    group.bench_function("clone", |bencher| bencher.iter(|| black_box(&start).clone()));
    group.bench_function("search_key", |bencher| bencher.iter(|| black_box(&start).search_key(0)));
    group.throughput(Throughput::Elements(STEPS.into()));
    group.bench_function("steps", |bencher| bencher.iter(|| play(black_box(&mut start.clone()), &level)));
    group.finish();
}
