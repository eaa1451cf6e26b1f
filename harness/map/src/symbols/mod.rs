//! Reads the names that a compiler or a linker has left: a MAP file, or Borland's debug information.

mod debug_info;
mod linker_map;

use std::collections::{BTreeMap, btree_map::Entry};

use anyhow::{Result, bail};
use dos::exe::Executable;
use godmom_core::address::{Location, Symbol};
use godmom_core::text;

/// The most symbols that a file may hold.
const MAX_SYMBOLS: usize = 1 << 16;
/// A longer name is cut.
const MAX_NAME: usize = 64;
/// A .COM file's linker counts addresses from the PSP, which lies this many paragraphs before the load image.
const PSP_PARAGRAPHS: u16 = 0x10;

/// The symbols for `program` in a MAP file, a TDS file, or an EXE with debug information.
pub fn read(file: &[u8], program: &Executable) -> Result<Vec<Symbol>> {
    let symbols = if file.starts_with(&debug_info::SIGNATURE) {
        debug_info::read(file)?
    } else if file.starts_with(b"MZ") {
        let symbols = embedded(&Executable::parse_as_is("", file)?)?;
        if symbols.is_empty() {
            bail!("this program has no debug information of Borland's");
        }
        return Ok(symbols);
    } else {
        linker_map::read(&text::decode(file))?
    };
    let shift = if program.trailing().is_none() { PSP_PARAGRAPHS } else { 0 };
    Ok(tidy(symbols, shift))
}

/// The symbols in the debug information that follows `program` in its own file, if there is any.
pub fn embedded(program: &Executable) -> Result<Vec<Symbol>> {
    let info = program.trailing().and_then(debug_info::find);
    Ok(tidy(info.map(debug_info::read).transpose()?.unwrap_or_default(), 0))
}

/// Makes each name a word that commands and profiles can hold, and that no other address has.
fn tidy(symbols: Vec<Symbol>, shift: u16) -> Vec<Symbol> {
    let (mut tidied, mut taken) = (Vec::new(), BTreeMap::new());
    for (name, Location { segment, offset }) in symbols {
        // A C++ name is followed by the types of its parameters.
        let letters = name.chars().take_while(|letter| *letter != '(').take(MAX_NAME);
        let word: String = letters
            .map(|it| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { '_' })
            .collect();
        let mut name = word.trim_end_matches('_').to_owned();
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            name.insert(0, '_');
        }
        let at = Location { segment: segment.wrapping_sub(shift), offset };
        if taken.get(&name).is_some_and(|other| *other != at) {
            name += &format!("_{segment:04x}_{offset:04x}");
        }
        if !name.is_empty()
            && let Entry::Vacant(entry) = taken.entry(name.clone())
        {
            entry.insert(at);
            tidied.push((name, at));
        }
    }
    tidied
}

#[cfg(test)]
mod tests;
