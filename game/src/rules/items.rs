//! Pennies, keys and coins, and the door and the life coin that seven pennies bring out.

use super::{Event, Fairy, Host, World};
use crate::{Effect, Object};

/// How many pennies make the door appear.
pub const PENNIES_FOR_DOOR: u8 = 7;

impl Fairy {
    fn count_of(&mut self, item: Object) -> &mut u8 {
        match item {
            Object::PENNY => &mut self.pennies,
            Object::KEY => &mut self.keys,
            Object::WARP_KEY => &mut self.warp_keys,
            _ => &mut self.lives,
        }
    }

    /// Changes her count of an item, and returns the new count. As in the original, it is a byte that wraps.
    fn add(&mut self, item: Object, change: i8, host: &mut impl Host) -> u8 {
        let count = self.count_of(item);
        *count = count.wrapping_add_signed(change);
        let gained = change > 0;
        match item {
            Object::PENNY => host.emit(Event::Pennies(*count)),
            Object::LIFE_COIN => host.emit(Event::Lives(*count)),
            // Of keys, the status bar shows only whether she has any.
            _ if *count != u8::from(gained) => {}
            Object::KEY => host.emit(Event::Key(gained)),
            _ => host.emit(Event::WarpKey(gained)),
        }
        *count
    }

    pub(super) fn lose(&mut self, item: Object, host: &mut impl Host) {
        self.add(item, -1, host);
    }
}

impl World {
    pub(super) fn gain(&mut self, item: Object, host: &mut impl Host) {
        let count = self.fairy.add(item, 1, host);
        match item {
            Object::PENNY => host.emit(Event::Effect(Effect::Penny)),
            Object::KEY => host.emit(Event::Effect(Effect::Key)),
            Object::LIFE_COIN => host.emit(Event::Effect(Effect::ExtraLife)),
            _ => self.requests.warp_message |= count == 1,
        }
    }

    /// She picks up what any of her four corners touches.
    pub(super) fn pick_up(&mut self, host: &mut impl Host) {
        for cell in self.fairy.body.at.corners() {
            let item = self.grid.at(cell);
            if item.is_collectable() {
                if let Some(index) = self.transformation_at(cell, item) {
                    self.queue[index].picked_up = true;
                }
                self.gain(item, host);
                let at = self.grid.corner_of(cell);
                self.grid.forget_corner(cell);
                host.emit(Event::Picture { at, object: self.grid.at(at) });
                self.grid.fill(at, Object::EMPTY);
            }
        }
    }

    /// Shows or hides the life coin and the door. With enough pennies each appears as soon as its place is free,
    /// the coin only once. With too few they go again, as does any other coin or door with its corner there.
    pub(super) fn show_rewards(&mut self, host: &mut impl Host) {
        let earned = self.fairy.pennies >= PENNIES_FOR_DOOR;
        for (at, reward) in [(self.coin, Object::LIFE_COIN), (self.door, Object::DOOR)] {
            let is_coin = reward == Object::LIFE_COIN;
            let changes = if earned {
                !(is_coin && self.coin_given) && self.grid.is_free(at)
            } else {
                self.grid.at(at) == reward
            };
            if !changes {
                continue;
            }
            self.grid.fill(at, if earned { reward } else { Object::EMPTY });
            if is_coin {
                self.coin_given = earned;
            } else if earned {
                host.emit(Event::Effect(Effect::DoorAppears));
            }
            host.emit(Event::Picture { at, object: reward });
        }
    }
}
