//! The write barrier: notices the writes to RAM that the fast path must act on. It reads memory and never
//! writes it.
//!
//! It has two clients. The code cache must know of writes to recorded code, and to bytes that may be in the
//! prefetch queue. The [idle detector](super::idle_loops) must know whether memory has returned to an earlier
//! state, for which the barrier keeps an *undo log*: the old contents of each line of memory written since then.
//!
//! Each byte of memory has a byte of marks. A write goes straight to RAM if the marks equal one expected
//! value, and otherwise through [`WriteBarrier::before_write`]. So a single comparison rules out devices,
//! ROM, code and bytes that the undo log has yet to save.

use crate::address::{AddressSet, MEMORY_SIZE, Memory};

/// The byte is RAM. The first write to it sets this, so that later ones need not consult the memory map. So it also
/// tells which bytes have been written.
const RAM: u8 = 1;
/// It is part of a recorded instruction, and a change to it drops the superblocks on its line.
pub(super) const CODE: u8 = 2;
/// It may be in the prefetch queue while a recorded instruction writes to memory.
pub(super) const PREFETCHED: u8 = 4;
/// Its line is in the undo log.
pub(super) const LOGGED: u8 = 8;
/// A superblock checks its version once and then executes it again, so a change to it ends the running one.
pub(super) const CHECKED: u8 = 16;
/// It is in the list of patches.
const PATCHED: u8 = 32;
/// The marks that recording makes.
const WATCHED: u8 = CODE | PREFETCHED | CHECKED;

/// Superblocks are dropped, and old values logged, by aligned lines of this many bytes.
const LINE_BYTES: u32 = 64;

/// The first address of the line that `address` is in.
pub(super) fn line_of(address: u32) -> u32 {
    address & !(LINE_BYTES - 1)
}

type Line = [u8; LINE_BYTES as usize];

/// A loop that writes to more lines than this is taken to be doing work, and not to be idle.
const MAX_UNDO_LOG: usize = 64;

pub(super) struct WriteBarrier {
    marks: Box<Memory>,
    /// The marks of a byte that can be written directly, twice over so that a word takes one comparison.
    /// They are [`RAM`], with [`LOGGED`] while there is an undo log.
    expected: [u8; 2],
    /// The lines that may have bytes marked [`WATCHED`].
    marked: AddressSet,
    /// The value that each byte marked [`CODE`] had when it was recorded.
    recorded: Box<Memory>,
    /// The bytes marked [`CODE`] that the program has written to.
    patches: Vec<u32>,
    /// The numbers of lines, and their old contents.
    undo_log: Vec<(usize, Line)>,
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

    /// With [`Self::writable_marks`], this lets machine code make the test of [`Self::allows`].
    #[cfg(jit)]
    #[inline(always)]
    pub fn marks(&self) -> &Memory {
        &self.marks
    }

    #[cfg(jit)]
    #[inline(always)]
    pub fn writable_marks(&self) -> u8 {
        self.expected[0]
    }

    /// Takes note of a write to RAM, which `changes` the byte or not. Returns the byte's marks if it does, and otherwise 0.
    #[inline]
    pub fn before_write(&mut self, address: u32, changes: bool, memory: &Memory) -> u8 {
        let marks = self.marks[address as usize] | RAM;
        self.marks[address as usize] = marks;
        if self.has_undo_log() && marks & LOGGED == 0 {
            self.log_line((address / LINE_BYTES) as usize, memory);
        }
        if !changes {
            return 0;
        }
        self.add_patch_if_code(address);
        marks
    }

    #[inline(never)]
    fn log_line(&mut self, line: usize, memory: &Memory) {
        let marks: &mut Line = &mut self.marks.as_chunks_mut().0[line];
        marks.iter_mut().for_each(|marks| *marks |= LOGGED);
        self.undo_log.push((line, memory.as_chunks().0[line]));
        if self.undo_log.len() > MAX_UNDO_LOG {
            self.overflowed = true;
            self.drop_undo_log();
        }
    }

    /// Takes note of writes to RAM that the host has already made, from their addresses and old values in order.
    pub fn after_host_writes(
        &mut self,
        writes: impl DoubleEndedIterator<Item = (u32, u8)> + Clone,
        memory: &Memory,
    ) {
        let logged_before = self.undo_log.len();
        writes.clone().for_each(|(address, _)| _ = self.before_write(address, true, memory));
        // The lines that have just been logged hold the new values.
        for (address, old) in writes.rev() {
            let mut new_lines = self.undo_log.iter_mut().skip(logged_before);
            if let Some((_, contents)) = new_lines.find(|(line, _)| *line == (address / LINE_BYTES) as usize)
            {
                contents[(address % LINE_BYTES) as usize] = old;
            }
        }
    }

    /// Takes note of a write that the interpreter has already made. The old values are lost, so the undo log
    /// is dropped unless it already has them.
    pub fn after_write(&mut self, address: u32, bytes: u8, is_ram: bool) {
        for address in address..address + u32::from(bytes) {
            if is_ram && let Some(marks) = self.marks.get_mut(address as usize) {
                *marks |= RAM;
            }
            self.add_patch_if_code(address);
            if !is_ram || self.marks.get(address as usize).is_none_or(|marks| marks & LOGGED == 0) {
                self.drop_undo_log();
            }
        }
    }

    #[inline]
    fn add_patch_if_code(&mut self, address: u32) {
        if let Some(marks) = self.marks.get_mut(address as usize)
            && *marks & (CODE | PATCHED) == CODE
        {
            *marks |= PATCHED;
            self.patches.push(address);
        }
    }

    pub fn was_written(&self, address: u32) -> bool {
        self.marks.get(address as usize).is_some_and(|marks| marks & RAM != 0)
    }

    pub fn forget_writes(&mut self) {
        self.marks.iter_mut().for_each(|marks| *marks &= !RAM);
    }

    pub fn is_code(&self, address: u32) -> bool {
        self.marks.get(address as usize).is_some_and(|marks| marks & CODE != 0)
    }

    /// Whether the byte is recorded code, and has changed since it was recorded.
    fn is_stale(&self, address: u32, memory: &Memory) -> bool {
        self.is_code(address) && self.recorded[address as usize] != memory[address as usize]
    }

    /// All the bytes of recorded code that have changed, whoever wrote them.
    pub fn stale_code(&self, memory: &Memory) -> Vec<u32> {
        // Without a branch for each byte, the host tests many at a time.
        let has_stale_byte = |line: &u32| {
            let [marks, recorded, now] = [&*self.marks, &*self.recorded, memory]
                .map(|bytes| &bytes.as_chunks::<{ LINE_BYTES as usize }>().0[(line / LINE_BYTES) as usize]);
            (0..marks.len()).fold(false, |any, at| any | (marks[at] & CODE != 0) & (recorded[at] != now[at]))
        };
        let bytes = self.marked.iter().filter(has_stale_byte).flat_map(|line| line..line + LINE_BYTES);
        bytes.filter(|&address| self.is_stale(address, memory)).collect()
    }

    /// The bytes of recorded code that the program has changed since the last call.
    pub fn take_patches(&mut self, memory: &Memory) -> Vec<u32> {
        let mut patches = std::mem::take(&mut self.patches);
        patches.iter().for_each(|&address| self.marks[address as usize] &= !PATCHED);
        patches.retain(|&address| self.is_stale(address, memory));
        patches
    }

    /// Adds [`CODE`], [`PREFETCHED`] or [`CHECKED`] to a byte's marks.
    pub fn mark(&mut self, address: u32, mark: u8, memory: &Memory) {
        let marks = &mut self.marks[address as usize];
        if *marks & WATCHED == 0 {
            self.marked.insert(line_of(address));
        }
        if mark == CODE {
            self.recorded[address as usize] = memory[address as usize];
        }
        *marks |= mark;
    }

    pub fn unmark_line(&mut self, line: u32) {
        self.remove_marks(line, WATCHED);
    }

    pub fn unmark_all_but_code(&mut self, line: u32) {
        self.remove_marks(line, WATCHED & !CODE);
    }

    fn remove_marks(&mut self, line: u32, removed: u8) {
        let marks = self.marks.iter_mut().skip(line as usize).take(LINE_BYTES as usize);
        marks.for_each(|marks| *marks &= !removed);
    }

    pub fn unmark_all(&mut self) {
        std::mem::take(&mut self.marked).iter().for_each(|line| self.unmark_line(line));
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
        for (line, _) in self.undo_log.drain(..) {
            let marks: &mut Line = &mut self.marks.as_chunks_mut().0[line];
            marks.iter_mut().for_each(|marks| *marks &= !LOGGED);
        }
    }

    /// Whether there is an undo log, and memory is again what it was when the log was started.
    pub fn is_memory_unchanged(&self, memory: &Memory) -> bool {
        self.has_undo_log() && self.undo_log.iter().all(|(line, old)| memory.as_chunks().0[*line] == *old)
    }
}
