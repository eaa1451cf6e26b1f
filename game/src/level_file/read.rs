//! Reads level text: grids that people can type, or share codes, with optional headings and notes.

use super::line::{self, TextLine};
use super::notes::{Comment, NoteField, Notes};
use super::{KINDS, LevelFileError, LevelSet, Mistake, TilePosition, code, level_of_rows, write};
use crate::{Level, Object};

/// How many lines a share code may be wrapped over, blank ones included.
const MAX_CODE_LINES: usize = 32;

impl LevelSet {
    pub fn from_text(text: &str) -> Result<Self, LevelFileError> {
        read(text).map(|(set, _)| set)
    }
}

/// Where a level is in its text, by lines counted from 0.
#[derive(Debug, Default)]
pub(super) struct LevelSpan {
    pub number: usize,
    pub heading: Option<usize>,
    pub fields: Vec<(usize, NoteField)>,
    /// The lines of its rows, or of its code.
    pub body: Vec<usize>,
    pub is_code: bool,
}

pub(super) fn read(text: &str) -> Result<(LevelSet, Vec<LevelSpan>), LevelFileError> {
    let lines: Vec<TextLine> = line::split(text).into_iter().map(TextLine::new).collect();
    let has_fences = lines.iter().any(|line| line.is_fence);
    let mut reader = LevelParser { lines: &lines, in_prose: has_fences, ..LevelParser::default() };
    reader.entry.number = 1;
    while reader.at < lines.len() {
        reader.read_line();
        reader.at += 1;
    }
    reader.finish()
}

/// A field as it was read: its line's index, its kind and its text.
type FieldLine<'a> = (usize, NoteField, &'a str);

/// What comes after a run of fields that stand between two levels.
#[derive(Clone, Copy, PartialEq)]
enum AfterFields {
    Heading,
    Tiles,
    End,
}

#[derive(Default)]
struct LevelParser<'a> {
    lines: &'a [TextLine<'a>],
    at: usize,
    /// Whether the text has Markdown code blocks and this line is outside them.
    in_prose: bool,
    set: LevelSet,
    done: Vec<LevelSpan>,
    mistakes: Vec<Mistake>,
    /// The level being read.
    entry: LevelSpan,
    notes: Notes,
    tiles: Vec<Object>,
    /// Fields that stand between two levels, kept until it is clear which level they belong to.
    loose: Vec<FieldLine<'a>>,
    /// The fields above the first heading.
    preamble: Notes,
}

impl<'a> LevelParser<'a> {
    fn read_line(&mut self) {
        let line = &self.lines[self.at];
        let is_prose = self.in_prose && !line.is_fence;
        self.in_prose ^= line.is_fence;
        if line.is_row() {
            return self.read_row(line);
        }
        self.comment(None, line.comment);
        if line.content.is_empty() {
            // Fields that follow a level with no blank line between belong to that level, whatever comes next.
            let end = self.done.last().and_then(|entry| entry.body.last());
            let end = end.filter(|_| line.is_gap() && !self.loose.is_empty());
            if end.is_some_and(|&end| !self.lines[end..self.at].iter().any(TextLine::is_gap)) {
                self.place_loose_fields(AfterFields::End);
            }
            return;
        }
        let is_remark = match line.is_prose() {
            true => is_prose || line.content.starts_with('#'),
            false => is_prose && line.signs().len() < Level::COLUMNS / 2,
        };
        if let Some((field, text)) = line.field() {
            self.read_field((self.at, field, text));
        } else if let Some((digits, title)) = line.heading() {
            self.read_heading(&digits, title);
        } else if let Some((levels, body)) = self.find_codes(is_prose) {
            self.read_codes(levels, body);
        } else if is_remark {
            self.comment(None, Some(line.content));
        } else if line.is_prose() {
            self.mistake(self.at, "this is no row, heading or note; `;` starts a comment".to_owned());
        } else {
            self.read_row(line);
        }
    }

    fn mistake(&mut self, line: usize, cause: String) {
        self.mistakes.push(Mistake { line: line + 1, cause });
    }

    fn comment(&mut self, row: Option<usize>, text: Option<&str>) {
        let text = text.filter(|text| !write::is_legend(text));
        self.notes.comments.extend(text.map(|text| Comment { row, text: text.to_owned() }));
    }

    fn is_in_level(&self) -> bool {
        self.entry.heading.is_some() || !self.tiles.is_empty()
    }

    fn read_heading(&mut self, digits: &str, title: &'a str) {
        self.expect_whole_level();
        self.place_loose_fields(AfterFields::Heading);
        match digits.parse().ok().filter(|number| (1..=Level::COUNT).contains(number)) {
            Some(number) => self.entry.number = number,
            None => {
                self.mistake(self.at, format!("a heading is `level` and a number from 1 to {}", Level::COUNT))
            }
        }
        self.entry.heading = Some(self.at);
        self.read_field((self.at, NoteField::Title, title));
    }

    fn read_field(&mut self, given: FieldLine<'a>) {
        if given.2.is_empty() {
            return;
        }
        if self.is_in_level() {
            self.mistakes.extend(add_field(&mut self.notes, &mut self.entry, given));
        } else {
            self.loose.push(given);
        }
    }

    /// Gives the loose fields to the level above them, unless they begin the next level's paragraph.
    fn place_loose_fields(&mut self, next: AfterFields) {
        let loose = std::mem::take(&mut self.loose);
        let Some(&(last, ..)) = loose.last() else { return };
        let end_above = self.done.last().and_then(|entry| entry.body.last()).map_or(0, |line| line + 1);
        let has_gap = |lines: &[TextLine]| lines.iter().any(TextLine::is_gap);
        let (gap_above, gap_below) =
            (has_gap(&self.lines[end_above..last]), has_gap(&self.lines[last..self.at]));
        let goes_on = match next {
            AfterFields::Heading => gap_above && !gap_below,
            AfterFields::Tiles => gap_above || loose.iter().any(|given| given.1 == NoteField::Title),
            AfterFields::End => false,
        };
        let mut unused = LevelSpan::default();
        let (notes, entry) = match self.done.last_mut() {
            Some(entry) if !goes_on => (&mut self.set.notes[entry.number - 1], entry),
            None if next == AfterFields::Heading => (&mut self.preamble, &mut unused),
            _ => (&mut self.notes, &mut self.entry),
        };
        self.mistakes.extend(loose.into_iter().filter_map(|given| add_field(notes, entry, given)));
    }

    /// The share codes that begin on this line, and the lines that they take. A damaged code is noted as a mistake
    /// and read as a blank level, so that the levels after it keep their numbers.
    fn find_codes(&mut self, is_prose: bool) -> Option<(Vec<Level>, Vec<usize>)> {
        if !self.tiles.is_empty() {
            return None;
        }
        let (first, line) = (self.at, &self.lines[self.at]);
        let mut levels: Vec<Level> = code::all_in(line.content).collect();
        let mut joined = line.signs();
        let is_link = code::is_link(&joined);
        let mut body = vec![first];
        if levels.is_empty() && (is_link || joined.chars().all(code::is_digit)) {
            let later = (first + 1..self.lines.len()).take(MAX_CODE_LINES);
            let mut later = later.filter(|&at| !self.lines[at].content.is_empty());
            loop {
                levels.extend(code::all_in(&joined));
                let goes_on = levels.is_empty() && code::longest_run(&joined).len() < code::CHARACTERS;
                let Some(at) = later.next().filter(|&at| goes_on && may_continue_code(&self.lines[at]))
                else {
                    break;
                };
                joined += &self.lines[at].signs();
                body.push(at);
            }
        }
        if levels.is_empty() {
            let is_meant = line.content.split_whitespace().any(code::resembles) || is_link && !is_prose;
            let is_wrapped = !line.content.contains(' ') && body.len() > 1 && code::resembles(&joined);
            if !(is_meant || is_wrapped && line.is_prose()) {
                return None;
            }
            let cause = match code::resembles(&joined) {
                true => code::decode(code::longest_run(&joined)).err().unwrap_or_default(),
                false => "there is no share code in this link".to_owned(),
            };
            self.mistake(first, cause);
            levels.push(Level::empty());
        }
        Some((levels, body))
    }

    fn read_codes(&mut self, levels: Vec<Level>, body: Vec<usize>) {
        self.place_loose_fields(AfterFields::Tiles);
        let line = &self.lines[self.at];
        let words = line.content.split_whitespace().filter(|word| !code::resembles(word));
        let words: Vec<&str> =
            words.filter(|_| body.len() == 1 && line.signs().len() > code::CHARACTERS).collect();
        self.comment(None, Some(&*words.join(" ")).filter(|words| !words.is_empty()));
        while Some(&self.at) < body.last() {
            self.at += 1;
            self.in_prose ^= self.lines[self.at].is_fence;
            self.comment(None, self.lines[self.at].comment);
        }
        for level in levels {
            (self.entry.body, self.entry.is_code) = (body.clone(), true);
            self.finish_level(level);
        }
    }

    /// A row with mistakes still counts as one, so that those after it are read in their places.
    fn read_row(&mut self, line: &TextLine) {
        self.place_loose_fields(AfterFields::Tiles);
        let (level, row, signs) = (self.entry.number, self.tiles.len() / Level::COLUMNS, line.signs());
        self.comment(Some(row), line.comment);
        let mut strangers: Vec<char> = Vec::new();
        for (column, sign) in signs.chars().enumerate().take(Level::COLUMNS) {
            let tile = line::tile(sign);
            // Each wrong sign is reported once in a row, or a wrong sign for the gap would flood the list.
            if tile.is_none() && !strangers.contains(&sign) {
                strangers.push(sign);
                let (place, known) =
                    (TilePosition { column, row }, KINDS.map(|kind| kind.1.to_string()).join(" "));
                self.mistake(self.at, format!("level {level}, {place}: {sign:?} is not a tile ({known})"));
            }
            self.tiles.extend(tile);
        }
        let (length, needed) = (signs.chars().count(), Level::COLUMNS);
        if length != needed {
            let cause = format!("it has {length} tiles and needs {needed}; a gap is `.`");
            self.mistake(self.at, format!("level {level}, row {}: {cause}", row + 1));
        }
        self.tiles.resize((row + 1) * Level::COLUMNS, Object::EMPTY);
        self.entry.body.push(self.at);
        if self.tiles.len() == Level::TILES {
            self.finish_level(level_of_rows(&self.tiles));
        }
    }

    fn finish_level(&mut self, level: Level) {
        let number = self.entry.number;
        let (entry, notes) = self.begin_level(number + 1);
        if self.done.iter().any(|done| done.number == number) {
            self.mistake(self.at, format!("level {number} is there twice"));
        } else if number <= Level::COUNT {
            (self.set.levels[number - 1], self.set.notes[number - 1]) = (level, notes);
            self.done.push(entry);
        } else if number == Level::COUNT + 1 {
            self.mistake(self.at, format!("a game has only {} levels", Level::COUNT));
        }
    }

    /// Starts reading level `number`, and returns what was read of the level before it.
    fn begin_level(&mut self, number: usize) -> (LevelSpan, Notes) {
        self.tiles.clear();
        let entry = std::mem::replace(&mut self.entry, LevelSpan { number, ..LevelSpan::default() });
        (entry, std::mem::take(&mut self.notes))
    }

    fn expect_whole_level(&mut self) {
        if let Some(last) = self.entry.body.last().copied().or(self.entry.heading) {
            let (number, rows) = (self.entry.number, self.entry.body.len());
            self.mistake(last, format!("level {number} ends after {rows} of its {} rows", Level::ROWS));
            self.begin_level(number + 1);
        }
    }

    fn finish(mut self) -> Result<(LevelSet, Vec<LevelSpan>), LevelFileError> {
        self.expect_whole_level();
        self.place_loose_fields(AfterFields::End);
        if !self.mistakes.is_empty() {
            self.mistakes.sort_by_key(|mistake| mistake.line);
            return Err(LevelFileError::Text(self.mistakes));
        }
        let numbers = || self.done.iter().map(|entry| entry.number);
        let (first, last) = numbers().next().zip(numbers().max()).ok_or(LevelFileError::Empty)?;
        self.set.notes[last - 1].comments.append(&mut self.notes.comments);
        for (field, text) in self.preamble.given() {
            let is_meant = |number: &usize| match field {
                NoteField::Author => true,
                NoteField::Ending => *number == last,
                _ => *number == first,
            };
            for number in numbers().filter(is_meant) {
                let notes = &mut self.set.notes[number - 1];
                if notes.fields[field as usize].get_or_insert(text.to_owned()) != text
                    && field != NoteField::Author
                {
                    notes.comments.push(Comment { row: None, text: format!("{}: {text}", field.name()) });
                }
            }
        }
        Ok((self.set, self.done))
    }
}

fn may_continue_code(line: &TextLine) -> bool {
    !line.is_row() && !line.content.contains(' ') && line.heading().is_none() && line.field().is_none()
}

fn add_field(notes: &mut Notes, entry: &mut LevelSpan, (line, field, text): FieldLine) -> Option<Mistake> {
    let mistake = |cause| Some(Mistake { line: line + 1, cause });
    let (name, room) = (field.name(), field.room());
    let whole = match notes.get(field) {
        Some(start) if field.is_long() => format!("{start} {text}"),
        Some(earlier) if earlier != text => return mistake(format!("the level has two {name}s")),
        _ => text.to_owned(),
    };
    let length = whole.chars().count();
    if length > room {
        return mistake(format!("the {name} has {length} characters, and there is room for {room}"));
    }
    notes.fields[field as usize] = Some(whole);
    entry.fields.push((line, field));
    None
}
