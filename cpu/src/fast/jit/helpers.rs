//! The *helpers*: the Rust functions that machine code calls. Those with `LOGS` set are for translations that run while a
//! call is being memoised, and add to its [log](crate::fast::access_log).

use super::frame::Frame;
use crate::bus::Bus;
use crate::device_accesses::{OUTPUT, READ, WRITE};
use crate::width::Byte;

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
    pub output_byte: usize,
    pub output_to_hot_port: [usize; 2],
    /// For a read and for a write, of 1, 2 or 4 bytes. `None` unless the translation logs.
    pub log_memory: Option<[[usize; 3]; 2]>,
}

impl Helpers {
    pub fn of<B: Bus, const LOGS: bool>() -> Self {
        let address = |helper: Helper<B>| helper as usize;
        let log_read = [log_memory::<B, READ, 1>, log_memory::<B, READ, 2>, log_memory::<B, READ, 4>];
        let log_write = [log_memory::<B, WRITE, 1>, log_memory::<B, WRITE, 2>, log_memory::<B, WRITE, 4>];
        Self {
            run_handlers: address(run_handlers),
            read_device: [read_device::<B, false, LOGS>, read_device::<B, true, LOGS>].map(address),
            write_device: [write_device::<B, false, LOGS>, write_device::<B, true, LOGS>].map(address),
            input: address(input),
            output_byte: address(output_byte),
            output_to_hot_port: [output_to_hot_port::<B, false, LOGS>, output_to_hot_port::<B, true, LOGS>]
                .map(address),
            log_memory: LOGS.then(|| [log_read.map(address), log_write.map(address)]),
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

/// Logs an access to RAM that is about to be made.
extern "sysv64" fn log_memory<B: Bus, const KIND: u32, const BYTES: u32>(
    frame: &mut Frame<B>,
    first: u32,
    _: u32,
) -> u32 {
    for address in first..first + BYTES {
        let value = frame.run.bus.memory()[address as usize];
        frame.run.log::<Byte, true>(KIND, address, value.into());
    }
    0
}

/// Like [`write_device`], it must not be called while the write barrier keeps an undo log, which it would have to drop.
extern "sysv64" fn read_device<B: Bus, const WORD: bool, const LOGS: bool>(
    frame: &mut Frame<B>,
    address: u32,
    _: u32,
) -> u32 {
    frame.run.log_device::<LOGS>(READ, address, 0);
    if WORD {
        frame.run.log_device::<LOGS>(READ, address + 1, 0);
    }
    let bus = &mut *frame.run.bus;
    let value = if WORD { bus.read_device_word(address) } else { bus.read_device(address).into() };
    frame.shared.memory = bus.memory_mut().as_mut_ptr();
    value.into()
}

extern "sysv64" fn write_device<B: Bus, const WORD: bool, const LOGS: bool>(
    frame: &mut Frame<B>,
    address: u32,
    value: u32,
) -> u32 {
    frame.run.log_device::<LOGS>(WRITE, address, value as u8);
    if WORD {
        frame.run.log_device::<LOGS>(WRITE, address + 1, (value >> 8) as u8);
    }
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

/// It diverts, having done nothing, unless the port is [hot](Bus::is_hot_port), and for a word, even.
extern "sysv64" fn output_to_hot_port<B: Bus, const WORD: bool, const LOGS: bool>(
    frame: &mut Frame<B>,
    access: u32,
    value: u32,
) -> u32 {
    let port = access as u16;
    if WORD && port & 1 != 0 || !frame.run.bus.is_hot_port(port) {
        return DIVERT;
    }
    frame.with_port(|run| {
        run.log_device::<LOGS>(OUTPUT, port.into(), value as u8);
        run.bus.output(port, value as u8, run.clock);
        if WORD {
            run.log_device::<LOGS>(OUTPUT, (port | 1).into(), (value >> 8) as u8);
            run.bus.output(port | 1, (value >> 8) as u8, run.clock);
        }
    });
    0
}
