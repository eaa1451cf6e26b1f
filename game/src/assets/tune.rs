//! The two tunes of the ending.

use super::{DATA, ImageAddress, LoadImage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Tune {
    /// Played once, while the fairies are freed.
    Freeing,
    /// Repeated for as long as they dance.
    Dance,
}

/// One note of a tune. A pitch too low for the PC's timer, below 19 Hz, is a rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    pub hz: u16,
    pub milliseconds: u16,
}

impl Tune {
    pub const ALL: &[Self] = &[Self::Freeing, Self::Dance];

    /// Reads the tune: pairs of words, a pitch and a length, ending with a pitch of 0.
    pub(super) fn read(self, program: &LoadImage) -> Vec<Note> {
        let start: ImageAddress = match self {
            Self::Freeing => (DATA, 0x001A),
            Self::Dance => (DATA, 0x0182),
        };
        let pairs = program.word_pairs(start).take_while(|&(hz, _)| hz != 0);
        pairs.map(|(hz, milliseconds)| Note { hz, milliseconds }).collect()
    }
}
