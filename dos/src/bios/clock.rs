//! The time of day: the timer's interrupt, and INT 1Ah.

use super::{data, rom};
use crate::board::port;
use crate::service::Call;
use crate::{DateTime, PIT_HZ};

const TICKS_A_DAY: u32 = 0x18_00B0;
const PIT_CLOCKS_A_TICK: u64 = 0x1_0000;

/// Each timer's control word and count: the tick, memory refresh, and the pitch of the beep.
const TIMER_SETUP: [(u8, &[u8]); 3] = [(0x36, &[0, 0]), (0x54, &[18]), (0xB6, &[0x33, 0x05])];

pub(super) fn start(call: &mut Call, time: DateTime) {
    for (data_port, (control, count)) in (port::TIMER_0..).zip(TIMER_SETUP) {
        call.output(port::TIMER_CONTROL, control);
        count.iter().for_each(|&byte| call.output(data_port, byte));
    }
    call.board.pic.withdraw(crate::board::irq::TIMER);
    let seconds = (u64::from(time.hour) * 60 + u64::from(time.minute)) * 60 + u64::from(time.second);
    call.set_ticks((seconds * PIT_HZ).div_ceil(PIT_CLOCKS_A_TICK) as u32 % TICKS_A_DAY);
}

pub(super) fn tick(call: &mut Call) {
    let mut ticks = call.ticks().wrapping_add(1);
    if ticks >= TICKS_A_DAY {
        ticks = 0;
        call.write8(data::MIDNIGHT_PASSED, 1);
    }
    call.set_ticks(ticks);
    call.finish_in(rom::TIMER_TAIL);
}

pub(super) fn service(call: &mut Call) {
    match call.regs.ah() {
        0x00 => {
            let (ticks, midnight) = (call.ticks(), call.take_midnight());
            (call.regs.cx, call.regs.dx) = ((ticks >> 16) as u16, ticks as u16);
            call.regs.set_al(midnight.into());
            call.mark_repeatable();
        }
        0x01 => {
            call.set_ticks(u32::from(call.regs.cx) << 16 | u32::from(call.regs.dx));
            call.take_midnight();
        }
        _ => call.regs.set_carry(true),
    }
}

impl Call<'_> {
    /// Timer ticks since midnight.
    pub fn ticks(&mut self) -> u32 {
        self.read32(data::TICKS)
    }

    pub fn set_ticks(&mut self, ticks: u32) {
        self.write_bytes(data::TICKS, &ticks.to_le_bytes());
    }

    /// Reads and clears the flag that midnight has passed.
    pub fn take_midnight(&mut self) -> bool {
        let passed = self.read8(data::MIDNIGHT_PASSED) != 0;
        self.write8(data::MIDNIGHT_PASSED, 0);
        passed
    }
}
