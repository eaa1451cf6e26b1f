//! The MAP files of Turbo Pascal, TLINK and Microsoft's LINK. A table under the heading `Address  Publics by Value`, or
//! `by Name`, has a line for each symbol: its address relative to the load image, perhaps a mark, and its name.

use anyhow::{Context, Result, ensure};
use godmom_core::address::{Location, Symbol};

use super::MAX_SYMBOLS;

/// The marks of symbols that have no address in the program: constants, imports and unresolved names.
const NO_ADDRESS: [&str; 3] = ["Abs", "Imp", "Unr"];
/// The marks of symbols that are unused, resident or in an overlay.
const OTHER_MARKS: [&str; 3] = ["idle", "Res", "Ovl"];
/// How the parts that may follow a table begin.
const OTHER_PARTS: [&str; 5] = ["Line numbers", "Program entry", "Warning", "Error", "Bound resource"];
/// DOS's editors end a file with this.
const END_OF_FILE: char = '\x1A';

pub fn read(text: &str) -> Result<Vec<Symbol>> {
    let (mut symbols, mut is_in_table, mut has_table) = (Vec::new(), false, false);
    let text = text.split(END_OF_FILE).next().unwrap_or_default();
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1_usize..) {
        if line.starts_with("Address") && line.contains("Publics by") {
            (is_in_table, has_table) = (true, true);
        } else if OTHER_PARTS.iter().any(|start| line.starts_with(start)) {
            is_in_table = false;
        } else if is_in_table && !line.is_empty() {
            symbols.extend(symbol(line).with_context(|| format!("line {number}"))?);
            // Each symbol is in both tables.
            ensure!(symbols.len() <= 2 * MAX_SYMBOLS, "there are more than {MAX_SYMBOLS} symbols");
        }
    }
    ensure!(
        has_table,
        "this is neither Borland's debug information nor a MAP file with a table of publics. \
         Turbo Pascal writes one with /GP, and TLINK with /m"
    );
    ensure!(!symbols.is_empty(), "its table of publics is empty");
    Ok(symbols)
}

fn symbol(line: &str) -> Result<Option<Symbol>> {
    let mut words = line.split_whitespace().peekable();
    let at = words.next().and_then(|word| word.parse::<Location>().ok());
    let at = at.context("a public must begin with an address such as 0271:0194")?;
    let mark = words.next_if(|word| NO_ADDRESS.contains(word) || OTHER_MARKS.contains(word));
    // With nothing after it, what looked like a mark is the name.
    let (mark, name) = match words.next() {
        Some(name) => (mark, name),
        None => (None, mark.context("the address has no name after it")?),
    };
    Ok(mark.is_none_or(|mark| !NO_ADDRESS.contains(&mark)).then(|| (name.to_owned(), at)))
}
