//! Implosions: where two things would share a place, everything around it goes.

use super::crab::CRABS;
use super::grid::TILE;
use super::{Cell, Event, Host, Moment, Pose, World};
use crate::{Effect, Object};

/// The frames in which the debris flies to the centre.
const FRAMES: i32 = 4;
/// How long the game stands still after an implosion has taken the fairy.
const MOURNING_MS: u16 = 1000;

impl World {
    pub(super) fn implode(&mut self, centre: Cell, host: &mut impl Host) {
        host.emit(Event::Picture { at: centre, object: Object::FLASH });
        host.emit(Event::Effect(Effect::Flash));
        let mut debris = Vec::new();
        for index in 0..CRABS {
            let crab = &self.crabs[index];
            if crab.body.at.touches(centre) && crab.imploded_at.is_none() {
                debris.push((crab.body.at, crab.look));
                self.implode_crab(index, host);
            }
        }
        if self.fairy.body.at.touches(centre) {
            (self.fairy.dead, self.fairy.imploded) = (true, true);
            self.fairy.set_pose(Pose::DYING, host);
            debris.push((self.fairy.body.at, Pose::DYING.picture()));
        }
        for cell in (-1..=TILE).flat_map(|x| (-1..=TILE).map(move |y| centre + (x, y))) {
            if cell.is_on_grid() && self.grid.at(cell) != Object::EMPTY {
                let corner = self.grid.corner_of(cell);
                let object = self.grid.at(corner);
                debris.push((corner, object));
                self.cancel_transformation(corner, object);
                self.remove_object(corner);
            }
        }

        host.emit(Event::Effect(Effect::Implosion));
        show_collapse(&debris, centre, host);
        if self.fairy.imploded {
            host.emit(Event::Effect(Effect::Death));
            host.emit(Event::Delay(MOURNING_MS));
        }
        host.emit(Event::Picture { at: centre, object: Object::FLASH });
    }

    /// Quirk, *the crab that is not there*: a crab keeps its place while it is carried as a penny or a key. An
    /// implosion there takes it all the same, and the fairy keeps the item.
    fn implode_crab(&mut self, index: usize, host: &mut impl Host) {
        let (at, look) = (self.crabs[index].body.at, self.crabs[index].look);
        if let Some(own_look) = self.cancel_transformation(at, look) {
            self.remove_object(at);
            self.crabs[index].look = own_look;
        }
        self.crabs[index].imploded_at = Some(host.now(Moment::Implosion));
    }

    /// Marks the transformation that made `object` at `at` as never to be undone. Returns what the object was.
    fn cancel_transformation(&mut self, at: Cell, object: Object) -> Option<Object> {
        let index = self.transformation_at(at, object)?;
        self.queue[index].cancelled = true;
        Some(self.queue[index].old)
    }

    fn remove_object(&mut self, corner: Cell) {
        self.grid.forget_corner(corner);
        self.grid.fill(corner, Object::EMPTY);
    }
}

fn show_collapse(debris: &[(Cell, Object)], centre: Cell, host: &mut impl Host) {
    host.emit(Event::ImplosionFrame);
    for frame in 0..=FRAMES {
        for &(from, object) in debris {
            for quarters in frame..=FRAMES.min(frame + 1) {
                host.emit(Event::Debris { object, from, centre, quarters });
            }
        }
        host.emit(Event::ImplosionFrame);
    }
}
