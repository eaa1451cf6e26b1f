//! Programs whose profile and rewrite come with a front end. The core knows them only through this trait.

use anyhow::Result;

use crate::rewrite::{Rewrite, Start};

/// All the built-in programs of a front end.
pub type Catalog = &'static [&'static dyn BuiltIn];

pub trait BuiltIn: Sync {
    /// What a user's profile says to extend this one.
    fn id(&self) -> &'static str;

    /// The hash of the original's unpacked load image, as the profile has it.
    fn sha256(&self) -> &'static str;

    /// The profile's TOML text.
    fn profile(&self) -> String;

    /// The profile as it was for traces and states of format 1, which rely on it and do not hold it.
    fn format_1_profile(&self) -> &'static str;

    /// The rewrite as its first step begins. `image` is the original's unpacked load image.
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
    /// Its name in the root of drive C:.
    pub file: &'static str,
    pub merge: Merge,
}

/// Takes the file as the game last saw it, as the game has now saved it, and as the host has it by now.
/// `None` says that these cannot be merged.
pub type Merge = fn(Option<&[u8]>, &[u8], &[u8]) -> Option<Merged>;

pub struct Merged {
    pub file: Vec<u8>,
    /// A version that must be kept too, because it has a saved game for which `file` has no room.
    pub displaced: Option<Vec<u8>>,
}
