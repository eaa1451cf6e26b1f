//! The symbol table, and the formatting of addresses. Segments are shown relative to the load image, as in
//! profiles.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use dos::{Machine, Registers, linear};

use super::extent::{RoutineExtent, has_prologue};
use crate::address::Location;
use crate::profile::Profile;

/// Video memory and the ROMs do not move with the program, so segments from this one up are shown as absolute.
pub const FIRST_FIXED_SEGMENT: u16 = 0xA000;
pub const END_OF_RAM: u32 = linear(FIRST_FIXED_SEGMENT, 0);
pub const ROM: u32 = 0xC_0000;
/// An address further than this from the preceding symbol is not named after it.
const LONGEST_DATA: u32 = 0x1000;

/// The first bytes at a label. If they change, other code has been unpacked or loaded there.
type FirstBytes = [u8; 16];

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

#[derive(Clone, Default)]
pub struct SymbolTable {
    pub load_segment: u16,
    pub by_name: BTreeMap<String, Far>,
    /// Of several names for one address, the one that is shown.
    pub by_address: BTreeMap<u32, (String, Far)>,
    /// The names that came from the `name` command, in this run or an earlier one.
    pub(super) given: Vec<String>,
    /// A cache, by the address of the label.
    extents: RefCell<BTreeMap<u32, (FirstBytes, Rc<RoutineExtent>)>>,
}

impl SymbolTable {
    pub fn new(profile: &Profile, load_segment: u16) -> SymbolTable {
        let mut table = SymbolTable { load_segment, ..SymbolTable::default() };
        profile.symbols.iter().for_each(|(name, at)| table.insert(name, *at));
        table
    }

    /// Adds a name, which is shown in place of any earlier one for that address.
    pub(super) fn insert(&mut self, name: &str, at: Location) {
        self.remove(name);
        let start = at.linear(self.load_segment);
        let at = Far { segment: (start.wrapping_sub(at.offset.into()) >> 4) as u16, offset: at.offset };
        self.by_name.insert(name.to_owned(), at);
        self.by_address.insert(start, (name.to_owned(), at));
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.given.retain(|given| given != name);
        let Some(start) = self.by_name.remove(name).map(Far::linear) else { return };
        if self.label(start) == Some(name) {
            self.by_address.remove(&start);
            let other = self.by_name.iter().rfind(|(_, at)| at.linear() == start);
            self.by_address.extend(other.map(|(name, at)| (start, (name.clone(), *at))));
        }
    }

    /// The address of a symbol. The underscore that C compilers put before a name may be left out.
    pub fn find(&self, name: &str) -> Option<Far> {
        self.by_name.get(name).or_else(|| self.by_name.get(&format!("_{name}"))).copied()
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

    /// Names `at` after the nearest preceding symbol, such as `main+1F`, if it is in the routine that goes on from there.
    pub fn routine(&self, at: Far, machine: &Machine) -> Option<String> {
        let (symbol, distance) = self.nearest(at.linear(), at.offset.into())?;
        let label = at.plus((distance as u16).wrapping_neg());
        (distance == 0 || self.extent(label, machine).contains(at.linear()))
            .then(|| name_with_distance((symbol, distance)))
    }

    pub(super) fn extent(&self, label: Far, machine: &Machine) -> Rc<RoutineExtent> {
        let bytes: FirstBytes =
            std::array::from_fn(|offset| machine.peek(label.plus(offset as u16).linear()));
        let mut extents = self.extents.borrow_mut();
        if let Some((_, extent)) = extents.get(&label.linear()).filter(|(known, _)| *known == bytes) {
            return extent.clone();
        }
        let extent = Rc::new(RoutineExtent::follow(machine, label));
        extents.insert(label.linear(), (bytes, extent.clone()));
        extent
    }

    /// Names a byte after a symbol shortly before it, unless that is a routine which has ended.
    pub fn data(&self, address: u32, machine: &Machine) -> Option<String> {
        let (symbol @ (_, label), distance) = self.nearest(address, LONGEST_DATA)?;
        let data_segment = linear(machine.registers().ds, 0);
        let is_code = has_prologue(machine, *label) || (label.linear() + 1..=address).contains(&data_segment);
        (!is_code || distance == 0 || address < self.extent(*label, machine).end)
            .then(|| name_with_distance((symbol, distance)))
    }

    /// Formats an instruction's address, followed by its routine if that is known.
    pub fn code(&self, at: Far, machine: &Machine) -> String {
        [self.address(at)].into_iter().chain(self.routine(at, machine)).collect::<Vec<_>>().join(" ")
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
