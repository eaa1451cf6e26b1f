//! Where machine code and Rust meet: the data that they share while a translation runs, and the *helpers*, which are the
//! Rust functions that it calls.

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
    memory: *mut u8,
    marks: *const u8,
    saved_queue: *mut u8,
    links: *const [Link; 2],
    entries: *const Entry,
    /// The registers of the idle detector's sample, if `sample_block` is one.
    sample: *const RegisterFile,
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
    const _: () = assert!(size_of::<Shared>() <= i8::MAX as usize);

    offsets!(
        REGISTERS: registers, MEMORY: memory, MARKS: marks, SAVED_QUEUE: saved_queue, LINKS: links,
        ENTRIES: entries, SAMPLE: sample, CLOCK: clock, LIMIT: limit, CHAIN_UNTIL: chain_until, SAMPLE_BLOCK: sample_block,
        WRITABLE_MARKS: writable_marks, STATUS: status, STEPS: steps, CONTROL: control, INTR: intr,
        DEVICE_DATA: device_data, DEVICE_ADDRESS: device_address, SPARE: spare
    );
}

/// Machine code has a pointer to `shared`, which is also one to the whole.
#[repr(C)]
pub(super) struct Frame<'r, 'a, B> {
    shared: Shared,
    run: &'r mut RunContext<'a, B>,
    blocks: &'r mut [Superblock<B>],
    /// Where a handler left its superblock.
    stopped_at: (u32, BlockExit),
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
        let (links, entries) = chains.tables();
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
        };
        let mut frame = Self { shared, run, blocks, stopped_at: Default::default() };
        frame.hand_to_machine_code();
        frame
    }

    /// After machine code has returned `key`: brings the context up to date, and tells which superblock was left and how.
    #[inline(always)]
    pub fn finish(mut self, key: Option<ExitKey>, chains: &Chains) -> (u32, BlockExit) {
        let Some(key) = key else { return self.stopped_at };
        let (block, exit, ip) = chains.exit(key);
        self.hand_to_context();
        self.run.registers.ip = ip;
        (block, exit)
    }

    #[inline(always)]
    fn hand_to_context(&mut self) {
        let Shared { status, steps, control, clock, .. } = self.shared;
        let overflow = if status & 1 != 0 { flag::OVERFLOW } else { 0 };
        let direction = if steps == BACKWARD { flag::DIRECTION } else { 0 };
        let word = status as u16 >> 8 | overflow | direction | control as u16;
        (self.run.registers.flags, self.run.clock) = (Flags::from_word(word), clock);
    }

    #[inline(always)]
    fn hand_to_machine_code(&mut self) {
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
    fn stop_chaining_if_needed(&mut self) -> bool {
        if self.run.needs_interpreter {
            self.shared.chain_until = 0;
        }
        self.run.needs_interpreter
    }

    /// A loop that uses a port is not idle.
    #[inline(always)]
    fn with_port<T>(&mut self, access: impl FnOnce(&mut RunContext<B>) -> T) -> T {
        self.run.barrier.drop_undo_log();
        self.run.clock = self.shared.clock;
        let result = access(self.run);
        self.after_using_bus();
        result
    }
}

/// Every helper has this type, so that one routine can call any.
type Helper<B> = extern "sysv64" fn(&mut Frame<B>, u32, u32) -> u32;

/// Set in the result of a helper if the translation cannot simply go on.
pub(super) const DIVERT: u32 = 1 << 16;

/// The addresses of the helpers for one type of bus. Each pair is for a byte and a word.
#[derive(Clone, Copy)]
pub(super) struct Helpers {
    pub run_handlers: usize,
    pub read_device: [usize; 2],
    pub write_device: [usize; 2],
    pub input: usize,
    pub output: [usize; 2],
}

impl Helpers {
    pub fn of<B: Bus>() -> Self {
        let address = |helper: Helper<B>| helper as usize;
        Self {
            run_handlers: address(run_handlers),
            read_device: [address(read_device::<B, false>), address(read_device::<B, true>)],
            write_device: [address(write_device::<B, false>), address(write_device::<B, true>)],
            input: address(input),
            output: [address(output_byte), address(output_word)],
        }
    }
}

/// Executes ops of a superblock by their handlers. `ops` has the index of the first in its lower half, and of the one after
/// the last in its upper. It diverts if they leave the superblock.
extern "sysv64" fn run_handlers<B: Bus>(frame: &mut Frame<B>, block: u32, ops: u32) -> u32 {
    frame.hand_to_context();
    let (superblock, end) = (&mut frame.blocks[block as usize], ops as usize >> 16);
    frame.run.repeat_limit = frame.run.limit - superblock.max_clocks;
    let exit = superblock.execute_range(ops as usize & 0xFFFF..end, frame.run);
    if exit.ops_left > superblock.ops.len() - end {
        frame.stopped_at = (block, exit);
        return DIVERT;
    }
    frame.hand_to_machine_code();
    0
}

/// Like [`write_device`], it must not be called while the write barrier keeps an undo log, which it would have to drop.
extern "sysv64" fn read_device<B: Bus, const WORD: bool>(frame: &mut Frame<B>, address: u32, _: u32) -> u32 {
    let bus = &mut *frame.run.bus;
    let value = if WORD { bus.read_device_word(address) } else { bus.read_device(address).into() };
    frame.shared.memory = bus.memory_mut().as_mut_ptr();
    value.into()
}

extern "sysv64" fn write_device<B: Bus, const WORD: bool>(
    frame: &mut Frame<B>,
    address: u32,
    value: u32,
) -> u32 {
    let bus = &mut *frame.run.bus;
    bus.write_device(address, value as u8);
    if WORD {
        bus.write_device(address + 1, (value >> 8) as u8);
    }
    frame.shared.memory = bus.memory_mut().as_mut_ptr();
    0
}

/// `access` has the port in its lower half and [`Op::port_clock`](crate::fast::op::Op::port_clock) in its upper. It diverts
/// if the interpreter must take over afterwards.
extern "sysv64" fn input<B: Bus>(frame: &mut Frame<B>, access: u32, _: u32) -> u32 {
    let (port, port_clock) = (access as u16, (access >> 16) as u16);
    let value = frame.with_port(|run| run.access_port(port_clock, |bus, clock| bus.input(port, clock)));
    u32::from(value) | if frame.stop_chaining_if_needed() { DIVERT } else { 0 }
}

/// The counterpart of [`input`].
extern "sysv64" fn output_byte<B: Bus>(frame: &mut Frame<B>, access: u32, value: u32) -> u32 {
    let (port, port_clock) = (access as u16, (access >> 16) as u16);
    frame.with_port(|run| {
        if B::ignores_clock(port) {
            run.bus.output(port, value as u8, run.clock);
        } else {
            run.access_port(port_clock, |bus, clock| bus.output(port, value as u8, clock));
        }
    });
    if frame.stop_chaining_if_needed() { DIVERT } else { 0 }
}

/// It diverts, having done nothing, unless the port is even and [hot](Bus::is_hot_port).
extern "sysv64" fn output_word<B: Bus>(frame: &mut Frame<B>, access: u32, value: u32) -> u32 {
    let port = access as u16;
    if port & 1 != 0 || !frame.run.bus.is_hot_port(port) {
        return DIVERT;
    }
    frame.with_port(|run| {
        run.bus.output(port, value as u8, run.clock);
        run.bus.output(port | 1, (value >> 8) as u8, run.clock);
    });
    0
}
