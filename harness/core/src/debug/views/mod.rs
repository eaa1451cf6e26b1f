//! The debugger's views, rendered as lines of styled text. A front end may show the colours or leave them out.

mod machine;
mod map;
mod memory;
mod state;
mod video;

use anyhow::Result;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};

use super::symbols::Far;
use super::{Debugger, services};
pub use memory::{BYTES_A_ROW, dump_row};
pub use video::VideoLayer;

const CHANGED: Style = Style::new().fg(Color::Red).add_modifier(Modifier::BOLD);
const HEADING: Style = Style::new().fg(Color::Cyan);

type Lines = Vec<Line<'static>>;

#[derive(Clone, Debug, PartialEq)]
pub enum DebugView {
    /// The disassembly from `start`, or else around the next instruction.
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
    /// One video page or plane, or else all of them side by side.
    Video(Option<VideoLayer>),
    Devices,
    Services,
}

/// The room that a view has, in characters.
#[derive(Clone, Copy, PartialEq)]
pub struct Viewport {
    pub width: usize,
    pub height: usize,
    pub has_colour: bool,
}

impl Viewport {
    pub const PLAIN: Viewport = Viewport { width: 80, height: 16, has_colour: false };
}

impl Debugger {
    pub fn render(&mut self, view: &DebugView, viewport: Viewport) -> Result<Lines> {
        let status = self.cpu_status();
        let scope = self.scope();
        match view {
            DebugView::Code { start, count } => {
                let breakpoints = self.breakpoints.conditions().addresses;
                Ok(machine::code(
                    &scope,
                    *start,
                    count.unwrap_or(viewport.height),
                    &breakpoints,
                    viewport.width,
                ))
            }
            DebugView::Registers => Ok(machine::registers(&scope, &self.previous, status)),
            DebugView::Stack => Ok(machine::stack(&scope)),
            DebugView::Memory { start, length } => {
                let length = length.unwrap_or((viewport.height * BYTES_A_ROW) as u32);
                Ok(memory::dump(&scope, &self.previous, *start, length))
            }
            DebugView::State(path) => {
                let before = self.info.scope(&self.previous, &self.timeline.history);
                state::fields(&scope, &before, path.as_deref(), viewport.width)
            }
            DebugView::Map => map::draw(&scope, viewport),
            DebugView::Video(layer) => video::draw(scope.machine, *layer, viewport),
            DebugView::Devices => Ok(machine::devices(scope.machine, viewport.width)),
            DebugView::Services => self.recent_calls(),
        }
    }

    /// The service calls of the last emulated second. They are found by replaying it, so a normal run does not pay
    /// for collecting them.
    fn recent_calls(&mut self) -> Result<Lines> {
        let now = self.timeline.clock();
        let start = now.saturating_sub(self.machine().clock_hz());
        let known = self.calls.take().filter(|(clock, _)| (start..=now).contains(clock));
        let (from, mut calls) = known.unwrap_or((start, Vec::new()));
        if from < now {
            self.timeline.calls_since(from)?.iter().for_each(|call| services::remember(&mut calls, call));
        }
        let mut lines = Lines::new();
        for call in calls.iter().filter(|call| call.clock >= start) {
            let headline = services::headline(call, &self.scope());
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
