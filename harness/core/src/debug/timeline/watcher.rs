//! The conditions on which a replay stops, and the observer that checks them.

use dos::{Breakpoints, BusCycle, CycleKind, Machine, Observer, Registers, ServiceCall};

use super::idle::QuietLoopDetector;
use crate::debug::log::Logs;
use crate::debug::symbols::{END_OF_RAM, Far, ROM};
use crate::debug::{MemoryRegion, services};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    In,
    Out,
    Interrupt,
}

/// Selects the accesses of some kinds to some addresses, ports or vectors.
#[derive(Clone)]
pub struct AccessFilter {
    pub kinds: &'static [AccessKind],
    pub region: MemoryRegion,
}

impl AccessFilter {
    pub fn matches(&self, event: &AccessEvent) -> bool {
        self.kinds.contains(&event.kind) && self.region.contains(event.address)
    }

    /// Whether it selects memory accesses, as opposed to ports or interrupts.
    pub fn is_for_memory(&self) -> bool {
        matches!(self.kinds, [AccessKind::Read | AccessKind::Write, ..])
    }
}

/// A read or write of one byte of memory or of a port, or the entry into an interrupt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessEvent {
    pub kind: AccessKind,
    /// A linear address, a port or a vector.
    pub address: u32,
    pub value: u8,
    pub origin: Origin,
}

/// What made an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Processor,
    /// A BIOS or DOS service, with its name and its return address.
    Service(&'static str, Far),
    /// A script's `poke`, a set-up write or an edit.
    Poke,
}

/// What stops a replay before its deadline.
#[derive(Clone, Default)]
pub struct StopConditions {
    pub addresses: Breakpoints,
    pub filters: Vec<AccessFilter>,
    /// Whether to collect service calls. They are returned in the report at the end of the run.
    pub services: bool,
    pub single_step: bool,
}

impl StopConditions {
    /// The bytes that are watched, if nothing but writes to them and breakpoints on addresses can stop a replay.
    pub(super) fn written(&self) -> Option<impl Iterator<Item = u32>> {
        let only_writes = self.filters.iter().all(|filter| filter.kinds == [AccessKind::Write]);
        // Writes to ROM are not recorded, because they change nothing.
        let bytes = || self.filters.iter().flat_map(|filter| filter.region.addresses());
        (only_writes && !self.single_step && !self.services && bytes().all(|address| address < ROM))
            .then(bytes)
    }
}

/// What happened in the instruction after which a replay has stopped.
#[derive(Clone, Debug, Default)]
pub struct StopReport {
    /// The clock before the instruction. It is exact only if the run was observed.
    pub began: u64,
    /// The address of the instruction that runs next, unless an interrupt comes first.
    pub next: Option<u32>,
    pub events: Vec<AccessEvent>,
    pub calls: Vec<ServiceCall>,
}

/// Observes a replay: it feeds the logs, collects matching accesses and detects idle loops.
pub struct Watcher<'a> {
    pub conditions: &'a StopConditions,
    pub logs: Option<&'a mut Logs>,
    pub report: StopReport,
    pub idle: QuietLoopDetector,
    /// Whether the machine is in an idle loop that meets no condition, so that it may run unobserved.
    pub is_idle: bool,
}

impl<'a> Watcher<'a> {
    /// Restarts the idle loop detection, after the machine was changed from outside or has run unobserved.
    pub fn reset_idle(&mut self) {
        self.idle.reset();
        self.is_idle = false;
    }

    pub fn note(&mut self, kind: AccessKind, address: u32, value: u8, origin: Origin) {
        match kind {
            AccessKind::Write if address < END_OF_RAM => self.idle.write(address, value),
            AccessKind::Read if address < END_OF_RAM => {}
            AccessKind::Interrupt => {}
            _ => self.idle.reset(),
        }
        let event = AccessEvent { kind, address, value, origin };
        if self.conditions.filters.iter().any(|filter| filter.matches(&event)) {
            self.report.events.push(event);
        }
    }

    pub fn has_report(&self, next: Option<u32>) -> bool {
        self.conditions.single_step
            || !self.report.events.is_empty()
            || self.logs.as_ref().is_some_and(|logs| logs.is_full())
            || next.is_some_and(|address| self.conditions.addresses.contains(address))
    }
}

impl Observer for Watcher<'_> {
    fn instruction(&mut self, machine: &Machine) {
        if let Some(logs) = &mut self.logs {
            logs.instruction(machine);
        }
    }

    fn bus_cycle(&mut self, cycle: &BusCycle) {
        if let Some(logs) = &mut self.logs {
            logs.bus_cycle(cycle);
        }
        let kind = match cycle.kind {
            CycleKind::MemoryRead => AccessKind::Read,
            CycleKind::MemoryWrite => AccessKind::Write,
            CycleKind::PortRead => AccessKind::In,
            CycleKind::PortWrite => AccessKind::Out,
            CycleKind::Fetch => return,
            CycleKind::Halt | CycleKind::InterruptAcknowledge => return self.idle.reset(),
        };
        let [low, high] = cycle.data.to_le_bytes();
        self.note(kind, cycle.address, low, Origin::Processor);
        if cycle.bytes == 2 {
            self.note(kind, cycle.address + 1, high, Origin::Processor);
        }
    }

    fn interrupt(&mut self, vector: u8, _: &Registers) {
        self.note(AccessKind::Interrupt, vector.into(), vector, Origin::Processor);
    }

    fn service(&mut self, call: &ServiceCall) {
        if let Some(logs) = &mut self.logs {
            logs.service(call);
        }
        let origin = Origin::Service(call.name(), Far::code(&call.before));
        for access in &call.accesses {
            let kind = if access.written { AccessKind::Write } else { AccessKind::Read };
            self.note(kind, access.address, access.value, origin);
        }
        if self.conditions.services {
            services::remember(&mut self.report.calls, call);
        }
        if !call.repeatable {
            self.idle.reset();
        }
    }

    fn should_stop(&mut self, machine: &Machine, next: Option<u32>) -> bool {
        if self.has_report(next) {
            return true;
        }
        if machine.cpu().is_serving() {
            return false;
        }
        if self.logs.as_mut().is_some_and(|logs| std::mem::take(&mut logs.activity)) {
            self.idle.reset();
        }
        self.report.began = machine.clock();
        self.is_idle = next.is_some_and(|next| self.idle.is_repeating(machine, next));
        self.is_idle
    }
}
