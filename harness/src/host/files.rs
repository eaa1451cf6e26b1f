//! Host files, with size limits and with errors that name the file.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Reads a file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let bytes = File::open(path).map_err(Into::into).and_then(|file| read_limited(file, limit));
    bytes.with_context(|| path.display().to_string())
}

pub(crate) fn read_limited(source: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is larger than the limit of {limit} bytes");
    Ok(bytes)
}

/// Reads text, in UTF-8 unless a byte-order mark says otherwise.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read(path, limit)?).0.into_owned())
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("{}: cannot write it", path.display()))
}

/// Writes a file in one step, so that a failure leaves the earlier one whole. A link is followed.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.exists() && !path.is_file() {
        return write(path, bytes);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path));
    let replaced = target.and_then(|target| replace_entry(&target, bytes));
    replaced.with_context(|| format!("{}: cannot write it", path.display()))
}

/// Renames a hidden file with these bytes, and the old file's permissions, over `target`. No link is followed.
pub(crate) fn replace_entry(target: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    let mut file =
        tempfile::Builder::new().prefix(".godmom-").make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    if let Ok(old) = target.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("{}: cannot make the folder", path.display()))
}

/// The folder for a command's results: the one asked for, or a new temporary one that is left in place.
pub(crate) fn output_folder(asked: Option<&Path>) -> Result<PathBuf> {
    match asked {
        Some(folder) => create_folder(folder).map(|()| folder.to_owned()),
        None => {
            Ok(tempfile::Builder::new().prefix("godmom-").tempdir().context("cannot make a folder")?.keep())
        }
    }
}
