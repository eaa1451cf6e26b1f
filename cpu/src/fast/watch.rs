//! Decides how a superblock that is being recorded will notice changes to its code and to the bytes in the
//! prefetch queue. Most bytes are marked in the [write barrier](super::write_barrier), which costs nothing
//! until they are written. Those that the [history](super::history) shows to be written often are left
//! unmarked, and their instructions get [`prologue`] ops instead.

use std::ops::Range;

use super::context::RunContext;
use super::guard::{GuardValue, MAX_VERSION_LENGTH};
use super::history::PatchHistory;
use super::op::Op;
use super::prologue::{self, CHECK_VERSION, RELOAD_CONSTANTS, SAVE_QUEUE};
use super::properties::OpcodeProperties;
use super::superblock::BlockKey;
use super::write_barrier::{CHECKED, CODE, PREFETCHED, line_of};
use crate::address::{AddressSet, linear};
use crate::bus::Bus;
use crate::bus_unit::QUEUE_BYTES;
use crate::decode::Instruction;

/// The ops that must come before an instruction's own.
pub(super) struct Prologue<B> {
    pub ops: Vec<Op<B>>,
    /// One of them is [`SAVE_QUEUE`].
    pub saves_queue: bool,
}

/// Lives for one recording.
pub(super) struct Watch<'h> {
    history: &'h mut PatchHistory,
    /// The [lines](line_of) that the superblock depends on.
    pub lines: AddressSet,
    /// The one that was added last, which most bytes are in too.
    last_line: u32,
    /// The address and version of each instruction that it checks, in order.
    checked: Vec<(u32, GuardValue)>,
}

impl<'h> Watch<'h> {
    pub fn new(history: &'h mut PatchHistory, key: BlockKey) -> Self {
        let last_line = line_of(linear(key.cs, key.ip));
        Self { history, lines: AddressSet::from_iter([last_line]), last_line, checked: Vec::new() }
    }

    /// Watches the instruction at `key`, which is about to be executed, and does the work of its prologue.
    /// Returns `None` if too much of it changes for it to be recorded.
    pub fn instruction<B: Bus>(
        &mut self,
        key: BlockKey,
        instruction: &Instruction,
        properties: OpcodeProperties,
        run: &mut RunContext<B>,
    ) -> Option<Prologue<B>> {
        let (start, end) = (linear(key.cs, key.ip), linear(key.cs, instruction.next));
        // A jump's target decides which ops follow, so it is part of the version and cannot be reloaded.
        let constant_bytes = if properties.is_direct_jump() { 0 } else { instruction.constant_bytes() };
        let (mut version_length, mut reloads) = (0, false);
        for address in start..end {
            self.depend_on(address);
            if !self.history.observe(address, run.bus.memory()[address as usize]) {
                self.mark(address..address + 1, CODE, run);
            } else if address < end - u32::from(constant_bytes) {
                version_length = address + 1 - start;
            } else {
                reloads = true;
            }
        }
        // The saved queue is never executed from, so a write to these bytes must not go unnoticed.
        self.mark(start..end.min(start + u32::from(key.saved)), PREFETCHED, run);

        let mut ops = Vec::new();
        if version_length > MAX_VERSION_LENGTH {
            return None;
        } else if version_length > 0 {
            let version = GuardValue::version(run.code_bytes(start), version_length);
            // In an unrolled loop one check is enough, if any change to the bytes makes the superblock exit.
            if self.checked.iter().rfind(|&&(address, _)| address == start) == Some(&(start, version)) {
                self.mark(start..start + version_length, CHECKED, run);
            } else {
                self.checked.push((start, version));
                ops.push(prologue::op::<B, CHECK_VERSION>(key.ip, key.ip, version));
            }
        }
        let saves_queue =
            properties.stores() && self.queue_after_store(end, properties.repeats(instruction), run);
        if saves_queue {
            // Bytes that an earlier instruction saved must keep the values that they had then.
            let offset = instruction.next.max(key.ip + u16::from(key.saved));
            run.saved_queue.save(offset, run.code_bytes(linear(key.cs, offset)));
            ops.push(prologue::op::<B, SAVE_QUEUE>(key.ip, offset, GuardValue::EMPTY));
        }
        if reloads {
            let offset = instruction.next - u16::from(constant_bytes);
            ops.push(prologue::op::<B, RELOAD_CONSTANTS>(key.ip, offset, GuardValue::EMPTY));
        }
        if !ops.is_empty() {
            run.forbid_replay();
        }
        Some(Prologue { ops, saves_queue })
    }

    /// Watches the bytes from `next` on that may be in the queue when an instruction writes to memory. Returns
    /// whether it must save them. That will not do for one that `repeats`, as it fetches between its writes.
    fn queue_after_store<B: Bus>(&mut self, next: u32, repeats: bool, run: &mut RunContext<B>) -> bool {
        let mut saves_queue = false;
        for address in next..next + u32::from(QUEUE_BYTES) {
            if !repeats && self.history.is_variable(address) {
                saves_queue = true;
            } else {
                self.mark(address..address + 1, PREFETCHED, run);
            }
        }
        saves_queue
    }

    /// Watches the bytes at the target of a direct call, which are fetched before it pushes. Returns false if
    /// a variable is among them. The call then needs its general handler, which checks for itself.
    pub fn call_target<B: Bus>(&mut self, target: BlockKey, run: &mut RunContext<B>) -> bool {
        let queued = (0..QUEUE_BYTES).map(|ahead| linear(target.cs, target.ip.wrapping_add(ahead.into())));
        let has_variable = queued.clone().any(|address| self.history.is_variable(address));
        if !has_variable {
            queued.for_each(|address| self.mark(address..address + 1, PREFETCHED, run));
        }
        !has_variable
    }

    #[inline(never)]
    fn mark<B: Bus>(&mut self, bytes: Range<u32>, mark: u8, run: &mut RunContext<B>) {
        for address in bytes {
            self.depend_on(address);
            run.barrier.mark(address, mark, run.bus.memory());
        }
    }

    #[inline(always)]
    fn depend_on(&mut self, address: u32) {
        if std::mem::replace(&mut self.last_line, line_of(address)) != line_of(address) {
            self.lines.insert(line_of(address));
        }
    }
}
