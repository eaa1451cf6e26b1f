//! How CON gets its keys: by INT 16h, and from DOS's handler of Ctrl-Break (MS-DOS 4.0, BIOS/MSCON.ASM).

use cpu::flag;

use super::error::{AWAIT_HOOK, DosResult};
use super::layout;
use crate::bios::{keyboard, vector};
use crate::service::CallContext;

pub(super) const CTRL_C: u8 = 0x03;
const READ: u8 = 0x00;
const CHECK: u8 = 0x01;
/// The key that the BIOS stores for Ctrl-Break. DOS discards it and relies on its INT 1Bh handler, so a program
/// that takes over INT 1Bh is not interrupted.
const BREAK_KEY: u16 = 0;
/// Bounds the loops, because a program can set the buffer's pointers so that it never empties.
const MAX_KEYS: usize = 255;

fn peek_bios(call: &mut CallContext) -> DosResult<Option<u16>> {
    if !call.is_hooked(vector::KEYS) {
        return Ok(keyboard::first_key(call, false));
    }
    // A key that the hook has already returned counts as the next key until [`take_bios`] consumes it.
    if let Some(answer) = call.hook_result(vector::KEYS, READ) {
        return Ok(Some(answer.ax));
    }
    let answer = call.query_hook(vector::KEYS, u16::from(CHECK) << 8).ok_or(AWAIT_HOOK)?;
    Ok((!answer.flag(flag::ZERO)).then_some(answer.ax))
}

fn take_bios(call: &mut CallContext) -> DosResult<Option<u16>> {
    if !call.is_hooked(vector::KEYS) {
        return Ok(keyboard::first_key(call, false).inspect(|_| keyboard::drop_first_key(call)));
    }
    if peek_bios(call)?.is_none() {
        return Ok(None);
    }
    let answer = call.query_hook(vector::KEYS, u16::from(READ) << 8).ok_or(AWAIT_HOOK)?;
    call.discard_hook_results(vector::KEYS);
    Ok(Some(answer.ax))
}

/// The next key, scan code high and character low.
pub(super) fn peek(call: &mut CallContext) -> DosResult<Option<u16>> {
    let from_break = call.read8(layout::BREAK_CHARACTER);
    if from_break != 0 {
        return Ok(Some(from_break.into()));
    }
    for _ in 0..MAX_KEYS {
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

pub(super) fn take(call: &mut CallContext) -> DosResult<Option<u16>> {
    let key = peek(call)?;
    if key.is_some() && call.read8(layout::BREAK_CHARACTER) == 0 {
        return take_bios(call);
    }
    call.write8(layout::BREAK_CHARACTER, 0);
    Ok(key)
}

pub(super) fn flush(call: &mut CallContext) -> DosResult {
    for _ in 0..MAX_KEYS {
        if take(call)?.is_none() {
            break;
        }
    }
    Ok(())
}
