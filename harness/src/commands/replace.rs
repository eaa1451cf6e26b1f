//! `godmom run --replace`: rewritten routines stand in for the original's.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use calls::record::Header;
use calls::replace::stand_in;
use dos::Machine;
use godmom_core::program::Program;
use godmom_core::session::Session;
use godmom_core::time;
use serde_json::Value;

use crate::host::terminal::say;
use crate::load;
use crate::peer::RoutinePeer;

#[derive(clap::Args)]
#[command(next_help_heading = "Rewritten routines")]
pub(super) struct ReplaceOptions {
    /// Have COMMAND make the calls of ROUTINE, which is a symbol or an address. May be given several times
    #[arg(long, value_name = "ROUTINE=COMMAND", conflicts_with_all = ["record", "log"])]
    replace: Vec<String>,
    /// How many seconds such a command may take over one answer
    #[arg(long, value_name = "N", value_parser = time::seconds, default_value = "10")]
    timeout: Duration,
}

/// The replaced routines, each with the number of its calls so far.
pub(super) struct Replacements(Vec<(Header, Arc<AtomicU64>)>);

impl ReplaceOptions {
    pub fn install(&self, program: &Program, session: &mut Session) -> Result<Replacements> {
        let (mut installed, base) = (Replacements(Vec::new()), session.machine.load_segment());
        for option in &self.replace {
            let (name, command) = option
                .split_once('=')
                .with_context(|| format!("--replace needs ROUTINE=COMMAND, not `{option}`"))?;
            let header = Header::find(name, program, load::all_symbols(program, None)?, base)?;
            let is_new = installed.0.iter().all(|(other, _)| other.address != header.address);
            ensure!(is_new, "`{name}` is replaced twice");
            let is_point = session.profile.points.iter().any(|point| point.at.linear(base) == header.address);
            ensure!(!is_point, "`{name}` cannot be replaced, because it is one of the profile's points");

            let peer = Mutex::new(RoutinePeer::start(command, self.timeout, &header)?);
            let (count, name, address) = (Arc::new(AtomicU64::new(0)), name.to_owned(), header.address);
            installed.0.push((header, count.clone()));
            let hook = move |machine: &mut Machine| {
                let number = count.fetch_add(1, Ordering::Relaxed) + 1;
                stand_in(machine, &mut *peer.lock().unwrap_or_else(PoisonError::into_inner))
                    .with_context(|| format!("the rewrite of `{name}` failed in call {number}"))
            };
            session.add_hook(address, Arc::new(hook));
        }
        Ok(installed)
    }
}

impl Replacements {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn counts(&self) -> Value {
        self.0.iter().map(|(header, count)| (&header.routine, count.load(Ordering::Relaxed))).collect()
    }

    /// A run that never reached a routine would otherwise look like proof that its rewrite works.
    pub fn report_unused(&self) {
        for (header, _) in self.0.iter().filter(|(_, count)| count.load(Ordering::Relaxed) == 0) {
            say!("`{}` was never called, so its rewrite did not run", header.routine);
        }
    }
}
