//! The log of a call's accesses, and the read and write sets that [memoisation](super::memoisation) keeps
//! from it. Only [`AccessSets::replay`] changes memory or uses a device.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::RunContext;
use super::taint::TaintSummary;
use crate::address::{MEMORY_SIZE, Memory};
use crate::bus::{Bus, Region};
use crate::device_accesses::{ByteAccess, DeviceAccesses, READ, WRITE};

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

/// A call's sets in a form that tests can compare: the bytes read and written, by address, and its uses of devices.
#[cfg(all(test, jit))]
pub(crate) type ListedAccesses = ([std::collections::BTreeMap<u32, u8>; 2], Vec<crate::DeviceAccess>);

#[cfg(all(test, jit))]
impl AccessSets {
    pub fn list(&self, lists: &DeviceLists) -> ListedAccesses {
        let reads = self.read_set.iter().cloned().flatten().zip(self.read_values.iter().copied());
        let writes = self.write_set.iter().map(|write| (write.address(), write.value()));
        ([reads.collect(), writes.collect()], lists.lists[self.device_list].at(self.device_base).collect())
    }
}

/// A mark on a byte of memory: the call has read or written it, so a further read adds nothing to the sets.
pub(super) const TOUCHED: u8 = 1;
/// The same for a further write.
pub(super) const WRITTEN: u8 = 2;

/// What a call has done so far.
pub(super) struct AccessLog {
    /// For each byte of memory, [`TOUCHED`] and [`WRITTEN`]. They are all zero between calls.
    pub marks: Box<Memory>,
    /// The bytes that have marks, in the order of their first access.
    first_accesses: Vec<ByteAccess>,
    /// Every access to device memory or a port. Past the capacity it wraps round, which spares `push_device` a branch.
    /// The log is then unusable.
    device_accesses: Box<[ByteAccess; CAPACITY]>,
    device_count: usize,
    /// The call did something that a replay cannot reproduce: see [`RunContext::forbid_replay`].
    pub unrepeatable: bool,
    /// The byte registers that hold a byte from a device now.
    pub tainted: u8,
}

impl AccessLog {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            marks: vec![0; MEMORY_SIZE].try_into().expect("the length is right"),
            first_accesses: Vec::new(),
            device_accesses: vec![ByteAccess::default(); CAPACITY].try_into().expect("the length is right"),
            device_count: 0,
            unrepeatable: false,
            tainted: 0,
        })
    }

    pub fn clear(&mut self) {
        self.first_accesses.drain(..).for_each(|access| self.marks[access.address() as usize] = 0);
        (self.device_count, self.unrepeatable, self.tainted) = (0, false, 0);
    }

    /// Adds a read or a write of RAM or ROM. The value of a write is not used. In WebAssembly, a copy of this in every
    /// handler would add kilobytes to the download.
    #[cfg_attr(switch_dispatch, inline(never))]
    #[cfg_attr(not(switch_dispatch), inline(always))]
    pub fn push(&mut self, kind: u32, address: u32, value: u8) {
        let marks = &mut self.marks[address as usize % MEMORY_SIZE];
        let is_first = *marks == 0;
        *marks |= if kind == READ { TOUCHED } else { TOUCHED | WRITTEN };
        if is_first {
            self.push_first(ByteAccess::new(kind, address, value));
        }
    }

    #[cold]
    #[inline(never)]
    fn push_first(&mut self, access: ByteAccess) {
        self.first_accesses.push(access);
    }

    /// Adds an access to device memory or a port. For a read, `value` must be 0.
    #[inline(always)]
    pub fn push_device(&mut self, kind: u32, address: u32, value: u8) {
        self.device_accesses[self.device_count % CAPACITY] = ByteAccess::new(kind, address, value);
        self.device_count += 1;
    }

    /// Follows the call through a superblock that has this effect on taint. Returns false, having changed nothing, if the
    /// call can no longer be memoised.
    #[inline(always)]
    pub fn follow(&mut self, taint: TaintSummary) -> bool {
        let fits = self.first_accesses.len() + self.device_count <= CAPACITY;
        let tainted = taint.apply(self.tainted).filter(|_| fits && !self.unrepeatable);
        self.tainted = tainted.unwrap_or(self.tainted);
        tainted.is_some()
    }

    /// Reduces the log to sets. `memory` must be as the call left it.
    pub fn summarise<B: Bus>(&self, memory: &Memory, lists: &mut DeviceLists) -> AccessSets {
        let most = self.first_accesses.len();
        let (mut read_set, mut read_values, mut write_set) =
            (Vec::<Range<u32>>::with_capacity(most), Vec::with_capacity(most), Vec::with_capacity(most));
        for access in &self.first_accesses {
            let address = access.address();
            if access.kind() == READ {
                read_values.push(access.value());
                match read_set.last_mut() {
                    Some(run) if run.end == address => run.end += 1,
                    _ => read_set.push(address..address + 1),
                }
            }
            if self.marks[address as usize] & WRITTEN != 0 && B::region(address) == Region::Ram {
                write_set.push(ByteAccess::new(WRITE, address, memory[address as usize]));
            }
        }
        let (list, device_base) = DeviceAccesses::of_logged(&self.device_accesses[..self.device_count]);
        AccessSets {
            read_set: read_set[..].into(),
            read_values: read_values[..].into(),
            write_set: write_set[..].into(),
            device_list: lists.share(list),
            device_base,
        }
    }
}
