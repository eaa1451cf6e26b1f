//! Borland graphics in Rust: images, stroke fonts, a surface and its primitives.
