//! `godmom replay`: runs a trace again and verifies it. The program's writes never reach the host.

use std::path::PathBuf;

use anyhow::{Error, Result};
use godmom_core::trace::{Replay, TraceOutcome};

use super::result::ComparisonResult;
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
    print_result(replay.into_outcome(), Replay::SIDES, driven.err(), json)
}

/// Prints the result, and gives the exit status.
pub(super) fn print_result(
    outcome: TraceOutcome,
    sides: [&str; 2],
    failure: Option<Error>,
    as_json: bool,
) -> Result<u8> {
    let (json, text) = (serde_json::to_value(&outcome)?, outcome.describe(sides));
    let (has_diverged, hint) = (outcome.diverged.is_some(), "there was no step or frame to compare");
    ComparisonResult { json, text, has_diverged, coverage: &outcome.coverage, hint, failure }.print(as_json)
}
