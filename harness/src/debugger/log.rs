//! Logs of instructions, bus cycles and service calls.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use dos::{BusCycle, CycleKind, Machine, Registers, ServiceCall};

use super::disassemble::Decoded;
use super::names::Far;
use super::place::{Region, number};
use super::scope::{Extent, Knowledge, Scope};
use super::services;
use super::timeline::Edge;
use crate::host::output::{OutputFile, OutputKind};
use crate::host::terminal::say;

/// A run pauses to write this many lines.
const BUFFERED_LINES: usize = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Topic {
    Instructions,
    Bus,
    Services,
}

pub(super) struct Log {
    topics: Vec<Topic>,
    steps: Option<RangeInclusive<u64>>,
    /// Of an instruction, of a memory cycle, or of a service's caller.
    addresses: Option<Extent>,
    /// Without one, lines go to the console.
    file: Option<OutputFile>,
    is_active: bool,
    has_run: bool,
    lines: Vec<String>,
}

impl Log {
    /// The file is made only if the rest is in order.
    pub fn new(
        topics: Vec<Topic>,
        steps: Option<&str>,
        addresses: Option<&str>,
        file: Option<&Path>,
        scope: &Scope,
    ) -> Result<Log> {
        let steps = steps.map(|text| step_range(text, scope)).transpose()?;
        let addresses = addresses.map(|text| extent(&text.to_lowercase(), scope)).transpose()?;
        Ok(Log {
            topics,
            steps,
            addresses,
            file: file.map(|path| OutputFile::create(path, OutputKind::Log)).transpose()?,
            is_active: false,
            has_run: false,
            lines: Vec::new(),
        })
    }

    fn wants(&self, topic: Topic, address: Option<u32>) -> bool {
        let covers =
            |extent: &Extent| address.is_some_and(|at| extent.iter().any(|range| range.contains(&at)));
        self.is_active && self.topics.contains(&topic) && self.addresses.as_ref().is_none_or(covers)
    }
}

fn step_range(text: &str, scope: &Scope) -> Result<RangeInclusive<u64>> {
    ensure!(scope.profile.has_steps(), "this program has no profile that says where its steps are");
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let range = number(first)?..=if last.is_empty() { u64::MAX } else { number(last)? };
    ensure!(*range.start() > 0 && !range.is_empty(), "`{text}` is not a step, or a range such as 1..5");
    Ok(range)
}

/// A symbol by itself stands for all up to the next one, which is most often a routine.
fn extent(text: &str, scope: &Scope) -> Result<Extent> {
    let region = Region::parse(text, scope)?;
    let start = region.addresses().next().filter(|_| region.path.is_none());
    let symbol = start.filter(|_| scope.profile.symbols.contains_key(text));
    let routine = symbol.and_then(|start| Some(start..=scope.names.next_label(start)? - 1));
    Ok(routine.map_or(region.extent, |routine| vec![routine]))
}

/// A log that has run is kept, even if it is empty. One that never got to run leaves the earlier file alone.
impl Drop for Log {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.file.take().filter(|_| self.has_run).map(OutputFile::finish) {
            say!("{error:#}");
        }
    }
}

pub(super) struct Logs {
    knowledge: Rc<Knowledge>,
    pub open: Vec<Log>,
    /// Whether a line was added since this was last asked.
    activity: bool,
    /// The polls since the last other call, with their results and whether they have come again.
    polls: Vec<(Registers, Option<Registers>, bool)>,
}

impl Logs {
    pub fn new(knowledge: Rc<Knowledge>) -> Logs {
        Logs { knowledge, open: Vec::new(), activity: false, polls: Vec::new() }
    }

    /// Turns on the logs for the time after `edge`, and says whether there are any.
    pub fn activate(&mut self, edge: Option<Edge>) -> bool {
        for log in &mut self.open {
            log.is_active = log.steps.as_ref().is_none_or(|steps| {
                edge.is_some_and(|edge| {
                    (Edge::beginning(*steps.start())..Edge::end(*steps.end())).contains(&edge)
                })
            });
        }
        self.open.iter().any(|log| log.is_active)
    }

    pub fn is_full(&self) -> bool {
        self.open.iter().any(|log| log.lines.len() >= BUFFERED_LINES)
    }

    pub fn take_activity(&mut self) -> bool {
        std::mem::take(&mut self.activity)
    }

    /// Writes out the lines so far. A log whose file fails is closed.
    pub fn flush(&mut self, print: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
        for index in 0..self.open.len() {
            let Log { lines, file, has_run, .. } = &mut self.open[index];
            *has_run = true;
            let Some(file) = file.as_mut().filter(|_| !lines.is_empty()) else {
                lines.drain(..).try_for_each(|line| print(&line))?;
                continue;
            };
            let text: String = lines.drain(..).map(|line| line + "\n").collect();
            let written = file.write_all(text.as_bytes()).with_context(|| file.cannot_write());
            if let Err(error) = written.and_then(|()| file.publish()) {
                self.open.remove(index);
                return Err(error);
            }
        }
        Ok(())
    }

    pub fn instruction(&mut self, machine: &Machine) {
        if machine.cpu().is_serving() {
            return;
        }
        self.add(Topic::Instructions, Some(machine.cpu().address()), |knowledge| {
            let (r, names) = (machine.registers(), &knowledge.names);
            let decoded = Decoded::at(machine, Far::code(&r));
            let Registers { ax, bx, cx, dx, si, di, bp, sp, ds, es, ss, flags, .. } = r;
            format!(
                "{:>12} {:34} {:12} {:44} ax={ax:04X} bx={bx:04X} cx={cx:04X} dx={dx:04X} si={si:04X} \
                 di={di:04X} bp={bp:04X} sp={sp:04X} ds={ds:04X} es={es:04X} ss={ss:04X} flags={flags:04X}",
                machine.clock(),
                names.code(decoded.at),
                decoded.hex(),
                decoded.text(names, ds),
            )
        });
    }

    pub fn bus_cycle(&mut self, cycle: &BusCycle) {
        let (kind, in_memory) = match cycle.kind {
            CycleKind::Fetch => ("CODE", true),
            CycleKind::MemoryRead => ("MEMR", true),
            CycleKind::MemoryWrite => ("MEMW", true),
            CycleKind::PortRead => ("IOR", false),
            CycleKind::PortWrite => ("IOW", false),
            CycleKind::InterruptAcknowledge => ("INTA", false),
            CycleKind::Halt => ("HALT", false),
        };
        let address = in_memory.then_some(cycle.address);
        self.add(Topic::Bus, address, |knowledge| {
            let data = format!("{:01$X}", cycle.data, 2 * usize::from(cycle.bytes));
            let name = address.and_then(|address| knowledge.names.data(address)).unwrap_or_default();
            let BusCycle { start, address, wait_states, .. } = cycle;
            format!("{start:>12}   {kind:4} {address:05X} {data:>4} waits={wait_states} {name}")
                .trim_end()
                .to_owned()
        });
    }

    pub fn service(&mut self, call: &ServiceCall) {
        const MOST_POLLS: usize = 16;
        let same =
            self.polls.iter_mut().find(|(before, after, _)| (before, after) == (&call.before, &call.after));
        let remark = match same.map(|(.., repeated)| std::mem::replace(repeated, true)) {
            Some(true) => return,
            Some(false) => "; more like this are left out",
            None if call.repeatable && self.polls.len() < MOST_POLLS => {
                self.polls.push((call.before, call.after, false));
                ""
            }
            None => {
                self.polls.clear();
                ""
            }
        };
        self.add(Topic::Services, Some(Far::code(&call.before).linear()), |knowledge| {
            let headline = services::headline(call, &knowledge.names);
            format!("{:>12} {headline}: {}{remark}", call.clock, services::exchange(call))
        });
    }

    fn add(&mut self, topic: Topic, address: Option<u32>, line: impl Fn(&Knowledge) -> String) {
        for log in self.open.iter_mut().filter(|log| log.wants(topic, address)) {
            log.lines.push(line(&self.knowledge));
            self.activity = true;
        }
    }
}
