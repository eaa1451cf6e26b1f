//! Moves of several steps, which end where there is something new to decide.

use super::dice::Dice;
use super::play::{Input, Play};
use crate::Object;
use crate::rules::{Action, Cell, Pose, Side, Spell, TILE, World};

/// No wait is longer than a transformation lasts.
const LONGEST_WAIT: usize = 48;

/// Sideways and downwards: -1, 0 or 1 each.
pub(super) type Heading = (i8, i8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    /// As far as the next tile, or for `cells` if that comes first.
    Go {
        heading: Heading,
        cells: u8,
    },
    Cast(Spell, Side),
    Wait(u8),
    /// Until the oldest transformation is undone.
    AwaitUndo,
    /// Projects on a crab as soon as one is in the beam and in front of something, so that it implodes.
    Ambush(Side),
}

impl Move {
    /// A move that may do something. She tends to keep the `heading` of her last.
    pub fn random(world: &World, heading: Heading, uses_wand: bool, dice: &mut Dice) -> Self {
        let side = dice.pick(&[Side::Left, Side::Right]);
        let pattern = world.wand.pattern;
        // The ranges are percentages. A move that is of no use here gives its share to walking.
        match dice.below(100) {
            0..25 if pattern.is_some() && has_target(world, side) => Self::Cast(Spell::Project, side),
            25..31 if uses_wand && has_target(world, side) => Self::Cast(Spell::Scan, side),
            31..35 => Self::Wait(dice.pick(&[1, 2, 3, 5, 8, 16])),
            35..38 if !world.queue.is_empty() => Self::AwaitUndo,
            38..46 if world.queue.iter().any(|it| it.picked_up) => Self::AwaitUndo,
            46..48 if pattern.is_some() && has_crab_near_beam(world) => Self::Ambush(side),
            _ => Self::random_walk(heading, dice),
        }
    }

    fn random_walk(heading: Heading, dice: &mut Dice) -> Self {
        let heading = match dice.below(100) {
            0..50 if heading != (0, 0) => heading,
            50..60 => (dice.pick(&[-1, 1]), dice.pick(&[-1, -1, 1])),
            _ => dice.pick(&[(-1, 0), (1, 0), (0, -1), (-1, 0), (1, 0), (0, -1), (0, 1)]),
        };
        Self::Go { heading, cells: if dice.percent(15) { dice.pick(&[1, 2, 3]) } else { TILE as u8 } }
    }

    /// Adds its steps to `inputs`. Returns false if she died or could not go that way.
    pub fn make(self, play: &mut Play, inputs: &mut Vec<Input>) -> bool {
        let mut mover = Mover { play, inputs };
        let moved = match self {
            Self::Go { heading, cells } => mover.go(heading, cells),
            Self::Cast(spell, side) => {
                mover.face(side);
                mover.cast(spell)
            }
            Self::Wait(steps) => (0..steps).all(|_| mover.step(Input::REST)),
            Self::AwaitUndo => {
                let pending = mover.play.world.queue.len();
                mover.wait_until(|world| world.queue.len() < pending)
            }
            Self::Ambush(side) => {
                mover.face(side);
                mover.wait_until(|world| would_implode(world, side)) && mover.cast(Spell::Project)
            }
        };
        while mover.play.world.fairy.action == Action::Fall && !mover.play.world.fairy.body.blocked {
            if !mover.step(Input::REST) {
                break;
            }
        }
        play.is_won() || moved && !play.is_lost()
    }
}

struct Mover<'a> {
    play: &'a mut Play,
    inputs: &'a mut Vec<Input>,
}

impl Mover<'_> {
    /// Returns whether the level goes on.
    fn step(&mut self, input: Input) -> bool {
        if !self.play.is_over() {
            self.play.step(input);
            self.inputs.push(input);
        }
        !self.play.is_over()
    }

    fn at(&self) -> Cell {
        self.play.world.fairy.body.at
    }

    fn go(&mut self, (dx, dy): Heading, cells: u8) -> bool {
        let (from, input) = (self.at(), Input::Go(dx, dy));
        for _ in 0..cells {
            let before = self.at();
            self.step(input);
            if self.play.world.fairy.action == Action::Turn {
                self.step(input);
            }
            let at = self.at();
            let along = if dx == 0 { at.y } else { at.x };
            if at == before || along % TILE == 0 || self.play.world.fairy.action == Action::Fall {
                break;
            }
        }
        self.at() != from
    }

    fn face(&mut self, side: Side) {
        let fairy = &self.play.world.fairy;
        let wand_side = match fairy.pose {
            Pose::Wand(side) | Pose::Walking(side @ Side::Right, _) => side,
            _ if fairy.body.dx < 0 => Side::Left,
            _ if fairy.body.dx > 0 => Side::Right,
            _ => fairy.last_side,
        };
        if wand_side != side {
            self.step(Input::Go(dx_of(side) as i8, 0));
        }
    }

    fn cast(&mut self, spell: Spell) -> bool {
        while self.step(Input::Cast(spell)) && self.play.is_casting() {}
        true
    }

    fn wait_until(&mut self, is_time: impl Fn(&World) -> bool) -> bool {
        for _ in 0..LONGEST_WAIT {
            if is_time(&self.play.world) || !self.step(Input::REST) {
                return true;
            }
        }
        false
    }
}

fn dx_of(side: Side) -> i32 {
    if side == Side::Left { -1 } else { 1 }
}

fn crab_at(world: &World, cell: Cell) -> Option<Cell> {
    let mut walking = world.crabs.iter().filter(|crab| crab.is_walking());
    walking.find(|crab| crab.body.at.covers(cell)).map(|crab| crab.body.at)
}

/// The cell where a beam would stop if it were fired now.
fn beam_end(world: &World, side: Side) -> Option<Cell> {
    let first = world.fairy.body.at + (if side == Side::Left { -1 } else { TILE }, 0);
    let mut beam = (0..).map(|far| first + (far * dx_of(side), 0)).take_while(|cell| cell.is_on_grid());
    beam.find(|&cell| world.grid.at(cell) != Object::EMPTY || crab_at(world, cell).is_some())
}

fn target(world: &World, side: Side) -> Option<Object> {
    beam_end(world, side).map(|cell| match world.grid.at(cell) {
        Object::EMPTY => Object::CRAB,
        object => object,
    })
}

/// Whether the spell could change something, on one side of her or the other.
pub(super) fn may_cast(world: &World, spell: Spell) -> bool {
    (spell == Spell::Scan || world.wand.pattern.is_some())
        && (has_target(world, Side::Left) || has_target(world, Side::Right))
}

fn has_target(world: &World, side: Side) -> bool {
    target(world, side).is_some_and(|it| !it.is_iron() && Some(it) != world.wand.pattern)
}

fn has_crab_near_beam(world: &World) -> bool {
    let row = world.fairy.body.at.y;
    world.crabs.iter().any(|crab| crab.is_walking() && (crab.body.at.y - row).abs() <= 2 * TILE)
}

fn would_implode(world: &World, side: Side) -> bool {
    beam_end(world, side).and_then(|cell| crab_at(world, cell)).is_some_and(|crab| !world.grid.is_free(crab))
}
