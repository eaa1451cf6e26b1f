//! The adapter's memory. It counts the writes to each part, from which a [`Monitor`](crate::Monitor) can tell what it need
//! not draw again. The counts are not machine state.

use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU64, Ordering};

use serde_bytes::ByteBuf;

use super::PLANE_SIZE;
use crate::heap_bytes::HeapBytes;
use crate::saved::{Damaged, Stored};

/// The bytes that share a count. It is between one and two rows of the usual modes.
const PART_BYTES: usize = 512;
const PARTS: usize = 4 * PLANE_SIZE / PART_BYTES;

/// The four planes of each address are side by side, so that they are handled as one word.
#[derive(Default, Eq)]
pub(crate) struct Planes {
    bytes: HeapBytes<{ 4 * PLANE_SIZE }>,
    writes: WriteCounts,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct WriteCounts {
    /// Whose counts they are. No two [`Planes`] have the same number, not even clones.
    owner: u64,
    parts: Box<[u64; PARTS]>,
}

impl Default for WriteCounts {
    fn default() -> Self {
        static OWNERS: AtomicU64 = AtomicU64::new(0);
        Self { owner: OWNERS.fetch_add(1, Ordering::Relaxed), parts: Box::new([0; PARTS]) }
    }
}

impl Planes {
    #[inline(always)]
    pub fn set(&mut self, offset: usize, planes: u32) {
        self.bytes.as_chunks_mut().0[offset % PLANE_SIZE] = planes.to_le_bytes();
        self.writes.parts[offset % PLANE_SIZE * 4 / PART_BYTES] += 1;
    }

    pub fn write_counts(&self) -> &WriteCounts {
        &self.writes
    }

    /// Whether `earlier` was taken from these very planes, and `bytes` have not been written since.
    #[inline]
    pub fn is_unwritten_since(&self, earlier: &WriteCounts, bytes: &Range<usize>) -> bool {
        let mut parts = bytes.start / PART_BYTES..bytes.end.div_ceil(PART_BYTES);
        earlier.owner == self.writes.owner && parts.all(|part| earlier.parts[part] == self.writes.parts[part])
    }
}

impl Deref for Planes {
    type Target = [u8; 4 * PLANE_SIZE];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.bytes
    }
}

impl Clone for Planes {
    fn clone(&self) -> Self {
        Self { bytes: self.bytes.clone(), writes: WriteCounts::default() }
    }
}

impl PartialEq for Planes {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Stored<ByteBuf> for Planes {
    fn to_saved(&self) -> ByteBuf {
        self.bytes.to_saved()
    }

    fn from_saved(saved: ByteBuf) -> Result<Self, Damaged> {
        Ok(Self { bytes: Stored::from_saved(saved)?, writes: WriteCounts::default() })
    }
}
