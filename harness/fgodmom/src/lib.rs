//! All that the harness knows of F.Godmom. Like the core it touches no host: files come and go as bytes.
//!
//! This is the only crate that sees both the emulator and the rewrite. The `game` crate cannot look at the original
//! while it runs, so the rewrite cannot pass a comparison by copying the original's answers.
//!
//! | Module | Job |
//! |---|---|
//! | [`FGodmom`] | The profile, and the adapter through which the rewrite is compared with the original |
//! | [`scout_for`] | The fuzzer's scout, which explores crowded levels on the rules alone |
//! | [`play`] | The rewrite by itself, on a clock of its own |
//! | [`levels`], [`assets`] | Level files, and pictures and sounds as files that people can edit |
//! | [`saves`] | What a file of saved games holds, and merging two of them |
//! | [`daily`] | The daily puzzle by date, and its results, streaks and line to share |
//! | [`import`] | Finding the game in a folder or an archive |
//! | [`playthrough`], [`verify`] | The solver's keys as a script, and trying them on the original |

mod adapter;
pub mod assets;
mod built_in;
pub mod container;
mod crowded;
pub mod daily;
mod fields;
mod generate;
pub mod import;
pub mod levels;
pub mod play;
pub mod playthrough;
#[cfg(test)]
mod reference;
mod replay_clock;
pub mod saves;
mod scout;
pub mod setup;
pub mod verify;

pub use built_in::{FGodmom, is_known_build};
pub use scout::scout_for;
