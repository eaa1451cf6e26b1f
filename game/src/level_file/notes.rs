//! The title, author, hint, ending and comments of a level. Of the file formats, only level text can hold them.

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Comment {
    /// The row that it stands beside, if any.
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
