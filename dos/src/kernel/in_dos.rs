//! The InDOS flag: how many INT 21h calls are unfinished. Resident programs read it before they call DOS.
//!
//! A program can look only while a call lets other code run: when it waits, lingers or calls a hook. So the flag is
//! raised only then. The caller's stack pointer, noted in DOS's data, tells that call from one made meanwhile.

use cpu::Registers;

use super::layout;
use crate::board::Board;
use crate::service::{Call, Far};

/// Where the stack pointer of the call at this depth is noted.
fn slot(depth: u8) -> Far {
    layout::UNFINISHED_CALLS.plus(4 * u16::from(depth % layout::MOST_UNFINISHED_CALLS))
}

pub(super) fn set(board: &mut Board, depth: u8) {
    for flag in [layout::IN_DOS_FLAG, layout::FORMER_IN_DOS_FLAG] {
        board.write(flag.linear(), depth);
    }
}

/// The call that will return with these registers is not finished.
pub(crate) fn stay(board: &mut Board, caller: &Registers) {
    let depth = board.peek(layout::IN_DOS_FLAG.linear());
    board.write_bytes(slot(depth), &Far::new(caller.ss, caller.sp).to_bytes());
    set(board, depth.wrapping_add(1));
}

/// Undoes [`stay`], if `call` is the latest unfinished one, coming back.
pub(crate) fn leave(call: &mut Call) {
    if let Some(depth) = call.board.peek(layout::IN_DOS_FLAG.linear()).checked_sub(1)
        && call.board.peek_far(slot(depth)) == Far::new(call.regs.ss, call.regs.sp)
    {
        set(call.board, depth);
    }
}
