//! Says where the machine is, and why it stopped there.

use anyhow::Result;
use godmom_core::profile::layout::Type;

use super::disassemble::Decoded;
use super::names::{END_OF_RAM, Far};
use super::place::Region;
use super::scope::Scope;
use super::timeline::{Agent, Event, Kind};
use super::traps::{Hit, Trigger};
use super::{Console, Debugger, Stopped};

impl Debugger {
    pub(super) fn narrate(&mut self, stopped: &Stopped, console: &mut dyn Console) -> Result<()> {
        match stopped {
            Stopped::Done => {}
            Stopped::Hits { hits, span } => {
                for hit in hits {
                    console.print(&self.hit_line(hit, *span)?)?;
                }
            }
            Stopped::InputEnded => console.print("The input has come to its end.")?,
            Stopped::Limit => console.print("Stopped at the time limit, which --seconds sets.")?,
            Stopped::Interrupted => console.print("Interrupted.")?,
            Stopped::Beginning => console.print("This is the beginning of the history.")?,
            Stopped::Exited(code) => {
                return console.print(&format!("The program has ended with code {code}."));
            }
        }
        console.print(&self.position())
    }

    /// The next instruction and the time.
    pub(super) fn position(&mut self) -> String {
        let wait = self.what_comes_first().map(|what| format!(", {what}")).unwrap_or_default();
        let scope = self.scope();
        format!("{}  [{}{wait}]", instruction(&scope), time(&scope))
    }

    pub(super) fn what_comes_first(&mut self) -> Option<&'static str> {
        match self.timeline.exit_code() {
            Some(_) => Some("ended"),
            None if self.timeline.machine().cpu().is_halted() => Some("halted"),
            None => self.timeline.interrupt_due().then_some("interrupt due"),
        }
    }

    /// What a trap that does not stop has to say.
    pub(super) fn log_line(&self, hit: &Hit) -> String {
        let (scope, trap) = (self.scope(), &self.traps.all[&hit.number]);
        let event = hit.event.map(|event| format!(" {}", deed(&event, &scope)));
        let values = trap.log.iter().flatten().map(|(text, expression)| {
            match expression.evaluate(&scope, hit.event.map(|event| event.value)) {
                Ok(value) => format!(" {text}={value}"),
                Err(error) => format!(" {text}=({error:#})"),
            }
        });
        let place = scope.names.code(Far::code(&scope.machine.registers()));
        format!(
            "Log {}: {place} [{}]{}",
            hit.number,
            time(&scope),
            event.into_iter().chain(values).collect::<String>()
        )
    }

    fn hit_line(&mut self, hit: &Hit, span: [u64; 2]) -> Result<String> {
        let Hit { number, event, trouble } = hit;
        let trap = &self.traps.all[number];
        let line = match (trap.trigger.clone(), event) {
            (Trigger::Memory(_, region), Some(event)) => {
                format!("Watchpoint {number}: {}", self.account(event, Some(&region), span)?)
            }
            (_, Some(event)) => format!("Breakpoint {number}: {}", self.account(event, None, span)?),
            (_, None) => format!("Breakpoint {number}: {}", trap.text),
        };
        let trouble = trouble.as_ref().map(|trouble| format!(" (its condition failed: {trouble})"));
        Ok(line + &trouble.unwrap_or_default())
    }

    /// What happened and who did it, in the move that took the clocks of `span`.
    pub(super) fn account(
        &mut self,
        event: &Event,
        region: Option<&Region>,
        span: [u64; 2],
    ) -> Result<String> {
        let is_interrupted = self.timeline.visit(span[0], &mut || false)?.0.interrupt_due();
        let before = self.scope_at(span[0], &mut || false)?;
        let agent = match event.agent {
            Agent::Processor if is_interrupted => "a hardware interrupt".to_owned(),
            Agent::Processor => instruction(&before),
            Agent::Service(name, caller) => {
                format!("the service `{name}`, called from {}", before.names.code(caller))
            }
            Agent::Poke => "a poke from a script, a set-up write or an edit".to_owned(),
        };
        let old = region.and_then(|region| reading(region, event, &before));
        let after = self.scope_at(span[1], &mut || false)?;
        let new = region.and_then(|region| reading(region, event, &after));
        let what = match (event.kind, [old, new]) {
            // The machine is never seen just before a poke.
            (Kind::Write, [_, Some((name, new))]) if event.agent == Agent::Poke => {
                format!("{name} set to {new}")
            }
            (Kind::Write, [Some((name, old)), Some((_, new))]) => format!("{name} written, {old} -> {new},"),
            (Kind::Read, [_, Some((name, value))]) => format!("{name} read as {value}"),
            _ => deed(event, &after),
        };
        Ok(format!("{what} by {agent}"))
    }
}

/// The name and value of the number that `event` touched.
fn reading(region: &Region, event: &Event, scope: &Scope) -> Option<(String, String)> {
    let is_number = |path: &String| matches!(scope.field_type(path), Ok(Type::Integer { .. } | Type::Bool));
    let leaf = || scope.name_bytes(&[event.address]).pop().flatten();
    if let Some(path) = region.path.clone().filter(is_number).or_else(|| leaf().filter(is_number)) {
        return Some((path.clone(), scope.value(&path).ok()?.to_string()));
    }
    // What a video adapter gives back is not what it was given.
    let byte = scope.machine.peek(event.address);
    (event.address < END_OF_RAM).then(|| (byte_name(event.address, scope), format!("0x{byte:02X}")))
}

fn byte_name(address: u32, scope: &Scope) -> String {
    let at = scope.address(address);
    scope.names.data(address).map_or(at.clone(), |name| format!("{at} {name}"))
}

fn deed(Event { kind, address, value, .. }: &Event, scope: &Scope) -> String {
    match kind {
        Kind::Read => format!("0x{value:02X} read from {}", byte_name(*address, scope)),
        Kind::Write => format!("0x{value:02X} written to {}", byte_name(*address, scope)),
        Kind::In => format!("0x{value:02X} read from port {address:X}"),
        Kind::Out => format!("0x{value:02X} written to port {address:X}"),
        Kind::Interrupt => format!("interrupt {address:02X} entered"),
    }
}

fn instruction(scope: &Scope) -> String {
    let registers = scope.machine.registers();
    let decoded = Decoded::at(scope.machine, Far::code(&registers));
    format!("{}: {}", scope.names.code(decoded.at), decoded.text(scope.names, registers.ds))
}

pub(super) fn time(scope: &Scope) -> String {
    let step =
        scope.edge.map(|edge| format!("{}step {}, ", if edge.is_end { "after " } else { "" }, edge.step));
    format!("{}clock {}", step.unwrap_or_default(), scope.machine.clock())
}
