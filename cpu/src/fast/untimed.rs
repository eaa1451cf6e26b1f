//! The core that routes run on. It does an instruction's work and none of its timing, but writes down
//! what the timing depends on.

use super::notes::{Notebook, OUTPUT, READ, WRITE};
use super::op::{Exit, Op};
use super::signature::{Access, Outcome, SETTLING_CLOCKS, Signature, WORK_BITS};
use super::watch::Watch;
use crate::bus_unit::{BusUnit, CYCLE, QUEUE_BYTES};
use crate::exact::{read_byte, write_byte};
use crate::execute::{Core, Signal};
use crate::register_file::{Reg, RegisterFile};
use crate::width::{Byte, Width};
use crate::{Bus, MEMORY_SIZE, Region, WaitStates, flag, linear};

/// A write to a byte that may have been in the queue. Only the bus unit can tell whether it was.
pub(super) struct Overwrite {
    /// The length of the signature just before the write.
    pub position: u32,
    pub address: u32,
    pub old: u8,
    pub new: u8,
}

#[inline(always)]
fn is_split<W: Width>(offset: u16) -> bool {
    W::WORD && offset & 1 != 0
}

/// The address of an access, if no wrapping comes into it.
#[inline(always)]
fn flat_address<W: Width>(segment: u16, offset: u16) -> Option<usize> {
    let address = 16 * usize::from(segment) + usize::from(offset);
    let wraps = W::WORD && offset == u16::MAX || address + usize::from(W::BYTES) > MEMORY_SIZE;
    (!wraps).then_some(address)
}

/// The processor's state while it follows routes.
pub(super) struct Run<'a, B> {
    pub registers: RegisterFile,
    pub bus: &'a mut B,
    pub watch: &'a mut Watch,
    /// The clock at the start of the pass, plus those clocks so far that are in no signature.
    pub clock: u64,
    /// Neither an interrupt nor the deadline comes before this clock.
    pub limit: u64,
    /// What a repeated instruction must end by, leaving time for the rest of its route.
    pub repeat_limit: u64,
    pub wait_states: WaitStates,
    /// Wait states charged for memory since a repeat's turn began.
    waited: u64,
    /// INTR is high, so enabling interrupts needs the plain path.
    pub requested: bool,
    /// Something happened that needs the plain path next.
    pub attention: bool,
    /// How the last pass ended.
    pub exit: Exit,
    pub overwritten: Vec<Overwrite>,
    /// The bus unit after those writes, whose queue may hold what memory no longer does.
    pub stale_unit: Option<BusUnit>,
    /// While notes are taken of a call: the notebook, and SP as the subroutine began.
    pub notebook: Option<Box<Notebook>>,
    pub callers_sp: Option<u16>,
    /// That subroutine has returned, which ends the pass.
    pub has_returned: bool,
}

impl<'a, B: Bus> Run<'a, B> {
    pub fn new(
        registers: RegisterFile,
        bus: &'a mut B,
        watch: &'a mut Watch,
        clock: u64,
        limit: u64,
        requested: bool,
        wait_states: WaitStates,
    ) -> Self {
        Self {
            registers,
            bus,
            watch,
            clock,
            limit,
            repeat_limit: 0,
            wait_states,
            waited: 0,
            requested,
            attention: false,
            exit: Exit { outcome: Outcome::NOT_RUN, ops_left: 0 },
            overwritten: Vec::new(),
            stale_unit: None,
            notebook: None,
            callers_sp: None,
            has_returned: false,
        }
    }

    #[inline(always)]
    pub fn is_ram<W: Width>(address: usize) -> bool {
        [address, address + usize::from(W::WORD)].iter().all(|&byte| B::region(byte as u32) == Region::Ram)
    }

    /// `NOTING` is false in a handler that has found that there is no notebook.
    #[inline(always)]
    fn note<W: Width, const NOTING: bool>(&mut self, kind: u32, address: u32, value: u16) {
        debug_assert!(NOTING || self.notebook.is_none());
        if NOTING && let Some(notebook) = &mut self.notebook {
            for (byte, value) in (0..W::BYTES).zip(value.to_le_bytes()) {
                notebook.note(kind, address + u32::from(byte), value);
            }
        }
    }

    #[inline(always)]
    pub fn read_ram<W: Width, const NOTING: bool>(&mut self, address: usize) -> u16 {
        let memory = self.bus.memory();
        let value = u16::from_le_bytes([memory[address], memory[address + usize::from(W::WORD)]]) & W::MASK;
        self.note::<W, NOTING>(READ, address as u32, value);
        value
    }

    #[inline(always)]
    pub fn write_ram<W: Width, const NOTING: bool>(&mut self, address: usize, value: u16) {
        let bytes = usize::from(W::BYTES);
        self.bus.memory_mut()[address..address + bytes].copy_from_slice(&value.to_le_bytes()[..bytes]);
        self.note::<W, NOTING>(WRITE, address as u32, value);
    }

    #[inline(always)]
    pub fn read_device<const NOTING: bool>(&mut self, address: u32) -> u16 {
        self.note::<Byte, NOTING>(READ, address, 0);
        self.bus.read_device(address).into()
    }

    #[inline(always)]
    pub fn write_device<const NOTING: bool>(&mut self, address: u32, value: u16) {
        self.note::<Byte, NOTING>(WRITE, address, value & 0xFF);
        self.bus.write_device(address, value as u8);
    }

    /// The port is timeless.
    #[inline(always)]
    pub fn output<const NOTING: bool>(&mut self, port: u16, value: u8) {
        self.note::<Byte, NOTING>(OUTPUT, port.into(), value.into());
        self.bus.output(port, value, self.clock);
    }

    /// Makes an access that needs its clock. Whatever that does to INTR before the limit needs attention.
    #[inline(never)]
    fn use_port<T>(&mut self, port_clock: u16, access: impl FnOnce(&mut B, u64) -> T) -> T {
        debug_assert!(self.notebook.is_none());
        let clock = self.clock + u64::from(port_clock);
        let result = access(self.bus, clock);
        let requested = self.bus.interrupt_requested(clock);
        self.attention |= requested != self.requested || !requested && self.bus.next_event() < self.limit;
        result
    }

    #[inline(always)]
    fn touch(&mut self, address: u32) -> u8 {
        let device = B::region(address) == Region::Device;
        if device {
            self.watch.stop_logging();
        }
        device.into()
    }

    #[inline(always)]
    fn sign<W: Width>(&mut self, mut signature: Signature, offset: u16, device_bytes: u8) -> Signature {
        self.waited += u64::from(device_bytes) * u64::from(self.wait_states.device);
        signature.push_access(W::WORD, Access { split: is_split::<W>(offset), device_bytes });
        signature
    }

    /// Reads anything but plain RAM, and signs the access.
    #[cold]
    #[inline(never)]
    fn read_slowly<W: Width>(&mut self, segment: u16, offset: u16, so_far: Signature) -> (u16, Signature) {
        let (first, second) = (linear(segment, offset), linear(segment, offset.wrapping_add(1)));
        let (mut value, mut device_bytes) = (self.read_byte(first), self.touch(first));
        if W::WORD {
            value |= self.read_byte(second) << 8;
            device_bytes += self.touch(second);
        }
        (value, self.sign::<W>(so_far, offset, device_bytes))
    }

    #[inline(always)]
    fn read_byte(&mut self, address: u32) -> u16 {
        let value = read_byte(self.bus, address).into();
        self.note::<Byte, true>(READ, address, value);
        value
    }

    /// Writes to anything but plain RAM, and signs the access.
    #[cold]
    #[inline(never)]
    fn write_slowly<W: Width>(
        &mut self,
        segment: u16,
        offset: u16,
        value: u16,
        so_far: Signature,
    ) -> Signature {
        let [low, high] = value.to_le_bytes();
        let mut device_bytes = self.write_byte(linear(segment, offset), low, so_far);
        if W::WORD {
            device_bytes += self.write_byte(linear(segment, offset.wrapping_add(1)), high, so_far);
        }
        self.sign::<W>(so_far, offset, device_bytes)
    }

    #[inline(always)]
    fn write_byte(&mut self, address: u32, value: u8, so_far: Signature) -> u8 {
        if B::region(address) == Region::Ram {
            self.before_ram_write(address, value, so_far);
        }
        write_byte(self.bus, address, value);
        self.note::<Byte, true>(WRITE, address, value.into());
        self.touch(address)
    }

    #[inline(never)]
    fn before_ram_write(&mut self, address: u32, new: u8, so_far: Signature) {
        let old = self.bus.memory()[address as usize];
        self.attention |= self.watch.before_write(address, old, old != new);
        let (cs, ip) = (self.registers.word(Reg::Cs), self.registers.ip);
        let in_segment = address.wrapping_sub(linear(cs, 0)) % MEMORY_SIZE as u32;
        let in_reach =
            u16::try_from(in_segment).is_ok_and(|offset| offset.wrapping_sub(ip) < QUEUE_BYTES.into());
        if let Some(notebook) = &mut self.notebook {
            notebook.wrote_near_queue |= in_reach;
        }
        if in_reach && old != new {
            self.overwritten.push(Overwrite { position: so_far.len(), address, old, new });
            self.attention = true;
        }
    }
}

/// One instruction's view of a [`Run`]. Once inlined, its fields are host registers or constants.
pub(super) struct Untimed<'r, 'a, B, const NOTING: bool> {
    pub run: &'r mut Run<'a, B>,
    pub signature: Signature,
    /// Stored in the registers only when the pass ends.
    pub ip: u16,
    port_clock: u16,
    /// The signature has grown.
    pub signed: bool,
    /// The pass ends with this instruction.
    pub leave: bool,
    pub jumped: bool,
    /// The signature when this turn of a repeat began, and the clocks that odd addresses have added.
    turn: (Signature, u64),
}

impl<'r, 'a, B: Bus, const NOTING: bool> Untimed<'r, 'a, B, NOTING> {
    #[inline(always)]
    pub fn new(run: &'r mut Run<'a, B>, op: &Op<B>) -> Self {
        let (signature, ip, port_clock) = (Signature::EMPTY, op.instruction.next, op.port_clock);
        Self {
            run,
            signature,
            ip,
            port_clock,
            signed: false,
            leave: false,
            jumped: false,
            turn: (signature, 0),
        }
    }

    #[inline(always)]
    fn sign(&mut self, value: u32, bits: u32) {
        self.signature.push(value, bits);
        self.signed = true;
    }

    #[inline(always)]
    fn sign_ram_access<W: Width>(&mut self, offset: u16) {
        self.signature.push_access(W::WORD, Access { split: is_split::<W>(offset), device_bytes: 0 });
    }

    /// The segment's value, and the address if no wrapping comes into it.
    #[inline(always)]
    fn begin_access<W: Width>(&mut self, segment: Reg, offset: u16) -> (u16, Option<usize>) {
        self.signed = true;
        self.turn.1 += CYCLE * u64::from(is_split::<W>(offset));
        let segment = self.run.registers.word(segment);
        (segment, flat_address::<W>(segment, offset))
    }

    /// A call pushes just after fetching from its target, which no route may have marked yet.
    #[inline(always)]
    fn may_hit_jump_target(&self, address: usize) -> bool {
        let target = linear(self.run.registers.word(Reg::Cs), self.ip) as usize;
        self.jumped && (address + 1).wrapping_sub(target) <= QUEUE_BYTES.into()
    }
}

impl<B: Bus, const NOTING: bool> Core for Untimed<'_, '_, B, NOTING> {
    #[inline(always)]
    fn registers(&mut self) -> &mut RegisterFile {
        &mut self.run.registers
    }

    #[inline(always)]
    fn ip(&self) -> u16 {
        self.ip
    }

    #[inline(always)]
    fn work(&mut self, clocks: u32) {
        let settling = clocks.min(SETTLING_CLOCKS);
        self.sign(settling, WORK_BITS);
        self.run.clock += u64::from(clocks - settling);
    }

    #[inline(always)]
    fn branch(&mut self, condition: bool) -> bool {
        self.sign(condition.into(), 1);
        condition
    }

    #[inline(always)]
    fn read<W: Width>(&mut self, segment: Reg, offset: u16) -> u16 {
        let (segment, address) = self.begin_access::<W>(segment, offset);
        let value;
        match address {
            Some(first) if Run::<B>::is_ram::<W>(first) => {
                self.sign_ram_access::<W>(offset);
                value = self.run.read_ram::<W, NOTING>(first);
            }
            _ => (value, self.signature) = self.run.read_slowly::<W>(segment, offset, self.signature),
        }
        value
    }

    #[inline(always)]
    fn write<W: Width>(&mut self, segment: Reg, offset: u16, value: u16) {
        let (segment, address) = self.begin_access::<W>(segment, offset);
        match address {
            Some(address)
                if self.run.watch.is_plain(address, W::WORD) && !self.may_hit_jump_target(address) =>
            {
                self.sign_ram_access::<W>(offset);
                self.run.write_ram::<W, NOTING>(address, value);
            }
            _ => {
                self.run.registers.ip = self.ip;
                self.signature = self.run.write_slowly::<W>(segment, offset, value, self.signature);
                self.leave |= self.run.attention;
            }
        }
    }

    #[inline(always)]
    fn input<W: Width>(&mut self, port: u16) -> u16 {
        debug_assert!(!W::WORD);
        self.run.watch.stop_logging();
        let value = self.run.use_port(self.port_clock, |bus, clock| bus.input(port, clock));
        self.leave |= self.run.attention;
        value.into()
    }

    #[inline(always)]
    fn output<W: Width>(&mut self, port: u16, value: u16) {
        self.run.watch.stop_logging();
        if !W::WORD && !B::is_timeless(port) {
            self.run.use_port(self.port_clock, |bus, clock| bus.output(port, value as u8, clock));
            return self.leave |= self.run.attention;
        }
        for (byte, value) in (0..W::BYTES).zip(value.to_le_bytes()) {
            self.run.output::<NOTING>(port.wrapping_add(byte), value);
        }
        if W::WORD {
            self.sign((port & 1).into(), 1);
        }
    }

    #[inline(always)]
    fn flush(&mut self, ip: u16) {
        (self.ip, self.jumped) = (ip, true);
    }

    #[inline(always)]
    fn signal(&mut self, signal: Signal) {
        if matches!(signal, Signal::InterruptsEnabled | Signal::FlagsLoaded) {
            let flags = &self.run.registers.flags;
            if flags.control(flag::TRAP) || self.run.requested && flags.control(flag::INTERRUPT) {
                (self.run.attention, self.leave) = (true, true);
            }
        }
    }

    /// Steady turns leave the bus as they found it, so they are counted instead of signed.
    #[inline(always)]
    fn end_turn(&mut self, steady: Option<u32>) {
        if let Some(clocks) = steady {
            self.signature = self.turn.0;
            self.run.clock += u64::from(clocks) + self.turn.1 + self.run.waited;
        }
        (self.turn, self.run.waited) = ((self.signature, 0), 0);
    }
}
