//! How crabs hunt.

use super::scene;

#[test]
fn a_crab_spends_a_step_on_choosing() {
    assert_eq!(scene("F.....C").play("-5").crab(0, [1, 2, 5]), [(24, 32), (23, 32), (20, 32)]);
}

#[test]
fn a_scared_crab_flees() {
    assert_eq!(scene("F.....C").with_option("SCARE").play("-5").crab(0, [5]), [(28, 32)]);
}

#[test]
fn a_slow_crab_acts_every_second_step() {
    assert_eq!(
        scene("F.....C").with_option("SLOCRAB").play("-9").crab(0, [3, 4, 9]),
        [(23, 32), (23, 32), (20, 32)]
    );
}

#[test]
fn a_crab_is_afraid_of_heights() {
    assert_eq!(scene("F...C/#..##/.").play("-12").crab(0, [5, 12]), [(12, 24); 2]);
}

#[test]
fn a_crab_takes_a_ladder_down_and_up() {
    let steps = scene("......C/F...##H#/##H...H./..H...H.").play("-70");
    assert!(
        steps.count(|world| world.crabs[0].body.dy == -1) > 0
            && steps.count(|world| world.crabs[0].body.dy == 1) > 0
    );
    assert_ne!(steps.last().random.seed, super::SEED);
}

#[test]
fn a_climbing_crab_steps_off_on_the_fairys_side() {
    let steps = scene("F...H/####H/...XHC").play("-28");
    assert!(steps.first(|world| world.crabs[0].body.at.y == 24 && world.crabs[0].body.at.x < 16).is_some());
}

#[test]
fn a_crab_hangs_above_another() {
    let steps = scene("....C/...../F..XCX").play("-10");
    assert_eq!(steps.crab(0, [4, 10]), [(16, 28); 2]);
}

#[test]
fn a_scan_holds_a_crab_for_a_step() {
    let steps = scene("F......C").play("-2 z3 -2");
    assert_eq!(steps.crab(0, [4, 5, 6]), [(25, 32), (25, 32), (24, 32)]);
}

#[test]
fn a_crab_cannot_be_turned_into_a_crab() {
    let steps = scene("F......C").play("z3 Space2 -2");
    assert!(steps.last().wand.pattern.is_some() && steps.count(|world| world.crabs[0].transformed) == 0);
}
