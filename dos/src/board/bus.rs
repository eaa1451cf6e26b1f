//! The board's implementation of the CPU's [`Bus`] trait.

use std::ops::Range;

use cpu::{Bus, CycleKind, Memory, Region, Registers, WaitStates};

use super::{Board, Refresh};
use crate::address::{PAGE_FRAME, VIDEO_MEMORY};
use crate::video::{Video, cga};
use crate::{rom, waits};

/// Marks a branch as unlikely, so that its tests are not merged into those of the usual path.
#[cold]
#[inline]
fn rarely() {}

impl Board {
    #[cold]
    fn waits_of_rare_cycle(&self, is_port: bool, address: u32, start: u64, previous: Range<u64>) -> u64 {
        let request =
            self.refresh.as_ref().map(|it| it.last_request(start.saturating_sub(waits::REQUEST_TO_GRANT)));
        let refresh = request.map_or(0, |request| waits::refresh(request, start, previous.clone()));
        refresh
            + match &self.video {
                _ if is_port => waits::PORT,
                _ if !VIDEO_MEMORY.contains(&address) => 0,
                Video::Cga(_) if address < cga::WINDOW_START => 0,
                Video::Cga(_) => waits::cga(start + refresh),
                Video::Ega(_) => waits::ega(start + refresh, previous),
            }
    }
}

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
            rarely();
            if PAGE_FRAME.contains(&address) { Region::Ram } else { Region::Rom }
        }
    }

    #[inline(always)]
    fn read_device(&mut self, address: u32) -> u8 {
        self.video.read(address)
    }

    #[inline(always)]
    fn read_device_word(&mut self, address: u32) -> u16 {
        match &mut self.video {
            Video::Ega(ega) => ega.read_word(address),
            Video::Cga(cga) => u16::from_le_bytes([cga.read(address), cga.read(address + 1)]),
        }
    }

    fn peek_device(&self, address: u32) -> u8 {
        self.video.peek(address)
    }

    #[inline(always)]
    fn write_device(&mut self, address: u32, value: u8) {
        self.write_record.note(address);
        self.video.write(address, value);
    }

    #[inline]
    fn before_byte_write(&mut self, address: u32, clock: u64) {
        if VIDEO_MEMORY.contains(&address) {
            self.beam.before_write(&mut self.video, address, self.time, clock);
        }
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
        Self::is_drawing_port(port)
    }

    #[inline(always)]
    fn is_hot_port(&self, port: u16) -> bool {
        matches!(self.video, Video::Ega(_)) && Self::is_drawing_port(port)
    }

    /// The browser's engine has a limit on its size, and does without blits.
    #[cfg(not(target_arch = "wasm32"))]
    fn repeat_accesses(&mut self, accesses: &mut cpu::DeviceAccesses, base: u32, clock: u64) {
        let is_done = match &mut self.video {
            // A blit leaves out the writes that change nothing, which the record of writes must have.
            Video::Ega(ega) if !self.write_record.is_started() => {
                accesses.with_summary(|accesses, blits| ega.blit(accesses, base, blits))
            }
            _ => false,
        };
        if !is_done {
            accesses.make(self, base, clock);
        }
    }

    #[inline(always)]
    fn waits_of_cycle(&self, kind: CycleKind, address: u32, start: u64, previous: Range<u64>) -> u64 {
        // Most cycles are of RAM, with no request for refresh since the one before. Those have no wait states.
        let is_quiet = |it: &Refresh| {
            it.was_quiet(start.saturating_sub(waits::REQUEST_TO_GRANT), start.wrapping_sub(previous.start))
        };
        let is_port = matches!(kind, CycleKind::PortRead | CycleKind::PortWrite);
        if !is_port && address < VIDEO_MEMORY.start && self.refresh.as_ref().is_some_and(is_quiet) {
            return 0;
        }
        self.waits_of_rare_cycle(is_port, address, start, previous)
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
        self.fetch_ended_block(vector);
        self.reschedule();
        vector
    }

    fn later_opcode(&mut self, opcode: u8, registers: &Registers) -> bool {
        self.upgrades_for(opcode, registers)
    }

    #[inline(always)]
    fn is_trap(address: u32) -> bool {
        rom::is_trap(address)
    }
}
