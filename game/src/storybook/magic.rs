//! What a level shows that the [`World`] does not hold: the beam, flashes and sparks. It is gathered from events.

use crate::Object;
use crate::rules::{BeamEnd, Cell, Event, Pose, Spell, World};

/// For how many pictures an implosion or a spray of sparks is seen.
pub(super) const LIFETIME: i32 = 5;

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Beam {
    pub(super) spell: Spell,
    pub(super) fairy: Cell,
    pub(super) pose: Pose,
    pub(super) end: BeamEnd,
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) enum Particle {
    /// An object on its way into an implosion.
    Debris { object: Object, from: Cell, centre: Cell },
    /// Something has appeared or gone here.
    Sparks(Cell),
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Magic {
    messy: bool,
    pub(super) beam: Option<Beam>,
    pub(super) halo: Option<(Spell, Cell)>,
    pub(super) flash: Option<Cell>,
    /// She has warped away.
    pub(super) fairy_is_gone: bool,
    /// Each with its age in pictures.
    pub(super) particles: Vec<(Particle, i32)>,
    /// With `MESSY`, the last picture that a figure left at each place.
    pub(super) trail: Vec<(Cell, Object)>,
}

/// The rules emit the same event to put a thing up and to take it down.
fn toggle<T>(shown: &mut Option<T>, thing: T) {
    *shown = shown.is_none().then_some(thing);
}

impl Magic {
    pub(super) fn new(messy: bool) -> Self {
        Self { messy, ..Self::default() }
    }

    pub(super) fn clear(&mut self) {
        *self = Self::new(self.messy);
    }

    pub(super) fn age(&mut self) {
        self.particles.iter_mut().for_each(|(_, age)| *age += 1);
        self.particles.retain(|&(_, age)| age < LIFETIME);
    }

    pub(super) fn observe(&mut self, event: Event, world: &World) {
        match event {
            Event::Beam { spell, fairy, pose, end } => {
                toggle(&mut self.beam, Beam { spell, fairy, pose, end });
                self.halo = None;
            }
            Event::Halo { spell, around } if self.beam.is_some() => self.halo = Some((spell, around)),
            Event::Picture { at, object: Object::FLASH } => toggle(&mut self.flash, at),
            Event::Picture { at, .. } => self.particles.push((Particle::Sparks(at), 0)),
            Event::Debris { object, from, centre, quarters: 0 } => {
                self.particles.push((Particle::Debris { object, from, centre }, 0));
            }
            Event::Change { new: Object::EMPTY, .. } => self.fairy_is_gone = true,
            Event::Change { to, new, .. } if world.grid.at(to) == new => {
                self.particles.push((Particle::Sparks(to), 0));
            }
            Event::Change { from, old, .. } if self.messy => {
                self.trail.retain(|&(at, _)| at != from);
                self.trail.push((from, old));
            }
            _ => {}
        }
    }
}
