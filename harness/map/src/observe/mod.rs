//! Repeats a run under an observer.
//!
//! An observed machine is far slower than a free one, and a game spends nearly all its time waiting in loops. So once
//! a window of instructions holds nothing new, the machine runs free until it leaves those instructions, and the
//! window's counts are scaled up to stand for that stretch. A program that is too busy even for this is sampled.
//! Coverage is exact either way, because the free machine notes it too.

mod call_tree;
mod effects;
mod overlays;
mod sampling;
mod sites;
mod tracer;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use dos::{Breakpoints, Machine, Stop};
use godmom_core::debug::{Frontend, Interruption};

use crate::decode::Op;
use crate::recording::Recording;
pub use call_tree::{CallTree, Node, ROOT};
pub use effects::Effects;
pub use overlays::{OVERLAY_VECTOR, Overlays};
pub use sites::{Site, Sites};
use tracer::Tracer;

/// All that was seen in a run.
pub struct Observations {
    pub sites: Sites,
    pub tree: CallTree,
    /// The linear address of every instruction that ran, observed or not.
    pub covered: BTreeSet<u32>,
    pub overlays: Overlays,
    /// The memory at the end of the run, with the overlays in their segments.
    pub memory: Vec<u8>,
    pub load_segment: u16,
    /// The value of DS under which most instructions ran.
    pub data_segment: u16,
    /// The modes that the program asked the BIOS for.
    pub video_modes: BTreeSet<u8>,
    /// Whether the run was too busy to be observed in full, apart from its loops.
    pub was_sampled: bool,
    /// The nodes that each instruction called.
    called: BTreeMap<u32, Vec<usize>>,
    writers: Vec<u32>,
}

impl Observations {
    /// Fails only if `ui` interrupts it.
    pub fn of(recording: &Recording, ui: &mut dyn Frontend) -> Result<Observations> {
        let mut machine = recording.start.clone();
        machine.note_coverage(true);
        let mut tracer = Tracer::new(&machine, recording.seconds());
        let (mut gap_end, mut covered) = (None, BTreeSet::new());
        let mut is_interrupted = false;
        recording.repeat(&mut machine, |machine, deadline| {
            if ui.interrupted() {
                is_interrupted = true;
                return Stop::Exited(0);
            }
            let is_at_manager = tracer.overlays.manager == Some(machine.cpu().address());
            if std::mem::take(&mut tracer.is_at_manager) || is_at_manager {
                collect_coverage(machine, &mut tracer.overlays, &mut covered);
            }
            if let Some(end) = gap_end {
                let stop = machine.run(deadline.min(end), &Breakpoints::from_iter(tracer.overlays.manager));
                if machine.clock() >= end {
                    tracer.begin_phase(machine);
                    gap_end = None;
                }
                return stop;
            }
            let stop = machine.run_observed(deadline, &mut tracer);
            if !matches!(stop, Stop::Breakpoint(_)) || tracer.is_at_manager {
                return stop;
            }
            tracer.pause(machine);
            gap_end = tracer.next_phase(machine);
            if gap_end.is_some() {
                return stop;
            }
            let stop = machine.run(deadline.min(machine.quiet_until()), &tracer.exits());
            tracer.resume(machine);
            stop
        });
        ensure!(!is_interrupted, Interruption);
        match gap_end {
            Some(_) => tracer.begin_phase(&machine),
            None => tracer.pause(&machine),
        }

        collect_coverage(&mut machine, &mut tracer.overlays, &mut covered);

        let Tracer { mut sites, mut tree, overlays, writers, video_modes, was_sampled, .. } = tracer;
        let mut memory = machine.memory().to_vec();
        for entry in overlays.link(&mut memory) {
            sites.at_mut(entry.linear()).into_iter().for_each(|site| site.op = Op::decode(&memory, entry));
        }
        tree.total();
        let mut called: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for (index, node) in tree.nodes.iter().enumerate() {
            node.site.iter().for_each(|site| called.entry(*site).or_default().push(index));
        }
        let own_sites = || sites.all.iter().filter(|site| site.op.at.is_in_program());
        let mut votes: BTreeMap<u16, usize> = BTreeMap::new();
        own_sites().for_each(|site| *votes.entry(site.data_segment).or_default() += 1);
        Ok(Observations {
            covered: covered.into_iter().chain(own_sites().map(|site| site.op.address())).collect(),
            overlays,
            memory,
            load_segment: machine.load_segment(),
            data_segment: votes.into_iter().max_by_key(|(_, votes)| *votes).map_or(0, |(segment, _)| segment),
            sites,
            tree,
            video_modes,
            was_sampled,
            called,
            writers,
        })
    }

    /// About how often the instruction at a linear address ran. It is 0 only if it never did.
    pub fn count(&self, address: u32) -> f64 {
        self.sites.at(address).map_or_else(|| f64::from(self.covered.contains(&address)), |site| site.count)
    }

    /// The nodes of the calls and interrupts that the instruction at `address` made.
    pub fn called_from(&self, address: u32) -> &[usize] {
        self.called.get(&address).map_or(&[], Vec::as_slice)
    }

    /// The clocks and the effects of an instruction, with those of all that it called.
    pub fn cost(&self, address: u32) -> (f64, Effects) {
        let own = self.sites.at(address).map_or((0.0, Effects::NONE), |site| (site.clocks, site.effects));
        let nodes = self.called_from(address).iter().map(|node| &self.tree.nodes[*node]);
        nodes.fold(own, |(clocks, effects), node| (clocks + node.clocks, effects | node.effects))
    }

    /// The instruction that was last seen to write the byte at `address` through a memory operand.
    pub fn writer(&self, address: u32) -> Option<&Site> {
        self.sites.all.get(*self.writers.get(address as usize)? as usize)
    }
}

/// Takes the addresses that have run free since the last call, while the overlays are still where they ran.
fn collect_coverage(machine: &mut Machine, overlays: &mut Overlays, covered: &mut BTreeSet<u32>) {
    overlays.update(machine);
    if machine.covered_count() > 0 {
        covered.extend(machine.covered().map(|address| overlays.mapped(address)));
        machine.note_coverage(true);
    }
}
