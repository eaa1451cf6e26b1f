//! Macro moves: actions of several steps, each of which ends where there is something new to decide.

use super::random::SearchRng;
use super::simulation::{Simulation, StepInput, is_casting};
use crate::Object;
use crate::rules::{Action, Cell, Pose, Side, Spell, TILE, World};

/// In steps. No wait is much longer than a transformation lasts.
const LONGEST_WAIT: usize = 48;

/// Sideways and downwards: -1, 0 or 1 each.
pub(crate) type Heading = (i8, i8);

/// A level that moves can be made on.
pub(crate) trait Playable {
    fn world(&self) -> &World;

    fn step(&mut self, input: StepInput);

    fn is_over(&self) -> bool;
}

impl Playable for Simulation {
    fn world(&self) -> &World {
        &self.world
    }

    fn step(&mut self, input: StepInput) {
        Simulation::step(self, input);
    }

    fn is_over(&self) -> bool {
        Simulation::is_over(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MacroMove {
    /// As far as the next tile, or for `cells` if that comes first.
    Go {
        heading: Heading,
        cells: u8,
    },
    Cast(Spell, Side),
    Wait(u8),
    /// Until the oldest transformation is undone.
    AwaitUndo,
    /// Waits until a crab that overlaps an object is in the beam, and projects on it, which causes an implosion.
    Ambush(Side),
}

impl MacroMove {
    /// A random move that could have an effect here. Walking tends to keep the `heading` of the last move.
    pub fn random(world: &World, heading: Heading, uses_wand: bool, rng: &mut SearchRng) -> Self {
        let side = rng.pick(&[Side::Left, Side::Right]);
        let pattern = world.wand.pattern;
        // The ranges are percentages. A move that is of no use here gives its share to walking.
        match rng.below(100) {
            0..25 if pattern.is_some() && has_target(world, side) => Self::Cast(Spell::Project, side),
            25..31 if uses_wand && has_target(world, side) => Self::Cast(Spell::Scan, side),
            31..35 => Self::Wait(rng.pick(&[1, 2, 3, 5, 8, 16])),
            35..38 if !world.queue.is_empty() => Self::AwaitUndo,
            38..46 if world.queue.iter().any(|it| it.picked_up) => Self::AwaitUndo,
            46..48 if pattern.is_some() && has_crab_near_beam(world) => Self::Ambush(side),
            _ => Self::random_walk(heading, rng),
        }
    }

    fn random_walk(heading: Heading, rng: &mut SearchRng) -> Self {
        let heading = match rng.below(100) {
            0..50 if heading != (0, 0) => heading,
            50..60 => (rng.pick(&[-1, 1]), rng.pick(&[-1, -1, 1])),
            _ => rng.pick(&[(-1, 0), (1, 0), (0, -1), (-1, 0), (1, 0), (0, -1), (0, 1)]),
        };
        Self::Go { heading, cells: if rng.percent(15) { rng.pick(&[1, 2, 3]) } else { TILE as u8 } }
    }

    /// Plays the move and any fall after it, and adds the steps to `inputs`. Returns false if she died or was stuck.
    pub(super) fn make(self, sim: &mut Simulation, inputs: &mut Vec<StepInput>) -> bool {
        let moved = self.play(sim, inputs);
        sim.is_won() || moved && !sim.is_lost()
    }

    /// The same on any level. Returns false if she was stuck.
    pub fn play(self, sim: &mut impl Playable, inputs: &mut Vec<StepInput>) -> bool {
        let mut mover = Mover { sim, inputs };
        let moved = match self {
            Self::Go { heading, cells } => mover.go(heading, cells),
            Self::Cast(spell, side) => {
                mover.face(side);
                mover.cast(spell)
            }
            Self::Wait(steps) => (0..steps).all(|_| mover.step(StepInput::REST)),
            Self::AwaitUndo => {
                let pending = mover.sim.world().queue.len();
                mover.wait_until(|world| world.queue.len() < pending)
            }
            Self::Ambush(side) => {
                mover.face(side);
                mover.wait_until(|world| would_implode(world, side)) && mover.cast(Spell::Project)
            }
        };
        let is_falling = |world: &World| world.fairy.action == Action::Fall && !world.fairy.body.blocked;
        while is_falling(mover.sim.world()) && mover.step(StepInput::REST) {}
        moved
    }
}

/// Plays steps, and records their inputs.
struct Mover<'a, P> {
    sim: &'a mut P,
    inputs: &'a mut Vec<StepInput>,
}

impl<P: Playable> Mover<'_, P> {
    /// Returns whether the level goes on.
    fn step(&mut self, input: StepInput) -> bool {
        if !self.sim.is_over() {
            self.sim.step(input);
            self.inputs.push(input);
        }
        !self.sim.is_over()
    }

    fn at(&self) -> Cell {
        self.sim.world().fairy.body.at
    }

    fn go(&mut self, (dx, dy): Heading, cells: u8) -> bool {
        let (from, input) = (self.at(), StepInput::Go(dx, dy));
        for _ in 0..cells {
            let before = self.at();
            self.step(input);
            if self.sim.world().fairy.action == Action::Turn {
                self.step(input);
            }
            let at = self.at();
            let along = if dx == 0 { at.y } else { at.x };
            if at == before || along % TILE == 0 || self.sim.world().fairy.action == Action::Fall {
                break;
            }
        }
        self.at() != from
    }

    /// Turns her, if need be, so that her wand will point to `side`.
    fn face(&mut self, side: Side) {
        let fairy = &self.sim.world().fairy;
        let wand_side = match fairy.pose {
            Pose::Wand(side) | Pose::Walking(side @ Side::Right, _) => side,
            _ => fairy.heading_side(),
        };
        if wand_side != side {
            self.step(StepInput::Go(side.dx() as i8, 0));
        }
    }

    fn cast(&mut self, spell: Spell) -> bool {
        while self.step(StepInput::Cast(spell)) && is_casting(self.sim.world()) {}
        true
    }

    fn wait_until(&mut self, is_time: impl Fn(&World) -> bool) -> bool {
        for _ in 0..LONGEST_WAIT {
            if is_time(self.sim.world()) || !self.step(StepInput::REST) {
                return true;
            }
        }
        false
    }
}

/// Whether the spell could change something, on one side of her or the other.
pub(super) fn may_cast(world: &World, spell: Spell) -> bool {
    (spell == Spell::Scan || world.wand.pattern.is_some())
        && (has_target(world, Side::Left) || has_target(world, Side::Right))
}

/// Whether a beam to `side` would hit something that is neither iron nor what the wand already holds.
fn has_target(world: &World, side: Side) -> bool {
    let (_, hit) = world.trace_beam(side);
    let target = hit.map(|(object, crab)| if crab.is_some() { Object::CRAB } else { object });
    target.is_some_and(|it| !it.is_iron() && Some(it) != world.wand.pattern)
}

fn has_crab_near_beam(world: &World) -> bool {
    let row = world.fairy.body.at.y;
    world.crabs.iter().any(|crab| crab.is_walking() && (crab.body.at.y - row).abs() <= 2 * TILE)
}

fn would_implode(world: &World, side: Side) -> bool {
    let (cell, hit) = world.trace_beam(side);
    let crab =
        world.crabs.iter().find(|crab| hit.is_some() && crab.is_walking() && crab.body.at.covers(cell));
    crab.is_some_and(|crab| !world.grid.is_free(crab.body.at))
}
