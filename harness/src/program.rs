//! A DOS program from the host, with its profile and its drive.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dos::drive::{Contents, Drive};
use dos::exe::Executable;
use dos::{Config, Machine};
use sha2::{Digest, Sha256};

use crate::host::{files, library};
use crate::host_drive::{HostDrive, LiveDrive};
use crate::options::{Hardware, Outset, Target};
use crate::ports::Port;
use crate::profile::{Condition, Profile};
use crate::session::Conditions;
use crate::workshop::levels::Source;

/// Far more than DOS can load, for programs that carry overlays behind their image.
pub(crate) const MAX_PROGRAM_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub(crate) struct Program {
    /// What messages call it.
    pub name: String,
    pub executable: Arc<Executable>,
    /// As it was on the host.
    pub file: Contents,
    /// Of the unpacked load image, in hexadecimal.
    pub sha256: String,
    pub profile: Option<Arc<Profile>>,
    /// The folder behind drive C:, if there is one.
    pub drive: Option<Arc<HostDrive>>,
}

impl Program {
    pub fn open(target: &Target, hardware: &Hardware) -> Result<Program> {
        let program = if target.demo {
            let drive = hardware.dir.as_deref().map(HostDrive::open).transpose()?.map(Arc::new);
            Program { drive, ..Program::parse("the demo", demo::FILE_NAME, demo::program())? }
        } else {
            Program::read(
                &target.program.clone().map_or_else(library::find_game, Ok)?,
                hardware.dir.as_deref(),
            )?
        };
        program.with_profile(hardware.profile.as_deref())
    }

    fn read(path: &Path, dir: Option<&Path>) -> Result<Program> {
        let bytes = files::read(path, MAX_PROGRAM_BYTES)?;
        let own_folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let drive = HostDrive::open(dir.unwrap_or(own_folder))?;
        let dos_name = match drive.locate(path) {
            Some(on_drive) => on_drive.to_string(),
            None => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        let program = Program::parse(&path.display().to_string(), &dos_name, &bytes)?;
        Ok(Program { drive: Some(Arc::new(drive)), ..program })
    }

    /// A program with its built-in profile, if it has one, and an empty drive.
    pub fn parse(name: &str, dos_name: &str, bytes: &[u8]) -> Result<Program> {
        let executable = Executable::parse(dos_name, bytes).context(name.to_owned())?;
        let sha256 = format!("{:x}", Sha256::digest(executable.image()));
        let profile = Profile::built_in(&sha256)?.map(Arc::new);
        let (executable, file) = (Arc::new(executable), bytes.to_vec().into());
        Ok(Program { name: name.to_owned(), executable, file, sha256, profile, drive: None })
    }

    /// With the profile in `file`, if one is given, in place of its own.
    fn with_profile(self, file: Option<&Path>) -> Result<Program> {
        let Some(file) = file else { return Ok(self) };
        let profile = Profile::load(file)?;
        ensure!(
            profile.sha256.as_ref().is_none_or(|sha256| *sha256 == self.sha256),
            "{}: this profile is for another program; the sha256 of {} is {}",
            file.display(),
            self.name,
            self.sha256
        );
        Ok(Program { profile: Some(Arc::new(profile)), ..self })
    }

    pub fn title(&self) -> &str {
        self.profile.as_ref().map_or(&self.name, |profile| &profile.name)
    }

    pub fn require_profile(&self) -> Result<&Arc<Profile>> {
        self.profile.as_ref().with_context(|| {
            let (name, sha256) = (&self.name, &self.sha256);
            format!("{name}: there is no profile for this program (sha256 {sha256}); `run` needs none, or give one with --profile")
        })
    }

    /// The built-in rewrite's side of things.
    pub fn port(&self) -> Option<&'static dyn Port> {
        self.profile.as_ref()?.port
    }

    /// Drive C: for a run whose changes are to reach the host. `levels` are the tiles of its level file.
    pub fn live_drive(&self, levels: Option<&[u8]>) -> Option<LiveDrive> {
        self.drive.clone().map(|host| LiveDrive::new(host, self.port(), levels))
    }

    pub fn config(&self, hardware: &Hardware) -> Result<Config> {
        let mut config = Config::default();
        config.adapter = hardware.video.into();
        config.clock_hz =
            hardware.mhz.or(self.profile.as_ref().and_then(|p| p.clock_hz)).unwrap_or(config.clock_hz);
        config.font = hardware.load_font()?;
        config.start = hardware.time.unwrap_or(config.start);
        Ok(config)
    }

    pub fn power_on(&self, config: &Config, args: &[u8]) -> Result<Machine> {
        let drive = self.drive.clone().map_or_else(Drive::empty, |host| Drive::new(host));
        Machine::new(config, drive, &self.executable, args).context(self.name.clone())
    }

    /// Checks what was asked for against the profile, and reads the level file.
    pub fn conditions(&self, outset: &Outset) -> Result<Conditions> {
        let asked = [
            (Condition::Level, outset.level.is_some(), "a level"),
            (Condition::Seed, outset.seed.is_some(), "a seed"),
            (Condition::Levels, outset.levels.is_some(), "a level file"),
        ];
        for (condition, _, what) in asked.into_iter().filter(|(_, given, _)| *given) {
            let profile = self.require_profile()?;
            ensure!(
                profile.takes(condition),
                "the profile of {} has no set-up write for {what}",
                profile.name
            );
        }
        if let Some((level, last)) =
            outset.level.zip(self.profile.as_ref().and_then(|profile| profile.levels))
        {
            ensure!(level <= last, "there is no level {level}: {} has levels 1 to {last}", self.title());
        }
        let read = |path: &Path| {
            let source = Source::read(path)?;
            self.tiles(&source.bytes).context(source.name)
        };
        let levels = outset.levels.as_deref().map(read).transpose()?;
        Ok(Conditions { level: outset.level, seed: outset.seed, levels })
    }

    /// The tiles in a level file. Without a built-in rewrite to read it, they are its bytes.
    pub fn tiles(&self, file: &[u8]) -> Result<Vec<u8>> {
        self.port().map_or_else(|| Ok(file.to_vec()), |port| port.read_levels(file))
    }
}
