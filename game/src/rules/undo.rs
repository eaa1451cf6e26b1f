//! The queue of transformations, which are undone in the order in which they were made.

use super::{Cell, Event, Host, Moment, Time, World};
use crate::{Effect, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Transformation {
    pub at: Cell,
    pub old: Object,
    pub new: Object,
    /// Which crab it was, if it was one.
    pub crab: Option<usize>,
    pub picked_up: bool,
    /// It has imploded, and will leave the queue with nothing undone.
    pub cancelled: bool,
    pub since: Time,
}

impl World {
    /// The transformations that will be undone, oldest first. One that has imploded never is.
    pub(crate) fn pending(&self) -> impl DoubleEndedIterator<Item = &Transformation> {
        self.queue.iter().filter(|change| !change.cancelled)
    }

    /// The oldest transformation into `object` that was made on `cell`.
    ///
    /// Quirk, *mistaken identity*: a transformation whose object has been picked up or has imploded still matches, so
    /// it can be found in place of a later one on the same cell.
    pub(super) fn transformation_at(&self, cell: Cell, object: Object) -> Option<usize> {
        self.queue.iter().position(|it| it.new == object && it.at.covers(cell))
    }

    /// Nothing changes back while the beam shows.
    pub(super) fn undo_expired(&mut self, host: &mut impl Host) {
        while !self.wand.beam_shown
            && let Some(oldest) = self.queue.first_mut()
        {
            let now = host.now(Moment::Undo);
            // Quirk, *midnight*: when the clock jumps back, the oldest transformation starts its time again.
            oldest.since = oldest.since.min(now);
            let oldest = *oldest;
            if !oldest.cancelled {
                if now.wrapping_sub(oldest.since) < self.settings.transformation_time {
                    break;
                }
                host.emit(Event::Effect(Effect::Undo));
                if oldest.picked_up {
                    self.undo_in_pocket(oldest, host);
                } else {
                    self.undo_in_place(oldest, host);
                }
            }
            self.queue.remove(0);
            self.banish_imploded_crabs();
        }
    }

    /// She loses the item, and what it was before appears where she stands.
    fn undo_in_pocket(
        &mut self,
        Transformation { old, new, crab, .. }: Transformation,
        host: &mut impl Host,
    ) {
        let at = self.fairy.body.at;
        self.fairy.lose(new, host);
        if old.is_collectable() {
            self.gain(old, host);
        } else if let Some(crab) = crab {
            self.crabs[crab].restore(at, old);
            self.fairy.dead = true;
            host.emit(Event::Effect(Effect::Death));
            host.emit(Event::Picture { at, object: old });
        } else if self.grid.is_free(at) {
            self.grid.place(at, old);
            host.emit(Event::Picture { at, object: old });
        } else {
            self.implode(at, host);
        }
    }

    fn undo_in_place(
        &mut self,
        Transformation { at, old, new, crab, .. }: Transformation,
        host: &mut impl Host,
    ) {
        let clashes = if let Some(crab) = crab {
            self.grid.forget_corner(self.crabs[crab].body.at);
            self.grid.fill(at, Object::EMPTY);
            self.crabs[crab].restore(at, old);
            host.emit(Event::Effect(Effect::CrabReturns));
            self.others_at(crab, at).next().is_some()
        } else {
            self.grid.fill(at, old);
            old == Object::BRICK && self.crabs.iter().any(|crab| crab.body.at.overlaps(at))
        };
        host.emit(Event::Picture { at, object: old });
        host.emit(Event::Picture { at, object: new });
        if clashes {
            self.implode(at, host);
        }
    }
}
