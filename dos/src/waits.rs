//! The wait states of an IBM PC's bus cycles, in CPU clocks. Those of refresh, ports and the CGA were fitted to a recording
//! of a real PC's bus, and `tests/bus_recording.rs` compares them with it.

use std::ops::Range;

/// The board adds one to every port access.
pub const PORT: u64 = 1;
/// From the rise of INTR until the CPU can act on it.
pub const INTR_TO_CPU: u64 = 3;
/// A cycle that starts this soon after a request for refresh still goes first.
pub const REQUEST_TO_GRANT: u64 = 2;
/// A refresh is over this long after its request, or after the cycle that went first.
const REQUEST_TO_END: u64 = 8;
const CYCLE_TO_END: u64 = 5;

/// The dots of the CGA's 14.318 MHz in a CPU clock.
const DOTS_A_CLOCK: u64 = 3;
/// The CGA gives the CPU its memory once in this many dots.
const CGA_PERIOD: u64 = 16;
/// An access that starts fewer dots than this before its turn has to wait for the next.
const CGA_NOTICE: u64 = 10;

/// How long a refresh holds up a cycle whose T1 is at `start`. `request` is the clock of the last request that came at
/// least [`REQUEST_TO_GRANT`] before that, and `previous` is the cycle before.
///
/// The DMA controller takes the bus only between the CPU's cycles. The CPU does not know, and starts its next cycle, which
/// the board then stretches.
#[inline]
pub fn refresh(request: u64, start: u64, previous: Range<u64>) -> u64 {
    let has_waited_already = previous.start >= request + REQUEST_TO_GRANT;
    let end = (request + REQUEST_TO_END).max(previous.end + CYCLE_TO_END);
    if has_waited_already { 0 } else { end.saturating_sub(start) }
}

/// From 4 to 9, for an access to the CGA's memory that has the bus from `clock` on.
#[inline]
pub fn cga(clock: u64) -> u64 {
    let dot = clock % CGA_PERIOD * DOTS_A_CLOCK;
    // The turns end one dot into each period.
    let turn = (dot + CGA_NOTICE - 1).next_multiple_of(CGA_PERIOD) + 1;
    (turn - dot).div_ceil(DOTS_A_CLOCK)
}

/// For an access to the memory of an EGA or a VGA that has the bus from `clock` on. No recording of one is known, so this
/// follows Michael Abrash's measurements in mode 10h (Graphics Programming Black Book, chapter 4): 4 or 5 for an access by
/// itself, and about twice that when another has just ended.
#[inline]
pub fn ega(clock: u64, previous: Range<u64>) -> u64 {
    const ALONE: u64 = 4;
    const AFTER_ANOTHER: u64 = 8;
    // A cycle of RAM is seldom this long, and a string instruction leaves no longer gap between its accesses.
    const SHORTEST_ACCESS: u64 = 4 + ALONE;
    const LONGEST_GAP: u64 = 14;
    let follows = previous.end >= previous.start + SHORTEST_ACCESS && clock <= previous.end + LONGEST_GAP;
    clock % 2 + if follows { AFTER_ANOTHER } else { ALONE }
}
