//! Places in memory as the user types them. The forms are those of profiles, and a few more.

use anyhow::{Context, Result, bail, ensure};
use cpu::MEMORY_SIZE;
use godmom_core::address::Address;
use godmom_core::register::Register;

use super::names::{FIRST_FIXED_SEGMENT, Far};
use super::scope::{Extent, Scope};

#[derive(Clone)]
pub(super) enum Place {
    Fixed(Far),
    Relative { segment: Register, base: Option<Register>, offset: u16 },
    Field { path: String, shift: u16 },
}

impl Place {
    /// Parses lower-case text.
    pub fn parse(text: &str, scope: &Scope) -> Result<Place> {
        let (anchor, shift) = match text.find(['+', '-']).map(|at| text.split_at(at)) {
            Some((anchor, shift)) if shift.starts_with('-') => (anchor, hex16(&shift[1..])?.wrapping_neg()),
            Some((anchor, shift)) => (anchor, hex16(&shift[1..])?),
            None => (text, 0),
        };
        if let Some((segment, offset)) = anchor.split_once(':') {
            return Place::in_segment(segment, offset, shift, scope);
        }
        let at = if anchor.starts_with("0x") {
            scope.far(hex(anchor, MEMORY_SIZE as u32 - 1)?)
        } else if scope.has_field(anchor) {
            scope.field_type(anchor)?;
            return Ok(Place::Field { path: anchor.to_owned(), shift });
        } else if scope.profile.symbols.contains_key(anchor) {
            let location = Address::parse(anchor, &scope.profile.symbols)?.fixed()?;
            scope.names.far(location.linear(scope.names.load_segment))
        } else if anchor.starts_with(|first: char| first.is_ascii_digit()) {
            bail!("`{text}` is not an address such as 0C04:11B6, ds:si or 0xB8000");
        } else {
            bail!("there is no symbol or field `{anchor}`");
        };
        Ok(Place::Fixed(at.plus(shift)))
    }

    fn in_segment(segment: &str, offset: &str, shift: u16, scope: &Scope) -> Result<Place> {
        let word = |name| Register::named(name).filter(|register| register.bits() == u16::BITS);
        if let Some(segment) = word(segment) {
            let base = word(offset);
            let offset = if base.is_some() { 0 } else { hex16(offset)? };
            return Ok(Place::Relative { segment, base, offset: offset.wrapping_add(shift) });
        }
        let segment = match segment.strip_prefix('@') {
            Some(absolute) => hex16(absolute)?,
            None if hex16(segment)? >= FIRST_FIXED_SEGMENT => hex16(segment)?,
            None => hex16(segment)?.wrapping_add(scope.names.load_segment),
        };
        Ok(Place::Fixed(Far { segment, offset: hex16(offset)? }.plus(shift)))
    }

    pub fn far(&self, scope: &Scope) -> Result<Far> {
        let registers = scope.machine.registers();
        Ok(match self {
            Place::Fixed(at) => *at,
            Place::Relative { segment, base, offset } => {
                let start = base.map_or(0, |base| base.get(registers));
                Far { segment: segment.get(registers), offset: start }.plus(*offset)
            }
            Place::Field { path, shift } => scope.far(scope.field(path)?.1).plus(*shift),
        })
    }
}

/// Some bytes: a field, a place with a length or without, a range, or what is behind a pixel.
#[derive(Clone)]
pub(super) struct Region {
    pub text: String,
    pub extent: Extent,
    /// The field, if it is one.
    pub path: Option<String>,
}

impl Region {
    /// Parses lower-case text.
    pub fn parse(text: &str, scope: &Scope) -> Result<Region> {
        let start = |text: &str| Ok::<_, anyhow::Error>(Place::parse(text, scope)?.far(scope)?.linear());
        let words: Vec<&str> = text.split_whitespace().collect();
        let range = match words[..] {
            ["pixel", x, y] => {
                let bytes = scope.machine.pixel_source(number(x)?.try_into()?, number(y)?.try_into()?);
                let bytes = bytes.with_context(|| format!("the screen has no pixel ({x}, {y})"))?;
                bytes.start..=bytes.end - 1
            }
            [one] => match (one.split_once(".."), Place::parse(one, scope)) {
                (Some((first, last)), _) => start(first)?..=start(last)?,
                (None, Ok(Place::Field { path, shift: 0 })) => {
                    return Ok(Region { text: path.clone(), extent: scope.extent(&path)?, path: Some(path) });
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
        Ok(Region { text: words.join(" "), extent: vec![range], path: None })
    }

    pub fn addresses(&self) -> impl Iterator<Item = u32> {
        self.extent.iter().cloned().flatten()
    }
}

/// A number where hexadecimal is the custom: in an address, a port, a vector or a byte.
pub(super) fn hex(text: &str, most: u32) -> Result<u32> {
    let digits = text.strip_prefix("0x").or(text.strip_suffix('h')).unwrap_or(text);
    let number = u32::from_str_radix(digits, 16).ok().filter(|number| *number <= most);
    number.with_context(|| format!("`{text}` is not a hexadecimal number up to {most:X}"))
}

fn hex16(text: &str) -> Result<u16> {
    hex(text, u16::MAX.into()).map(|number| number as u16)
}

/// Any other number: decimal, unless it is written as 0x1F or 1Fh.
pub(super) fn number(text: &str) -> Result<u64> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_suffix('h'));
    let number = hexadecimal.map_or(text.parse(), |digits| u64::from_str_radix(digits, 16)).ok();
    // Sums of clocks must not overflow.
    let number = number.filter(|number| *number < 1 << 62);
    number.with_context(|| format!("`{text}` is not a number such as 31 or 0x1F"))
}
