//! Notices the writes that matter: those to decoded code, and all of them while a loop is on probation.
//!
//! Each byte of memory has a mark. A write goes straight to RAM if its mark equals [`Watch::plain`],
//! and otherwise through [`Watch::before_write`], so one comparison covers every special case.

use std::ops::Range;

use crate::bus_unit::QUEUE_BYTES;
use crate::{MEMORY_SIZE, Memory, linear};

/// Set by the first write, so that the memory map need not be asked again.
const RAM: u8 = 1;
/// Part of a decoded instruction.
const CODE: u8 = 2;
/// Close enough after one to be in the queue while it runs.
const PREFETCHED: u8 = 4;
/// Already in the log.
const LOGGED: u8 = 8;

/// A loop that writes more bytes than this is doing work, not waiting.
const LONGEST_LOG: usize = 512;

pub(super) struct Watch {
    marks: Box<Memory>,
    /// The mark of a byte that can simply be written, in both halves.
    plain: [u8; 2],
    /// The addresses that are marked as code or prefetched, and what the code was when it was decoded.
    code: Vec<u32>,
    decoded: Box<Memory>,
    /// Bytes of code that the program has written to.
    patches: Vec<u32>,
    /// The bytes written since logging began, with what they held then.
    log: Vec<(u32, u8)>,
    /// The last log was abandoned for being too long.
    pub overflowed: bool,
}

impl Watch {
    pub fn new() -> Self {
        let (marks, decoded) = (zeroed(), zeroed());
        let (code, patches, log) = Default::default();
        Self { marks, plain: [RAM; 2], code, decoded, patches, log, overflowed: false }
    }

    #[inline(always)]
    pub fn is_plain(&self, address: usize, word: bool) -> bool {
        if word {
            self.marks[address..address + 2] == self.plain
        } else {
            self.marks[address] == self.plain[0]
        }
    }

    /// Notes a write to RAM that was not plain. Returns whether it changes decoded code.
    #[inline]
    pub fn before_write(&mut self, address: u32, old: u8, changes: bool) -> bool {
        let mark = self.marks[address as usize] | RAM;
        self.marks[address as usize] = mark;
        if self.is_logging() && mark & LOGGED == 0 {
            self.marks[address as usize] |= LOGGED;
            self.log.push((address, old));
            if self.log.len() > LONGEST_LOG {
                self.overflowed = true;
                self.stop_logging();
            }
        }
        changes && self.note_patch(address)
    }

    /// Notes a write that has already happened. What the bytes held is lost, unless the log has it.
    pub fn written_unseen(&mut self, address: u32, bytes: u8) {
        for address in address..address + u32::from(bytes) {
            self.note_patch(address);
            if self.marks.get(address as usize).is_none_or(|mark| mark & LOGGED == 0) {
                self.stop_logging();
            }
        }
    }

    fn note_patch(&mut self, address: u32) -> bool {
        let is_code = self.is_code(address);
        if is_code && !self.patches.contains(&address) {
            self.patches.push(address);
        }
        is_code
    }

    pub fn is_code(&self, address: u32) -> bool {
        self.marks.get(address as usize).is_some_and(|mark| mark & CODE != 0)
    }

    /// Whether the byte is code, and no longer what was decoded.
    pub fn is_outdated(&self, address: u32, memory: &Memory) -> bool {
        self.is_code(address) && self.decoded[address as usize] != memory[address as usize]
    }

    pub fn is_any_outdated(&self, memory: &Memory) -> bool {
        self.code.iter().any(|&address| self.is_outdated(address, memory))
    }

    /// The bytes of code that the program has changed since the last call.
    pub fn take_patches(&mut self, memory: &Memory) -> Vec<u32> {
        let mut patches = std::mem::take(&mut self.patches);
        patches.retain(|&address| self.is_outdated(address, memory));
        patches
    }

    pub fn mark_code(&mut self, bytes: Range<u32>, memory: &Memory) {
        for address in bytes {
            self.decoded[address as usize] = memory[address as usize];
            self.mark(address, CODE);
        }
    }

    /// Marks what the queue holds when the instruction at `cs:ip` is next.
    pub fn mark_prefetched(&mut self, cs: u16, ip: u16) {
        (0..QUEUE_BYTES).for_each(|ahead| self.mark(linear(cs, ip.wrapping_add(ahead.into())), PREFETCHED));
    }

    fn mark(&mut self, address: u32, kind: u8) {
        let mark = &mut self.marks[address as usize];
        if *mark & (CODE | PREFETCHED) == 0 {
            self.code.push(address);
        }
        *mark |= kind;
    }

    pub fn forget_code(&mut self) {
        for address in self.code.drain(..) {
            self.marks[address as usize] &= !(CODE | PREFETCHED);
        }
    }

    #[inline(always)]
    pub fn is_logging(&self) -> bool {
        self.plain[0] & LOGGED != 0
    }

    pub fn start_logging(&mut self) {
        self.stop_logging();
        self.plain = [RAM | LOGGED; 2];
        self.overflowed = false;
    }

    /// Called for anything that a turn of a wait loop must not do, such as touching a device.
    #[inline(always)]
    pub fn stop_logging(&mut self) {
        if self.is_logging() {
            self.drop_log();
        }
    }

    #[cold]
    fn drop_log(&mut self) {
        self.plain = [RAM; 2];
        for (address, _) in self.log.drain(..) {
            self.marks[address as usize] &= !LOGGED;
        }
    }

    /// Whether memory is again what it was when logging began.
    pub fn is_unchanged(&self, memory: &Memory) -> bool {
        self.is_logging() && self.log.iter().all(|&(address, old)| memory[address as usize] == old)
    }
}

/// Made on the heap, being too large to pass through the stack. Pages that stay untouched cost nothing.
fn zeroed() -> Box<Memory> {
    vec![0; MEMORY_SIZE].try_into().expect("the vector has MEMORY_SIZE bytes")
}
