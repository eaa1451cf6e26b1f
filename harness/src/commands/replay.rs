//! `godmom replay`: runs a trace again and verifies it. The program's writes never reach the host.

use std::path::PathBuf;

use anyhow::Result;
use godmom_core::trace::Replay;

use super::result;
use crate::driver::{self, WindowOptions};
use crate::host::window;
use crate::load::{self, HostProgram};
use crate::options::{IoOptions, MachineOptions, ProgramOptions};

#[derive(clap::Args)]
#[command(mut_arg("script", |script| script.hide(true).conflicts_with("trace")))]
pub(super) struct Args {
    /// A file that --record wrote
    trace: PathBuf,
    #[command(flatten)]
    program_options: ProgramOptions,
    #[command(flatten)]
    io: IoOptions,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { trace, program_options, mut io, json }: Args) -> Result<u8> {
    let trace = load::trace(&trace)?;
    let program = HostProgram::of_trace(&trace, &program_options, &MachineOptions::default())?;
    let mut replay = Replay::new(&trace, &program)?;
    io.headless |= !window::has_display();
    let title = format!("{}: replay", program.title());
    let driven = driver::drive(&mut replay, None, &io, WindowOptions::new(&title), None);
    result::print(replay.into_outcome().result(Replay::SIDES, driven.err())?, json)
}
