//! Save states: a whole session as bytes. The file's types are in [`crate::formats::state`].

use anyhow::{Context, Result, ensure};
use dos::Machine;
use dos::saved::{v1, v2};

use crate::built_in::Catalog;
use crate::formats::archive::{Archive, ArchiveWriter};
use crate::formats::state::{self, Format1, Header, Listing};
use crate::formats::{MachineId, ProgramId, STATE};
use crate::program::Program;
use crate::session::{Session, SessionState};

pub struct SaveState {
    pub header: Header,
    session: state::Session,
    machine: Machine,
}

impl SaveState {
    /// Encodes `session` as a save state. `drive` lists the names on drive C:, if that is a host folder whose files
    /// may change before the state is loaded.
    pub fn write(program: &Program, session: &Session, drive: Option<Listing>) -> Result<Vec<u8>> {
        let mut writer = ArchiveWriter::new(Vec::new(), STATE)?;
        let machine = MachineId::current(session.machine.model());
        writer.push(&Header { program: ProgramId::of(program), machine, drive })?;
        writer.push(&session.state.store(&session.profile))?;
        writer.push(&session.machine.save())?;
        writer.finish()
    }

    /// Reads a save state of this or any earlier format.
    pub fn read(file: &[u8], catalog: Catalog) -> Result<SaveState> {
        const CUT: &str = "the file is cut off";
        let archive = Archive::read(file, STATE)?;
        let mut entries = archive.entries();
        let (header, session, machine) = if archive.version == 1 {
            let Format1::<v1::Machine> { program, course, machine } = entries.next()?.context(CUT)?;
            let session = course.migrate(&program.profile(catalog)?.unwrap_or_default())?;
            (Header::of_format_1(program), session, v2::Machine::from(machine))
        } else {
            (entries.next()?.context(CUT)?, entries.next()?.context(CUT)?, entries.next()?.context(CUT)?)
        };
        Ok(SaveState { header, session, machine: Machine::load(machine)? })
    }

    /// Makes the saved session again. Files that the program had not read or written by then come from `program`'s
    /// drive.
    pub fn resume(self, program: &Program) -> Result<Session> {
        let SaveState { header, session, mut machine } = self;
        let made_with = header.program;
        ensure!(made_with.sha256 == program.sha256, "it was made with another program, {}", made_with.name);
        program.drive.iter().for_each(|base| machine.drive_mut().attach(base.clone()));
        let state = SessionState::load(session, &program.profile.clone().unwrap_or_default())?;
        Ok(Session::resume(program, machine, state))
    }
}
