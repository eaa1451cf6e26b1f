//! The title, author, hint, ending and comments of a level. Of the file formats, only level text can hold them.

use super::line::{COMMENT, TextLine};

/// One of the texts that a level can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteField {
    Title,
    Author,
    Hint,
    /// Shown when the level is won.
    Ending,
}

impl NoteField {
    pub const ALL: [Self; 4] = [Self::Title, Self::Author, Self::Hint, Self::Ending];

    /// The word before the colon in level text.
    pub fn name(self) -> &'static str {
        ["title", "author", "hint", "ending"][self as usize]
    }

    /// How many characters the game has room for.
    pub(super) fn room(self) -> usize {
        if self.is_long() { 300 } else { 70 }
    }

    /// Whether it may go on over several lines.
    pub(super) fn is_long(self) -> bool {
        matches!(self, Self::Hint | Self::Ending)
    }
}

/// A remark in level text, which the game does not show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    /// The row that it stands beside, if any, counted from 0.
    pub row: Option<usize>,
    pub text: String,
}

/// A level's texts and comments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub(super) fields: [Option<String>; NoteField::ALL.len()],
    pub(super) comments: Vec<Comment>,
}

impl Notes {
    /// Notes with these texts, in the order of [`NoteField::ALL`]. Each is made to fit a line of level text, so that
    /// it is read back as it is written. An empty one is left out.
    pub fn new(texts: [&str; NoteField::ALL.len()], comments: Vec<Comment>) -> Self {
        Self { fields: NoteField::ALL.map(|field| fit_to_line(field, texts[field as usize])), comments }
    }

    pub fn comments(&self) -> &[Comment] {
        &self.comments
    }

    pub fn get(&self, field: NoteField) -> Option<&str> {
        self.fields[field as usize].as_deref()
    }

    pub fn has_comments(&self) -> bool {
        !self.comments.is_empty()
    }

    /// The fields that have a text.
    pub(super) fn given(&self) -> impl Iterator<Item = (NoteField, &str)> {
        NoteField::ALL.into_iter().filter_map(|field| Some((field, self.get(field)?)))
    }
}

/// `text` without line breaks, without the space that would make a semicolon begin a comment, and without whatever
/// the reader takes for markup at its ends.
fn fit_to_line(field: NoteField, text: &str) -> Option<String> {
    let one_line: String = text.replace(['\r', '\n'], " ").chars().take(field.room()).collect();
    let parts: Vec<&str> = one_line.split(COMMENT).map(str::trim_end).collect();
    let line = format!("{}: {}", field.name(), parts.join(&COMMENT.to_string()));
    let (_, read) = TextLine::new(&line).field().filter(|(_, read)| !read.is_empty())?;
    if read == text { Some(read.to_owned()) } else { fit_to_line(field, read) }
}
