//! Finds the file to run, when a command line names a folder, a ZIP, or something in a ZIP.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fgodmom::container::Container;
use godmom_core::program::{MAX_PROGRAM_BYTES, Program};
use godmom_core::starters;

use crate::host::folder::Folder;
use crate::host::terminal::eprint;
use crate::host::{files, unpacked};

/// The most candidates that an error names.
const MAX_NAMED: usize = 20;

/// Where `path` is on the host. A ZIP counts as a folder, in which letter case does not matter.
pub(super) fn host_path(path: &Path) -> Result<PathBuf> {
    let Some(zip) = path.ancestors().find(|part| unpacked::is_zip(part)) else { return Ok(path.to_owned()) };
    let folder = unpacked::folder_of(zip)?;
    let inside = path.strip_prefix(zip)?.to_string_lossy().to_uppercase().replace('\\', "/");
    // A folder that holds the whole ZIP is left out when that is unpacked, but the user may still name it.
    let mut tails = std::iter::successors(Some(&inside[..]), |tail| Some(tail.split_once('/')?.1));
    let found =
        tails.find_map(|tail| Some(folder.join(tail.trim_start_matches('/'))).filter(|place| place.exists()));
    found.with_context(|| {
        format!("{}: there is no {inside} in it; name only the ZIP to see what there is", zip.display())
    })
}

/// The file to run for `path`. Where that holds several, the one with the hash `wanted` is taken.
pub(super) fn find(path: &Path, wanted: Option<&str>) -> Result<PathBuf> {
    let place = host_path(path)?;
    if !place.is_dir() {
        return Ok(place);
    }
    let as_dos = |name: &String| name.to_uppercase().replace('/', "\\");
    let mut names = Folder::open(&place)?.paths();
    names.retain(|name| starters::is_runnable(&as_dos(name)) && !as_dos(name).split('\\').any(is_unseen));
    names.sort_by_key(|name| (starters::is_helper(&as_dos(name)), as_dos(name).matches('\\').count()));
    ensure!(!names.is_empty(), "{}: there is no .COM, .EXE or .BAT file in it", path.display());

    let has_hash = |name: &String, hash: &str| {
        let bytes = files::read(&place.join(name), MAX_PROGRAM_BYTES);
        bytes.and_then(|bytes| Program::without_profile(name, name, &bytes)).is_ok_and(|it| it.sha256 == hash)
    };
    let index = if let Some(hash) = wanted {
        let index = names.iter().position(|name| has_hash(name, hash));
        index.with_context(|| format!("{}: that program is not in it", path.display()))?
    } else {
        let whole = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let title = whole.file_name().unwrap_or_default().to_string_lossy();
        starters::obvious(&Vec::from_iter(names.iter().map(as_dos)), &title)
            .map_or_else(|| ask(path, &names), Ok)?
    };
    Ok(place.join(&names[index]))
}

/// Drive C: does not show names that start with a dot.
fn is_unseen(name: &str) -> bool {
    name.starts_with('.')
}

fn ask(path: &Path, names: &[String]) -> Result<usize> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        let more = if names.len() > MAX_NAMED { " and more" } else { "" };
        bail!(
            "{}: it is not clear what to start: there are {}{more}. Name one, as in {}",
            path.display(),
            names[..names.len().min(MAX_NAMED)].join(", "),
            path.join(&names[0]).display()
        );
    }
    eprint(format_args!("{} has several programs:", path.display()));
    (1..).zip(names).for_each(|(number, name)| eprint(format_args!("{number:4}  {name}")));
    loop {
        eprint("Which one? Type its number or its name, or just Enter for none.");
        let mut line = String::new();
        io::stdin().read_line(&mut line).context("cannot read the answer")?;
        let answer = line.trim();
        ensure!(!answer.is_empty(), "{}: nothing was chosen", path.display());
        let is_meant = |(number, name): (usize, &String)| {
            answer.parse() == Ok(number) || name.eq_ignore_ascii_case(answer)
        };
        if let Some(index) = (1..).zip(names).position(is_meant) {
            return Ok(index);
        }
    }
}
