//! A rewrite of F.Godmom that reads its assets from the user's copy, or plays with assets of its own.
//!
//! The crate uses no files, clock, threads or devices. A front end reads [`Assets`], makes a [`Game`], passes it
//! keys and a [`Clock`], and takes frames and tones from it.
//!
//! A module imports only from its own row of this table and the rows above it.
//!
//! | Module | What it holds |
//! |---|---|
//! | `object`, `level` | The numbered objects, and a level of 19 by 9 of them |
//! | `assets` | Levels, pictures, sounds and texts, found in the original's executable |
//! | [`rules`] | One step of play, with no drawing or sound |
//! | `clock`, `keyboard`, `speaker` | Time, keys and sound, as the original sees them |
//! | `options`, `saves` | The original's command line, and its file of saved games |
//! | `playfield`, `screens` | Drawing as the original does: the level, and everything around and over it |
//! | `storybook`, `still` | Drawing in the game's own look; still pictures of levels and objects |
//! | `flow` | [`Game`], which decides what happens next, from the title screen to the ending |
//! | [`level_file`] | Level sets as binary files, text and share codes |
//! | `own` | [`Assets::own`]: pictures, sounds and levels that need no copy of the original |
//! | [`solver`] | A search for the keys that finish a level |
//! | [`scout`] | A search for keys that lead to rare situations, for the fuzzer |
//! | [`daily`] | The generator of the daily puzzle |

mod assets;
mod clock;
pub mod daily;
mod flow;
mod keyboard;
mod level;
pub mod level_file;
mod object;
mod options;
mod own;
mod playfield;
pub mod rules;
mod saves;
pub mod scout;
mod screens;
pub mod solver;
mod speaker;
mod still;
mod storybook;

pub use assets::{Art, AssetError, Assets, Beep, Effect, Note, Texts, Tune, palette};
pub use clock::{Clock, ClockSite, hundredths_at};
pub use flow::{Checkpoint, Game, GameSetup, Wait};
pub use level::Level;
pub use object::Object;
pub use options::{OptionError, Options};
pub use playfield::Playfield;
pub use saves::SavedProgress;
pub use screens::{Frame, Question};
