//! `map.json`, and the page that shows it. The keys are described in `docs/guide/map.md`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use iced_x86::{Formatter, NasmFormatter};
use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::code::Routine;
use crate::decode::{Far, Flow, Op};
use crate::observe::{Node, ROOT};
use crate::references::Access;

/// A box of the flame graph with a smaller share of the run is left out.
const MIN_FLAME_SHARE: f64 = 1e-6;

#[derive(Serialize)]
pub struct Report {
    format: u32,
    name: String,
    sha256: String,
    video: String,
    seconds: f64,
    clocks: u64,
    step: Option<StepEntry>,
    seed: Option<String>,
    overlays: Vec<OverlayEntry>,
    routines: Vec<RoutineEntry>,
}

#[derive(Serialize)]
struct OverlayEntry {
    at: String,
    bytes: u16,
    stub: String,
    ran: bool,
}

#[derive(Serialize)]
struct StepEntry {
    begin: String,
    end: String,
    routine: String,
    steps: u64,
}

#[derive(Serialize)]
struct RoutineEntry {
    at: String,
    name: String,
    runtime: Option<&'static str>,
    library: bool,
    overlay: bool,
    extent: Vec<Stretch>,
    instructions: usize,
    instructions_run: usize,
    calls: u64,
    estimated: bool,
    clocks: u64,
    own_clocks: u64,
    callers: Vec<String>,
    callees: Vec<String>,
    reads: Vec<Stretch>,
    writes: Vec<Stretch>,
    strings: Vec<Value>,
    ports: Vec<String>,
    services: Vec<Value>,
    references: Vec<Reference>,
}

#[derive(Serialize)]
struct Stretch {
    at: String,
    bytes: u32,
}

#[derive(Serialize)]
struct Reference {
    from: String,
    to: String,
    kind: &'static str,
}

impl Report {
    pub fn of(analysis: &Analysis) -> Report {
        let at = |at: Far| analysis.location(at).to_string();
        let mut nodes: BTreeMap<u32, Vec<&Node>> = BTreeMap::new();
        analysis
            .seen
            .tree
            .nodes
            .iter()
            .skip(1)
            .for_each(|it| nodes.entry(it.entry.linear()).or_default().push(it));
        let mut callers: BTreeMap<u32, Vec<String>> = BTreeMap::new();
        for routine in analysis.routines.values() {
            routine
                .callees()
                .into_iter()
                .for_each(|it| callers.entry(it).or_default().push(at(routine.entry)));
        }
        let calls = analysis.calls();
        let routines = analysis.routines.iter().map(|(address, routine)| {
            let nodes = nodes.remove(address).unwrap_or_default();
            RoutineEntry::of(
                analysis,
                routine,
                &nodes,
                calls[address],
                callers.remove(address).unwrap_or_default(),
            )
        });
        Report {
            format: 1,
            name: analysis.title().to_owned(),
            sha256: analysis.program.sha256.clone(),
            video: analysis.video(),
            seconds: analysis.recording.seconds(),
            clocks: analysis.recording.clocks(),
            step: analysis.step.as_ref().map(|step| StepEntry {
                begin: at(step.begin),
                end: at(step.end),
                routine: at(analysis.routines[&step.routine].entry),
                steps: analysis.state.steps,
            }),
            seed: analysis.runtime.seed.map(|seed| at(seed.at)),
            overlays: Vec::from_iter(analysis.seen.overlays.all.iter().map(|overlay| OverlayEntry {
                at: at(Far { segment: overlay.segment, offset: 0 }),
                bytes: overlay.bytes,
                stub: at(Far { segment: overlay.stub, offset: 0 }),
                ran: overlay.ran_at.is_some(),
            })),
            routines: routines.collect(),
        }
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    pub fn summary(&self) -> String {
        let count = |test: fn(&&RoutineEntry) -> bool| self.routines.iter().filter(test).count();
        let (ran, named) = (count(|it| it.instructions_run > 0), count(|it| it.runtime.is_some()));
        let routines =
            format!("{} routines, of which {ran} ran and {named} were recognised", self.routines.len());
        match &self.step {
            Some(StepEntry { begin, end, steps, .. }) => {
                format!("{routines}\n{steps} steps, from {begin} to {end}")
            }
            None => routines,
        }
    }

    /// One file with its style, its script and its data.
    pub fn page(&self, analysis: &Analysis) -> Result<String> {
        let listings = Vec::from_iter(analysis.routines.values().map(|routine| listing(analysis, routine)));
        let flame = flame(analysis, &[ROOT]);
        let (map, listings) = (serde_json::to_string(self)?, serde_json::to_string(&listings)?);
        // Without `<`, no string of the program can end the element that holds the data.
        let data = format!(r#"{{"map":{map},"listings":{listings},"flame":{}}}"#, json!(flame))
            .replace('<', "\\u003c");
        Ok(include_str!("../assets/page.html")
            .replace("/* style */", include_str!("../assets/page.css"))
            .replace("/* script */", include_str!("../assets/page.js"))
            .replace("\"data goes here\"", &data))
    }
}

impl RoutineEntry {
    fn of(
        analysis: &Analysis,
        routine: &Routine,
        nodes: &[&Node],
        times: u64,
        callers: Vec<String>,
    ) -> RoutineEntry {
        let (address, seen) = (routine.entry.linear(), &analysis.seen);
        let used = &analysis.references[&address];
        let at = |at: Far| analysis.location(at).to_string();
        let entry_of = |callee: u32| at(analysis.routines[&callee].entry);
        let site = |site: u32| at(Far::within(routine.entry.segment, site));
        let globals = |wanted: fn(&&Access) -> bool| {
            let mut sizes: BTreeMap<Far, u32> = BTreeMap::new();
            for access in used.globals.iter().filter(wanted) {
                let size = sizes.entry(access.at).or_default();
                *size = access.bytes.max(*size);
            }
            sizes.into_iter().map(|(start, bytes)| Stretch { at: at(start), bytes }).collect()
        };
        let calls = routine.calls.iter().map(|(from, to)| Reference {
            from: site(*from),
            to: entry_of(*to),
            kind: "call",
        });
        let accesses = used.globals.iter().map(|access| Reference {
            from: site(access.site),
            to: at(access.at),
            kind: if access.writes { "write" } else { "read" },
        });
        let service = |((vector, function), name): (&(u8, u8), &Option<&str>)| json!({"vector": format!("{vector:02X}"), "function": format!("{function:02X}"), "name": name});
        let sum = |of: &dyn Fn(&Node) -> f64| nodes.iter().map(|node| of(node)).sum::<f64>().round() as u64;
        let in_rom = |node: &Node| -> f64 {
            let children = node.children.iter().map(|child| &seen.tree.nodes[*child]);
            children.filter(|child| !child.entry.is_in_program()).map(|child| child.own_clocks).sum()
        };
        let is_uncounted = nodes.is_empty() && seen.count(address) > 0.0;
        RoutineEntry {
            at: at(routine.entry),
            name: analysis.names[&address].clone(),
            runtime: analysis.runtime.names.get(&address).copied(),
            library: analysis.runtime.is_library(address),
            overlay: routine.entry.is_in_overlay(),
            extent: routine.extent().map(|(start, bytes)| Stretch { at: at(start), bytes }).collect(),
            instructions: routine.ops.len(),
            instructions_run: routine.ops.iter().filter(|op| seen.covered.contains(&op.address())).count(),
            calls: times,
            estimated: is_uncounted || seen.was_sampled || nodes.iter().any(|node| node.is_estimate),
            clocks: sum(&|node| node.clocks),
            own_clocks: sum(&|node| node.own_clocks + in_rom(node)),
            callers,
            callees: routine.callees().into_iter().map(entry_of).collect(),
            reads: globals(|access| access.reads),
            writes: globals(|access| access.writes),
            strings: used
                .strings
                .iter()
                .map(|(start, text)| json!({"at": at(*start), "text": text}))
                .collect(),
            ports: used.ports.iter().map(|port| format!("{port:02X}")).collect(),
            services: used.services.iter().map(service).collect(),
            references: calls.chain(accesses).collect(),
        }
    }
}

/// Each instruction's address and text, and how often it ran.
fn listing(analysis: &Analysis, routine: &Routine) -> Vec<(String, String, u64)> {
    let mut formatter = NasmFormatter::new();
    formatter.options_mut().set_space_after_operand_separator(true);
    formatter.options_mut().set_show_branch_size(false);
    let line = |op: &Op| {
        let mut text = String::new();
        match op.flow {
            Flow::Call(to) if analysis.names.contains_key(&to.linear()) => {
                text = format!("call {}", analysis.names[&to.linear()]);
            }
            Flow::Branch(to) | Flow::Jump(to) => {
                formatter.format_mnemonic(&op.instruction, &mut text);
                text += &format!(" {}", analysis.location(to));
            }
            _ => formatter.format(&op.instruction, &mut text),
        }
        (analysis.location(op.at).to_string(), text, analysis.seen.count(op.address()).round() as u64)
    };
    routine.ops.iter().map(line).collect()
}

/// The boxes above `parents` in the flame graph, each as a routine's address or null for the ROM, its clocks, and the
/// boxes above it. Calls of one routine from several places make one box.
fn flame(analysis: &Analysis, parents: &[usize]) -> Vec<Value> {
    let nodes = &analysis.seen.tree.nodes;
    let children: BTreeSet<usize> =
        parents.iter().flat_map(|parent| &nodes[*parent].children).copied().collect();
    let mut groups: BTreeMap<Option<u32>, Vec<usize>> = BTreeMap::new();
    for child in children {
        let entry = Some(nodes[child].entry.linear()).filter(|entry| analysis.routines.contains_key(entry));
        groups.entry(entry).or_default().push(child);
    }
    let boxes = groups.into_iter().filter_map(|(entry, group)| {
        let clocks: f64 = group.iter().map(|node| nodes[*node].clocks).sum();
        let at = entry.map(|entry| analysis.location(analysis.routines[&entry].entry).to_string());
        (clocks >= MIN_FLAME_SHARE * nodes[ROOT].clocks)
            .then(|| json!([at, clocks as u64, flame(analysis, &group)]))
    });
    boxes.collect()
}
