//! Searching memory, for contents or for change.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail, ensure};
use dos::Machine;

use super::{Call, Command, command, motion};
use crate::debugger::expression::{Expression, WIDTHS, fitted};
use crate::debugger::names::END_OF_RAM;
use crate::debugger::place::{Region, hex};

const SHOWN: usize = 40;
const FIND: &str = "bytes 8B ?? 06 | text \"...\" | byte|word|dword EXPR  [in REGION]";
const CHANGED: &str = "[up|down|not] [since MOMENT] [in REGION]";

pub(super) const COMMANDS: &[Command] = &[
    command(&["find"], FIND, "Search for contents", |call| search(call, &call.arguments()?, None)),
    command(&["changed"], CHANGED, "Bytes that differ from the mark, or from then", |call| {
        search(call, format!("changed {}", call.text).trim_end(), None)
    }),
    command(&["mark"], "", "Remember memory as it is. So does each search", |call| {
        call.no_arguments()?;
        call.debugger.search.mark = Some(call.debugger.timeline.machine().clone());
        Ok(())
    }),
    command(&["narrow"], "changed ... | byte EXPR | ...", "Search only what the last search found", |call| {
        let found = call.debugger.search.found.clone().context("there has been no search to narrow")?;
        search(call, &call.arguments()?, Some(found))
    }),
];

#[derive(Default)]
pub(in crate::debugger) struct Search {
    /// The machine at the last `mark` or search.
    mark: Option<Machine>,
    found: Option<Vec<u32>>,
}

enum Test {
    /// `None` matches any byte.
    Pattern(Vec<Option<u8>>),
    Change(Box<Machine>, fn(Ordering) -> bool),
}

fn search(call: &mut Call, text: &str, among: Option<Vec<u32>>) -> Result<()> {
    let (text, region) = match text.rsplit_once(" in ").filter(|(_, region)| !region.contains('"')) {
        Some((text, region)) => (text, Some(Region::parse(region, &call.debugger.scope())?)),
        None => (text, None),
    };
    let addresses = match (among, region) {
        (Some(among), Some(region)) => {
            region.addresses().filter(|at| among.binary_search(at).is_ok()).collect()
        }
        (Some(among), None) => among,
        (None, Some(region)) => region.addresses().collect(),
        (None, None) => (0..END_OF_RAM).collect(),
    };
    let (kind, rest) = text.split_once(' ').unwrap_or((text, ""));
    let test = match (kind, WIDTHS.iter().find(|(name, _)| *name == kind)) {
        ("changed", _) => change_test(rest, call)?,
        ("bytes", _) => {
            let byte =
                |word| if word == "??" { Ok(None) } else { hex(word, 0xFF).map(|byte| Some(byte as u8)) };
            Test::Pattern(rest.split(' ').map(byte).collect::<Result<_>>()?)
        }
        ("text", _) if rest.starts_with('"') && rest.ends_with('"') => {
            let quoted = call.rest.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
            let text = quoted.map_or("", |(text, _)| text);
            ensure!(text.is_ascii() && !text.is_empty(), "the text must be one or more ASCII characters");
            Test::Pattern(text.bytes().map(Some).collect())
        }
        (_, Some((_, size))) => {
            let scope = call.debugger.scope();
            let value =
                fitted(Expression::parse(rest, &scope)?.evaluate(&scope, None)?, 8 * u32::from(*size))?;
            Test::Pattern(value.to_le_bytes().into_iter().take((*size).into()).map(Some).collect())
        }
        _ => return Err(call.misuse()),
    };
    report(call, addresses, &test)
}

fn change_test(text: &str, call: &mut Call) -> Result<Test> {
    let (direction, moment) = text.split_once("since ").map_or((text, None), |(a, b)| (a, Some(b)));
    let wanted = match direction.trim() {
        "" => Ordering::is_ne,
        "up" => Ordering::is_gt,
        "down" => Ordering::is_lt,
        "not" => Ordering::is_eq,
        _ => return Err(call.misuse()),
    };
    let then = match (moment.filter(|moment| *moment != "mark"), &call.debugger.search.mark) {
        (None, Some(mark)) => mark.clone(),
        (None, None) => bail!("there is no mark: use `mark` first, or say `since step N`"),
        (Some(moment), _) => {
            let clock = motion::moment(moment, call)?;
            call.debugger.scope_at(clock, &mut || call.console.interrupted())?.machine.clone()
        }
    };
    Ok(Test::Change(Box::new(then), wanted))
}

fn report(call: &mut Call, mut addresses: Vec<u32>, test: &Test) -> Result<()> {
    let scope = call.debugger.scope();
    let now = scope.machine;
    addresses.retain(|address| match test {
        Test::Pattern(bytes) => {
            (*address..).zip(bytes).all(|(at, byte)| byte.is_none_or(|it| it == now.peek(at)))
        }
        Test::Change(then, wanted) => wanted(now.peek(*address).cmp(&then.peek(*address))),
    });
    let shown = &addresses[..addresses.len().min(SHOWN)];
    for (address, name) in shown.iter().zip(scope.name_bytes(shown)) {
        let old = match test {
            Test::Change(then, _) => format!("{:02X} -> ", then.peek(*address)),
            Test::Pattern(_) => String::new(),
        };
        let at = scope.address(*address);
        let line = format!("{at:>10}  {old}{:02X}  {}", now.peek(*address), name.unwrap_or_default());
        call.console.print(line.trim_end())?;
    }
    let more = (addresses.len() > SHOWN).then(|| format!(", of which these are the first {SHOWN}"));
    call.console.print(&format!("Found {}{}.", addresses.len(), more.unwrap_or_default()))?;
    call.debugger.search = Search { mark: Some(now.clone()), found: Some(addresses) };
    Ok(())
}
