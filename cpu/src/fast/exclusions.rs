//! The addresses that recording must leave to the interpreter: breakpoints, and code that the program keeps
//! changing. This is only bookkeeping, and outlives the superblocks themselves.

use std::ops::Range;

use crate::address::AddressSet;

/// The history of patches is forgotten after this many returns from the interpreter. Otherwise code that was
/// only overwritten a few times, as overlays are, would be interpreted for ever. The interpreter takes far
/// longer over this many steps than recording everything again does.
const PATCH_LIFETIME: u32 = if cfg!(test) { 500 } else { 1 << 20 };

#[derive(Default)]
pub(super) struct Exclusions {
    /// The breakpoints of the last run.
    breakpoints: AddressSet,
    /// Every address that has ever been a breakpoint. They all stay out of superblocks, so that a host that
    /// alternates between sets of breakpoints does not empty the cache each time.
    past_breakpoints: AddressSet,
    /// The bytes of code that the program has changed at least once.
    patched: AddressSet,
    /// Those that it has changed more than once, and is expected to go on changing.
    volatile: AddressSet,
    /// Returns from the interpreter since a byte became volatile.
    patch_age: u32,
}

impl Exclusions {
    /// Whether the instruction in `bytes` must stay out of superblocks.
    pub fn contains(&self, bytes: Range<u32>) -> bool {
        self.past_breakpoints.contains(bytes.start) || self.is_volatile(bytes)
    }

    /// Whether the program keeps changing any of `bytes`.
    pub fn is_volatile(&self, mut bytes: Range<u32>) -> bool {
        bytes.any(|address| self.volatile.contains(address))
    }

    /// Keeps `breakpoints` out of superblocks from now on. Returns those that existing ones may contain.
    pub fn set_breakpoints(&mut self, breakpoints: &AddressSet) -> Vec<u32> {
        if self.breakpoints == *breakpoints {
            return Vec::new();
        }
        self.breakpoints.clone_from(breakpoints);
        let new: Vec<u32> = breakpoints.iter().filter(|&at| !self.past_breakpoints.contains(at)).collect();
        new.iter().for_each(|&address| self.past_breakpoints.insert(address));
        new
    }

    /// Remembers that the program has changed the byte of code at `address`.
    pub fn add_patch(&mut self, address: u32) {
        if self.patched.contains(address) { &mut self.volatile } else { &mut self.patched }.insert(address);
    }

    pub fn forget_patches(&mut self) {
        (self.patched, self.volatile, self.patch_age) = Default::default();
    }

    /// Counts a return from the interpreter, and forgets the patches once they reach [`PATCH_LIFETIME`].
    /// Returns whether it did, in which case the superblocks that avoid them should be dropped.
    pub fn expire_patches(&mut self) -> bool {
        self.patch_age += u32::from(!self.volatile.is_empty());
        let expired = self.patch_age >= PATCH_LIFETIME;
        if expired {
            self.forget_patches();
        }
        expired
    }
}
