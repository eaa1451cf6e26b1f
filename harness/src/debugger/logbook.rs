//! The logs of `godmom run`. They are written when the run is over, by repeating it under the debugger, so that
//! the run itself is as fast as ever.

use std::path::PathBuf;

use anyhow::{Context, Result};
use godmom_core::session::Session;

use super::batch::Plain;
use super::forward::Goal;
use super::log::{Log, Topic};
use super::{Debugger, Source};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Logs")]
pub(crate) struct LogOptions {
    /// Write a log when the run is over
    #[arg(long, value_enum, value_name = "WHAT", value_delimiter = ',', ignore_case = true)]
    log: Vec<Topic>,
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

pub(crate) struct Logbook(Debugger);

impl Logbook {
    /// `None` if no log is asked for. `session` has not run yet.
    pub fn open(options: &LogOptions, session: &mut Session) -> Result<Option<Logbook>> {
        let LogOptions { log, log_file, log_steps, log_range } = options;
        if log.is_empty() {
            return Ok(None);
        }
        session.keep_input_log();
        let mut debugger = Debugger::new(Source::new(session.passive_copy()));
        let (steps, range) = (log_steps.as_deref(), log_range.as_deref());
        let log = Log::new(log.clone(), steps, range, log_file.as_deref(), &debugger.scope());
        debugger.logs.open.push(log.context("cannot start the log")?);
        Ok(Some(Logbook(debugger)))
    }

    pub fn write(self, session: &mut Session) -> Result<()> {
        let (Logbook(mut debugger), end) = (self, session.machine.clock());
        debugger.timeline.load_recording(session.take_input_log(), end);
        let mut console = Plain::new(std::io::stderr().lock());
        debugger.run(Goal::clock(end), &mut console)?;
        console.flush()
    }
}
