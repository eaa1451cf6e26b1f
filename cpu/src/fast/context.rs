//! [`RunContext`]: the processor's state while it executes superblocks, and the memory and port accesses that
//! handlers make. These go through the write barrier, and into the access log while a call is being memoised.
//!
//! `MEMOISING` is a `const` parameter throughout. It is false in a handler that has already checked that
//! there is no access log, so that the usual handlers contain no code for one.

use super::access_log::AccessLog;
use super::guard::TimingInputs;
use super::op::BlockExit;
use super::saved_queue::SavedQueue;
use super::write_barrier::{CHECKED, CODE, PREFETCHED, WriteBarrier};
use crate::address::{MEMORY_SIZE, linear};
use crate::bus::{Bus, Region, WaitStates, read_byte, write_byte};
use crate::bus_unit::{BusUnit, QUEUE_BYTES};
use crate::chip::Chip;
use crate::device_accesses::{READ, WRITE};
use crate::register_file::{Reg, RegisterFile};
use crate::width::{Byte, Width};

/// A write that changed a byte just after the running instruction. If the byte had already been fetched, its
/// old value must still be executed. Only a timing pass can tell whether it had.
pub(super) struct QueueWrite {
    /// The length of the instruction's timing inputs just before the write.
    pub position: u32,
    pub address: u32,
    pub old: u8,
    pub new: u8,
}

/// Whether an access takes two bus cycles, being a word at an odd address.
#[inline(always)]
pub(super) fn is_split(word: bool, offset: u16) -> bool {
    word && offset & 1 != 0
}

/// The linear address of an access, unless it wraps round the end of memory.
#[inline(always)]
pub(super) fn flat_address(word: bool, segment: u16, offset: u16) -> Option<usize> {
    let address = 16 * usize::from(segment) + usize::from(offset);
    (address + 1 + usize::from(word) <= MEMORY_SIZE).then_some(address)
}

/// Whether the byte or word at `address` is wholly in RAM.
#[inline(always)]
pub(super) fn is_ram<B: Bus>(address: usize, word: bool) -> bool {
    B::region(address as u32) == Region::Ram && B::region(address as u32 + u32::from(word)) == Region::Ram
}

pub(super) struct RunContext<'a, B> {
    /// IP is up to date only between superblocks.
    pub registers: RegisterFile,
    pub is_80286: bool,
    pub bus: &'a mut B,
    pub barrier: &'a mut WriteBarrier,
    pub saved_queue: &'a mut SavedQueue,
    /// The clock at the superblock's entry, plus the clocks since then that timing inputs leave out: most of
    /// a multiplication, division or long shift, and the later iterations of a repeated string instruction.
    pub clock: u64,
    /// The deadline or the board's next event, whichever is first. No instruction may start at it or later.
    pub limit: u64,
    /// The clock by which a repeated string instruction must end to leave time for the rest of its
    /// superblock.
    pub repeat_limit: u64,
    pub wait_states: WaitStates,
    /// The wait states of memory accesses since the current iteration of a string instruction began.
    pub iteration_waits: u64,
    /// INTR is high but masked, so an instruction that enables interrupts must hand over to the interpreter.
    pub intr: bool,
    /// Something has happened after which the dispatcher must return, and the interpreter take a step.
    pub needs_interpreter: bool,
    /// The instruction that is [writing slowly](Self::access_slowly) has already flushed the queue.
    pub jumped: bool,
    /// The running instruction has changed a byte whose version the superblock may have checked already.
    pub version_changed: bool,
    /// Where the handlers last stopped.
    pub exit: BlockExit,
    /// Made by the last instruction only, since each sets `needs_interpreter`.
    pub queue_writes: Vec<QueueWrite>,
    /// The bus unit after those writes. Its queue may hold bytes that memory no longer does.
    pub unit_with_stale_queue: Option<BusUnit>,
    /// Present while a call is being memoised.
    pub access_log: Option<Box<AccessLog>>,
    /// SP on entry to that call's subroutine, by which its return is recognised.
    pub call_sp: Option<u16>,
    /// That subroutine has just returned.
    pub call_returned: bool,
}

impl<B: Bus> RunContext<'_, B> {
    /// Never an 8088, which the compiler can see, so that handlers have no code for one.
    #[inline(always)]
    pub fn chip(&self) -> Chip {
        if self.is_80286 { Chip::I80286 } else { Chip::I8086 }
    }

    /// Adds an access to RAM or ROM to the log of the call that is being memoised, if there is one.
    #[inline(always)]
    pub fn log<W: Width, const MEMOISING: bool>(&mut self, kind: u32, address: u32, value: u16) {
        debug_assert!(MEMOISING || self.access_log.is_none());
        if MEMOISING && let Some(log) = &mut self.access_log {
            log.push(kind, address, value as u8);
            if W::WORD {
                log.push(kind, address + 1, (value >> 8) as u8);
            }
        }
    }

    /// The same for a byte of device memory or a port.
    #[inline(always)]
    pub fn log_device<const MEMOISING: bool>(&mut self, kind: u32, address: u32, value: u8) {
        debug_assert!(MEMOISING || self.access_log.is_none());
        if MEMOISING && let Some(log) = &mut self.access_log {
            log.push_device(kind, address, value);
        }
    }

    /// Keeps the call that is being logged, if there is one, from being memoised. This is for writes to the
    /// prefetch queue, and for code that keeps changing, which the read set leaves out.
    #[inline(always)]
    pub fn forbid_replay(&mut self) {
        if let Some(log) = &mut self.access_log {
            log.unrepeatable = true;
        }
    }

    /// The eight bytes from `address` on, least significant first. Recording leaves out code that is too near
    /// the end of memory for this.
    #[inline(always)]
    pub fn code_bytes(&self, address: u32) -> u64 {
        let bytes = self.bus.memory()[address as usize..].first_chunk();
        u64::from_le_bytes(*bytes.expect("the code is recordable"))
    }

    #[inline(always)]
    pub fn read_ram<W: Width, const MEMOISING: bool>(&mut self, address: usize) -> u16 {
        let memory = self.bus.memory();
        let value = u16::from_le_bytes([memory[address], memory[address + usize::from(W::WORD)]]) & W::MASK;
        self.log::<W, MEMOISING>(READ, address as u32, value);
        value
    }

    /// The caller must have checked [`WriteBarrier::allows`].
    #[inline(always)]
    pub fn write_ram<W: Width, const MEMOISING: bool>(&mut self, address: usize, value: u16) {
        debug_assert!(self.barrier.allows(address, W::WORD));
        let bytes = usize::from(W::BYTES);
        self.bus.memory_mut()[address..address + bytes].copy_from_slice(&value.to_le_bytes()[..bytes]);
        self.log::<W, MEMOISING>(WRITE, address as u32, value);
    }

    /// Accesses a port at its exact clock. If that changes INTR, or brings the board's next event before the
    /// limit, the limit no longer holds and the interpreter must take over.
    #[inline(never)]
    pub fn access_port<T>(&mut self, port_clock: u16, access: impl FnOnce(&mut B, u64) -> T) -> T {
        debug_assert!(self.access_log.is_none());
        let clock = self.clock + u64::from(port_clock);
        let result = access(self.bus, clock);
        let intr = self.bus.interrupt_requested(clock);
        self.needs_interpreter |= intr != self.intr || !intr && self.bus.next_event() < self.limit;
        result
    }

    /// Reads memory of any kind, or writes `written` to it, byte by byte. Returns the value read, and
    /// `inputs` with the access appended.
    #[cold]
    #[inline(never)]
    pub fn access_slowly<W: Width, const WRITES: bool>(
        &mut self,
        segment: u16,
        offset: u16,
        written: u16,
        mut inputs: TimingInputs,
    ) -> (u16, TimingInputs) {
        let (mut bytes, mut device_bytes) = (written.to_le_bytes(), 0);
        device_bytes += self.access_byte::<WRITES>(linear(segment, offset), &mut bytes[0], inputs);
        if W::WORD {
            device_bytes +=
                self.access_byte::<WRITES>(linear(segment, offset.wrapping_add(1)), &mut bytes[1], inputs);
        }
        self.iteration_waits += u64::from(device_bytes) * u64::from(self.wait_states.device);
        inputs.push_access(W::WORD, is_split(W::WORD, offset), device_bytes);
        (u16::from_le_bytes(bytes), inputs)
    }

    /// Writes `value`, or reads into it. Returns 1 if the byte is a device's, and otherwise 0.
    #[inline(always)]
    fn access_byte<const WRITES: bool>(&mut self, address: u32, value: &mut u8, inputs: TimingInputs) -> u8 {
        let region = B::region(address);
        if WRITES {
            if region == Region::Ram {
                self.before_ram_write(address, *value, inputs);
            }
            write_byte(self.bus, address, *value);
        } else {
            *value = read_byte(self.bus, address);
        }
        let kind = if WRITES { WRITE } else { READ };
        if region == Region::Device {
            self.log_device::<true>(kind, address, if WRITES { *value } else { 0 });
            // A loop that uses a device is not idle.
            self.barrier.drop_undo_log();
        } else {
            self.log::<Byte, true>(kind, address, (*value).into());
        }
        (region == Region::Device).into()
    }

    /// Tells the write barrier of a write, and checks whether the byte may be in the prefetch queue.
    #[inline(never)]
    fn before_ram_write(&mut self, address: u32, new: u8, inputs: TimingInputs) {
        let old = self.bus.memory()[address as usize];
        let changed = self.barrier.before_write(address, old != new, self.bus.memory());
        self.needs_interpreter |= changed & CODE != 0;
        self.version_changed |= changed & CHECKED != 0;
        let (cs, ip) = (self.registers.word(Reg::Cs), self.registers.ip);
        let in_segment = address.wrapping_sub(linear(cs, 0)) % MEMORY_SIZE as u32;
        let may_be_queued =
            u16::try_from(in_segment).is_ok_and(|offset| offset.wrapping_sub(ip) < QUEUE_BYTES.into());
        if may_be_queued {
            self.forbid_replay();
        }
        // Short of a jump, an instruction has saved the bytes in its queue that are not marked.
        if may_be_queued && (changed & PREFETCHED != 0 || self.jumped && old != new) {
            self.queue_writes.push(QueueWrite { position: inputs.len(), address, old, new });
            self.needs_interpreter = true;
        }
    }
}
