//! Tracks which files of the emulated drive C: a program has changed.

use std::collections::BTreeSet;

use dos::Machine;
use dos::drive::{Change, Path};

use crate::formats::input;
use crate::formats::trace::FileHash;

#[derive(Clone, Default)]
pub(crate) struct ChangedFiles(BTreeSet<Path>);

impl ChangedFiles {
    pub fn note(&mut self, change: &Change) {
        match change {
            Change::Write { path, .. } | Change::Delete { path } => self.0.extend([path.clone()]),
            Change::Rename { from, to } => self.0.extend([from.clone(), to.clone()]),
            _ => {}
        }
    }

    /// Each file that has changed since the last call, as it is now. One that is gone is `None`.
    pub fn take(&mut self, machine: &Machine) -> impl Iterator<Item = (input::Path, Option<FileHash>)> {
        let file = |path: Path| {
            (input::Path::store(&path), machine.drive().file(&path).as_deref().map(FileHash::of))
        };
        std::mem::take(&mut self.0).into_iter().map(file)
    }
}
