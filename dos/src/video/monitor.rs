//! A frame buffer that is kept between draws, so that rows which have not changed need not be drawn again.

use super::Frame;

/// A cached frame. In the graphics modes of an EGA or a VGA, [`Monitor::show`] draws only the rows that differ from the
/// frame before, even if that came from another machine.
#[derive(Clone, Default)]
pub struct Monitor {
    pub(crate) frame: Frame,
    /// For each row, the video memory and settings that it was drawn from. Empty if the row must be drawn again.
    pub(super) sources: Vec<Vec<u8>>,
}

impl Monitor {
    /// Gets ready for a frame of this size and palette.
    pub(super) fn prepare(&mut self, [width, height]: [usize; 2], palette: Vec<[u8; 3]>) {
        if (self.frame.width, self.frame.height) != (width, height) {
            *self = Self::showing(Frame::blank(width, height, Vec::new()));
        }
        self.sources.resize(height, Vec::new());
        self.frame.palette = palette;
    }

    pub(crate) fn showing(frame: Frame) -> Self {
        Self { frame, sources: Vec::new() }
    }
}
