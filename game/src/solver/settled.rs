//! What lasts of a position: the level as it will be once every transformation has been undone.

use super::random::{hash, mix};
use crate::rules::{Cell, TILE, World};
use crate::{Level, Object};

/// The index in a [`Level`] of the tile that most of an object at `at` lies on.
pub(super) fn tile_of(at: Cell) -> usize {
    ((at.x + 1) / TILE) as usize * Level::ROWS + ((at.y + 1) / TILE) as usize
}

pub(super) type Tiles = [Object; Level::TILES];

#[derive(Clone)]
pub(super) struct SettledLevel {
    pub tiles: Tiles,
    /// The pennies and keys that the fairy will still have once every transformation is undone.
    pub pennies: u8,
    pub keys: u8,
    /// A hash of the pennies and keys: how many she has, and where the others lie.
    pub items_hash: u64,
    /// A hash of all the above.
    pub id: u64,
}

impl SettledLevel {
    pub fn of(world: &World) -> Self {
        let mut tiles = [Object::EMPTY; Level::TILES];
        let middles = world.grid.columns().skip(2).step_by(TILE as usize);
        for (column, cells) in tiles.chunks_mut(Level::ROWS).zip(middles) {
            column.iter_mut().enumerate().for_each(|(row, tile)| *tile = cells[row * TILE as usize + 2]);
        }
        let (mut pennies, mut keys) = (world.fairy.pennies, world.fairy.keys);
        for change in world.pending().rev() {
            if change.picked_up {
                for (count, item) in [(&mut pennies, Object::PENNY), (&mut keys, Object::KEY)] {
                    *count = count.wrapping_add((change.old == item).into());
                    *count = count.wrapping_sub((change.new == item).into());
                }
            } else {
                tiles[tile_of(change.at)] = if change.crab.is_some() { Object::EMPTY } else { change.old };
            }
        }

        let items = (0..).zip(tiles).filter(|(_, tile)| matches!(*tile, Object::PENNY | Object::KEY));
        let items_hash = items.fold(hash([pennies.into(), keys.into()]), |all, (index, _)| mix(all, index));
        let words = tiles.chunks(8).map(|run| run.iter().fold(0, |bits, tile| bits << 8 | u64::from(tile.0)));
        Self { tiles, pennies, keys, items_hash, id: mix(words.fold(0, mix), items_hash) }
    }
}
