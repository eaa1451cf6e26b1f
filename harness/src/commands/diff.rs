//! `godmom diff`: compares a rewrite with its original, live or from a trace, and writes a report of the first
//! difference.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use godmom_core::lockstep::{Factory, Lockstep};
use godmom_core::script::Script;
use godmom_core::session::SessionRunner;

use super::result;
use crate::diff_options::{DiffOptions, RewriteSource};
use crate::driver::{self, WindowOptions};
use crate::host::output::{self, OutputFile};
use crate::host::signals;
use crate::host::terminal::eprint;
use crate::load::{self, HostProgram};
use crate::options::{IoOptions, MachineOptions, Pauses, ProgramOptions, StartOptions};
use crate::report::{LevelFile, Report};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    program_options: ProgramOptions,
    #[command(flatten)]
    comparison: Comparison,
    /// Compare the rewrite with this recording, with no emulator running
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["MachineOptions", "StartOptions", "script", "seconds", "screenshot", "wav", "record", "out"])]
    trace: Option<PathBuf>,
}

/// The options that `diff` and `demo` share.
#[derive(clap::Args)]
pub(super) struct Comparison {
    #[command(flatten)]
    pub io: IoOptions,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Where to put the picture, script and page of a difference [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write a trace of the original
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    start: StartOptions,
    #[command(flatten)]
    rewrite_source: RewriteSource,
    #[command(flatten)]
    machine: MachineOptions,
}

pub(super) fn run(
    Args { program_options, comparison, trace }: &Args,
    rewrite: Option<Factory>,
) -> Result<u8> {
    if let Some(path) = trace {
        return comparison.check(path, program_options, rewrite);
    }
    let IoOptions { headless, script, seconds, .. } = &comparison.io;
    ensure!(
        !headless || script.is_some() || seconds.is_some(),
        "a headless diff needs --script or --seconds"
    );
    let options = comparison.options(program_options.clone());
    let run = comparison.play(&options, rewrite, load::script(script.as_deref())?)?;
    comparison.print_result(&options, run)
}

/// A comparison that has stopped.
pub(super) struct FinishedRun {
    pub lockstep: Lockstep,
    title: String,
    /// Whether the script was played to its end, or the error that stopped it.
    ending: Result<bool>,
}

impl Comparison {
    pub fn options(&self, program: ProgramOptions) -> DiffOptions {
        // A window implies full pauses. That is stored as an explicit option, so that the headless commands in a
        // report repeat the same run.
        let pauses = self.machine.pauses.or((!self.io.headless).then_some(Pauses::Full));
        let machine = MachineOptions { pauses, ..self.machine.clone() };
        DiffOptions { program, machine, rewrite: self.rewrite_source.clone() }
    }

    pub fn play(
        &self,
        options: &DiffOptions,
        rewrite: Option<Factory>,
        script: Option<Script>,
    ) -> Result<FinishedRun> {
        let (program, setup) = options.open(rewrite)?;
        signals::catch();
        let mut session = setup.power_on(program.conditions_for(&self.start.or_from(script.as_ref()))?)?;
        let mut trace = OutputFile::create_if(self.record.as_deref(), output::OutputKind::Trace)?;
        if let Some(trace) = &trace {
            let started = session.record(Box::new(trace.writer()?), &program, &setup.config, &setup.args);
            started.with_context(|| trace.cannot_write())?;
        }
        let mut lockstep = Lockstep::start(&setup, session)?;
        if !self.io.headless {
            lockstep.hold_frames();
        }
        let title = format!("{}: original, rewrite, difference", program.title());
        let window = WindowOptions { panels: 3, auto_repeat: false, ..WindowOptions::new(&title) };
        let ending = driver::drive(&mut lockstep, script, &self.io, window, trace.as_mut());
        // If the comparison failed before it began, its empty trace must not replace an earlier file.
        let outcome = lockstep.outcome(false);
        let has_begun = outcome.coverage.compared_anything
            || outcome.diverged.is_some()
            || ending.is_ok() && outcome.steps > 0;
        let recorded = driver::finish_recording(lockstep.session_mut(), trace.filter(|_| has_begun));
        let ending = ending.and_then(|ended| recorded.map(|()| ended));
        Ok(FinishedRun { lockstep, title: program.title().to_owned(), ending })
    }

    fn check(&self, path: &Path, program_options: &ProgramOptions, rewrite: Option<Factory>) -> Result<u8> {
        let trace = load::trace(path)?;
        let program = || HostProgram::of_trace(&trace, program_options, &MachineOptions::default());
        let outcome = trace.check(&*self.rewrite_source.factory(rewrite, program)?)?;
        result::print(outcome.result(None)?, self.json)
    }

    /// Prints the result, and gives the exit status.
    pub fn print_result(
        &self,
        options: &DiffOptions,
        FinishedRun { lockstep, title, ending }: FinishedRun,
    ) -> Result<u8> {
        let outcome = lockstep.final_outcome(matches!(ending, Ok(true)) && !signals::received());
        let levels = LevelFile::Given(self.start.levels.as_deref());
        let report = Report::of((options, &title), &lockstep, levels, self.out.as_deref())?;
        let mut result = outcome.result(ending.err())?;
        if let Some(report) = &report {
            result.text = report.to_string();
            if self.json {
                result.json["report"] = serde_json::to_value(report)?;
                eprint(report);
            }
        }
        result::print(result, self.json)
    }
}
