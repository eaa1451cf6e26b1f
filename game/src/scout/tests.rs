use super::*;
use crate::level_file::LevelSet;
use crate::rules::{Keys, World};

/// A crab that cannot cross the gap to the fairy, with a brick to scan on her other side.
fn levels() -> Vec<Level> {
    let rows = ["...................\n".repeat(7), "#..F..oC...........\nXXXXX.XXX..........\n".to_owned()];
    LevelSet::from_text(&rows.concat()).unwrap().levels().to_vec()
}

fn explore(levels: &[Level]) -> Vec<Segment> {
    Scout::new(1).explore(&Outing { levels, level: 0, seed: 1, options: &Options::default() }, &|| ())
}

/// The world after the play that ends with the segment `last`, up to her death.
fn replay(levels: &[Level], segments: &[Segment], last: usize) -> World {
    let path: Vec<_> = std::iter::successors(Some(last), |index| segments[*index].parent).collect();
    let (mut world, mut held, mut steps) = (World::at_level(0, &levels[0], 1), Vec::new(), 0..);
    for stroke in path.into_iter().rev().flat_map(|index| &segments[index].strokes) {
        match *stroke {
            Stroke::Press(code) => held.push(code),
            Stroke::Release(code) => held.retain(|other| *other != code),
            Stroke::Step if world.fairy.dead => break,
            Stroke::Step => world.step_unwatched(steps.next().unwrap(), Keys::of(&held)),
        }
    }
    world
}

#[test]
fn its_keys_lead_to_an_implosion_and_to_carrying_a_transformed_object() {
    let levels = levels();
    let segments = explore(&levels);
    let worlds: Vec<World> = (0..segments.len()).map(|last| replay(&levels, &segments, last)).collect();
    assert!(worlds.iter().any(|world| world.crabs[0].imploded_at.is_some()));
    assert!(worlds.iter().any(|world| world.queue.iter().any(|change| change.picked_up)));
    assert_eq!(segments, explore(&levels));
}

#[test]
fn the_play_that_a_panic_interrupts_is_known() {
    let (levels, mut scout, beats) = (levels(), Scout::new(1), std::cell::Cell::new(0));
    let heartbeat = || assert!(beats.replace(beats.get() + 1) < 5);
    let outing = Outing { levels: &levels, level: 0, seed: 1, options: &Options::default() };
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| scout.explore(&outing, &heartbeat)))
            .is_err()
    );
    assert_eq!(scout.interrupted_play().iter().filter(|stroke| **stroke == Stroke::Step).count(), 6);
}
