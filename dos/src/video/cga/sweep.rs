//! Draws what a monitor shows of the CGA's signal, character by character, while its registers and memory change.
//!
//! The monitor keeps its own place. It begins a line at a horizontal sync and a frame at a vertical one, unless that comes
//! far too soon, and carries on by itself if none comes.

use std::ops::Range;

use super::*;
use crate::config::View;

/// The dots of a line and the lines of a frame in all the BIOS's modes.
const LINE_DOTS: usize = 912;
const FRAME_LINES: usize = 262;
pub(crate) const FRAME_DOTS: u64 = (LINE_DOTS * FRAME_LINES) as u64;
/// How far from those a sync may come for the monitor to follow it.
const SLACK_DOTS: usize = 96;
const SLACK_LINES: usize = 40;
/// The longest line, and the rest of the character in which it ends.
const LONGEST_RUN: usize = LINE_DOTS + SLACK_DOTS + 16;
const SHORTEST_FRAME_DOTS: u64 = ((FRAME_LINES - SLACK_LINES - 1) * (LINE_DOTS - SLACK_DOTS)) as u64;
/// Where those modes' pictures are, counted from the start of the syncs.
const LEFT: usize = 192;
const TOP: usize = 38;
const WIDTH: usize = 640;
const HEIGHT: usize = 200;

/// The dots of one frame as `IRGB` numbers.
#[derive(Clone)]
struct Dots {
    colours: Vec<u8>,
    /// For each line, whether it had a colour burst.
    bursts: Vec<bool>,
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
    /// Room for the dots from one event to the next.
    run: [u8; LONGEST_RUN],
    /// The dot at which the sweep will end, and whether the present frame can be finished by then.
    end: u64,
    can_finish: bool,
    frame_number: u64,
    is_composite: bool,
    /// The dots of a line and the lines of a frame that are drawn.
    columns: Range<usize>,
    lines: Range<usize>,
}

impl Sweep {
    pub fn new(counters: Counters, end: u64, frame_number: u64, view: View) -> Sweep {
        let ([left, top], is_composite) = (view.margins([WIDTH, HEIGHT]), view.is_composite);
        let (columns, lines) = (LEFT - left..LEFT + WIDTH + left, TOP - top..TOP + HEIGHT + top);
        let (colours, bursts) = (vec![0; columns.len() * lines.len()], vec![false; lines.len()]);
        let drawing = Dots { colours, bursts, is_fine: false };
        Sweep {
            counters,
            x: 0,
            y: None,
            drawing,
            finished: None,
            run: [0; LONGEST_RUN],
            end,
            can_finish: false,
            frame_number,
            is_composite,
            columns,
            lines,
        }
    }

    /// Draws the characters that end by `dot`.
    pub fn draw_until(&mut self, cga: &Cga, dot: u64) {
        let (width, colours) = (cga.character_dots(), cga.colours());
        let style = TextStyle::new(cga.mode & MODE_BLINK != 0, self.frame_number);
        let mut left = (dot / width).saturating_sub(self.counters.dot / width);
        while left > 0 {
            let before = self.counters;
            let line =
                self.y.filter(|y| self.can_finish && self.lines.contains(y)).map(|y| y - self.lines.start);
            // A change of mode can leave a character half drawn.
            let is_whole = before.dot.is_multiple_of(width);
            let characters = if is_whole { left.min(self.characters_to_next_event(cga)) } else { 1 };
            self.counters.pass(cga, characters);
            left -= characters;
            let dots = (self.counters.dot - before.dot) as usize;
            let shown = self.x.max(self.columns.start)..(self.x + dots).min(self.columns.end);
            if let Some(y) = line {
                if !shown.is_empty() {
                    let run = &mut self.run[..(characters * width) as usize];
                    cga.paint_dots(run, &before, &colours, &style);
                    let first = y * self.columns.len() + shown.start - self.columns.start;
                    self.drawing.colours[first..][..shown.len()]
                        .copy_from_slice(&run[shown.start - self.x..][..shown.len()]);
                }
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
                self.can_finish = self.counters.dot + SHORTEST_FRAME_DOTS <= self.end;
            }
        }
    }

    /// The characters until the 6845 or the monitor may begin a line, the border begins, or the column wraps.
    fn characters_to_next_event(&self, cga: &Cga) -> u64 {
        let to = |column: u8| u64::from(column.wrapping_sub(self.counters.column).wrapping_sub(1)) + 1;
        let to_column = to(cga.crtc[HORIZONTAL_SYNC]).min(to(cga.crtc[HORIZONTAL_DISPLAYED])).min(to(0));
        let to_edge = ((LINE_DOTS + SLACK_DOTS - self.x) as u64).div_ceil(cga.character_dots());
        self.counters.characters_left(cga).min(to_column).min(to_edge)
    }

    /// The last frame that was drawn whole.
    pub fn into_frame(self) -> Option<Frame> {
        let Dots { colours, bursts, is_fine } = self.finished?;
        // The host gives the mouse's place as a pixel, so the picture keeps the width of the mode.
        let (step, dots) = (if is_fine { 1 } else { 2 }, self.columns.len());
        if self.is_composite {
            let mut seen = Vec::with_capacity(colours.len() / step);
            colours
                .chunks(dots)
                .zip(bursts)
                .for_each(|(line, burst)| composite::decode(line, burst, step, &mut seen));
            return Some(Frame::of_colours(dots / step, &seen));
        }
        let halved =
            |dots: &[u8]| dots.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair) as u8).collect();
        let (pixels, palette) =
            (if is_fine { colours } else { halved(&colours) }, (0..16).map(colour::rgbi).collect());
        Some(Frame { width: dots / step, height: self.lines.len(), pixels, palette })
    }
}

impl Cga {
    /// The border's `IRGB` number. In the mode with 640 dots its register colours the dots instead, and it is black.
    pub fn border(&self) -> u8 {
        const DOTS_640: u8 = MODE_GRAPHICS | MODE_640_DOTS;
        if self.mode & DOTS_640 == DOTS_640 { 0 } else { self.colour_select & 15 }
    }

    /// Paints whole characters of a line, from the one at which the counters are. They are all picture or all border.
    fn paint_dots(&self, dots: &mut [u8], at: &Counters, colours: &[u8; 16], style: &TextStyle) {
        if !at.is_displaying() {
            return dots.fill(if at.is_in_sync() { 0 } else { self.border() });
        } else if self.mode & MODE_ENABLE == 0 {
            return dots.fill(0);
        }
        let (width, cell_width) = (self.character_dots() as usize, self.cell_width());
        let pixels = &mut [0; 2 * LONGEST_RUN][..dots.len() / width * cell_width];
        self.paint(pixels, at.address(), at.line.into(), style);
        if cell_width < width {
            let pairs = colours.map(|colour| [colour; 2]);
            dots.as_chunks_mut()
                .0
                .iter_mut()
                .zip(&*pixels)
                .for_each(|(pair, pixel)| *pair = pairs[usize::from(pixel & 15)]);
        } else {
            // With the clock of 80-column text, there is time for only half of a cell of 16 pixels.
            for (dots, cell) in dots.chunks_exact_mut(width).zip(pixels.chunks_exact(cell_width)) {
                dots.iter_mut().zip(cell).for_each(|(dot, pixel)| *dot = colours[usize::from(pixel & 15)]);
            }
        }
    }
}
