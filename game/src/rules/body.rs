//! What the fairy and the crabs have in common: standing, climbing and falling.

use super::grid::{Cell, GROUND, Grid, TILE};
use crate::Object;

/// A figure's place and heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Body {
    pub at: Cell,
    /// -1 is left.
    pub dx: i32,
    /// -1 is up.
    pub dy: i32,
    /// Whether the last move that was considered had something in its way.
    pub blocked: bool,
}

impl Body {
    pub(super) fn ahead(&self) -> Cell {
        self.at + (self.dx, self.dy)
    }

    /// Whether the figure can go where it is heading: going up needs a ladder cell somewhere inside it.
    pub(super) fn has_grip(&self, grid: &Grid) -> bool {
        self.dy != -1 || grid.any(self.at, Object::is_ladder)
    }

    /// Sets the heading for a fall. A figure with one corner still on a ledge is nudged off it, unless a wall is there.
    pub(super) fn head_down(&mut self, grid: &Grid) {
        let floor_under = |x| grid.at(self.at + (x, TILE)).is_floor();
        let nudge = if floor_under(0) { 1 } else { -i32::from(floor_under(TILE - 1)) };
        let beside = self.at + (leading_edge(nudge), 0);
        let clear = beside.is_on_grid() && !(1..=TILE).any(|y| grid.at(beside + (0, y)).is_wall());
        (self.dx, self.dy) = (if clear { nudge } else { 0 }, 1);
    }
}

/// The offset, along one axis, from a figure's corner to the cells just ahead of it.
///
/// If the figure is not moving along that axis the offset is 1, which is inside the figure and so never a wall.
pub(super) fn leading_edge(heading: i32) -> i32 {
    match heading {
        -1 => -1,
        0 => 1,
        _ => TILE,
    }
}

/// A figure is held by two floor cells in any one of its rows, or in the row beneath.
pub(super) fn is_supported(grid: &Grid, at: Cell) -> bool {
    let floor_cells = |y| (0..TILE).filter(|&x| grid.at(at + (x, y)).is_floor()).count();
    at.y == GROUND || (0..=TILE).rev().any(|y| floor_cells(y) >= 2)
}
