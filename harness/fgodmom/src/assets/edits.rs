//! Finds the user's edits in a folder that `extract` wrote, and explains which changed files have no effect. The
//! folder is read only through a [`Container`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Files, pictures};
use crate::container::Container;
use crate::levels;

const MAX_FILE_BYTES: u64 = 16 << 20;
const MOST_NAMED: usize = 30;
/// Files that Windows creates in folders of pictures, and that are ignored.
const SYSTEM_FILES: [&str; 2] = ["thumbs.db", "desktop.ini"];

pub(super) struct Edits<'a> {
    folder: &'a mut dyn Container,
    root: &'a Path,
    pub notice: &'a dyn Fn(String),
    /// The files that have not been asked for, by their [`key`], each with its index in `folder` and its whole path.
    unused: BTreeMap<String, Vec<(usize, PathBuf)>>,
    used: usize,
}

/// A path within the folder, without regard to letter case.
fn key(path: &Path) -> String {
    path.to_string_lossy().to_lowercase().replace('\\', "/")
}

impl<'a> Edits<'a> {
    pub fn new(folder: &'a mut dyn Container, root: &'a Path, notice: &'a dyn Fn(String)) -> Self {
        let mut unused = BTreeMap::<_, Vec<_>>::new();
        for (index, path) in folder.paths().iter().enumerate() {
            let key = key(Path::new(path));
            if !key.split('/').any(|name| name.starts_with('.') || SYSTEM_FILES.contains(&name)) {
                unused.entry(key).or_default().push((index, root.join(path)));
            }
        }
        Edits { folder, root, notice, unused, used: 0 }
    }

    /// Replaces `asset` by what `read` makes of the file that `extract` calls `name`, if the folder has it.
    ///
    /// An editor may have saved `22-brick.PNG` beside `22-brick.png`. Then the one that was changed counts.
    pub fn apply<T: PartialEq>(
        &mut self,
        (name, max_bytes): (&Path, u64),
        asset: &mut T,
        read: impl Fn(&Path, &[u8], &T) -> Result<T>,
    ) -> Result<()> {
        let mut edited: Option<(PathBuf, T)> = None;
        for (index, path) in self.unused.remove(&key(name)).unwrap_or_default() {
            let new = self.folder.read(index, max_bytes).and_then(|file| read(&path, &file, asset));
            let new = new.with_context(|| path.display().to_string())?;
            self.used += 1;
            match &edited {
                _ if new == *asset => {}
                Some((other, earlier)) if new != *earlier => {
                    bail!("{} and {} are both edited; move one of them away", other.display(), path.display())
                }
                _ => edited = Some((path, new)),
            }
        }
        edited.into_iter().for_each(|(_, new)| *asset = new);
        Ok(())
    }

    /// Leaves a file out of what [`finish`](Self::finish) reports.
    pub fn ignore(&mut self, name: &Path) {
        self.unused.remove(&key(name));
    }

    /// Reports each file that was not used although it is new or edited. `originals` are the files as `extract`
    /// writes them. Fails if no file was used at all.
    pub fn finish(self, originals: &Files) -> Result<()> {
        let originals: BTreeMap<String, &[u8]> =
            originals.iter().map(|(path, bytes)| (key(path), &bytes[..])).collect();
        let mut ignored = Vec::new();
        for (name, paths) in &self.unused {
            let original = originals.get(name);
            for (index, path) in paths {
                let file = original.and_then(|_| self.folder.read(*index, MAX_FILE_BYTES).ok());
                let is_same = |(original, file): (&&[u8], Vec<u8>)| {
                    file == *original || pictures::look_alike(&file, original)
                };
                if !original.zip(file).is_some_and(is_same) {
                    ignored.push((name, path));
                }
            }
        }
        for (name, path) in ignored.iter().take(MOST_NAMED) {
            (self.notice)(format!("{} is not used: {}", path.display(), why_unused(name, &originals)));
        }
        let root = self.root.display();
        if ignored.len() > MOST_NAMED {
            (self.notice)(format!("{} more files in {root} are not used", ignored.len() - MOST_NAMED));
        }
        ensure!(self.used > 0, "{root}: it has no pictures or sounds under the names that `extract` gives");
        Ok(())
    }
}

fn why_unused(name: &str, originals: &BTreeMap<String, &[u8]>) -> String {
    let stem =
        |path: &str| path.rsplit('/').next().and_then(|name| name.split('.').next()).map(str::to_owned);
    if !originals.contains_key(name) {
        let is_read =
            |known: &&String| ["ega/", "cga/", "effects/", "tunes/"].iter().any(|it| known.starts_with(it));
        let read = originals.keys().filter(is_read).filter(|known| !known.ends_with(".wav"));
        let like: Vec<&str> = read.filter(|known| stem(known) == stem(name)).map(String::as_str).collect();
        return match like[..] {
            [] => "`extract` gives no picture or sound that name".to_owned(),
            _ => format!("to be read, it has to be {}", like.join(" or ")),
        };
    }
    let advice = match name {
        _ if name.ends_with(".wav") => "a sound is read from the text file beside it",
        _ if name == "levels.txt" || name.eq_ignore_ascii_case(levels::EDITOR_FILE) => {
            "give it to --levels to play it"
        }
        "hints.txt" => "your own hints go into level text, as `hint:` lines",
        _ => "pictures are read only from the folders ega and cga",
    };
    advice.to_owned()
}
