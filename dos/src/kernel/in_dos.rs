//! The InDOS flag, which counts the INT 21h calls that are unfinished. Resident programs read it before they
//! call DOS.
//!
//! A program can read the flag only while a call lets other code run: when it waits, calls a hook, or costs so many
//! clocks that interrupts are let in meanwhile. So the flag is raised only then. The caller's SS:SP is recorded in
//! DOS's data, to tell the unfinished call from one that an interrupt handler makes meanwhile.

use cpu::Registers;

use super::layout;
use crate::address::FarPtr;
use crate::board::Board;
use crate::service::CallContext;

/// Where the caller's SS:SP is recorded for the call at this depth of nesting.
fn slot(depth: u8) -> FarPtr {
    layout::UNFINISHED_CALLS.plus(4 * u16::from(depth % layout::MAX_UNFINISHED_CALLS))
}

pub(super) fn set(board: &mut Board, depth: u8) {
    for flag in [layout::IN_DOS_FLAG, layout::FORMER_IN_DOS_FLAG] {
        board.write(flag.linear(), depth);
    }
}

/// Raises the flag for a call that is about to let other code run. `caller` holds the registers that it will
/// return with.
pub(crate) fn raise(board: &mut Board, caller: &Registers) {
    let depth = board.peek(layout::IN_DOS_FLAG.linear());
    board.write_bytes(slot(depth), &FarPtr::new(caller.ss, caller.sp).to_bytes());
    set(board, depth.wrapping_add(1));
}

/// Lowers the flag, if `call` continues the latest call for which [`raise`] was used.
pub(crate) fn lower(call: &mut CallContext) {
    if let Some(depth) = call.board.peek(layout::IN_DOS_FLAG.linear()).checked_sub(1)
        && call.board.peek_far(slot(depth)) == call.ss_sp()
    {
        set(call.board, depth);
    }
}
