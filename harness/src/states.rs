//! Save states as files of the host, with drive C: kept as it was when each was saved.
//!
//! The encoding is the core's [`SaveState`]. This module reads and writes the files, and the quick-save slot in the
//! user's data folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dos::drive::Base;
use godmom_core::controls::Hotkey;
use godmom_core::formats::archive::MAX_FILE_BYTES;
use godmom_core::program::Program;
use godmom_core::session::{Mode, Session};
use godmom_core::standalone::Standalone;
use godmom_core::state::SaveState;

use crate::host::output::{self, OutputKind};
use crate::host::terminal::say;
use crate::host::{files, library};
use crate::host_drive::{self, DriveSnapshot, LiveDrive};
use crate::load::{CATALOG, HostProgram};
use crate::options::{MachineOptions, ProgramOptions};
use crate::stdio::StdioHost;

pub(crate) struct StateFile {
    /// What messages call it.
    name: String,
    bytes: Vec<u8>,
    state: SaveState,
}

impl StateFile {
    /// Saves `session` to `path`. From then on `drive` copies each file before changing it, so that later runs from
    /// this state find the files as they are now.
    pub fn save(
        path: &Path,
        program: &Program,
        session: &Session,
        drive: Option<&mut LiveDrive>,
    ) -> Result<()> {
        let listing = drive.as_ref().map(|drive| {
            let base: &dyn Base = drive.snapshot.as_deref().map_or(&**drive.host(), |snapshot| snapshot);
            host_drive::list(base, drive.host())
        });
        let file = SaveState::write(program, session, listing.clone())?;
        let replaced = path.is_file().then(|| files::read(path, MAX_FILE_BYTES).ok()).flatten();
        output::write(path, OutputKind::State, &file)?;
        if let Some((drive, listing)) = drive.zip(listing) {
            replaced.iter().chain([&file]).for_each(|state| DriveSnapshot::forget(drive.host(), state));
            drive.snapshot = Some(Arc::new(DriveSnapshot::new(drive.host().clone(), listing, &file)?));
        }
        Ok(())
    }

    pub fn open(path: &Path) -> Result<StateFile> {
        let (name, bytes) = (path.display().to_string(), files::read(path, MAX_FILE_BYTES)?);
        Ok(StateFile { state: SaveState::read(&bytes, CATALOG).context(name.clone())?, name, bytes })
    }

    /// The program that the state was made with. A trace is replayed with the copy of the built-in profile that it
    /// stores, but a state is resumed with the built-in profile of the running release.
    pub fn program(&self, options: &ProgramOptions, machine: &MachineOptions) -> Result<HostProgram> {
        let id = &self.state.header.program;
        let find = |profile| HostProgram::find_again(id, profile, options, machine);
        id.current_profile(CATALOG).and_then(find).context(self.name.clone())
    }

    /// Makes the saved session again. Files that the program had not yet seen come from `program`'s drive. `live`
    /// is given if the run's changes are to reach the host.
    pub fn resume(self, program: &HostProgram, live: Option<&mut LiveDrive>) -> Result<Session> {
        let StateFile { name, bytes, mut state } = self;
        let listed = program.folder.clone().zip(state.header.drive.take());
        let snapshot = listed.map(|(host, listing)| DriveSnapshot::new(host, listing, &bytes));
        let snapshot = snapshot.transpose()?.map(Arc::new);
        let drive = snapshot.clone().map(|snapshot| snapshot as _).or(program.drive.clone());
        let session = state.resume(&Program { drive, ..Program::clone(program) }).context(name)?;
        if let Some(live) = live {
            live.resume(session.machine.drive(), session.conditions().levels.as_deref(), snapshot);
        }
        Ok(session)
    }
}

/// The state that the window's keys save and load.
pub(crate) struct QuickSave {
    pub program: HostProgram,
    /// The state of `--load-state`, which F12 loads until F11 has saved another.
    pub first: Option<PathBuf>,
}

impl QuickSave {
    /// Saves or loads, as `key` asks.
    pub fn handle(&mut self, key: Hotkey, standalone: &mut Standalone<StdioHost>) -> Result<()> {
        let Standalone { session, host, .. } = standalone;
        if key == Hotkey::SaveState {
            return self.save(session, host.drive.as_mut());
        }
        ensure!(!session.is_recording(), "a state cannot be loaded while a trace is recorded");
        host.flush_files(session);
        let lengthens_delays = session.lengthens_delays();
        let loaded = self.load(host.drive.as_mut()).map(|loaded| {
            *session = loaded;
            session.lengthen_delays(lengthens_delays);
            session.set_mode(Mode::Free);
            session.release_keys();
        });
        // Open files have been written to the host, even if the state could not be loaded.
        standalone.forbid_rewinding_past_now();
        loaded
    }

    fn save(&mut self, session: &Session, drive: Option<&mut LiveDrive>) -> Result<()> {
        let path = self.path()?;
        path.parent().map_or(Ok(()), files::create_folder)?;
        StateFile::save(&path, &self.program, session, drive)?;
        self.first = None;
        say!("saved the state to {}", path.display());
        Ok(())
    }

    fn load(&self, drive: Option<&mut LiveDrive>) -> Result<Session> {
        let path = self.first.clone().map_or_else(|| self.path(), Ok)?;
        ensure!(path.exists(), "no state has been saved for this program; F11 saves one");
        let session = StateFile::open(&path)?.resume(&self.program, drive)?;
        say!("loaded the state from {}", path.display());
        Ok(session)
    }

    fn path(&self) -> Result<PathBuf> {
        const HASH_DIGITS: usize = 16;
        let name = format!("{}.state", &self.program.sha256[..HASH_DIGITS]);
        Ok(library::folder()?.join("states").join(name))
    }
}
