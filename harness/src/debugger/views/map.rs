//! The profile's grid as a map.

use anyhow::{Context, Result};
use godmom_core::media::Picture;
use godmom_core::profile::map::{Map, Order, Sign};
use godmom_core::profile::path;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::video::half_blocks;
use super::{Canvas, Lines, flow};
use crate::debugger::scope::Scope;

/// For a value that the profile gives no sign.
const UNKNOWN: (char, u32) = ('?', 0x00_AA_AA);

pub(super) fn draw(scope: &Scope, canvas: Canvas) -> Result<Lines> {
    let map = scope.profile.map.as_ref().context("this program has no profile with a [map]")?;
    let rows = cells(map, scope)?;
    let look = |sign: Option<&Sign>| sign.map_or(UNKNOWN, |sign| (sign.glyph, sign.colour));
    let coloured = |text: String, colour| Span::styled(text, Style::new().fg(Color::from_u32(colour)));
    // Where there is no room for a character a cell, two cells share one, and only their colours tell them apart.
    let is_squeezed = canvas.has_colour && rows.len() > canvas.height;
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
    lines.extend(flow(String::new(), legend, canvas.width));
    Ok(lines)
}

/// Row by row.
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
    // Read as a whole, the state has null for a field whose `only_if` does not hold.
    let state = scope.compared_state();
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
