//! How the debugger draws a grid of the state as a map.

use std::num::NonZeroU8;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::layout::{self, Field, Type};
use crate::address::Address;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub field: String,
    #[serde(default)]
    pub order: Order,
    #[serde(default)]
    pub tiles: Vec<Tile>,
    #[serde(default)]
    pub figures: Vec<Figure>,
    /// How many units of a figure's position make one cell of the grid.
    #[serde(default = "one")]
    pub units: NonZeroU8,
    /// A figure's width and height, in cells.
    #[serde(default = "one")]
    pub figure_size: NonZeroU8,
}

fn one() -> NonZeroU8 {
    NonZeroU8::MIN
}

/// What the grid's first index counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Rows,
    Columns,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tile {
    pub values: Vec<i64>,
    pub sign: Sign,
}

/// Something that moves over the grid.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    pub x: String,
    pub y: String,
    pub sign: Sign,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sign {
    pub name: String,
    pub glyph: char,
    /// `0xRRGGBB`.
    pub colour: u32,
}

impl Map {
    pub(super) fn check(&self, state: &[Field<Address>]) -> Result<Map> {
        let is_grid = matches!(layout::find(state, &self.field)?.0, Type::Array { element, .. }
            if matches!(&**element, Type::Array { element, .. } if matches!(**element, Type::Integer { .. })));
        ensure!(is_grid, "`{}` is not an array of numbers with two dimensions", self.field);
        for path in self.figures.iter().flat_map(|it| [&it.x, &it.y]) {
            layout::find(state, path)?;
        }
        Ok(self.clone())
    }
}
