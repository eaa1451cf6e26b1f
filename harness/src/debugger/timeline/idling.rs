//! Notices a loop that only passes time, so that an observed run need not look at each of its turns.
//!
//! If two turns in a row begin with the same registers and make the same writes, and they touch no device, then
//! memory is the same after both. So every later turn is the same too, until a device acts.

use dos::{Machine, Registers};

/// Moves after which another address is tried as the start of a turn. It doubles up to the second number.
const PATIENCE: [u32; 2] = [1 << 5, 1 << 12];
/// A turn that writes more bytes than this is doing work.
const MOST_WRITES: usize = 1 << 13;

#[derive(Default)]
pub(super) struct Idling {
    /// Where a turn starts, and until when the devices were quiet at that time.
    anchor: Option<(u32, Registers, u64)>,
    writes: Vec<(u32, u8)>,
    last_writes: Option<Vec<(u32, u8)>>,
    moves: u32,
    patience: u32,
}

impl Idling {
    pub fn write(&mut self, address: u32, value: u8) {
        if self.writes.len() < MOST_WRITES {
            self.writes.push((address, value));
        } else {
            self.disturb();
        }
    }

    /// Something has happened that does not belong in such a loop.
    pub fn disturb(&mut self) {
        (self.anchor, self.patience) = (None, 0);
        self.writes.clear();
    }

    /// Called after each move. Says whether the turns from here on are like the last one.
    pub fn has_settled(&mut self, machine: &Machine, next: u32) -> bool {
        self.moves += 1;
        match self.anchor {
            Some((address, registers, quiet_until))
                if address == next
                    && registers == machine.registers()
                    && quiet_until == machine.quiet_until() =>
            {
                let writes = std::mem::take(&mut self.writes);
                self.last_writes.replace(writes) == self.last_writes
            }
            Some(_) if self.moves < self.patience => false,
            _ => {
                self.anchor = Some((next, machine.registers(), machine.quiet_until()));
                self.writes.clear();
                (self.last_writes, self.moves) = (None, 0);
                self.patience = (self.patience * 2).clamp(PATIENCE[0], PATIENCE[1]);
                false
            }
        }
    }
}
