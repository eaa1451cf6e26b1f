//! Commands for breakpoints, watchpoints and logs.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::{DebugCommand, Invocation, command};
use crate::debug::address::{MemoryRegion, hex, number};
use crate::debug::breakpoints::{Breakpoint, Trigger};
use crate::debug::expression::Expression;
use crate::debug::log::{Log, Topic};
use crate::debug::scope::Scope;
use crate::debug::timeline::{AccessFilter, AccessKind};

const BREAK: &str = "PLACE | int N | port N | in N | out N  [if EXPR] [log [EXPR, ...]]";
const WATCH: &str = "REGION [if EXPR] [log [EXPR, ...]]";
const LOG: &str = "instructions,bus,services [steps A..B] [in REGION] [to FILE] | off";

pub const COMMANDS: &[DebugCommand] = &[
    command(&["break", "b"], BREAK, "Stop there, or with `log` print and go on", |call| {
        add(call, breakpoint)
    }),
    command(&["watch"], WATCH, "Stop after a write", |call| watch(call, &[AccessKind::Write])),
    command(&["rwatch"], WATCH, "Stop after a read", |call| watch(call, &[AccessKind::Read])),
    command(&["awatch"], WATCH, "Stop after either", |call| {
        watch(call, &[AccessKind::Read, AccessKind::Write])
    }),
    command(&["breakpoints"], "", "List them", list),
    command(&["delete"], "N ... | all", "Remove them", |call| {
        change_each(call, |all, number| _ = all.remove(&number))
    }),
    command(&["disable"], "N ... | all", "Turn them off", |call| switch(call, false)),
    command(&["enable"], "N ... | all", "Turn them on again", |call| switch(call, true)),
    command(&["log"], LOG, "Log any of the three while running forwards", log),
];

/// Splits `text` at the word `keyword`. The second part is `None` if the word does not occur.
fn split_at_word<'a>(text: &'a str, keyword: &str) -> (&'a str, Option<&'a str>) {
    let at_end = || Some((text.strip_suffix(&format!(" {keyword}"))?, ""));
    text.split_once(&format!(" {keyword} ")).or_else(at_end).map_or((text, None), |(a, b)| (a, Some(b)))
}

fn add(call: &mut Invocation, trigger: impl Fn(&str, &Scope) -> Result<Trigger>) -> Result<()> {
    let (text, scope) = (call.arguments()?, call.debugger.scope());
    let (head, log) = split_at_word(&text, "log");
    let (target, condition) = split_at_word(head, "if");
    let mut breakpoint =
        Breakpoint::new(format!("{} {text}", call.command.names[0]), trigger(target, &scope)?);
    breakpoint.condition = condition.map(|text| Expression::parse(text, &scope)).transpose()?;
    let item = |text: &str| Ok((text.replace(' ', ""), Expression::parse(text, &scope)?));
    breakpoint.log = log.map(|log| log.split_terminator(',').map(item).collect::<Result<_>>()).transpose()?;
    let number = call.debugger.breakpoints.add(breakpoint);
    call.ui.print(&describe(number, &call.debugger.breakpoints.all[&number], &call.debugger.scope()))
}

fn watch(call: &mut Invocation, kinds: &'static [AccessKind]) -> Result<()> {
    add(call, |text, scope| {
        Ok(Trigger::Access(AccessFilter { kinds, region: MemoryRegion::parse(text, scope)? }))
    })
}

fn breakpoint(text: &str, scope: &Scope) -> Result<Trigger> {
    let (kinds, numbers, most): (&'static [AccessKind], _, u16) = match text.split_once(' ') {
        None => return Ok(Trigger::Address(scope.locate(text)?.linear())),
        Some(("int", vectors)) => (&[AccessKind::Interrupt], vectors, u8::MAX.into()),
        Some(("port", ports)) => (&[AccessKind::In, AccessKind::Out], ports, u16::MAX),
        Some(("in", ports)) => (&[AccessKind::In], ports, u16::MAX),
        Some(("out", ports)) => (&[AccessKind::Out], ports, u16::MAX),
        Some(_) => bail!("`{text}` is not a place, `int N`, `port N`, `in N` or `out N`"),
    };
    let (first, last) = numbers.split_once("..").unwrap_or((numbers, numbers));
    let range = hex(first, most.into())?..=hex(last, most.into())?;
    ensure!(!range.is_empty(), "`{numbers}` ends before it begins");
    Ok(Trigger::Access(AccessFilter { kinds, region: MemoryRegion::of(range) }))
}

fn describe(number: u64, breakpoint: &Breakpoint, scope: &Scope) -> String {
    let place = match &breakpoint.trigger {
        Trigger::Address(at) => format!("  (at {})", scope.address(*at)),
        Trigger::Access(filter) if !filter.is_for_memory() => String::new(),
        Trigger::Access(AccessFilter { region, .. }) => {
            let place =
                |at| [scope.address(at)].into_iter().chain(scope.on_stack(at)).collect::<Vec<_>>().join(" ");
            match (region.addresses().next(), region.addresses().count()) {
                (Some(at), 1) => format!("  (1 byte at {})", place(at)),
                (at, count) => format!("  ({count} bytes from {})", place(at.unwrap_or(0))),
            }
        }
    };
    format!("{number}: {}{place}{}", breakpoint.text, if breakpoint.enabled { "" } else { ", disabled" })
}

fn list(call: &mut Invocation) -> Result<()> {
    let (breakpoints, scope) = (&call.debugger.breakpoints.all, call.debugger.scope());
    if breakpoints.is_empty() {
        return call.ui.print("There are no breakpoints or watchpoints.");
    }
    breakpoints
        .iter()
        .try_for_each(|(number, breakpoint)| call.ui.print(&describe(*number, breakpoint, &scope)))
}

/// Applies `change` to the breakpoints whose numbers are given, or to none if a number is unknown.
fn change_each(call: &mut Invocation, change: impl Fn(&mut BTreeMap<u64, Breakpoint>, u64)) -> Result<()> {
    let (text, all) = (call.arguments()?, &mut call.debugger.breakpoints.all);
    let known = |word| {
        let number = number(word)?;
        ensure!(all.contains_key(&number), "there is no breakpoint or watchpoint {number}");
        Ok(number)
    };
    let numbers: Result<Vec<u64>> =
        if text == "all" { Ok(all.keys().copied().collect()) } else { text.split(' ').map(known).collect() };
    numbers?.into_iter().for_each(|number| change(all, number));
    Ok(())
}

fn switch(call: &mut Invocation, enabled: bool) -> Result<()> {
    change_each(call, |all, number| {
        _ = all.entry(number).and_modify(|breakpoint| breakpoint.enabled = enabled)
    })
}

fn log(call: &mut Invocation) -> Result<()> {
    if call.arguments()? == "off" {
        call.debugger.logs.open.clear();
        return Ok(());
    }
    let (text, file) = call.destination();
    let (head, addresses) = split_at_word(&text, "in");
    let (topics, steps) = split_at_word(head, "steps");
    let topics = topics.split(',').map(Topic::named).collect::<Result<_>>()?;
    let mut log = Log::new(topics, steps, addresses, &call.debugger.scope())?;
    log.file = file.map(|name| call.debugger.storage.create_log(&name)).transpose()?;
    call.debugger.logs.open.push(log);
    Ok(())
}
