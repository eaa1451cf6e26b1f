//! The quirks, by the names that `docs/guide/rules.md` gives them. The game crate tests those that show only on screen.
//! In each test, `scene` takes the level's bottom rows, separated by `/`, and `play` takes keys with the number of
//! steps for which each is held; `-` is no key.

use game::Object;
use game::rules::{Pose, Side};

use super::scene;

#[test]
fn the_warp_key() {
    let steps = scene("Fooooooo.k.D").play("Right29 z3 Right4 Space3 -50");
    assert_eq!(steps.tile(11, [38, 39, 89]), [Object::DOOR, Object::WARP_KEY, Object::WARP_KEY]);
}

#[test]
fn statues() {
    let steps = scene("#F..........C").play("z3 Left1 Space2 Left3");
    assert!(steps.last().fairy.body.blocked && !steps.last().fairy.dead && steps.tile(0, [9])[0].is_crab());
}

#[test]
fn the_wand_follows_her_last_move() {
    let steps = scene(".F/.#/.").play("Left4 -10 z3");
    assert_eq!(
        (steps.after(14).fairy.pose, steps.last().fairy.pose),
        (Pose::Landing, Pose::Wand(Side::Left))
    );
}

#[test]
fn wrapping_columns() {
    let steps = scene(".F/XXX/././././././#").play("Left1 Up1 z3");
    assert_eq!((steps.after(2).fairy.body.dx, steps.last().fairy.pose), (1, Pose::Wand(Side::Right)));
}

#[test]
fn the_wall_that_comes_and_goes() {
    let column = "..................";
    let rows = format!("{column}F/{column}H/{column}H/{column}H/{column}H");
    // A step takes three ticks at this speed, so in 256 steps the low byte of the tick counter takes every value,
    // including the two that are walls.
    let steps = scene(&rows).at_mhz("2.5").play("Down2 Right256");
    assert!(steps.count(|world| world.fairy.body.dy != 0) > 2);
}

#[test]
fn the_inherited_door() {
    let steps = scene("FoooooookD").with_level(1, "Fooooooo").play("Right33 Right26");
    assert_eq!((steps.last().level, steps.tile(9, [59])), (1, [Object::DOOR]));
}

#[test]
fn the_fourth_crab() {
    let steps = scene("CCC/XXX/..F.C").play("Right12");
    assert_eq!((steps.count(|world| world.fairy.dead), steps.fairy([12])), (0, [(20, 32)]));
}

#[test]
fn the_crab_that_is_not_there() {
    let steps = scene("oF...HC....C").play("Left1 z3 Right1 -4 Space2 Right9 -5 Space3 -40");
    assert_eq!(steps.first(|world| world.crabs[0].imploded_at.is_some()), Some(28));
    assert_eq!((steps.last().fairy.pennies, steps.last().fairy.dead), (1, false));
}

#[test]
fn mistaken_identity() {
    let steps = scene("o.FH.....C").play("Left1 z3 Right1 Space2 Right1 -13 Space3 Right2");
    assert_eq!((steps.last().fairy.pennies, steps.last().queue[1].picked_up), (2, false));
}
