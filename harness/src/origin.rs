//! Finds again the program and the profile that a trace or a save state was made with.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::formats::ProgramId;
use crate::options::{Hardware, Target};
use crate::ports::Port;
use crate::profile::Profile;
use crate::program::Program;

impl ProgramId {
    pub fn of(program: &Program) -> ProgramId {
        let profile = program.profile.as_deref();
        ProgramId {
            name: program.executable.name().to_owned(),
            sha256: program.sha256.clone(),
            profile: profile.and_then(|profile| profile.source.clone()),
            built_in_profile: profile.and_then(|profile| profile.built_in_source.clone()),
        }
    }

    /// The profile as it was then, whatever has become of the built-in ones since.
    pub fn profile(&self) -> Result<Option<Arc<Profile>>> {
        self.profile_on(&|port| {
            self.built_in_profile.clone().unwrap_or_else(|| port.format_1_profile().into())
        })
    }

    /// The user's profile as it was then, on today's built-in one.
    pub fn current_profile(&self) -> Result<Option<Arc<Profile>>> {
        self.profile_on(&|port| port.profile())
    }

    fn profile_on(&self, built_in: &dyn Fn(&dyn Port) -> String) -> Result<Option<Arc<Profile>>> {
        let profile = match &self.profile {
            Some(text) => Some(Profile::parse_on("the profile in it", text, built_in)?),
            None => Profile::built_in_on(&self.sha256, built_in)?,
        };
        Ok(profile.map(Arc::new))
    }

    /// Finds the program as `run` does, or takes the demo if that is the one. It gets its old name and, unless
    /// `hardware` names another, `profile`.
    pub fn program(
        &self,
        target: &Target,
        hardware: &Hardware,
        profile: Option<Arc<Profile>>,
    ) -> Result<Program> {
        let ProgramId { name, sha256, .. } = self;
        let demo = Target { program: None, demo: true };
        let is_demo =
            target.program.is_none() && Program::open(&demo, &Hardware::default())?.sha256 == *sha256;
        let wanted = || format!("it was made with {name} (sha256 {sha256})");
        let found = Program::open(if is_demo { &demo } else { target }, hardware)
            .map_err(|error| error.context(format!("{}, which you can give as PROGRAM", wanted())))?;
        ensure!(
            found.sha256 == *sha256,
            "{}, and {} is another program; give the right one as PROGRAM",
            wanted(),
            found.name
        );
        let profile = if hardware.profile.is_some() { found.profile } else { profile };
        Ok(Program { profile, drive: found.drive, ..Program::parse(&found.name, name, &found.file)? })
    }
}
