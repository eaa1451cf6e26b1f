//! The small services: equipment, memory size, INT 15h, and the devices that are not there.

use super::{data, exceptions, vector};
use crate::address::{FarPtr, MEMORY_TOP};
use crate::rom;
use crate::service::{CallContext, Completion};
use crate::time::MICROSECONDS;

/// One printer, a game port, 80x25 colour, one diskette drive, and no 8087.
const EQUIPMENT: u16 = 0x5021;
const PRINTER_PORT: u16 = 0x378;
/// Selected and not busy.
const PRINTER_READY: u8 = 0x90;
const TIMED_OUT: u8 = 0x80;
const NO_SUCH_FUNCTION: u8 = 0x86;
/// Function 86h lets interrupts run after each slice of this many microseconds.
const WAIT_SLICE_US: u64 = 500;

pub(super) fn start(call: &mut CallContext) {
    call.write16(data::EQUIPMENT, EQUIPMENT);
    call.write16(data::MEMORY_KB, MEMORY_TOP / 64);
    call.write16(data::PRINTER_PORTS, PRINTER_PORT);
    call.write_bytes(data::PORT_TIMEOUTS, &[20, 20, 20, 20, 1, 1, 1, 1]);
}

pub(super) fn service(number: u8, call: &mut CallContext) -> Completion {
    match number {
        vector::EQUIPMENT => call.regs.ax = call.read16(data::EQUIPMENT),
        vector::MEMORY_SIZE => call.regs.ax = call.read16(data::MEMORY_KB),
        vector::DISK => disk(call),
        vector::SERIAL => call.regs.set_ah(TIMED_OUT),
        vector::SYSTEM => return system(call),
        vector::PRINTER => call.regs.set_ah(PRINTER_READY),
        vector::BASIC | vector::BOOT => {
            call.notice("the program restarted the machine, which ends the run");
            return Completion::Exit(0);
        }
        _ => {}
    }
    Completion::Done
}

/// Drive C: is files and has no sectors, so only a reset succeeds.
fn disk(call: &mut CallContext) {
    let failed = call.regs.ah() != 0;
    if failed {
        call.unsupported_function(vector::DISK);
        call.regs.set_ah(TIMED_OUT);
    }
    call.set_carry(failed);
}

fn system(call: &mut CallContext) -> Completion {
    call.set_carry(false);
    match call.regs.ah() {
        // The keyboard intercept. A set carry tells INT 9 to process the scan code.
        0x4F => call.set_carry(true),
        // Hooks for multitaskers.
        0x80..=0x82 | 0x85 | 0x90 | 0x91 => call.regs.set_ah(0),
        0x83 if call.regs.al() == 1 => end_event_wait(call),
        // There is one interval timer, which both kinds of wait need.
        0x83 if call.read8(data::WAIT_ACTIVE) != 0 => call.set_carry(true),
        0x86 if call.read32(data::WAIT_FLAG_POINTER) != 0 => call.set_carry(true),
        0x83 => begin_event_wait(call),
        0x84 => joystick(call),
        0x86 => return wait(call),
        // The size of extended memory.
        0x88 => call.regs.ax = 0,
        0x89 if call.board.model.has_later_opcodes() => return exceptions::enter_protected_mode(call),
        0xC0 => {
            (call.regs.es, call.regs.bx) = rom::CONFIGURATION.parts();
            call.regs.set_ah(0);
        }
        function => {
            // Programs ask for the Micro Channel's registers to learn whether this is a PS/2, and failure says that it is not.
            if function != 0xC4 {
                call.unsupported_function(vector::SYSTEM);
            }
            call.regs.set_ah(NO_SUCH_FUNCTION);
            call.set_carry(true);
        }
    }
    Completion::Done
}

fn joystick(call: &mut CallContext) {
    call.set_carry(call.board.game_port.stick.is_none() || call.regs.dx > 1);
    let (port, regs) = (&call.board.game_port, &mut call.regs);
    match regs.dx {
        0 => regs.ax = port.buttons().into(),
        1 => {
            let [x, y] = port.stick.map_or([0, 0], |stick| stick.positions());
            (regs.ax, regs.bx, regs.cx, regs.dx) = (x.into(), y.into(), 0, 0);
        }
        _ => regs.set_ah(NO_SUCH_FUNCTION),
    }
    call.mark_repeatable();
}

/// Function 83h: returns at once, and sets bit 7 of the byte at ES:BX after CX:DX microseconds (the Interrupt List).
fn begin_event_wait(call: &mut CallContext) {
    let length = call.cx_dx().into();
    call.write_far(data::WAIT_FLAG_POINTER, FarPtr::new(call.regs.es, call.regs.bx));
    call.write8(data::WAIT_ACTIVE, 1);
    call.board.interval_ends = Some(call.clock.saturating_add(call.board.time.clock(length, MICROSECONDS)));
    call.board.reschedule();
}

fn end_event_wait(call: &mut CallContext) {
    call.write_far(data::WAIT_FLAG_POINTER, FarPtr::default());
    call.write8(data::WAIT_ACTIVE, 0);
    call.board.interval_ends = None;
    call.board.reschedule();
}

/// On IRQ 2: flags the program's byte if the interval of function 83h has just ended.
pub(crate) fn post_event_flag(call: &mut CallContext) {
    const POSTED: u8 = 0x80;
    let flag = call.read_far(data::WAIT_FLAG_POINTER);
    if flag != FarPtr::default() && call.board.interval_ends.is_none() {
        call.set_bits(flag, POSTED, true);
        end_event_wait(call);
    }
}

/// Function 86h: waits CX:DX microseconds. It is called again after each slice, until the time is up.
fn wait(call: &mut CallContext) -> Completion {
    let time = call.board.time;
    let now = time.periods(call.clock, MICROSECONDS) as u32;
    let length = call.cx_dx();
    if call.read8(data::WAIT_ACTIVE) == 0 {
        call.write32(data::WAIT_END, now.wrapping_add(length));
    }
    let left = call.read32(data::WAIT_END).wrapping_sub(now);
    let waiting = (1..=length).contains(&left);
    call.write8(data::WAIT_ACTIVE, waiting.into());
    if waiting {
        call.wait(time.clock(WAIT_SLICE_US.min(left.into()), MICROSECONDS));
        return Completion::Retry;
    }
    call.regs.set_ah(0);
    Completion::Done
}
