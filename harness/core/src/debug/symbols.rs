//! The symbol table, and the formatting of addresses. Segments are shown relative to the load image, as in
//! profiles.

use std::collections::BTreeMap;

use dos::{Machine, Registers, linear};

use crate::profile::Profile;

/// Video memory and the ROMs do not move with the program, so segments from this one up are shown as absolute.
pub const FIRST_FIXED_SEGMENT: u16 = 0xA000;
pub const END_OF_RAM: u32 = linear(FIRST_FIXED_SEGMENT, 0);
/// An address further than this from the preceding symbol is not named after it.
const LONGEST_DATA: u32 = 0x1000;

/// A far address: an absolute segment and an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Far {
    pub segment: u16,
    pub offset: u16,
}

impl Far {
    pub fn code(registers: &Registers) -> Far {
        Far { segment: registers.cs, offset: registers.ip }
    }

    pub fn linear(self) -> u32 {
        linear(self.segment, self.offset)
    }

    /// The address `bytes` later, wrapping within the segment.
    pub fn plus(self, bytes: u16) -> Far {
        Far { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub fn word(self, machine: &Machine) -> u16 {
        u16::from_le_bytes([self, self.plus(1)].map(|at| machine.peek(at.linear())))
    }
}

pub struct SymbolTable {
    pub load_segment: u16,
    pub by_address: BTreeMap<u32, (String, Far)>,
}

impl SymbolTable {
    pub fn new(profile: &Profile, load_segment: u16) -> SymbolTable {
        let by_address = profile.symbols.iter().map(|(name, at)| {
            let start = at.linear(load_segment);
            let segment = (start.wrapping_sub(at.offset.into()) >> 4) as u16;
            (start, (name.clone(), Far { segment, offset: at.offset }))
        });
        SymbolTable { load_segment, by_address: by_address.collect() }
    }

    /// The symbol at exactly this address.
    pub fn label(&self, address: u32) -> Option<&str> {
        self.by_address.get(&address).map(|(name, _)| name.as_str())
    }

    /// The address of the first symbol after `address`.
    pub fn next_label(&self, address: u32) -> Option<u32> {
        self.by_address.range(address + 1..).next().map(|(start, _)| *start)
    }

    /// Formats `at` in the form that commands accept.
    pub fn address(&self, at: Far) -> String {
        match at.segment.checked_sub(self.load_segment) {
            _ if at.segment >= FIRST_FIXED_SEGMENT => format!("{:04X}:{:04X}", at.segment, at.offset),
            Some(segment) => format!("{segment:04X}:{:04X}", at.offset),
            None => format!("@{:04X}:{:04X}", at.segment, at.offset),
        }
    }

    /// Names `at` after the nearest preceding symbol in its segment, such as `main+1F`.
    pub fn routine(&self, at: Far) -> Option<String> {
        self.nearest(at.linear(), at.offset.into()).map(name_with_distance)
    }

    pub fn data(&self, address: u32) -> Option<String> {
        self.nearest(address, LONGEST_DATA).map(name_with_distance)
    }

    /// Formats an instruction's address, followed by its routine if that is known.
    pub fn code(&self, at: Far) -> String {
        [self.address(at)].into_iter().chain(self.routine(at)).collect::<Vec<_>>().join(" ")
    }

    /// Splits a linear address into segment and offset. It uses the segment of a nearby symbol, or else a multiple
    /// of 64 KB from the start of the program or of memory.
    pub fn far(&self, address: u32) -> Far {
        if let Some(((_, at), distance)) = self.nearest(address, LONGEST_DATA)
            && at.plus(distance as u16).linear() == address
        {
            return at.plus(distance as u16);
        }
        let in_program = (linear(self.load_segment, 0)..END_OF_RAM).contains(&address);
        let base = if in_program { self.load_segment } else { 0 };
        let distance = address - linear(base, 0);
        Far { segment: base + (distance >> 16 << 12) as u16, offset: distance as u16 }
    }

    fn nearest(&self, address: u32, reach: u32) -> Option<(&(String, Far), u32)> {
        // Symbols in ROM are the entry points of services, so they name only their exact address.
        let reach = if address < END_OF_RAM { reach } else { 0 };
        let (start, symbol) = self.by_address.range(address.saturating_sub(reach)..=address).next_back()?;
        Some((symbol, address - start))
    }
}

fn name_with_distance(((name, _), distance): (&(String, Far), u32)) -> String {
    if distance == 0 { name.clone() } else { format!("{name}+{distance:X}") }
}
