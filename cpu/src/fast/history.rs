//! What the program has done to its code so far, from which recording predicts what it will go on doing. This
//! is only bookkeeping, and outlives the superblocks themselves. A wrong prediction costs only speed.

use crate::address::{AddressSet, MEMORY_SIZE};

/// A byte of code that has changed this many times is *volatile*: it is expected to go on changing.
const CHANGES_TO_BE_VOLATILE: u8 = 2;
/// The history is forgotten after this many returns from the interpreter. Otherwise code that was only
/// overwritten a few times, as overlays are, would keep its prologue ops for ever.
const LIFETIME: u32 = if cfg!(test) { 500 } else { 1 << 20 };

#[derive(Default)]
pub(super) struct PatchHistory {
    /// For each address: the byte when it was last seen as code, and how many values it has had in turn. It is empty until
    /// the first is seen.
    code: Vec<[u8; 2]>,
    /// The bytes that were changed while they may have been in the prefetch queue.
    variables: AddressSet,
    volatile: AddressSet,
    /// Returns from the interpreter since a byte became volatile.
    age: u32,
}

impl PatchHistory {
    /// Takes note of the value that a byte of code has now. Returns whether the byte is volatile.
    pub fn observe(&mut self, address: u32, value: u8) -> bool {
        if self.code.is_empty() {
            self.code = vec![[0; 2]; MEMORY_SIZE];
        }
        let [last, values] = &mut self.code[address as usize];
        *values = values.saturating_add((std::mem::replace(last, value) != value || *values == 0).into());
        let volatile = *values > CHANGES_TO_BE_VOLATILE;
        if volatile {
            self.volatile.insert(address);
        }
        volatile
    }

    pub fn is_variable(&self, address: u32) -> bool {
        self.variables.contains(address)
    }

    /// Returns whether the variable is new.
    pub fn add_variable(&mut self, address: u32) -> bool {
        let new = !self.is_variable(address);
        self.variables.insert(address);
        new
    }

    pub fn forget(&mut self) {
        *self = Self::default();
    }

    /// Counts a return from the interpreter, and forgets the history once it reaches its [`LIFETIME`].
    /// Returns the volatile bytes and the variables that it has forgotten, near which code should be recorded again.
    #[inline]
    pub fn expire(&mut self) -> Vec<u32> {
        self.age += u32::from(!self.volatile.is_empty());
        if self.age < LIFETIME {
            return Vec::new();
        }
        let Self { volatile, variables, .. } = std::mem::take(self);
        volatile.iter().chain(variables.iter()).collect()
    }
}
