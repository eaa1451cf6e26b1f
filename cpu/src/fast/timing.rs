//! Remembered timings of passes through blocks.

use std::collections::HashMap;

use super::handlers::Exit;
use crate::bus_unit::Phase;
use crate::cpu::Shadow;

const RECENT_BITS: u32 = 14;
const MOST_REMEMBERED: usize = 1 << 18;
/// 2^64 divided by the golden ratio, for Fibonacci hashing.
const SCATTER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Everything that a pass's timing depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Key {
    signature: u64,
    block_phase_and_exit: u64,
}

impl Key {
    #[inline(always)]
    pub fn new(block: u32, phase: Phase, exit: Exit) -> Self {
        let block_phase_and_exit = u64::from(block) << 20 | u64::from(phase.0) << 8 | exit.ops_left as u64;
        Self { signature: exit.signature.0, block_phase_and_exit }
    }

    #[inline(always)]
    fn slot(self) -> usize {
        let mixed = self.signature.wrapping_mul(SCATTER) ^ self.block_phase_and_exit;
        (mixed.wrapping_mul(SCATTER) >> (u64::BITS - RECENT_BITS)) as usize
    }
}

#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub clocks: u32,
    /// The phase and the interrupt shadow that the pass leaves behind.
    pub phase: Phase,
    pub shadow: Shadow,
    /// The pass is a turn of a loop that changes nothing but CX.
    pub countdown: bool,
}

pub(super) struct Timings {
    /// A direct-mapped cache in front of `all`. No real key has an empty signature word.
    recent: Box<[(Key, Timing); 1 << RECENT_BITS]>,
    all: HashMap<Key, Timing>,
}

impl Timings {
    pub fn new() -> Self {
        let vacant = Timing { clocks: 0, phase: Phase::default(), shadow: Shadow::None, countdown: false };
        Self { recent: super::boxed_array((Key::default(), vacant)), all: HashMap::new() }
    }

    #[inline(always)]
    pub fn recent(&self, key: Key) -> Option<&Timing> {
        let (found, timing) = &self.recent[key.slot()];
        (*found == key).then_some(timing)
    }

    pub fn get_or_insert(&mut self, key: Key, work_out: impl FnOnce() -> Timing) -> Timing {
        if let Some(&timing) = self.recent(key) {
            return timing;
        }
        if self.all.len() == MOST_REMEMBERED {
            self.all.clear();
        }
        let timing = *self.all.entry(key).or_insert_with(work_out);
        self.recent[key.slot()] = (key, timing);
        timing
    }
}
