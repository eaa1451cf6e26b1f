//! Drive C: as the page sees it: a list of files, and the changes that a program makes to them.

use dos::DateTime;
use dos::drive::{Change, Entry, MemoryBase, Path, Read, Timestamp};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tsify::Tsify;

/// The year, month, day, hour, minute and second, in the user's time zone.
#[derive(Clone, Copy, Serialize, Deserialize, Tsify)]
pub struct LocalTime([u16; 6]);

impl LocalTime {
    /// The year is the nearest one that DOS knows.
    pub fn date_time(self) -> DateTime {
        let [year, rest @ ..] = self.0;
        let [month, day, hour, minute, second] = rest.map(|number| number as u8);
        DateTime { year: year.clamp(1980, 2099), month, day, hour, minute, second }
    }

    /// `None` in a year that DOS does not know.
    pub fn stamp(self) -> Option<Timestamp> {
        let time = self.date_time();
        (time.year == self.0[0]).then(|| Timestamp::new(time))
    }
}

impl From<Timestamp> for LocalTime {
    fn from(stamp: Timestamp) -> LocalTime {
        let DateTime { year, month, day, hour, minute, second } = stamp.date_time();
        LocalTime([year, month.into(), day.into(), hour.into(), minute.into(), second.into()])
    }
}

#[derive(Clone, Serialize, Deserialize, Tsify)]
pub struct DriveFile {
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    pub bytes: ByteBuf,
    /// Without one, the file is dated 1 January 1980.
    #[tsify(optional)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified: Option<LocalTime>,
}

/// Paths such as `DIR\NAME.EXT`, each with its file, or with `null` if it is a folder.
#[derive(Default, Serialize, Deserialize, Tsify)]
#[tsify(missing_as_null)]
pub struct DriveFiles(pub Vec<(String, Option<DriveFile>)>);

impl DriveFiles {
    /// The files without the folders.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().filter_map(|(path, file)| Some((&path[..], &file.as_ref()?.bytes[..])))
    }

    pub fn into_base(self) -> MemoryBase {
        let folders =
            self.0.iter().filter(|(_, file)| file.is_none()).filter_map(|(path, _)| Path::new(path));
        let mut base =
            MemoryBase::from_iter(folders.map(|path| Read::Entry { path, entry: Entry::Directory }));
        for (path, file) in self.0 {
            if let (Some(path), Some(DriveFile { bytes, modified })) = (Path::new(&path), file) {
                base.add_dated_file(path, bytes.into_vec(), modified.and_then(LocalTime::stamp));
            }
        }
        base
    }
}

/// Paths, each with the bytes that a running program has there.
#[derive(Default, Serialize, Tsify)]
pub struct FileContents(#[tsify(type = "[string, Uint8Array<ArrayBuffer>][]")] Vec<(String, ByteBuf)>);

impl FileContents {
    pub fn push(&mut self, path: &Path, bytes: &[u8]) {
        self.0.push((path_text(path), bytes.to_vec().into()));
    }
}

/// A path without the `C:\` before it.
pub fn path_text(path: &Path) -> String {
    path.to_string().split_off(r"C:\".len())
}

#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum DriveChange {
    Write {
        path: String,
        #[tsify(type = "Uint8Array<ArrayBuffer>")]
        bytes: ByteBuf,
    },
    MakeFolder {
        path: String,
    },
    Remove {
        path: String,
    },
    Rename {
        path: String,
        to: String,
    },
}

impl DriveChange {
    pub fn of(change: &Change) -> Option<DriveChange> {
        Some(match change {
            Change::Write { path, contents } => {
                DriveChange::Write { path: path_text(path), bytes: contents.to_vec().into() }
            }
            Change::MakeDirectory { path } => DriveChange::MakeFolder { path: path_text(path) },
            Change::Delete { path } | Change::RemoveDirectory { path } => {
                DriveChange::Remove { path: path_text(path) }
            }
            Change::Rename { from, to } => DriveChange::Rename { path: path_text(from), to: path_text(to) },
            _ => return None,
        })
    }
}
