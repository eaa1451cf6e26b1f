//! What the comparing commands share: an original, the machine it runs on, and a rewrite to hold against it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use dos::Config;

use crate::host::shell;
use crate::lockstep::{Factory, Lockstep};
use crate::options::{self, Hardware, Target};
use crate::peer::Peer;
use crate::program::Program;
use crate::session::{Conditions, Session};

/// Which rewrite to compare with.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Rewrite")]
pub(crate) struct Opponent {
    /// A rewrite that speaks the line protocol, in place of the built-in one
    #[arg(long, value_name = "COMMAND")]
    pub against: Option<String>,
    /// How many seconds that command may take over one answer
    #[arg(long, value_name = "N", value_parser = options::seconds, default_value = "10")]
    pub timeout: Duration,
}

impl Opponent {
    /// `linked` is the rewrite of a binary that was built on this library. Only a built-in one needs `program`.
    pub fn factory(
        &self,
        linked: Option<Factory>,
        program: impl FnOnce() -> Result<Program>,
    ) -> Result<Factory> {
        Ok(match (self.clone(), linked) {
            (Opponent { against: Some(command), timeout }, _) => {
                Arc::new(move |start| Ok(Box::new(Peer::start(&command, timeout, start)?)))
            }
            (_, Some(linked)) => linked,
            (_, None) => {
                let program = program()?;
                let missing = || {
                    format!("there is no built-in rewrite of {}; give one with --against", program.title())
                };
                let port = program.port().with_context(missing)?;
                Arc::new(move |start| port.start(program.executable.image(), start))
            }
        })
    }
}

#[derive(Clone)]
pub(crate) struct Contest {
    pub program: Program,
    pub config: Config,
    pub target: Target,
    pub hardware: Hardware,
    pub opponent: Opponent,
    factory: Factory,
}

impl Contest {
    pub fn new(
        target: &Target,
        hardware: &Hardware,
        opponent: &Opponent,
        linked: Option<Factory>,
    ) -> Result<Contest> {
        let program = Program::open(target, hardware)?;
        program.require_profile()?;
        let factory = opponent.factory(linked, || Ok(program.clone()))?;
        let (target, hardware, opponent) = (target.clone(), hardware.clone(), opponent.clone());
        Ok(Contest { config: program.config(&hardware)?, program, target, hardware, opponent, factory })
    }

    /// The same, with another DOS command line.
    pub fn with_args(&self, line: &str) -> Contest {
        let args = line.split_whitespace().map(Into::into).collect();
        Contest { hardware: Hardware { args, ..self.hardware.clone() }, ..self.clone() }
    }

    /// The original at power-on. It writes to its own copy of drive C:, never to the host.
    pub fn power_on(&self, conditions: Conditions) -> Result<Session> {
        let machine = self.program.power_on(&self.config, &self.hardware.dos_args())?;
        let mut session = Session::new(machine, self.program.profile.clone(), conditions);
        session.lengthen_delays(self.hardware.has_full_pauses(false));
        Ok(session)
    }

    /// Brings `session` and a new rewrite to the beginning of the first step.
    pub fn start(&self, session: Session) -> Result<Lockstep> {
        Lockstep::start(session, &self.config, &self.hardware.dos_args(), self.factory.clone())
    }

    /// A shell command that runs `command` on the same program and machine, with further `options`.
    pub fn command_line(&self, command: &str, options: &[String]) -> Result<String> {
        let words = [
            vec!["godmom".to_owned(), command.to_owned()],
            self.target.words(),
            options.to_vec(),
            self.hardware.words(),
        ];
        shell::join(&words.concat())
    }
}
