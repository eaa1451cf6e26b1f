//! `godmom profile`.

use anyhow::Result;

use crate::host::terminal::print;
use crate::options::{Hardware, Target};
use crate::program::Program;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let program = Program::open(&args.target, &Hardware::default())?;
    let name = toml::Value::from(program.executable.name());
    let fresh = || format!("format = 1\nname = {name}\nsha256 = \"{}\"", program.sha256);
    print(program.port().map_or_else(fresh, |port| port.profile()).trim_end())
}
