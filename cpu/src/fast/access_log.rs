//! The log of a call's accesses, and the read and write sets that [memoisation](super::memoisation) keeps
//! from it. Only [`AccessSets::replay`] changes memory or uses a device.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::context::RunContext;
use crate::address::{MEMORY_SIZE, Memory};
use crate::bus::{Bus, Region};

/// The log's capacity. A call that makes more accesses is unlikely to recur exactly.
const CAPACITY: usize = 1 << 16;

/// An access to one byte: its kind in bits 28-31, its address or port in bits 8-27, and its value in bits
/// 0-7.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ByteAccess(u32);

/// The kinds of access: to memory, in either direction, and to a port. A call that reads a port is not
/// memoised.
pub(super) const READ: u32 = 0;
pub(super) const WRITE: u32 = 1;
pub(super) const OUTPUT: u32 = 2;

impl ByteAccess {
    #[inline(always)]
    fn new(kind: u32, address: u32, value: u8) -> Self {
        Self(kind << 28 | address << 8 | u32::from(value))
    }

    #[inline(always)]
    fn kind(self) -> u32 {
        self.0 >> 28
    }

    #[inline(always)]
    fn address(self) -> u32 {
        (self.0 >> 8) % MEMORY_SIZE as u32
    }

    #[inline(always)]
    fn value(self) -> u8 {
        self.0 as u8
    }
}

/// Every access of a call to device memory or a port, in order. Addresses in memory count from the first of them.
type DeviceAccesses = Arc<[ByteAccess]>;

/// The lists of device accesses that calls have made. A picture takes the same list wherever it is drawn, so each
/// is kept only once.
#[derive(Default)]
pub(super) struct DeviceLists {
    lists: FxHashSet<DeviceAccesses>,
    /// The host memory that they take.
    pub bytes: usize,
}

impl DeviceLists {
    fn share(&mut self, accesses: &[ByteAccess]) -> DeviceAccesses {
        self.lists.get(accesses).cloned().unwrap_or_else(|| {
            let list = DeviceAccesses::from(accesses);
            self.bytes += size_of_val(accesses);
            self.lists.insert(list.clone());
            list
        })
    }
}

/// What a call depends on in memory, and what it does to memory and devices.
pub(super) struct AccessSets {
    /// The bytes of RAM and ROM that it read before writing them, as runs of addresses.
    read_set: Box<[Range<u32>]>,
    /// The values that it read there, run after run.
    read_values: Box<[u8]>,
    /// The bytes of RAM that it wrote, with their final values.
    write_set: Box<[ByteAccess]>,
    device_accesses: DeviceAccesses,
    /// The address from which those count.
    device_base: u32,
}

impl AccessSets {
    /// The bytes of host memory that a memoised call takes, without its [shared](DeviceLists) list.
    pub fn size(&self) -> usize {
        const OVERHEAD: usize = 1024;
        OVERHEAD + size_of_val(&*self.read_set) + self.read_values.len() + size_of_val(&*self.write_set)
    }

    /// Whether memory matches the read set, and no byte of the write set has since been recorded as code.
    pub fn can_replay<B: Bus>(&self, run: &RunContext<B>) -> bool {
        let memory = run.bus.memory();
        let values_after = |values, read: &Range<u32>| {
            <[u8]>::strip_prefix(values, &memory[read.start as usize..read.end as usize])
        };
        self.read_set.iter().try_fold(&*self.read_values, values_after).is_some()
            && !self.write_set.iter().any(|write| run.barrier.is_code(write.address()))
    }

    /// Repeats the device accesses and stores the write set. Reads are repeated too, for their side effects.
    pub fn replay<B: Bus>(&self, run: &mut RunContext<B>) {
        if !self.device_accesses.is_empty() {
            run.barrier.drop_undo_log();
        }
        repeat_device_accesses(run.bus, &self.device_accesses, self.device_base, run.clock);
        for write in &self.write_set {
            let old = std::mem::replace(&mut run.bus.memory_mut()[write.address() as usize], write.value());
            run.barrier.before_write(write.address(), old, false);
        }
    }
}

/// It is a function of its own so that the compiler knows that nothing else changes the bus meanwhile.
#[inline(never)]
fn repeat_device_accesses<B: Bus>(bus: &mut B, accesses: &[ByteAccess], base: u32, clock: u64) {
    for access in accesses {
        let address = (base + access.address()) % MEMORY_SIZE as u32;
        match access.kind() {
            READ => _ = bus.read_device(address),
            WRITE => bus.write_device(address, access.value()),
            _ => bus.output(access.address() as u16, access.value(), clock),
        }
    }
}

/// Every access that a call has made so far, in order.
pub(super) struct AccessLog {
    /// Past the capacity it wraps round, which spares `push` a branch. The log is then unusable.
    accesses: Box<[ByteAccess; CAPACITY]>,
    count: usize,
    /// The call did something that a replay cannot reproduce: see [`RunContext::forbid_replay`].
    pub unrepeatable: bool,
    /// Scratch space for [`Self::summarise`]: for each byte of memory, a bit for the kind of access last
    /// added to a set. It is all zero between calls.
    seen: Vec<u8>,
}

impl AccessLog {
    pub fn new() -> Box<Self> {
        let accesses = vec![ByteAccess(0); CAPACITY].try_into().expect("the length is right");
        Box::new(Self { accesses, count: 0, unrepeatable: false, seen: vec![0; MEMORY_SIZE] })
    }

    pub fn clear(&mut self) {
        (self.count, self.unrepeatable) = (0, false);
    }

    #[inline(always)]
    pub fn push(&mut self, kind: u32, address: u32, value: u8) {
        self.accesses[self.count % CAPACITY] = ByteAccess::new(kind, address, value);
        self.count += 1;
    }

    pub fn is_usable(&self) -> bool {
        !self.unrepeatable && self.count <= CAPACITY
    }

    /// Reduces the log to sets. `memory` must be as the call left it.
    pub fn summarise<B: Bus>(&mut self, memory: &Memory, lists: &mut DeviceLists) -> AccessSets {
        let (mut reads, mut writes, mut devices) = (Vec::new(), Vec::new(), Vec::with_capacity(self.count));
        let mut device_base = None;
        for &access in &self.accesses[..self.count] {
            let (kind, address) = (access.kind(), access.address());
            if kind == OUTPUT {
                devices.push(access);
                continue;
            } else if B::region(address) == Region::Device {
                let offset = address.wrapping_sub(*device_base.get_or_insert(address)) % MEMORY_SIZE as u32;
                // A replay does not use the value that was read, and without it more lists are equal.
                devices.push(ByteAccess::new(kind, offset, if kind == READ { 0 } else { access.value() }));
                continue;
            }
            let seen = &mut self.seen[address as usize];
            if kind == READ && *seen == 0 {
                reads.push(access);
                *seen = 1 << READ;
            } else if kind == WRITE && *seen & 1 << WRITE == 0 && B::region(address) == Region::Ram {
                writes.push(ByteAccess::new(WRITE, address, memory[address as usize]));
                *seen = 1 << WRITE;
            }
        }
        reads.iter().chain(&writes).for_each(|access| self.seen[access.address() as usize] = 0);
        let runs = reads.chunk_by(|read, next| read.address() + 1 == next.address());
        AccessSets {
            read_set: runs.map(|run| run[0].address()..run[0].address() + run.len() as u32).collect(),
            read_values: reads.iter().map(|read| read.value()).collect(),
            write_set: writes.into(),
            device_accesses: lists.share(&devices),
            device_base: device_base.unwrap_or(0),
        }
    }
}
