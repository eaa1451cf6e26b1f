//! DOS's memory allocator. Its arena is a chain of memory control blocks (MCBs), each in the paragraph before
//! the memory that it describes.

use super::error::{DosError, DosResult};
use super::{Kernel, layout};
use crate::address::{FarPtr, MEMORY_TOP};
use crate::service::CallContext;

pub(super) const FIRST_BLOCK: u16 = layout::SHELL_PSP - 1;
/// DOSBox keeps the last paragraph for itself, and programs that print their free memory show it.
const ARENA_END: u16 = MEMORY_TOP - 1;
const FREE: u16 = 0;
/// Clocks for each block passed on a walk along the chain.
const BLOCK_CLOCKS: u64 = 50;

#[derive(Clone, Copy)]
struct Mcb {
    /// The segment of the control block.
    at: u16,
    last: bool,
    owner: u16,
    size: u16,
}

impl Mcb {
    fn read(call: &mut CallContext, at: u16) -> Result<Self, DosError> {
        call.spend(BLOCK_CLOCKS);
        let (kind, size) = (call.read8(FarPtr::new(at, 0)), call.read16(FarPtr::new(at, 3)));
        if !matches!(kind, b'M' | b'Z') || at.checked_add(size).is_none_or(|end| end == u16::MAX) {
            return Err(DosError::ArenaDestroyed);
        }
        Ok(Self { at, last: kind == b'Z', owner: call.read16(FarPtr::new(at, 1)), size })
    }

    fn write(self, call: &mut CallContext) {
        call.write8(FarPtr::new(self.at, 0), if self.last { b'Z' } else { b'M' });
        call.write16(FarPtr::new(self.at, 1), self.owner);
        call.write16(FarPtr::new(self.at, 3), self.size);
    }

    fn next(self, call: &mut CallContext) -> Result<Option<Self>, DosError> {
        (!self.last).then(|| Self::read(call, self.at + self.size + 1)).transpose()
    }

    /// Merges the free blocks that follow into this one.
    fn grow(&mut self, call: &mut CallContext) -> Result<(), DosError> {
        while let Some(next) = self.next(call)?.filter(|next| next.owner == FREE) {
            (self.last, self.size) = (next.last, self.size + next.size + 1);
            self.write(call);
        }
        Ok(())
    }

    /// Keeps `size` paragraphs and frees the rest, if there is any.
    fn trim(self, call: &mut CallContext, size: u16) {
        if size < self.size {
            Self { at: self.at + size + 1, last: self.last, owner: FREE, size: self.size - size - 1 }
                .write(call);
            Self { last: false, size, ..self }.write(call);
        } else {
            self.write(call);
        }
    }
}

pub(super) fn install(call: &mut CallContext) {
    let all =
        Mcb { at: FIRST_BLOCK, last: true, owner: layout::SHELL_PSP, size: ARENA_END - layout::SHELL_PSP };
    all.trim(call, layout::SHELL_PARAGRAPHS);
}

/// The free blocks in order, after neighbours have been joined.
fn free_blocks(call: &mut CallContext) -> Result<Vec<Mcb>, DosError> {
    let mut found = Vec::new();
    let mut next = Some(Mcb::read(call, FIRST_BLOCK)?);
    while let Some(mut block) = next {
        if block.owner == FREE {
            block.grow(call)?;
            found.push(block);
        }
        next = block.next(call)?;
    }
    Ok(found)
}

pub(super) fn largest_free(call: &mut CallContext) -> Result<u16, DosError> {
    Ok(free_blocks(call)?.iter().map(|block| block.size).max().unwrap_or(0))
}

pub(super) fn set_owner(call: &mut CallContext, segment: u16, owner: u16) -> Result<(), DosError> {
    let block = Mcb::read(call, segment.wrapping_sub(1)).map_err(|_| DosError::InvalidBlock)?;
    Mcb { owner, ..block }.write(call);
    Ok(())
}

pub(super) fn free(call: &mut CallContext, segment: u16) -> Result<(), DosError> {
    set_owner(call, segment, FREE)
}

pub(super) fn free_all(call: &mut CallContext, owner: u16) -> Result<(), DosError> {
    let mut next = Some(Mcb::read(call, FIRST_BLOCK)?);
    while let Some(block) = next {
        if block.owner == owner {
            Mcb { owner: FREE, ..block }.write(call);
        }
        next = block.next(call)?;
    }
    Ok(())
}

/// Returns the new size. A block that cannot grow enough is left as large as it can be, as in DOS.
pub(super) fn resize(call: &mut CallContext, segment: u16, size: u16, owner: u16) -> Result<u16, DosError> {
    let mut block = Mcb::read(call, segment.wrapping_sub(1))?;
    block.grow(call)?;
    Mcb { owner, ..block }.trim(call, size);
    Ok(size.min(block.size))
}

impl Kernel {
    /// Returns the segment of a new block that belongs to the running process.
    pub(super) fn allocate(&self, call: &mut CallContext, size: u16) -> Result<u16, DosError> {
        const FIRST_FIT: u16 = 0;
        const BEST_FIT: u16 = 1;
        let mut fitting = free_blocks(call)?.into_iter().filter(|block| block.size >= size);
        let mut block = match self.allocation_strategy {
            FIRST_FIT => fitting.next(),
            BEST_FIT => fitting.min_by_key(|block| block.size),
            _ => fitting.next_back(),
        }
        .ok_or(DosError::OutOfMemory)?;
        if self.allocation_strategy > BEST_FIT && size < block.size {
            // Last fit takes the top of the block.
            block.trim(call, block.size - size - 1);
            block = Mcb { at: block.at + block.size - size, size, ..block };
        }
        Mcb { owner: self.psp, ..block }.trim(call, size);
        Ok(block.at + 1)
    }

    /// Function 48h: allocate memory.
    pub(super) fn allocate_function(&self, call: &mut CallContext) -> DosResult {
        let segment = self.allocate(call, call.regs.bx);
        if segment == Err(DosError::OutOfMemory) {
            call.regs.bx = largest_free(call)?;
        }
        call.regs.ax = segment?;
        Ok(())
    }

    /// Function 4Ah: resize a memory block.
    pub(super) fn resize_function(&self, call: &mut CallContext) -> DosResult {
        let wanted = call.regs.bx;
        call.regs.bx = resize(call, call.regs.es, wanted, self.psp)?;
        call.regs.ax = call.regs.es;
        if call.regs.bx < wanted { Err(DosError::OutOfMemory.into()) } else { Ok(()) }
    }
}
