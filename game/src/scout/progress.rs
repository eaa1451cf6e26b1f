//! The situations of items, rewards and death, and of going from one level to another.

use super::magic::history;
use super::situation::Importance::{High, Lead, Low, Medium};
use super::situation::{Notes, Situation, bearing, contents, crab_state, deed, gap, kind, mask, stance};
use crate::rules::{Cell, Fairy, HALL_OF_DOORS, PENNIES_FOR_DOOR, TILE, World};
use crate::{Level, Object};

/// How many of an item she has, as far as that could matter.
pub(super) fn count(fairy: &Fairy, item: Object) -> u8 {
    match item {
        Object::PENNY => fairy.pennies.min(11),
        Object::KEY => fairy.keys.min(3),
        Object::WARP_KEY => fairy.warp_keys.min(3),
        _ => 0,
    }
}

/// What the fairy touches, just before the rules pick it up or kill her.
pub(super) fn of_contacts(notes: &mut Vec<Situation>, world: &World) {
    let (fairy, grid, is_hall) = (&world.fairy, &world.grid, world.level == HALL_OF_DOORS);
    let (at, mut items) = (fairy.body.at, 0);
    let corners_on = |object| mask(grid, at.corners(), |it| it == object);
    for corner in at.corners() {
        let object = grid.at(corner);
        if object.is_collectable() {
            let place = grid.corner_of(corner);
            items += 1;
            notes.note(Medium, "item", (object, corners_on(object), place.is_aligned(), items));
            notes.note(Medium, "count", (object, count(fairy, object), world.wand.beam_shown, is_hall));
            notes.note(High, "item's past", (history(world, place, object), place.is_aligned()));
            notes.note(Low, "item's company", (object, contents(grid, at), deed(fairy.action)));
        } else if object == Object::DOOR {
            let is_true_door = grid.corner_of(corner) == world.door;
            notes.note(
                High,
                "door",
                (fairy.keys.min(2), fairy.warp_keys > 0, is_hall, is_true_door, fairy.dead),
            );
            notes.note(
                Medium,
                "door's side",
                (corners_on(object), is_hall, fairy.keys > 0, contents(grid, at)),
            );
        } else if object.is_wall() {
            notes.note(High, "in a wall", (object, corners_on(object)));
        }
    }
    for (index, crab) in world.crabs.iter().enumerate() {
        if let Some(gap) = gap(at, crab.body.at).filter(|gap| *gap <= TILE) {
            let state = crab_state(world, index, crab);
            notes.note(Medium, "encounter", (gap, state, bearing(at, crab.body.at)));
            notes.note(
                Medium,
                "encounter's moment",
                (gap < TILE, state, deed(fairy.action), contents(grid, at)),
            );
        }
    }
}

/// The coin and the door after a step that began with `before` pennies, and with the coin `given` or not.
pub(super) fn of_rewards(notes: &mut Vec<Situation>, world: &World, before: u8, given: bool) {
    let near_enough = |pennies: u8| pennies.clamp(PENNIES_FOR_DOOR - 1, PENNIES_FOR_DOOR + 1);
    let (pennies, grid) = ([before, world.fairy.pennies].map(near_enough), &world.grid);
    for (at, reward) in [(world.coin, Object::LIFE_COIN), (world.door, Object::DOOR)] {
        if pennies != [PENNIES_FOR_DOOR - 1; 2] || grid.at(at) == reward {
            let earned = pennies.map(|count| count >= PENNIES_FOR_DOOR);
            notes.note(High, "reward", (reward, earned, given, kind(grid.at(at)), grid.is_free(at)));
            let is_near = gap(at, world.fairy.body.at).is_some_and(|gap| gap < TILE);
            notes.note(Medium, "reward's count", (reward, pennies, world.level == HALL_OF_DOORS, is_near));
        }
    }
    if before != world.fairy.pennies {
        notes.note(Lead, "wealth", (pennies[1], world.fairy.keys > 0));
    }
}

/// A level that is being left, and what might be carried over from it.
pub(super) fn of_leaving(notes: &mut Vec<Situation>, world: &World, is_cga: bool) {
    let (fairy, wand) = (&world.fairy, &world.wand);
    let how =
        (fairy.dead, fairy.imploded, fairy.level_done, world.requests.restart, world.level == HALL_OF_DOORS);
    notes.note(High, "leaving", (how, world.settings.immortal, wand.beam_shown));
    if wand.beam_shown || wand.halo_shown {
        notes.note(High, "wand put out", (wand.spell, wand.halo_shown, fairy.pose.facing(), is_cga));
    }
    notes.note(Medium, "last pose", (fairy.dead, stance(fairy.pose), deed(fairy.action), fairy.body.blocked));
    let crabs =
        |holds: fn(&crate::rules::Crab) -> bool| world.crabs.iter().any(|crab| crab.exists && holds(crab));
    let leftovers = [
        wand.pattern.is_some(),
        !world.queue.is_empty(),
        world.grid.off_grid().next().is_some(),
        world.coin_given,
        world.requests.warp_message,
        fairy.keys > 0,
        fairy.warp_keys > 0,
        fairy.pennies > 0,
        crabs(|crab| crab.body.blocked),
        crabs(|crab| crab.moved),
        crabs(|crab| crab.held),
        crabs(|crab| crab.transformed),
        crabs(|crab| crab.imploded_at.is_some()),
    ];
    for (which, _) in leftovers.into_iter().enumerate().filter(|(_, is_left)| *is_left) {
        notes.note(High, "leftover", (which, fairy.dead));
    }
    if fairy.level_done && world.level == HALL_OF_DOORS {
        let Cell { x, y } = fairy.body.at;
        notes.note(Medium, "hall's door", (x / (2 * TILE), y / (2 * TILE)));
        notes.note(
            High,
            "hall's threshold",
            mask(&world.grid, fairy.body.at.corners(), |it| it == Object::DOOR),
        );
    }
}

/// A level that has been set up from `tiles`, after the level `from`.
pub(super) fn of_entering(notes: &mut Vec<Situation>, world: &World, tiles: &Level, from: Option<u8>) {
    let mut counts = [0_u8; Object::COUNT];
    for (.., tile) in tiles.tiles() {
        counts.get_mut(usize::from(tile.0)).into_iter().for_each(|count| *count += 1);
    }
    let (is_hall, is_first) = (world.level == HALL_OF_DOORS, from.is_none());
    for (tile, count) in (0..).map(Object).zip(counts) {
        if [Object::FAIRY, Object::CRAB, Object::DOOR, Object::LIFE_COIN].contains(&tile) {
            let most = if tile == Object::CRAB { 5 } else { 2 };
            notes.note(
                High,
                "figures",
                (tile, count.min(most), is_hall, from == Some(world.level), is_first),
            );
        } else if count > 0 {
            notes.note(High, "tile", tile);
        }
    }
    let finished = world.finished.iter().filter(|is_finished| **is_finished).count().min(4);
    let way = from.map(|from| match (from, world.level) {
        (HALL_OF_DOORS, _) | (_, HALL_OF_DOORS) => (from == HALL_OF_DOORS, 0),
        (from, to) => (false, (i32::from(to) - i32::from(from)).clamp(-1, 3)),
    });
    let is_next_finished = world.finished.get(usize::from(world.level) + 1).copied();
    notes.note(High, "way", (way, is_hall, finished, is_next_finished, world.finished.first()));
}
