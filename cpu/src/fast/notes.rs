//! What a stretch of instructions needs to find in memory, and what it does to memory and devices.

use super::untimed::Run;
use crate::{Bus, MEMORY_SIZE, Memory, Region};

/// A subroutine that does more is unlikely to do it all again.
const MOST_ACCESSES: usize = 1 << 16;

/// An access to a byte, packed as kind, address or port, and value.
#[derive(Clone, Copy, Debug)]
struct Entry(u32);

pub(super) const READ: u32 = 0;
pub(super) const WRITE: u32 = 1;
pub(super) const OUTPUT: u32 = 2;

impl Entry {
    #[inline(always)]
    fn new(kind: u32, address: u32, value: u8) -> Self {
        Self(kind << 28 | address << 8 | u32::from(value))
    }

    fn kind(self) -> u32 {
        self.0 >> 28
    }

    fn address(self) -> u32 {
        (self.0 >> 8) % MEMORY_SIZE as u32
    }

    fn value(self) -> u8 {
        self.0 as u8
    }
}

pub(super) struct Notes {
    /// The bytes of RAM and ROM that were read before they were written.
    found: Box<[Entry]>,
    /// The bytes of RAM that were written, as they were left.
    left: Box<[Entry]>,
    /// Every access to a device, in order.
    devices: Box<[Entry]>,
}

impl Notes {
    pub fn len(&self) -> usize {
        const OVERHEAD: usize = 64;
        OVERHEAD + self.found.len() + self.left.len() + self.devices.len()
    }

    /// Whether memory is as it was found, and none of what was written has since turned out to be code.
    pub fn hold<B: Bus>(&self, run: &Run<B>) -> bool {
        let memory = run.bus.memory();
        self.found.iter().all(|entry| memory[entry.address() as usize] == entry.value())
            && !self.left.iter().any(|entry| run.watch.is_code(entry.address()))
    }

    pub fn perform<B: Bus>(&self, run: &mut Run<B>) {
        if !self.devices.is_empty() {
            run.watch.stop_logging();
        }
        for entry in &self.devices {
            match entry.kind() {
                READ => _ = run.bus.read_device(entry.address()),
                WRITE => run.bus.write_device(entry.address(), entry.value()),
                _ => run.bus.output(entry.address() as u16, entry.value(), run.clock),
            }
        }
        for entry in &self.left {
            let old = std::mem::replace(&mut run.bus.memory_mut()[entry.address() as usize], entry.value());
            run.watch.before_write(entry.address(), old, false);
        }
    }
}

/// Notes in the making.
pub(super) struct Notebook {
    /// Every access, in order. Too many wrap round, which spoils the notes.
    accesses: Box<[Entry; MOST_ACCESSES]>,
    count: usize,
    /// Something was written so near the instructions that the queue may come into it.
    pub wrote_near_queue: bool,
    /// For each byte of memory, a bit for each kind of access seen. It is clear between uses.
    seen: Vec<u8>,
}

impl Notebook {
    pub fn new() -> Box<Self> {
        let accesses = vec![Entry(0); MOST_ACCESSES].try_into().expect("the length is right");
        Box::new(Self { accesses, count: 0, wrote_near_queue: false, seen: vec![0; MEMORY_SIZE] })
    }

    pub fn clear(&mut self) {
        (self.count, self.wrote_near_queue) = (0, false);
    }

    #[inline(always)]
    pub fn note(&mut self, kind: u32, address: u32, value: u8) {
        self.accesses[self.count % MOST_ACCESSES] = Entry::new(kind, address, value);
        self.count += 1;
    }

    pub fn is_spoilt(&self) -> bool {
        self.wrote_near_queue || self.count > MOST_ACCESSES
    }

    /// `memory` is as the accesses left it.
    pub fn sum_up<B: Bus>(&mut self, memory: &Memory) -> Notes {
        let (mut found, mut left, mut devices) = (Vec::new(), Vec::new(), Vec::with_capacity(self.count));
        for &entry in &self.accesses[..self.count] {
            let (kind, address) = (entry.kind(), entry.address());
            if kind == OUTPUT || B::region(address) == Region::Device {
                devices.push(entry);
                continue;
            }
            let seen = &mut self.seen[address as usize];
            if kind == READ && *seen == 0 {
                found.push(entry);
                *seen = 1 << READ;
            } else if kind == WRITE && *seen & 1 << WRITE == 0 && B::region(address) == Region::Ram {
                left.push(Entry::new(WRITE, address, memory[address as usize]));
                *seen = 1 << WRITE;
            }
        }
        found.iter().chain(&left).for_each(|entry| self.seen[entry.address() as usize] = 0);
        Notes { found: found.into(), left: left.into(), devices: devices.into() }
    }
}
