//! Breakpoints and watchpoints. They share one table and one numbering: a watchpoint is a breakpoint whose trigger
//! is a memory access.

use std::collections::BTreeMap;

use super::expression::Expression;
use super::scope::Scope;
use super::timeline::{AccessEvent, AccessFilter, AccessKind, Origin, StopConditions, StopReport};

#[derive(Clone)]
pub enum Trigger {
    /// Before the instruction at a linear address.
    Address(u32),
    /// After an instruction that makes a matching access.
    Access(AccessFilter),
}

pub struct Breakpoint {
    /// The command that created it, for listing.
    pub text: String,
    pub trigger: Trigger,
    pub condition: Option<Expression>,
    /// For a breakpoint that logs instead of stopping: the expressions to print, each with its text.
    pub log: Option<Vec<(String, Expression)>>,
    pub enabled: bool,
}

/// A breakpoint or watchpoint that has been triggered.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub number: u64,
    /// The access that triggered it, or `None` for a breakpoint on an address.
    pub event: Option<AccessEvent>,
    /// Why the condition could not be evaluated. That stops the run, even for a logging breakpoint.
    pub error: Option<String>,
    /// The clocks before and after the instruction that made the access.
    pub span: [u64; 2],
}

impl Hit {
    /// Where a run backwards stops for this hit: just before the access. The machine cannot be stopped just before a
    /// poke, so there it is just after.
    pub(super) fn clock(&self) -> u64 {
        if self.event.is_some_and(|event| event.origin != Origin::Poke) { self.span[0] } else { self.span[1] }
    }
}

#[derive(Default)]
pub struct BreakpointTable {
    pub all: BTreeMap<u64, Breakpoint>,
    last_number: u64,
}

impl Breakpoint {
    pub fn new(text: String, trigger: Trigger) -> Breakpoint {
        Breakpoint { text, trigger, condition: None, log: None, enabled: true }
    }

    fn hit(&self, number: u64, scope: &Scope, report: &StopReport) -> Option<Hit> {
        let span = [report.began, scope.machine.clock()];
        let select = |event: Option<AccessEvent>| {
            let value = event.map(|event| event.value);
            let holds = self.condition.as_ref().map_or(Ok(1), |condition| condition.evaluate(scope, value));
            let error = holds.as_ref().err().map(|error| format!("{error:#}"));
            (!matches!(holds, Ok(0))).then_some(Hit { number, event, error, span })
        };
        let filter = match &self.trigger {
            Trigger::Address(address) if report.next == Some(*address) => return select(None),
            Trigger::Address(_) => return None,
            Trigger::Access(filter) => filter,
        };
        let seen = report.events.iter().filter(|event| filter.matches(event));
        // For a read-modify-write instruction, report the write in preference to the read.
        let (reads, others): (Vec<&AccessEvent>, Vec<_>) =
            seen.partition(|event| event.kind == AccessKind::Read);
        others.into_iter().chain(reads).find_map(|event| select(Some(*event)))
    }
}

impl BreakpointTable {
    pub fn add(&mut self, breakpoint: Breakpoint) -> u64 {
        self.last_number += 1;
        self.all.insert(self.last_number, breakpoint);
        self.last_number
    }

    pub fn stops(&self, hit: &Hit) -> bool {
        hit.error.is_some() || self.all[&hit.number].log.is_none()
    }

    pub fn conditions(&self) -> StopConditions {
        let mut conditions = StopConditions::default();
        for breakpoint in self.all.values().filter(|breakpoint| breakpoint.enabled) {
            match &breakpoint.trigger {
                Trigger::Address(address) => conditions.addresses.insert(*address),
                Trigger::Access(filter) => conditions.filters.push(filter.clone()),
            }
        }
        conditions
    }

    pub fn hits(&self, scope: &Scope, report: &StopReport) -> Vec<Hit> {
        let enabled = self.all.iter().filter(|(_, breakpoint)| breakpoint.enabled);
        enabled.filter_map(|(number, breakpoint)| breakpoint.hit(*number, scope, report)).collect()
    }
}
