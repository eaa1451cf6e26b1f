//! Plays: the input of a comparison from its first step on, in a form that can be repeated, sorted and stored.

use std::sync::Arc;

use crate::keys::Key;

/// A hash of something that a play has reached: a branch, a change of the state, or a situation that a scout saw.
pub type Feature = u32;

/// How a play begins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opening {
    /// One of the profile's `variants`, or `None` for the user's own command line.
    pub variant: Option<String>,
    pub level: u8,
    pub seed: u32,
    /// A generated level file, or `None` for the levels that the campaign was given.
    pub level_file: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Move {
    /// Runs to the end of a step, or for a short time if the program waits for a key.
    Step,
    Release(Key),
    Press(Key),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Play {
    pub opening: Arc<Opening>,
    pub moves: Vec<Move>,
    /// What it was the first to reach.
    pub features: Vec<Feature>,
}

impl Play {
    /// Sorts plays so that those which begin alike are neighbours.
    pub(super) fn sort(plays: &mut [Play]) {
        plays.sort_by(|a, b| (&a.opening, &a.moves).cmp(&(&b.opening, &b.moves)));
    }

    pub(super) fn opens_like(&self, other: &Play) -> bool {
        Arc::ptr_eq(&self.opening, &other.opening) || self.opening == other.opening
    }

    /// How many moves it has in common with `other`, up to the end of a step.
    pub(super) fn shared_moves(&self, other: &Play) -> usize {
        let pairs = self.moves.iter().zip(&other.moves);
        let equal = pairs.take_while(|(own, others)| own == others).count();
        let last_step = self.moves[..equal].iter().rposition(|it| *it == Move::Step);
        last_step.filter(|_| self.opens_like(other)).map_or(0, |index| index + 1)
    }

    /// The most steps that it takes, if it goes on from where it parts with the play `before`.
    pub(super) fn steps_after(&self, before: Option<&Play>) -> u64 {
        let shared = before.map_or(0, |before| self.shared_moves(before));
        self.moves[shared..].iter().filter(|it| **it == Move::Step).count() as u64
    }
}
