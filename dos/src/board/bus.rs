//! The board's implementation of the CPU's [`Bus`] trait.

use cpu::{Bus, Memory, Region, WaitStates};

use super::{Board, port};
use crate::address::VIDEO_MEMORY;
use crate::rom;
use crate::video::Video;
use crate::video::ega::registers::port as ega_port;

impl Bus for Board {
    #[inline(always)]
    fn memory(&self) -> &Memory {
        &self.ram
    }

    #[inline(always)]
    fn memory_mut(&mut self) -> &mut Memory {
        &mut self.ram
    }

    #[inline(always)]
    fn region(address: u32) -> Region {
        if address < VIDEO_MEMORY.start {
            Region::Ram
        } else if address < VIDEO_MEMORY.end {
            Region::Device
        } else {
            Region::Rom
        }
    }

    #[inline(always)]
    fn read_device(&mut self, address: u32) -> u8 {
        self.video.read(address)
    }

    fn peek_device(&self, address: u32) -> u8 {
        self.video.peek(address)
    }

    #[inline(always)]
    fn write_device(&mut self, address: u32, value: u8) {
        self.write_record.note(address);
        self.video.write(address, value);
    }

    fn input(&mut self, port: u16, clock: u64) -> u8 {
        Board::input(self, port, clock)
    }

    #[inline(always)]
    fn output(&mut self, port: u16, value: u8, clock: u64) {
        Board::output(self, port, value, clock);
    }

    #[inline(always)]
    fn ignores_clock(port: u16) -> bool {
        (port::FIRST_VIDEO..=port::LAST_VIDEO).contains(&port)
    }

    #[inline(always)]
    fn is_hot_port(&self, port: u16) -> bool {
        matches!(self.video, Video::Ega(_))
            && matches!(port & !1, ega_port::GRAPHICS_INDEX | ega_port::SEQUENCER_INDEX)
    }

    fn wait_states(&self) -> WaitStates {
        WaitStates { device: self.video_wait, port: self.port_wait }
    }

    #[inline]
    fn interrupt_requested(&mut self, clock: u64) -> bool {
        self.catch_up(clock);
        self.pic.pending().is_some()
    }

    #[inline]
    fn next_event(&self) -> u64 {
        self.next_event
    }

    fn acknowledge_interrupt(&mut self) -> u8 {
        let vector = self.pic.acknowledge();
        self.reschedule();
        vector
    }

    /// The 8086 runs the opcodes that later CPUs added as aliases of older ones, so such a program misbehaves.
    fn later_opcode(&mut self, opcode: u8, address: u32) {
        self.event_queue.notice_once("later CPU", || {
            format!("the program ran opcode {opcode:02X}h at {address:05X}h, so it probably needs an 80186 or later")
        });
    }

    #[inline(always)]
    fn is_trap(address: u32) -> bool {
        rom::is_trap(address)
    }
}
