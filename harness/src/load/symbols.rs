//! The names that are known for a program, apart from those in its profile.

use std::path::Path;

use anyhow::{Context, Result};
use godmom_core::address::Symbol;
use godmom_core::debug::NameStore;
use godmom_core::program::{MAX_PROGRAM_BYTES, Program};
use godmom_map::symbols;

use crate::host::files;
use crate::host::names::NameFile;
use crate::host::terminal::say;

/// The compiler's symbols: those in `file`, or else those in the program's own debug information.
pub(crate) fn compilers_symbols(program: &Program, file: Option<&Path>) -> Result<Vec<Symbol>> {
    if let Some(file) = file {
        let bytes = files::read(file, MAX_PROGRAM_BYTES)?;
        return symbols::read(&bytes, &program.executable).with_context(|| file.display().to_string());
    }
    // The program runs without them, and nobody has asked for them.
    let embedded = symbols::embedded(&program.executable);
    Ok(embedded.inspect_err(|error| say!("{}: {error:#}", program.name)).unwrap_or_default())
}

/// The compiler's symbols, and then the names that the user has given in the debugger.
pub(crate) fn all_symbols(program: &Program, file: Option<&Path>) -> Result<Vec<Symbol>> {
    Ok([compilers_symbols(program, file)?, NameFile::of(program)?.load()?].concat())
}
