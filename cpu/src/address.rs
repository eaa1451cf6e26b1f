//! The 20-bit address space.

use std::collections::BTreeSet;

/// Bytes that the 8086 can address.
pub const MEMORY_SIZE: usize = 1 << 20;

/// The whole address space as one array.
pub type Memory = [u8; MEMORY_SIZE];

/// The address on the bus for `segment:offset`. It wraps at 1 MiB.
#[inline(always)]
pub const fn linear(segment: u16, offset: u16) -> u32 {
    (((segment as u32) << 4) + offset as u32) & (MEMORY_SIZE as u32 - 1)
}

/// Linear addresses, such as breakpoints.
pub type AddressSet = BTreeSet<u32>;
