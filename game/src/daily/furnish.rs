//! Puts the pennies, the door, the fairy and the crabs into a building.

use super::building::{Building, GROUND, MIDDLE, Walkway};
use super::{Dice, Recipe};
use crate::rules::PENNIES_FOR_DOOR;
use crate::{Level, Object};

/// How many tiles lie between the fairy and the nearest crab at the start, at least.
const HEAD_START: usize = 7;

type Place = (usize, usize);

pub(super) fn furnish(mut building: Building, recipe: Recipe, dice: &mut Dice) -> Option<Level> {
    let ways = building.walkways();
    let reachable = |way: &&Walkway| {
        // A barrier leaves the far side of a floor without a ladder, but not out of reach.
        ways.iter().any(|other| other.row == way.row && building.has_ladder(other))
    };
    let left: Vec<Place> = ways
        .iter()
        .filter(reachable)
        .flat_map(|way| way.columns.clone().map(|column| (column, way.row)))
        .collect();
    let both: Vec<Place> =
        left.iter().flat_map(|&(column, row)| [(column, row), (Level::COLUMNS - 1 - column, row)]).collect();

    let fairy =
        dice.pick(both.iter().filter(|&&(column, row)| row == GROUND && building.is_free(column, row)))?;
    building.level.set_tile(fairy.0, fairy.1, Object::FAIRY);
    let top = both.iter().filter(|&&(column, row)| building.is_free(column, row));
    let door = top.min_by_key(|(column, row)| row * 4 + column.abs_diff(MIDDLE))?;
    building.level.set_tile(door.0, door.1, Object::DOOR);

    for _ in recipe.vaults..usize::from(PENNIES_FOR_DOOR) / 2 {
        let both_free =
            |&&(column, row): &&Place| column < MIDDLE && building.is_free(Level::COLUMNS - 1 - column, row);
        let (column, row) = loneliest(&building, left.iter().filter(both_free), dice)?;
        building.mirror(column, row, Object::PENNY);
    }
    // The odd penny goes in the middle if it can.
    let middle = loneliest(&building, left.iter().filter(|place| place.0 == MIDDLE), dice);
    let (column, row) = middle.or_else(|| loneliest(&building, &both, dice))?;
    building.level.set_tile(column, row, Object::PENNY);

    let can_walk = |&(column, row): &Place| {
        both.contains(&(column + 1, row)) || both.contains(&(column.wrapping_sub(1), row))
    };
    let far = |place: &&Place| distance(**place, *fairy) >= HEAD_START && can_walk(place);
    for object in std::iter::repeat_n(Object::CRAB, recipe.crabs).chain([Object::LIFE_COIN]) {
        let (column, row) = loneliest(&building, both.iter().filter(far), dice)?;
        building.level.set_tile(column, row, object);
    }
    Some(building.level)
}

/// A row counts double, since floors are two rows apart.
fn distance(a: Place, b: Place) -> usize {
    a.0.abs_diff(b.0) + 2 * a.1.abs_diff(b.1)
}

/// One of the free `places` that are about as far as any from all that has been put down.
fn loneliest<'a>(
    building: &Building,
    places: impl IntoIterator<Item = &'a Place>,
    dice: &mut Dice,
) -> Option<Place> {
    let things = || building.level.tiles().filter(|tile| tile.2 != Object::EMPTY && !tile.2.is_floor());
    let room =
        |place: Place| things().map(|(column, row, _)| distance(place, (column, row))).min().unwrap_or(0);
    let free: Vec<Place> =
        places.into_iter().copied().filter(|&(column, row)| building.is_free(column, row)).collect();
    let most = free.iter().map(|place| room(*place)).max()?;
    dice.pick(free.into_iter().filter(|place| room(*place) + 1 >= most))
}
