//! Parses the PLACE and REGION arguments of commands. They accept the address forms of profiles and a few more.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use cpu::MEMORY_SIZE;

use super::scope::{Extent, Scope};
use super::symbols::{FIRST_FIXED_SEGMENT, Far};
use crate::address::register;
use crate::register::Register;

/// A parsed PLACE. Those that depend on registers or on a field are resolved each time they are used.
#[derive(Clone)]
pub enum AddressExpr {
    Fixed(Far),
    Relative { segment: Register, base: Option<Register>, offset: u16 },
    Field { path: String, shift: u16 },
}

impl AddressExpr {
    /// Parses lower-case text.
    pub fn parse(text: &str, scope: &Scope) -> Result<AddressExpr> {
        let (anchor, shift) = match text.find(['+', '-']).map(|at| text.split_at(at)) {
            Some((anchor, shift)) if shift.starts_with('-') => (anchor, hex16(&shift[1..])?.wrapping_neg()),
            Some((anchor, shift)) => (anchor, hex16(&shift[1..])?),
            None => (text, 0),
        };
        if let Some((segment, offset)) = anchor.split_once(':') {
            return AddressExpr::in_segment(segment, offset, shift, scope);
        }
        let at = if anchor.starts_with("0x") {
            scope.far(hex(anchor, MEMORY_SIZE as u32 - 1)?)
        } else if scope.has_field(anchor) {
            scope.field_type(anchor)?;
            return Ok(AddressExpr::Field { path: anchor.to_owned(), shift });
        } else if let Some(at) = scope.symbols.find(anchor) {
            at
        } else if anchor.starts_with(|first: char| first.is_ascii_digit()) {
            bail!("`{text}` is not an address such as 0C04:11B6, ds:si or 0xB8000");
        } else {
            bail!("there is no symbol or field `{anchor}`");
        };
        Ok(AddressExpr::Fixed(at.plus(shift)))
    }

    fn in_segment(segment: &str, offset: &str, shift: u16, scope: &Scope) -> Result<AddressExpr> {
        if let Some(segment) = register(segment) {
            let base = register(offset);
            let offset = if base.is_some() { 0 } else { hex16(offset)? };
            return Ok(AddressExpr::Relative { segment, base, offset: offset.wrapping_add(shift) });
        }
        let segment = match segment.strip_prefix('@') {
            Some(absolute) => hex16(absolute)?,
            None if hex16(segment)? >= FIRST_FIXED_SEGMENT => hex16(segment)?,
            None => hex16(segment)?.wrapping_add(scope.symbols.load_segment),
        };
        Ok(AddressExpr::Fixed(Far { segment, offset: hex16(offset)? }.plus(shift)))
    }

    pub fn far(&self, scope: &Scope) -> Result<Far> {
        let registers = scope.machine.registers();
        Ok(match self {
            AddressExpr::Fixed(at) => *at,
            AddressExpr::Relative { segment, base, offset } => {
                let start = base.map_or(0, |base| base.get(registers));
                Far { segment: segment.get(registers), offset: start }.plus(*offset)
            }
            AddressExpr::Field { path, shift } => scope.far(scope.field(path)?.1).plus(*shift),
        })
    }
}

/// A set of memory addresses, ports or interrupt vectors. As a REGION it is written as a field, an address with an
/// optional length, a range, or the video memory of a pixel.
#[derive(Clone)]
pub struct MemoryRegion {
    extent: Extent,
    /// The path of the field, if the region was given as one.
    pub path: Option<String>,
}

impl MemoryRegion {
    /// Parses lower-case text.
    pub fn parse(text: &str, scope: &Scope) -> Result<MemoryRegion> {
        let start = |text: &str| scope.locate(text).map(Far::linear);
        let words: Vec<&str> = text.split_whitespace().collect();
        let range = match words[..] {
            ["pixel", x, y] => {
                let bytes = scope.machine.pixel_source(number(x)?.try_into()?, number(y)?.try_into()?);
                let bytes = bytes.with_context(|| format!("the screen has no pixel ({x}, {y})"))?;
                bytes.start..=bytes.end - 1
            }
            [one] => match (one.split_once(".."), AddressExpr::parse(one, scope)) {
                (Some((first, last)), _) => start(first)?..=start(last)?,
                (None, Ok(AddressExpr::Field { path, shift: 0 })) => {
                    return Ok(MemoryRegion { extent: scope.extent(&path)?, path: Some(path) });
                }
                (None, _) => start(one)?..=start(one)?,
            },
            [place, length] => {
                let (first, length) = (start(place)?, number(length)?);
                let room = MEMORY_SIZE as u64 - u64::from(first);
                ensure!((1..=room).contains(&length), "the length must be from 1 to {room}");
                first..=first + (length - 1) as u32
            }
            _ => bail!("expected a field, PLACE [LENGTH], FIRST..LAST or `pixel X Y`"),
        };
        ensure!(!range.is_empty(), "`{text}` ends before it begins");
        Ok(MemoryRegion::of(range))
    }

    pub fn of(range: RangeInclusive<u32>) -> MemoryRegion {
        MemoryRegion { extent: vec![range], path: None }
    }

    pub fn contains(&self, address: u32) -> bool {
        self.extent.iter().any(|range| range.contains(&address))
    }

    pub fn addresses(&self) -> impl Iterator<Item = u32> {
        self.extent.iter().cloned().flatten()
    }
}

/// Parses an address, port, vector or byte. These are hexadecimal even without `0x`.
pub fn hex(text: &str, most: u32) -> Result<u32> {
    let digits = text.strip_prefix("0x").or(text.strip_suffix('h')).unwrap_or(text);
    let number = u32::from_str_radix(digits, 16).ok().filter(|number| *number <= most);
    number.with_context(|| format!("`{text}` is not a hexadecimal number up to {most:X}"))
}

fn hex16(text: &str) -> Result<u16> {
    hex(text, u16::MAX.into()).map(|number| number as u16)
}

/// Parses a number that is decimal unless it is written as 0x1F or 1Fh.
pub fn number(text: &str) -> Result<u64> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_suffix('h'));
    let number = hexadecimal.map_or(text.parse(), |digits| u64::from_str_radix(digits, 16)).ok();
    // The limit keeps sums of clocks from overflowing.
    let number = number.filter(|number| *number < 1 << 62);
    number.with_context(|| format!("`{text}` is not a number such as 31 or 0x1F"))
}
