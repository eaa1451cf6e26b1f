//! The playfield as the rules see it: 76 by 36 cells, of which every object and figure covers 4 by 4.

use std::ops::Add;

use crate::Object;

/// The width and height of a tile, in cells.
pub(crate) const TILE: i32 = 4;
pub(crate) const WIDTH: i32 = 76;
pub(crate) const HEIGHT: i32 = 36;
/// The largest `y` of a figure. It stands on the bottom of the screen there.
pub(crate) const GROUND: i32 = HEIGHT - TILE;

/// A position. That of an object or a figure is its top left cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Cell {
    pub x: i32,
    pub y: i32,
}

impl Cell {
    pub(crate) fn of_tile(column: usize, row: usize) -> Self {
        Self { x: column as i32 * TILE, y: row as i32 * TILE }
    }

    /// The corner of the tile that this cell is in.
    pub(crate) fn aligned(self) -> Self {
        Self { x: self.x / TILE * TILE, y: self.y / TILE * TILE }
    }

    pub(crate) fn is_aligned(self) -> bool {
        self == self.aligned()
    }

    pub(crate) fn is_on_grid(self) -> bool {
        (0..WIDTH).contains(&self.x) && (0..HEIGHT).contains(&self.y)
    }

    /// Whether a figure here is wholly on the grid.
    pub(crate) fn fits(self) -> bool {
        (0..=WIDTH - TILE).contains(&self.x) && (0..=GROUND).contains(&self.y)
    }

    /// Whether an object here covers `cell`.
    pub(crate) fn covers(self, cell: Self) -> bool {
        (0..TILE).contains(&(cell.x - self.x)) && (0..TILE).contains(&(cell.y - self.y))
    }

    /// Whether objects at the two places share a cell.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.distance(other) < TILE
    }

    /// Whether objects at the two places overlap, or meet at an edge or a corner.
    pub(crate) fn touches(self, other: Self) -> bool {
        self.distance(other) <= TILE
    }

    fn distance(self, other: Self) -> i32 {
        (self.x - other.x).abs().max((self.y - other.y).abs())
    }

    /// The corner cells of an object here, column by column.
    pub(crate) fn corners(self) -> [Self; 4] {
        [(0, 0), (0, TILE - 1), (TILE - 1, 0), (TILE - 1, TILE - 1)].map(|offset| self + offset)
    }

    /// The cells of an object here, column by column.
    pub(crate) fn block(self) -> impl Iterator<Item = Self> {
        (0..TILE * TILE).map(move |index| self + (index / TILE, index % TILE))
    }
}

impl Add<(i32, i32)> for Cell {
    type Output = Self;

    fn add(self, (dx, dy): (i32, i32)) -> Self {
        Self { x: self.x + dx, y: self.y + dy }
    }
}

/// The objects that lie still. The fairy and the crabs that walk are not in it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Grid {
    #[serde(with = "serde_big_array::BigArray")]
    cells: [Object; (WIDTH * HEIGHT) as usize],
    /// A Zobrist hash of `cells`, updated with each change so that a search need not read them all.
    digest: u64,
    /// The corners of objects that do not lie on a tile, oldest first.
    off_grid: Vec<Cell>,
}

impl Grid {
    pub(crate) fn empty() -> Self {
        Self { cells: [Object::EMPTY; (WIDTH * HEIGHT) as usize], digest: 0, off_grid: Vec::new() }
    }

    /// 76 columns of 36 cells.
    pub fn columns(&self) -> impl Iterator<Item = &[Object]> {
        self.cells.chunks(HEIGHT as usize)
    }

    /// The corners of the objects that do not lie on a tile, newest first.
    pub fn off_grid(&self) -> impl Iterator<Item = Cell> {
        self.off_grid.iter().rev().copied()
    }

    /// Quirk, *wrapping columns*: nothing checks the row, so the cell above a column is the last one of the
    /// column before, and the cell below it the first of the next.
    pub fn at(&self, cell: Cell) -> Object {
        self.cells.get(Self::index(cell)).copied().unwrap_or(Object::EMPTY)
    }

    fn index(cell: Cell) -> usize {
        cell.x.wrapping_mul(HEIGHT).wrapping_add(cell.y) as usize
    }

    /// Whether any cell of the block at `corner` holds something of this kind.
    pub(crate) fn any(&self, corner: Cell, kind: impl Fn(Object) -> bool) -> bool {
        (0..TILE).any(|x| (0..TILE).any(|y| kind(self.at(corner + (x, y)))))
    }

    pub(crate) fn is_free(&self, corner: Cell) -> bool {
        !self.any(corner, |object| object != Object::EMPTY)
    }

    pub(crate) fn fill(&mut self, corner: Cell, object: Object) {
        for index in corner.block().map(Self::index) {
            let old = std::mem::replace(&mut self.cells[index], object);
            if old != object {
                self.digest ^= fingerprint(index, old) ^ fingerprint(index, object);
            }
        }
    }

    /// Puts down an object that may not lie on a tile.
    pub(crate) fn place(&mut self, corner: Cell, object: Object) {
        self.fill(corner, object);
        if !corner.is_aligned() {
            self.off_grid.push(corner);
        }
    }

    /// The corner of the object that covers `cell`.
    pub(crate) fn corner_of(&self, cell: Cell) -> Cell {
        self.off_grid().find(|corner| corner.covers(cell)).unwrap_or(cell.aligned())
    }

    /// Forgets the corner of the newest object off the tiles that covers `cell`.
    pub(crate) fn forget_corner(&mut self, cell: Cell) {
        if let Some(index) = self.off_grid.iter().rposition(|corner| corner.covers(cell)) {
            self.off_grid.remove(index);
        }
    }

    pub(crate) fn digest(&self) -> u64 {
        self.digest
    }
}

fn fingerprint(index: usize, object: Object) -> u64 {
    super::headless::scramble((index as u64) << 8 | u64::from(object.0))
}
