//! Generates small, crowded levels for the scout. In them a few moves bring crabs, objects and the fairy together, and
//! the plays that are compared stay short.

use game::rules::HALL_OF_DOORS;
use game::{Level, Object};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg32;

use crate::generate;

const LAST_ROW: usize = Level::ROWS - 1;
const LAST_COLUMN: usize = Level::COLUMNS - 1;
/// What fills a room, each with its largest weight. Every room draws its own weights.
const FILLINGS: [(Object, u32); 8] = [
    (Object::EMPTY, 16),
    (Object::BRICK, 6),
    (Object::LADDER, 8),
    (Object::PENNY, 6),
    (Object::KEY, 3),
    (Object::IRON_WALL, 2),
    (Object::IRON_LADDER, 2),
    (Object::WARP_KEY, 1),
];

/// All the levels of a game, and the one to start on, counted from 0. Two levels take turns, since a play seldom gets
/// further than the next.
pub(super) fn game(random: &mut Pcg32) -> (Vec<Level>, u8) {
    let is_tour = random.random_bool(0.04);
    let mut level = || match random.random_range(0..20) {
        _ if is_tour => quick_win(random),
        0..2 => generate::random_storeys(random),
        2..5 => generate::shooting_range(random),
        _ => room(random),
    };
    let pair = [level(), level()];
    let mut levels: Vec<Level> = pair.iter().cycle().take(HALL_OF_DOORS.into()).cloned().collect();
    let (hall, behind_doors) = hall(random);
    levels.push(hall);
    let first = match random.random_range(0..100) {
        0..6 => HALL_OF_DOORS,
        6..10 => HALL_OF_DOORS - 1,
        10..25 if is_tour => HALL_OF_DOORS - 1,
        _ if is_tour => *behind_doors.choose(random).unwrap_or(&0),
        _ => random.random_range(0..HALL_OF_DOORS),
    };
    (levels, first)
}

/// A rectangle of tiles.
#[derive(Clone, Copy)]
struct Area {
    left: usize,
    top: usize,
    width: usize,
    height: usize,
}

impl Area {
    /// It is often at an edge of the screen, where rules have special cases.
    fn random(random: &mut Pcg32, width: usize, height: usize) -> Area {
        let (right_most, lowest) = (Level::COLUMNS - width, Level::ROWS - height);
        let left = [0, right_most, right_most, 4.min(right_most)][random.random_range(0..4)];
        let top =
            [0, lowest, lowest, lowest - 1, lowest - 1, lowest - 1, lowest - 3, 3][random.random_range(0..8)];
        Area { left, top, width, height }
    }

    fn tiles(self) -> impl Iterator<Item = (usize, usize)> {
        (self.left..self.left + self.width)
            .flat_map(move |x| (self.top..self.top + self.height).map(move |y| (x, y)))
    }

    /// A tile in it, more often than not on its lowest row.
    fn pick(self, random: &mut Pcg32) -> (usize, usize) {
        let row = if random.random_bool(0.5) { self.height - 1 } else { random.random_range(0..self.height) };
        (self.left + random.random_range(0..self.width), self.top + row)
    }
}

/// Fills `area` at random, on a floor that may have gaps.
fn furnish(level: &mut Level, area: Area, random: &mut Pcg32) {
    let weights = FILLINGS.map(|(object, most)| {
        (object, random.random_range(0..=most) + 4 * u32::from(object == Object::EMPTY))
    });
    for (column, row) in area.tiles() {
        let object = weights.choose_weighted(random, |(_, weight)| *weight).map_or(Object::EMPTY, |it| it.0);
        level.set_tile(column, row, object);
    }
    let (gaps, floor) = (*[0.0, 0.15, 0.3].choose(random).unwrap_or(&0.0), area.top + area.height);
    // Above the top row the rules see the bottom one, so a room up there gets something to see.
    for row in [floor, LAST_ROW].into_iter().filter(|row| *row == floor && floor <= LAST_ROW || area.top == 0)
    {
        for column in area.left..area.left + area.width {
            let object =
                [Object::IRON_WALL, Object::BRICK, Object::BRICK, Object::LADDER][random.random_range(0..4)];
            level.set_tile(column, row, if random.random_bool(gaps) { Object::EMPTY } else { object });
        }
    }
}

fn room(random: &mut Pcg32) -> Level {
    let height = [1, 1, 2, 2, 3, 3, 4, 5][random.random_range(0..8)];
    let width = random.random_range(4..=16 - 2 * height);
    let (mut level, area) = (Level::empty(), Area::random(random, width, height));
    furnish(&mut level, area, random);
    for object in [Object::DOOR, Object::LIFE_COIN] {
        for _ in 0..[0, 1, 1, 1, 1, 1, 1, 1, 1, 2][random.random_range(0..10)] {
            let (column, row) = area.pick(random);
            level.set_tile(column, row, object);
        }
    }
    let (column, row) = add_figures(&mut level, area, random);
    // Pictures that only an edited file can have, and no fairy at all.
    match random.random_range(0..100) {
        0 => level.set_tile(column, row, Object::EMPTY),
        1..10 => level.set_tile(column, row, Object(random.random_range(0..Object::CRAB.0))),
        10..14 => {
            let (column, row) = area.pick(random);
            level.set_tile(column, row, Object(random.random_range(0..Object::COUNT as u8)));
        }
        _ => {}
    }
    level
}

/// Adds the crabs and the fairy, and returns her tile.
fn add_figures(level: &mut Level, area: Area, random: &mut Pcg32) -> (usize, usize) {
    let (column, row) = area.pick(random);
    for _ in 0..[0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 5][random.random_range(0..12)] {
        let (x, y) = area.pick(random);
        // A crab next to her would kill her before she could do anything.
        if x.abs_diff(column) > 2 || y != row {
            let picture = if random.random_bool(0.03) { random.random_range(1..3) } else { 0 };
            level.set_tile(x, y, Object(Object::CRAB.0 + picture));
        }
    }
    // Falling through pennies is the quickest way to the door and the coin.
    let start = if row >= 5 && random.random_bool(0.3) { row - random.random_range(5..=row) } else { row };
    (start..=row).for_each(|row| level.set_tile(column, row, Object::PENNY));
    level.set_tile(column, start, Object::FAIRY);
    (column, start)
}

/// A level that is won by falling and taking a step aside, so that one play can finish several.
fn quick_win(random: &mut Pcg32) -> Level {
    let (mut level, column) = (Level::empty(), random.random_range(1..LAST_COLUMN));
    (1..LAST_ROW).for_each(|row| level.set_tile(column, row, Object::PENNY));
    level.set_tile(column, 0, Object::FAIRY);
    level.set_tile(column, LAST_ROW, Object::KEY);
    level.set_tile(column + 1, LAST_ROW, Object::DOOR);
    level.set_tile(column - 1, LAST_ROW, [Object::WARP_KEY, Object::LIFE_COIN][random.random_range(0..2)]);
    level
}

/// A small hall of doors, and the levels that they lead to, counted from 0.
fn hall(random: &mut Pcg32) -> (Level, Vec<u8>) {
    let (width, height) = (random.random_range(4..9), random.random_range(1..4));
    let (left, top) =
        (random.random_range(0..=Level::COLUMNS - width), random.random_range(0..=Level::ROWS - height));
    let (mut level, area) = (Level::empty(), Area { left, top, width, height });
    furnish(&mut level, area, random);
    for _ in 0..random.random_range(2..6) {
        let (column, row) = area.pick(random);
        level.set_tile(column, row, Object::DOOR);
    }
    add_figures(&mut level, area, random);
    let doors = level.tiles().filter(|(.., tile)| *tile == Object::DOOR);
    let behind = doors.map(|(column, row, _)| (row / 2 * 10 + column / 2) as u8).collect();
    (level, behind)
}

#[cfg(test)]
mod tests {
    use game::level_file::LevelSet;
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn every_game_can_be_played() {
        let mut random = Pcg32::seed_from_u64(1);
        for _ in 0..500 {
            let (levels, first) = game(&mut random);
            assert!(levels.len() == Level::COUNT && first <= HALL_OF_DOORS);
            assert!(LevelSet::from_iter(levels).playable().is_ok());
        }
    }
}
