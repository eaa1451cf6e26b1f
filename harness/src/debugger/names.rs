//! Addresses as people read them: with segments relative to the load image, and with symbols.

use std::collections::BTreeMap;

use dos::{Machine, Registers, linear};
use godmom_core::profile::Profile;

/// Video memory and the ROMs do not move with the program, so segments from here on are written as they are.
pub(super) const FIRST_FIXED_SEGMENT: u16 = 0xA000;
pub(super) const END_OF_RAM: u32 = linear(FIRST_FIXED_SEGMENT, 0);
/// Past this many bytes, data is unlikely to belong to the symbol before it.
const LONGEST_DATA: u32 = 0x1000;

/// A segment, as a segment register would hold it, and an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Far {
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

    /// Further on in the same segment.
    pub fn plus(self, bytes: u16) -> Far {
        Far { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub fn word(self, machine: &Machine) -> u16 {
        u16::from_le_bytes([self, self.plus(1)].map(|at| machine.peek(at.linear())))
    }
}

pub(super) struct Names {
    pub load_segment: u16,
    symbols: BTreeMap<u32, (String, Far)>,
}

impl Names {
    pub fn new(profile: &Profile, load_segment: u16) -> Names {
        let symbols = profile.symbols.iter().map(|(name, at)| {
            let start = at.linear(load_segment);
            let segment = (start.wrapping_sub(at.offset.into()) >> 4) as u16;
            (start, (name.clone(), Far { segment, offset: at.offset }))
        });
        Names { load_segment, symbols: symbols.collect() }
    }

    /// The symbol at exactly this address.
    pub fn label(&self, address: u32) -> Option<&str> {
        self.symbols.get(&address).map(|(name, _)| name.as_str())
    }

    /// The address of the first symbol after `address`.
    pub fn next_label(&self, address: u32) -> Option<u32> {
        self.symbols.range(address + 1..).next().map(|(start, _)| *start)
    }

    /// Those that begin with `prefix`, in the order of their addresses.
    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = &(String, Far)> {
        self.symbols.values().filter(move |(name, _)| name.starts_with(prefix))
    }

    /// `at` as it would be typed.
    pub fn address(&self, at: Far) -> String {
        match at.segment.checked_sub(self.load_segment) {
            _ if at.segment >= FIRST_FIXED_SEGMENT => format!("{:04X}:{:04X}", at.segment, at.offset),
            Some(segment) => format!("{segment:04X}:{:04X}", at.offset),
            None => format!("@{:04X}:{:04X}", at.segment, at.offset),
        }
    }

    /// The last symbol before `at` in its segment, and the distance from it.
    pub fn routine(&self, at: Far) -> Option<String> {
        self.nearest(at.linear(), at.offset.into()).map(name_with_distance)
    }

    pub fn data(&self, address: u32) -> Option<String> {
        self.nearest(address, LONGEST_DATA).map(name_with_distance)
    }

    /// The address and routine of an instruction.
    pub fn code(&self, at: Far) -> String {
        [self.address(at)].into_iter().chain(self.routine(at)).collect::<Vec<_>>().join(" ")
    }

    /// A linear address in the segment of a symbol near it, or else in a round one.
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
        // What follows a symbol in ROM is another service's entry.
        let reach = if address < END_OF_RAM { reach } else { 0 };
        let (start, symbol) = self.symbols.range(address.saturating_sub(reach)..=address).next_back()?;
        Some((symbol, address - start))
    }
}

fn name_with_distance(((name, _), distance): (&(String, Far), u32)) -> String {
    if distance == 0 { name.clone() } else { format!("{name}+{distance:X}") }
}
