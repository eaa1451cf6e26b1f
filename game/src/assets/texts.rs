//! The words that go with a level.

/// The texts that an author has given a level, in code page 437. Each may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Texts {
    pub title: Vec<u8>,
    pub author: Vec<u8>,
    pub hint: Vec<u8>,
    pub ending: Vec<u8>,
}

impl Texts {
    /// The title, and the author on a line of their own.
    pub(crate) fn credits(&self) -> Vec<u8> {
        let by: &[u8] = if self.author.is_empty() { b"" } else { b"\nby " };
        [&self.title, by, &self.author].concat()
    }

    /// The first sentence of the hint. In a teaching level it says what the level teaches.
    pub(crate) fn lesson(&self) -> &[u8] {
        let end = self.hint.windows(2).position(|pair| matches!(pair, [b'.' | b'!', b' ']));
        end.map_or(&self.hint, |end| &self.hint[..=end])
    }
}
