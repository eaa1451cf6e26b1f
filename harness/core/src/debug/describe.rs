//! Messages that say where the machine is and why it has stopped.

use anyhow::{Context, Result};

use super::address::MemoryRegion;
use super::breakpoints::{Hit, Trigger};
use super::disassemble::Decoded;
use super::scope::Scope;
use super::symbols::{END_OF_RAM, Far};
use super::timeline::{AccessEvent, AccessKind, Origin};
use super::{Debugger, Frontend, StopReason};
use crate::profile::layout::Type;

impl Debugger {
    /// Prints why a run has stopped, and where.
    pub fn describe_stop(&mut self, stopped: &StopReason, ui: &mut dyn Frontend) -> Result<()> {
        match stopped {
            StopReason::Done => {}
            StopReason::Hits(hits) => hits.iter().try_for_each(|hit| ui.print(&self.describe_hit(hit)?))?,
            StopReason::InputEnded => ui.print("The input has come to its end.")?,
            StopReason::Limit => ui.print("Stopped at the time limit, which --seconds sets.")?,
            StopReason::Interrupted => ui.print("Interrupted.")?,
            StopReason::Beginning => ui.print("This is the beginning of the history.")?,
            StopReason::Exited(code) => return ui.print(&format!("The program has ended with code {code}.")),
        }
        ui.print(&self.position())
    }

    /// The next instruction and the time.
    pub fn position(&mut self) -> String {
        let wait = self.cpu_status().map(|what| format!(", {what}")).unwrap_or_default();
        let scope = self.scope();
        format!("{}  [{}{wait}]", instruction(&scope), scope.time())
    }

    /// Why the instruction at CS:IP is not the next thing to run, if it is not.
    pub fn cpu_status(&mut self) -> Option<&'static str> {
        match self.timeline.exit_code() {
            Some(_) => Some("ended"),
            None if self.machine().cpu().is_halted() => Some("halted"),
            None => self.timeline.interrupt_due().then_some("interrupt due"),
        }
    }

    /// The line that a logging breakpoint prints.
    pub(super) fn describe_log_hit(&self, hit: &Hit) -> String {
        let (scope, breakpoint) = (self.scope(), &self.breakpoints.all[&hit.number]);
        let event = hit.event.map(|event| format!(" {}", describe_access(&event, &scope)));
        let values = breakpoint.log.iter().flatten().map(|(text, expression)| {
            match expression.evaluate(&scope, hit.event.map(|event| event.value)) {
                Ok(value) => format!(" {text}={value}"),
                Err(error) => format!(" {text}=({error:#})"),
            }
        });
        let details: String = event.into_iter().chain(values).collect();
        format!("Log {}: {} [{}]{details}", hit.number, scope.location(), scope.time())
    }

    fn describe_hit(&mut self, hit: &Hit) -> Result<String> {
        let breakpoint = &self.breakpoints.all[&hit.number];
        let (kind, what) = match breakpoint.trigger.clone() {
            Trigger::Address(_) => ("Breakpoint", breakpoint.text.clone()),
            Trigger::Access(filter) if filter.is_for_memory() => {
                ("Watchpoint", self.explain_access(hit, Some(&filter.region))?)
            }
            Trigger::Access(_) => ("Breakpoint", self.explain_access(hit, None)?),
        };
        let error = hit.error.as_ref().map(|error| format!(" (its condition failed: {error})"));
        Ok(format!("{kind} {}: {what}{}", hit.number, error.unwrap_or_default()))
    }

    /// Describes the access of `hit` and what made it. With a `region`, it gives the old and the new value.
    pub(super) fn explain_access(&mut self, hit: &Hit, region: Option<&MemoryRegion>) -> Result<String> {
        let (event, span) = (hit.event.as_ref().context("this breakpoint saw no access")?, hit.span);
        let is_interrupted = self.timeline.inspect(span[0], &mut ())?.interrupt_due();
        let before = self.scope_at(span[0], &mut ())?;
        let origin = match event.origin {
            Origin::Processor if is_interrupted => "a hardware interrupt".to_owned(),
            Origin::Processor => instruction(&before),
            Origin::Service(name, caller) => {
                format!("the service `{name}`, called from {}", before.code(caller))
            }
            Origin::Poke => "a poke from a script, a set-up write or an edit".to_owned(),
        };
        let old = region.and_then(|region| touched_value(region, event, &before));
        let after = self.scope_at(span[1], &mut ())?;
        let new = region.and_then(|region| touched_value(region, event, &after));
        let what = match (event.kind, [old, new]) {
            // No moment lies just before a poke, so the old value is not available.
            (AccessKind::Write, [_, Some((name, new))]) if event.origin == Origin::Poke => {
                format!("{name} set to {new}")
            }
            (AccessKind::Write, [Some((name, old)), Some((_, new))]) => {
                format!("{name} written, {old} -> {new},")
            }
            (AccessKind::Read, [_, Some((name, value))]) => format!("{name} read as {value}"),
            _ => describe_access(event, &after),
        };
        Ok(format!("{what} by {origin}"))
    }
}

/// The name and current value of the numeric field, or else of the byte, that `event` touched.
fn touched_value(region: &MemoryRegion, event: &AccessEvent, scope: &Scope) -> Option<(String, String)> {
    let is_number = |path: &String| matches!(scope.field_type(path), Ok(Type::Integer { .. } | Type::Bool));
    let leaf = || scope.name_bytes(&[event.address]).pop().flatten();
    if let Some(path) = region.path.clone().filter(is_number).or_else(|| leaf().filter(is_number)) {
        return Some((path.clone(), scope.value(&path).ok()?.to_string()));
    }
    // Reading video memory does not return what was written, so no value is shown for it.
    let byte = scope.machine.peek(event.address);
    (event.address < END_OF_RAM).then(|| (byte_name(event.address, scope), format!("0x{byte:02X}")))
}

fn byte_name(address: u32, scope: &Scope) -> String {
    let at = scope.address(address);
    scope
        .on_stack(address)
        .or_else(|| scope.symbols.data(address, scope.machine))
        .map_or(at.clone(), |name| format!("{at} {name}"))
}

fn describe_access(AccessEvent { kind, address, value, .. }: &AccessEvent, scope: &Scope) -> String {
    match kind {
        AccessKind::Read => format!("0x{value:02X} read from {}", byte_name(*address, scope)),
        AccessKind::Write => format!("0x{value:02X} written to {}", byte_name(*address, scope)),
        AccessKind::In => format!("0x{value:02X} read from port {address:X}"),
        AccessKind::Out => format!("0x{value:02X} written to port {address:X}"),
        AccessKind::Interrupt => format!("interrupt {address:02X} entered"),
    }
}

fn instruction(scope: &Scope) -> String {
    let text = Decoded::next(scope.machine).text(scope.symbols, scope.machine);
    format!("{}: {text}", scope.location())
}

impl Scope<'_> {
    /// An instruction's address, followed by its routine if that is known.
    pub fn code(&self, at: Far) -> String {
        self.symbols.code(at, self.machine)
    }

    /// The address of the next instruction, and the routine that it is in.
    pub fn location(&self) -> String {
        self.code(Far::code(&self.machine.registers()))
    }

    /// The game step and the clock, such as `after step 3, clock 1200`.
    pub fn time(&self) -> String {
        let step =
            self.boundary.map(|at| format!("{}step {}, ", if at.is_end { "after " } else { "" }, at.step));
        format!("{}clock {}", step.unwrap_or_default(), self.machine.clock())
    }
}
