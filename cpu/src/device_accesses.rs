//! [`DeviceAccesses`]: what a memoised call does to devices, in the form in which the board is asked to repeat it.

use std::any::Any;
use std::sync::Arc;

use crate::address::MEMORY_SIZE;

/// The kinds of [`ByteAccess`]: to memory, in either direction, and to a port. A call that reads a port is not
/// memoised.
pub(crate) const READ: u32 = 0;
pub(crate) const WRITE: u32 = 1;
pub(crate) const OUTPUT: u32 = 2;

/// An access to one byte: its kind in bits 28-31, its address or port in bits 8-27, and its value in bits
/// 0-7.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ByteAccess(u32);

impl ByteAccess {
    #[inline(always)]
    pub fn new(kind: u32, address: u32, value: u8) -> Self {
        Self(kind << 28 | address << 8 | u32::from(value))
    }

    #[inline(always)]
    pub fn kind(self) -> u32 {
        self.0 >> 28
    }

    #[inline(always)]
    pub fn address(self) -> u32 {
        (self.0 >> 8) % MEMORY_SIZE as u32
    }

    #[inline(always)]
    pub fn value(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    pub fn unpack(self, base: u32) -> DeviceAccess {
        let address = (base + self.address()) % MEMORY_SIZE as u32;
        match self.kind() {
            READ => DeviceAccess::Read(address),
            WRITE => DeviceAccess::Write(address, self.value()),
            _ => DeviceAccess::Output(self.address() as u16, self.value()),
        }
    }
}

/// One of [`DeviceAccesses`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceAccess {
    /// Of device memory at this address. Nothing depends on the byte that it gives.
    Read(u32),
    Write(u32, u8),
    /// To a port whose effect does not depend on the clock.
    Output(u16, u8),
}

/// Every access of a call to device memory or a port, in order. A picture takes the same list wherever it is drawn,
/// because addresses in memory count from a *base*, which is the first of them.
pub struct DeviceAccesses {
    pub(crate) accesses: Arc<[ByteAccess]>,
    summary: Option<Box<dyn Any + Send + Sync>>,
}

impl DeviceAccesses {
    /// Returns the list and its base.
    pub fn new(accesses: impl IntoIterator<Item = DeviceAccess>) -> (Self, u32) {
        let pack = |access| match access {
            DeviceAccess::Read(address) => ByteAccess::new(READ, address, 0),
            DeviceAccess::Write(address, value) => ByteAccess::new(WRITE, address, value),
            DeviceAccess::Output(port, value) => ByteAccess::new(OUTPUT, port.into(), value),
        };
        Self::of_logged(&Vec::from_iter(accesses.into_iter().map(pack)))
    }

    /// The same for accesses with absolute addresses, of which the reads have the value 0.
    pub(crate) fn of_logged(accesses: &[ByteAccess]) -> (Self, u32) {
        let base = accesses.iter().find(|access| access.kind() != OUTPUT).map_or(0, |first| first.address());
        let from_base = |access: &ByteAccess| {
            let offset = access.address().wrapping_sub(if access.kind() == OUTPUT { 0 } else { base });
            ByteAccess::new(access.kind(), offset % MEMORY_SIZE as u32, access.value())
        };
        (Self { accesses: accesses.iter().map(from_base).collect(), summary: None }, base)
    }

    #[inline(always)]
    pub fn at(&self, base: u32) -> impl Iterator<Item = DeviceAccess> {
        self.accesses.iter().map(move |access| access.unpack(base))
    }

    /// Lends out whatever the board has worked out about the list, which is kept for as long as the list is.
    pub fn with_summary<S: Any + Send + Sync + Default, T>(
        &mut self,
        work: impl FnOnce(&Self, &mut S) -> T,
    ) -> T {
        let mut summary: Box<S> = self.summary.take().and_then(|it| it.downcast().ok()).unwrap_or_default();
        let result = work(self, &mut summary);
        self.summary = Some(summary);
        result
    }
}
