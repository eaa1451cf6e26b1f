//! The work before a round is dealt: scouting, and running the part of the original's start-up that all jobs share.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};

use super::{Campaign, Round, ScoutTask, Survey, Worker};
use crate::lockstep::DiffSetup;
use crate::program::StartConditions;
use crate::session::Session;

/// One way of starting the original.
pub(super) struct Variant {
    pub setup: DiffSetup,
    /// Whoever needs it first makes it.
    warm: OnceLock<Result<Warm>>,
}

impl Variant {
    pub fn new(setup: DiffSetup) -> Self {
        Variant { setup, warm: OnceLock::new() }
    }
}

/// The original after the part of its start-up that is the same for all jobs.
pub(super) struct Warm {
    pub session: Session,
    /// The addresses of the instructions that it has run.
    pub executed: Vec<u32>,
}

/// One of a round's [preparations](Campaign::preparations).
pub struct Preparation(Task);

enum Task {
    Scout(ScoutTask),
    WarmUp(Arc<Variant>),
}

impl Campaign {
    pub(super) fn warm<'a>(&self, variant: &'a Variant) -> Result<&'a Warm> {
        let warm_up = || {
            let conditions =
                StartConditions { levels: self.own_levels.clone(), ..StartConditions::default() };
            let mut session = variant.setup.power_on(conditions.with_defaults())?;
            session.machine.note_coverage(true);
            session.warm_up()?;
            // A clone has no code cache, which would hold many megabytes and never be used again.
            Ok(Warm { session: session.clone(), executed: session.machine.covered().collect() })
        };
        variant.warm.get_or_init(warm_up).as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// The work that can be done before the round's families are [dealt](Campaign::deal). Jobs would warm the original
    /// up by themselves, but here it is work for the threads that the scout leaves idle.
    pub fn preparations(&self, round: &Round) -> Vec<Preparation> {
        let is_generated = round.own_jobs().any(|job| job.generated);
        let variants = self.variants.iter().filter(|_| is_generated).map(|(_, variant)| variant);
        let others = variants.filter(|variant| !Arc::ptr_eq(variant, &self.plain));
        let warm_ups = [&self.plain].into_iter().chain(others).cloned().map(Task::WarmUp);
        self.scout_tasks(round).into_iter().map(Task::Scout).chain(warm_ups).map(Preparation).collect()
    }

    /// Does one of those. It gives a survey if it was the scout's.
    pub fn prepare(&self, worker: &Worker, Preparation(task): &Preparation) -> Result<Option<Survey>> {
        match task {
            Task::Scout(task) => Ok(self.scout.as_ref().map(|scout| scout.explore(task, &worker.heartbeat))),
            Task::WarmUp(variant) => self.warm(variant).map(|_| None),
        }
    }
}
