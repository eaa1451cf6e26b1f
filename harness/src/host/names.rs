//! Keeps the names that the debugger's `name` command gives. Each program has a file in the user's data folder. It is a
//! profile with nothing but symbols, so its lines can be copied into the program's own.

use std::path::PathBuf;

use anyhow::Result;
use godmom_core::address::{Location, Symbol};
use godmom_core::debug::NameStore;
use godmom_core::profile::Profile;
use godmom_core::program::Program;

use super::{files, library};

pub(crate) struct NameFile(PathBuf);

impl NameFile {
    pub fn of(program: &Program) -> Result<NameFile> {
        Ok(NameFile(library::folder()?.join("names").join(&program.sha256).with_extension("toml")))
    }
}

impl NameStore for NameFile {
    fn load(&self) -> Result<Vec<Symbol>> {
        if !self.0.exists() {
            return Ok(Vec::new());
        }
        let text = files::read_text(&self.0, files::MAX_PROFILE_BYTES)?;
        Ok(Profile::parse(&self.0.display().to_string(), &text, &[])?.symbols.into_iter().collect())
    }

    fn store(&self, name: &str, at: Option<Location>) -> Result<()> {
        // The file is read again, because another debugger may have added to it.
        let mut symbols = self.load()?;
        symbols.retain(|(other, place)| other != name && at.is_none_or(|at| at.linear(0) != place.linear(0)));
        symbols.extend(at.map(|at| (name.to_owned(), at)));
        let table =
            toml::Table::from_iter(symbols.into_iter().map(|(name, at)| (name, at.to_string().into())));
        self.0.parent().map_or(Ok(()), files::create_folder)?;
        files::replace(&self.0, format!("format = 1\n\n[symbols]\n{table}").as_bytes())
    }
}
