//! A small DOS game, its profile and its Rust twin.
