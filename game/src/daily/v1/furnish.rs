//! Puts the pennies, the door, the fairy and the crabs into a building.

use super::building::{Building, GROUND, MIDDLE, Walkway};
use super::{PuzzleRng, Recipe};
use crate::rules::PENNIES_FOR_DOOR;
use crate::{Level, Object};

/// How many tiles lie between the fairy and the nearest crab at the start, at least.
const HEAD_START: usize = 7;

/// A tile's column and row.
type ColumnRow = (usize, usize);

pub(super) fn furnish(mut building: Building, recipe: Recipe, rng: &mut PuzzleRng) -> Option<Level> {
    let ways = building.walkways();
    let reachable = |way: &&Walkway| {
        // A barrier leaves the far side of a floor without a ladder, but not out of reach.
        ways.iter().any(|other| other.row == way.row && building.has_ladder(other))
    };
    let left: Vec<ColumnRow> = ways
        .iter()
        .filter(reachable)
        .flat_map(|way| way.columns.clone().map(|column| (column, way.row)))
        .collect();
    let both: Vec<ColumnRow> =
        left.iter().flat_map(|&(column, row)| [(column, row), (Level::COLUMNS - 1 - column, row)]).collect();

    let fairy =
        rng.pick(both.iter().filter(|&&(column, row)| row == GROUND && building.is_free(column, row)))?;
    building.level.set_tile(fairy.0, fairy.1, Object::FAIRY);
    let top = both.iter().filter(|&&(column, row)| building.is_free(column, row));
    let door = top.min_by_key(|(column, row)| row * 4 + column.abs_diff(MIDDLE))?;
    building.level.set_tile(door.0, door.1, Object::DOOR);

    for _ in recipe.vaults..usize::from(PENNIES_FOR_DOOR) / 2 {
        let both_free = |&&(column, row): &&ColumnRow| {
            column < MIDDLE && building.is_free(Level::COLUMNS - 1 - column, row)
        };
        let (column, row) = most_isolated(&building, left.iter().filter(both_free), rng)?;
        building.mirror(column, row, Object::PENNY);
    }
    // The odd penny goes in the middle if it can.
    let middle = most_isolated(&building, left.iter().filter(|place| place.0 == MIDDLE), rng);
    let (column, row) = middle.or_else(|| most_isolated(&building, &both, rng))?;
    building.level.set_tile(column, row, Object::PENNY);

    let can_walk = |&(column, row): &ColumnRow| {
        both.contains(&(column + 1, row)) || both.contains(&(column.wrapping_sub(1), row))
    };
    let far = |place: &&ColumnRow| distance(**place, *fairy) >= HEAD_START && can_walk(place);
    for object in std::iter::repeat_n(Object::CRAB, recipe.crabs).chain([Object::LIFE_COIN]) {
        let (column, row) = most_isolated(&building, both.iter().filter(far), rng)?;
        building.level.set_tile(column, row, object);
    }
    Some(building.level)
}

/// A row counts double, since floors are two rows apart.
fn distance(a: ColumnRow, b: ColumnRow) -> usize {
    a.0.abs_diff(b.0) + 2 * a.1.abs_diff(b.1)
}

/// A random one of the free `places` that are farthest, to within a tile, from the items and figures placed so far.
fn most_isolated<'a>(
    building: &Building,
    places: impl IntoIterator<Item = &'a ColumnRow>,
    rng: &mut PuzzleRng,
) -> Option<ColumnRow> {
    let things = || building.level.tiles().filter(|tile| tile.2 != Object::EMPTY && !tile.2.is_floor());
    let room =
        |place: ColumnRow| things().map(|(column, row, _)| distance(place, (column, row))).min().unwrap_or(0);
    let free: Vec<ColumnRow> =
        places.into_iter().copied().filter(|&(column, row)| building.is_free(column, row)).collect();
    let most = free.iter().map(|place| room(*place)).max()?;
    rng.pick(free.into_iter().filter(|place| room(*place) + 1 >= most))
}
