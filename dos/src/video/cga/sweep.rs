//! Draws what a monitor shows of the CGA's signal, character by character, while its registers and memory change.
//!
//! The monitor keeps its own place. It begins a line at a horizontal sync and a frame at a vertical one, unless that comes
//! far too soon, and carries on by itself if none comes.

use super::*;

/// The dots of a line and the lines of a frame in all the BIOS's modes.
const LINE_DOTS: usize = 912;
const FRAME_LINES: usize = 262;
pub(crate) const FRAME_DOTS: u64 = (LINE_DOTS * FRAME_LINES) as u64;
/// How far from those a sync may come for the monitor to follow it.
const SLACK_DOTS: usize = 96;
const SLACK_LINES: usize = 40;
/// Where those modes' pictures are, counted from the start of the syncs.
const LEFT: usize = 192;
const TOP: usize = 38;
const WIDTH: usize = 640;
const HEIGHT: usize = 200;

/// The dots of one frame as `IRGB` numbers, without the border.
#[derive(Clone)]
struct Dots {
    colours: Vec<u8>,
    /// For each line, whether it had a colour burst.
    bursts: [bool; HEIGHT],
    /// Whether any of them came from a mode with 640 to a line.
    is_fine: bool,
}

pub(crate) struct Sweep {
    counters: Counters,
    x: usize,
    /// `None` before the first vertical sync.
    y: Option<usize>,
    drawing: Dots,
    finished: Option<Dots>,
    frame_number: u64,
}

impl Sweep {
    pub fn new(counters: Counters, frame_number: u64) -> Sweep {
        let drawing = Dots { colours: vec![0; WIDTH * HEIGHT], bursts: [false; HEIGHT], is_fine: false };
        Sweep { counters, x: 0, y: None, drawing, finished: None, frame_number }
    }

    /// Draws the characters that end by `dot`.
    pub fn draw_until(&mut self, cga: &Cga, dot: u64) {
        let (width, colours) = (cga.character_dots(), cga.colours());
        let style = TextStyle::new(cga.mode & MODE_BLINK != 0, self.frame_number);
        while self.counters.dot / width < dot / width {
            let before = self.counters;
            self.counters.advance(cga, before.dot + width);
            let dots = (self.counters.dot - before.dot) as usize;
            if let Some(y) = self.y.and_then(|y| y.checked_sub(TOP)).filter(|y| *y < HEIGHT) {
                let cell = cga.character(&before, &colours, &style);
                let shown = (self.x..).zip(&cell[..dots]).filter(|(x, _)| (LEFT..LEFT + WIDTH).contains(x));
                shown.for_each(|(x, colour)| self.drawing.colours[y * WIDTH + x - LEFT] = *colour);
                self.drawing.bursts[y] = cga.mode & MODE_NO_BURST == 0;
                self.drawing.is_fine |= before.is_displaying() && cga.cell_width() as u64 == width;
            }
            self.x += dots;
            let may_sync = self.y.is_none() || self.x >= LINE_DOTS - SLACK_DOTS;
            if may_sync && self.counters.column == cga.crtc[HORIZONTAL_SYNC]
                || self.x >= LINE_DOTS + SLACK_DOTS
            {
                self.x = 0;
                self.y = self.y.map(|y| y + 1);
            }
            let starts_sync = self.counters.is_in_sync() && !before.is_in_sync();
            let is_due = |slack: isize| self.y.is_some_and(|y| y as isize >= FRAME_LINES as isize + slack);
            if starts_sync && (self.y.is_none() || is_due(-(SLACK_LINES as isize)))
                || is_due(SLACK_LINES as isize)
            {
                self.finished = self.y.map(|_| self.drawing.clone());
                (self.y, self.drawing.is_fine) = (Some(0), false);
            }
        }
    }

    /// The last frame that was drawn whole.
    pub fn into_frame(self, is_composite: bool) -> Option<Frame> {
        let Dots { colours, bursts, is_fine } = self.finished?;
        // The host gives the mouse's place as a pixel, so the picture keeps the width of the mode.
        let step = if is_fine { 1 } else { 2 };
        if is_composite {
            let lines =
                colours.chunks(WIDTH).zip(bursts).flat_map(|(line, burst)| composite::decode(line, burst));
            return Some(Frame::of_colours(WIDTH / step, &Vec::from_iter(lines.step_by(step))));
        }
        let (pixels, palette) =
            (colours.into_iter().step_by(step).collect(), (0..16).map(colour::rgbi).collect());
        Some(Frame { width: WIDTH / step, height: HEIGHT, pixels, palette })
    }
}

impl Cga {
    /// The dots of the character at which the counters are. Only the first half is used in 80-column text.
    fn character(&self, at: &Counters, colours: &[u8; 16], style: &TextStyle) -> [u8; 16] {
        let is_graphics = self.mode & MODE_GRAPHICS != 0;
        if !at.is_displaying() {
            // In the mode with 640 dots the border's colour is the foreground's, so the border is black.
            let is_black = at.is_in_sync() || is_graphics && self.mode & MODE_640_DOTS != 0;
            return [if is_black { 0 } else { self.colour_select & 15 }; 16];
        }
        let (mut cell, width) = ([0; 16], self.cell_width());
        if is_graphics {
            self.paint_graphics(&mut cell[..width], at.address(), at.line.into());
        } else {
            self.paint_text(&mut cell[..width], at.address(), at.line.into(), style);
        }
        let halves = usize::from((width as u64) < self.character_dots());
        std::array::from_fn(|dot| {
            if self.mode & MODE_ENABLE == 0 { 0 } else { colours[usize::from(cell[dot >> halves])] }
        })
    }
}
