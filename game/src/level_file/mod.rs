//! Sets of levels, and the files and codes that hold them. `docs/guide/levels.md` describes each form.

mod check;
mod code;
mod line;
mod notes;
mod read;
#[cfg(test)]
mod tests;
mod write;

use std::fmt;

use crate::rules::HALL_OF_DOORS;
use crate::{Level, Object};
pub use check::{Problem, check};
pub use code::{decode as read_code, is_code_or_link};
pub use notes::{Comment, NoteField, Notes};
pub use write::{Spelling, put_into_text};

const TILES: usize = Level::COUNT * Level::TILES;
/// The original skips this much of EXTRASCR.FGM. What follows is an FGSCREEN.DAT.
const EXTRA_HEADER: usize = 1243;

/// The tiles that levels are made of, each with its sign in a text grid and its name.
/// A tile's place here is its number in a share code, so the order is fixed.
const KINDS: [(Object, char, &str); 12] = [
    (Object::EMPTY, '.', "gap"),
    (Object::BRICK, '#', "brick"),
    (Object::IRON_WALL, 'X', "iron wall"),
    (Object::LADDER, 'H', "ladder"),
    (Object::IRON_LADDER, 'I', "iron ladder"),
    (Object::PENNY, 'o', "penny"),
    (Object::KEY, 'K', "key"),
    (Object::DOOR, 'D', "door"),
    (Object::FAIRY, 'F', "fairy"),
    (Object::CRAB, 'C', "crab"),
    (Object::LIFE_COIN, '+', "life coin"),
    (Object::WARP_KEY, 'W', "warp key"),
];

/// What a tile is called. Any picture of a crab is a crab.
pub fn name_of(object: Object) -> Option<&'static str> {
    let object = if object.is_crab() { Object::CRAB } else { object };
    KINDS.iter().find(|kind| kind.0 == object).map(|kind| kind.2)
}

/// The tile that has this sign in a text grid.
pub(crate) fn object_of_sign(sign: char) -> Option<Object> {
    KINDS.iter().find(|kind| kind.1 == sign).map(|kind| kind.0)
}

/// The position of a tile, counted from 0 at the top left. It is displayed counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TilePosition {
    pub column: usize,
    pub row: usize,
}

impl fmt::Display for TilePosition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "row {}, column {}", self.row + 1, self.column + 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LevelFileError {
    #[error("it has {0} bytes; FGSCREEN.DAT has 8722, and EXTRASCR.FGM 9965")]
    Size(usize),
    #[error("it holds no level")]
    Empty,
    /// In the order of their lines.
    #[error("{}", list(.0))]
    Text(Vec<Mistake>),
    #[error("level {level}, {place}: there is no tile number {tile}")]
    UnknownTile { level: usize, place: TilePosition, tile: u8 },
}

/// One thing that is wrong in level text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct Mistake {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

fn list(mistakes: &[Mistake]) -> String {
    const MOST_SHOWN: usize = 100;
    if let [only] = mistakes {
        return only.to_string();
    }
    let shown: String = mistakes.iter().take(MOST_SHOWN).map(|mistake| format!("\n  {mistake}")).collect();
    let cut = if mistakes.len() > MOST_SHOWN {
        format!(", of which these are the first {MOST_SHOWN}")
    } else {
        String::new()
    };
    format!("it has {} mistakes{cut}:{shown}", mistakes.len())
}

/// The levels of a game, all [`Level::COUNT`] of them, and what their author wrote about each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LevelSet {
    levels: Vec<Level>,
    notes: Vec<Notes>,
}

/// Blank levels, and a hall of doors.
impl Default for LevelSet {
    fn default() -> Self {
        let mut hall = Level::empty();
        for (column, row, _) in Level::empty().tiles() {
            let is_door = column % 2 == 0 && row % 2 == 0;
            hall.set_tile(column, row, if is_door { Object::DOOR } else { Object::IRON_LADDER });
        }
        hall.set_tile(Level::COLUMNS / 2, Level::ROWS - 1, Object::FAIRY);
        let levels = [vec![Level::empty(); HALL_OF_DOORS.into()], vec![hall]].concat();
        Self { levels, notes: vec![Notes::default(); Level::COUNT] }
    }
}

/// The first levels of a set that is otherwise the default one.
impl FromIterator<Level> for LevelSet {
    fn from_iter<I: IntoIterator<Item = Level>>(levels: I) -> Self {
        let mut set = Self::default();
        set.levels.iter_mut().zip(levels).for_each(|(slot, level)| *slot = level);
        set
    }
}

impl LevelSet {
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// One for each level.
    pub fn notes(&self) -> &[Notes] {
        &self.notes
    }

    /// Replaces level `number`, counted from 1, and its notes.
    pub fn put(&mut self, number: usize, level: Level, notes: Notes) {
        (self.levels[number - 1], self.notes[number - 1]) = (level, notes);
    }

    /// A set that has level `number` of this one, counted from 1, as its first, with its notes.
    pub fn only(&self, number: usize) -> Self {
        let mut set = Self::from_iter([self.levels[number - 1].clone()]);
        set.notes[0] = self.notes[number - 1].clone();
        set
    }

    /// The levels that differ from those of the default set, each with its number from 1.
    pub fn designed(&self) -> impl Iterator<Item = (usize, &Level)> {
        let pairs = (1..).zip(&self.levels).zip(Self::default().levels);
        pairs.filter(|((_, level), unused)| *level != unused).map(|(numbered, _)| numbered)
    }

    /// Reads FGSCREEN.DAT or EXTRASCR.FGM. The leading byte, the editor's current level, may be missing.
    pub fn from_binary(file: &[u8]) -> Result<Self, LevelFileError> {
        let start = first_tile(file)?;
        Ok(file[start..].as_chunks().0.iter().copied().map(Level::from_bytes).collect())
    }

    /// Fails for a tile that the game has no picture of.
    pub fn playable(self) -> Result<Self, LevelFileError> {
        for (number, level) in self.designed() {
            if let Some(tile) = level.tiles().find(|(.., tile)| usize::from(tile.0) >= Object::COUNT) {
                return Err(unknown_tile(number, tile));
            }
        }
        Ok(self)
    }

    /// Every tile, level by level and column by column.
    pub fn tiles(&self) -> Vec<u8> {
        self.levels.iter().flat_map(Level::as_bytes).copied().collect()
    }

    /// FGSCREEN.DAT, which the editor opens at level 1.
    pub fn to_editor_file(&self) -> Vec<u8> {
        [vec![0], self.tiles()].concat()
    }

    /// EXTRASCR.FGM.
    pub fn to_extra_file(&self) -> Vec<u8> {
        [vec![0; EXTRA_HEADER], self.to_editor_file()].concat()
    }
}

/// Where the tiles begin in FGSCREEN.DAT or EXTRASCR.FGM.
fn first_tile(file: &[u8]) -> Result<usize, LevelFileError> {
    match file.len().checked_sub(TILES) {
        Some(header @ (0 | 1 | EXTRA_HEADER)) => Ok(header),
        // The original ignores whatever follows the levels in a longer file.
        Some(EXTRA_HEADER..) => Ok(EXTRA_HEADER + 1),
        _ => Err(LevelFileError::Size(file.len())),
    }
}

/// FGSCREEN.DAT or EXTRASCR.FGM with `level` as its level `number`, and every other byte as it was.
pub fn put_into_binary(mut file: Vec<u8>, number: usize, level: &Level) -> Result<Vec<u8>, LevelFileError> {
    let start = first_tile(&file)? + (number - 1) * Level::TILES;
    file[start..][..Level::TILES].copy_from_slice(level.as_bytes());
    Ok(file)
}

fn unknown_tile(level: usize, (column, row, tile): (usize, usize, Object)) -> LevelFileError {
    LevelFileError::UnknownTile { level, place: TilePosition { column, row }, tile: tile.0 }
}

/// For each tile, row by row, its index in [`KINDS`].
fn kinds_of(number: usize, level: &Level) -> Result<Vec<usize>, LevelFileError> {
    let kind = |index: usize| {
        let (column, row) = (index % Level::COLUMNS, index / Level::COLUMNS);
        let tile = level.tile(column, row);
        KINDS.iter().position(|kind| kind.0 == tile).ok_or_else(|| unknown_tile(number, (column, row, tile)))
    };
    (0..Level::TILES).map(kind).collect()
}

fn level_of_rows(tiles: &[Object]) -> Level {
    let mut level = Level::empty();
    for (index, tile) in tiles.iter().enumerate() {
        level.set_tile(index % Level::COLUMNS, index / Level::COLUMNS, *tile);
    }
    level
}
