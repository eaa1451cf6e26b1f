//! The context in which BIOS and DOS services run.
//!
//! A service is a Rust function that runs when the CPU arrives at its entry point in ROM. Its [`CallContext`]
//! holds the caller's registers as they will be after the IRET. The service changes them to return results, and
//! the CPU continues with whatever it leaves there, including CS:IP and SS:SP.

pub(crate) mod callout;
pub(crate) mod ibm_pc_costs;

use cpu::{Registers, flag};

use crate::address::{FarPtr, VIDEO_MEMORY};
use crate::board::Board;
use crate::event::Event;
use callout::{Callout, Callouts};

/// How a service ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Completion {
    /// Go on with the registers as they now are.
    Done,
    /// Discard the changes to registers, halt until an interrupt has been handled, and call the service again.
    Block,
    /// As `Block`, but without halting: pending interrupts run, and the service is called again at once.
    Retry,
    /// Discard the changes to registers and stop the machine. The service is called again when the host has
    /// supplied more standard input.
    NeedsInput,
    /// The first program has ended, with this code.
    Exit(u8),
}

/// A service that changes more bytes than this is not taken to be part of an idle loop.
const MAX_OVERWRITTEN: usize = 32;

/// A byte of memory that a service read or wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServiceAccess {
    pub address: u32,
    pub value: u8,
    pub written: bool,
}

/// The registers that DOS saves on the stack, in the order in which it pushes them.
pub(crate) fn stacked(regs: &mut Registers) -> [&mut u16; 9] {
    let Registers { es, ds, bp, di, si, dx, cx, bx, ax, .. } = regs;
    [es, ds, bp, di, si, dx, cx, bx, ax]
}

/// One call of a service: the caller's registers, access to memory and ports, and the clocks spent.
pub(crate) struct CallContext<'a> {
    pub regs: Registers,
    pub board: &'a mut Board,
    /// The callouts of all unfinished services.
    callouts: &'a mut Callouts,
    /// The address that the call returns to.
    caller: FarPtr,
    /// The CPU's clock when the call was made.
    pub clock: u64,
    /// The CPU clocks that the service has spent so far.
    pub cost: u64,
    /// The same on a 5150, whose services have [costs of their own](ibm_pc_costs).
    pub ibm_pc_cost: u64,
    repeatable: bool,
    /// The addresses and old values of the RAM bytes changed, which the CPU's idle-loop detection needs. `None`
    /// once there are too many, or after a write outside RAM.
    overwritten: Option<Vec<(u32, u8)>>,
    /// The log of memory accesses. `None` unless an observer is attached.
    pub accesses: Option<Vec<ServiceAccess>>,
    /// The callouts that this service has asked for, in order.
    pub new_callouts: Vec<Callout>,
    /// The vector (high byte) and function (low byte) of the last callout, if the service needs its result.
    pub awaited_result: Option<u16>,
}

impl<'a> CallContext<'a> {
    pub fn new(board: &'a mut Board, callouts: &'a mut Callouts, regs: Registers, clock: u64) -> Self {
        Self {
            regs,
            board,
            callouts,
            caller: FarPtr::new(regs.cs, regs.ip),
            clock,
            cost: 0,
            ibm_pc_cost: 0,
            repeatable: false,
            overwritten: Some(Vec::new()),
            accesses: None,
            new_callouts: Vec::new(),
            awaited_result: None,
        }
    }

    /// Pops the caller's interrupt frame, so that the registers are those that it will return to.
    pub fn enter(&mut self) {
        self.pop_frame();
        self.caller = FarPtr::new(self.regs.cs, self.regs.ip);
    }

    pub fn read8(&mut self, at: FarPtr) -> u8 {
        let value = self.board.read(at.linear());
        self.log_access(at, value, false);
        value
    }

    pub fn write8(&mut self, at: FarPtr, value: u8) {
        let (address, old) = (at.linear(), self.board.ram[at.linear() as usize]);
        match &mut self.overwritten {
            Some(noted) if noted.len() < MAX_OVERWRITTEN && address < VIDEO_MEMORY.start => {
                noted.extend((old != value).then_some((address, old)));
            }
            _ => self.overwritten = None,
        }
        self.board.write(address, value);
        self.log_access(at, value, true);
    }

    pub fn log_access(&mut self, at: FarPtr, value: u8, written: bool) {
        if let Some(accesses) = &mut self.accesses {
            accesses.push(ServiceAccess { address: at.linear(), value, written });
        }
    }

    /// The top of the caller's stack.
    pub fn ss_sp(&self) -> FarPtr {
        FarPtr::new(self.regs.ss, self.regs.sp)
    }

    /// The 32-bit argument that many functions take in CX and DX.
    pub fn cx_dx(&self) -> u32 {
        u32::from(self.regs.cx) << 16 | u32::from(self.regs.dx)
    }

    pub fn set_carry(&mut self, on: bool) {
        self.regs.set_flag(flag::CARRY, on);
    }

    pub fn set_zero(&mut self, on: bool) {
        self.regs.set_flag(flag::ZERO, on);
    }

    pub fn set_bits(&mut self, at: FarPtr, bits: u8, on: bool) {
        let old = self.read8(at);
        self.write8(at, if on { old | bits } else { old & !bits });
    }

    pub fn read32(&mut self, at: FarPtr) -> u32 {
        u32::from(self.read16(at)) | u32::from(self.read16(at.plus(2))) << 16
    }

    pub fn read16(&mut self, at: FarPtr) -> u16 {
        u16::from_le_bytes([self.read8(at), self.read8(at.plus(1))])
    }

    pub fn write16(&mut self, at: FarPtr, value: u16) {
        self.write_bytes(at, &value.to_le_bytes());
    }

    pub fn write32(&mut self, at: FarPtr, value: u32) {
        self.write_bytes(at, &value.to_le_bytes());
    }

    pub fn read_far(&mut self, at: FarPtr) -> FarPtr {
        FarPtr { offset: self.read16(at), segment: self.read16(at.plus(2)) }
    }

    pub fn write_far(&mut self, at: FarPtr, value: FarPtr) {
        self.write_bytes(at, &value.to_bytes());
    }

    /// Reads within one segment, wrapping at its end.
    pub fn read_bytes(&mut self, at: FarPtr, length: usize) -> Vec<u8> {
        (0..length).map(|index| self.read8(at.plus(index as u16))).collect()
    }

    /// Writes within one segment, wrapping at its end.
    #[inline]
    pub fn write_bytes(&mut self, at: FarPtr, bytes: &[u8]) {
        if self.accesses.is_none() && self.board.is_redundant_write(at, bytes) {
            return;
        }
        for (index, &byte) in bytes.iter().enumerate() {
            self.write8(at.plus(index as u16), byte);
        }
    }

    /// Writes at rising linear addresses, across segments.
    pub fn write_linear(&mut self, start: u32, bytes: &[u8]) {
        for (address, &byte) in (start..).zip(bytes) {
            self.write8(FarPtr::from_linear(address), byte);
        }
    }

    pub fn vector(&mut self, vector: u8) -> FarPtr {
        self.read_far(FarPtr::vector_slot(vector))
    }

    pub fn set_vector(&mut self, vector: u8, handler: FarPtr) {
        self.write_far(FarPtr::vector_slot(vector), handler);
    }

    pub fn push(&mut self, value: u16) {
        self.regs.sp = self.regs.sp.wrapping_sub(2);
        self.write16(self.ss_sp(), value);
    }

    pub fn pop(&mut self) -> u16 {
        let value = self.read16(self.ss_sp());
        self.regs.sp = self.regs.sp.wrapping_add(2);
        value
    }

    /// Pushes FLAGS, CS and IP, as an interrupt does.
    pub fn push_frame(&mut self) {
        for word in [self.regs.flags, self.regs.cs, self.regs.ip] {
            self.push(word);
        }
    }

    /// Pops IP, CS and FLAGS, as IRET does.
    pub fn pop_frame(&mut self) {
        (self.regs.ip, self.regs.cs, self.regs.flags) = (self.pop(), self.pop(), self.pop());
    }

    /// Pushes every register but CS, IP, SS, SP and FLAGS, in the order in which DOS does.
    pub fn push_registers(&mut self) {
        for value in stacked(&mut self.regs).map(|register| *register) {
            self.push(value);
        }
    }

    pub fn pop_registers(&mut self) {
        let values = stacked(&mut Registers::default()).map(|_| self.pop());
        stacked(&mut self.regs).into_iter().rev().zip(values).for_each(|(register, value)| *register = value);
    }

    pub fn jump(&mut self, to: FarPtr) {
        (self.regs.cs, self.regs.ip) = to.parts();
    }

    /// Sends the CPU to the handler of `vector` after this service. The handler returns to the present CS:IP.
    pub fn interrupt(&mut self, vector: u8) {
        let handler = self.vector(vector);
        self.finish_in(handler);
    }

    /// Sends the CPU to `handler` after this service, as an interrupt would. Its IRET returns to the present
    /// CS:IP.
    pub fn finish_in(&mut self, handler: FarPtr) {
        self.push_frame();
        self.regs.set_flag(flag::INTERRUPT | flag::TRAP, false);
        self.jump(handler);
    }

    /// Adds to the CPU clocks that this call's work takes, except on a 5150.
    pub fn spend(&mut self, clocks: u64) {
        self.cost += clocks;
    }

    pub fn spend_on_ibm_pc(&mut self, clocks: u64) {
        self.ibm_pc_cost += clocks;
    }

    /// Lets CPU clocks pass, on any machine.
    pub fn wait(&mut self, clocks: u64) {
        self.spend(clocks);
        self.spend_on_ibm_pc(clocks);
    }

    /// Declares that this call changed nothing but registers and RAM, and that its result depends only on those
    /// and on state that other calls change. The CPU may then skip an idle loop that makes the call.
    pub fn mark_repeatable(&mut self) {
        self.repeatable = true;
    }

    /// If the call was repeatable, the addresses and old values of the bytes that it changed.
    pub fn into_repeatable(self) -> Option<Vec<(u32, u8)>> {
        let repeatable = self.is_repeatable();
        self.overwritten.filter(|_| repeatable)
    }

    pub fn is_repeatable(&self) -> bool {
        self.repeatable && self.new_callouts.is_empty()
    }

    pub fn clock_hz(&self) -> u64 {
        self.board.time.hz()
    }

    pub fn input(&mut self, port: u16) -> u8 {
        self.board.input(port, self.clock)
    }

    pub fn output(&mut self, port: u16, value: u8) {
        self.board.output(port, value, self.clock);
    }

    pub fn emit(&mut self, event: Event) {
        self.board.event_queue.push(event);
    }

    /// Gives the user a notice, unless the same one has been given before.
    pub fn notice(&mut self, remark: &str) {
        self.board.event_queue.notice_once(remark, || remark.into());
    }

    /// Tells the user, once for each `what` (such as "INT 21h AH=71h"), who made an unsupported call.
    pub fn unsupported(&mut self, what: &str) {
        let FarPtr { segment, offset } = self.caller;
        self.board.event_queue.notice_once(what, || {
            format!("{what} is not supported (called from {segment:04X}:{offset:04X})")
        });
    }

    /// Reports the function in AH as unsupported.
    pub fn unsupported_function(&mut self, vector: u8) {
        self.unsupported(&format!("INT {vector:02X}h AH={:02X}h", self.regs.ah()));
    }
}
