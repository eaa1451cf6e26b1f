//! Borland graphics in Rust: images, stroke fonts, a surface and its primitives.
//!
//! Each primitive sets the pixels that the Graph unit of Turbo Pascal 5 sets with version 2.00 of the EGAVGA and
//! CGA drivers. Where Graph keeps a current colour, style or position, a primitive here takes an argument.
//! Coordinates are those of Graph, and so fit 16 bits.

mod fill;
mod image;
mod line;
mod stroke;
mod surface;
mod text;

pub use fill::Pattern;
pub use image::{Image, ImageError};
pub use stroke::StrokeFont;
pub use surface::{Driver, Mix, Point, Surface};
pub use text::{FontError, Horizontal, Justify, SmallFont, Vertical};
