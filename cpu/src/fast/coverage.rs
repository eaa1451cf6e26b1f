//! The addresses at which instructions have run. This is only bookkeeping.

use crate::address::{AddressSet, MEMORY_SIZE};

pub(super) struct Coverage {
    pub addresses: AddressSet,
    /// A bit for each address. Nearly all that are noted are known already, and this tells so without a search.
    known: Vec<u8>,
}

impl Coverage {
    pub fn new() -> Self {
        Self { addresses: AddressSet::new(), known: vec![0; MEMORY_SIZE / 8] }
    }

    #[inline]
    pub fn note(&mut self, address: u32) {
        let (known, bit) = (&mut self.known[address as usize / 8], 1 << (address % 8));
        if *known & bit == 0 {
            *known |= bit;
            self.addresses.insert(address);
        }
    }
}
