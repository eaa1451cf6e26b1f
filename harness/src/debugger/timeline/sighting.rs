//! What a run is to look out for, and the observer that does the looking.

use std::ops::RangeInclusive;

use dos::{Breakpoints, BusCycle, CycleKind, Machine, Observer, Registers, ServiceCall};

use super::idling::Idling;
use crate::debugger::log::Logs;
use crate::debugger::names::{END_OF_RAM, Far};
use crate::debugger::services::Calls;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::debugger) enum Kind {
    Read,
    Write,
    In,
    Out,
    Interrupt,
}

/// Events of one kind, at some addresses, ports or vectors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::debugger) struct Filter {
    pub kind: Kind,
    pub range: RangeInclusive<u32>,
}

impl Filter {
    pub fn matches(&self, event: &Event) -> bool {
        self.kind == event.kind && self.range.contains(&event.address)
    }
}

/// A byte that was moved, or an interrupt that was entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::debugger) struct Event {
    pub kind: Kind,
    /// A linear address, a port or a vector.
    pub address: u32,
    pub value: u8,
    pub agent: Agent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::debugger) enum Agent {
    Processor,
    /// With its name, and the address that it returns to.
    Service(&'static str, Far),
    /// A script's `poke`, a set-up write or an edit.
    Poke,
}

#[derive(Clone, Default)]
pub(in crate::debugger) struct Interest {
    pub addresses: Breakpoints,
    pub filters: Vec<Filter>,
    /// Whether to collect service calls, which come with the last sighting.
    pub services: bool,
    pub every_move: bool,
}

impl Interest {
    pub fn in_every_move() -> Interest {
        Interest { every_move: true, ..Interest::default() }
    }

    /// Addresses alone can be waited for at full speed.
    pub(super) fn needs_observer(&self) -> bool {
        self.every_move || self.services || !self.filters.is_empty()
    }
}

/// A move that was of interest. A move is an instruction, a service, or the entry into a hardware interrupt.
#[derive(Clone, Debug, Default)]
pub(in crate::debugger) struct Sighting {
    /// The clock before the move, unless the run was at full speed.
    pub began: u64,
    /// The address of the instruction that runs next, unless an interrupt comes first.
    pub next: Option<u32>,
    pub events: Vec<Event>,
    pub calls: Calls,
}

pub(super) struct Lookout<'a> {
    pub interest: &'a Interest,
    pub logs: Option<&'a mut Logs>,
    pub sighting: Sighting,
    idling: Idling,
    /// The machine is in a wait loop in which there is nothing to see.
    pub is_idle: bool,
}

impl<'a> Lookout<'a> {
    pub fn new(interest: &'a Interest, logs: Option<&'a mut Logs>, began: u64) -> Self {
        let sighting = Sighting { began, ..Sighting::default() };
        Lookout { interest, logs, sighting, idling: Idling::default(), is_idle: false }
    }

    /// The machine was changed from outside, or ran unseen.
    pub fn start_over(&mut self) {
        self.idling.disturb();
        self.is_idle = false;
    }

    pub fn note(&mut self, kind: Kind, address: u32, value: u8, agent: Agent) {
        match kind {
            Kind::Write if address < END_OF_RAM => self.idling.write(address, value),
            Kind::Read if address < END_OF_RAM => {}
            Kind::Interrupt => {}
            _ => self.idling.disturb(),
        }
        let event = Event { kind, address, value, agent };
        if self.interest.filters.iter().any(|filter| filter.matches(&event)) {
            self.sighting.events.push(event);
        }
    }

    pub fn has_news(&self, next: Option<u32>) -> bool {
        self.interest.every_move
            || !self.sighting.events.is_empty()
            || self.logs.as_ref().is_some_and(|logs| logs.is_full())
            || next.is_some_and(|address| self.interest.addresses.contains(address))
    }
}

impl Observer for Lookout<'_> {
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
            CycleKind::MemoryRead => Kind::Read,
            CycleKind::MemoryWrite => Kind::Write,
            CycleKind::PortRead => Kind::In,
            CycleKind::PortWrite => Kind::Out,
            CycleKind::Fetch => return,
            CycleKind::Halt | CycleKind::InterruptAcknowledge => return self.idling.disturb(),
        };
        let [low, high] = cycle.data.to_le_bytes();
        self.note(kind, cycle.address, low, Agent::Processor);
        if cycle.bytes == 2 {
            self.note(kind, cycle.address + 1, high, Agent::Processor);
        }
    }

    fn interrupt(&mut self, vector: u8, _: &Registers) {
        self.note(Kind::Interrupt, vector.into(), vector, Agent::Processor);
    }

    fn service(&mut self, call: &ServiceCall) {
        if let Some(logs) = &mut self.logs {
            logs.service(call);
        }
        let agent = Agent::Service(call.name(), Far::code(&call.before));
        for access in &call.accesses {
            let kind = if access.written { Kind::Write } else { Kind::Read };
            self.note(kind, access.address, access.value, agent);
        }
        if self.interest.services {
            self.sighting.calls.push(call);
        }
        if !call.repeatable {
            self.idling.disturb();
        }
    }

    fn should_stop(&mut self, machine: &Machine, next: Option<u32>) -> bool {
        if self.has_news(next) {
            return true;
        }
        if machine.cpu().is_serving() {
            return false;
        }
        if self.logs.as_mut().is_some_and(|logs| logs.take_activity()) {
            self.idling.disturb();
        }
        self.sighting.began = machine.clock();
        self.is_idle = next.is_some_and(|next| self.idling.has_settled(machine, next));
        self.is_idle
    }
}
