//! Finds the game and the files beside it in a folder or a ZIP, and in the ZIPs that those hold.
//!
//! It only reads, through a [`Container`] or a reader. Installing what it finds is the front end's job.

use std::io::{Cursor, Read, Seek};

use anyhow::{Context, Result, anyhow, bail, ensure};
use godmom_core::limits::read_limited;
use godmom_core::program::{MAX_PROGRAM_BYTES, Program};
use zip::ZipArchive;

use crate::built_in::is_known_build;
use crate::container::Container;

pub const GAME_FILE: &str = "FGODMOM.EXE";
/// Files that lie beside the game and belong with it.
const COMPANIONS: [&str; 3] = ["EXTRASCR.FGM", "FGSCREEN.DAT", "SAVEGAME.DAT"];
/// How deeply containers may be nested, counting the outermost.
const MAX_NESTING: usize = 3;
/// The most programs and archives that one search opens.
const MAX_CANDIDATES: usize = 100;
/// Archive formats that are not read here, but recognised for a helpful error. Each has the offset and the bytes of
/// its signature.
const OTHER_ARCHIVES: [(&str, usize, &[u8]); 6] = [
    ("a 7-Zip", 0, b"7z\xBC\xAF"),
    ("a RAR", 0, b"Rar!"),
    ("an ARJ", 0, b"\x60\xEA"),
    ("an LHA", 2, b"-lh"),
    ("a gzip", 0, b"\x1F\x8B"),
    ("a tar", 257, b"ustar"),
];

pub struct FoundGame {
    /// It has no profile yet.
    pub game: Program,
    pub companions: Vec<(&'static str, Vec<u8>)>,
}

/// Searches a folder or an archive.
pub fn find_in(container: &mut dyn Container) -> Result<FoundGame> {
    let found = GameSearch { candidates_left: MAX_CANDIDATES }.container(container, 1)?;
    found.with_context(|| format!("there is no {GAME_FILE} in it"))
}

/// Searches a file, which may be the game itself. Messages call it `name`.
pub fn find_in_file(name: &str, mut file: impl Read + Seek) -> Result<FoundGame> {
    // A self-extracting archive is a program with a ZIP appended, so the file is tried as a ZIP first.
    let cause = match ZipArchive::new(&mut file) {
        Ok(mut archive) => return find_in(&mut archive).context(name.to_owned()),
        Err(cause) => cause,
    };
    // Rewinding fails on a pipe. That does no harm, because the ZIP reader then failed to seek and read nothing.
    file.rewind().ok();
    let bytes = read_limited(file, MAX_PROGRAM_BYTES).context(name.to_owned())?;
    ensure!(!bytes.starts_with(b"PK"), "{name}: this ZIP is damaged or cut off: {cause}");
    Ok(FoundGame { game: game(name, &bytes)?, companions: Vec::new() })
}

/// The kind of archive that this is, such as "a RAR", if it is one that cannot be read here.
pub fn other_archive(bytes: &[u8]) -> Option<&'static str> {
    let has_signature =
        |at: usize, signature| bytes.get(at..).is_some_and(|rest| rest.starts_with(signature));
    OTHER_ARCHIVES.into_iter().find(|&(_, at, signature)| has_signature(at, signature)).map(|(kind, ..)| kind)
}

fn game(name: &str, bytes: &[u8]) -> Result<Program> {
    if let Some(kind) = other_archive(bytes) {
        bail!("{name}: this is {kind} archive; unpack it, and import the folder");
    }
    let program = Program::without_profile(name, GAME_FILE, bytes)?;
    let names_itself = program.executable.image().windows(6).any(|text| text.eq_ignore_ascii_case(b"godmom"));
    ensure!(names_itself, "{name}: this program is not F.Godmom; `godmom run` runs it without importing");
    Ok(program)
}

/// A file of a container. DOS ignores letter case, so `folder` and `name` are in capitals.
struct ContainerFile {
    index: usize,
    path: String,
    folder: Vec<String>,
    name: String,
}

impl ContainerFile {
    fn new((index, path): (usize, String)) -> Self {
        let mut folder: Vec<String> = path.split(['/', '\\']).map(str::to_ascii_uppercase).collect();
        let name = folder.pop().unwrap_or_default();
        folder.retain(|part| !matches!(part.as_str(), "" | "."));
        Self { index, path, folder, name }
    }
}

struct GameSearch {
    candidates_left: usize,
}

impl GameSearch {
    /// Takes the build that the rewrite knows if there is one, and otherwise the FGODMOM.EXE nearest the top.
    fn container(&mut self, container: &mut dyn Container, nesting: usize) -> Result<Option<FoundGame>> {
        let members: Vec<ContainerFile> =
            container.paths().into_iter().enumerate().map(ContainerFile::new).collect();
        let mut candidates: Vec<&ContainerFile> =
            members.iter().filter(|it| it.name.ends_with(".EXE") || it.name.ends_with(".ZIP")).collect();
        candidates.sort_by_key(|it| (it.name != GAME_FILE, !it.name.contains("GODMOM"), it.folder.len()));

        let (mut other_build, mut failure) = (None, None);
        for member in candidates {
            // Once any build of the game is found, only files named FGODMOM.EXE are still tried.
            if self.candidates_left == 0 || other_build.is_some() && member.name != GAME_FILE {
                break;
            }
            self.candidates_left -= 1;
            match self.candidate(container, member, &members, nesting) {
                Ok(Some(found)) if is_known_build(&found.game) => return Ok(Some(found)),
                Ok(found) => other_build = other_build.or(found),
                Err(cause) if member.name.contains("GODMOM") => failure = failure.or(Some(cause)),
                Err(_) => {}
            }
        }
        failure.filter(|_| other_build.is_none()).map_or(Ok(other_build), Err)
    }

    fn candidate(
        &mut self,
        container: &mut dyn Container,
        member: &ContainerFile,
        members: &[ContainerFile],
        nesting: usize,
    ) -> Result<Option<FoundGame>> {
        let bytes = container.read(member.index, MAX_PROGRAM_BYTES).context(member.path.clone())?;
        match ZipArchive::new(Cursor::new(&bytes)) {
            Ok(_) if nesting == MAX_NESTING => return Ok(None),
            Ok(mut archive) => return self.container(&mut archive, nesting + 1).context(member.path.clone()),
            Err(cause) if member.name.ends_with(".ZIP") => {
                return Err(anyhow!(cause).context(member.path.clone()));
            }
            Err(_) => {}
        }
        let game = game(&member.path, &bytes)?;
        // An installer or a catalogue may contain the game's name too, so a file of another name must also have its
        // assets.
        if member.name != GAME_FILE && game::Assets::read(game.executable.image()).is_err() {
            return Ok(None);
        }
        let mut companions = Vec::new();
        for name in COMPANIONS {
            if let Some(file) = members.iter().find(|it| it.name == name && it.folder == member.folder) {
                companions
                    .push((name, container.read(file.index, MAX_PROGRAM_BYTES).context(file.path.clone())?));
            }
        }
        Ok(Some(FoundGame { game, companions }))
    }
}
