//! Commands that search memory, for given contents or for bytes that have changed.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use dos::Machine;

use super::{DebugCommand, Invocation, command, motion};
use crate::debug::address::{MemoryRegion, hex};
use crate::debug::expression::{Expression, WIDTHS, fitted};
use crate::debug::symbols::END_OF_RAM;

const SHOWN: usize = 40;
const FIND: &str = "bytes 8B ?? 06 | text \"...\" | byte|word|dword EXPR | real A[..B]  [in REGION]";
const CHANGED: &str = "[up|down|not] [since MOMENT] [in REGION]";

pub const COMMANDS: &[DebugCommand] = &[
    command(&["find"], FIND, "Search for contents", |call| search(call, &call.arguments()?, None)),
    command(&["changed"], CHANGED, "Bytes that differ from the mark, or from then", |call| {
        search(call, format!("changed {}", call.text).trim_end(), None)
    }),
    command(&["mark"], "", "Remember memory as it is. So does each search", |call| {
        call.debugger.search.mark = Some(call.debugger.machine().clone());
        Ok(())
    }),
    command(&["narrow"], "changed ... | byte EXPR | ...", "Search only what the last search found", |call| {
        let found = call.debugger.search.found.clone().context("there has been no search to narrow")?;
        search(call, &call.arguments()?, Some(found))
    }),
];

#[derive(Default)]
pub struct MemorySearch {
    /// The machine at the last `mark` or search.
    mark: Option<Machine>,
    found: Option<Vec<u32>>,
}

enum SearchTest {
    /// `None` matches any byte.
    Pattern(Vec<Option<u8>>),
    /// A Turbo Pascal Real with one of these values.
    Real(RangeInclusive<f64>),
    Change(Box<Machine>, fn(Ordering) -> bool),
}

fn search(call: &mut Invocation, text: &str, among: Option<Vec<u32>>) -> Result<()> {
    let (text, region) = match text.rsplit_once(" in ").filter(|(_, region)| !region.contains('"')) {
        Some((text, region)) => (text, Some(MemoryRegion::parse(region, &call.debugger.scope())?)),
        None => (text, None),
    };
    let addresses = match (among, region) {
        (Some(among), region) => {
            among.into_iter().filter(|at| region.iter().all(|it| it.contains(*at))).collect()
        }
        (None, Some(region)) => region.addresses().collect(),
        (None, None) => (0..END_OF_RAM).collect(),
    };
    let (kind, rest) = text.split_once(' ').unwrap_or((text, ""));
    let test = match (kind, WIDTHS.iter().find(|(name, _)| *name == kind)) {
        ("changed", _) => change_test(rest, call)?,
        ("real", _) => real_test(rest)?,
        ("bytes", _) => {
            let byte =
                |word| if word == "??" { Ok(None) } else { hex(word, 0xFF).map(|byte| Some(byte as u8)) };
            SearchTest::Pattern(rest.split(' ').map(byte).collect::<Result<_>>()?)
        }
        ("text", _) if rest.starts_with('"') && rest.ends_with('"') => {
            let quoted = call.rest.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
            let text = quoted.map_or("", |(text, _)| text);
            ensure!(text.is_ascii() && !text.is_empty(), "the text must be one or more ASCII characters");
            SearchTest::Pattern(text.bytes().map(Some).collect())
        }
        (_, Some((_, size))) => {
            let scope = call.debugger.scope();
            let value =
                fitted(Expression::parse(rest, &scope)?.evaluate(&scope, None)?, 8 * u32::from(*size))?;
            SearchTest::Pattern(value.to_le_bytes().into_iter().take((*size).into()).map(Some).collect())
        }
        _ => return Err(call.misuse()),
    };
    report(call, addresses, &test)
}

fn real_test(text: &str) -> Result<SearchTest> {
    // A Real has eleven digits, and arithmetic spoils the last of them.
    const TOLERANCE: f64 = 1e-9;
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let (low, high) = number(low)
        .zip(number(high))
        .with_context(|| format!("`{text}` is not a number such as 2.5, or a range such as 2.4..2.6"))?;
    ensure!(low <= high, "`{text}` ends before it begins");
    Ok(SearchTest::Real(low - TOLERANCE * low.abs()..=high + TOLERANCE * high.abs()))
}

fn change_test(text: &str, call: &mut Invocation) -> Result<SearchTest> {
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
            call.debugger.scope_at(clock, call.ui)?.machine.clone()
        }
    };
    Ok(SearchTest::Change(Box::new(then), wanted))
}

fn report(call: &mut Invocation, mut addresses: Vec<u32>, test: &SearchTest) -> Result<()> {
    let scope = call.debugger.scope();
    let now = scope.machine;
    addresses.retain(|address| match test {
        SearchTest::Pattern(bytes) => {
            (*address..).zip(bytes).all(|(at, byte)| byte.is_none_or(|it| it == now.peek(at)))
        }
        SearchTest::Real(values) => values.contains(&scope.real(*address)),
        SearchTest::Change(then, wanted) => wanted(now.peek(*address).cmp(&then.peek(*address))),
    });
    let shown = &addresses[..addresses.len().min(SHOWN)];
    for (address, name) in shown.iter().zip(scope.name_bytes(shown)) {
        let byte = now.peek(*address);
        let value = match test {
            SearchTest::Change(then, _) => format!("{:02X} -> {byte:02X}", then.peek(*address)),
            SearchTest::Pattern(_) => format!("{byte:02X}"),
            SearchTest::Real(_) => scope.real(*address).to_string(),
        };
        let names: Vec<String> = name.into_iter().chain(scope.on_stack(*address)).collect();
        let line = format!("{:>10}  {value}  {}", scope.address(*address), names.join("  "));
        call.ui.print(line.trim_end())?;
    }
    let more = (addresses.len() > SHOWN).then(|| format!(", of which these are the first {SHOWN}"));
    call.ui.print(&format!("Found {}{}.", addresses.len(), more.unwrap_or_default()))?;
    call.debugger.search = MemorySearch { mark: Some(now.clone()), found: Some(addresses) };
    Ok(())
}
