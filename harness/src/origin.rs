//! Which program a trace or a save state was made with.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::options::{Hardware, Target};
use crate::profile::Profile;
use crate::program::Program;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// Where the program lay on drive C:.
    pub name: String,
    /// Of the unpacked load image.
    pub sha256: String,
    /// The text of the user's profile, if one was given.
    pub profile: Option<String>,
}

impl Origin {
    pub fn of(program: &Program) -> Origin {
        let profile = program.profile.as_ref().and_then(|profile| profile.source.clone());
        Origin { name: program.executable.name().to_owned(), sha256: program.sha256.clone(), profile }
    }

    pub fn profile(&self) -> Result<Option<Arc<Profile>>> {
        let own = |text: &String| Profile::parse("the profile in it", text).map(Some);
        Ok(self.profile.as_ref().map_or_else(|| Profile::built_in(&self.sha256), own)?.map(Arc::new))
    }

    /// Finds the program as `run` does, or takes the demo if that is the one. It gets its old name and, unless
    /// `hardware` names another, its old profile.
    pub fn program(&self, target: &Target, hardware: &Hardware) -> Result<Program> {
        let Origin { name, sha256, .. } = self;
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
        let profile = if hardware.profile.is_some() { found.profile } else { self.profile()? };
        Ok(Program { profile, drive: found.drive, ..Program::parse(&found.name, name, &found.file)? })
    }
}
