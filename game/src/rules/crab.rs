//! The crabs: chasing the fairy, falling, and coming back after an implosion.

use super::body::is_supported;
use super::grid::{GROUND, TILE};
use super::{Body, Cell, Event, Host, Moment, Time, World};
use crate::{Effect, Object};

pub(super) const CRABS: usize = 3;

/// Where an imploded crab is kept, out of everything's reach.
const LIMBO: Cell = Cell { x: 255, y: 255 };

/// The offset from a crab's first picture to the one for falling or being stunned. The first two are for walking.
const FLAILING: u8 = 2;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Crab {
    pub body: Body,
    /// Its picture, or the object that it has been turned into.
    pub look: Object,
    pub exists: bool,
    /// It has been hit by a projection, or does not exist.
    pub transformed: bool,
    /// When it imploded, if it has not come back since.
    pub imploded_at: Option<Time>,
    /// It is being scanned.
    pub held: bool,
    /// It has moved since it last chose a heading.
    pub moved: bool,
    /// Toggles at every step on the ground. Slow crabs act only when it is set.
    pub on_beat: bool,
}

impl Crab {
    /// A crab that the level does not have. As in the original, it is parked outside the grid.
    pub(super) fn absent(index: usize) -> Self {
        Self {
            body: Body { at: Cell { x: 100 + index as i32 * TILE, y: 50 }, ..Body::default() },
            look: Object::CRAB,
            exists: false,
            transformed: true,
            imploded_at: None,
            held: false,
            moved: false,
            on_beat: false,
        }
    }

    /// Whether it is on the screen and has not been transformed.
    pub fn is_walking(&self) -> bool {
        !self.transformed && self.imploded_at.is_none()
    }

    pub(super) fn stun(&mut self, host: &mut impl Host) {
        self.transformed = true;
        self.go(self.body.at, FLAILING, host);
    }

    /// Gives it its own shape again, at `at`.
    pub(super) fn restore(&mut self, at: Cell, look: Object) {
        (self.body.at, self.look, self.transformed) = (at, look, false);
    }

    fn next_walking_picture(&self) -> u8 {
        self.look.crab_kind().map_or(0, |first| (self.look.0 - first.0 + 1) % 2)
    }

    /// Quirk, *the invisible crab*: one that came back in another object's shape moves without being redrawn.
    fn go(&mut self, to: Cell, picture: u8, host: &mut impl Host) {
        if let Some(first) = self.look.crab_kind() {
            let new = Object(first.0 + picture);
            host.emit(Event::Change { from: self.body.at, old: self.look, to, new });
            self.look = new;
        }
        self.body.at = to;
    }

    fn advance(&mut self, picture: u8, host: &mut impl Host) {
        self.go(self.body.ahead(), picture, host);
        self.moved = true;
    }
}

impl World {
    pub(super) fn crab_turn(&mut self, index: usize, host: &mut impl Host) {
        let now = host.now(Moment::CrabTurn);
        let crab = &self.crabs[index];
        if let Some(since) = crab.imploded_at {
            if now.wrapping_sub(since) > self.settings.crab_absence {
                self.return_at_door(index, host);
            }
        } else if !crab.transformed && !crab.held {
            self.crabs[index].body.blocked = self.is_crab_blocked(index);
            if is_supported(&self.grid, self.crabs[index].body.at) {
                self.walk(index, host);
            } else {
                self.drop_crab(index, host);
            }
        }
    }

    /// The crabs, other than `index`, that overlap a figure at `at`.
    pub(super) fn others_at(&self, index: usize, at: Cell) -> impl Iterator<Item = &Crab> {
        let crabs = self.crabs.iter().enumerate();
        crabs.filter(move |&(other, crab)| other != index && crab.body.at.overlaps(at)).map(|(_, crab)| crab)
    }

    pub(super) fn banish_imploded_crabs(&mut self) {
        for crab in self.crabs.iter_mut().filter(|crab| crab.imploded_at.is_some()) {
            crab.body.at = LIMBO;
        }
    }

    fn return_at_door(&mut self, index: usize, host: &mut impl Host) {
        let at = self.door;
        let occupied = self.grid.any(at, |object| !matches!(object, Object::DOOR | Object::EMPTY));
        if !occupied && self.others_at(index, at).next().is_none() {
            let crab = &mut self.crabs[index];
            crab.restore(at, crab.look);
            crab.imploded_at = None;
            host.emit(Event::Picture { at, object: crab.look });
            host.emit(Event::Effect(Effect::CrabReturns));
        }
    }

    /// Whether a wall, the edge of the screen, another crab or a drop is in the crab's way.
    fn is_crab_blocked(&self, index: usize) -> bool {
        let body = self.crabs[index].body;
        let to = body.ahead();
        let next_floor = body.at + (body.dx * TILE, body.dy + TILE);
        !to.fits()
            || self.grid.any(to, Object::is_wall)
            || self.others_at(index, to).any(|other| other.look.is_crab())
            || body.at.is_aligned() && next_floor.is_on_grid() && !self.grid.at(next_floor).is_floor()
            || !is_supported(&self.grid, to)
    }

    /// The turn of a crab that is on the ground. It either moves or chooses a new heading, never both.
    fn walk(&mut self, index: usize, host: &mut impl Host) {
        self.crabs[index].on_beat ^= true;
        let Crab { body, moved, on_beat, .. } = self.crabs[index];
        if self.settings.slow_crabs && !on_beat {
            return;
        }
        let picture = self.crabs[index].next_walking_picture();
        let stuck = body.blocked || !body.has_grip(&self.grid) || body.ahead() == body.at;
        if stuck || moved && body.at.is_aligned() && self.is_junction(body) {
            self.choose_heading(index);
            self.crabs[index].go(body.at, picture, host);
        } else {
            self.crabs[index].advance(picture, host);
        }
    }

    /// Whether the crab could turn here: at a ladder if it is going sideways, or at a floor on the fairy's side if
    /// it is climbing.
    fn is_junction(&self, Body { at, dx, dy, .. }: Body) -> bool {
        if dy == 0 {
            return self.grid.at(at).is_ladder() || at.y < GROUND && self.grid.at(at + (0, TILE)).is_ladder();
        }
        let beside = match (self.fairy.body.at.x - at.x).signum() {
            _ if dx != 0 => return false,
            0 => return false,
            1 => at + (TILE, TILE),
            _ => at + (-1, TILE),
        };
        let (floor, way) = (self.grid.at(beside), self.grid.at(beside + (0, -1)));
        beside.is_on_grid() && (floor.is_floor() || floor.is_crab()) && !(way.is_wall() || way.is_crab())
    }

    fn choose_heading(&mut self, index: usize) {
        let (crab, fairy) = (&mut self.crabs[index], self.fairy.body.at);
        let body = &mut crab.body;
        (body.dx, body.dy) = match ((fairy.x - body.at.x).signum(), (fairy.y - body.at.y).signum()) {
            (0, 0) => (body.dx, body.dy),
            straight @ ((0, _) | (_, 0)) => straight,
            (_, dy) if self.random.flip() => (0, dy),
            (dx, _) => (dx, 0),
        };
        if self.settings.crabs_flee {
            (body.dx, body.dy) = (-body.dx, -body.dy);
        }
        crab.moved = false;
    }

    /// A crab hangs in the air rather than fall on another.
    fn drop_crab(&mut self, index: usize, host: &mut impl Host) {
        self.crabs[index].body.head_down(&self.grid);
        if self.others_at(index, self.crabs[index].body.ahead()).all(|other| other.transformed) {
            self.crabs[index].advance(FLAILING, host);
        }
    }
}
