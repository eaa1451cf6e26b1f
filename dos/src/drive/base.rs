//! The read-only side of the drive: where its files come from, and the record of what a run saw of them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Name, Path, Timestamp};

/// The files that drive C: starts with. Each directory and file is asked for at most once, when the guest first
/// needs it.
pub trait Base: Send + Sync {
    /// What a directory holds; nothing if it cannot be listed.
    fn list(&self, directory: &Path) -> Vec<(Name, Entry)>;
    /// A file's bytes; `None`, which the guest sees as "access denied", if they cannot be read.
    fn read(&self, file: &Path) -> Option<Contents>;
}

/// A directory entry of the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    Directory,
    File {
        size: u32,
        read_only: bool,
        /// Without one, the file is dated 1 January 1980.
        modified: Option<Timestamp>,
    },
    /// Taken by something that is out of bounds, such as a link that leaves the drive. The guest neither sees
    /// the name nor can use it.
    Reserved,
}

/// A file's bytes, shared between clones until one of them writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents(Arc<Vec<u8>>);

impl Contents {
    pub(crate) fn make_mut(&mut self) -> &mut Vec<u8> {
        Arc::make_mut(&mut self.0)
    }
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes))
    }
}

impl std::ops::Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// One thing that the guest learned from the base. Names that it never asked for leave no record.
///
/// A file's entry is first read without its date, and is read again if the guest asks for that. So the record of most
/// runs does not depend on when their files were copied.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Read {
    Entry { path: Path, entry: Entry },
    Contents { path: Path, contents: Contents },
}

/// A base held in memory. Collect a run's [`Read`]s into one, and the run can be repeated without the host.
#[derive(Clone, Debug, Default)]
pub struct MemoryBase {
    directories: BTreeMap<Path, BTreeMap<Name, Entry>>,
    files: BTreeMap<Path, Contents>,
}

impl MemoryBase {
    /// Adds a file, and the directories that lead to it.
    pub fn add_file(&mut self, path: Path, bytes: Vec<u8>) {
        self.add_dated_file(path, bytes, None);
    }

    /// As [`MemoryBase::add_file`], with the time of the file's last change.
    pub fn add_dated_file(&mut self, path: Path, bytes: Vec<u8>, modified: Option<Timestamp>) {
        let size = bytes.len().try_into().unwrap_or(u32::MAX);
        self.add_entry(&path, Entry::File { size, read_only: false, modified });
        self.files.insert(path, bytes.into());
    }

    fn add_entry(&mut self, path: &Path, entry: Entry) {
        let mut directory = Path::default();
        for (depth, &name) in path.names().iter().enumerate() {
            let entry = if depth + 1 == path.names().len() { entry } else { Entry::Directory };
            self.directories.entry(directory.clone()).or_default().insert(name, entry);
            directory = directory.join(name);
        }
    }
}

impl FromIterator<Read> for MemoryBase {
    fn from_iter<Reads: IntoIterator<Item = Read>>(reads: Reads) -> Self {
        let mut base = Self::default();
        for read in reads {
            match read {
                Read::Entry { path, entry } => base.add_entry(&path, entry),
                Read::Contents { path, contents } => drop(base.files.insert(path, contents)),
            }
        }
        base
    }
}

impl Base for MemoryBase {
    fn list(&self, directory: &Path) -> Vec<(Name, Entry)> {
        self.directories.get(directory).into_iter().flatten().map(|(&name, &entry)| (name, entry)).collect()
    }

    fn read(&self, file: &Path) -> Option<Contents> {
        self.files.get(file).cloned()
    }
}

type Listing = Arc<BTreeMap<Name, Entry>>;

/// A base with a cache of what it has returned, shared by all clones of a drive. A snapshot that is run again
/// therefore sees what the first run saw, even though that run has since changed the host's files.
pub(super) struct CachedBase {
    base: Arc<dyn Base>,
    listings: Mutex<BTreeMap<Path, Listing>>,
    files: Mutex<BTreeMap<Path, Option<Contents>>>,
}

impl CachedBase {
    pub fn new(base: Arc<dyn Base>) -> Self {
        Self { base, listings: Mutex::default(), files: Mutex::default() }
    }

    pub fn list(&self, directory: &Path) -> Listing {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        let ask = || {
            // `collect` would sort first, and that code adds several kilobytes to the browser's download.
            let mut listing = BTreeMap::new();
            listing.extend(self.base.list(directory));
            Arc::new(listing)
        };
        listings.entry(directory.clone()).or_insert_with(ask).clone()
    }

    pub fn read(&self, file: &Path) -> Option<Contents> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        files.entry(file.clone()).or_insert_with(|| self.base.read(file)).clone()
    }
}

impl Default for CachedBase {
    fn default() -> Self {
        Self::new(Arc::new(MemoryBase::default()))
    }
}
