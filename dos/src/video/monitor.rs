//! A frame buffer that is kept between draws, so that rows which have not changed need not be drawn again.

use std::ops::Range;

use super::Frame;

/// A cached frame. In the graphics modes of an EGA or a VGA, [`Monitor::show`] draws only the parts that differ from the
/// frame before, even if that came from another machine.
#[derive(Clone, Default)]
pub struct Monitor {
    pub(crate) frame: Frame,
    /// Row by row, the video memory that it was drawn from.
    memory: Vec<u8>,
    /// For each row, the settings that it was drawn with, or `None` if it must be drawn again.
    settings: Vec<Option<Settings>>,
}

type Settings = [u8; 3];

/// Ranges of bytes outside which `new` equals `old`.
pub(super) fn changed_runs(new: &[u8], old: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const RUN: usize = 16;
    let ((new_runs, new_rest), (old_runs, old_rest)) = (new.as_chunks::<RUN>(), old.as_chunks::<RUN>());
    let runs = new_runs.iter().zip(old_runs).enumerate().filter(|(_, (new, old))| new != old);
    let rest = (new_rest != old_rest).then_some(new.len() - new_rest.len()..new.len());
    runs.map(|(index, _)| index * RUN..(index + 1) * RUN).chain(rest)
}

impl Monitor {
    /// Gets ready for a frame of this size and palette, each of whose rows comes from so many bytes of video memory.
    pub(super) fn prepare(&mut self, [width, height]: [usize; 2], palette: Vec<[u8; 3]>, row_bytes: usize) {
        if (self.frame.width, self.frame.height, self.memory.len()) != (width, height, height * row_bytes) {
            let frame = Frame::blank(width, height, Vec::new());
            *self = Self { frame, memory: vec![0; height * row_bytes], settings: vec![None; height] };
        }
        self.frame.palette = palette;
    }

    /// Each row's pixels, with the memory and the settings that they were drawn from.
    pub(super) fn rows(&mut self) -> impl Iterator<Item = (&mut [u8], &mut [u8], &mut Option<Settings>)> {
        let row_bytes = self.memory.len() / self.frame.height;
        let sources = self.memory.chunks_exact_mut(row_bytes).zip(&mut self.settings);
        let rows = self.frame.pixels.chunks_exact_mut(self.frame.width).zip(sources);
        rows.map(|(pixels, (memory, settings))| (pixels, memory, settings))
    }

    pub(crate) fn showing(frame: Frame) -> Self {
        Self { frame, ..Self::default() }
    }
}
