//! Replays a solution to see which spells it casts, and what comes of each.

use super::Trick;
use crate::rules::{Action, Cell, Keys, Spell, World};
use crate::{Level, Object};

/// A projection in a solution.
#[derive(Clone, Copy, Debug)]
pub(super) struct Projection {
    pub pattern: Object,
    /// Any picture of a crab is [`Object::CRAB`] here.
    pub target: Object,
    pub at: Cell,
    /// She picks up what it made.
    pub carried: bool,
    /// She goes down through what it made.
    pub descended: bool,
    /// It ends in an implosion, at once or when its time is up.
    pub implodes: bool,
}

impl Projection {
    pub fn trick(&self) -> Option<Trick> {
        Some(match (self.target, self.pattern) {
            (Object::BRICK, _) if self.implodes => Trick::CrabTrap,
            _ if self.implodes => Trick::Implosion,
            (Object::CRAB, _) if self.carried => Trick::PocketCrab,
            (Object::CRAB, Object::BRICK) => Trick::CrabStep,
            (Object::CRAB, _) => Trick::HarmlessCrab,
            (Object::LADDER, _) if self.carried => Trick::MovingLadder,
            (_, Object::KEY) => Trick::BorrowedKey,
            (_, Object::PENNY) => Trick::BorrowedPenny,
            (Object::BRICK, _) if self.descended => Trick::Trapdoor,
            (Object::BRICK, _) => Trick::OpenWall,
            (_, Object::LADDER) => Trick::MadeLadder,
            (_, Object::BRICK) => Trick::TimedBridge,
            _ => return None,
        })
    }
}

/// The projections that hit something when `keys` are played, in order. What happens between one and the next is
/// put down to the earlier, which is right for solutions that cast one spell at a time.
pub(super) fn cast_in(level: &Level, seed: u32, keys: &[Keys]) -> Vec<Projection> {
    let mut world = World::at_level(0, level, seed);
    let mut projections: Vec<Projection> = Vec::new();
    let imploded = |world: &World| world.crabs.iter().filter(|crab| crab.imploded_at.is_some()).count();
    for (step, keys) in (0..).zip(keys) {
        let imploded_before = imploded(&world);
        world.step_unwatched(step, *keys);
        projections.extend(just_fired(&world));
        if let Some(last) = projections.last_mut() {
            last.implodes |= imploded(&world) > imploded_before;
            last.carried |= world.pending().any(|change| change.at == last.at && change.picked_up);
            last.descended |= world.fairy.body.at == last.at + (0, 1) && world.fairy.body.dy == 1;
        }
    }
    projections
}

fn just_fired(world: &World) -> Option<Projection> {
    let hit = world.wand.target.filter(|_| world.fairy.action == Action::Finish(Spell::Project))?;
    let (target, at) = match hit.crab {
        Some(crab) => (Object::CRAB, world.crabs[crab].body.at),
        None => (hit.object, world.grid.corner_of(Cell { x: world.wand.reach, y: world.fairy.body.at.y })),
    };
    let pattern = world.wand.pattern?;
    Some(Projection { pattern, target, at, carried: false, descended: false, implodes: false })
}
