//! Instruction coverage of the original's rule code, which is the address ranges that the profile lists in
//! `[fuzz]`.

use std::collections::{BTreeMap, BTreeSet};

use dos::Machine;
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, OpKind};
use serde::Serialize;

use crate::address::Location;
use crate::profile::Profile;

pub struct RuleCode {
    pub routines: Vec<Routine>,
}

#[derive(Serialize)]
pub struct Routine {
    /// Its symbol, or else its address.
    pub name: String,
    pub instructions: usize,
    pub not_run: usize,
    /// The address of the first instruction of each stretch that has not run.
    pub gaps: Vec<String>,
}

impl RuleCode {
    /// Finds the instructions by following calls and jumps from the profile's symbols. A linear sweep would go
    /// wrong, because compilers put constants between routines.
    pub(crate) fn analyse(profile: &Profile, machine: &Machine, covered: &BTreeSet<u32>) -> RuleCode {
        let base = machine.load_segment();
        let ranges = profile.rule_code.iter().map(|range| range.start.linear(base)..range.end.linear(base));
        let is_rule = |at: &Location| ranges.clone().any(|range| range.contains(&at.linear(base)));
        let symbols = profile.symbols.iter().filter(|(_, at)| is_rule(at));
        let mut entries: BTreeMap<u32, String> =
            symbols.clone().map(|(name, at)| (at.linear(base), name.clone())).collect();
        let mut unvisited: Vec<Location> = symbols.map(|(_, at)| *at).collect();
        let mut instructions = BTreeMap::new();
        while let Some(at) = unvisited.pop() {
            if !is_rule(&at) || instructions.insert(at.linear(base), at).is_some() {
                continue;
            }
            let bytes = machine.memory().get(at.linear(base) as usize..).unwrap_or_default();
            let instruction = Decoder::with_ip(16, bytes, at.offset.into(), DecoderOptions::NONE).decode();
            let target = branch_target(&instruction, at, base);
            if let Some(callee) = target.filter(|_| instruction.flow_control() == FlowControl::Call) {
                entries.entry(callee.linear(base)).or_insert_with(|| callee.to_string());
            }
            let next = Location { offset: instruction.next_ip16(), ..at };
            unvisited.extend(target.into_iter().chain(falls_through(&instruction).then_some(next)));
        }

        let mut routines: Vec<Routine> = Vec::new();
        let mut in_gap = false;
        for (address, at) in instructions {
            if entries.contains_key(&address) || routines.is_empty() {
                let name = entries.remove(&address).unwrap_or_else(|| at.to_string());
                routines.push(Routine { name, instructions: 0, not_run: 0, gaps: Vec::new() });
                in_gap = false;
            }
            let (Some(routine), missed) = (routines.last_mut(), !covered.contains(&address)) else {
                continue;
            };
            routine.instructions += 1;
            routine.not_run += usize::from(missed);
            routine.gaps.extend((missed && !in_gap).then(|| at.to_string()));
            in_gap = missed;
        }
        RuleCode { routines }
    }

    /// The share of the instructions that have run, or `None` where the profile names no rule code.
    pub fn coverage(&self) -> Option<f64> {
        let total: usize = self.routines.iter().map(|routine| routine.instructions).sum();
        let not_run: usize = self.routines.iter().map(|routine| routine.not_run).sum();
        (total > 0).then(|| (total - not_run) as f64 / total as f64)
    }
}

fn branch_target(instruction: &Instruction, at: Location, load_segment: u16) -> Option<Location> {
    match instruction.op0_kind() {
        OpKind::NearBranch16 => Some(Location { offset: instruction.near_branch16(), ..at }),
        OpKind::FarBranch16 => Some(Location {
            segment: instruction.far_branch_selector().wrapping_sub(load_segment),
            offset: instruction.far_branch16(),
        }),
        _ => None,
    }
}

fn falls_through(instruction: &Instruction) -> bool {
    use FlowControl::*;
    !matches!(instruction.flow_control(), UnconditionalBranch | IndirectBranch | Return | Exception)
}
