//! A rewrite of F.Godmom that reads its assets from the user's copy.

mod assets;
mod level;
mod object;
mod playfield;
pub mod rules;

pub use assets::{Art, AssetError, Assets, Beep, Effect};
pub use level::Level;
pub use object::Object;
pub use playfield::Playfield;
