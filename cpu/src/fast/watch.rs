//! Notices the writes that matter: those to decoded code, and all of them while a loop is on probation.
//!
//! Each byte of memory has a mark. A write goes straight to RAM if its mark equals [`Watch::plain`],
//! and otherwise through [`Watch::before_write`], so one comparison covers every special case.

use std::ops::Range;

use crate::Memory;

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
    /// Goes up whenever code may have changed. A block checks its bytes once in each epoch.
    pub epoch: u64,
    /// The bytes written since logging began, with what they held then.
    log: Vec<(u32, u8)>,
    /// The last log was abandoned for being too long.
    pub overflowed: bool,
}

impl Watch {
    pub fn new() -> Self {
        Self { marks: super::boxed_array(0), plain: [RAM; 2], epoch: 0, log: Vec::new(), overflowed: false }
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
        changes && self.unmark_code(address)
    }

    /// Notes a write that has already happened.
    pub fn written_unseen(&mut self, address: u32, bytes: u8) {
        for address in address..address + u32::from(bytes) {
            self.unmark_code(address);
        }
    }

    /// If the byte is still code, the next block to check itself will say so again.
    fn unmark_code(&mut self, address: u32) -> bool {
        let mark = &mut self.marks[address as usize];
        let was_code = *mark & CODE != 0;
        if was_code {
            *mark = *mark & !CODE | PREFETCHED;
            self.distrust_code();
        }
        was_code
    }

    pub fn distrust_code(&mut self) {
        self.epoch += 1;
    }

    pub fn mark_code(&mut self, bytes: Range<usize>) {
        self.marks[bytes].iter_mut().for_each(|mark| *mark |= CODE);
    }

    pub fn mark_prefetched(&mut self, bytes: Range<usize>) {
        self.marks[bytes].iter_mut().for_each(|mark| *mark |= PREFETCHED);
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
