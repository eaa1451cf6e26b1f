//! A host folder as a read-only [`Container`], for importing the game and reading edited assets.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fgodmom::container::Container;
use godmom_core::limits::read_limited;

/// How deep the folder is searched. Games and extracted assets lie one or two levels down, and the rest allows for
/// misplaced files.
const MAX_DEPTH: usize = 4;

pub(crate) struct Folder {
    root: PathBuf,
    files: Vec<PathBuf>,
    /// What could not be looked into, such as a link that leads nowhere.
    pub problems: Vec<walkdir::Error>,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Folder> {
        std::fs::read_dir(root).with_context(|| root.display().to_string())?;
        let mut folder = Folder { root: root.to_owned(), files: Vec::new(), problems: Vec::new() };
        for entry in walkdir::WalkDir::new(root).max_depth(MAX_DEPTH).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_file() => folder.files.push(entry.into_path()),
                Ok(_) => {}
                Err(problem) => folder.problems.push(problem),
            }
        }
        Ok(folder)
    }
}

impl Container for Folder {
    fn paths(&self) -> Vec<String> {
        let relative = self.files.iter().map(|path| path.strip_prefix(&self.root).unwrap_or(path));
        relative.map(|path| path.display().to_string()).collect()
    }

    fn read(&mut self, index: usize, limit: u64) -> Result<Vec<u8>> {
        read_limited(File::open(&self.files[index])?, limit)
    }
}
