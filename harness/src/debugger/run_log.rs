//! The logs of `godmom run`. They are written after the run, by replaying it under the debugger, so that logging
//! does not slow down the run itself.

use std::path::PathBuf;

use anyhow::{Context, Result};
use godmom_core::debug::{DebugTarget, Debugger, Log, Topic};
use godmom_core::session::Session;

use super::batch::PlainOutput;
use crate::host::output;

const CANNOT_START: &str = "cannot start the log";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Logs")]
pub(crate) struct LogOptions {
    /// Write a log when the run is over
    #[arg(long, value_parser = Topic::NAMES, value_name = "WHAT", value_delimiter = ',', ignore_case = true)]
    log: Vec<String>,
    /// Where it goes [default: standard error]
    #[arg(long, value_name = "FILE", requires = "log")]
    log_file: Option<PathBuf>,
    /// Only these game steps, such as 40 or 40..45
    #[arg(long, value_name = "STEPS", requires = "log")]
    log_steps: Option<String>,
    /// Only these addresses: a symbol, a global field or FIRST..LAST
    #[arg(long, value_name = "REGION", requires = "log")]
    log_range: Option<String>,
}

pub(crate) struct RunLog(Debugger);

impl RunLog {
    /// Returns `None` if no log is asked for. It must be called before `session` runs.
    pub fn open(options: &LogOptions, session: &mut Session) -> Result<Option<RunLog>> {
        let LogOptions { log, log_file, log_steps, log_range } = options;
        if log.is_empty() {
            return Ok(None);
        }
        session.keep_input_log();
        let mut debugger = Debugger::new(DebugTarget::new(session.passive_copy()));
        let topics = log.iter().map(|name| Topic::named(name)).collect::<Result<_>>()?;
        let log = Log::new(topics, log_steps.as_deref(), log_range.as_deref(), &debugger.scope());
        let mut log = log.context(CANNOT_START)?;
        log.file = log_file.as_deref().map(output::create_log).transpose().context(CANNOT_START)?;
        debugger.logs.open.push(log);
        Ok(Some(RunLog(debugger)))
    }

    /// Repeats the run that `session` has finished, and writes the log.
    pub fn write(mut self, session: &mut Session) -> Result<()> {
        let mut ui = PlainOutput::new(std::io::stderr().lock());
        self.0.replay(session.take_input_log(), session.machine.clock(), &mut ui)?;
        ui.flush()
    }
}
