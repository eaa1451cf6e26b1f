//! Moving, collecting, and the end of a level.

use game::Object;
use game::rules::{HALL_OF_DOORS, Pose};

use super::scene;

#[test]
fn turning_costs_a_step() {
    let steps = scene("..F").play("Right7 -1 Left8 -2");
    assert_eq!(steps.fairy([7, 9, 16]), [(15, 32), (15, 32), (8, 32)]);
}

#[test]
fn walls_and_edges_stop_her() {
    let steps = scene(".F.#").play("Right6 Left11 Up2 Down2");
    assert_eq!(steps.fairy([6, 17, 21]), [(8, 32), (0, 32), (0, 32)]);
}

#[test]
fn she_is_nudged_off_a_ledge_and_landing_costs_a_step() {
    let steps = scene("F/#/.").play("Right14");
    assert_eq!(steps.fairy([3, 4, 11, 12, 13]), [(3, 24), (4, 25), (4, 32), (4, 32), (5, 32)]);
    assert_eq!(steps.after(12).fairy.pose, Pose::Landing);
}

#[test]
fn she_snaps_to_a_ladder_and_climbs_to_its_top() {
    let steps = scene("..H/F.H").play("Right6 Up10 -2 Down3 -2 Left2 Down+Right6 -2");
    assert_eq!(steps.fairy([7, 8, 16, 21]), [(7, 31), (8, 30), (8, 24), (8, 27)]);
}

#[test]
fn she_rounds_corners() {
    let steps = scene("#H#/FH.").play("Right4 Up1 Right1 Up1");
    assert_eq!(steps.fairy([5, 6, 7]), [(4, 31), (5, 32), (4, 31)]);
}

#[test]
fn seven_pennies_bring_the_door_and_the_coin() {
    let steps = scene("FoooooooLDk").with_level(1, "..F").play("Right37 -2");
    assert_eq!(
        [steps.tile(8, [24, 25]), steps.tile(9, [24, 25])],
        [Object::LIFE_COIN, Object::DOOR].map(|it| [Object::EMPTY, it])
    );
    // She passes the door until she has the key.
    assert_eq!(steps.first(|world| world.fairy.level_done), Some(37));
    assert_eq!((steps.last().level, steps.last().fairy.lives), (1, 22));
}

#[test]
fn the_door_and_the_coin_go_when_a_penny_does() {
    let steps = scene("FooooooH.LD").play("z3 Right21 Space3 Right4 -45");
    assert_eq!(steps.tile(10, [31, 72, 73]), [Object::DOOR, Object::DOOR, Object::EMPTY]);
    assert_eq!(steps.tile(9, [72, 73]), [Object::LIFE_COIN, Object::EMPTY]);
}

#[test]
fn the_hall_has_a_door_to_each_level() {
    let steps = scene("F")
        .with_level(HALL_OF_DOORS, "D..F..D")
        .with_level(43, ".F")
        .with_option("AW")
        .play("w1 Right9 -1");
    assert_eq!([1, 2, 11].map(|step| steps.after(step).level), [0, HALL_OF_DOORS, 43]);
    assert_eq!(steps.last().fairy.warp_keys, 1);
}

#[test]
fn death_costs_a_life_and_restarts_the_level() {
    let steps = scene("F.C").play("-8");
    assert_eq!(steps.first(|world| world.fairy.dead), Some(6));
    assert_eq!((steps.last().fairy.lives, steps.crab(0, [7])), (19, [(8, 32)]));
}

#[test]
fn death_costs_an_immortal_nothing() {
    let steps = scene("F.C").with_option("IMMORT").play("-6");
    assert!(steps.last().fairy.dead && steps.last().fairy.lives == 20);
}
