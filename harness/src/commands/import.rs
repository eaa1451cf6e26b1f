//! `godmom import`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::host::files;
use crate::host::library::{self, GAME_FILE};
use crate::host::terminal::{print, say};
use crate::program::{MAX_PROGRAM_BYTES, Program};

/// Files that lie beside the game and belong with it.
const COMPANIONS: [&str; 3] = ["EXTRASCR.FGM", "FGSCREEN.DAT", "SAVEGAME.DAT"];
/// How deep in a folder the game may lie.
const MAX_DEPTH: usize = 3;

/// Contents by upper-case name.
type Found = BTreeMap<&'static str, Vec<u8>>;

#[derive(clap::Args)]
pub(super) struct Args {
    /// FGODMOM.EXE, or a folder or ZIP file that holds it
    #[arg(value_name = "EXE|FOLDER|ZIP")]
    source: PathBuf,
}

pub(super) fn run(Args { source }: &Args) -> Result<()> {
    let name = source.display().to_string();
    let mut found = if source.is_dir() {
        from_folder(source)?
    } else if source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        from_zip(source).context(name.clone())?
    } else {
        Found::from([(GAME_FILE, files::read(source, MAX_PROGRAM_BYTES)?)])
    };
    let game = found.remove(GAME_FILE).with_context(|| format!("{name}: there is no {GAME_FILE} in it"))?;
    let program = Program::parse(&name, GAME_FILE, &game)?;
    let names_itself = program.executable.image().windows(6).any(|text| text.eq_ignore_ascii_case(b"godmom"));
    ensure!(names_itself, "{name}: this program is not F.Godmom; `godmom run` runs it without importing");

    let folder = library::folder()?;
    files::create_folder(&folder)?;
    files::replace(&folder.join(GAME_FILE), &game)?;
    let kept: Vec<_> = fs::read_dir(&folder)?.flatten().filter_map(|entry| wanted(&entry.path())).collect();
    for (companion, bytes) in found {
        if kept.contains(&companion) {
            say!("keeping the {companion} that is already in {}", folder.display());
        } else {
            files::replace(&folder.join(companion), &bytes)?;
        }
    }
    if program.profile.is_none() {
        say!("there is no profile for this build of the game, so it runs but cannot be compared");
    }
    print(format!("Imported {} to {}", program.title(), folder.join(GAME_FILE).display()))
}

/// The name under which a file is imported, if it is.
fn wanted(path: &Path) -> Option<&'static str> {
    COMPANIONS
        .into_iter()
        .chain([GAME_FILE])
        .find(|name| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name)))
}

fn from_folder(folder: &Path) -> Result<Found> {
    let entries = |folder, depth| {
        walkdir::WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().flatten()
    };
    let games = entries(folder.to_owned(), MAX_DEPTH).filter(|entry| wanted(entry.path()) == Some(GAME_FILE));
    let home =
        games.min_by_key(walkdir::DirEntry::depth).and_then(|game| Some(game.path().parent()?.to_owned()));
    let beside = home.into_iter().flat_map(|home| entries(home, 1));
    let read = |entry: walkdir::DirEntry| {
        let name = wanted(entry.path())?;
        Some(files::read(entry.path(), MAX_PROGRAM_BYTES).map(|bytes| (name, bytes)))
    };
    beside.filter_map(read).collect()
}

fn from_zip(path: &Path) -> Result<Found> {
    let mut archive = zip::ZipArchive::new(File::open(path)?)?;
    let members: Vec<_> =
        archive.file_names().filter_map(|it| Some((wanted(Path::new(it))?, it.to_owned()))).collect();
    let read = |(name, member): (&'static str, String)| {
        let bytes = archive
            .by_name(&member)
            .map_err(Into::into)
            .and_then(|file| files::read_limited(file, MAX_PROGRAM_BYTES));
        Ok((name, bytes.context(member)?))
    };
    members.into_iter().map(read).collect()
}
