//! Detects idle loops in an observed run, so that a watchpoint or a log need not look at each iteration.
//!
//! If two iterations in a row begin with the same registers, make the same writes and use no device, then memory is
//! the same after both. Every later iteration is then the same too, until a device acts.
//!
//! The CPU has its own idle detector, for a different purpose. That one works in unobserved runs and skips a loop
//! whatever it accesses. This one establishes that a whole iteration triggers no watchpoint and logs nothing. Only then
//! may the replayer run unobserved and let the CPU skip the loop.

use dos::{Machine, Registers};

/// The least and the most instructions to wait for a state to recur before sampling a new one. The wait doubles
/// each time, as in Brent's cycle detection.
const WINDOW: [u32; 2] = [1 << 5, 1 << 12];
/// An iteration that writes more bytes than this is not considered idle.
const MOST_WRITES: usize = 1 << 13;

#[derive(Default)]
pub struct QuietLoopDetector {
    /// The sampled start of an iteration: its address, its registers, and the clock of the next device event.
    anchor: Option<(u32, Registers, u64)>,
    writes: Vec<(u32, u8)>,
    last_writes: Option<Vec<(u32, u8)>>,
    instructions: u32,
    window: u32,
}

impl QuietLoopDetector {
    pub fn write(&mut self, address: u32, value: u8) {
        if self.writes.len() < MOST_WRITES {
            self.writes.push((address, value));
        } else {
            self.reset();
        }
    }

    /// Forgets the sample, because something has happened that an idle loop does not do.
    pub fn reset(&mut self) {
        (self.anchor, self.window) = (None, 0);
        self.writes.clear();
    }

    /// Called after each instruction. Returns whether an iteration has just ended that was the same as the one
    /// before.
    pub fn is_repeating(&mut self, machine: &Machine, next: u32) -> bool {
        self.instructions += 1;
        match self.anchor {
            Some((address, registers, quiet_until))
                if address == next
                    && registers == machine.registers()
                    && quiet_until == machine.quiet_until() =>
            {
                let writes = std::mem::take(&mut self.writes);
                self.last_writes.replace(writes) == self.last_writes
            }
            Some(_) if self.instructions < self.window => false,
            _ => {
                self.anchor = Some((next, machine.registers(), machine.quiet_until()));
                self.writes.clear();
                (self.last_writes, self.instructions) = (None, 0);
                self.window = (self.window * 2).clamp(WINDOW[0], WINDOW[1]);
                false
            }
        }
    }
}
