//! `godmom profile`: prints a program's built-in profile, or the first lines of a new one.

use anyhow::Result;

use crate::host::terminal::print;
use crate::load::HostProgram;
use crate::options::{MachineOptions, ProgramOptions};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    program_options: ProgramOptions,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let program = HostProgram::open(&args.program_options, &MachineOptions::default())?;
    let name = toml::Value::from(program.executable.name());
    let fresh = || format!("format = 1\nname = {name}\nsha256 = \"{}\"", program.sha256);
    print(program.built_in().map_or_else(fresh, |built_in| built_in.profile()).trim_end())
}
