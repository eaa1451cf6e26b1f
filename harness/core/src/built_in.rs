//! Programs whose profile and rewrite come with a front end. The core knows them only through this trait.

use anyhow::Result;

use crate::rewrite::{Rewrite, Start};

/// All the built-in programs of a front end.
pub type Catalog = &'static [&'static dyn BuiltIn];

/// A program that a front end knows: its profile, its rewrite and its level format.
pub trait BuiltIn: Sync {
    /// The name that a user's profile gives in `extends` to build on this one.
    fn id(&self) -> &'static str;

    /// The hash of the original's unpacked load image, as the profile has it.
    fn sha256(&self) -> &'static str;

    /// The profile's TOML text.
    fn profile(&self) -> String;

    /// The profile's text at the time of file format 1. Traces and states of that format do not store their
    /// built-in profile, so they are read with this one.
    fn format_1_profile(&self) -> &'static str;

    /// Makes the rewrite, and runs it to the beginning of its first step. `image` is the original's unpacked load
    /// image.
    fn start(&self, image: &[u8], start: &Start) -> Result<Box<dyn Rewrite>>;

    /// The tiles of a level file, in the order in which the profile's set-up write stores them.
    fn read_levels(&self, file: &[u8]) -> Result<Vec<u8>>;

    /// A level file for fuzzing, the same for the same seed.
    fn generate_levels(&self, seed: u64) -> Vec<u8>;

    /// How the game keeps its saved games, if it has slots for them.
    fn saved_games(&self) -> Option<SavedGames> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct SavedGames {
    /// The name of the file of saved games, in the root of drive C:.
    pub file: &'static str,
    pub merge: Merge,
}

/// A three-way merge of files of saved games. The arguments are the file as the game last read it, the file that
/// the game has just saved, and the file that is now on the host. It returns `None` if they cannot be merged.
pub type Merge = fn(Option<&[u8]>, &[u8], &[u8]) -> Option<Merged>;

pub struct Merged {
    pub file: Vec<u8>,
    /// Set if both sides changed the same slot. It is the version that lost, which must be kept as a separate file.
    pub displaced: Option<Vec<u8>>,
}
