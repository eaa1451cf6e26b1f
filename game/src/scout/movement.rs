//! The situations in which the fairy and the crabs walk, climb and fall.

use super::situation::Importance::{High, Low, Medium};
use super::situation::{
    CrabState, Notes, Situation, alignment, bearing, class, contents, crab_state, deed, edges, gap, kind,
    mask, stance,
};
use crate::Object;
use crate::rules::{Action, Body, Cell, Crab, Fairy, Grid, Keys, TILE, World};

/// The cells along one side of a figure, and the one diagonally beyond each end.
const SIDE: [i32; 6] = [-1, 0, 1, 2, 3, TILE];

/// The fairy's turn, which has taken her from `before` to where she is in `world`, with `keys` held.
pub(super) fn of_fairy(notes: &mut Vec<Situation>, before: &Fairy, world: &World, keys: Keys) {
    let (after, grid, at) = (&world.fairy, &world.grid, before.body.at);
    let Body { dx, dy, blocked, .. } = after.body;
    notes.note(Medium, "action", (before.action, after.action, stance(before.pose), dx, dy, blocked));
    notes.note(
        Low,
        "side",
        (stance(before.pose), before.pose.facing(), before.last_side, before.body.dx, deed(after.action), dx),
    );
    if before.action == Action::Idle && after.action == Action::Idle && before.pose == after.pose {
        return;
    }
    notes.note(Medium, "pose", (before.pose, after.pose, dx, dy != 0));
    notes.note(Medium, "edge", (edges(at), stance(before.pose), deed(after.action), dx, dy));

    let below = [0, 1, 2, 3].map(|x| at + (x, TILE));
    let (walls, ladders) = (mask(grid, below, Object::is_wall), mask(grid, below, Object::is_ladder));
    let held_by = mask(grid, at.corners(), Object::is_ladder);
    notes.note(Low, "footing", (walls, ladders, held_by, stance(before.pose), deed(after.action)));
    if after.action == Action::Fall {
        of_fall(notes, grid, at, false);
    }
    if blocked && matches!(after.action, Action::Move | Action::Fall) {
        notes.note(
            Medium,
            "obstacle",
            (contents(grid, at + (dx, dy)), contents(grid, at), dx, dy, after.action),
        );
    }
    let wanted = heading(keys);
    if wanted == (0, 0) || !matches!(after.action, Action::Move | Action::Turn) {
        return;
    }
    let ahead = |heading| if heading < 0 { -1 } else { TILE };
    let beside =
        if wanted.0 == 0 { 0 } else { mask(grid, SIDE.map(|y| at + (ahead(wanted.0), y)), Object::is_wall) };
    let beyond =
        if wanted.1 == 0 { 0 } else { mask(grid, SIDE.map(|x| at + (x, ahead(wanted.1))), Object::is_wall) };
    notes.note(Low, "corner", (wanted, beside, beyond));
    notes.note(Medium, "steering", (wanted, (dx, dy), blocked, edges(at), beside != 0, beyond != 0));
    notes.note(Medium, "grip", (wanted, dx, held_by, blocked, beyond != 0));
    let landing = [0, 1, 2, 3].map(|x| at + (dx + x, dy + TILE));
    notes.note(
        Low,
        "stride",
        (mask(grid, landing, Object::is_floor), held_by != 0, stance(before.pose), dx, dy),
    );
}

/// Where the arrow keys among `keys` point.
fn heading(keys: Keys) -> (i32, i32) {
    let axis = |less: u8, more: u8| if keys.has(less) { -1 } else { keys.has(more).into() };
    (axis(0x4B, 0x4D), axis(0x48, 0x50))
}

/// A fall from `at`: the ledges under the corners, and the walls that could stop a nudge.
fn of_fall(notes: &mut Vec<Situation>, grid: &Grid, at: Cell, is_crab: bool) {
    let ledges = mask(grid, [at + (0, TILE), at + (TILE - 1, TILE)], Object::is_floor);
    let walls = [-1, TILE].map(|x| mask(grid, SIDE.map(|y| at + (x, y)), Object::is_wall));
    if ledges == 0 {
        notes.note(Low, "drop", (is_crab, contents(grid, at), contents(grid, at + (0, 1)), alignment(at)));
    } else {
        notes.note(Medium, "nudge", (is_crab, ledges, walls[usize::from(ledges > 1)], edges(at)));
    }
}

/// The crabs' turns, which are about to be taken.
pub(super) fn of_crabs(notes: &mut Vec<Situation>, world: &World) {
    for (index, crab) in world.crabs.iter().enumerate().filter(|(_, crab)| crab.exists) {
        let state = crab_state(world, index, crab);
        if matches!(state, CrabState::Walking | CrabState::Invisible | CrabState::Held) {
            of_crab(notes, world, index, crab, state);
        }
    }
}

fn of_crab(notes: &mut Vec<Situation>, world: &World, index: usize, crab: &Crab, state: CrabState) {
    let (Body { at, dx, dy, blocked, .. }, grid, settings) = (crab.body, &world.grid, &world.settings);
    let fairy = bearing(at, world.fairy.body.at);
    let floors = mask(grid, [0, 1, 2, 3].map(|x| at + (x, TILE)), Object::is_floor);
    let is_falling = floors.count_ones() < 2 && !edges(at)[3] && !grid.at(at + (1, 0)).is_floor();
    notes.note(Medium, "crab", (dx, dy, fairy, crab.moved, blocked, settings.crabs_flee));
    notes.note(Medium, "crab's pace", (state, is_falling, settings.slow_crabs, crab.on_beat, crab.look));
    if state == CrabState::Held {
        return;
    } else if is_falling {
        of_fall(notes, grid, at, true);
    }
    let to = at + (dx, dy);
    notes.note(Low, "crab's way", (dx, dy, contents(grid, to), floors, edges(at)));
    for (other, next) in world.crabs.iter().enumerate().filter(|(other, _)| *other != index) {
        if let Some(gap) =
            gap(if is_falling { at + (0, 1) } else { to }, next.body.at).filter(|gap| *gap <= TILE)
        {
            notes.note(High, "crab meets crab", (is_falling, gap, crab_state(world, other, next)));
            notes.note(Low, "crab nears crab", (dx, dy, gap, bearing(at, next.body.at), other < index));
        }
    }
    if alignment(at) != (true, true) {
        return;
    }
    let tile = |x: i32, y: i32| grid.at(at + (x * TILE, y * TILE));
    notes.note(Medium, "crab's next floor", (dx, dy, kind(tile(dx, dy + 1)), edges(at)));
    if dy == 0 {
        notes.note(Medium, "crossing", (dx, kind(tile(0, 0)), class(tile(0, 1)), crab.moved, edges(at)[3]));
    } else if crab.moved {
        let sides = (class(tile(fairy.0, 0)), class(tile(fairy.0, 1)));
        notes.note(Medium, "landing", (dx != 0, dy, fairy.0, sides, edges(at)[3]));
        if fairy.0 != 0 {
            notes.note(High, "way off a ladder", (dx != 0, sides));
        }
    }
}
