//! Save states: a whole session in a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dos::Machine;
use dos::drive::Base;
use dos::saved::{v1, v2};

use crate::formats::archive::{Archive, MAX_FILE_BYTES, Writer};
use crate::formats::state::{self, Format1, Header, Listing};
use crate::formats::{MachineId, ProgramId, STATE};
use crate::host::output::{self, Kind};
use crate::host::terminal::say;
use crate::host::{files, library};
use crate::host_drive::{LiveDrive, Moment};
use crate::options::{Hardware, Target};
use crate::program::Program;
use crate::session::{Course, Session};

pub(crate) struct State {
    /// What messages call it.
    name: String,
    file: Vec<u8>,
    header: Header,
    session: state::Session,
    machine: Machine,
}

impl State {
    /// From now on `drive` keeps what later runs from this state will need.
    pub fn save(
        path: &Path,
        program: &Program,
        session: &Session,
        drive: Option<&mut LiveDrive>,
    ) -> Result<()> {
        let listing = drive.as_ref().map(|drive| {
            let base: &dyn Base = drive.moment.as_deref().map_or(&**drive.host(), |moment| moment);
            Listing::of(base, drive.host())
        });
        let header = Header { program: ProgramId::of(program), machine: MachineId::CURRENT, drive: listing };
        let mut writer = Writer::new(Vec::new(), STATE)?;
        writer.push(&header)?;
        writer.push(&session.course.store(&session.profile))?;
        writer.push(&session.machine.save())?;
        let file = writer.finish()?;

        let replaced = path.is_file().then(|| files::read(path, MAX_FILE_BYTES).ok()).flatten();
        output::write(path, Kind::State, &file)?;
        if let Some((drive, listing)) = drive.zip(header.drive) {
            replaced.iter().chain([&file]).for_each(|state| Moment::forget(drive.host(), state));
            drive.moment = Some(Arc::new(Moment::new(drive.host().clone(), listing, &file)?));
        }
        Ok(())
    }

    pub fn open(path: &Path) -> Result<State> {
        const CUT: &str = "the file is cut off";
        let (name, file) = (path.display().to_string(), files::read(path, MAX_FILE_BYTES)?);
        let read = || -> Result<_> {
            let archive = Archive::read(&file[..], STATE)?;
            let mut entries = archive.entries();
            if archive.version == 1 {
                let Format1::<v1::Machine> { program, course, machine } = entries.next()?.context(CUT)?;
                let session = course.migrate(&program.profile()?.unwrap_or_default())?;
                return Ok((Header::of_format_1(program), session, v2::Machine::from(machine)));
            }
            Ok((entries.next()?.context(CUT)?, entries.next()?.context(CUT)?, entries.next()?.context(CUT)?))
        };
        let (header, session, machine) = read().context(name.clone())?;
        let machine = Machine::load(machine).context(name.clone())?;
        Ok(State { name, file, header, session, machine })
    }

    /// The program that the state was made with. Unlike a trace, a state goes on under today's built-in profile.
    pub fn program(&self, target: &Target, hardware: &Hardware) -> Result<Program> {
        let id = &self.header.program;
        id.current_profile()
            .and_then(|profile| id.program(target, hardware, profile))
            .context(self.name.clone())
    }

    /// Files that the guest has not yet seen come from `program`'s drive. `live` is that drive, if it is written to.
    pub fn resume(self, program: &Program, live: Option<&mut LiveDrive>) -> Result<Session> {
        let State { name, file, header, session, mut machine } = self;
        let made_with = &header.program;
        ensure!(
            made_with.sha256 == program.sha256,
            "{name}: it was made with another program, {}",
            made_with.name
        );
        let course = Course::load(session, &program.profile.clone().unwrap_or_default()).context(name)?;
        let moment = program.drive.clone().zip(header.drive);
        let moment =
            moment.map(|(host, listing)| Moment::new(host, listing, &file).map(Arc::new)).transpose()?;
        match (&moment, &program.drive) {
            (Some(moment), _) => machine.drive_mut().attach(moment.clone()),
            (None, Some(host)) => machine.drive_mut().attach(host.clone()),
            (None, None) => {}
        }
        let session = Session::resume(machine, program.profile.clone(), course);
        if let Some(live) = live {
            live.resume(session.machine.drive(), session.conditions().levels.as_deref(), moment);
        }
        Ok(session)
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

    pub fn save(&mut self, session: &Session, drive: Option<&mut LiveDrive>) -> Result<()> {
        let path = self.path()?;
        path.parent().map_or(Ok(()), files::create_folder)?;
        State::save(&path, &self.program, session, drive)?;
        self.first = None;
        say!("saved the state to {}", path.display());
        Ok(())
    }

    pub fn load(&self, drive: Option<&mut LiveDrive>) -> Result<Session> {
        let path = self.first.clone().map_or_else(|| self.path(), Ok)?;
        ensure!(path.exists(), "no state has been saved for this program; F11 saves one");
        let session = State::open(&path)?.resume(&self.program, drive)?;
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
