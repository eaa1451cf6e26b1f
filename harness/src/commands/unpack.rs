//! `godmom unpack`: turns an LZEXE file into a plain executable.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dos::exe::{ExeError, Executable};
use godmom_core::program::MAX_PROGRAM_BYTES;

use crate::host::files;
use crate::host::output::{self, OutputKind};
use crate::host::terminal::say;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A program packed by LZEXE 0.90 or 0.91
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The plain MZ executable to write
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let (input, output) = (args.input.display(), args.output.display());
    let bytes = files::read(&args.input, MAX_PROGRAM_BYTES)?;
    let packed = Executable::parse_as_is(&input.to_string(), &bytes).context(input.to_string())?;
    let plain = packed.unpack().context(input.to_string())?;
    let file = plain.to_mz().ok_or(ExeError::NotLzexe).context(input.to_string())?;
    output::write(&args.output, OutputKind::Program, &file)?;
    if !packed.has_known_lzexe_stub() {
        say!("{input} is signed by LZEXE but its stub was altered; check that {output} runs");
    }
    let (bytes, relocations) = (plain.image().len(), plain.relocation_count());
    say!("{output}: an image of {bytes} bytes, with {relocations} relocations");
    Ok(())
}
