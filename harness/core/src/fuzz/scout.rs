//! What a game can offer to lead the search: a scout, which plays a model of its rules without the original.
//!
//! A model is far faster than the emulator, so a scout can try many plays for each one that is compared. It only
//! proposes input. If its model is wrong, the comparison is still right.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::guard::Heartbeat;
use super::play::{Feature, Move, Opening, Play};

/// It is not part of [`BuiltIn`](crate::built_in::BuiltIn), so that a front end which does not fuzz does not link it.
pub trait Scout: Send + Sync {
    /// Explores, with the same result for the same task. The model may be the faulty rewrite itself, so it must run
    /// under `heartbeat`.
    fn explore(&self, task: &ScoutTask, heartbeat: &Heartbeat) -> Survey;
}

pub struct ScoutTask {
    pub seed: u64,
    /// How many steps to try.
    pub steps: u64,
    /// The user's DOS command line.
    pub args: Vec<u8>,
    /// The command lines to choose from in its place, if there are any.
    pub variants: Vec<String>,
    /// The levels to start on, or `None` if the scout is to generate its own.
    pub levels: Option<RangeInclusive<u8>>,
    /// The tiles of the user's level file.
    pub tiles: Option<Vec<u8>>,
}

/// What a scout has found.
#[derive(Default)]
pub struct Survey {
    pub trees: Vec<PlayTree>,
    /// The play in which the model panicked or did not return.
    pub failure: Option<Play>,
}

/// Plays from one opening, which share their beginnings.
pub struct PlayTree {
    pub opening: Arc<Opening>,
    /// Each comes after its parent.
    pub segments: Vec<Segment>,
}

/// A few moves of a play.
pub struct Segment {
    /// The index of the segment before, or `None` at the opening.
    pub parent: Option<usize>,
    pub moves: Vec<Move>,
    /// The situations that arise in it, each with how much it is worth to compare one.
    pub situations: Vec<(Feature, u8)>,
    /// What takes the original time without finishing a step, such as drawing a level, counted in steps.
    pub overhead: u32,
}
