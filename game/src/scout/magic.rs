//! The situations of the wand, and of what comes of it: things that change back, implosions, and crabs that return.

use super::situation::Importance::{High, Lead, Low, Medium};
use super::situation::{
    Class, Notes, Situation, alignment, bearing, class, contents, crab_state, crabs_near, deed, edges, gap,
    kind, stance,
};
use crate::Object;
use crate::rules::{
    Action, Cell, Crab, Pose, STEP_TIME, Side, Spell, TILE, Time, Transformation, WIDTH, World,
};

/// How the transformations that were made at `at` have fared, oldest first. Only the first few are told apart.
pub(super) fn history(world: &World, at: Cell, object: Object) -> [Option<(bool, bool, bool, bool)>; 2] {
    let mut here = world.queue.iter().filter(|it| gap(it.at, at).is_some_and(|gap| gap < TILE));
    [(); 2].map(|()| here.next().map(|it| (it.new == object, it.picked_up, it.cancelled, it.crab.is_some())))
}

/// What she could do from here with the wand, and what she has done. These lead the search to set-ups of several moves.
pub(super) fn of_prospects(notes: &mut Vec<Situation>, world: &World, now: Time) {
    let pattern = world.wand.pattern.map(kind);
    for side in [Side::Left, Side::Right] {
        let (cell, Some((object, crab))) = world.trace_beam(side) else { continue };
        let at = crab.map_or(world.grid.corner_of(cell), |crab| world.crabs[crab].body.at);
        let is_crowded = crabs_near(world, at, crab).any(|(gap, _)| gap < TILE)
            || crab.is_some() && !world.grid.is_free(at);
        notes.note(Lead, "aim", (pattern, kind(object), crab.is_some(), is_crowded));
    }
    for change in &world.queue {
        let is_due_soon = now.wrapping_sub(change.since) > world.settings.transformation_time - 8 * STEP_TIME;
        let fate = (change.crab.is_some(), change.picked_up, change.cancelled);
        notes.note(Lead, "pending", (class(change.old), class(change.new), fate, is_due_soon));
        for crab in world.crabs.iter().filter(|crab| crab.is_walking() && !change.picked_up) {
            let (x, y) = ((crab.body.at.x - change.at.x).abs(), (crab.body.at.y - change.at.y).abs());
            if x <= TILE && y <= 2 * TILE {
                notes.note(Lead, "crab near a change", (class(change.new), crab.body.dy, x == TILE));
            }
        }
    }
    let imploded = world.crabs.iter().filter(|crab| crab.imploded_at.is_some()).count();
    let (stale, loose) =
        (world.queue.iter().any(|it| it.picked_up || it.cancelled), world.grid.off_grid().count());
    notes.note(
        Lead,
        "disorder",
        (imploded, loose.min(3), stale, world.queue.len().min(3), pattern.map(class)),
    );
}

/// A spell that has been fired, and is about to be finished.
pub(super) fn of_spell(notes: &mut Vec<Situation>, world: &World, spell: Spell) {
    let (wand, fairy, grid) = (&world.wand, &world.fairy, &world.grid);
    let (pattern, is_left) = (wand.pattern.map(kind), fairy.pose == Pose::Wand(Side::Left));
    let is_at_edge = (wand.reach == 0, wand.reach == WIDTH - 1);
    let Some(target) = wand.target else {
        return notes.note(Medium, "miss", (spell, is_left, pattern.is_some(), edges(fairy.body.at)));
    };
    let hit = Cell { x: wand.reach, y: fairy.body.at.y };
    let at = target.crab.map_or(grid.corner_of(hit), |crab| world.crabs[crab].body.at);
    let what = (spell, target.crab.is_some(), target.transformed);
    notes.note(Medium, "spell", (what, kind(target.object), pattern));
    notes.note(
        Medium,
        "beam",
        (spell, target.crab.is_some(), is_left, is_at_edge, gap(at, fairy.body.at), alignment(at)),
    );
    notes.note(Low, "beam's row", (target.crab, is_left, hit.y - at.y, (hit.x - at.x).clamp(-1, TILE)));
    if pattern == Some(Object::CRAB) && target.object.is_crab() {
        notes.note(High, "crab on crab", (what, wand.pattern == Some(target.object)));
    }
    if world.queue.iter().any(|it| it.picked_up || it.cancelled || it.at != at && gap(it.at, at).is_some()) {
        notes.note(High, "target's past", (what, history(world, at, target.object)));
    }
    let crowd = crabs_near(world, at, target.crab).filter(|(gap, _)| *gap <= TILE);
    if spell == Spell::Scan || target.transformed {
        return crowd.for_each(|near| notes.note(Low, "crowded target", (what, near)));
    }
    for (gap, state) in crowd {
        notes.note(High, "crowded projection", (what, pattern.map(class), gap, state));
        notes.note(Medium, "projection under a crab", (what, pattern, class(target.object), gap < TILE));
    }
    if target.crab.is_some() {
        notes.note(High, "projection on a crab", (pattern.map(class), contents(grid, at), alignment(at)));
    } else if !at.is_aligned() {
        notes.note(High, "projection off the tiles", (pattern.map(class), class(target.object)));
    }
}

/// The transformations whose time is up, just before the rules look at them.
pub(super) fn of_undoing(notes: &mut Vec<Situation>, world: &World, now: Time) {
    let is_due = |it: &&Transformation| now.wrapping_sub(it.since) >= world.settings.transformation_time;
    for (place, change) in world.queue.iter().take_while(|it| is_due(it) || it.cancelled).enumerate() {
        let fate = (change.crab.is_some(), change.picked_up, change.cancelled);
        notes.note(High, "undo's turn", (fate, place.min(2), world.wand.beam_shown, world.fairy.dead));
        if world.wand.beam_shown || change.cancelled {
            continue;
        }
        notes.note(Medium, "undo", (fate, kind(change.old), kind(change.new)));
        if change.picked_up { of_pocket(notes, world, change) } else { of_place(notes, world, change) }
    }
}

fn of_pocket(notes: &mut Vec<Situation>, world: &World, change: &Transformation) {
    let (fairy, old) = (&world.fairy, (class(change.old), change.crab.is_some()));
    let at = fairy.body.at;
    notes.note(High, "pocket", (old, contents(&world.grid, at), at.is_aligned()));
    notes.note(Medium, "pocket's moment", (old, deed(fairy.action), alignment(at)));
    notes.note(High, "loss", (change.new, super::progress::count(fairy, change.new)));
    if old.0 == Class::Item {
        notes.note(High, "regain", (change.old, super::progress::count(fairy, change.old)));
    }
    crabs_near(world, at, change.crab).for_each(|near| notes.note(High, "crowded pocket", (old, near)));
}

fn of_place(notes: &mut Vec<Situation>, world: &World, change: &Transformation) {
    let (at, old) = (change.at, (class(change.old), change.crab.is_some()));
    let is_intact = at.corners().into_iter().all(|corner| world.grid.at(corner) == change.new);
    notes.note(High, "place", (old, is_intact, at.is_aligned(), world.grid.off_grid().count().min(2)));
    if !is_intact {
        notes.note(High, "changed place", (old, class(change.new), contents(&world.grid, at)));
    }
    if let Some(gap) = gap(at, world.fairy.body.at) {
        notes.note(High, "undo on the fairy", (old, class(change.new), gap));
    }
    for (gap, state) in crabs_near(world, at, change.crab) {
        notes.note(High, "undo on a crab", (old, gap, state));
        notes.note(Medium, "kinds on a crab", (kind(change.old), old.1, class(change.new), gap < TILE));
    }
}

/// An implosion at `centre` that has just been, with the `crabs` as they were at the start of the step, and the
/// objects that it took. `by_wand` says whether a projection set it off.
pub(super) fn of_implosion(
    notes: &mut Vec<Situation>,
    world: &World,
    crabs: &[Crab],
    (centre, by_wand): (Cell, bool),
    debris: &[(Cell, Object)],
) {
    let fairy = &world.fairy;
    notes.note(High, "implosion", (by_wand, gap(centre, fairy.body.at), fairy.dead));
    notes.note(Medium, "implosion's moment", (stance(fairy.pose), fairy.imploded));
    notes.note(Medium, "implosion's place", (edges(centre), alignment(centre)));
    notes.note(Low, "implosion's size", debris.len());
    for (index, crab) in crabs.iter().enumerate().filter(|(_, crab)| crab.exists) {
        let (state, gap) = (crab_state(world, index, crab), gap(centre, crab.body.at));
        notes.note(High, "imploding crab", (by_wand, gap, state));
        if gap.is_some() {
            notes.note(
                High,
                "imploding crab's past",
                (index, state, history(world, crab.body.at, crab.look)[0]),
            );
        }
    }
    for &(at, object) in debris.iter().filter(|(_, object)| *object >= Object::CRAB) {
        notes.note(Medium, "debris", (kind(object), at.is_aligned(), gap(centre, at)));
        notes.note(Low, "debris's side", (bearing(centre, at), gap(centre, at), at.is_aligned()));
        notes.note(High, "debris's past", (class(object), history(world, at, object)));
    }
    // What was only just out of reach.
    for (x, y) in [(-2, 0), (TILE + 1, 0), (0, -2), (0, TILE + 1)] {
        notes.note(Medium, "spared", (x, y, world.grid.at(centre + (x, y)) != Object::EMPTY));
    }
}

/// The imploded crabs whose absence is over, just before their turns.
pub(super) fn of_returning(notes: &mut Vec<Situation>, world: &World, now: Time) {
    let is_due = |since: Time| now.wrapping_sub(since) >= world.settings.crab_absence;
    let mut due = 0;
    for (index, crab) in
        world.crabs.iter().enumerate().filter(|(_, crab)| crab.imploded_at.is_some_and(is_due))
    {
        let door = world.door;
        due += 1;
        notes.note(High, "return", (contents(&world.grid, door), kind(world.grid.at(door)), due));
        notes.note(High, "returning crab", (index, crab.look.is_crab(), crab.transformed, crab.held));
        notes.note(High, "return near the fairy", gap(door, world.fairy.body.at));
        crabs_near(world, door, Some(index)).for_each(|near| notes.note(High, "crowded return", near));
    }
}

/// Whether a spell is about to be finished, and which.
pub(super) fn spell_in_flight(world: &World) -> Option<Spell> {
    if let Action::Finish(spell) = world.fairy.action { Some(spell) } else { None }
}
