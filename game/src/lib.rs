//! A rewrite of F.Godmom that reads its assets from the user's copy.

mod assets;
mod clock;
pub mod daily;
mod flow;
mod keyboard;
mod level;
pub mod level_file;
mod object;
mod options;
mod playfield;
pub mod rules;
mod saves;
mod screens;
pub mod solver;
mod speaker;

pub use assets::{Art, AssetError, Assets, Beep, Effect, Note, Tune};
pub use clock::{Clock, Reading, hundredths_at};
pub use flow::{Checkpoint, Game, Setup, Texts, Wait};
pub use level::Level;
pub use object::Object;
pub use options::{OptionError, Options};
pub use playfield::Playfield;
pub use screens::{Frame, palette};
