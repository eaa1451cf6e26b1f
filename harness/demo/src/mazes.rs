//! Level files: one to four mazes of 20x11 characters, with blank lines between them.
//!
//! `#` is a wall, `.` a spark, `o` a berry, `F` the firefly's start, `B` a bat's nest and a space is floor.

use thiserror::Error;

pub(crate) const COLUMNS: usize = 20;
pub(crate) const ROWS: usize = 11;
pub(crate) const CELLS: usize = COLUMNS * ROWS;
pub(crate) const COUNT: usize = 4;
pub(crate) const MOST_BATS: usize = 3;

pub(crate) const FLOOR: u8 = 0;
pub(crate) const WALL: u8 = 1;
pub(crate) const SPARK: u8 = 2;
pub(crate) const BERRY: u8 = 3;
pub(crate) const START: u8 = 4;
pub(crate) const NEST: u8 = 5;
/// The character for each tile in a level file, in the order of the tiles' numbers.
const SIGNS: &str = " #.oFB";

/// Why a level file was refused.
#[derive(Debug, Error, PartialEq, Eq)]
#[error("line {line}: {cause}")]
pub struct MazeError {
    line: usize,
    cause: String,
}

pub(crate) fn built_in() -> Vec<u8> {
    parse(include_str!("../assets/mazes.txt")).expect("the built-in mazes are valid")
}

/// The tiles of four mazes, row by row. A file with fewer is repeated.
pub fn parse(text: &str) -> Result<Vec<u8>, MazeError> {
    let mut tiles = Vec::new();
    let mut last = 1;
    let rows = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    for (line, row) in (1..).zip(rows).filter(|(_, row)| !row.is_empty()) {
        add_row(&mut tiles, row).map_err(|cause| MazeError { line, cause })?;
        last = line;
    }
    if tiles.is_empty() || tiles.len() % CELLS != 0 {
        return Err(MazeError {
            line: last,
            cause: format!("the file ends before a maze has its {ROWS} rows"),
        });
    }
    Ok(tiles.into_iter().cycle().take(COUNT * CELLS).collect())
}

fn add_row(tiles: &mut Vec<u8>, row: &str) -> Result<(), String> {
    let require = |holds: bool, cause: String| if holds { Ok(()) } else { Err(cause) };
    require(tiles.len() < COUNT * CELLS, format!("a file may hold {COUNT} mazes"))?;
    require(row.chars().count() == COLUMNS, format!("a row must have {COLUMNS} characters"))?;
    for sign in row.chars() {
        let tile = SIGNS.chars().position(|known| known.eq_ignore_ascii_case(&sign));
        let tile = tile.ok_or_else(|| format!("{sign:?} is not one of {SIGNS:?}"))? as u8;
        require(tile == WALL || !on_edge(tiles.len() % CELLS), "a maze must have walls all round".into())?;
        tiles.push(tile);
    }
    if tiles.len().is_multiple_of(CELLS) {
        let count = |wanted| tiles[tiles.len() - CELLS..].iter().filter(|tile| **tile == wanted).count();
        require(count(START) == 1, "the maze that ends here must have one F".into())?;
        require(count(SPARK) > 0, "the maze that ends here has no spark".into())?;
        require(count(NEST) <= MOST_BATS, format!("the maze that ends here has over {MOST_BATS} nests"))?;
    }
    Ok(())
}

fn on_edge(cell: usize) -> bool {
    [0, COLUMNS - 1].contains(&(cell % COLUMNS)) || [0, ROWS - 1].contains(&(cell / COLUMNS))
}

/// A level file of random mazes. `below(n)` draws a number under `n`.
///
/// The things in a maze are few and close together, so that random play meets them.
pub fn generate(mut below: impl FnMut(usize) -> usize) -> String {
    let mut text = String::new();
    for _ in 0..COUNT {
        let mut maze: Vec<u8> =
            (0..CELLS).map(|cell| if on_edge(cell) || below(4) == 0 { WALL } else { FLOOR }).collect();
        let (width, height) = (4 + below(COLUMNS - 5), 3 + below(ROWS - 4));
        let mut free: Vec<usize> =
            (1..=height).flat_map(|y| (1..=width).map(move |x| y * COLUMNS + x)).collect();
        let amounts = [(START, 1), (SPARK, 1 + below(4)), (BERRY, below(4)), (NEST, below(MOST_BATS + 1))];
        for tile in amounts.into_iter().flat_map(|(tile, amount)| vec![tile; amount]) {
            maze[free.swap_remove(below(free.len()))] = tile;
        }
        for row in maze.chunks(COLUMNS) {
            text.extend(row.iter().map(|tile| char::from(SIGNS.as_bytes()[usize::from(*tile)])));
            text.push('\n');
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = include_str!("../assets/mazes.txt");

    #[test]
    fn every_built_in_cell_can_be_reached() {
        for maze in built_in().chunks_mut(CELLS) {
            let mut open = vec![maze.iter().position(|tile| *tile == START).unwrap()];
            while let Some(cell) = open.pop() {
                if std::mem::replace(&mut maze[cell], WALL) != WALL {
                    open.extend([cell - 1, cell + 1, cell - COLUMNS, cell + COLUMNS]);
                }
            }
            assert_eq!(maze, [WALL; CELLS]);
        }
    }

    #[test]
    fn line_ends_padding_and_case_do_not_matter() {
        assert_eq!(parse(&FILE.to_lowercase().replace('\n', " \t\r\n")), Ok(built_in()));
        assert_eq!(parse(&FILE.replace('\n', "\r")), Ok(built_in()));
    }

    #[test]
    fn faults_name_their_line() {
        let fault = |text: &str| parse(text).unwrap_err().to_string();
        assert_eq!(fault(""), "line 1: the file ends before a maze has its 11 rows");
        assert_eq!(fault(&FILE.replacen("#o", "#", 1)), "line 2: a row must have 20 characters");
        assert_eq!(fault(&FILE.replacen("#o", ".o", 1)), "line 2: a maze must have walls all round");
        assert_eq!(fault(&FILE.replacen('o', "x", 1)), "line 2: 'x' is not one of \" #.oFB\"");
        assert_eq!(fault(&FILE.replacen('F', ".", 1)), "line 11: the maze that ends here must have one F");
        assert_eq!(fault(&FILE.replacen('o', "B", 2)), "line 11: the maze that ends here has over 3 nests");
        assert_eq!(fault(&FILE.repeat(2)), "line 48: a file may hold 4 mazes");
    }

    #[test]
    fn generated_files_are_valid() {
        let mut state = 1_u64;
        for _ in 0..200 {
            let text = generate(|limit| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (state >> 33) as usize % limit
            });
            assert_eq!(parse(&text).map(|tiles| tiles.len()), Ok(COUNT * CELLS), "{text}");
        }
    }
}
