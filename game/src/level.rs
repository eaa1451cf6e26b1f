//! A level as it is designed: 19 by 9 tiles.

use crate::Object;

/// The tiles of one screen.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Level(#[serde(with = "serde_bytes")] [u8; Self::TILES]);

impl Level {
    pub const COLUMNS: usize = 19;
    pub const ROWS: usize = 9;
    pub const TILES: usize = Self::COLUMNS * Self::ROWS;
    /// How many levels a game has. The last is the hall of doors that the warp key leads to.
    pub const COUNT: usize = 51;

    /// `bytes` are object numbers, column by column, as level files hold them.
    pub fn from_bytes(bytes: [u8; Self::TILES]) -> Self {
        Self(bytes)
    }

    pub fn as_bytes(&self) -> &[u8; Self::TILES] {
        &self.0
    }

    pub fn empty() -> Self {
        Self([Object::EMPTY.0; Self::TILES])
    }

    /// Columns and rows count from 0 at the top left. Panics outside the level.
    pub fn tile(&self, column: usize, row: usize) -> Object {
        Object(self.0[Self::index(column, row)])
    }

    /// Panics outside the level.
    pub fn set_tile(&mut self, column: usize, row: usize, object: Object) {
        self.0[Self::index(column, row)] = object.0;
    }

    /// Column, row and object of each tile, column by column.
    pub fn tiles(&self) -> impl Iterator<Item = (usize, usize, Object)> {
        self.0.iter().enumerate().map(|(index, &tile)| (index / Self::ROWS, index % Self::ROWS, Object(tile)))
    }

    fn index(column: usize, row: usize) -> usize {
        assert!(column < Self::COLUMNS && row < Self::ROWS, "no tile at column {column}, row {row}");
        column * Self::ROWS + row
    }
}
