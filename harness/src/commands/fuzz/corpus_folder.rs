//! The folder of `--corpus`. Each campaign adds one file, named after its contents, and changes none. So two folders
//! are merged by copying.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use godmom_core::formats::archive::MAX_FILE_BYTES;
use godmom_core::fuzz::Corpus;
use godmom_core::program::Program;
use sha2::{Digest, Sha256};

use crate::host::files;

const EXTENSION: &str = "corpus";

/// Reads every corpus file in `folder`, which is made if it is missing.
pub(super) fn read(folder: &Path, program: &Program) -> Result<Corpus> {
    files::create_folder(folder)?;
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.with_context(|| format!("{}: cannot list the folder", folder.display()))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
    paths.sort();
    let mut corpus = Corpus::default();
    for path in paths {
        corpus
            .read(&files::read(&path, MAX_FILE_BYTES)?, program)
            .with_context(|| path.display().to_string())?;
    }
    Ok(corpus)
}

/// Adds a file with the plays of `corpus`, if it has any.
pub(super) fn add(folder: &Path, corpus: &Corpus, program: &Program) -> Result<()> {
    if corpus.is_empty() {
        return Ok(());
    }
    let bytes = corpus.write(program)?;
    let path = folder.join(format!("{:.16x}.{EXTENSION}", Sha256::digest(&bytes)));
    files::replace_entry(&path, &bytes).with_context(|| files::cannot_write(&path))
}
