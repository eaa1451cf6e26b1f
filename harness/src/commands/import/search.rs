//! Finds the game and the files beside it in a folder or a ZIP, and in the ZIPs that those hold.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use zip::ZipArchive;

use crate::host::files;
use crate::host::library::GAME_FILE;
use crate::program::{MAX_PROGRAM_BYTES, Program};
use crate::workshop;

/// Files that lie beside the game and belong with it.
const COMPANIONS: [&str; 3] = ["EXTRASCR.FGM", "FGSCREEN.DAT", "SAVEGAME.DAT"];
/// How deep in a folder the game may lie.
const MAX_DEPTH: usize = 4;
/// How many folders and archives may lie around the game.
const MAX_NESTING: usize = 3;
/// How many programs and archives are looked into in all.
const MAX_CANDIDATES: usize = 100;
/// Archives that have to be unpacked first, each with the offset and the bytes by which it is known.
const OTHER_ARCHIVES: [(&str, usize, &[u8]); 6] = [
    ("a 7-Zip", 0, b"7z\xBC\xAF"),
    ("a RAR", 0, b"Rar!"),
    ("an ARJ", 0, b"\x60\xEA"),
    ("an LHA", 2, b"-lh"),
    ("a gzip", 0, b"\x1F\x8B"),
    ("a tar", 257, b"ustar"),
];

pub(super) struct Found {
    pub game: Program,
    pub companions: Vec<(&'static str, Vec<u8>)>,
}

pub(super) fn find(source: &Path) -> Result<Found> {
    let name = source.display().to_string();
    let mut search = Search { candidates_left: MAX_CANDIDATES };
    let found = if source.is_dir() {
        search.container(&mut Folder::new(source), 1)
    } else {
        // A self-extractor is a program with a ZIP behind it, so this goes first.
        match ZipArchive::new(BufReader::new(File::open(source).context(name.clone())?)) {
            Ok(mut archive) => search.container(&mut archive, 1),
            Err(cause) => {
                let bytes = files::read(source, MAX_PROGRAM_BYTES)?;
                ensure!(!bytes.starts_with(b"PK"), "{name}: this ZIP is damaged or cut off: {cause}");
                return Ok(Found { game: game(&name, &bytes)?, companions: Vec::new() });
            }
        }
    };
    found.and_then(|found| found.with_context(|| format!("there is no {GAME_FILE} in it"))).context(name)
}

fn game(name: &str, bytes: &[u8]) -> Result<Program> {
    let is_marked = |at: usize, mark| bytes.get(at..).is_some_and(|rest| rest.starts_with(mark));
    if let Some((kind, ..)) = OTHER_ARCHIVES.into_iter().find(|&(_, at, mark)| is_marked(at, mark)) {
        bail!("{name}: this is {kind} archive; unpack it, and import the folder");
    }
    let program = Program::parse(name, GAME_FILE, bytes)?;
    let names_itself = program.executable.image().windows(6).any(|text| text.eq_ignore_ascii_case(b"godmom"));
    ensure!(names_itself, "{name}: this program is not F.Godmom; `godmom run` runs it without importing");
    Ok(program)
}

/// A folder or an archive.
trait Container {
    /// The path of each file, with `/` or `\` between its parts.
    fn paths(&self) -> Vec<String>;

    fn read(&mut self, index: usize) -> Result<Vec<u8>>;
}

struct Folder {
    root: PathBuf,
    files: Vec<PathBuf>,
}

impl Folder {
    fn new(root: &Path) -> Self {
        let entries =
            walkdir::WalkDir::new(root).max_depth(MAX_DEPTH).sort_by_file_name().into_iter().flatten();
        let files = entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file()).collect();
        Self { root: root.to_owned(), files }
    }
}

impl Container for Folder {
    fn paths(&self) -> Vec<String> {
        self.files
            .iter()
            .map(|path| path.strip_prefix(&self.root).unwrap_or(path).display().to_string())
            .collect()
    }

    fn read(&mut self, index: usize) -> Result<Vec<u8>> {
        files::read_limited(File::open(&self.files[index])?, MAX_PROGRAM_BYTES)
    }
}

impl<R: Read + Seek> Container for ZipArchive<R> {
    fn paths(&self) -> Vec<String> {
        self.file_names_raw().map(|path| String::from_utf8_lossy(path).into_owned()).collect()
    }

    fn read(&mut self, index: usize) -> Result<Vec<u8>> {
        let member = self.by_index(index)?;
        ensure!(
            member.size() <= MAX_PROGRAM_BYTES,
            "it is larger than the limit of {MAX_PROGRAM_BYTES} bytes"
        );
        files::read_limited(member, MAX_PROGRAM_BYTES)
    }
}

/// A file of a container. DOS ignores letter case, so `folder` and `name` are in capitals.
struct Member {
    index: usize,
    path: String,
    folder: Vec<String>,
    name: String,
}

impl Member {
    fn new((index, path): (usize, String)) -> Self {
        let mut folder: Vec<String> = path.split(['/', '\\']).map(str::to_ascii_uppercase).collect();
        let name = folder.pop().unwrap_or_default();
        folder.retain(|part| !matches!(part.as_str(), "" | "."));
        Self { index, path, folder, name }
    }
}

struct Search {
    candidates_left: usize,
}

impl Search {
    /// Takes the build that the rewrite knows if there is one, and otherwise the FGODMOM.EXE nearest the top.
    fn container(&mut self, container: &mut dyn Container, nesting: usize) -> Result<Option<Found>> {
        let members: Vec<Member> = container.paths().into_iter().enumerate().map(Member::new).collect();
        let mut candidates: Vec<&Member> =
            members.iter().filter(|it| it.name.ends_with(".EXE") || it.name.ends_with(".ZIP")).collect();
        candidates.sort_by_key(|it| (it.name != GAME_FILE, !it.name.contains("GODMOM"), it.folder.len()));

        let (mut other_build, mut trouble) = (None, None);
        for member in candidates {
            // A FGODMOM.EXE is what was asked for, and other files are searched only in want of one.
            if self.candidates_left == 0 || other_build.is_some() && member.name != GAME_FILE {
                break;
            }
            self.candidates_left -= 1;
            match self.candidate(container, member, &members, nesting) {
                Ok(Some(found)) if workshop::is_known_build(&found.game) => return Ok(Some(found)),
                Ok(found) => other_build = other_build.or(found),
                Err(cause) if member.name.contains("GODMOM") => trouble = trouble.or(Some(cause)),
                Err(_) => {}
            }
        }
        trouble.filter(|_| other_build.is_none()).map_or(Ok(other_build), Err)
    }

    fn candidate(
        &mut self,
        container: &mut dyn Container,
        member: &Member,
        members: &[Member],
        nesting: usize,
    ) -> Result<Option<Found>> {
        let bytes = container.read(member.index).context(member.path.clone())?;
        match ZipArchive::new(Cursor::new(&bytes)) {
            Ok(_) if nesting == MAX_NESTING => return Ok(None),
            Ok(mut archive) => return self.container(&mut archive, nesting + 1).context(member.path.clone()),
            Err(cause) if member.name.ends_with(".ZIP") => {
                return Err(anyhow!(cause).context(member.path.clone()));
            }
            Err(_) => {}
        }
        let game = game(&member.path, &bytes)?;
        // An installer or a catalogue may name the game too.
        if member.name != GAME_FILE && game::Assets::read(game.executable.image()).is_err() {
            return Ok(None);
        }
        let mut companions = Vec::new();
        for name in COMPANIONS {
            if let Some(file) = members.iter().find(|it| it.name == name && it.folder == member.folder) {
                companions.push((name, container.read(file.index).context(file.path.clone())?));
            }
        }
        Ok(Some(Found { game, companions }))
    }
}
