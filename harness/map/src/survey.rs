//! What a run shows of a program's code. `godmom map` and the debugger both start from it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use godmom_core::address::Location;
use godmom_core::debug::Frontend;

use crate::code::{self, Routines};
use crate::observe::{Observations, ROOT};
use crate::recording::Recording;
use crate::references::References;
use crate::runtime::Runtime;

/// The maps are by the linear address of a routine.
pub struct Survey {
    pub seen: Observations,
    pub routines: Routines,
    pub references: BTreeMap<u32, References>,
    pub runtime: Runtime,
    /// Whether the run began with the program's first instruction.
    is_from_entry: bool,
}

impl Survey {
    pub fn of(recording: &Recording, ui: &mut dyn Frontend) -> Result<Survey> {
        let seen = Observations::of(recording, ui)?;
        let routines = code::find(&seen);
        let references = routines.iter().map(|(address, it)| (*address, References::of(it, &seen))).collect();
        let runtime = Runtime::find(&routines, &references, &seen, &recording.start);
        Ok(Survey { seen, routines, references, runtime, is_from_entry: recording.is_from_entry })
    }

    /// A name for each routine, and no two the same. It is the one in `known`, or else it comes from what the routine does,
    /// or else from its address.
    pub fn names(&self, known: &BTreeMap<u32, String>) -> BTreeMap<u32, String> {
        let mut roles = self.runtime.names.clone();
        for node in self.seen.tree.nodes.iter().skip(1) {
            let is_entered = node.parent == ROOT || !self.seen.tree.nodes[node.parent].entry.is_in_program();
            let role = match node.vector {
                Some(8) if is_entered => "timer_handler",
                Some(9) if is_entered => "keyboard_handler",
                _ => continue,
            };
            roles.insert(node.entry.linear(), role);
        }
        roles.extend(self.is_from_entry.then(|| (self.seen.tree.nodes[1].entry.linear(), "start")));
        let mut taken: BTreeSet<&str> = known.values().map(String::as_str).collect();
        // Of several routines with one role, a far one is the entry that programs call.
        let mut routines = Vec::from_iter(&self.routines);
        routines.sort_by_key(|(_, routine)| !matches!(routine.convention(), Some((true, _))));
        let names = routines.into_iter().map(|(address, routine)| {
            let Location { segment, offset } = routine.entry.location(self.seen.load_segment);
            let name = match (known.get(address), roles.get(address)) {
                (Some(name), _) => name.clone(),
                (None, Some(role)) if taken.insert(role) => (*role).to_owned(),
                (None, role) => format!("{}_{segment:04x}_{offset:04x}", role.unwrap_or(&"sub")),
            };
            (*address, name)
        });
        names.collect()
    }

    /// About how often each routine was called.
    pub fn calls(&self) -> BTreeMap<u32, u64> {
        let mut counted: BTreeMap<u32, f64> = BTreeMap::new();
        for node in self.seen.tree.nodes.iter().skip(1) {
            *counted.entry(node.entry.linear()).or_default() += node.calls;
        }
        // A routine that was entered by a jump, or only while the machine ran free, has no node.
        let calls =
            |address: &u32| counted.get(address).copied().unwrap_or_else(|| self.seen.count(*address));
        self.routines.keys().map(|address| (*address, calls(address).round() as u64)).collect()
    }
}
