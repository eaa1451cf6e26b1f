//! Breakpoints and watchpoints.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::expression::Expression;
use super::place::Region;
use super::scope::Scope;
use super::timeline::{Event, Filter, Interest, Kind, Sighting};

#[derive(Clone)]
pub(super) enum Trigger {
    /// Before the instruction at a linear address.
    Address(u32),
    /// After a move that touches the region.
    Memory(&'static [Kind], Region),
    /// After a move that uses a port or enters an interrupt.
    Events(Vec<Filter>),
}

impl Trigger {
    pub fn filters(&self) -> Vec<Filter> {
        match self {
            Trigger::Address(_) => Vec::new(),
            Trigger::Memory(kinds, region) => {
                let ranges = |kind: &Kind| {
                    region.extent.iter().map(move |range| (*kind, range.clone())).collect::<Vec<_>>()
                };
                kinds.iter().flat_map(ranges).map(|(kind, range)| Filter { kind, range }).collect()
            }
            Trigger::Events(filters) => filters.clone(),
        }
    }
}

pub(super) struct Trap {
    /// The command that would make it.
    pub text: String,
    pub trigger: Trigger,
    pub condition: Option<Expression>,
    /// What to print, with its text, if the trap is not to stop.
    pub log: Option<Vec<(String, Expression)>>,
    pub enabled: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hit {
    pub number: u64,
    /// `None` for an address.
    pub event: Option<Event>,
    /// Why the condition could not be worked out. That stops the run too.
    pub trouble: Option<String>,
}

#[derive(Default)]
pub(super) struct Traps {
    pub all: BTreeMap<u64, Trap>,
    last_number: u64,
}

impl Trap {
    pub fn new(text: String, trigger: Trigger) -> Trap {
        Trap { text, trigger, condition: None, log: None, enabled: true }
    }

    fn hit(&self, number: u64, scope: &Scope, sighting: &Sighting) -> Option<Hit> {
        let judge = |event: Option<Event>| {
            let value = event.map(|event| event.value);
            let holds = self.condition.as_ref().map_or(Ok(1), |condition| condition.evaluate(scope, value));
            let trouble = holds.as_ref().err().map(|error| format!("{error:#}"));
            (!matches!(holds, Ok(0))).then_some(Hit { number, event, trouble })
        };
        if let Trigger::Address(address) = self.trigger {
            return if sighting.next == Some(address) { judge(None) } else { None };
        }
        let filters = self.trigger.filters();
        let seen = sighting.events.iter().filter(|event| filters.iter().any(|filter| filter.matches(event)));
        // Of an instruction that reads a byte and writes it back, the write says more.
        let (reads, others): (Vec<&Event>, Vec<_>) = seen.partition(|event| event.kind == Kind::Read);
        others.into_iter().chain(reads).find_map(|event| judge(Some(*event)))
    }
}

impl Traps {
    pub fn add(&mut self, trap: Trap) -> u64 {
        self.last_number += 1;
        self.all.insert(self.last_number, trap);
        self.last_number
    }

    pub fn get_mut(&mut self, number: u64) -> Result<&mut Trap> {
        self.all.get_mut(&number).with_context(|| format!("there is no breakpoint or watchpoint {number}"))
    }

    pub fn stops(&self, hit: &Hit) -> bool {
        hit.trouble.is_some() || self.all[&hit.number].log.is_none()
    }

    pub fn interest(&self) -> Interest {
        let mut interest = Interest::default();
        for trap in self.all.values().filter(|trap| trap.enabled) {
            interest.filters.extend(trap.trigger.filters());
            if let Trigger::Address(address) = trap.trigger {
                interest.addresses.insert(address);
            }
        }
        interest
    }

    pub fn hits(&self, scope: &Scope, sighting: &Sighting) -> Vec<Hit> {
        let enabled = self.all.iter().filter(|(_, trap)| trap.enabled);
        enabled.filter_map(|(number, trap)| trap.hit(*number, scope, sighting)).collect()
    }
}
