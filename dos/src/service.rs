//! The context in which BIOS and DOS services run.
//!
//! A service runs when the CPU arrives at its ROM address. It sees the registers as its caller will
//! after the IRET, and whatever it leaves there, CS:IP and SS:SP included, is where the CPU goes on.

use cpu::{Registers, flag};

use crate::bios::rom;
use crate::board::Board;
use crate::callout::Callout;
use crate::saved::{stored_struct, v1};
use crate::{Access, Event};

/// The first segment past conventional memory.
pub(crate) const MEMORY_TOP: u16 = 0xA000;
/// The first segment past the vector table and the BIOS's data.
pub(crate) const FIRST_FREE_SEGMENT: u16 = 0x0070;
/// Arriving here, with no interrupt frame, calls `Kernel::resume`.
pub(crate) const KERNEL_RESUME: Far = rom::entry(rom::KERNEL_RESUME_ENTRY);
/// Holds a RETF, for routines that have to exist and do nothing.
pub(crate) const FAR_RETURN: Far = Far::new(0xF000, 0x1F00);

/// A segment and an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Far {
    pub segment: u16,
    pub offset: u16,
}

stored_struct!(Far => v1::Far { segment, offset });

impl Far {
    pub const fn new(segment: u16, offset: u16) -> Self {
        Self { segment, offset }
    }

    pub const fn linear(self) -> u32 {
        cpu::linear(self.segment, self.offset)
    }

    /// As it lies in memory.
    pub fn to_bytes(self) -> [u8; 4] {
        (u32::from(self.segment) << 16 | u32::from(self.offset)).to_le_bytes()
    }

    /// Further on in the same segment, wrapping as the CPU does.
    pub const fn plus(self, bytes: u16) -> Self {
        Self::new(self.segment, self.offset.wrapping_add(bytes))
    }
}

/// How a service ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Go on with the registers as they now are.
    Done,
    /// Drop the changes to registers, wait for an interrupt, and call the service again.
    Block,
    /// The same, but only letting interrupts in and not waiting for one.
    Spin,
    /// Drop the changes to registers and stop the machine, to call again when the host has fed it.
    NeedsInput,
    /// The first program has ended, with this code.
    Exit(u8),
}

fn stacked(regs: &mut Registers) -> [&mut u16; 9] {
    let Registers { es, ds, bp, di, si, dx, cx, bx, ax, .. } = regs;
    [es, ds, bp, di, si, dx, cx, bx, ax]
}

/// One call of a service.
pub(crate) struct Call<'a> {
    pub regs: Registers,
    pub board: &'a mut Board,
    /// The address that the call returns to.
    caller: Far,
    started: u64,
    clocks: u64,
    repeatable: bool,
    /// The bytes of RAM changed, with their old values; `None` once they are too many, or not all RAM.
    overwritten: Option<Vec<(u32, u8)>>,
    /// Kept only under observation.
    pub accesses: Option<Vec<Access>>,
    /// The interrupts to make after the service, in order.
    pub callouts: Vec<Callout>,
    /// The vector and function of the last of them, if the service waits for its result.
    pub question: Option<u16>,
}

impl<'a> Call<'a> {
    pub fn new(board: &'a mut Board, regs: Registers, clock: u64) -> Self {
        Self {
            regs,
            board,
            caller: Far::new(regs.cs, regs.ip),
            started: clock,
            clocks: 0,
            repeatable: false,
            overwritten: Some(Vec::new()),
            accesses: None,
            callouts: Vec::new(),
            question: None,
        }
    }

    /// Takes the caller's frame off the stack.
    pub fn enter(&mut self) {
        self.pop_frame();
        self.caller = Far::new(self.regs.cs, self.regs.ip);
    }

    pub fn read8(&mut self, at: Far) -> u8 {
        let value = self.board.read(at.linear());
        self.log_access(at, value, false);
        value
    }

    pub fn write8(&mut self, at: Far, value: u8) {
        const MOST_NOTED: usize = 32;
        let (address, old) = (at.linear(), self.board.ram[at.linear() as usize]);
        match &mut self.overwritten {
            Some(noted) if noted.len() < MOST_NOTED && address < crate::board::VIDEO_MEMORY.start => {
                noted.extend((old != value).then_some((address, old)));
            }
            _ => self.overwritten = None,
        }
        self.board.write(address, value);
        self.log_access(at, value, true);
    }

    pub fn log_access(&mut self, at: Far, value: u8, written: bool) {
        if let Some(accesses) = &mut self.accesses {
            accesses.push(Access { address: at.linear(), value, written });
        }
    }

    pub fn set_carry(&mut self, on: bool) {
        self.regs.set_flag(flag::CARRY, on);
    }

    pub fn set_zero(&mut self, on: bool) {
        self.regs.set_flag(flag::ZERO, on);
    }

    pub fn set_bits(&mut self, at: Far, bits: u8, on: bool) {
        let old = self.read8(at);
        self.write8(at, if on { old | bits } else { old & !bits });
    }

    pub fn read32(&mut self, at: Far) -> u32 {
        u32::from(self.read16(at)) | u32::from(self.read16(at.plus(2))) << 16
    }

    pub fn read16(&mut self, at: Far) -> u16 {
        u16::from_le_bytes([self.read8(at), self.read8(at.plus(1))])
    }

    pub fn write16(&mut self, at: Far, value: u16) {
        self.write_bytes(at, &value.to_le_bytes());
    }

    pub fn read_far(&mut self, at: Far) -> Far {
        Far { offset: self.read16(at), segment: self.read16(at.plus(2)) }
    }

    pub fn write_far(&mut self, at: Far, value: Far) {
        self.write16(at, value.offset);
        self.write16(at.plus(2), value.segment);
    }

    /// Reads within one segment, wrapping at its end.
    pub fn read_bytes(&mut self, at: Far, length: usize) -> Vec<u8> {
        (0..length).map(|index| self.read8(at.plus(index as u16))).collect()
    }

    /// Writes within one segment, wrapping at its end.
    pub fn write_bytes(&mut self, at: Far, bytes: &[u8]) {
        for (index, &byte) in bytes.iter().enumerate() {
            self.write8(at.plus(index as u16), byte);
        }
    }

    /// Writes at rising linear addresses, across segments.
    pub fn write_linear(&mut self, start: u32, bytes: &[u8]) {
        for (address, &byte) in (start..).zip(bytes) {
            self.write8(Far::new((address >> 4) as u16, address as u16 & 0xF), byte);
        }
    }

    pub fn vector(&mut self, vector: u8) -> Far {
        self.read_far(Far::new(0, u16::from(vector) * 4))
    }

    pub fn set_vector(&mut self, vector: u8, handler: Far) {
        self.write_far(Far::new(0, u16::from(vector) * 4), handler);
    }

    pub fn push(&mut self, value: u16) {
        self.regs.sp = self.regs.sp.wrapping_sub(2);
        self.write16(Far::new(self.regs.ss, self.regs.sp), value);
    }

    pub fn pop(&mut self) -> u16 {
        let value = self.read16(Far::new(self.regs.ss, self.regs.sp));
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

    pub fn jump(&mut self, to: Far) {
        (self.regs.cs, self.regs.ip) = (to.segment, to.offset);
    }

    /// Goes on in the handler of `vector`, which will return to the present CS:IP.
    pub fn interrupt(&mut self, vector: u8) {
        let handler = self.vector(vector);
        self.finish_in(handler);
    }

    /// Goes on, with interrupts off, in code that ends with an IRET to the present CS:IP.
    pub fn finish_in(&mut self, handler: Far) {
        self.push_frame();
        self.regs.set_flag(flag::INTERRUPT | flag::TRAP, false);
        self.jump(handler);
    }

    /// Adds to the CPU clocks that this call takes.
    pub fn spend(&mut self, clocks: u64) {
        self.clocks += clocks;
    }

    /// Declares that this call changed nothing but registers and RAM, and that its result depends only
    /// on those and on state that other calls change. A loop around it may then be skipped.
    pub fn mark_repeatable(&mut self) {
        self.repeatable = true;
    }

    /// What a repeatable call overwrote.
    pub fn into_repeatable(self) -> Option<Vec<(u32, u8)>> {
        let repeatable = self.is_repeatable();
        self.overwritten.filter(|_| repeatable)
    }

    pub fn is_repeatable(&self) -> bool {
        self.repeatable && self.callouts.is_empty()
    }

    pub fn cost(&self) -> u64 {
        self.clocks
    }

    /// The CPU's clock when the call was made.
    pub fn clock(&self) -> u64 {
        self.started
    }

    pub fn clock_hz(&self) -> u64 {
        self.board.time.hz()
    }

    pub fn input(&mut self, port: u16) -> u8 {
        self.board.input(port, self.started)
    }

    pub fn output(&mut self, port: u16, value: u8) {
        self.board.output(port, value, self.started);
    }

    pub fn emit(&mut self, event: Event) {
        self.board.outbox.push(event);
    }

    /// Tells the user something, once.
    pub fn notice(&mut self, remark: &str) {
        self.board.outbox.notice_once(remark, || remark.into());
    }

    /// Tells the user, once for each `what` (such as "INT 21h AH=71h"), who made an unsupported call.
    pub fn unsupported(&mut self, what: &str) {
        let Far { segment, offset } = self.caller;
        self.board.outbox.notice_once(what, || {
            format!("{what} is not supported (called from {segment:04X}:{offset:04X})")
        });
    }

    /// The same, for the function in AH.
    pub fn unsupported_function(&mut self, vector: u8) {
        self.unsupported(&format!("INT {vector:02X}h AH={:02X}h", self.regs.ah()));
    }
}
