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
    lines: Vec<LogLine>,
}

/// Naming an address takes the machine, which an observer of bus cycles and services is not given. So those lines are
/// finished when the log is written out.
enum LogLine {
    Text(String),
    /// Text that is followed by the name of an address.
    Named(String, Option<u32>),
    /// A call and a remark.
    Service(Box<ServiceCall>, &'static str),
}

impl LogLine {
    fn text(self, scope: &Scope) -> String {
        match self {
            LogLine::Text(text) => text,
            LogLine::Named(text, address) => {
                let name = address.and_then(|address| scope.symbols.data(address, scope.machine));
                name.map(|name| format!("{text} {name}")).unwrap_or(text)
            }
            LogLine::Service(call, remark) => {
                let headline = services::headline(&call, scope);
                format!("{:>12} {headline}: {}{remark}", call.clock, services::exchange(&call))
            }
        }
    }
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

/// Parses a log's REGION. A bare symbol covers its routine, or else everything up to the next symbol.
fn logged_region(text: &str, scope: &Scope) -> Result<MemoryRegion> {
    let region = MemoryRegion::parse(text, scope)?;
    let Some(at) = scope.symbols.find(text).filter(|_| region.path.is_none()) else { return Ok(region) };
    let extent = scope.symbols.extent(at, scope.machine);
    let ends = [scope.symbols.next_label(at.linear()), extent.returns.map(|_| extent.end)];
    Ok(ends.into_iter().flatten().min().map_or(region, |end| MemoryRegion::of(at.linear()..=end - 1)))
}

pub struct Logs {
    pub(super) info: Rc<DebugInfo>,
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
    pub fn flush(&mut self, scope: &Scope, ui: &mut dyn Frontend) -> Result<()> {
        for index in 0..self.open.len() {
            let Log { lines, file, .. } = &mut self.open[index];
            let mut lines = std::mem::take(lines).into_iter().map(|line| line.text(scope));
            let Some(file) = file else {
                lines.try_for_each(|line| ui.print(&line))?;
                continue;
            };
            if let Err(error) = file.append(&lines.map(|line| line + "\n").collect::<String>()) {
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
            LogLine::Text(format!(
                "{:>12} {:34} {:12} {:44} ax={ax:04X} bx={bx:04X} cx={cx:04X} dx={dx:04X} si={si:04X} \
                 di={di:04X} bp={bp:04X} sp={sp:04X} ds={ds:04X} es={es:04X} ss={ss:04X} flags={flags:04X}",
                machine.clock(),
                symbols.code(decoded.at, machine),
                decoded.hex(),
                decoded.text(symbols, machine),
            ))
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
        self.add(Topic::Bus, address, |_| {
            let data = format!("{:01$X}", cycle.data, 2 * usize::from(cycle.bytes));
            let BusCycle { start, address: on_bus, wait_states, .. } = cycle;
            LogLine::Named(
                format!("{start:>12}   {kind:4} {on_bus:05X} {data:>4} waits={wait_states}"),
                address,
            )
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
        self.add(Topic::Services, Some(Far::code(&call.before).linear()), |_| {
            LogLine::Service(Box::new(call.clone()), remark)
        });
    }

    fn add(&mut self, topic: Topic, address: Option<u32>, line: impl Fn(&DebugInfo) -> LogLine) {
        for log in self.open.iter_mut().filter(|log| log.wants(topic, address)) {
            log.lines.push(line(&self.info));
            self.activity = true;
        }
    }
}
