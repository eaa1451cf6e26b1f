//! The one way in which commands write their results to files.
//!
//! An output replaces only an earlier, unedited output of the same kind, so a forgotten argument or somebody
//! else's script cannot destroy a file. It is written under a hidden name and renamed into place, so the earlier
//! one also survives a command that fails.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use fgodmom::assets::Files;
use godmom_core::backend::{LogFile, Storage};
use godmom_core::media::Picture;
use tempfile::TempPath;

use super::terminal::say;
use super::{files, provenance};

/// What a file was written as. Files of one kind may replace each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputKind {
    Trace,
    State,
    Picture,
    Animation,
    Sound,
    Log,
    JsonLines,
    Calls,
    Script,
    Levels,
    Program,
    /// A copy of a file on drive C:.
    DriveFile,
    Memory,
    /// Any file of `extract`.
    Asset,
    /// Any file of `daily`.
    Daily,
    /// Any file that describes a difference.
    Report,
    /// Any file of `map`.
    Map,
}

impl OutputKind {
    /// The kind's name in messages. Receipts store it too, so changing a name makes earlier outputs of that kind
    /// count as edited.
    pub fn name(self) -> &'static str {
        match self {
            OutputKind::Trace => "a trace",
            OutputKind::State => "a save state",
            OutputKind::Picture => "a picture",
            OutputKind::Animation => "an animation",
            OutputKind::Sound => "a sound recording",
            OutputKind::Log => "a log",
            OutputKind::JsonLines => "an exported trace",
            OutputKind::Calls => "a record of calls",
            OutputKind::Script => "a solution",
            OutputKind::Levels => "a converted level file",
            OutputKind::Program => "an unpacked program",
            OutputKind::DriveFile => "a copy from drive C:",
            OutputKind::Memory => "a copy of memory",
            OutputKind::Asset => "an extracted file",
            OutputKind::Daily => "a file of a daily puzzle",
            OutputKind::Report => "a report",
            OutputKind::Map => "a file of a map",
        }
    }
}

/// The kind of output that this process intends for each path, so that one name given for two different outputs is
/// refused.
static CLAIMED: Mutex<BTreeMap<PathBuf, OutputKind>> = Mutex::new(BTreeMap::new());

/// A file being written. Dropped before [`OutputFile::publish`] or [`OutputFile::finish`], it leaves nothing behind.
pub(crate) struct OutputFile {
    /// The path as the user gave it, for messages.
    path: PathBuf,
    kind: OutputKind,
    file: File,
    /// The hidden name, until the file is in place.
    hidden: Option<TempPath>,
}

impl OutputFile {
    pub fn create(path: &Path, kind: OutputKind) -> Result<OutputFile> {
        check(path, kind)?;
        // A device, a pipe or an empty file is written directly. It has no contents to protect, and another process
        // may hold it open.
        let in_place = path.metadata().map_or(path.is_symlink(), |old| !old.is_file() || old.len() == 0);
        let opened = if in_place {
            File::create(path).map(|file| (file, None))
        } else {
            let hidden = files::resolve(path).and_then(|target| files::hidden_beside(&target));
            hidden.map(|hidden| hidden.into_parts()).map(|(file, name)| (file, Some(name)))
        };
        let (file, hidden) = opened.with_context(|| files::cannot_write(path))?;
        Ok(OutputFile { path: path.to_owned(), kind, file, hidden })
    }

    /// Like [`OutputFile::create`], for an option that the user may have left out.
    pub fn create_if(path: Option<&Path>, kind: OutputKind) -> Result<Option<OutputFile>> {
        path.map(|path| OutputFile::create(path, kind)).transpose()
    }

    /// Has `write` produce the whole file, and then finishes it.
    pub fn fill(self, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
        write(&self.file).with_context(|| self.cannot_write())?;
        self.finish()
    }

    /// A handle to write through. It stays valid when the file is published.
    pub fn writer(&self) -> Result<File> {
        self.file.try_clone().with_context(|| self.cannot_write())
    }

    pub fn cannot_write(&self) -> String {
        files::cannot_write(&self.path)
    }

    /// Puts the file in place while more is still to come, so that others can read it as it grows.
    pub fn publish(&mut self) -> Result<()> {
        let Some(hidden) = self.hidden.take() else { return Ok(()) };
        self.file.sync_all().with_context(|| self.cannot_write())?;
        let target = files::resolve(&self.path).with_context(|| self.cannot_write())?;
        if let Err(refusal) = check_replaceable(&self.path, self.kind) {
            // Another file has appeared under this name during the run. The run may have been long, so its output
            // is kept under a numbered name.
            self.path = files::keep_beside(&target, hidden).with_context(|| self.cannot_write())?;
            bail!("{refusal}. The new file is {}", self.path.display());
        }
        hidden.persist(target).with_context(|| self.cannot_write())
    }

    /// Puts the file in place, and notes it as one that a later output may replace.
    pub fn finish(mut self) -> Result<()> {
        self.publish()?;
        provenance::note(&self.path, self.kind);
        Ok(())
    }
}

/// Says whether an output can go to `path`. Commands ask before they start on long work.
pub(crate) fn check(path: &Path, kind: OutputKind) -> Result<()> {
    ensure!(!path.is_dir(), "{}: this is a folder; give the name of a file", path.display());
    if path.exists() && !path.is_file() {
        return Ok(());
    }
    let target = files::resolve(path).with_context(|| files::cannot_write(path))?;
    let other = *CLAIMED.lock().unwrap_or_else(PoisonError::into_inner).entry(target).or_insert(kind);
    let [first, second] = [other, kind].map(OutputKind::name);
    ensure!(other == kind, "{}: one file cannot be both {first} and {second}", path.display());
    check_replaceable(path, kind)
}

fn check_replaceable(path: &Path, kind: OutputKind) -> Result<()> {
    let Some(old) = path.metadata().ok().filter(|old| old.len() > 0) else { return Ok(()) };
    let name = path.display();
    ensure!(!old.permissions().readonly(), "{name}: this file is read-only, so it is not replaced");
    ensure!(
        provenance::is_unedited(path, kind),
        "{name}: this file is not replaced, because godmom did not write it as {}, or it has been edited \
         since. Choose another name, or move the file away",
        kind.name()
    );
    Ok(())
}

/// Writes a whole output.
pub(crate) fn write(path: &Path, kind: OutputKind, bytes: &[u8]) -> Result<()> {
    if holds(path, bytes) {
        return Ok(());
    }
    OutputFile::create(path, kind)?.fill(|mut file| Ok(file.write_all(bytes)?))
}

/// Writes files that belong together: all of them or, if other files are in the way, none.
pub(crate) fn write_all(folder: &Path, kind: OutputKind, files: &Files) -> Result<()> {
    let files = files.iter().map(|(name, bytes)| (folder.join(name), bytes));
    let mut refusals = (files.clone().filter(|(path, bytes)| !holds(path, bytes)))
        .filter_map(|(path, _)| check_replaceable(&path, kind).err());
    if let Some(refusal) = refusals.next() {
        match refusals.count() {
            0 => bail!("{refusal}. Nothing was written"),
            more => bail!("{refusal}. The same goes for {more} more in that folder. Nothing was written"),
        }
    }
    for (path, bytes) in files {
        path.parent().map_or(Ok(()), files::create_folder)?;
        write(&path, kind, bytes)?;
    }
    Ok(())
}

/// Whether the file has these very bytes already, so that there is nothing to replace.
pub(crate) fn holds(path: &Path, bytes: &[u8]) -> bool {
    let same_size = |old: fs::Metadata| old.is_file() && old.len() == bytes.len() as u64;
    path.metadata().is_ok_and(same_size) && fs::read(path).is_ok_and(|old| old == bytes)
}

pub(crate) fn write_picture(path: &Path, picture: &Picture) -> Result<()> {
    write(path, OutputKind::Picture, &picture.to_png()?)
}

/// Saves the files that scripts and debugger commands name, with the same protection as every other output.
pub(crate) struct HostStorage;

impl Storage for HostStorage {
    fn save_picture(&self, name: &str, picture: &Picture) -> Result<()> {
        write_picture(Path::new(name), picture)
    }

    fn save_drive_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write(Path::new(name), OutputKind::DriveFile, bytes)
    }

    fn save_memory(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write(Path::new(name), OutputKind::Memory, bytes)
    }

    fn create_log(&self, name: &str) -> Result<Box<dyn LogFile>> {
        create_log(Path::new(name))
    }
}

pub(crate) fn create_log(path: &Path) -> Result<Box<dyn LogFile>> {
    Ok(Box::new(HostLog { output: OutputFile::create(path, OutputKind::Log)?, has_run: false }))
}

/// A log file, which can be read while it grows.
struct HostLog {
    output: OutputFile,
    has_run: bool,
}

impl LogFile for HostLog {
    fn append(&mut self, text: &str) -> Result<()> {
        self.has_run = true;
        self.output.write_all(text.as_bytes()).with_context(|| self.output.cannot_write())?;
        if text.is_empty() { Ok(()) } else { self.output.publish() }
    }
}

/// A log during which the machine ran is kept, even if it is empty. Otherwise the earlier file is left alone.
impl Drop for HostLog {
    fn drop(&mut self) {
        match self.has_run.then(|| self.output.publish()) {
            Some(Ok(())) => provenance::note(&self.output.path, OutputKind::Log),
            Some(Err(error)) => say!("{error:#}"),
            None => {}
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
