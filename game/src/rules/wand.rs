//! The wand. Once it is raised a spell takes two steps: the first fires the beam, and the second finishes it.

use super::body::leading_edge;
use super::grid::{TILE, WIDTH};
use super::{Action, BeamEnd, Cell, Event, Host, Moment, Pose, Side, Spell, Transformation, World};
use crate::{Effect, Object};

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Wand {
    /// What was last scanned.
    pub pattern: Option<Object>,
    /// What the last beam hit.
    pub target: Option<BeamTarget>,
    /// The last column that it reached.
    pub reach: i32,
    pub beam_shown: bool,
    pub halo_shown: bool,
    /// The spell of the last beam that was shown.
    pub spell: Spell,
    beam_end: BeamEnd,
}

/// What a beam has hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct BeamTarget {
    pub object: Object,
    /// Which crab it is, if it is one that walks.
    pub crab: Option<usize>,
    /// It is waiting to be changed back, and immune until then.
    pub transformed: bool,
}

impl BeamTarget {
    fn is_immune(self) -> bool {
        self.object.is_iron() || self.transformed
    }

    /// A crab cannot be turned into a crab.
    fn rejects(self, pattern: Option<Object>) -> bool {
        self.crab.is_some() && pattern.is_some_and(Object::is_crab)
    }
}

impl World {
    pub(super) fn fire(&mut self, spell: Spell, host: &mut impl Host) {
        self.aim();
        if spell == Spell::Project && self.wand.pattern.is_none() {
            self.fairy.action = Action::Idle;
            return;
        }
        self.fairy.action = Action::Finish(spell);
        self.toggle_beam(spell, host);
        let sound = if spell == Spell::Scan { Effect::ScanBeam } else { Effect::ProjectionBeam };
        host.emit(Event::Effect(sound));
        let Some(target) = self.wand.target.filter(|target| !target.is_immune()) else { return };
        if spell == Spell::Scan {
            host.emit(Event::Effect(Effect::ScanHit));
            self.toggle_halo(spell, host);
            self.wand.pattern = Some(target.object);
            host.emit(Event::Pattern(target.object));
            if let Some(crab) = target.crab {
                self.crabs[crab].held = true;
            }
        } else if !target.rejects(self.wand.pattern) {
            self.toggle_halo(spell, host);
            host.emit(Event::Effect(Effect::ProjectionHit));
            host.emit(Event::Zap);
            if let Some(crab) = target.crab {
                self.crabs[crab].stun(host);
            }
        }
    }

    /// Where a beam fired to `side` would stop, and the object or the walking crab that it would hit there. It runs
    /// along the fairy's top row. If it hits nothing, the cell is the last one on the grid.
    pub(crate) fn trace_beam(&self, side: Side) -> (Cell, Option<(Object, Option<usize>)>) {
        let mut cell = self.fairy.body.at + (leading_edge(side.dx()), 0);
        while cell.is_on_grid() {
            let object = self.grid.at(cell);
            if object != Object::EMPTY {
                return (cell, Some((object, None)));
            }
            if let Some(crab) = self.crabs.iter().position(|it| it.is_walking() && it.body.at.covers(cell)) {
                return (cell, Some((self.crabs[crab].look, Some(crab))));
            }
            cell.x += side.dx();
        }
        (cell + (-side.dx(), 0), None)
    }

    fn aim(&mut self) {
        let side = if self.fairy.pose == Pose::Wand(Side::Left) { Side::Left } else { Side::Right };
        let (cell, hit) = self.trace_beam(side);
        let is_transformed = |object| self.transformation_at(cell, object).is_some();
        self.wand.target =
            hit.map(|(object, crab)| BeamTarget { object, crab, transformed: is_transformed(object) });
        self.wand.reach = cell.x;
    }

    pub(super) fn finish_spell(&mut self, spell: Spell, host: &mut impl Host) {
        if let (Spell::Project, Some(target), Some(pattern)) = (spell, self.wand.target, self.wand.pattern)
            && !target.is_immune()
            && !target.rejects(Some(pattern))
            && target.object != pattern
        {
            self.project(target, pattern, host);
        }
        self.toggle_beam(spell, host);
        if let Some(target) = self.wand.target {
            if !target.transformed && (spell == Spell::Scan || !target.rejects(self.wand.pattern)) {
                self.toggle_halo(spell, host);
            }
            if let (Spell::Scan, Some(crab)) = (spell, target.crab) {
                self.crabs[crab].held = false;
            }
        }
        if let (Spell::Scan, Some(pattern)) = (spell, self.wand.pattern) {
            host.emit(Event::ScanEnds(pattern));
        }
        self.fairy.action = Action::Idle;
    }

    fn project(&mut self, target: BeamTarget, pattern: Object, host: &mut impl Host) {
        let at = self.target_corner();
        let clashes = match target.crab {
            Some(_) => !self.grid.is_free(at),
            None => pattern.is_wall() && self.crabs.iter().any(|crab| crab.body.at.overlaps(at)),
        };
        if clashes {
            return self.implode(at, host);
        }
        let old = target.crab.map_or(target.object, |crab| self.crabs[crab].look);
        // Quirk, *the warp key*: a door and a key make one, and it never changes back.
        let new = if matches!((old, pattern), (Object::KEY, Object::DOOR) | (Object::DOOR, Object::KEY))
            && target.crab.is_none()
        {
            Object::WARP_KEY
        } else {
            let since = host.now(Moment::Projection);
            let (picked_up, cancelled) = (false, false);
            let crab = target.crab;
            self.queue.push(Transformation { at, old, new: pattern, crab, picked_up, cancelled, since });
            pattern
        };
        host.emit(Event::Change { from: at, old, to: at, new });
        match target.crab {
            Some(crab) => {
                self.crabs[crab].look = new;
                self.grid.place(at, new);
            }
            None => {
                self.wand.target = Some(BeamTarget { object: new, ..target });
                self.grid.fill(at, new);
            }
        }
    }

    /// Quirk, *the stray halo*: this is worked out afresh each time, so the halo around an object that has
    /// since imploded may be taken down in another place than it was put up.
    fn target_corner(&self) -> Cell {
        match self.wand.target.and_then(|target| target.crab) {
            Some(crab) => self.crabs[crab].body.at,
            None => self.grid.corner_of(Cell { x: self.wand.reach, y: self.fairy.body.at.y }),
        }
    }

    fn toggle_beam(&mut self, spell: Spell, host: &mut impl Host) {
        let pose = self.fairy.pose;
        if !self.wand.beam_shown {
            // Quirk, *the beam that overshoots*: a target met in the last column counts as a miss here.
            self.wand.beam_end = match self.wand.reach {
                0 => BeamEnd { x: 0, short: false },
                x if x == WIDTH - 1 => BeamEnd { x: WIDTH, short: true },
                _ if pose == Pose::Wand(Side::Right) => BeamEnd { x: self.target_corner().x, short: true },
                _ => BeamEnd { x: self.target_corner().x + TILE, short: false },
            };
        }
        self.wand.beam_shown ^= true;
        self.wand.spell = spell;
        host.emit(Event::Beam { spell, fairy: self.fairy.body.at, pose, end: self.wand.beam_end });
    }

    fn toggle_halo(&mut self, spell: Spell, host: &mut impl Host) {
        if self.wand.target.is_some_and(|target| !target.object.is_iron()) {
            self.wand.halo_shown ^= true;
            host.emit(Event::Halo { spell, around: self.target_corner() });
        }
    }

    /// Takes down the beam and the halo of a fairy who died in the middle of a spell.
    pub(crate) fn put_wand_out(&mut self, host: &mut impl Host) {
        if self.wand.beam_shown {
            self.toggle_beam(self.wand.spell, host);
        }
        if self.wand.halo_shown {
            self.toggle_halo(self.wand.spell, host);
        }
    }
}
