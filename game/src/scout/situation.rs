//! Situations: hashes of the few facts that some rule could depend on, at a moment when it applies.
//!
//! The rules that the scout plays may be faulty, and may then do nothing where the original does something. So
//! situations describe what leads to an event, and not only the event. Their facts are coarse, so that there are
//! few enough of them to compare each one.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::Object;
use crate::rules::{Action, Cell, Crab, GROUND, Grid, Pose, TILE, WIDTH, World};

/// A hash, with an [`Importance`] in its lowest two bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Situation(pub u32);

#[derive(Clone, Copy)]
pub(super) enum Importance {
    /// Not worth comparing, but a good place to go on from.
    Lead,
    /// One of many variations of something common.
    Low,
    Medium,
    /// It takes several moves to set up.
    High,
}

impl Situation {
    /// How much it is worth to compare it.
    pub fn weight(self) -> u8 {
        [0, 1, 4, 16][self.0 as usize % 4]
    }

    /// How much it is worth to explore what follows it.
    pub(super) fn promise(self) -> u32 {
        [32, 1, 3, 16][self.0 as usize % 4]
    }
}

pub(super) trait Notes {
    /// Adds the situation of the kind `name` that has these `facts`.
    fn note(&mut self, importance: Importance, name: &str, facts: impl Hash);
}

impl Notes for Vec<Situation> {
    /// Once it is inlined, the compiler hashes the name.
    #[inline(always)]
    fn note(&mut self, importance: Importance, name: &str, facts: impl Hash) {
        let mut hasher = FxHasher::default();
        name.hash(&mut hasher);
        facts.hash(&mut hasher);
        let hash = hasher.finish();
        self.push(Situation(((hash ^ hash >> u32::BITS) as u32) << 2 | importance as u32));
    }
}

/// The object, with all pictures of crabs as one.
pub(super) fn kind(object: Object) -> Object {
    if object.is_crab() { Object::CRAB } else { object }
}

/// Objects that most rules treat alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Empty,
    Wall,
    Ladder,
    Item,
    Door,
    Crab,
}

pub(super) fn class(object: Object) -> Class {
    match object {
        Object::EMPTY => Class::Empty,
        Object::DOOR => Class::Door,
        _ if object.is_wall() => Class::Wall,
        _ if object.is_ladder() => Class::Ladder,
        _ if object.is_collectable() => Class::Item,
        _ => Class::Crab,
    }
}

/// The classes under the corners of a figure at `at`, as a set of bits. No object is small enough to miss them all.
pub(super) fn contents(grid: &Grid, at: Cell) -> u8 {
    at.corners().into_iter().fold(0, |classes, corner| classes | 1 << class(grid.at(corner)) as u8)
}

/// A bit for each of `cells` that holds an object of this kind.
pub(super) fn mask(
    grid: &Grid,
    cells: impl IntoIterator<Item = Cell>,
    is_kind: impl Fn(Object) -> bool,
) -> u8 {
    cells.into_iter().fold(0, |bits, cell| bits << 1 | u8::from(is_kind(grid.at(cell))))
}

/// How far apart two figures are, if they overlap, touch, or just fail to. The distances 1 and 2 count as one.
pub(super) fn gap(a: Cell, b: Cell) -> Option<i32> {
    match (a.x - b.x).abs().max((a.y - b.y).abs()) {
        2 => Some(1),
        distance => (distance <= TILE + 1).then_some(distance),
    }
}

/// The side of `from` on which `to` is, along each axis.
pub(super) fn bearing(from: Cell, to: Cell) -> (i32, i32) {
    ((to.x - from.x).signum(), (to.y - from.y).signum())
}

/// The edges of the screen that a figure at `at` is on.
pub(super) fn edges(at: Cell) -> [bool; 4] {
    [at.x == 0, at.x == WIDTH - TILE, at.y == 0, at.y == GROUND]
}

pub(super) fn alignment(at: Cell) -> (bool, bool) {
    (at.x % TILE == 0, at.y % TILE == 0)
}

pub(super) fn stance(pose: Pose) -> impl Hash + Copy {
    std::mem::discriminant(&pose)
}

pub(super) fn deed(action: Action) -> impl Hash + Copy {
    std::mem::discriminant(&action)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CrabState {
    Walking,
    /// It walks in another object's shape.
    Invisible,
    Held,
    Imploded,
    /// It is stunned, or has become an object that is still there.
    Transformed(Class),
    /// It has become an item, which the fairy has picked up.
    Carried,
}

pub(super) fn crab_state(world: &World, index: usize, crab: &Crab) -> CrabState {
    match crab {
        Crab { imploded_at: Some(_), .. } => CrabState::Imploded,
        Crab { held: true, .. } => CrabState::Held,
        Crab { transformed: false, look, .. } if look.is_crab() => CrabState::Walking,
        Crab { transformed: false, .. } => CrabState::Invisible,
        _ if world.queue.iter().any(|it| it.crab == Some(index) && it.picked_up) => CrabState::Carried,
        _ => CrabState::Transformed(class(crab.look)),
    }
}

/// The [`gap`] and the state of each crab near `at`, apart from the one with the index `except`.
pub(super) fn crabs_near(
    world: &World,
    at: Cell,
    except: Option<usize>,
) -> impl Iterator<Item = (i32, CrabState)> {
    let others = world.crabs.iter().enumerate().filter(move |(index, _)| Some(*index) != except);
    others.filter_map(move |(index, crab)| Some((gap(at, crab.body.at)?, crab_state(world, index, crab))))
}
