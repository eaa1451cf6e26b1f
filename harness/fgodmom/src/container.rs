//! A read-only collection of files with paths. A ZIP archive is one, and a front end can make a host folder one.

use std::io::{Cursor, Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use dos::drive::{MAX_CREATED_ENTRIES, MAX_FILE_SIZE, MAX_WRITTEN_BYTES, Timestamp};
use godmom_core::limits::read_limited;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

pub trait Container {
    /// The path of each file, with `/` or `\` between its parts.
    fn paths(&self) -> Vec<String>;

    /// The file whose path has this index. One of more than `limit` bytes is refused.
    fn read(&mut self, index: usize, limit: u64) -> Result<Vec<u8>>;
}

impl<R: Read + Seek> Container for ZipArchive<R> {
    fn paths(&self) -> Vec<String> {
        self.file_names_raw().map(|path| String::from_utf8_lossy(path).into_owned()).collect()
    }

    fn read(&mut self, index: usize, limit: u64) -> Result<Vec<u8>> {
        let member = self.by_index(index)?;
        ensure!(member.size() <= limit, "it is larger than the limit of {limit} bytes");
        read_limited(member, limit)
    }
}

/// A file or a folder in a ZIP.
pub struct Member {
    /// With `/` between its parts.
    pub path: String,
    /// `None` for a folder.
    pub contents: Option<Vec<u8>>,
    pub modified: Option<Timestamp>,
}

/// All that is in a ZIP, if drive C: can hold it.
pub fn unzip(bytes: &[u8]) -> Result<Vec<Member>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).context("this ZIP is damaged or cut off")?;
    ensure!(
        archive.len() <= MAX_CREATED_ENTRIES,
        "it has more than the limit of {MAX_CREATED_ENTRIES} files"
    );
    let paths = archive.file_names().map(|path| Ok(path?.replace('\\', "/")));
    let (mut members, mut total) = (Vec::new(), 0);
    for (index, path) in paths.collect::<Result<Vec<_>>>()?.into_iter().enumerate() {
        // macOS puts a folder of this name, with its own data about the files, into every ZIP that it makes.
        if path.starts_with("__MACOSX/") {
            continue;
        }
        let read = || archive.read(index, MAX_FILE_SIZE as u64).context(path.clone());
        let contents = (!path.ends_with('/')).then(read).transpose()?;
        total += contents.as_ref().map_or(0, Vec::len);
        ensure!(
            total <= MAX_WRITTEN_BYTES,
            "it unpacks to more than the limit of {} MB",
            MAX_WRITTEN_BYTES >> 20
        );
        let modified = archive.by_index(index).ok().and_then(|member| member.last_modified());
        let modified = modified.map(|time| Timestamp { date: time.datepart(), time: time.timepart() });
        members.push(Member { path, contents, modified });
    }
    Ok(members)
}

impl From<(PathBuf, Vec<u8>)> for Member {
    fn from((path, bytes): (PathBuf, Vec<u8>)) -> Member {
        Member { path: path.to_string_lossy().into_owned(), contents: Some(bytes), modified: None }
    }
}

pub fn to_zip(members: impl IntoIterator<Item = impl Into<Member>>) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for Member { path, contents, modified } in members.into_iter().map(Into::into) {
        let time = modified.and_then(|stamp| zip::DateTime::try_from_msdos(stamp.date, stamp.time).ok());
        let options = SimpleFileOptions::default().last_modified_time(time.unwrap_or_default());
        let end = if contents.is_some() || path.ends_with('/') { "" } else { "/" };
        zip.start_file(path + end, options)?;
        zip.write_all(&contents.unwrap_or_default())?;
    }
    Ok(zip.finish()?.into_inner())
}
