//! Borland graphics in Rust: images, stroke fonts, a surface and its primitives.
//!
//! Each primitive sets the pixels that the Graph unit of Turbo Pascal 5 sets with version 2.00 of the EGAVGA and
//! CGA drivers. Where Graph keeps a current colour, style or position, a primitive here takes an argument.
//! Coordinates are those of Graph, and so fit 16 bits. In this crate's comments, "Graph" is that unit, and names such
//! as `Bar` and `PutPixel` are its procedures.
//!
//! | Module | What it holds |
//! |---|---|
//! | `driver` | The two video modes |
//! | `image` | Rectangles of pixels, and the layouts in which `GetImage` stores them |
//! | `surface` | A screen page, with `PutPixel`, `GetImage` and `PutImage` |
//! | `line`, `fill` | Lines and clipping; bars and polygons |
//! | `text`, `stroke` | Text in the 8x8 font, and in stroke fonts |

mod driver;
mod fill;
mod image;
mod line;
mod stroke;
mod surface;
mod text;

pub use driver::Driver;
pub use fill::FillPattern;
pub use image::{Image, ImageError};
pub use stroke::StrokeFont;
pub use surface::{Mix, Point, Surface};
pub use text::{FontError, Horizontal, Justify, SmallFont, Vertical};
