//! [`Bus`]: all that the processor needs from the board around it. The rest of the crate reaches memory,
//! ports and the interrupt line only through this trait.

use std::ops::Range;

use crate::address::{MEMORY_SIZE, Memory};
use crate::device_accesses::{DeviceAccess, DeviceAccesses};
use crate::observer::CycleKind;
use crate::registers::Registers;

/// What answers at a memory address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// Read and written in [`Bus::memory_mut`], with no wait states.
    Ram,
    /// Read from [`Bus::memory`] with no wait states; writes are lost.
    Rom,
    /// Reached through [`Bus::read_device`] and [`Bus::write_device`], with wait states.
    Device,
}

/// The clocks that are added to a bus cycle for each byte that it moves to or from a slow device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WaitStates {
    /// For memory in a [`Region::Device`].
    pub device: u16,
    /// For any port.
    pub port: u16,
}

impl WaitStates {
    pub(crate) fn slowest(self) -> u16 {
        self.device.max(self.port)
    }
}

/// The board: memory, ports and the interrupt request line.
///
/// Devices are eight bits wide, so a word reaches them as two calls, low byte first.
/// A `clock` argument never goes back from one call to the next.
pub trait Bus {
    /// The contents of RAM and ROM.
    fn memory(&self) -> &Memory;

    /// The same array, for writing.
    fn memory_mut(&mut self) -> &mut Memory;

    /// The memory map. It is called on every read, so it should take only a comparison or two.
    #[inline(always)]
    fn region(_address: u32) -> Region {
        Region::Ram
    }

    /// Reads a byte of device memory.
    fn read_device(&mut self, address: u32) -> u8 {
        self.peek_device(address)
    }

    /// Reads two bytes of device memory in turn. A board may have a quicker way to the same result.
    #[inline(always)]
    fn read_device_word(&mut self, address: u32) -> u16 {
        u16::from_le_bytes([self.read_device(address), self.read_device(address + 1)])
    }

    /// What [`Bus::read_device`] would return, without its side effects. Code is fetched this way.
    fn peek_device(&self, _address: u32) -> u8 {
        0xFF
    }

    /// Writes a byte of device memory.
    fn write_device(&mut self, _address: u32, _value: u8) {}

    /// Called just before an 8088 writes a byte of memory, with the clock at which it does.
    #[inline(always)]
    fn before_byte_write(&mut self, _address: u32, _clock: u64) {}

    /// Reads a port; `clock` is that of the cycle's T3.
    fn input(&mut self, _port: u16, _clock: u64) -> u8 {
        0xFF
    }

    /// Writes a port; `clock` is that of the cycle's T3.
    fn output(&mut self, _port: u16, _value: u8, _clock: u64) {}

    /// Whether writing `port` neither depends on the clock nor affects interrupts.
    /// [`Cpu::run`](crate::Cpu::run) is faster with such ports, and may pass [`Bus::output`] too early a
    /// clock.
    #[inline(always)]
    fn ignores_clock(_port: u16) -> bool {
        false
    }

    /// Whether `port` and `port | 1` both [ignore the clock](Bus::ignores_clock), and are written often
    /// enough to be worth a specialised handler for OUT. [`Bus::output`] is inlined into that handler, so the
    /// fewer ports pass this test, the more of its code the optimiser can drop.
    #[inline(always)]
    fn is_hot_port(&self, port: u16) -> bool {
        Self::ignores_clock(port) && Self::ignores_clock(port | 1)
    }

    /// Makes the accesses of a memoised call again. A board may have a quicker way to the same result.
    #[inline(always)]
    fn repeat_accesses(&mut self, accesses: &mut DeviceAccesses, base: u32, clock: u64) {
        accesses.make(self, base, clock);
    }

    /// The wait states of an 8088's cycle whose T1 is at `start`. `previous` is the cycle before it, from its T1 to the
    /// clock after its T4.
    #[inline(always)]
    fn waits_of_cycle(&self, _kind: CycleKind, _address: u32, _start: u64, _previous: Range<u64>) -> u64 {
        0
    }

    /// How slow the devices are for an 8086 or an 80286.
    fn wait_states(&self) -> WaitStates {
        WaitStates::default()
    }

    /// The level of INTR at `clock`. A board with lazy devices brings them up to that clock here.
    fn interrupt_requested(&mut self, _clock: u64) -> bool {
        false
    }

    /// The earliest clock at which INTR may rise, unless a port is accessed first. It is called only after
    /// [`Bus::interrupt_requested`] has returned false, and must be later than the clock given to that.
    fn next_event(&self) -> u64 {
        u64::MAX
    }

    /// Answers the acknowledge cycles with the vector of the interrupt just requested.
    fn acknowledge_interrupt(&mut self) -> u8 {
        0xFF
    }

    /// Called before an 8086 or 8088 executes an opcode that means something else from the 80186 on (0F, 60-6F, C0, C1,
    /// C8, C9), which suggests a program for a later processor. It is not called for skipped idle iterations.
    ///
    /// If it returns true, the processor turns into an 80286 and executes the instruction as one.
    fn later_opcode(&mut self, _opcode: u8, _registers: &Registers) -> bool {
        false
    }

    /// Whether `address` is a trap: the host wants control before the instruction there runs, to provide a
    /// service such as a BIOS call. This has nothing to do with the trap flag.
    #[inline(always)]
    fn is_trap(_address: u32) -> bool {
        false
    }
}

impl DeviceAccesses {
    /// Makes the accesses one by one. It is a function of its own so that the compiler knows that nothing else changes the
    /// bus meanwhile.
    #[inline(never)]
    pub fn make(&self, bus: &mut (impl Bus + ?Sized), base: u32, clock: u64) {
        for access in &*self.accesses {
            match access.unpack(base) {
                DeviceAccess::Read(address) => _ = bus.read_device(address),
                DeviceAccess::Write(address, value) => bus.write_device(address, value),
                DeviceAccess::Output(port, value) => bus.output(port, value, clock),
            }
        }
    }
}

/// Reads a byte of any region without side effects, as a code fetch does.
#[inline(always)]
pub(crate) fn peek_byte<B: Bus>(bus: &B, address: u32) -> u8 {
    match B::region(address) {
        Region::Device => bus.peek_device(address),
        Region::Ram | Region::Rom => bus.memory()[address as usize % MEMORY_SIZE],
    }
}

#[inline(always)]
pub(crate) fn read_byte<B: Bus>(bus: &mut B, address: u32) -> u8 {
    if B::region(address) == Region::Device { bus.read_device(address) } else { peek_byte(bus, address) }
}

#[inline(always)]
pub(crate) fn write_byte<B: Bus>(bus: &mut B, address: u32, value: u8) {
    match B::region(address) {
        Region::Ram => bus.memory_mut()[address as usize % MEMORY_SIZE] = value,
        Region::Rom => {}
        Region::Device => bus.write_device(address, value),
    }
}
