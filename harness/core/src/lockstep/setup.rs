//! What is needed to start a comparison: the program, its machine and a way to make the rewrite. The level and the
//! seed are separate, since fuzzing starts many comparisons that differ only in those.

use std::sync::Arc;

use anyhow::{Context, Result};
use dos::Config;

use crate::program::{Program, StartConditions};
use crate::rewrite::{Rewrite, Start};
use crate::session::Session;

/// Makes a rewrite for given start conditions.
pub type Factory = Arc<dyn Fn(&Start) -> Result<Box<dyn Rewrite>> + Send + Sync>;

/// The factory of the rewrite that comes with `program`.
pub fn built_in_rewrite(program: Program) -> Result<Factory> {
    let missing = || format!("there is no built-in rewrite of {}; give one with --against", program.title());
    let built_in = program.built_in().with_context(missing)?;
    Ok(Arc::new(move |start| built_in.start(program.executable.image(), start)))
}

#[derive(Clone)]
pub struct DiffSetup {
    pub program: Program,
    pub config: Config,
    /// The DOS command line.
    pub args: Vec<u8>,
    /// Whether the original's delays get their real length.
    pub full_pauses: bool,
    pub factory: Factory,
}

impl DiffSetup {
    /// The original before its first instruction. What it writes stays on its own copy of drive C:.
    pub fn power_on(&self, conditions: StartConditions) -> Result<Session> {
        let mut session = Session::power_on(&self.program, &self.config, &self.args, conditions)?;
        session.lengthen_delays(self.full_pauses);
        Ok(session)
    }
}
