//! Splits level text into lines, and tells from a line alone whether it is a row, a heading, a field or prose.

use super::notes::NoteField;
use super::{KINDS, code};
use crate::{Level, Object};

pub(super) const COMMENT: char = ';';
/// Invisible characters that editors and chat programs leave in text: a byte-order mark, a zero-width space, a soft
/// hyphen and DOS's end-of-file mark.
const INVISIBLE: [char; 4] = ['\u{FEFF}', '\u{200B}', '\u{AD}', '\u{1A}'];
const FENCES: [&str; 2] = ["```", "~~~"];

/// Each line with its ending, which may be that of Unix, DOS or the old Macintosh.
pub(super) fn split(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    for line in text.split_inclusive('\n') {
        let mut rest = line;
        while let Some(end) = rest.find('\r').filter(|&end| !matches!(&rest[end + 1..], "" | "\n")) {
            lines.push(&rest[..=end]);
            rest = &rest[end + 1..];
        }
        lines.push(rest);
    }
    lines
}

#[derive(Debug)]
pub(super) struct TextLine<'a> {
    /// Without Markdown's fences, backticks and quotation bars.
    pub content: &'a str,
    pub comment: Option<&'a str>,
    /// Whether it opens or closes a Markdown code block.
    pub is_fence: bool,
}

impl<'a> TextLine<'a> {
    pub fn new(line: &'a str) -> Self {
        // A hint may have a semicolon in it, so there a comment needs a space before it.
        let is_sentence = line.split(COMMENT).next().is_some_and(|start| field(undecorated(start)).is_some());
        let mut semicolons = line.match_indices(COMMENT).map(|(at, _)| at);
        let end = semicolons.find(|&at| !is_sentence || line[..at].ends_with(char::is_whitespace));
        let before = &line[..end.unwrap_or(line.len())];
        let is_fence = FENCES.iter().any(|fence| before.matches(fence).count() == 1);
        let content = undecorated(before);
        let is_language = is_fence && content.len() < Level::COLUMNS && content.chars().all(code::is_digit);
        let comment = end.map(|at| line[at + 1..].trim()).filter(|comment| !comment.is_empty());
        Self { content: if is_language { "" } else { content }, comment, is_fence }
    }

    /// The content without blanks, a character for each tile. Word processors turn `...` into `…`, which is undone.
    pub fn signs(&self) -> String {
        self.content.replace(is_blank, "").replace('…', "...")
    }

    /// Whether it is a blank line between two paragraphs.
    pub fn is_gap(&self) -> bool {
        self.content.is_empty() && self.comment.is_none() && !self.is_fence
    }

    pub fn is_row(&self) -> bool {
        let signs = self.signs();
        signs.len() == Level::COLUMNS && signs.chars().all(|sign| tile(sign).is_some())
    }

    /// Whether it is more like words than like a row with typing mistakes.
    pub fn is_prose(&self) -> bool {
        let signs = self.signs();
        let signs = signs.trim_start_matches('#');
        let letters = signs.chars().filter(|&sign| sign.is_alphabetic() && tile(sign).is_none());
        let different: std::collections::BTreeSet<char> = letters.clone().collect();
        different.len() > 1 && letters.count() * 3 >= signs.chars().count()
    }

    /// The digits and the title of a line such as `level 7`, `Level 7: The Vault` or `## Level 7 - The Vault`.
    pub fn heading(&self) -> Option<(String, &'a str)> {
        let signs = self.signs().to_ascii_lowercase();
        if let Some(number) = signs.strip_prefix("level").filter(|number| number.parse::<usize>().is_ok()) {
            return Some((number.to_owned(), ""));
        }
        let rest = strip_word(self.content.trim_start_matches(is_markup), "level")?;
        let rest = rest.trim_start_matches([' ', '\t', '#', ':']);
        let (digits, title) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
        if digits.is_empty() && !title.is_empty() {
            return None;
        }
        let title = title.trim_start_matches(|it| is_markup(it) || ":.,-–—)".contains(it));
        Some((digits.to_owned(), unquoted(title.trim_end_matches(is_markup))))
    }

    /// A line such as `hint: Scan the door`.
    pub fn field(&self) -> Option<(NoteField, &'a str)> {
        field(self.content)
    }
}

pub(super) fn tile(sign: char) -> Option<Object> {
    KINDS.iter().find(|kind| kind.1.eq_ignore_ascii_case(&sign)).map(|kind| kind.0)
}

fn field(content: &str) -> Option<(NoteField, &str)> {
    let content = content.trim_start_matches(|it| is_markup(it) || it == '-');
    let names = NoteField::ALL.map(|field| (field, field.name())).into_iter();
    let named =
        names.chain([(NoteField::Title, "name"), (NoteField::Author, "by")]).find_map(|(field, name)| {
            let rest = strip_word(content, name)?.trim_start_matches(is_markup);
            Some((field, rest.strip_prefix([':', '='])?.trim_start_matches(['*', '_'])))
        });
    let (field, text) = named.or_else(|| Some((NoteField::Author, strip_word(content, "by ")?)))?;
    Some((field, unquoted(text.trim())))
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.split_at_checked(word.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(word))
        .map(|(_, rest)| rest)
}

fn unquoted(text: &str) -> &str {
    let inside = text.strip_prefix(['"', '“']).and_then(|text| text.strip_suffix(['"', '”']));
    inside.filter(|inside| !inside.contains(['"', '“', '”'])).unwrap_or(text)
}

fn undecorated(text: &str) -> &str {
    let is_edge = |it| is_blank(it) || it == '`' || it == '~';
    text.trim_start_matches(|it| is_edge(it) || it == '>').trim_end_matches(is_edge)
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || INVISIBLE.contains(&character)
}

fn is_markup(character: char) -> bool {
    character.is_whitespace() || "#*_".contains(character)
}
