//! Save states: a whole session in a file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dos::Machine;
use dos::saved::{v1, v2};

use crate::archive::{Archive, Format, Writer};
use crate::host::output::{self, Kind};
use crate::host::terminal::say;
use crate::host::{files, library};
use crate::origin::Origin;
use crate::program::Program;
use crate::session::{Course, Session};

pub(crate) const FORMAT: Format = Format { name: "save state", magic: b"GODMOM-S", version: 2 };

/// Fields are stored by name. One that a later release adds needs `#[serde(default)]`.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct State<'a, SavedMachine = v2::Machine> {
    pub program: Origin,
    course: Cow<'a, Course>,
    machine: SavedMachine,
}

impl State<'_> {
    pub fn save(path: &Path, program: &Program, session: &Session) -> Result<()> {
        // Other states on drive C: are left out, or each would hold all the ones before it.
        let is_state = |file: &[u8]| file.starts_with(FORMAT.magic);
        let (course, machine) = (Cow::Borrowed(&session.course), session.machine.save(is_state));
        let mut writer = Writer::new(Vec::new(), FORMAT)?;
        writer.push(&State { program: Origin::of(program), course, machine })?;
        output::write(path, Kind::State, &writer.finish()?)
    }

    pub fn open(path: &Path) -> Result<State<'static>> {
        let read = || {
            let archive = Archive::open(path, FORMAT)?;
            let state = match archive.version {
                1 => archive.entries().next::<State<v1::Machine>>()?.map(
                    |State { program, course, machine }| State { program, course, machine: machine.into() },
                ),
                _ => archive.entries().next()?,
            };
            state.context("the file is cut off")
        };
        read().with_context(|| path.display().to_string())
    }

    /// Files that the state does not hold come from `program`'s drive.
    pub fn resume(self, program: &Program) -> Result<Session> {
        ensure!(
            self.program.sha256 == program.sha256,
            "it was made with another program, {}",
            self.program.name
        );
        let mut machine = Machine::load(self.machine)?;
        if let Some(drive) = &program.drive {
            machine.drive_mut().attach(drive.clone());
        }
        let course = self.course.into_owned();
        ensure!(course.fits(program.profile.as_deref()), "it was made with another profile");
        Ok(Session::resume(machine, program.profile.clone(), course))
    }
}

/// The state that the window's keys save and load.
pub(crate) struct Slot {
    program: Program,
    /// What to load until something is saved.
    first: Option<PathBuf>,
}

impl Slot {
    pub fn new(program: Program, first: Option<PathBuf>) -> Slot {
        Slot { program, first }
    }

    pub fn save(&mut self, session: &Session) -> Result<()> {
        let path = self.path()?;
        path.parent().map_or(Ok(()), files::create_folder)?;
        State::save(&path, &self.program, session)?;
        self.first = None;
        say!("saved the state to {}", path.display());
        Ok(())
    }

    pub fn load(&self) -> Result<Session> {
        let path = self.first.clone().map_or_else(|| self.path(), Ok)?;
        ensure!(path.exists(), "no state has been saved for this program; F11 saves one");
        let session =
            State::open(&path)?.resume(&self.program).with_context(|| path.display().to_string())?;
        say!("loaded the state from {}", path.display());
        Ok(session)
    }

    fn path(&self) -> Result<PathBuf> {
        const HASH_DIGITS: usize = 16;
        Ok(library::folder()?
            .join("states")
            .join(&self.program.sha256[..HASH_DIGITS])
            .with_extension("state"))
    }
}
