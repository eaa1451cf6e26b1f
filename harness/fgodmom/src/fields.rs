//! Converts the rewrite's world to JSON, with the same field names and numbers that the profile reads from the
//! original's memory, so that the two can be compared.

use game::Object;
use game::rules::{Action, Cell, Crab, Fairy, Requests, Side, Spell, Transformation, Wand, World};
use serde_json::{Value, json};

/// The value that the original stores as the wand's pattern before anything has been scanned.
const NO_PATTERN: u8 = 255;

pub(super) fn fields(world: &World) -> Value {
    let mut fields = json!({
        "level": world.level + 1,
        "seed": world.random.seed,
        "coin_to_place": if world.coin_given { Object::EMPTY.0 } else { Object::LIFE_COIN.0 },
        "second_foot": world.fairy.second_foot,
        "crabs_flee": world.settings.crabs_flee,
        "slow_crabs": world.settings.slow_crabs,
        "transformation_time": world.settings.transformation_time,
        "crab_absence": world.settings.crab_absence,
    });
    let column = |cells: &[Object]| cells.iter().map(|object| object.0).collect::<Value>();
    fields["fairy"] = fairy(&world.fairy);
    fields["wand"] = wand(&world.wand);
    fields["requests"] = requests(world.requests);
    fields["crabs"] = world.crabs.iter().map(crab).collect();
    fields["queue"] = world.queue.iter().map(transformation).collect();
    fields["door"] = place(world.door);
    fields["coin"] = place(world.coin);
    fields["finished"] = world.finished[..].into();
    fields["off_grid"] = world.grid.off_grid().map(place).collect();
    fields["grid"] = world.grid.columns().map(column).collect();
    fields
}

fn place(Cell { x, y }: Cell) -> Value {
    json!({ "x": x, "y": y })
}

fn fairy(fairy: &Fairy) -> Value {
    json!({
        "x": fairy.body.at.x,
        "y": fairy.body.at.y,
        "frame": fairy.pose.picture().0,
        "dx": fairy.body.dx,
        "dy": fairy.body.dy,
        "blocked": fairy.body.blocked,
        "dead": fairy.dead,
        "imploded": fairy.imploded,
        "level_done": fairy.level_done,
        "last_dx": if fairy.last_side == Side::Left { -1 } else { 1 },
        "last_dy": fairy.last_dy,
        "action": action(fairy.action),
        "previous_action": action(fairy.previous_action),
        "pennies": fairy.pennies,
        "lives": fairy.lives,
        "keys": fairy.keys,
        "warp_keys": fairy.warp_keys,
    })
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

fn wand(wand: &Wand) -> Value {
    json!({
        "pattern": wand.pattern.map_or(NO_PATTERN, |object| object.0),
        "hit": wand.target.is_some(),
        "target": wand.target.map(|target| target.object.0),
        "target_crab": wand.target.and_then(|target| target.crab),
        "target_transformed": wand.target.map(|target| target.transformed),
        "reach": wand.reach,
        "beam_shown": wand.beam_shown,
        "halo_shown": wand.halo_shown,
        "beam_colour": wand.beam_shown.then_some(if wand.spell == Spell::Scan { 12 } else { 14 }),
    })
}

fn requests(requests: Requests) -> Value {
    json!({
        "save": requests.save,
        "restore": requests.restore,
        "pause": requests.pause,
        "help": requests.help,
        "boss": requests.boss,
        "joystick": requests.joystick,
        "restart": requests.restart,
        "first_level_help": requests.first_level_help,
        "controls": requests.controls,
        "warp_message": requests.warp_message,
    })
}

fn crab(crab: &Crab) -> Value {
    json!({
        "x": crab.body.at.x,
        "y": crab.body.at.y,
        "frame": crab.look.0,
        "dx": crab.body.dx,
        "dy": crab.body.dy,
        "transformed": crab.transformed,
        "blocked": crab.body.blocked,
        "imploded": crab.imploded_at.is_some(),
        "imploded_at": crab.imploded_at,
        "held": crab.held,
        "moved": crab.moved,
        "exists": crab.exists,
        "on_beat": crab.on_beat,
    })
}

fn transformation(transformation: &Transformation) -> Value {
    json!({
        "x": transformation.at.x,
        "y": transformation.at.y,
        "old": transformation.old.0,
        "new": transformation.new.0,
        "crab": transformation.crab,
        "picked_up": transformation.picked_up,
        "cancelled": transformation.cancelled,
        "since": transformation.since,
    })
}
