//! Which program a trace or a save state was made with, and how its profile is found again.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::built_in::Catalog;
use crate::profile::{BuiltInText, Profile};
use crate::program::Program;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramId {
    /// Where the program lay on drive C:.
    pub name: String,
    /// The SHA-256 of the unpacked load image, in hexadecimal.
    pub sha256: String,
    /// The text of the user's profile, if one was given.
    pub profile: Option<String>,
    /// The text of the built-in profile that was used, or that the user's extends. Format 1 did not store it.
    #[serde(default)]
    pub built_in_profile: Option<String>,
}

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

    /// The profile exactly as it was when the file was made, even if the built-in one has changed since.
    pub fn profile(&self, catalog: Catalog) -> Result<Option<Arc<Profile>>> {
        let stored = self.built_in_profile.as_deref();
        self.profile_on(catalog, &|built_in| stored.unwrap_or(built_in.format_1_profile()).to_owned())
    }

    /// The stored user's profile, if any, on top of the built-in profile of this release.
    pub fn current_profile(&self, catalog: Catalog) -> Result<Option<Arc<Profile>>> {
        self.profile_on(catalog, &|built_in| built_in.profile())
    }

    fn profile_on(&self, catalog: Catalog, text_of: BuiltInText) -> Result<Option<Arc<Profile>>> {
        let profile = match &self.profile {
            Some(text) => Some(Profile::parse_on("the profile in it", text, catalog, text_of)?),
            None => Profile::built_in(&self.sha256, catalog, text_of)?,
        };
        Ok(profile.map(Arc::new))
    }

    /// A clause for error messages about a file that was made with this program.
    pub fn describe(&self) -> String {
        format!("it was made with {} (sha256 {})", self.name, self.sha256)
    }

    /// Checks that `found` is the same program, and returns it with the DOS name that it had then and with
    /// `profile`.
    pub fn adopt(&self, found: Program, profile: Option<Arc<Profile>>) -> Result<Program> {
        ensure!(
            found.sha256 == self.sha256,
            "{}, and {} is another program; give the right one as PROGRAM",
            self.describe(),
            found.name
        );
        let executable = Program::parse(&found.name, &self.name, &found.file, &[])?.executable;
        Ok(Program { executable, profile, ..found })
    }
}
