//! The options that the comparing commands share: an original, its machine, and a rewrite to compare it with.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use godmom_core::lockstep::{DiffSetup, Factory, built_in_rewrite};
use godmom_core::program::Program;
use godmom_core::time;

use crate::host::shell;
use crate::load::HostProgram;
use crate::options::{MachineOptions, ProgramOptions};
use crate::peer::Peer;

/// Which rewrite to compare with.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Rewrite")]
pub(crate) struct RewriteSource {
    /// A rewrite that speaks the line protocol, in place of the built-in one
    #[arg(long, value_name = "COMMAND")]
    pub against: Option<String>,
    /// How many seconds that command may take over one answer
    #[arg(long, value_name = "N", value_parser = time::seconds, default_value = "10")]
    pub timeout: Duration,
}

impl RewriteSource {
    /// Chooses the rewrite: the command of `--against`, else `linked`, which a binary passed to `main_with`, else
    /// the built-in one. `program` is called only for the last.
    pub fn factory(
        &self,
        linked: Option<Factory>,
        program: impl FnOnce() -> Result<HostProgram>,
    ) -> Result<Factory> {
        Ok(match (self.clone(), linked) {
            (RewriteSource { against: Some(command), timeout }, _) => {
                Arc::new(move |start| Ok(Box::new(Peer::start(&command, timeout, start)?)))
            }
            (_, Some(linked)) => linked,
            (_, None) => built_in_rewrite(Program::clone(&*program()?))?,
        })
    }
}

/// The options of a comparison as the user gave them, so that a report can print a command that repeats the run.
#[derive(Clone)]
pub(crate) struct DiffOptions {
    pub program: ProgramOptions,
    pub machine: MachineOptions,
    pub rewrite: RewriteSource,
}

impl DiffOptions {
    pub fn open(&self, linked: Option<Factory>) -> Result<(HostProgram, DiffSetup)> {
        let program = HostProgram::open(&self.program, &self.machine)?;
        program.require_profile()?;
        let setup = DiffSetup {
            factory: self.rewrite.factory(linked, || Ok(program.clone()))?,
            config: program.config_for(&self.machine)?,
            args: self.machine.dos_args(),
            full_pauses: self.machine.has_full_pauses(false),
            program: Program::clone(&program),
        };
        Ok((program, setup))
    }

    /// A shell command that runs `command` on the same program and machine, with further `options`.
    pub fn command_line(&self, command: &str, options: &[String]) -> Result<String> {
        let command = ["godmom", command].map(str::to_owned);
        shell::join(&[&command[..], &self.program.words(), options, &self.machine.words()].concat())
    }
}
