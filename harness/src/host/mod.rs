//! The host's files, window and sound device.

pub(crate) mod audio;
pub(crate) mod files;
mod keyboard;
pub(crate) mod library;
mod scale;
pub(crate) mod window;
