//! What lasts of a position: the level as it will be once every transformation has been undone.

use super::dice::{hash, mix};
use crate::rules::{Cell, TILE, World};
use crate::{Level, Object};

/// The index in a [`Level`] of the tile that most of an object at `at` lies on.
pub(super) fn tile_of(at: Cell) -> usize {
    ((at.x + 1) / TILE) as usize * Level::ROWS + ((at.y + 1) / TILE) as usize
}

pub(super) type Tiles = [Object; Level::TILES];

#[derive(Clone)]
pub(super) struct Stage {
    pub tiles: Tiles,
    /// What she has to keep.
    pub pennies: u8,
    pub keys: u8,
    /// A hash of the pennies and keys: those that she has, and where the others lie.
    pub haul: u64,
    /// A hash of all the above.
    pub id: u64,
}

impl Stage {
    pub fn of(world: &World) -> Self {
        let mut tiles = [Object::EMPTY; Level::TILES];
        let middles = world.grid.columns().skip(2).step_by(TILE as usize);
        for (column, cells) in tiles.chunks_mut(Level::ROWS).zip(middles) {
            column.iter_mut().enumerate().for_each(|(row, tile)| *tile = cells[row * TILE as usize + 2]);
        }
        let (mut pennies, mut keys) = (world.fairy.pennies, world.fairy.keys);
        for change in world.queue.iter().rev().filter(|change| !change.cancelled) {
            if change.picked_up {
                for (count, item) in [(&mut pennies, Object::PENNY), (&mut keys, Object::KEY)] {
                    *count = count.wrapping_add((change.old == item).into());
                    *count = count.wrapping_sub((change.new == item).into());
                }
            } else {
                tiles[tile_of(change.at)] = if change.crab.is_some() { Object::EMPTY } else { change.old };
            }
        }

        let mut haul = hash([pennies.into(), keys.into()]);
        let mut id = 0;
        for (index, &tile) in tiles.iter().enumerate() {
            if matches!(tile, Object::PENNY | Object::KEY) {
                haul = mix(haul, index as u64);
            }
        }
        for column in tiles.chunks(8) {
            id = mix(id, column.iter().fold(0, |bits, tile| bits << 8 | u64::from(tile.0)));
        }
        Self { tiles, pennies, keys, haul, id: mix(id, haul) }
    }
}
