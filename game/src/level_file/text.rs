//! Levels as text: grids that people can type, or share codes, under optional headings.

use super::{KINDS, LevelFileError, LevelSet, Place, code, kinds_of, level_of_rows};
use crate::{Level, Object};

const COMMENT: char = ';';

impl LevelSet {
    pub fn from_text(text: &str) -> Result<Self, LevelFileError> {
        let mut reader = Reader::default();
        let mut last_line = 0;
        for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            let content: String =
                content.split(COMMENT).next().unwrap_or_default().split_whitespace().collect();
            if !content.is_empty() {
                reader.read(&content).map_err(|cause| LevelFileError::Text { line, cause })?;
                last_line = line;
            }
        }
        reader.expect_whole_level().map_err(|cause| LevelFileError::Text { line: last_line, cause })?;
        if reader.done.is_empty() { Err(LevelFileError::Empty) } else { Ok(reader.set) }
    }

    /// The designed levels as grids, after a legend.
    pub fn to_grids(&self) -> Result<String, LevelFileError> {
        let legend = KINDS.map(|(_, sign, name)| format!("{sign} {name}"));
        let mut text =
            legend.chunks(6).map(|line| format!("{COMMENT} {}\n", line.join("   "))).collect::<String>();
        for (number, level) in self.written() {
            text += &format!("\nlevel {number}\n");
            for row in kinds_of(number, level)?.chunks(Level::COLUMNS) {
                text.extend(row.iter().map(|kind| KINDS[*kind].1).chain(['\n']));
            }
        }
        Ok(text)
    }

    /// The designed levels as share codes, one a line. There is a heading only where a number is skipped.
    pub fn to_codes(&self) -> Result<String, LevelFileError> {
        let (mut text, mut expected) = (String::new(), 1);
        for (number, level) in self.written() {
            if number != expected {
                text += &format!("level {number}\n");
            }
            text += &(code::encode(number, level)? + "\n");
            expected = number + 1;
        }
        Ok(text)
    }

    /// A text holds at least one level.
    fn written(&self) -> Vec<(usize, &Level)> {
        let designed: Vec<_> = self.designed().collect();
        if designed.is_empty() { vec![(1, &self.0[0])] } else { designed }
    }
}

#[derive(Default)]
struct Reader {
    set: LevelSet,
    /// The index of the level being read.
    index: usize,
    has_heading: bool,
    tiles: Vec<Object>,
    done: Vec<usize>,
}

impl Reader {
    /// `line` has no spaces left in it.
    fn read(&mut self, line: &str) -> Result<(), String> {
        if let Some(number) = line.to_ascii_lowercase().strip_prefix("level") {
            self.expect_whole_level()?;
            let number = number.parse().ok().filter(|number| (1..=Level::COUNT).contains(number));
            self.index =
                number.ok_or(format!("a heading is `level` and a number from 1 to {}", Level::COUNT))? - 1;
            self.has_heading = true;
            return Ok(());
        }
        if self.tiles.is_empty() && code::resembles(line) {
            return self.finish(code::decode(line)?);
        }
        self.read_row(line)?;
        if self.tiles.len() < Level::TILES { Ok(()) } else { self.finish(level_of_rows(&self.tiles)) }
    }

    fn read_row(&mut self, line: &str) -> Result<(), String> {
        let (level, row, length) = (self.index + 1, self.tiles.len() / Level::COLUMNS, line.chars().count());
        for (column, sign) in line.chars().enumerate().take(Level::COLUMNS) {
            let kind = KINDS.iter().find(|kind| kind.1.eq_ignore_ascii_case(&sign)).ok_or_else(|| {
                let signs = KINDS.map(|kind| kind.1.to_string()).join(" ");
                format!("level {level}, {}: {sign:?} is not a tile ({signs})", Place { column, row })
            })?;
            self.tiles.push(kind.0);
        }
        if length == Level::COLUMNS {
            return Ok(());
        }
        Err(format!(
            "level {level}, row {}: it has {length} tiles and needs {}; a gap is `.`",
            row + 1,
            Level::COLUMNS
        ))
    }

    fn finish(&mut self, level: Level) -> Result<(), String> {
        if self.done.contains(&self.index) {
            return Err(format!("level {} is there twice", self.index + 1));
        }
        *self.set.0.get_mut(self.index).ok_or(format!("a game has only {} levels", Level::COUNT))? = level;
        self.done.push(self.index);
        (self.index, self.has_heading) = (self.index + 1, false);
        self.tiles.clear();
        Ok(())
    }

    fn expect_whole_level(&self) -> Result<(), String> {
        if self.tiles.is_empty() && !self.has_heading {
            return Ok(());
        }
        let rows = self.tiles.len() / Level::COLUMNS;
        Err(format!("level {} ends after {rows} of its {} rows", self.index + 1, Level::ROWS))
    }
}
