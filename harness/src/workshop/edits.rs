//! A folder from `extract` as people leave it: which of its files to use, and which have no effect.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{levels, pictures};
use crate::host::files;
use crate::host::output::Files;
use crate::host::terminal::say;

/// `extract` goes two deep. Files a little below that are mislaid, and worth a message.
const MAX_DEPTH: usize = 4;
const MAX_FILE_BYTES: u64 = 16 << 20;
const MOST_NAMED: usize = 30;
/// What Windows leaves in folders of pictures.
const LITTER: [&str; 2] = ["thumbs.db", "desktop.ini"];

pub(super) struct Edits {
    root: PathBuf,
    /// The files that have not been asked for, by their [`key`].
    unused: BTreeMap<String, Vec<PathBuf>>,
    used: usize,
}

/// A path within the folder, without regard to letter case.
fn key(path: &Path) -> String {
    path.to_string_lossy().to_lowercase().replace('\\', "/")
}

impl Edits {
    pub fn open(root: &Path) -> Result<Edits> {
        std::fs::read_dir(root).with_context(|| root.display().to_string())?;
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = key(entry.file_name().as_ref());
            entry.depth() == 0 || !name.starts_with('.') && !LITTER.contains(&name.as_str())
        };
        let walk = walkdir::WalkDir::new(root).max_depth(MAX_DEPTH).follow_links(true).sort_by_file_name();
        let mut unused = BTreeMap::<_, Vec<_>>::new();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => {
                    unused.entry(key(entry.path().strip_prefix(root)?)).or_default().push(entry.into_path())
                }
                Err(cause) => say!("{cause}"),
            }
        }
        Ok(Edits { root: root.to_owned(), unused, used: 0 })
    }

    /// Replaces `asset` by what `read` makes of the file that `extract` calls `name`, if the folder has it.
    ///
    /// An editor may have saved `22-brick.PNG` beside `22-brick.png`. Then the one that was changed counts.
    pub fn apply<T: PartialEq>(
        &mut self,
        name: &Path,
        asset: &mut T,
        read: impl Fn(&Path, &T) -> Result<T>,
    ) -> Result<()> {
        let mut edited: Option<(PathBuf, T)> = None;
        for path in self.unused.remove(&key(name)).unwrap_or_default() {
            let new = read(&path, asset)?;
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

    /// Names each file that was not used and is not as `extract` writes it, which is `originals`.
    pub fn finish(self, originals: &Files) -> Result<()> {
        let originals: BTreeMap<String, &[u8]> =
            originals.iter().map(|(path, bytes)| (key(path), &bytes[..])).collect();
        let mut ignored = Vec::new();
        for (name, paths) in &self.unused {
            let original = originals.get(name);
            let is_unedited = |path: &PathBuf| {
                let file = original.filter(|_| path.is_file()).zip(files::read(path, MAX_FILE_BYTES).ok());
                file.is_some_and(|(original, file)| {
                    file == *original || pictures::look_alike(&file, original)
                })
            };
            ignored.extend(
                paths.iter().filter(|path| original.is_none() || !is_unedited(path)).map(|path| (name, path)),
            );
        }
        for (name, path) in ignored.iter().take(MOST_NAMED) {
            say!("{} is not used: {}", path.display(), why_unused(name, &originals));
        }
        if ignored.len() > MOST_NAMED {
            say!("{} more files in {} are not used", ignored.len() - MOST_NAMED, self.root.display());
        }
        let root = self.root.display();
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
