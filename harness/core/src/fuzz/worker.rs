//! What a thread keeps from one comparison to the next: the emulator's code cache. Recording the original's code and
//! memoising its drawing takes longer than a whole job, and no result depends on it.

use std::sync::Arc;

use anyhow::Result;
use dos::Machine;

use super::guard::{self, Heartbeat};
use super::{Campaign, Opening};
use crate::lockstep::{DiffSetup, Lockstep};
use crate::session::SessionRunner;

#[derive(Default)]
pub struct Worker {
    /// A machine that never runs. It holds the cache while no comparison does.
    holder: Option<Machine>,
    /// That of its present task.
    pub heartbeat: Arc<Heartbeat>,
}

impl Worker {
    /// Brings the original and the rewrite to the beginning of the first step. The comparison has the cache until it
    /// is given to [`Worker::close`].
    pub(super) fn open(&mut self, campaign: &Campaign, opening: &Opening) -> Result<Lockstep> {
        let (setup, mut session) = (campaign.setup(opening), campaign.session(opening)?);
        let holder = self.holder.get_or_insert_with(|| {
            let mut holder = session.machine.clone();
            holder.note_coverage(true);
            holder
        });
        session.machine.swap_caches(holder);
        let factory = guard::guard(setup.factory.clone(), self.heartbeat.clone());
        Lockstep::start(&DiffSetup { factory, ..setup.clone() }, session)
    }

    pub(super) fn close(&mut self, lockstep: &mut Lockstep) {
        self.holder.iter_mut().for_each(|holder| holder.swap_caches(&mut lockstep.session_mut().machine));
    }
}
