//! Commands about the program's routines and the names of things.

use anyhow::{Context, Result, ensure};
use dos::linear;

use super::{DebugCommand, Invocation, clocks, command, trial_call};
use crate::address::Location;
use crate::debug::CodeQuery;
use crate::debug::symbols::END_OF_RAM;

const LONGEST_NAME: usize = 64;
/// The paragraphs of the PSP, which lies before the load image and begins a .COM file's segment.
const PSP_PARAGRAPHS: u16 = 0x10;

pub const COMMANDS: &[DebugCommand] = &[
    command(&["functions"], "[TEXT]", "The routines found so far", |call| {
        analyse(call, CodeQuery::Functions)
    }),
    command(&["xref"], "REGION", "What calls, reads or writes there", |call| {
        call.arguments()?;
        analyse(call, CodeQuery::CrossReferences)
    }),
    command(&["coverage"], "[PLACE]", "How much of each routine has run, or of one", |call| {
        analyse(call, CodeQuery::Coverage)
    }),
    command(&["call"], "PLACE [ARGUMENT ...]", "Try a routine on a copy of the machine", trial_call::run),
    command(&["clocks"], "[N]", "Where the next instructions' clocks go", clocks::of_instructions),
    command(&["hotspots"], "SECONDS", "The same for the coming seconds, by routine", clocks::of_routines),
    command(&["name"], "PLACE NAME", "Name an address, for next time too", name),
    command(&["unname"], "NAME", "Forget a name that you gave", unname),
    command(&["symbols"], "[PREFIX]", "Names and addresses", symbols),
];

fn analyse(call: &mut Invocation, query: CodeQuery) -> Result<()> {
    let mut analyser = call.debugger.analyser.take().context("only `godmom debug` has this command")?;
    let lines = analyser.answer(query, &call.text, call.debugger, call.ui);
    call.debugger.analyser = Some(analyser);
    lines?.iter().try_for_each(|line| call.ui.print(line))
}

fn name(call: &mut Invocation) -> Result<()> {
    let [place, name] = call.text.split(' ').collect::<Vec<_>>()[..] else { return Err(call.misuse()) };
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    ensure!(
        is_word && name.len() <= LONGEST_NAME && !name.starts_with(|first: char| first.is_ascii_digit()),
        "a name is up to {LONGEST_NAME} letters, digits and underscores, and does not begin with a digit"
    );
    let scope = call.debugger.scope();
    let (at, load_segment) = (scope.locate(place)?, scope.symbols.load_segment);
    let program = linear(load_segment - PSP_PARAGRAPHS, 0)..END_OF_RAM;
    ensure!(program.contains(&at.linear()), "{} is outside the program", scope.symbols.address(at));
    let holder = scope
        .symbols
        .by_name
        .get(name)
        .copied()
        .or_else(|| scope.locate(name).ok().filter(|_| scope.has_field(name)));
    if let Some(other) = holder.filter(|other| other.linear() != at.linear()) {
        anyhow::bail!("`{name}` is the name of {} already", scope.symbols.address(other));
    }
    let message = format!("{} is `{name}`.", scope.symbols.address(at));
    let at = Location { segment: at.segment.wrapping_sub(load_segment), offset: at.offset };
    call.debugger.name_store.iter().try_for_each(|store| store.store(name, Some(at)))?;
    call.debugger.give_name(name, at);
    call.ui.print(&message)
}

fn unname(call: &mut Invocation) -> Result<()> {
    let name = call.arguments()?;
    ensure!(call.debugger.info.symbols.given.contains(&name), "`{name}` is not a name that `name` gave");
    call.debugger.name_store.iter().try_for_each(|store| store.store(&name, None))?;
    call.debugger.change_symbols(|table| table.remove(&name));
    Ok(())
}

fn symbols(call: &mut Invocation) -> Result<()> {
    let symbols = &call.debugger.info.symbols;
    let matches =
        |name: &str| [name, name.trim_start_matches('_')].iter().any(|it| it.starts_with(&call.text));
    let mut found = symbols.by_address.values().filter(|(name, _)| matches(name)).peekable();
    if found.peek().is_none() {
        return call.ui.print("There are none.");
    }
    found.try_for_each(|(name, at)| call.ui.print(&format!("{}  {name}", symbols.address(*at))))
}
