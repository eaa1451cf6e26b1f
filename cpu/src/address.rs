//! The 20-bit address space: its size, segment arithmetic and sets of addresses. It depends on nothing else.

/// Bytes that the 8086 can address.
pub const MEMORY_SIZE: usize = 1 << 20;

/// The whole address space as one array.
pub type Memory = [u8; MEMORY_SIZE];

/// The address on the bus for `segment:offset`. It wraps at 1 MiB.
#[inline(always)]
pub const fn linear(segment: u16, offset: u16) -> u32 {
    (((segment as u32) << 4) + offset as u32) & (MEMORY_SIZE as u32 - 1)
}

/// Linear addresses, such as breakpoints. They are kept in order, so that two sets compare quickly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AddressSet(Vec<u32>);

impl AddressSet {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn insert(&mut self, address: u32) {
        if let Err(index) = self.0.binary_search(&address) {
            self.0.insert(index, address);
        }
    }

    #[inline]
    pub fn contains(&self, address: u32) -> bool {
        self.0.binary_search(&address).is_ok()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Lowest first.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied()
    }
}

impl Extend<u32> for AddressSet {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, addresses: I) {
        self.0.extend(addresses);
        self.0.sort_unstable();
        self.0.dedup();
    }
}

impl FromIterator<u32> for AddressSet {
    fn from_iter<I: IntoIterator<Item = u32>>(addresses: I) -> Self {
        let mut set = Self::new();
        set.extend(addresses);
        set
    }
}
