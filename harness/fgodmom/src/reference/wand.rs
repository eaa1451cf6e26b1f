//! Scanning, projecting, changing back, and implosions.

use game::Object;
use game::rules::{Cell, World};

use super::scene;

fn has_imploded(world: &World) -> bool {
    world.crabs[0].imploded_at.is_some()
}

#[test]
fn a_transformation_lasts_46_steps() {
    let steps = scene("o.F.#").play("Left1 z3 Right1 Space2 -47");
    assert_eq!(steps.first(|world| world.wand.pattern == Some(Object::PENNY)), Some(3));
    assert_eq!(steps.tile(4, [6, 7, 52, 53]), [Object::BRICK, Object::PENNY, Object::PENNY, Object::BRICK]);
}

#[test]
fn nothing_changes_back_while_the_beam_shows() {
    let steps = scene("o.F.#").play("Left1 z3 Right1 Space2 -45 z2");
    assert_eq!(steps.tile(4, [53, 54]), [Object::PENNY, Object::BRICK]);
}

#[test]
fn an_empty_wand_projects_nothing_and_iron_is_immune() {
    let steps = scene("IoF.X").play("Space2 z2 Left1 z2 Right1 Space2 Left6 Space3");
    assert_eq!(steps.first(|world| world.wand.pattern.is_some()), Some(6));
    assert_eq!(steps.count(|world| !world.queue.is_empty()), 0);
}

#[test]
fn what_is_transformed_is_immune() {
    let steps = scene("koF.#").play("Left1 z3 Right1 Space2 Left2 z3 Right1 Space2 z2");
    assert_eq!((steps.last().wand.pattern, steps.tile(4, [17])), (Some(Object::KEY), [Object::PENNY]));
}

#[test]
fn a_carried_item_becomes_the_item_that_it_was() {
    let steps = scene("o.Fk").play("Left1 z3 Right1 Space2 Right2 -45");
    assert_eq!(
        [9, 54].map(|step| &steps.after(step).fairy).map(|it| (it.pennies, it.keys)),
        [(1, 0), (0, 1)]
    );
}

#[test]
fn a_carried_ladder_is_put_down_where_she_stands() {
    let steps = scene("o.FH").play("Left1 z3 Right1 Space2 Right9 -38 Up5");
    assert_eq!(steps.last().grid.off_grid().collect::<Vec<_>>(), [Cell { x: 17, y: 32 }]);
    assert_eq!(steps.fairy([59]), [(17, 28)]);
}

#[test]
fn a_carried_brick_kills() {
    let steps = scene("o.F#").play("Left1 z3 Right1 Space2 Right2 -44");
    assert_eq!(steps.first(|world| world.fairy.dead), Some(53));
}

#[test]
fn a_carried_crab_kills() {
    let steps = scene("oF....C").play("Left1 z3 Right1 Space2 Right20 -26");
    assert_eq!((steps.first(|world| world.fairy.dead), steps.crab(0, [53])), (Some(53), steps.fairy([53])));
}

#[test]
fn a_carried_object_implodes_on_another() {
    let steps = scene("o.FHIX").play("Left1 z3 Right1 Space2 Right8 -38");
    assert_eq!((steps.first(|world| world.fairy.imploded), steps.tile(5, [53])), (Some(53), [Object::EMPTY]));
}

#[test]
fn a_projection_on_a_crab_that_overlaps_an_object_implodes() {
    let steps = scene("oF..H.C.......D").play("Left1 z3 Right1 -6 Space2 -48");
    assert_eq!((steps.first(has_imploded), steps.count(has_imploded)), (Some(13), 46));
    assert_eq!((steps.tile(4, [13]), steps.crab(0, [59])), ([Object::EMPTY], [(56, 32)]));
}

#[test]
fn a_brick_projected_under_a_crab_implodes() {
    let steps = scene("#F..o.C").play("Left1 z3 Right1 Space2");
    assert_eq!((steps.first(has_imploded), steps.tile(4, [7])), (Some(7), [Object::EMPTY]));
}

#[test]
fn a_brick_that_comes_back_on_a_crab_implodes() {
    let steps = scene("oF...#............C").play("Left1 z3 Right1 Space2 -46");
    assert_eq!((steps.first(has_imploded), steps.tile(5, [53])), (Some(53), [Object::EMPTY]));
}

#[test]
fn a_crab_that_comes_back_on_another_implodes() {
    let steps = scene("oF....C..........C").play("Left1 z3 Right1 Space2 -46");
    assert!(steps.last().crabs[..2].iter().all(|crab| crab.imploded_at.is_some()));
}
