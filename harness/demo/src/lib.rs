//! Firefly: a small DOS game, its profile, and a twin in Rust to compare it with.
//!
//! The program and the twin share their assets (pictures, mazes and tunes) and no code.
//!
//! | Module | What it holds |
//! |---|---|
//! | `art`, [`mazes`], `tunes` | The assets, which the build script uses too |
//! | [`twin`] | The game in Rust |
//!
//! The DOS program's 8086 source is in `build/`, and is assembled by the build script.

mod art;
mod built_in;
pub mod mazes;
mod tunes;
pub mod twin;

pub use built_in::Demo;

/// What the program is called on drive C:.
pub const FILE_NAME: &str = "FIREFLY.COM";
/// Where the program keeps its best score, as one little-endian word.
pub const BEST_FILE: &str = env!("BEST_FILE");
/// An input script that clears the first maze and loses a life on the way.
pub const SCRIPT: &str = include_str!("../assets/demo.keys");

/// The .COM file.
pub fn program() -> &'static [u8] {
    include_bytes!(concat!(env!("OUT_DIR"), "/program"))
}

/// The program's profile, as TOML text.
pub fn profile() -> String {
    include_str!(concat!(env!("OUT_DIR"), "/profile.toml")).to_owned()
}
