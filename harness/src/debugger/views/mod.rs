//! The views, as lines of text. The terminal shows their colours; plain output leaves them out.

mod machine;
mod map;
mod memory;
mod state;
mod video;

use anyhow::Result;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};

use super::Debugger;
use super::names::Far;
use super::services::{self, Calls};
pub(super) use memory::{BYTES_A_ROW, dump_row};
pub(super) use video::Layer;

const CHANGED: Style = Style::new().fg(Color::Red).add_modifier(Modifier::BOLD);
const HEADING: Style = Style::new().fg(Color::Cyan);

type Lines = Vec<Line<'static>>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum View {
    /// Without a start, around the next instruction.
    Code {
        start: Option<Far>,
        count: Option<usize>,
    },
    Registers,
    Stack,
    Memory {
        start: Far,
        length: Option<u32>,
    },
    State(Option<String>),
    Map,
    /// Without a layer, all of them side by side.
    Video(Option<Layer>),
    Devices,
    Services,
}

/// The room that a view has, in characters.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Canvas {
    pub width: usize,
    pub height: usize,
    pub has_colour: bool,
}

impl Canvas {
    pub const PLAIN: Canvas = Canvas { width: 80, height: 16, has_colour: false };
}

impl Debugger {
    pub(super) fn render(&mut self, view: &View, canvas: Canvas) -> Result<Lines> {
        let comes_first = self.what_comes_first();
        let scope = self.scope();
        match view {
            View::Code { start, count } => {
                let breakpoints = self.traps.interest().addresses;
                Ok(machine::code(&scope, *start, count.unwrap_or(canvas.height), &breakpoints, canvas.width))
            }
            View::Registers => Ok(machine::registers(&scope, &self.previous, comes_first)),
            View::Stack => Ok(machine::stack(&scope)),
            View::Memory { start, length } => {
                let length = length.unwrap_or((canvas.height * BYTES_A_ROW) as u32);
                Ok(memory::dump(&scope, &self.previous, *start, length))
            }
            View::State(path) => {
                let before = self.knowledge.scope(&self.previous, self.timeline.tape());
                state::fields(&scope, &before, path.as_deref(), canvas.width)
            }
            View::Map => map::draw(&scope, canvas),
            View::Video(layer) => video::draw(scope.machine, *layer, canvas),
            View::Devices => Ok(machine::devices(scope.machine, canvas.width)),
            View::Services => self.recent_calls(),
        }
    }

    /// They are found by running the last second again, so nothing is kept while the program runs.
    fn recent_calls(&mut self) -> Result<Lines> {
        let now = self.timeline.clock();
        let start = now.saturating_sub(self.timeline.machine().clock_hz());
        let known = self.calls.take().filter(|(clock, _)| (start..=now).contains(clock));
        let (from, calls) = known.unwrap_or((start, Calls::default()));
        let calls =
            if from == now { calls } else { self.timeline.calls_since(from, calls, &mut || false)? };
        let mut lines = Lines::new();
        for call in calls.iter().filter(|call| call.clock >= start) {
            let headline = services::headline(call, &self.knowledge.names);
            lines.push(Line::styled(format!("{} {headline}", call.clock), HEADING));
            lines.push(format!("  {}", services::exchange(call)).into());
        }
        if lines.is_empty() {
            lines.push("No service was called in the last second.".into());
        }
        self.calls = Some((now, calls));
        Ok(lines)
    }
}

/// Lays `items` out after `heading`, in as many lines as they need.
fn flow(heading: String, items: Vec<Span<'static>>, width: usize) -> Lines {
    const GAP: &str = "  ";
    let indent = " ".repeat(heading.len());
    let (mut lines, mut line) = (Lines::new(), Line::from(Span::styled(heading, HEADING)));
    for item in items {
        if line.spans.len() > 1 && line.width() + GAP.len() + item.width() >= width {
            lines.push(std::mem::replace(&mut line, Span::raw(indent.clone()).into()));
        }
        line.extend([GAP.into(), item]);
    }
    lines.push(line);
    lines
}
