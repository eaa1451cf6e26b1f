//! Generates random levels for fuzzing. They need not be solvable. They are built so that random play soon meets
//! every kind of object and rule.

use game::{Level, Object};
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

const FLOORS: [Object; 5] =
    [Object::BRICK, Object::IRON_WALL, Object::LADDER, Object::IRON_LADDER, Object::EMPTY];
#[rustfmt::skip]
const THINGS: [Object; 7] = [
    Object::PENNY, Object::KEY, Object::WARP_KEY, Object::BRICK, Object::LADDER, Object::IRON_WALL, Object::EMPTY,
];
/// The largest weight of each of [`THINGS`]. Every level draws its own weights, so that levels differ in character.
const THING_WEIGHTS: [u32; 7] = [16, 5, 1, 6, 5, 1, 30];

/// All the levels of a game. The last is a hall of doors.
pub(super) fn levels(seed: u64) -> Vec<Level> {
    let mut random = Pcg32::seed_from_u64(seed);
    let mut levels: Vec<_> =
        (1..Level::COUNT)
            .map(|_| {
                if random.random_bool(0.6) {
                    shooting_range(&mut random)
                } else {
                    random_storeys(&mut random)
                }
            })
            .collect();
    let mut hall = random_storeys(&mut random);
    for _ in 0..random.random_range(1..30) {
        put(&mut hall, Object::DOOR, &mut random, (0, Level::ROWS - 1));
    }
    levels.push(hall);
    levels
}

/// A level of storeys with random floors, and random objects on them.
pub(super) fn random_storeys(random: &mut Pcg32) -> Level {
    let mut weigh = |most: &[u32]| {
        // The last weight is never 0, so there is always something to draw.
        let weights =
            most.iter().enumerate().map(|(i, &it)| random.random_range(u32::from(i + 1 == most.len())..=it));
        WeightedIndex::new(weights.collect::<Vec<_>>()).expect("a weight is positive")
    };
    let (floors, things) = (weigh(&[12, 8, 4, 2, 4]), weigh(&THING_WEIGHTS));
    let storey = random.random_range(2..=3);
    let mut level = Level::empty();
    for (column, row, _) in Level::empty().tiles() {
        let tile = match (Level::ROWS - 1 - row) % storey {
            0 => THINGS[random.sample(&things)],
            height if height + 1 == storey => FLOORS[random.sample(&floors)],
            _ => Object::EMPTY,
        };
        level.set_tile(column, row, tile);
    }

    let fairy =
        (random.random_range(0..Level::COLUMNS), Level::ROWS - 1 - storey * random.random_range(0..3));
    if random.random_bool(0.25) {
        // A row of pennies at the fairy's feet, so that the door and the coin appear.
        let first = fairy.0.saturating_sub(3).min(Level::COLUMNS - 7);
        (first..first + 7).for_each(|column| level.set_tile(column, fairy.1, Object::PENNY));
    }
    level.set_tile(fairy.0, fairy.1, Object::FAIRY);
    // Now and then there is a fourth crab, or no door or coin.
    let crabs = [0, 1, 2, 2, 3, 3, 3, 3, 3, 4][random.random_range(0..10)];
    for object in std::iter::repeat_n(Object::CRAB, crabs).chain([Object::DOOR, Object::LIFE_COIN]) {
        if random.random_bool(0.95) {
            put(&mut level, object, random, fairy);
        }
    }
    level
}

/// A level for exercising the wand. The fairy stands on a bridge with a gap at each end, which crabs do not cross.
/// Beyond the gaps are objects to scan and crabs to hit. Whatever falls into a gap lands on a similar floor below.
pub(super) fn shooting_range(random: &mut Pcg32) -> Level {
    #[rustfmt::skip]
    const TARGETS: [Object; 7] = [
        Object::PENNY, Object::PENNY, Object::KEY, Object::WARP_KEY, Object::BRICK, Object::LADDER, Object::EMPTY,
    ];
    let mut level = Level::empty();
    let gaps = [random.random_range(3..6), random.random_range(13..16)];
    for column in 0..Level::COLUMNS {
        if !gaps.contains(&column) {
            level.set_tile(column, 7, [Object::IRON_WALL, Object::BRICK][random.random_range(0..2)]);
        }
        for row in [6, 8] {
            let on_bridge = (gaps[0]..=gaps[1]).contains(&column);
            if random.random_bool(if on_bridge { 0.45 } else { 0.6 }) {
                level.set_tile(column, row, TARGETS[random.random_range(0..TARGETS.len())]);
            }
        }
    }
    if random.random_bool(0.35) {
        // Enough pennies for the door and the coin, whichever way the fairy goes.
        (gaps[0]..=gaps[1]).for_each(|column| level.set_tile(column, 6, Object::PENNY));
        (0..Level::COLUMNS).for_each(|column| level.set_tile(column, 8, Object::PENNY));
    }
    for _ in 0..3 {
        let column = [random.random_range(0..gaps[0]), random.random_range(gaps[1] + 1..Level::COLUMNS)];
        level.set_tile(column[random.random_range(0..2)], random.random_range(5..=6), Object::CRAB);
    }
    let (middle, bridge) = (Level::COLUMNS / 2, 6);
    for object in [Object::DOOR, Object::LIFE_COIN] {
        put(&mut level, object, random, (middle, bridge));
    }
    // Random play seldom collects seven pennies, so she often falls through six on her way to the bridge.
    let start = if random.random_bool(0.6) { 0 } else { bridge };
    (start..=bridge).for_each(|row| level.set_tile(middle, row, Object::PENNY));
    level.set_tile(middle, start, Object::FAIRY);
    level
}

/// Puts `object` on the fairy's row or, less often, anywhere. A crab is not put near the fairy, who would otherwise
/// die at once on every try.
fn put(level: &mut Level, object: Object, random: &mut Pcg32, fairy: (usize, usize)) {
    let column = random.random_range(0..Level::COLUMNS);
    let row = if random.random_bool(0.6) { fairy.1 } else { random.random_range(0..Level::ROWS) };
    let too_near = object == Object::CRAB && column.abs_diff(fairy.0) < 5;
    if !too_near && level.tile(column, row) != Object::FAIRY {
        level.set_tile(column, row, object);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_one_set_of_levels_each_with_one_fairy() {
        for seed in 0..20 {
            let set = levels(seed);
            assert!(set.len() == Level::COUNT && set == levels(seed) && set != levels(seed + 1));
            assert!(
                set.iter().all(|level| level.tiles().filter(|tile| tile.2 == Object::FAIRY).count() == 1)
            );
        }
    }
}
