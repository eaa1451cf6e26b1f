//! The interpreter: [`Cpu::step`], which decodes and executes one instruction against the real bus unit, or
//! enters one interrupt. It touches the processor and the [`Bus`], and tells an [`Observer`] of every bus
//! cycle.
//!
//! This is the code that the hardware traces check clock by clock, and the reference for the fast path.

use std::mem::take;

use crate::address::linear;
use crate::bus::{Bus, Region, read_byte, write_byte};
use crate::bus_unit::{CYCLE, END_OF_TIME, T1_TO_T3};
use crate::chip::Chip;
use crate::cpu::Cpu;
use crate::decode::{Instruction, decode, is_later_opcode};
use crate::execute::{self, Core, Shadow, Signal, Vector};
use crate::observer::{BusCycle, CycleKind, Observer};
use crate::register_file::{Reg, RegisterFile};
use crate::registers::flag;
use crate::width::{Width, Word};

/// What the processor does next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NextStep {
    Instruction,
    /// Enters the handler of NMI or of the trap flag, which has this vector.
    InternalInterrupt(u8),
    /// Answers INTR.
    ExternalInterrupt,
    /// Stays halted.
    Wait,
}

impl Cpu {
    /// Whether [`Cpu::step`] would now execute the instruction at CS:IP or report its trap, rather
    /// than enter an interrupt or wait.
    pub fn instruction_is_next(&self, bus: &mut impl Bus) -> bool {
        self.next_step(bus) == NextStep::Instruction
    }

    /// Does the first of these that applies: enters an interrupt that is due; when halted, waits for one, but
    /// not past `deadline`; returns the address of a [trap](Bus::is_trap) that is next; executes an
    /// instruction.
    pub fn step<B: Bus, O: Observer + ?Sized>(
        &mut self,
        bus: &mut B,
        deadline: u64,
        observer: &mut O,
    ) -> Option<u32> {
        self.take_step(self.next_step(bus), bus, deadline, observer)
    }

    /// [`Cpu::step`], for a caller that has asked what is `next` already.
    #[inline(always)]
    pub(crate) fn take_step<B: Bus, O: Observer + ?Sized>(
        &mut self,
        next: NextStep,
        bus: &mut B,
        deadline: u64,
        observer: &mut O,
    ) -> Option<u32> {
        if next == NextStep::Instruction && B::is_trap(self.address()) && !self.trap_reported {
            self.trap_reported = true;
            return Some(self.address());
        }
        self.clear_reports();
        let mut core = Interpreter { cpu: self, bus, observer, on_fault: None, has_faulted: false };
        match next {
            NextStep::Instruction => core.instruction(),
            NextStep::InternalInterrupt(vector) => core.internal_interrupt(vector),
            NextStep::ExternalInterrupt => core.external_interrupt(),
            NextStep::Wait => {
                let enabled = self.registers.flags.control(flag::INTERRUPT);
                let wake = if enabled { bus.next_event().max(self.clock() + 1) } else { u64::MAX };
                self.bus_unit.clock = self.clock().max(wake.min(deadline).min(END_OF_TIME));
            }
        }
        None
    }

    /// Interrupts are taken in Intel's order of priority. None is taken between the report of a trap and the
    /// instruction there, or the host would provide the service again when the interrupt returned.
    #[inline]
    pub(crate) fn next_step(&self, bus: &mut impl Bus) -> NextStep {
        if self.shadow == Shadow::All || self.trap_reported {
            NextStep::Instruction
        } else if self.nmi {
            NextStep::InternalInterrupt(Vector::NON_MASKABLE)
        } else if self.shadow == Shadow::None && self.accepts_intr(bus) {
            NextStep::ExternalInterrupt
        } else if self.halted {
            NextStep::Wait
        } else if self.single_step {
            NextStep::InternalInterrupt(Vector::SINGLE_STEP)
        } else {
            NextStep::Instruction
        }
    }

    fn accepts_intr(&self, bus: &mut impl Bus) -> bool {
        self.registers.flags.control(flag::INTERRUPT) && bus.interrupt_requested(self.clock())
    }
}

/// The core that does both an instruction's work and its timing.
struct Interpreter<'a, B, O: ?Sized> {
    cpu: &'a mut Cpu,
    bus: &'a mut B,
    observer: &'a mut O,
    /// While an 80286 executes an instruction: the registers that it goes back to if it refuses an access.
    on_fault: Option<RegisterFile>,
    /// It has refused one, so the rest of the instruction reaches neither the bus nor the observer.
    has_faulted: bool,
}

impl<B: Bus, O: Observer + ?Sized> Interpreter<'_, B, O> {
    /// Executes the next instruction.
    #[inline(never)]
    fn instruction(&mut self) {
        let (ip, instruction) = (self.cpu.registers.ip, self.decode());
        if self.is_80286() {
            self.on_fault = Some(self.cpu.registers);
        }
        self.cpu.registers.ip = instruction.next;
        self.cpu.shadow = Shadow::None;
        self.cpu.single_step = self.cpu.registers.flags.control(flag::TRAP);
        execute::execute(self, instruction.form, &instruction);
        if take(&mut self.has_faulted)
            && let Some(registers) = self.on_fault.take()
        {
            self.cpu.registers = registers;
            self.cpu.registers.ip = ip;
            return self.enter(Vector::SEGMENT_OVERRUN);
        }
        self.finish();
    }

    /// Decodes the next instruction. If it is a later processor's, the board may first turn this one into an 80286.
    #[inline(always)]
    fn decode(&mut self) -> Instruction {
        loop {
            let (ip, unit) = (self.cpu.registers.ip, &self.cpu.bus_unit);
            let first_eight = unit.peek_eight(self.bus);
            let byte = |ahead: u16| {
                if ahead < 8 { (first_eight >> (8 * ahead)) as u8 } else { unit.peek(ahead, self.bus) }
            };
            let instruction = decode(unit.chip, ip, |offset| byte(offset.wrapping_sub(ip)));
            let opcode = byte(instruction.prefixes);
            if self.is_80286()
                || !is_later_opcode(opcode)
                || !self.bus.later_opcode(opcode, &self.cpu.registers())
            {
                return instruction;
            }
            self.cpu.bus_unit.chip = Chip::I80286;
        }
    }

    /// Whether an access must be left out, because it or an earlier one is to a word at the end of a segment.
    #[inline]
    fn refuses<W: Width>(&mut self, offset: u16) -> bool {
        self.has_faulted |= W::WORD && offset == u16::MAX && self.on_fault.is_some();
        self.has_faulted
    }

    /// Enters the handler for NMI or the trap flag: 50 clocks in Intel's table, against 52 for INT 3.
    fn internal_interrupt(&mut self, vector: u8) {
        self.cpu.nmi &= vector != Vector::NON_MASKABLE;
        self.idle(4);
        self.enter(vector);
    }

    /// Answers INTR: two acknowledge cycles, the second of which reads the vector. The 8086 has two idle clocks between
    /// them, and takes 61 clocks in Intel's table. The 8088's clocks are those of a recording of an IBM PC's bus.
    fn external_interrupt(&mut self) {
        self.idle(1);
        if self.is_8088() {
            let answer = |bus: &mut B, cycle, _, _| if cycle == 0 { 0 } else { bus.acknowledge_interrupt() };
            let vector = self.access_by_bytes::<Word>(CycleKind::InterruptAcknowledge, [0; 2], answer) >> 8;
            self.suspend();
            self.idle(2);
            return self.enter(vector as u8);
        }
        self.suspend();
        self.acknowledge(0);
        let vector = self.bus.acknowledge_interrupt();
        self.acknowledge(vector);
        self.idle(1);
        self.enter(vector);
    }

    fn acknowledge(&mut self, data: u8) {
        let start = self.cpu.bus_unit.transfer(self.chip().cycle_clocks(), false, self.bus, self.observer);
        self.report(CycleKind::InterruptAcknowledge, start, data);
    }

    /// Tells the observer of a cycle that has no address.
    fn report(&mut self, kind: CycleKind, start: u64, data: u8) {
        self.observer.bus_cycle(&BusCycle {
            kind,
            start,
            wait_states: 0,
            address: 0,
            bytes: 1,
            data: data.into(),
        });
    }

    fn enter(&mut self, vector: u8) {
        // With the trap flag set, the handler of any other interrupt is itself trapped before it starts.
        self.cpu.single_step &= vector != Vector::SINGLE_STEP;
        self.cpu.halted = false;
        execute::interrupt(self, vector, self.cpu.registers.ip);
        self.finish();
    }

    /// Waits for the first byte of the next instruction, which is where the traces end an instruction. The recorded
    /// 8088 answers INTR without waiting for it.
    fn finish(&mut self) {
        let answers = self.is_8088() && self.cpu.next_step(self.bus) == NextStep::ExternalInterrupt;
        if !self.cpu.halted && !answers {
            self.cpu.bus_unit.await_byte(self.bus, self.observer);
        }
    }

    /// Runs the one or two cycles that move a byte or word. For each byte, `exchange` is given its index
    /// in the operand, its address and the clock of T3. It makes the access and returns the byte.
    #[inline]
    fn access<W: Width>(
        &mut self,
        kind: CycleKind,
        addresses: [u32; 2],
        waits: [u16; 2],
        mut exchange: impl FnMut(&mut B, usize, u32, u64) -> u8,
    ) -> u16 {
        if self.is_8088() {
            return self.access_by_bytes::<W>(kind, addresses, exchange);
        }
        let split = W::WORD && !addresses[0].is_multiple_of(2);
        let (cycles, bytes) = if split { (2, 1) } else { (1, usize::from(W::BYTES)) };
        let all_waits = waits[..W::BYTES.into()].iter().map(|&wait| u64::from(wait)).sum::<u64>();
        let write = matches!(kind, CycleKind::MemoryWrite | CycleKind::PortWrite);
        let cycle_clocks = self.chip().cycle_clocks();
        let clocks = cycles as u64 * cycle_clocks + all_waits;
        let mut start = self.cpu.bus_unit.transfer(clocks, write, self.bus, self.observer);
        let mut value = 0;
        for first in 0..cycles {
            let (mut data, mut wait_states) = (0, 0);
            for byte in first..first + bytes {
                data |= u16::from(exchange(self.bus, byte, addresses[byte], start + T1_TO_T3))
                    << (8 * (byte - first));
                wait_states += u32::from(waits[byte]);
            }
            let (address, bytes) = (addresses[first], bytes as u8);
            self.observer.bus_cycle(&BusCycle { kind, start, wait_states, address, bytes, data });
            value |= data << (8 * first);
            start += cycle_clocks + u64::from(wait_states);
        }
        value
    }

    /// The same on an 8088, which takes a cycle for each byte. Data moves in the last wait state, if there is one.
    #[inline]
    fn access_by_bytes<W: Width>(
        &mut self,
        kind: CycleKind,
        addresses: [u32; 2],
        mut exchange: impl FnMut(&mut B, usize, u32, u64) -> u8,
    ) -> u16 {
        let unit = &mut self.cpu.bus_unit;
        let (mut start, mut bytes) = (unit.request(self.bus, self.observer), [0; 2]);
        for (index, address) in addresses.into_iter().enumerate().take(W::BYTES.into()) {
            let waits = unit.begin_byte_cycle(kind, address, start, self.bus);
            let clock = start + T1_TO_T3 + waits;
            if kind == CycleKind::MemoryWrite {
                self.bus.before_byte_write(address, clock);
            }
            bytes[index] = exchange(self.bus, index, address, clock);
            let (wait_states, data) = (waits as u32, bytes[index].into());
            self.observer.bus_cycle(&BusCycle { kind, start, wait_states, address, bytes: 1, data });
            start += CYCLE + waits;
        }
        unit.occupy_until(start, matches!(kind, CycleKind::MemoryWrite | CycleKind::PortWrite));
        u16::from_le_bytes(bytes)
    }

    /// The addresses of a word's bytes, which wrap within the segment, and their wait states.
    #[inline]
    fn in_memory(&self, segment: Reg, offset: u16) -> ([u32; 2], [u16; 2]) {
        let addresses =
            [offset, offset.wrapping_add(1)].map(|offset| linear(self.cpu.registers.word(segment), offset));
        let device = self.bus.wait_states().device;
        (addresses, addresses.map(|address| if B::region(address) == Region::Device { device } else { 0 }))
    }

    /// The same for a port.
    fn at_port(&self, port: u16) -> ([u32; 2], [u16; 2]) {
        ([port, port.wrapping_add(1)].map(u32::from), [self.bus.wait_states().port; 2])
    }
}

impl<B: Bus, O: Observer + ?Sized> Core for Interpreter<'_, B, O> {
    fn registers(&mut self) -> &mut RegisterFile {
        &mut self.cpu.registers
    }

    fn chip(&self) -> Chip {
        self.cpu.bus_unit.chip
    }

    #[inline(never)]
    fn shared<T>(&mut self, part: impl FnOnce(&mut Self) -> T) -> T {
        part(self)
    }

    fn take_first(&mut self) {
        self.cpu.bus_unit.take(true, self.bus, self.observer);
    }

    fn take(&mut self, bytes: u8) {
        for _ in 0..bytes {
            self.cpu.bus_unit.take(false, self.bus, self.observer);
        }
    }

    fn idle(&mut self, clocks: u32) {
        self.cpu.bus_unit.idle(clocks);
    }

    fn idle_on_80286(&mut self, clocks: u32) {
        self.cpu.bus_unit.idle_on_80286(clocks);
    }

    fn work(&mut self, clocks: u32) {
        self.cpu.bus_unit.clock += u64::from(clocks);
    }

    fn keep_on_fault(&mut self, registers: &RegisterFile) {
        if self.on_fault.is_some() && !self.has_faulted {
            self.on_fault = Some(*registers);
        }
    }

    #[inline(never)]
    fn read<W: Width>(&mut self, segment: Reg, offset: u16) -> u16 {
        if self.refuses::<W>(offset) {
            return 0;
        }
        let (addresses, waits) = self.in_memory(segment, offset);
        self.access::<W>(CycleKind::MemoryRead, addresses, waits, |bus, _, address, _| {
            read_byte(bus, address)
        })
    }

    #[inline(never)]
    fn write<W: Width>(&mut self, segment: Reg, offset: u16, value: u16) {
        if self.refuses::<W>(offset) {
            return;
        }
        let (addresses, waits) = self.in_memory(segment, offset);
        let bytes = value.to_le_bytes();
        self.access::<W>(CycleKind::MemoryWrite, addresses, waits, |bus, byte, address, _| {
            write_byte(bus, address, bytes[byte]);
            bytes[byte]
        });
    }

    #[inline(never)]
    fn input<W: Width>(&mut self, port: u16) -> u16 {
        let (ports, waits) = self.at_port(port);
        self.access::<W>(CycleKind::PortRead, ports, waits, |bus, _, port, clock| {
            bus.input(port as u16, clock)
        })
    }

    #[inline(never)]
    fn output<W: Width>(&mut self, port: u16, value: u16) {
        if self.has_faulted {
            return;
        }
        let (ports, waits) = self.at_port(port);
        let bytes = value.to_le_bytes();
        self.access::<W>(CycleKind::PortWrite, ports, waits, |bus, byte, port, clock| {
            bus.output(port as u16, bytes[byte], clock);
            bytes[byte]
        });
    }

    fn suspend(&mut self) {
        self.cpu.bus_unit.suspend(self.bus, self.observer);
    }

    fn flush(&mut self, ip: u16) {
        self.cpu.registers.ip = ip;
        self.cpu.bus_unit.flush(self.cpu.registers.word(Reg::Cs), ip, self.observer);
    }

    fn signal(&mut self, signal: Signal) {
        if self.has_faulted {
            return;
        }
        self.cpu.shadow = Shadow::after(signal);
        match signal {
            Signal::SegmentLoaded(Reg::Cs) => {
                self.cpu.bus_unit.change_segment(self.cpu.registers.word(Reg::Cs), self.bus, self.observer);
            }
            Signal::Interrupt(vector) => self.observer.interrupt(vector, &self.cpu.registers()),
            Signal::Halt => {
                // The chip announces a halt with a lone T1 (Intel). On the 8086 its exact clock is unverified. The recorded
                // 8088 does not halt at all if an interrupt is waiting.
                self.suspend();
                if !(self.is_8088() && self.interrupt_waiting()) {
                    self.idle(self.is_8088().into());
                    self.report(CycleKind::Halt, self.cpu.clock(), 0);
                    self.cpu.halted = true;
                }
            }
            Signal::SegmentLoaded(_) | Signal::InterruptsEnabled | Signal::FlagsLoaded => {}
        }
    }

    fn interrupt_waiting(&mut self) -> bool {
        self.has_faulted || self.cpu.nmi || self.cpu.accepts_intr(self.bus)
    }
}
