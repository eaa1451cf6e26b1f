//! Writes level text, and puts a level into a text that people have written.

use super::line::{self, COMMENT, TextLine};
use super::notes::{NoteField, Notes};
use super::read::read;
use super::{KINDS, LevelFileError, LevelSet, code, kinds_of};
use crate::Level;

/// How level text gives a level's tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Grid,
    Code,
}

impl LevelSet {
    /// The designed levels as grids with their notes, after a legend.
    pub fn to_grids(&self) -> Result<String, LevelFileError> {
        let mut lines: Vec<String> = legend().map(|line| comment(&line)).collect();
        for (number, level) in self.written() {
            lines.push(String::new());
            lines.extend(whole_entry(number, level, &self.notes[number - 1], Spelling::Grid)?);
        }
        Ok(lines.join("\n") + "\n")
    }

    /// The designed levels as share codes, one a line, without their notes. There is a heading only where a number
    /// is skipped.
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

    /// The levels to write, with their numbers: those that are designed or have notes, or else the first.
    fn written(&self) -> Vec<(usize, &Level)> {
        let designed: Vec<usize> = self.designed().map(|(number, _)| number).collect();
        let is_written =
            |number: &usize| designed.contains(number) || self.notes[number - 1] != Notes::default();
        let written: Vec<_> = (1..).zip(&self.levels).filter(|(number, _)| is_written(number)).collect();
        if written.is_empty() { vec![(1, &self.levels[0])] } else { written }
    }
}

/// `text` with `level` as its level `number`, and every other line as it was.
///
/// The level that is replaced keeps its comments, and each field for which `notes` has no new text.
pub fn put_into_text(
    text: &str,
    number: usize,
    (level, notes): (&Level, &Notes),
    spelling: Spelling,
) -> Result<String, LevelFileError> {
    let (set, entries) = match read(text) {
        Err(LevelFileError::Empty) => Default::default(),
        other => other?,
    };
    let old = line::split(text);
    let newline =
        old.first().and_then(|line| line.find(['\r', '\n']).map(|end| &line[end..])).unwrap_or("\n");
    let ended = |lines: &[String]| lines.iter().flat_map(|line| [line, newline]).collect::<String>();
    let mut notes = notes.clone();
    notes
        .comments
        .retain(|comment| old.iter().all(|line| TextLine::new(line).comment != Some(&comment.text)));

    let Some(entry) = entries.iter().find(|entry| entry.number == number) else {
        let gap =
            newline.repeat(text.chars().last().map_or(0, |last| if "\r\n".contains(last) { 1 } else { 2 }));
        return Ok([text, &gap, &ended(&whole_entry(number, level, &notes, spelling)?)].concat());
    };
    let mut lines: Vec<String> = old.iter().map(|line| (*line).to_owned()).collect();
    let with_content =
        |at: usize, content: &str| old[at].replacen(TextLine::new(old[at]).content, content, 1);
    let without_content = |at: usize| Some(with_content(at, "")).filter(|line| !line.trim().is_empty());

    let (first, mut body) = (entry.body[0], tile_lines(number, level, spelling)?);
    let is_same = set.levels[number - 1] == *level;
    if entry.is_code && entry.body.len() == 1 && TextLine::new(old[first]).signs().len() > code::CHARACTERS {
        // The code is in a link or among words, which stay.
        let sharing = entries.iter().filter(|other| other.body == entry.body);
        let place = sharing.take_while(|other| other.number != number).count();
        let old_code =
            code::runs(old[first]).filter(|run| code::decode(run).is_ok()).nth(place).unwrap_or_default();
        lines[first] = old[first].replacen(old_code, &code::encode(number, level)?, 1);
    } else if entry.body.len() == body.len() && entry.is_code == (spelling == Spelling::Code) {
        for (&at, new) in entry.body.iter().zip(&body) {
            if !is_same && !TextLine::new(old[at]).signs().eq_ignore_ascii_case(new) {
                lines[at] = with_content(at, new);
            }
        }
    } else {
        entry.body.iter().for_each(|&at| lines[at] = without_content(at).unwrap_or_default());
        let last = body.pop().unwrap_or_default();
        lines[first] = ended(&body) + &with_content(first, &last);
    }

    let mut added: Vec<String> = notes.comments.iter().map(|it| comment(&it.text)).collect();
    for (field, text) in notes.given().filter(|&(field, text)| set.notes[number - 1].get(field) != Some(text))
    {
        let mut is_written = false;
        for &(at, _) in entry.fields.iter().filter(|given| given.1 == field) {
            match TextLine::new(old[at]).heading() {
                Some((_, title)) => {
                    let content = TextLine::new(old[at]).content;
                    let (before, after) = content.rsplit_once(title).unwrap_or_default();
                    (lines[at], is_written) = (with_content(at, &[before, text, after].concat()), true);
                }
                None => lines[at] = without_content(at).unwrap_or_default(),
            }
        }
        added.extend((!is_written).then(|| field_line(field, text)));
    }
    lines[first].insert_str(0, &ended(&added));
    // Without a heading, the new lines could be read as belonging to the level above.
    if entry.heading.is_none() && !added.is_empty() {
        let top = entry.fields.iter().map(|given| given.0).fold(first, usize::min);
        lines[top].insert_str(0, &format!("level {number}{newline}"));
    }
    Ok(lines.concat())
}

fn whole_entry(
    number: usize,
    level: &Level,
    notes: &Notes,
    spelling: Spelling,
) -> Result<Vec<String>, LevelFileError> {
    let (mut lines, mut body) = (Vec::new(), tile_lines(number, level, spelling)?);
    for it in &notes.comments {
        match it.row.filter(|_| spelling == Spelling::Grid) {
            Some(row) => body[row] += &format!("  {}", comment(&it.text)),
            None => lines.push(comment(&it.text)),
        }
    }
    // A heading would lose markup at the ends of a title, and take a semicolon for a comment.
    let headed = notes.get(NoteField::Title).map(|title| (title, format!("level {number}: {title}")));
    let headed =
        headed.filter(|(title, line)| TextLine::new(line).heading().is_some_and(|read| read.1 == *title));
    let fields = notes.given().filter(|given| given.0 != NoteField::Title || headed.is_none());
    let fields: Vec<String> = fields.map(|(field, text)| field_line(field, text)).collect();
    lines.push(headed.map_or_else(|| format!("level {number}"), |(_, line)| line));
    Ok([lines, fields, body].concat())
}

fn tile_lines(number: usize, level: &Level, spelling: Spelling) -> Result<Vec<String>, LevelFileError> {
    if spelling == Spelling::Code {
        return Ok(vec![code::encode(number, level)?]);
    }
    let kinds = kinds_of(number, level)?;
    Ok(kinds.chunks(Level::COLUMNS).map(|row| row.iter().map(|kind| KINDS[*kind].1).collect()).collect())
}

fn field_line(field: NoteField, text: &str) -> String {
    format!("{}: {text}", field.name())
}

fn comment(text: &str) -> String {
    format!("{COMMENT} {text}")
}

fn legend() -> impl Iterator<Item = String> {
    KINDS.chunks(6).map(|kinds| {
        kinds.iter().map(|(_, sign, name)| format!("{sign} {name}")).collect::<Vec<_>>().join("   ")
    })
}

/// Whether a comment is a line of the legend. The legend is always written afresh, so such a line is not kept.
pub(super) fn is_legend(comment: &str) -> bool {
    comment.contains("   ") && legend().any(|line| line.eq_ignore_ascii_case(comment))
}
