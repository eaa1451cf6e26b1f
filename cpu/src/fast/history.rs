//! What the program has done to its code so far, from which recording predicts what it will go on doing. This
//! is only bookkeeping, and outlives the superblocks themselves. A wrong prediction costs only speed.

use crate::address::{AddressSet, MEMORY_SIZE, Memory};

/// A byte of code that has changed this many times is *volatile*: it is expected to go on changing.
const CHANGES_TO_BE_VOLATILE: u8 = 2;
/// The history is forgotten after this many returns from the interpreter, except for bytes that were seen to change
/// meanwhile. Otherwise code that was only overwritten a few times, as overlays are, would keep its prologue ops for ever.
const LIFETIME: u32 = if cfg!(test) { 500 } else { 1 << 20 };
/// The write barrier ignores volatile bytes, so they are looked at once in this many returns.
const LOOK_INTERVAL: u32 = LIFETIME / 64;

#[derive(Default)]
pub(super) struct PatchHistory {
    /// For each address: the byte when it was last seen as code, and how many values it has had in turn. It is empty until
    /// the first is seen.
    code: Vec<[u8; 2]>,
    /// The bytes that were changed while they may have been in the prefetch queue.
    variables: AddressSet,
    volatile: AddressSet,
    /// Those of them that have been seen to change in this lifetime.
    still_changing: AddressSet,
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

    /// Counts a return from the interpreter, and forgets what has stopped changing at the end of each [`LIFETIME`].
    /// Returns the volatile bytes and the variables that it has forgotten, near which code should be recorded again.
    #[inline]
    pub fn expire(&mut self, memory: &Memory) -> Vec<u32> {
        if self.volatile.is_empty() {
            return Vec::new();
        }
        self.age += 1;
        if self.age.is_multiple_of(LOOK_INTERVAL) {
            let has_changed = |&address: &u32| {
                let now = memory[address as usize];
                std::mem::replace(&mut self.code[address as usize][0], now) != now
            };
            self.still_changing.extend(self.volatile.iter().filter(has_changed));
        }
        if self.age < LIFETIME { Vec::new() } else { self.forget_unchanged() }
    }

    #[cold]
    fn forget_unchanged(&mut self) -> Vec<u32> {
        let Self { code, volatile, variables, still_changing, .. } = std::mem::take(self);
        self.code = vec![[0; 2]; MEMORY_SIZE];
        still_changing.iter().for_each(|address| self.code[address as usize] = code[address as usize]);
        self.volatile = still_changing;
        volatile.iter().filter(|&address| !self.volatile.contains(address)).chain(variables.iter()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_byte_that_has_stopped_changing_is_forgotten() {
        let (stopped, changing) = (10, 20);
        let (mut history, mut memory) = (PatchHistory::default(), vec![0; MEMORY_SIZE]);
        for value in [2, 1, 0] {
            [stopped, changing].into_iter().for_each(|address| _ = history.observe(address, value));
        }
        let mut lifetime = |is_changing: bool| {
            let forgotten_at = |age: u32| {
                memory[changing as usize] ^= u8::from(is_changing && age == LIFETIME / 2);
                history.expire(memory[..].try_into().unwrap())
            };
            Vec::from_iter((0..LIFETIME).flat_map(forgotten_at))
        };
        assert_eq!([true, true, false].map(&mut lifetime), [vec![stopped], vec![], vec![changing]]);
    }
}
