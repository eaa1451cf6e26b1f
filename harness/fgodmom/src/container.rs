//! A read-only collection of files with paths. A ZIP archive is one, and a front end can make a host folder one.

use std::io::{Cursor, Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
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

/// A ZIP archive of these files.
pub fn to_zip(files: &[(PathBuf, Vec<u8>)]) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path.to_string_lossy(), SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
