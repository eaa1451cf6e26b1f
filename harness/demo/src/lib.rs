//! Firefly: a small DOS game, its profile, and a twin in Rust to compare it with.
//!
//! The program and the twin share their assets (pictures, mazes and tunes) and no code.

mod art;
pub mod mazes;
mod program;
mod tunes;
pub mod twin;

/// What the program is called on drive C:.
pub const FILE_NAME: &str = "FIREFLY.COM";
/// Where the program keeps its best score, as one little-endian word.
pub const BEST_FILE: &str = "FIREFLY.HI";
/// An input script that clears the first maze and loses a life on the way.
pub const SCRIPT: &str = include_str!("../assets/demo.keys");

/// The .COM file.
pub fn program() -> &'static [u8] {
    &program::ASSEMBLED.image
}

/// The program's profile, as TOML text.
pub fn profile() -> String {
    use sha2::{Digest, Sha256};

    let hash = Sha256::digest(program());
    let symbols = program::ASSEMBLED.symbols.iter().map(|(name, at)| format!("{name} = \"0000:{at:04X}\"\n"));
    let written = include_str!("../assets/profile.toml");
    format!("sha256 = \"{hash:x}\"\n{written}\n[symbols]\n{}", symbols.collect::<String>())
}
