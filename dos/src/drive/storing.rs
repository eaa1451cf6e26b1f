//! The drive in a save state: all that the guest has seen or changed, and a copy of the base for what it has not.
//!
//! A run that goes on from a state changes the host's files. Without that copy, the next run from the same state
//! would find them changed.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use serde_bytes::ByteBuf;

use super::base::Answers;
use super::{
    Base, Contents, Drive, Entry, MAX_FILE_SIZE, MemoryBase, Name, Node, NodeId, Path, Read, Stamp, Status,
    Tree,
};
use crate::saved::{Damaged, Stored, stored_struct, v1, v2};

/// The base can be any folder, however large, so the copy has limits. Past them a loaded drive asks its new base.
const MOST_NAMES_COPIED: usize = 4096;
const MOST_BYTES_COPIED: u64 = 8 << 20;
/// No path that DOS accepts has more directories.
const MOST_DEPTH: usize = 32;

/// A name with a tilde stands for one that is too long for DOS, such as a script's or a trace's. Those are the
/// user's files and not the program's, so they are never copied.
fn is_alias(name: Name) -> bool {
    name.pattern().0.contains(&b'~')
}

/// A base as it was when a drive was stored, and as it is now where the copy says nothing.
pub(super) struct Copied {
    pub copy: Arc<Answers>,
    pub base: Arc<dyn Base>,
}

impl Base for Copied {
    fn list(&self, directory: &Path) -> Vec<(Name, Entry)> {
        let mut entries = self.base.list(directory);
        if let Some(copied) = self.copy.directories.get(directory) {
            entries.retain(|&(name, _)| is_alias(name));
            entries.extend(copied.iter().map(|(&name, &entry)| (name, entry)));
        }
        entries
    }

    fn read(&self, file: &Path) -> Option<Contents> {
        self.copy.files.get(file).cloned().unwrap_or_else(|| self.base.read(file))
    }
}

impl Drive {
    /// The base's directories, nearest the root first, and its files that the guest has not read, smallest first.
    /// A file whose bytes `is_unwanted` accepts is left out, name and all.
    pub(crate) fn host_files(&self, is_unwanted: impl Fn(&[u8]) -> bool) -> v2::HostFiles {
        let base = self.base.fork();
        let (mut directories, mut files, mut names) = (VecDeque::from([Path::default()]), Vec::new(), 0);
        while names < MOST_NAMES_COPIED
            && let Some(directory) = directories.pop_front()
        {
            let listing = base.list(&directory);
            names += listing.len();
            for (&name, &entry) in listing.iter().filter(|&(&name, _)| !is_alias(name)) {
                let path = directory.join(name);
                match entry {
                    _ if !self.is_still_in_base(&path) => {}
                    Entry::Directory if path.names().len() <= MOST_DEPTH => directories.push_back(path),
                    Entry::File { size, .. } => files.push((size, path)),
                    _ => {}
                }
            }
        }
        // These include the directories that the guest has been in, wherever they are.
        let mut copy = Answers { directories: base.answers().directories, ..Answers::default() };
        files.sort();
        let (mut bytes, mut unwanted) = (0, BTreeSet::new());
        for (size, path) in files.into_iter().take(MOST_NAMES_COPIED) {
            bytes += u64::from(size);
            if bytes > MOST_BYTES_COPIED {
                break;
            }
            match base.read(&path) {
                Some(contents) if is_unwanted(&contents) => _ = unwanted.insert(path),
                contents => _ = copy.files.insert(path, contents),
            }
        }
        for (directory, listing) in &mut copy.directories {
            Arc::make_mut(listing)
                .retain(|&name, _| !is_alias(name) && !unwanted.contains(&directory.join(name)));
        }
        copy.to_saved()
    }

    /// Whether the guest would get a file's bytes, or a directory's entries, from the base.
    fn is_still_in_base(&self, path: &Path) -> bool {
        let unread = |id| self.tree.nodes.get(&id).is_some_and(|node| node.contents.is_none());
        self.tree.names.get(path).is_none_or(|id| id.is_some_and(unread))
    }

    pub(crate) fn remember(&mut self, host_files: v2::HostFiles) -> Result<(), Damaged> {
        self.copy = Stored::from_saved(host_files)?;
        self.attach(Arc::new(MemoryBase::default()));
        Ok(())
    }
}

impl Stored<v1::Drive> for Drive {
    fn to_saved(&self) -> v1::Drive {
        v1::Drive { tree: self.tree.to_saved() }
    }

    fn from_saved(saved: v1::Drive) -> Result<Self, Damaged> {
        Ok(Self { tree: Stored::from_saved(saved.tree)?, ..Self::default() })
    }
}

stored_struct!(Answers => v2::HostFiles { directories, files });
stored_struct!(Stamp => v1::Stamp { date, time });
stored_struct!(Status => v1::Status { attributes, stamp, size });
stored_struct!(Node => v1::Node { path, status, contents, unsaved, charged }, "a file", |node| {
    let is_whole = |bytes: &Contents| bytes.len() == node.status.size as usize && bytes.len() <= MAX_FILE_SIZE;
    node.contents.as_ref().is_none_or(is_whole)
});
stored_struct!(Tree => v1::Tree {
    names, nodes, reserved, next_id, reads, written_bytes, traffic_bytes, created_entries,
}, "drive C:", |tree| {
    let is_at = |id, path| tree.nodes.get(&id).is_some_and(|node| node.path.as_ref() == Some(path));
    tree.traffic_bytes < 1 << 62 && tree.names.iter().all(|(path, id)| id.is_none_or(|id| is_at(id, path)))
});

impl Stored<u32> for NodeId {
    fn to_saved(&self) -> u32 {
        self.0
    }

    fn from_saved(saved: u32) -> Result<Self, Damaged> {
        Ok(Self(saved))
    }
}

impl Stored<ByteBuf> for Contents {
    fn to_saved(&self) -> ByteBuf {
        ByteBuf::from(&self[..])
    }

    fn from_saved(saved: ByteBuf) -> Result<Self, Damaged> {
        Ok(saved.into_vec().into())
    }
}

impl Stored<String> for Name {
    fn to_saved(&self) -> String {
        self.to_string()
    }

    fn from_saved(saved: String) -> Result<Self, Damaged> {
        Self::new(&saved).ok_or(Damaged("a file's name"))
    }
}

impl Stored<v1::Path> for Path {
    fn to_saved(&self) -> v1::Path {
        self.names().to_vec().to_saved()
    }

    fn from_saved(saved: v1::Path) -> Result<Self, Damaged> {
        Ok(Vec::from_saved(saved)?.into_iter().fold(Self::default(), |path, name| path.join(name)))
    }
}

impl Stored<v1::Entry> for Entry {
    fn to_saved(&self) -> v1::Entry {
        match *self {
            Self::Directory => v1::Entry::Directory,
            Self::File { size, read_only } => v1::Entry::File { size, read_only },
            Self::Reserved => v1::Entry::Reserved,
        }
    }

    fn from_saved(saved: v1::Entry) -> Result<Self, Damaged> {
        Ok(match saved {
            v1::Entry::Directory => Self::Directory,
            v1::Entry::File { size, read_only } => Self::File { size, read_only },
            v1::Entry::Reserved => Self::Reserved,
        })
    }
}

impl Stored<v1::Read> for Read {
    fn to_saved(&self) -> v1::Read {
        match self {
            Self::Entry { path, entry } => v1::Read::Entry { path: path.to_saved(), entry: entry.to_saved() },
            Self::Contents { path, contents } => {
                v1::Read::Contents { path: path.to_saved(), contents: contents.to_saved() }
            }
        }
    }

    fn from_saved(saved: v1::Read) -> Result<Self, Damaged> {
        Ok(match saved {
            v1::Read::Entry { path, entry } => {
                Self::Entry { path: Path::from_saved(path)?, entry: Entry::from_saved(entry)? }
            }
            v1::Read::Contents { path, contents } => {
                Self::Contents { path: Path::from_saved(path)?, contents: Contents::from_saved(contents)? }
            }
        })
    }
}
