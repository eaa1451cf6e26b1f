//! How CON gets its keys: by INT 16h, and from DOS's handler of Ctrl-Break (MS-DOS 4.0, BIOS/MSCON.ASM).

use cpu::flag;

use super::error::{ASKING, Served};
use super::layout;
use crate::bios::vector;
use crate::service::Call;

pub(super) const CTRL_C: u8 = 0x03;
const READ: u8 = 0x00;
const CHECK: u8 = 0x01;
/// The BIOS stores this for Ctrl-Break. DOS drops it, so a program that takes over INT 1Bh is not interrupted.
const BREAK_KEY: u16 = 0;
/// Bounds the loops, because a program can set the buffer's pointers so that it never empties.
const MOST_KEYS: usize = 255;

fn peek_bios(call: &mut Call) -> Served<Option<u16>> {
    if !call.is_hooked(vector::KEYS) {
        return Ok(call.peek_key());
    }
    // A key that the hook has already handed over is still the next, until it is taken from here.
    if let Some(answer) = call.answer(vector::KEYS, READ) {
        return Ok(Some(answer.ax));
    }
    let answer = call.ask(vector::KEYS, u16::from(CHECK) << 8).ok_or(ASKING)?;
    Ok((!answer.flag(flag::ZERO)).then_some(answer.ax))
}

fn take_bios(call: &mut Call) -> Served<Option<u16>> {
    if !call.is_hooked(vector::KEYS) {
        return Ok(call.take_key());
    }
    if peek_bios(call)?.is_none() {
        return Ok(None);
    }
    let answer = call.ask(vector::KEYS, u16::from(READ) << 8).ok_or(ASKING)?;
    call.forget_answers(vector::KEYS);
    Ok(Some(answer.ax))
}

/// The next key, scan code high and character low.
pub(super) fn peek(call: &mut Call) -> Served<Option<u16>> {
    let from_break = call.read8(layout::BREAK_CHARACTER);
    if from_break != 0 {
        return Ok(Some(from_break.into()));
    }
    for _ in 0..MOST_KEYS {
        match peek_bios(call)? {
            Some(BREAK_KEY) => take_bios(call)?,
            key => return Ok(key),
        };
        if call.read8(layout::BREAK_COMES_BY_BUFFER) != 0 {
            call.write8(layout::BREAK_CHARACTER, CTRL_C);
            return Ok(Some(CTRL_C.into()));
        }
    }
    Ok(None)
}

pub(super) fn take(call: &mut Call) -> Served<Option<u16>> {
    let key = peek(call)?;
    if key.is_some() && call.read8(layout::BREAK_CHARACTER) == 0 {
        return take_bios(call);
    }
    call.write8(layout::BREAK_CHARACTER, 0);
    Ok(key)
}

pub(super) fn flush(call: &mut Call) -> Served {
    for _ in 0..MOST_KEYS {
        if take(call)?.is_none() {
            break;
        }
    }
    Ok(())
}
