//! What the processor needs from the board around it.

use crate::Memory;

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

/// Clocks that a bus cycle is stretched by, for each byte it moves to or from a slow device.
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

    /// The memory map. It is asked on every read, so it should be a comparison or two.
    #[inline(always)]
    fn region(_address: u32) -> Region {
        Region::Ram
    }

    /// Reads a byte of device memory.
    fn read_device(&mut self, address: u32) -> u8 {
        self.peek_device(address)
    }

    /// What [`Bus::read_device`] would return, without its side effects. Code is fetched this way.
    fn peek_device(&self, _address: u32) -> u8 {
        0xFF
    }

    /// Writes a byte of device memory.
    fn write_device(&mut self, _address: u32, _value: u8) {}

    /// Reads a port; `clock` is that of the cycle's T3.
    fn input(&mut self, _port: u16, _clock: u64) -> u8 {
        0xFF
    }

    /// Writes a port; `clock` is that of the cycle's T3.
    fn output(&mut self, _port: u16, _value: u8, _clock: u64) {}

    /// Whether writing `port` neither depends on the clock nor affects interrupts.
    /// [`Cpu::run`](crate::Cpu::run) is faster with such ports, and may pass them an earlier clock.
    #[inline(always)]
    fn is_timeless(_port: u16) -> bool {
        false
    }

    /// Whether `port` and `port | 1` are [timeless](Bus::is_timeless), and written often enough to be worth
    /// a quicker path. Ruling out the rare ones here lets the optimiser drop their code from that path.
    #[inline(always)]
    fn is_usual_port(&self, port: u16) -> bool {
        Self::is_timeless(port) && Self::is_timeless(port | 1)
    }

    /// How slow the devices are.
    fn wait_states(&self) -> WaitStates {
        WaitStates::default()
    }

    /// The level of INTR at `clock`. Devices catch up here.
    fn interrupt_requested(&mut self, _clock: u64) -> bool {
        false
    }

    /// After [`Bus::interrupt_requested`] said no: a later clock before which it will keep saying no,
    /// unless a port is accessed.
    fn next_event(&self) -> u64 {
        u64::MAX
    }

    /// Answers the acknowledge cycles with the vector of the interrupt just requested.
    fn acknowledge_interrupt(&mut self) -> u8 {
        0xFF
    }

    /// Told of each instruction whose opcode means something else from the 80186 on (0F, 60-6F, C0, C1,
    /// C8, C9), which suggests a program for a later processor. In a wait loop it may be told only once.
    fn later_opcode(&mut self, _opcode: u8, _address: u32) {}

    /// Whether the host wants control before the instruction at `address` runs, to provide a service.
    #[inline(always)]
    fn is_trap(_address: u32) -> bool {
        false
    }
}
