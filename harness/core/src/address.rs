//! Addresses as profiles and scripts write them: relative to the load image or to registers.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use cpu::Registers;

use crate::register::Register;

const ADDRESS_MASK: u32 = 0xF_FFFF;
/// The segment of the BIOS. No program is large enough to reach it, so a [`Location`] in this segment is absolute,
/// and not relative to the load image.
const BIOS_SEGMENT: u16 = 0xF000;

/// The 20-bit address that a segment and an offset make.
pub fn linear(segment: u16, offset: u16) -> u32 {
    (u32::from(segment) * 16 + u32::from(offset)) & ADDRESS_MASK
}

/// A fixed address in a program. Its segment counts from the start of the load image, so it is the same wherever
/// DOS loads the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub segment: u16,
    pub offset: u16,
}

impl Location {
    /// The location of a linear address, with an offset below 16.
    pub fn of(linear: u32, load_segment: u16) -> Location {
        Location { segment: ((linear >> 4) as u16).wrapping_sub(load_segment), offset: linear as u16 & 0xF }
    }

    /// The 20-bit address, for a program that is loaded at `load_segment`.
    pub fn linear(self, load_segment: u16) -> u32 {
        let base = if self.segment == BIOS_SEGMENT { 0 } else { load_segment };
        linear(self.segment.wrapping_add(base), self.offset)
    }
}

/// A name for an address. It is in lower case.
pub type Symbol = (String, Location);

impl FromStr for Location {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts =
            text.split_once(':').and_then(|(segment, offset)| hex(segment).ok().zip(hex(offset).ok()));
        let (segment, offset) =
            parts.with_context(|| format!("`{text}` is not an address such as 283E:B074"))?;
        Ok(Location { segment, offset })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:04X}:{:04X}", self.segment, self.offset)
    }
}

fn hex(text: &str) -> Result<u16> {
    u16::from_str_radix(text.trim(), 16)
        .map_err(|_| anyhow!("`{text}` is not a hexadecimal number up to FFFF"))
}

/// The 16-bit register of this name. Only those can be part of an address or of a clock reading.
pub fn register(name: &str) -> Option<Register> {
    Register::named(name.trim()).filter(|register| register.bits() == u16::BITS)
}

/// A place in memory that may depend on registers.
#[derive(Clone, Copy, Debug)]
pub enum Address {
    Fixed(Location),
    Relative { segment: Register, base: Option<Register>, offset: u16 },
}

impl Address {
    /// Parses a symbol, `segment:offset` or `register:register`, with an optional hexadecimal displacement, as in
    /// `ss:bp-4e`. The text must be in lower case.
    pub fn parse(text: &str, symbols: &BTreeMap<String, Location>) -> Result<Self> {
        let (anchor, shift) = match text.find(['+', '-']).map(|at| text.split_at(at)) {
            Some((anchor, shift)) if shift.starts_with('-') => (anchor, hex(&shift[1..])?.wrapping_neg()),
            Some((anchor, shift)) => (anchor, hex(&shift[1..])?),
            None => (text, 0),
        };
        let anchor = anchor.trim();
        let location = match anchor.split_once(':') {
            None => *symbols.get(anchor).with_context(|| format!("there is no symbol `{anchor}`"))?,
            Some((segment, offset)) => match register(segment) {
                None => anchor.parse()?,
                Some(segment) => {
                    let base = register(offset);
                    let offset = if base.is_some() { 0 } else { hex(offset)? };
                    return Ok(Address::Relative { segment, base, offset: offset.wrapping_add(shift) });
                }
            },
        };
        Ok(Address::Fixed(Location { offset: location.offset.wrapping_add(shift), ..location }))
    }

    pub fn fixed(self) -> Result<Location> {
        match self {
            Address::Fixed(location) => Ok(location),
            Address::Relative { .. } => bail!("this address must not depend on registers"),
        }
    }

    pub fn linear(self, load_segment: u16, registers: &Registers) -> u32 {
        match self {
            Address::Fixed(location) => location.linear(load_segment),
            Address::Relative { segment, base, offset } => linear(
                segment.get(*registers),
                base.map_or(0, |base| base.get(*registers)).wrapping_add(offset),
            ),
        }
    }
}

/// `address` moved by `bytes`, wrapping at 1 MiB.
pub fn displaced(address: u32, bytes: i64) -> u32 {
    address.wrapping_add(bytes as u32) & ADDRESS_MASK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_finds_its_byte() {
        let symbols = BTreeMap::from([("grid".to_owned(), Location { segment: 2, offset: 0x10 })]);
        let registers = Registers { ss: 0x3000, bp: 0x100, ds: 0x50, ..Registers::default() };
        let find = |text| Address::parse(text, &symbols).map(|address| address.linear(0x1000, &registers));
        assert_eq!(find("0001:00ff").unwrap(), 0x1_010F);
        assert_eq!(find("f000:1162").unwrap(), 0xF_1162);
        assert_eq!(find("grid + 24").unwrap(), 0x1_0054);
        assert_eq!(find("ss:bp-4e").unwrap(), 0x3_00B2);
        assert_eq!(find("ds:0120").unwrap(), 0x620);
        assert_eq!(find("gird").unwrap_err().to_string(), "there is no symbol `gird`");
    }
}
