//! Where machine code and Rust meet: the data that they share while a translation runs.

use std::mem::offset_of;
use std::ptr::{null, null_mut};

use super::chaining::{Chains, Entry, ExitKey, Link};
use crate::bus::Bus;
use crate::fast::context::RunContext;
use crate::fast::idle_loops::IdleDetector;
use crate::fast::op::BlockExit;
use crate::fast::superblock::{NO_BLOCK, Superblock};
use crate::flags::Flags;
use crate::register_file::RegisterFile;
use crate::registers::flag;

/// What a string instruction adds to SI and DI: for a byte in the lower half, and for a word in the upper.
pub(super) const FORWARD: u32 = 0x0002_0001;
pub(super) const BACKWARD: u32 = 0xFFFE_FFFF;

/// What machine code reads and writes, at the offsets in [`at`].
#[repr(C)]
pub(super) struct Shared {
    registers: *mut RegisterFile,
    pub memory: *mut u8,
    marks: *const u8,
    saved_queue: *mut u8,
    links: *const [Link; 2],
    entries: *const Entry,
    /// The registers of the idle detector's sample, if `sample_block` is one.
    sample: *const RegisterFile,
    /// [`AccessLog::marks`](crate::fast::access_log::AccessLog::marks), while a call is being logged.
    log_marks: *const u8,
    /// [`RunContext::clock`].
    pub clock: u64,
    /// [`RunContext::limit`].
    limit: u64,
    /// From this clock on, every exit returns to the dispatcher.
    chain_until: u64,
    sample_block: u32,
    /// The marks of four bytes that can be written directly.
    writable_marks: u32,
    /// See [`status_of`].
    pub status: u32,
    /// [`FORWARD`] or [`BACKWARD`], which stands for the direction flag.
    steps: u32,
    /// The interrupt and trap flags, at their bits in the flags word.
    control: u32,
    /// [`RunContext::intr`].
    intr: u32,
    /// An operand in device memory is worked on here, between its read and its write.
    device_data: u32,
    device_address: u32,
    /// For the exchange of a register with memory.
    spare: u32,
    /// [`RunContext::call_sp`], while a call is being logged.
    call_sp: u16,
    /// Likewise its tainted registers, as the running superblock found them.
    tainted: u8,
}

/// The status flags as machine code saves them: what LAHF gives in bits 8-15, and overflow in bit 0.
#[inline(always)]
pub(super) fn status_of(flags: &Flags) -> u32 {
    u32::from(flags.word() << 8) | u32::from(flags.overflow())
}

/// The offsets of the fields of [`Shared`]. They fit in a byte, which keeps instructions short.
pub(super) mod at {
    use super::*;

    macro_rules! offsets {
        ($($name:ident: $field:ident),*) => { $(pub const $name: i8 = offset_of!(Shared, $field) as i8;)* };
    }
    const _: () = assert!(size_of::<Shared>() <= i8::MAX as usize + 1);

    offsets!(
        REGISTERS: registers, MEMORY: memory, MARKS: marks, SAVED_QUEUE: saved_queue, LINKS: links,
        ENTRIES: entries, SAMPLE: sample, CLOCK: clock, LIMIT: limit, CHAIN_UNTIL: chain_until, SAMPLE_BLOCK: sample_block,
        WRITABLE_MARKS: writable_marks, STATUS: status, STEPS: steps, CONTROL: control, INTR: intr,
        DEVICE_DATA: device_data, DEVICE_ADDRESS: device_address, SPARE: spare, LOG_MARKS: log_marks, CALL_SP: call_sp, TAINTED: tainted
    );
}

/// Machine code has a pointer to `shared`, which is also one to the whole.
#[repr(C)]
pub(super) struct Frame<'r, 'a, B> {
    pub shared: Shared,
    pub run: &'r mut RunContext<'a, B>,
    pub blocks: &'r mut [Superblock<B>],
    /// Where a handler left its superblock.
    pub stopped_at: (u32, BlockExit),
}

impl<'r, 'a, B: Bus> Frame<'r, 'a, B> {
    #[inline(always)]
    pub fn new(
        run: &'r mut RunContext<'a, B>,
        blocks: &'r mut [Superblock<B>],
        chains: &'r Chains,
        idle: &'r IdleDetector,
        chain_until: u64,
    ) -> Self {
        let log = run.access_log.as_deref();
        let (links, entries) = chains.tables(log.is_some());
        let sample = idle.live_sample(run.barrier);
        let shared = Shared {
            registers: &raw mut run.registers,
            memory: null_mut(),
            marks: run.barrier.marks().as_ptr(),
            saved_queue: run.saved_queue.bytes_mut().as_mut_ptr(),
            links,
            entries,
            sample: sample.map_or(null(), |(_, registers)| registers),
            clock: 0,
            limit: run.limit,
            chain_until,
            sample_block: sample.map_or(NO_BLOCK, |(block, _)| block),
            writable_marks: 0,
            status: 0,
            steps: 0,
            control: 0,
            intr: run.intr.into(),
            device_data: 0,
            device_address: 0,
            spare: 0,
            log_marks: log.map_or(null(), |log| log.marks.as_ptr()),
            call_sp: run.call_sp.unwrap_or(0),
            tainted: log.map_or(0, |log| log.tainted),
        };
        let mut frame = Self { shared, run, blocks, stopped_at: Default::default() };
        frame.hand_to_machine_code();
        frame
    }

    /// After machine code has returned `key`: brings the context up to date, and tells which superblock was left and how.
    #[inline(always)]
    pub fn finish(mut self, key: Option<ExitKey>, chains: &Chains) -> (u32, BlockExit) {
        self.run.access_log.iter_mut().for_each(|log| log.tainted = self.shared.tainted);
        let Some(key) = key else { return self.stopped_at };
        let (block, exit, ip) = chains.exit(key);
        self.hand_to_context();
        self.run.registers.ip = ip;
        (block, exit)
    }

    #[inline(always)]
    pub fn hand_to_context(&mut self) {
        let Shared { status, steps, control, clock, .. } = self.shared;
        let overflow = if status & 1 != 0 { flag::OVERFLOW } else { 0 };
        let direction = if steps == BACKWARD { flag::DIRECTION } else { 0 };
        let word = status as u16 >> 8 | overflow | direction | control as u16;
        (self.run.registers.flags, self.run.clock) = (Flags::from_word(word), clock);
    }

    #[inline(always)]
    pub fn hand_to_machine_code(&mut self) {
        let (flags, shared) = (&self.run.registers.flags, &mut self.shared);
        let word = flags.word();
        shared.status = status_of(flags);
        shared.steps = if flags.control(flag::DIRECTION) { BACKWARD } else { FORWARD };
        shared.control = (word & (flag::INTERRUPT | flag::TRAP)).into();
        shared.clock = self.run.clock;
        self.after_using_bus();
        self.stop_chaining_if_needed();
    }

    #[inline(always)]
    fn after_using_bus(&mut self) {
        self.shared.memory = self.run.bus.memory_mut().as_mut_ptr();
        self.shared.writable_marks = u32::from_ne_bytes([self.run.barrier.writable_marks(); 4]);
    }

    /// Returns whether the interpreter is needed.
    #[inline(always)]
    pub fn stop_chaining_if_needed(&mut self) -> bool {
        if self.run.needs_interpreter {
            self.shared.chain_until = 0;
        }
        self.run.needs_interpreter
    }

    /// A loop that uses a port is not idle.
    #[inline(always)]
    pub fn with_port<T>(&mut self, access: impl FnOnce(&mut RunContext<B>) -> T) -> T {
        self.run.barrier.drop_undo_log();
        self.run.clock = self.shared.clock;
        let result = access(self.run);
        self.after_using_bus();
        result
    }
}
