//! A frame buffer that is kept between draws, so that rows which have not changed need not be drawn again.

use std::ops::Range;

use super::Frame;
use super::ega::LastDraw;

/// A cached frame. In the graphics modes of an EGA or a VGA, [`Monitor::show`] draws only the parts that differ from the
/// frame before, even if that came from another machine.
#[derive(Clone, Default)]
pub struct Monitor {
    pub(crate) frame: Frame,
    /// Row by row, the video memory that it was drawn from.
    memory: Vec<u8>,
    /// For each row, what it was drawn from, or `None` if it must be drawn again.
    sources: Vec<Option<RowSource>>,
    pub(super) last_draw: Option<LastDraw>,
}

#[derive(Clone)]
pub(super) struct RowSource {
    /// Its place in video memory.
    pub bytes: Range<usize>,
    /// All else that its pixels depend on.
    pub settings: [u8; 3],
}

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
            let (memory, sources) = (vec![0; height * row_bytes], vec![None; height]);
            *self = Self { frame, memory, sources, last_draw: None };
        }
        self.frame.palette = palette;
    }

    /// Each row's pixels, with a copy of the memory that they were drawn from, and its source.
    pub(super) fn rows(&mut self) -> impl Iterator<Item = (&mut [u8], &mut [u8], &mut Option<RowSource>)> {
        let row_bytes = self.memory.len() / self.frame.height;
        let sources = self.memory.chunks_exact_mut(row_bytes).zip(&mut self.sources);
        let rows = self.frame.pixels.chunks_exact_mut(self.frame.width).zip(sources);
        rows.map(|(pixels, (memory, source))| (pixels, memory, source))
    }

    pub(crate) fn showing(frame: Frame) -> Self {
        Self { frame, ..Self::default() }
    }
}
