//! The debug information that Borland's compilers append to a program for Turbo Debugger, and that TDSTRIP moves to a TDS
//! file. It is a header, the table of symbols, other tables, and last a pool of names, each ended by a zero. The source
//! is the Borland Open Architecture Handbook, "Symbol table format".

use anyhow::{Context, Result, ensure};
use godmom_core::address::{Location, Symbol};

pub const SIGNATURE: [u8; 2] = [0xFB, 0x52];
/// From version 4 on, which came with Borland C++ 4, the counts and the records are wider.
const LAST_VERSION: u8 = 3;
const HEADER_BYTES: usize = 48;
/// Where the header has the size of the pool, the number of symbols, and the size of an extension that follows it.
const POOL_SIZE: usize = 4;
const SYMBOL_COUNT: usize = 14;
const EXTENSION_SIZE: usize = 46;
/// A symbol is a word each for its name's number, its type, its offset and its segment, and a byte with its class.
const SYMBOL_BYTES: usize = 9;
const CLASS: u8 = 0b111;
/// The class of routines and of variables with a fixed address.
const STATIC: u8 = 0;

/// The debug information among the bytes that follow a load image. Overlays come before it.
pub fn find(trailing: &[u8]) -> Option<&[u8]> {
    let rest = match trailing.strip_prefix(b"FBOV") {
        // The size in the overlays' header leaves out that header's 16 bytes.
        Some(overlays) => overlays.get(12..)?.get(u32::from_le_bytes(*overlays.first_chunk()?) as usize..)?,
        None => trailing,
    };
    rest.starts_with(&SIGNATURE).then_some(rest)
}

pub fn read(info: &[u8]) -> Result<Vec<Symbol>> {
    const CUT_OFF: &str = "the debug information is cut off";
    let word = |bytes: &[u8], at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    let (header, rest) = info.split_first_chunk::<HEADER_BYTES>().context(CUT_OFF)?;
    let version = header[3];
    ensure!(
        version <= LAST_VERSION,
        "the debug information is of version {version}, and godmom reads up to {LAST_VERSION}; give a MAP file"
    );
    let pool_size = usize::from(word(header, POOL_SIZE)) | usize::from(word(header, POOL_SIZE + 2)) << 16;
    let (tables, pool) = rest.split_at(rest.len().checked_sub(pool_size).context(CUT_OFF)?);
    let table = tables.get(usize::from(word(header, EXTENSION_SIZE))..);
    let table = table.and_then(|table| table.get(..usize::from(word(header, SYMBOL_COUNT)) * SYMBOL_BYTES));
    // The pool is found from the end, so a missing or an added byte there would give every symbol another's name.
    let (names, count): (Vec<&[u8]>, _) =
        (pool.split(|byte| *byte == 0).collect(), word(header, POOL_SIZE + 4));
    ensure!(
        pool.last() == Some(&0) && names.len() == usize::from(count) + 1,
        "the debug information is cut off or damaged: it does not end with its {count} names"
    );
    let statics = table.context(CUT_OFF)?.chunks(SYMBOL_BYTES).filter(|record| record[8] & CLASS == STATIC);
    let symbol = |record: &[u8]| {
        // Names are numbered from 1, and 0 means none.
        let name =
            usize::from(word(record, 0)).checked_sub(1).map_or(Some(&[][..]), |it| names.get(it).copied());
        let name =
            name.context("the debug information is damaged: a symbol's name is not among its names")?;
        let name = String::from_utf8_lossy(&name[..name.len().min(super::MAX_NAME)]).into_owned();
        Ok((name, Location { segment: word(record, 6), offset: word(record, 4) }))
    };
    statics.map(symbol).collect()
}
