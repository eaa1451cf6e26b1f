//! Tells an output that godmom wrote, and that nobody has edited since, from every other file.
//!
//! Traces, states and pictures can be recognised by their own bytes. Other formats have no room for a checksum, so
//! for each such output a receipt with its hash is written to the user's state folder. Losing a receipt is safe:
//! the file then counts as edited, and is not replaced.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use godmom_core::formats::archive::Archive;
use godmom_core::formats::{STATE, TRACE};
use godmom_core::media::Picture;
use sha2::{Digest, Sha256};

use super::output::OutputKind;
use super::{files, library};

/// Larger than any picture that godmom draws.
const MAX_PICTURE_BYTES: u64 = 64 << 20;

pub(super) fn is_unedited(path: &Path, kind: OutputKind) -> bool {
    match kind {
        OutputKind::Trace => File::open(path).is_ok_and(|file| Archive::read(file, TRACE).is_ok()),
        OutputKind::State => File::open(path).is_ok_and(|file| Archive::read(file, STATE).is_ok()),
        OutputKind::Picture => {
            files::read(path, MAX_PICTURE_BYTES).is_ok_and(|file| Picture::is_own_png(&file))
        }
        _ => has_receipt(path, kind).unwrap_or(false),
    }
}

/// Notes that `path` has just been written.
pub(super) fn note(path: &Path, kind: OutputKind) {
    if path.is_file() && !matches!(kind, OutputKind::Trace | OutputKind::State | OutputKind::Picture) {
        // Without a state folder the output is still good. It only cannot be replaced later.
        write_receipt(path, kind).ok();
    }
}

fn has_receipt(path: &Path, kind: OutputKind) -> Result<bool> {
    Ok(fs::read_to_string(receipt_path(path)?)? == receipt(path, kind)?)
}

fn write_receipt(path: &Path, kind: OutputKind) -> Result<()> {
    let receipt_path = receipt_path(path)?;
    files::create_folder(receipt_path.parent().context("a receipt lies in a folder")?)?;
    Ok(fs::write(receipt_path, receipt(path, kind)?)?)
}

fn receipt(path: &Path, kind: OutputKind) -> Result<String> {
    let mut hasher = Sha256::new();
    std::io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:x} {}\n", hasher.finalize(), kind.name()))
}

fn receipt_path(path: &Path) -> Result<PathBuf> {
    let name = Sha256::digest(path.canonicalize()?.as_os_str().as_encoded_bytes());
    Ok(library::state_folder()?.join("outputs").join(format!("{name:x}")))
}
