//! Guards: the check that an instruction's timing is what it was when its superblock was recorded.
//!
//! While it executes, an instruction appends everything that its timing depends on to its [`TimingInputs`].
//! Those and its jump target fit in one integer, a [`GuardValue`], so a guard is a single comparison. This
//! file holds only the encoding.

use crate::chip::Chip;

/// The data-dependent facts that decided an instruction's timing, in the order in which they arose.
///
/// It is a string of bits. Each new one is shifted in at the low end, and a 1 above the oldest marks where the string
/// begins. The longest, for a repeated compare of words in device memory, has 25 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TimingInputs(u32);

/// An instruction's timing inputs, and the CS:IP that it jumped to if that depends on data. Or else the
/// [version](Self::version) of an instruction that keeps changing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct GuardValue(u64);

/// The most bytes that a version can hold.
pub(super) const MAX_VERSION_LENGTH: u32 = 7;
/// A version has its length in the byte from this bit on, and its bytes in the other seven.
const VERSION_LENGTH_SHIFT: u32 = 24;
/// Set in a version. Timing inputs are too short to reach it.
const IS_VERSION: u64 = 1 << 31;

impl GuardValue {
    /// Stands for an op that was not executed. It lacks the 1 that begins all [`TimingInputs`], so no real value equals
    /// it.
    pub const NOT_RUN: Self = Self(0);
    /// The value of an instruction that has no timing inputs and no computed target.
    pub const EMPTY: Self = Self::new(TimingInputs::EMPTY, None);

    #[inline(always)]
    pub const fn new(inputs: TimingInputs, target: Option<(u16, u16)>) -> Self {
        match target {
            Some((cs, ip)) => Self((cs as u64) << 48 | (ip as u64) << 32 | inputs.0 as u64),
            None => Self(inputs.0 as u64),
        }
    }

    /// The version of an instruction: the first `length` of its `bytes`, least significant first.
    #[inline(always)]
    pub fn version(bytes: u64, length: u32) -> Self {
        let kept = bytes & ((1 << (8 * length)) - 1);
        Self((kept << 8 | u64::from(length)).rotate_left(VERSION_LENGTH_SHIFT) | IS_VERSION)
    }

    #[inline(always)]
    pub fn version_length(self) -> u32 {
        (self.0 >> VERSION_LENGTH_SHIFT) as u32 & MAX_VERSION_LENGTH
    }

    pub fn is_version(self) -> bool {
        self.0 & IS_VERSION != 0
    }

    #[inline(always)]
    pub fn inputs(self) -> TimingInputs {
        TimingInputs(self.0 as u32)
    }
}

#[cfg(jit)]
impl GuardValue {
    /// A computed target, with CS in the upper half.
    pub fn target(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The bytes that [`Self::version`] was given.
    pub fn version_bytes(self) -> u64 {
        self.0.rotate_right(VERSION_LENGTH_SHIFT) >> 8
    }

    /// For an instruction whose last timing input is a branch: its value if that goes the other way.
    pub fn with_other_branch(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// After this many clocks inside the execution unit, the queue is full and the bus is idle, so further clocks
/// do not change the bus unit's phase. A multiplication, division or shift therefore records its clocks only
/// up to this number, and adds the rest straight to the clock. So its guard passes for all operands that take at least
/// this long.
const SETTLING_CLOCKS: u32 = (1 << WORK_BITS) - 1;
/// The bits that those clocks take in the timing inputs.
pub(super) const WORK_BITS: u32 = 5;

/// The part of `clocks` that goes into the timing inputs. An 80286's bus unit has nothing to settle.
#[inline(always)]
pub(super) fn settling_clocks(chip: Chip, clocks: u32) -> u32 {
    if chip == Chip::I80286 { 0 } else { clocks.min(SETTLING_CLOCKS) }
}

impl TimingInputs {
    pub const EMPTY: Self = Self(1);

    #[inline(always)]
    pub fn push(&mut self, value: u32, bits: u32) {
        self.0 = (self.0 << bits) + value;
    }

    /// Appends a memory access. `split` says that it is a word at an odd address, which takes two cycles,
    /// and `device_bytes` how many of its bytes have wait states.
    #[inline(always)]
    pub fn push_access(&mut self, word: bool, split: bool, device_bytes: u8) {
        self.push((device_bytes > 0).into(), 1);
        if word {
            self.push(split.into(), 1);
            if device_bytes > 0 {
                self.push((device_bytes == 2).into(), 1);
            }
        }
    }

    /// The number of bits.
    pub fn len(self) -> u32 {
        self.0.ilog2()
    }
}

/// Reads timing inputs back, oldest first.
pub(super) struct InputReader {
    inputs: TimingInputs,
    /// The number of bits read so far.
    pub position: u32,
}

impl InputReader {
    pub fn new(inputs: TimingInputs) -> Self {
        Self { inputs, position: 0 }
    }

    pub fn bits(&mut self, bits: u32) -> u32 {
        self.position += bits;
        (self.inputs.0 >> (self.inputs.len() - self.position)) & ((1 << bits) - 1)
    }

    pub fn bit(&mut self) -> bool {
        self.bits(1) != 0
    }

    /// The `split` and `device_bytes` that [`TimingInputs::push_access`] was given.
    pub fn access(&mut self, word: bool) -> (bool, u8) {
        let device = self.bit();
        let split = word && self.bit();
        let both = word && device && self.bit();
        (split, u8::from(device) + u8::from(both))
    }
}
