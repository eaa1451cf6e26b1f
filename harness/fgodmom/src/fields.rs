//! Gives the rewrite's world the same field names and numbers that the profile reads from the original's memory, so
//! that the two can be compared. The fields are in the profile's order, which makes that quick.

use game::Object;
use game::rules::{Action, Cell, Crab, Fairy, Requests, Side, Spell, Transformation, Wand, World};
use godmom_core::packed::Packed;
use serde_json::Value;

/// The value that the original stores as the wand's pattern before anything has been scanned.
const NO_PATTERN: u8 = 255;

pub(super) fn fields(world: &World) -> Value {
    pack(world).unpack()
}

pub(super) fn pack(world: &World) -> Packed {
    let mut packed = Packed::for_state();
    packed.object(|state| {
        state.field("level", world.level + 1);
        state.field("seed", world.random.seed);
        fairy(state.name("fairy"), &world.fairy);
        wand(state.name("wand"), &world.wand);
        requests(state.name("requests"), world.requests);
        state.name("crabs").array(&world.crabs, crab);
        state.name("queue").array(&world.queue, transformation);
        state.name("off_grid").array(world.grid.off_grid(), place);
        place(state.name("door"), world.door);
        place(state.name("coin"), world.coin);
        state.field("coin_to_place", if world.coin_given { Object::EMPTY.0 } else { Object::LIFE_COIN.0 });
        state.field("second_foot", world.fairy.second_foot);
        state.field("crabs_flee", world.settings.crabs_flee);
        state.field("slow_crabs", world.settings.slow_crabs);
        state.field("transformation_time", world.settings.transformation_time);
        state.field("crab_absence", world.settings.crab_absence);
        state.name("finished").array(world.finished, |levels, is_finished| levels.value(&is_finished.into()));
        let column = |grid: &mut Packed, cells: &[Object]| grid.bytes(cells.iter().map(|object| object.0));
        state.name("grid").array(world.grid.columns(), column);
    });
    packed
}

fn place(packed: &mut Packed, Cell { x, y }: Cell) {
    packed.object(|fields| {
        fields.field("x", x);
        fields.field("y", y);
    });
}

fn fairy(packed: &mut Packed, fairy: &Fairy) {
    packed.object(|fields| {
        fields.field("x", fairy.body.at.x);
        fields.field("y", fairy.body.at.y);
        fields.field("frame", fairy.pose.picture().0);
        fields.field("dx", fairy.body.dx);
        fields.field("dy", fairy.body.dy);
        fields.field("blocked", fairy.body.blocked);
        fields.field("dead", fairy.dead);
        fields.field("imploded", fairy.imploded);
        fields.field("level_done", fairy.level_done);
        fields.field("last_dx", if fairy.last_side == Side::Left { -1 } else { 1 });
        fields.field("last_dy", fairy.last_dy);
        fields.field("action", action(fairy.action));
        fields.field("previous_action", action(fairy.previous_action));
        fields.field("pennies", fairy.pennies);
        fields.field("lives", fairy.lives);
        fields.field("keys", fairy.keys);
        fields.field("warp_keys", fairy.warp_keys);
    });
}

fn action(action: Action) -> Option<u8> {
    let scan = |spell| u8::from(spell == Spell::Scan);
    Some(match action {
        Action::Move => 0,
        Action::Fall => 1,
        Action::Turn => 2,
        Action::RaiseWand(spell) => 3 + scan(spell),
        Action::Fire(spell) => 5 + scan(spell),
        Action::Finish(spell) => 7 + scan(spell),
        Action::Idle => 9,
        Action::Warp => 10,
        Action::Quit => 12,
        Action::Menu => 14,
        _ => return None,
    })
}

fn wand(packed: &mut Packed, wand: &Wand) {
    packed.object(|fields| {
        fields.field("pattern", wand.pattern.map_or(NO_PATTERN, |object| object.0));
        fields.field("hit", wand.target.is_some());
        fields.field("target", wand.target.map(|target| target.object.0));
        fields.field("target_crab", wand.target.and_then(|target| target.crab));
        fields.field("target_transformed", wand.target.map(|target| target.transformed));
        fields.field("reach", wand.reach);
        fields.field("beam_shown", wand.beam_shown);
        fields.field("halo_shown", wand.halo_shown);
        fields
            .field("beam_colour", wand.beam_shown.then_some(if wand.spell == Spell::Scan { 12 } else { 14 }));
    });
}

fn requests(packed: &mut Packed, requests: Requests) {
    packed.object(|fields| {
        fields.field("save", requests.save);
        fields.field("restore", requests.restore);
        fields.field("pause", requests.pause);
        fields.field("help", requests.help);
        fields.field("boss", requests.boss);
        fields.field("joystick", requests.joystick);
        fields.field("restart", requests.restart);
        fields.field("first_level_help", requests.first_level_help);
        fields.field("controls", requests.controls);
        fields.field("warp_message", requests.warp_message);
    });
}

fn crab(packed: &mut Packed, crab: &Crab) {
    packed.object(|fields| {
        fields.field("x", crab.body.at.x);
        fields.field("y", crab.body.at.y);
        fields.field("frame", crab.look.0);
        fields.field("dx", crab.body.dx);
        fields.field("dy", crab.body.dy);
        fields.field("transformed", crab.transformed);
        fields.field("blocked", crab.body.blocked);
        fields.field("imploded", crab.imploded_at.is_some());
        fields.field("imploded_at", crab.imploded_at);
        fields.field("held", crab.held);
        fields.field("moved", crab.moved);
        fields.field("exists", crab.exists);
        fields.field("on_beat", crab.on_beat);
    });
}

fn transformation(packed: &mut Packed, transformation: &Transformation) {
    packed.object(|fields| {
        fields.field("x", transformation.at.x);
        fields.field("y", transformation.at.y);
        fields.field("old", transformation.old.0);
        fields.field("new", transformation.new.0);
        fields.field("crab", transformation.crab);
        fields.field("picked_up", transformation.picked_up);
        fields.field("cancelled", transformation.cancelled);
        fields.field("since", transformation.since);
    });
}
