//! The write barrier: notices the writes to RAM that the fast path must act on. It reads memory and never
//! writes it.
//!
//! It has two clients. The code cache must know of writes to recorded code, and to bytes that may be in the
//! prefetch queue. The [idle detector](super::idle_loops) must know whether memory has returned to an earlier
//! state, for which the barrier keeps an *undo log*: the old value of each byte written since then.
//!
//! Each byte of memory has a byte of marks. A write goes straight to RAM if the marks equal one expected
//! value, and otherwise through [`WriteBarrier::before_write`]. So a single comparison rules out devices,
//! ROM, code and bytes that the undo log has yet to save.

use std::ops::Range;

use crate::address::{MEMORY_SIZE, Memory, linear};
use crate::bus_unit::QUEUE_BYTES;

/// The byte is RAM. The first write to it sets this, so that later ones need not consult the memory map.
const RAM: u8 = 1;
/// It is part of a recorded instruction.
const CODE: u8 = 2;
/// It may be in the prefetch queue while a recorded instruction runs.
const PREFETCHED: u8 = 4;
/// Its old value is in the undo log.
const LOGGED: u8 = 8;

/// A loop that writes more bytes than this is taken to be doing work, and not to be idle.
const MAX_UNDO_LOG: usize = 512;

pub(super) struct WriteBarrier {
    marks: Box<Memory>,
    /// The marks of a byte that can be written directly, twice over so that a word takes one comparison.
    /// They are [`RAM`], with [`LOGGED`] while there is an undo log.
    expected: [u8; 2],
    /// The addresses that are marked [`CODE`] or [`PREFETCHED`].
    marked: Vec<u32>,
    /// The value that each byte marked [`CODE`] had when it was recorded.
    recorded: Box<Memory>,
    /// The bytes marked [`CODE`] that the program has written to.
    patches: Vec<u32>,
    /// Addresses and their old values.
    undo_log: Vec<(u32, u8)>,
    /// The last undo log was dropped for exceeding [`MAX_UNDO_LOG`].
    pub overflowed: bool,
}

impl WriteBarrier {
    pub fn new() -> Self {
        // Built on the heap, since they are too large for the stack. Pages that stay untouched cost nothing.
        let [marks, recorded] =
            [(); 2].map(|()| vec![0; MEMORY_SIZE].try_into().expect("the length is right"));
        let (marked, patches, undo_log) = Default::default();
        Self { marks, expected: [RAM; 2], marked, recorded, patches, undo_log, overflowed: false }
    }

    /// Whether the byte or word at `address` is RAM that can be written without telling the barrier.
    #[inline(always)]
    pub fn allows(&self, address: usize, word: bool) -> bool {
        if word {
            self.marks[address..address + 2] == self.expected
        } else {
            self.marks[address] == self.expected[0]
        }
    }

    /// Takes note of a write to RAM, which `changes` the byte from `old` or not. Returns whether it changes
    /// recorded code.
    #[inline]
    pub fn before_write(&mut self, address: u32, old: u8, changes: bool) -> bool {
        let marks = self.marks[address as usize] | RAM;
        self.marks[address as usize] = marks;
        if self.has_undo_log() && marks & LOGGED == 0 {
            self.marks[address as usize] |= LOGGED;
            self.undo_log.push((address, old));
            if self.undo_log.len() > MAX_UNDO_LOG {
                self.overflowed = true;
                self.drop_undo_log();
            }
        }
        changes && self.add_patch_if_code(address)
    }

    /// Takes note of a write that the interpreter has already made. The old values are lost, so the undo log
    /// is dropped unless it already has them.
    pub fn after_write(&mut self, address: u32, bytes: u8) {
        for address in address..address + u32::from(bytes) {
            self.add_patch_if_code(address);
            if self.marks.get(address as usize).is_none_or(|marks| marks & LOGGED == 0) {
                self.drop_undo_log();
            }
        }
    }

    fn add_patch_if_code(&mut self, address: u32) -> bool {
        let is_code = self.is_code(address);
        if is_code && !self.patches.contains(&address) {
            self.patches.push(address);
        }
        is_code
    }

    pub fn is_code(&self, address: u32) -> bool {
        self.marks.get(address as usize).is_some_and(|marks| marks & CODE != 0)
    }

    /// Whether the byte is recorded code, and has changed since it was recorded.
    fn is_stale(&self, address: u32, memory: &Memory) -> bool {
        self.is_code(address) && self.recorded[address as usize] != memory[address as usize]
    }

    pub fn is_any_code_stale(&self, memory: &Memory) -> bool {
        self.marked.iter().any(|&address| self.is_stale(address, memory))
    }

    /// The bytes of recorded code that the program has changed since the last call.
    pub fn take_patches(&mut self, memory: &Memory) -> Vec<u32> {
        let mut patches = std::mem::take(&mut self.patches);
        patches.retain(|&address| self.is_stale(address, memory));
        patches
    }

    pub fn mark_code(&mut self, bytes: Range<u32>, memory: &Memory) {
        for address in bytes {
            self.recorded[address as usize] = memory[address as usize];
            self.mark(address, CODE);
        }
    }

    /// Marks the bytes that a full queue holds when the instruction at `cs:ip` is next.
    pub fn mark_prefetched(&mut self, cs: u16, ip: u16) {
        (0..QUEUE_BYTES).for_each(|ahead| self.mark(linear(cs, ip.wrapping_add(ahead.into())), PREFETCHED));
    }

    fn mark(&mut self, address: u32, mark: u8) {
        let marks = &mut self.marks[address as usize];
        if *marks & (CODE | PREFETCHED) == 0 {
            self.marked.push(address);
        }
        *marks |= mark;
    }

    pub fn unmark_code(&mut self) {
        for address in self.marked.drain(..) {
            self.marks[address as usize] &= !(CODE | PREFETCHED);
        }
    }

    #[inline(always)]
    pub fn has_undo_log(&self) -> bool {
        self.expected[0] & LOGGED != 0
    }

    pub fn start_undo_log(&mut self) {
        self.drop_undo_log();
        self.expected = [RAM | LOGGED; 2];
        self.overflowed = false;
    }

    /// Called for anything that an idle loop must not do, such as using a device. Without the log, the idle
    /// detector's current sample can no longer match.
    #[inline(always)]
    pub fn drop_undo_log(&mut self) {
        if self.has_undo_log() {
            self.clear_undo_log();
        }
    }

    #[cold]
    fn clear_undo_log(&mut self) {
        self.expected = [RAM; 2];
        for (address, _) in self.undo_log.drain(..) {
            self.marks[address as usize] &= !LOGGED;
        }
    }

    /// Whether there is an undo log, and memory is again what it was when the log was started.
    pub fn is_memory_unchanged(&self, memory: &Memory) -> bool {
        self.has_undo_log() && self.undo_log.iter().all(|&(address, old)| memory[address as usize] == old)
    }
}
