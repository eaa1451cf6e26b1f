//! Logs of instructions, bus cycles and service calls.

use std::ops::Range;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use dos::{BusCycle, CycleKind, Machine, Registers, ServiceCall};

use super::address::{MemoryRegion, number};
use super::disassemble::Decoded;
use super::scope::{DebugInfo, Scope};
use super::symbols::Far;
use super::timeline::StepBoundary;
use super::{Frontend, services};
use crate::backend::LogFile;

/// A run pauses to write out a log once it has buffered this many lines.
const BUFFERED_LINES: usize = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Instructions,
    Bus,
    Services,
}

impl Topic {
    pub const NAMES: [&str; 3] = ["instructions", "bus", "services"];

    pub fn named(name: &str) -> Result<Topic> {
        let mut all = Topic::NAMES.iter().zip([Topic::Instructions, Topic::Bus, Topic::Services]);
        let found = all.find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        Ok(found.with_context(|| format!("`{name}` is not instructions, bus or services"))?.1)
    }
}

pub struct Log {
    topics: Vec<Topic>,
    steps: Option<Range<StepBoundary>>,
    /// Limits the log by address: that of an instruction, of a memory cycle, or of a service's caller.
    addresses: Option<MemoryRegion>,
    /// Without a file, the front end prints the lines.
    pub file: Option<Box<dyn LogFile>>,
    is_active: bool,
    lines: Vec<String>,
}

impl Log {
    /// A log that prints its lines. The caller sets [`Log::file`] afterwards, so that bad arguments create no file.
    pub fn new(topics: Vec<Topic>, steps: Option<&str>, region: Option<&str>, scope: &Scope) -> Result<Log> {
        let steps = steps.map(|text| step_range(text, scope)).transpose()?;
        let addresses = region.map(|text| logged_region(&text.to_lowercase(), scope)).transpose()?;
        Ok(Log { topics, steps, addresses, file: None, is_active: false, lines: Vec::new() })
    }

    fn wants(&self, topic: Topic, address: Option<u32>) -> bool {
        let covers = |region: &MemoryRegion| address.is_some_and(|at| region.contains(at));
        self.is_active && self.topics.contains(&topic) && self.addresses.as_ref().is_none_or(covers)
    }
}

fn step_range(text: &str, scope: &Scope) -> Result<Range<StepBoundary>> {
    scope.require_steps()?;
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let range = number(first)?..=if last.is_empty() { u64::MAX } else { number(last)? };
    ensure!(*range.start() > 0 && !range.is_empty(), "`{text}` is not a step, or a range such as 1..5");
    Ok(StepBoundary::beginning(*range.start())..StepBoundary::end(*range.end()))
}

/// Parses a log's REGION. A bare symbol covers everything up to the next symbol, which is usually one routine.
fn logged_region(text: &str, scope: &Scope) -> Result<MemoryRegion> {
    let region = MemoryRegion::parse(text, scope)?;
    let start = region.addresses().next().filter(|_| region.path.is_none());
    let symbol = start.filter(|_| scope.profile.symbols.contains_key(text));
    let routine = symbol.and_then(|start| Some(start..=scope.symbols.next_label(start)? - 1));
    Ok(routine.map_or(region, MemoryRegion::of))
}

pub struct Logs {
    info: Rc<DebugInfo>,
    pub open: Vec<Log>,
    /// Set whenever a line is added. The idle loop detector clears it, and does not skip a loop that is being
    /// logged.
    pub(super) activity: bool,
    /// The polling calls since the last other service call: the registers before and after each, and whether it has
    /// been repeated already. Further repeats are left out of the log.
    polls: Vec<(Registers, Option<Registers>, bool)>,
}

impl Logs {
    pub fn new(info: Rc<DebugInfo>) -> Logs {
        Logs { info, open: Vec::new(), activity: false, polls: Vec::new() }
    }

    /// Activates the logs whose step range covers the time after `boundary`. Returns whether any is active.
    pub fn activate(&mut self, boundary: Option<StepBoundary>) -> bool {
        for log in &mut self.open {
            log.is_active =
                log.steps.as_ref().is_none_or(|steps| boundary.is_some_and(|it| steps.contains(&it)));
        }
        self.open.iter().any(|log| log.is_active)
    }

    pub fn is_full(&self) -> bool {
        self.open.iter().any(|log| log.lines.len() >= BUFFERED_LINES)
    }

    /// Writes out the lines so far. A log whose file fails is closed.
    pub fn flush(&mut self, ui: &mut dyn Frontend) -> Result<()> {
        for index in 0..self.open.len() {
            let Log { lines, file, .. } = &mut self.open[index];
            let Some(file) = file else {
                lines.drain(..).try_for_each(|line| ui.print(&line))?;
                continue;
            };
            if let Err(error) = file.append(&lines.drain(..).map(|line| line + "\n").collect::<String>()) {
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
        self.add(Topic::Instructions, Some(machine.cpu().address()), |info| {
            let (r, symbols) = (machine.registers(), &info.symbols);
            let decoded = Decoded::next(machine);
            let Registers { ax, bx, cx, dx, si, di, bp, sp, ds, es, ss, flags, .. } = r;
            format!(
                "{:>12} {:34} {:12} {:44} ax={ax:04X} bx={bx:04X} cx={cx:04X} dx={dx:04X} si={si:04X} \
                 di={di:04X} bp={bp:04X} sp={sp:04X} ds={ds:04X} es={es:04X} ss={ss:04X} flags={flags:04X}",
                machine.clock(),
                symbols.code(decoded.at),
                decoded.hex(),
                decoded.text(symbols, ds),
            )
        });
    }

    pub fn bus_cycle(&mut self, cycle: &BusCycle) {
        let (kind, address) = match cycle.kind {
            CycleKind::Fetch => ("CODE", Some(cycle.address)),
            CycleKind::MemoryRead => ("MEMR", Some(cycle.address)),
            CycleKind::MemoryWrite => ("MEMW", Some(cycle.address)),
            CycleKind::PortRead => ("IOR", None),
            CycleKind::PortWrite => ("IOW", None),
            CycleKind::InterruptAcknowledge => ("INTA", None),
            CycleKind::Halt => ("HALT", None),
        };
        self.add(Topic::Bus, address, |info| {
            let data = format!("{:01$X}", cycle.data, 2 * usize::from(cycle.bytes));
            let name = address.and_then(|address| info.symbols.data(address)).unwrap_or_default();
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
        self.add(Topic::Services, Some(Far::code(&call.before).linear()), |info| {
            let headline = services::headline(call, &info.symbols);
            format!("{:>12} {headline}: {}{remark}", call.clock, services::exchange(call))
        });
    }

    fn add(&mut self, topic: Topic, address: Option<u32>, line: impl Fn(&DebugInfo) -> String) {
        for log in self.open.iter_mut().filter(|log| log.wants(topic, address)) {
            log.lines.push(line(&self.info));
            self.activity = true;
        }
    }
}
