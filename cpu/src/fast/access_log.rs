//! The log of a call's accesses, and the read and write sets that [memoisation](super::memoisation) keeps
//! from it. Only [`AccessSets::replay`] changes memory or uses a device.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::RunContext;
use super::taint::TaintSummary;
use crate::address::{MEMORY_SIZE, Memory};
use crate::bus::{Bus, Region};
use crate::device_accesses::{ByteAccess, DeviceAccesses, OUTPUT, READ, WRITE};

/// The log's capacity. A call that makes more accesses is unlikely to recur exactly.
const CAPACITY: usize = 1 << 16;

/// The lists of device accesses that calls have made, each kept only once.
#[derive(Default)]
pub(super) struct DeviceLists {
    lists: Vec<DeviceAccesses>,
    indices: FxHashMap<Arc<[ByteAccess]>, usize>,
    /// The host memory that they take, with an allowance for what the board keeps with them.
    pub bytes: usize,
}

impl DeviceLists {
    /// Returns the index of a list that equals `list`.
    fn share(&mut self, list: DeviceAccesses) -> usize {
        *self.indices.entry(list.accesses.clone()).or_insert_with(|| {
            self.bytes += 2 * size_of_val(&*list.accesses);
            self.lists.push(list);
            self.lists.len() - 1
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
    /// An index into the [`DeviceLists`].
    device_list: usize,
    /// The address from which that list counts.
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
    pub fn replay<B: Bus>(&self, lists: &mut DeviceLists, run: &mut RunContext<B>) {
        let list = &mut lists.lists[self.device_list];
        if !list.accesses.is_empty() {
            run.barrier.drop_undo_log();
            run.bus.repeat_accesses(list, self.device_base, run.clock);
        }
        for write in &self.write_set {
            run.barrier.before_write(write.address(), false, run.bus.memory());
            run.bus.memory_mut()[write.address() as usize] = write.value();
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
    /// The byte registers that hold a byte from a device now.
    pub tainted: u8,
    /// Scratch space for [`Self::summarise`]: for each byte of memory, a bit for the kind of access last
    /// added to a set. It is all zero between calls.
    seen: Vec<u8>,
}

impl AccessLog {
    pub fn new() -> Box<Self> {
        let accesses = vec![ByteAccess::default(); CAPACITY].try_into().expect("the length is right");
        Box::new(Self { accesses, count: 0, unrepeatable: false, tainted: 0, seen: vec![0; MEMORY_SIZE] })
    }

    pub fn clear(&mut self) {
        (self.count, self.unrepeatable, self.tainted) = (0, false, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, kind: u32, address: u32, value: u8) {
        self.accesses[self.count % CAPACITY] = ByteAccess::new(kind, address, value);
        self.count += 1;
    }

    /// Follows the call through a superblock that has this effect on taint. Returns false, having changed nothing, if the
    /// call can no longer be memoised.
    #[inline(always)]
    pub fn follow(&mut self, taint: TaintSummary) -> bool {
        let tainted = taint.apply(self.tainted).filter(|_| !self.unrepeatable && self.count <= CAPACITY);
        self.tainted = tainted.unwrap_or(self.tainted);
        tainted.is_some()
    }

    /// Reduces the log to sets. `memory` must be as the call left it.
    pub fn summarise<B: Bus>(&mut self, memory: &Memory, lists: &mut DeviceLists) -> AccessSets {
        let (mut reads, mut writes, mut devices) = (Vec::new(), Vec::new(), Vec::with_capacity(self.count));
        for &access in &self.accesses[..self.count] {
            let (kind, address) = (access.kind(), access.address());
            if kind == OUTPUT || B::region(address) == Region::Device {
                devices.push(access);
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
        let (list, device_base) = DeviceAccesses::new(devices.iter().map(|access| access.unpack(0)));
        AccessSets {
            read_set: runs.map(|run| run[0].address()..run[0].address() + run.len() as u32).collect(),
            read_values: reads.iter().map(|read| read.value()).collect(),
            write_set: writes.into(),
            device_list: lists.share(list),
            device_base,
        }
    }
}
