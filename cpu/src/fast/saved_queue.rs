//! The saved queue, which lets a program write to a variable that is in the prefetch queue at full speed.
//!
//! A variable just after a routine's RET is fetched, but never executed. Its stale bytes matter only if the
//! fast path stops before the next jump, and has to give the processor an exact queue. So an instruction that
//! may write there first [saves](super::prologue::SAVE_QUEUE) the bytes that follow it. Its timing pass finds
//! how many of them are fetched before the write, and [`BlockKey::saved`] counts those that are still queued.

use super::superblock::BlockKey;
use crate::address::{Memory, linear};
use crate::bus_unit::BusUnit;

/// The bytes that are saved at a time, which is more than the queue holds.
const CHUNK: usize = size_of::<u64>();

/// Bytes of the code segment, by offset, as they were when they were fetched.
pub(super) struct SavedQueue(Box<[u8; (1 << 16) + CHUNK]>);

impl SavedQueue {
    pub fn new() -> Self {
        Self(vec![0; (1 << 16) + CHUNK].try_into().expect("the length is right"))
    }

    #[inline(always)]
    pub fn save(&mut self, offset: u16, bytes: u64) {
        self.0[offset.into()..][..CHUNK].copy_from_slice(&bytes.to_le_bytes());
    }

    /// It has room for eight bytes at any offset.
    #[cfg(jit)]
    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0[..]
    }

    fn queued_at(&self, key: BlockKey) -> &[u8] {
        &self.0[key.ip.into()..][..key.saved.into()]
    }

    /// Whether memory has changed under any of the first `length` bytes in the queue at `key`.
    pub fn is_stale(&self, key: BlockKey, length: usize, memory: &Memory) -> bool {
        let in_memory = &memory[linear(key.cs, key.ip) as usize..];
        self.queued_at(key).iter().zip(in_memory).take(length).any(|(queued, now)| queued != now)
    }

    /// Puts the saved bytes into the queue of `unit`, which is at `key`.
    pub fn restore(&self, key: BlockKey, unit: &mut BusUnit) {
        let mut bytes = unit.bytes.to_le_bytes();
        bytes[..key.saved.into()].copy_from_slice(self.queued_at(key));
        unit.bytes = u64::from_le_bytes(bytes);
    }
}
