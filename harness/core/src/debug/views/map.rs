//! The profile's grid as a map.

use anyhow::{Context, Result};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::video::half_blocks;
use super::{Lines, Viewport, flow};
use crate::debug::scope::Scope;
use crate::media::Picture;
use crate::profile::map::{Map, Order, Sign};
use crate::profile::path;

/// The glyph and colour of a cell whose value the profile's map does not list.
const UNKNOWN: (char, u32) = ('?', 0x00_AA_AA);

pub fn draw(scope: &Scope, viewport: Viewport) -> Result<Lines> {
    let map = scope.profile.map.as_ref().context("this program has no profile with a [map]")?;
    let rows = cells(map, scope)?;
    let look = |sign: Option<&Sign>| sign.map_or(UNKNOWN, |sign| (sign.glyph, sign.colour));
    let coloured = |text: String, colour| Span::styled(text, Style::new().fg(Color::from_u32(colour)));
    // If the map has too many rows, each character shows two cells, one above the other, by colour alone.
    let is_squeezed = viewport.has_colour && rows.len() > viewport.height;
    let mut lines = if is_squeezed {
        let pixels = rows.iter().flatten().map(|sign| look(*sign).1).collect();
        half_blocks(&Picture { width: rows[0].len(), height: rows.len(), pixels })
    } else {
        let cell = |sign: &Option<&Sign>| coloured(look(*sign).0.into(), look(*sign).1);
        rows.iter().map(|row| row.iter().map(cell).collect::<Line>()).collect()
    };
    let signs = map.tiles.iter().map(|tile| &tile.sign).chain(map.figures.iter().map(|figure| &figure.sign));
    let mut legend: Vec<Span> = signs
        .filter(|sign| sign.glyph != ' ')
        .map(|sign| {
            coloured(format!("{} {}", if is_squeezed { '█' } else { sign.glyph }, sign.name), sign.colour)
        })
        .collect();
    legend.dedup();
    lines.extend(flow(String::new(), legend, viewport.width));
    Ok(lines)
}

/// What each cell of the map shows, row by row, with figures drawn over tiles.
fn cells<'a>(map: &'a Map, scope: &Scope) -> Result<Vec<Vec<Option<&'a Sign>>>> {
    let grid = scope.value(&map.field)?;
    let length = |value: &Value| value.as_array().map_or(0, Vec::len);
    let (outer, inner) = (length(&grid), length(&grid[0]));
    let by_columns = map.order == Order::Columns;
    let (width, height) = if by_columns { (outer, inner) } else { (inner, outer) };
    let tile = |x: usize, y: usize| {
        let value = if by_columns { &grid[x][y] } else { &grid[y][x] }.as_i64()?;
        map.tiles.iter().find(|tile| tile.values.contains(&value)).map(|tile| &tile.sign)
    };
    let mut rows: Vec<Vec<_>> = (0..height).map(|y| (0..width).map(|x| tile(x, y)).collect()).collect();
    // The state is read as a whole, so that a field whose `only_if` is false is null and its figure is left out.
    let state =
        scope.frame.map_or(Value::Null, |frame| scope.profile.view(scope.machine, &frame).read_state());
    let size = map.figure_size.get().into();
    for figure in &map.figures {
        let cell =
            |path: &str| Some((path::get(&state, path).as_u64()? / u64::from(map.units.get())) as usize);
        let Some((x, y)) = cell(&figure.x).zip(cell(&figure.y)) else { continue };
        for row in rows.iter_mut().skip(y).take(size) {
            row.iter_mut().skip(x).take(size).for_each(|cell| *cell = Some(&figure.sign));
        }
    }
    Ok(rows)
}
