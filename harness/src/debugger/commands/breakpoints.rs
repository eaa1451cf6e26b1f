//! Commands for breakpoints, watchpoints and logs.

use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueEnum;

use super::{Call, Command, command};
use crate::debugger::expression::Expression;
use crate::debugger::log::{Log, Topic};
use crate::debugger::place::{Place, Region, hex, number};
use crate::debugger::scope::Scope;
use crate::debugger::timeline::{Filter, Kind};
use crate::debugger::traps::{Trap, Trigger};

const BREAK: &str = "PLACE | int N | port N | in N | out N  [if EXPR] [log [EXPR, ...]]";
const WATCH: &str = "REGION [if EXPR] [log [EXPR, ...]]";
const LOG: &str = "instructions,bus,services [steps A..B] [in REGION] [to FILE] | off";

pub(super) const COMMANDS: &[Command] = &[
    command(&["break", "b"], BREAK, "Stop there, or with `log` print and go on", |call| {
        add(call, breakpoint)
    }),
    command(&["watch"], WATCH, "Stop after a write", |call| watch(call, &[Kind::Write])),
    command(&["rwatch"], WATCH, "Stop after a read", |call| watch(call, &[Kind::Read])),
    command(&["awatch"], WATCH, "Stop after either", |call| watch(call, &[Kind::Read, Kind::Write])),
    command(&["breakpoints"], "", "List them", list),
    command(&["delete"], "N ... | all", "Remove them", delete),
    command(&["disable"], "N ... | all", "Turn them off", |call| switch(call, false)),
    command(&["enable"], "N ... | all", "Turn them on again", |call| switch(call, true)),
    command(&["log"], LOG, "Log any of the three while running forwards", log),
];

/// The text before `keyword`, and the text after it.
fn split_at_word<'a>(text: &'a str, keyword: &str) -> (&'a str, Option<&'a str>) {
    let at_end = || Some((text.strip_suffix(&format!(" {keyword}"))?, ""));
    text.split_once(&format!(" {keyword} ")).or_else(at_end).map_or((text, None), |(a, b)| (a, Some(b)))
}

fn add(call: &mut Call, trigger: impl Fn(&str, &Scope) -> Result<Trigger>) -> Result<()> {
    let (text, scope) = (call.arguments()?, call.debugger.scope());
    let (head, log) = split_at_word(&text, "log");
    let (runner, condition) = split_at_word(head, "if");
    let mut trap = Trap::new(format!("{} {text}", call.command.names[0]), trigger(runner, &scope)?);
    trap.condition = condition.map(|text| Expression::parse(text, &scope)).transpose()?;
    let item = |text: &str| Ok((text.replace(' ', ""), Expression::parse(text, &scope)?));
    trap.log = log.map(|log| log.split_terminator(',').map(item).collect::<Result<_>>()).transpose()?;
    let number = call.debugger.traps.add(trap);
    call.console.print(&describe(number, &call.debugger.traps.all[&number], &call.debugger.scope()))
}

fn watch(call: &mut Call, kinds: &'static [Kind]) -> Result<()> {
    add(call, |text, scope| Ok(Trigger::Memory(kinds, Region::parse(text, scope)?)))
}

fn breakpoint(text: &str, scope: &Scope) -> Result<Trigger> {
    let (kinds, numbers, most): (&[Kind], _, u16) = match text.split_once(' ') {
        None => return Ok(Trigger::Address(Place::parse(text, scope)?.far(scope)?.linear())),
        Some(("int", vectors)) => (&[Kind::Interrupt], vectors, u8::MAX.into()),
        Some(("port", ports)) => (&[Kind::In, Kind::Out], ports, u16::MAX),
        Some(("in", ports)) => (&[Kind::In], ports, u16::MAX),
        Some(("out", ports)) => (&[Kind::Out], ports, u16::MAX),
        Some(_) => bail!("`{text}` is not a place, `int N`, `port N`, `in N` or `out N`"),
    };
    let (first, last) = numbers.split_once("..").unwrap_or((numbers, numbers));
    let range = hex(first, most.into())?..=hex(last, most.into())?;
    ensure!(!range.is_empty(), "`{numbers}` ends before it begins");
    Ok(Trigger::Events(kinds.iter().map(|kind| Filter { kind: *kind, range: range.clone() }).collect()))
}

fn describe(number: u64, trap: &Trap, scope: &Scope) -> String {
    let place = match &trap.trigger {
        Trigger::Address(at) => format!("  (at {})", scope.address(*at)),
        Trigger::Memory(_, region) => match (region.addresses().next(), region.addresses().count()) {
            (Some(at), 1) => format!("  (1 byte at {})", scope.address(at)),
            (at, count) => format!("  ({count} bytes from {})", scope.address(at.unwrap_or(0))),
        },
        Trigger::Events(_) => String::new(),
    };
    format!("{number}: {}{place}{}", trap.text, if trap.enabled { "" } else { ", disabled" })
}

fn list(call: &mut Call) -> Result<()> {
    call.no_arguments()?;
    let (traps, scope) = (&call.debugger.traps.all, call.debugger.scope());
    if traps.is_empty() {
        return call.console.print("There are no breakpoints or watchpoints.");
    }
    traps.iter().try_for_each(|(number, trap)| call.console.print(&describe(*number, trap, &scope)))
}

/// The numbers given, if all of them exist.
fn chosen(call: &mut Call) -> Result<Vec<u64>> {
    let (text, traps) = (call.arguments()?, &mut call.debugger.traps);
    if text == "all" {
        return Ok(traps.all.keys().copied().collect());
    }
    text.split(' ')
        .map(|word| number(word).and_then(|number| traps.get_mut(number).map(|_| number)))
        .collect()
}

fn delete(call: &mut Call) -> Result<()> {
    for number in chosen(call)? {
        call.debugger.traps.all.remove(&number);
    }
    Ok(())
}

fn switch(call: &mut Call, enabled: bool) -> Result<()> {
    for number in chosen(call)? {
        call.debugger.traps.get_mut(number)?.enabled = enabled;
    }
    Ok(())
}

fn log(call: &mut Call) -> Result<()> {
    if call.arguments()? == "off" {
        call.debugger.logs.open.clear();
        return Ok(());
    }
    let (text, file) = call.destination();
    let (head, addresses) = split_at_word(&text, "in");
    let (topics, steps) = split_at_word(head, "steps");
    let topic = |word: &str| {
        Topic::from_str(word.trim(), false)
            .map_err(|_| anyhow!("`{word}` is not instructions, bus or services"))
    };
    let topics = topics.split(',').map(topic).collect::<Result<_>>()?;
    let log = Log::new(topics, steps, addresses, file.as_deref(), &call.debugger.scope())?;
    call.debugger.logs.open.push(log);
    Ok(())
}
