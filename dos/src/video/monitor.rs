//! A picture that is kept from one look to the next.

use super::Frame;
use crate::Machine;

/// Gives what [`Machine::frame`] gives. In the 16-colour graphics modes it paints only the rows that have
/// changed since it last looked, at any machine.
#[derive(Clone, Default)]
pub struct Monitor {
    pub(super) frame: Frame,
    /// For each row, all that it was painted from, or nothing if that is not known.
    pub(super) sources: Vec<Vec<u8>>,
}

impl Monitor {
    pub fn show(&mut self, machine: &Machine) -> &Frame {
        if machine.board.shows_pointer() {
            *self = Self::showing(machine.frame());
        } else {
            machine.board.video.draw(self, machine.board.time, machine.clock());
        }
        &self.frame
    }

    /// Gets ready for a frame of this size and palette.
    pub(super) fn tune(&mut self, [width, height]: [usize; 2], palette: Vec<[u8; 3]>) {
        if (self.frame.width, self.frame.height) != (width, height) {
            *self = Self::showing(Frame::blank(width, height, Vec::new()));
        }
        self.sources.resize(height, Vec::new());
        self.frame.palette = palette;
    }

    pub(super) fn showing(frame: Frame) -> Self {
        Self { frame, sources: Vec::new() }
    }
}
