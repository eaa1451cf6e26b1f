//! The programs whose profile and rewrite are built in.

use anyhow::Result;

use crate::rewrite::{Rewrite, Start};

/// A built-in rewrite, with what the harness needs to know about its original.
pub(crate) trait Port: Sync {
    /// What a user's profile says to extend this one.
    fn id(&self) -> &'static str;

    /// The profile's TOML text.
    fn profile(&self) -> String;

    /// The rewrite as its first step begins. `image` is the original's unpacked load image.
    fn start(&self, image: &[u8], start: &Start) -> Result<Box<dyn Rewrite>>;

    /// The tiles of a level file, in the order in which the profile's set-up write stores them.
    fn read_levels(&self, file: &[u8]) -> Result<Vec<u8>>;

    /// A level file for fuzzing, the same for the same seed.
    fn generate_levels(&self, seed: u64) -> Vec<u8>;
}

pub(crate) static PORTS: &[&dyn Port] = &[&crate::demo_port::DemoPort, &crate::fgodmom::FGodmomPort];
