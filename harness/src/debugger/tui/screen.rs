//! What is where on the terminal.

use std::collections::VecDeque;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Tabs};

use super::prompt::Prompt;
use crate::debugger::disassemble::Decoded;
use crate::debugger::names::Far;
use crate::debugger::views::{BYTES_A_ROW, Canvas, Layer, View};
use crate::debugger::{Debugger, narrate};

/// From this width on, the code stays in sight beside the other views.
const WIDE: u16 = 140;
const SIDE_WIDTH: u16 = 34;
const VIEW_WIDTH: u16 = 80;
const REGISTER_ROWS: u16 = 9;
const MOST_OUTPUT_LINES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tab {
    Code,
    Memory,
    State,
    Map,
    Video,
    Devices,
    Services,
    Output,
}

const TABS: [Tab; 8] =
    [Tab::Code, Tab::Memory, Tab::State, Tab::Map, Tab::Video, Tab::Devices, Tab::Services, Tab::Output];

pub(in crate::debugger) struct Screen {
    pub(super) prompt: Prompt,
    pub is_running: bool,
    tab: Tab,
    /// The tab that long output has covered, until the next command.
    covered: Option<Tab>,
    /// Where the listing starts, if not at the next instruction.
    pub code: Option<Far>,
    memory: Far,
    field: Option<String>,
    layer: Option<Layer>,
    /// Lines from the top of the view; for the output and the services, from the bottom.
    scroll: usize,
    output: VecDeque<Line<'static>>,
    /// Rows, as last drawn.
    view_rows: usize,
    output_rows: usize,
}

impl Screen {
    pub fn new(debugger: &Debugger, width: u16) -> Screen {
        let has_state = !debugger.knowledge.profile.state.is_empty();
        let beside_code = if has_state { Tab::State } else { Tab::Memory };
        Screen {
            prompt: Prompt::default(),
            is_running: false,
            tab: if width >= WIDE { beside_code } else { Tab::Code },
            covered: None,
            code: None,
            memory: Far { segment: debugger.timeline.machine().registers().ds, offset: 0 },
            field: None,
            layer: None,
            scroll: 0,
            output: VecDeque::new(),
            view_rows: 0,
            output_rows: 0,
        }
    }

    pub fn print(&mut self, line: Line<'static>) {
        if self.output.len() == MOST_OUTPUT_LINES {
            self.output.pop_front();
        }
        self.output.push_back(line);
    }

    pub fn uncover(&mut self) {
        if self.tab == Tab::Output {
            (self.tab, self.scroll) = (self.covered.take().unwrap_or(Tab::Output), 0);
        }
    }

    /// Brings the last `count` lines of output into sight, from their beginning.
    pub fn reveal(&mut self, count: usize) {
        if count > self.output_rows {
            self.covered = Some(std::mem::replace(&mut self.tab, Tab::Output));
            self.scroll = (count + 1).saturating_sub(self.view_rows + self.output_rows);
        }
    }

    pub fn show(&mut self, view: &View) {
        self.scroll = 0;
        self.tab = match view.clone() {
            View::Code { start, .. } => {
                self.code = start;
                Tab::Code
            }
            View::Registers | View::Stack => Tab::Code,
            View::Memory { start, .. } => {
                self.memory = start;
                Tab::Memory
            }
            View::State(field) => {
                self.field = field;
                Tab::State
            }
            View::Map => Tab::Map,
            View::Video(layer) => {
                self.layer = layer;
                Tab::Video
            }
            View::Devices => Tab::Devices,
            View::Services => Tab::Services,
        };
    }

    /// The page or plane that the window should show in place of the screen.
    pub fn layer(&self) -> Option<Layer> {
        self.layer.filter(|_| self.tab == Tab::Video)
    }

    pub fn turn(&mut self, forwards: bool) {
        let step = if forwards { 1 } else { TABS.len() - 1 };
        (self.tab, self.scroll, self.covered) = (TABS[(self.tab as usize + step) % TABS.len()], 0, None);
    }

    pub fn page(&mut self, down: bool, debugger: &Debugger) {
        /// Instructions have no fixed length, so paging up goes by a typical one.
        const TYPICAL_LENGTH: usize = 3;
        let (rows, machine) = (self.view_rows / 2 + 1, debugger.timeline.machine());
        let signed = |bytes: usize| if down { bytes as u16 } else { (bytes as u16).wrapping_neg() };
        match self.tab {
            Tab::Memory => self.memory = self.memory.plus(signed(rows * BYTES_A_ROW)),
            Tab::Code => {
                let start = self.code.unwrap_or(Far::code(&machine.registers()));
                let onward = || (0..rows).fold(start, |at, _| Decoded::at(machine, at).following());
                self.code = Some(if down { onward() } else { start.plus(signed(rows * TYPICAL_LENGTH)) });
            }
            _ if down != self.grows_upwards() => self.scroll += rows,
            _ => self.scroll = self.scroll.saturating_sub(rows),
        }
    }

    fn grows_upwards(&self) -> bool {
        matches!(self.tab, Tab::Output | Tab::Services)
    }

    pub fn draw(&mut self, frame: &mut Frame, debugger: &mut Debugger) {
        let area = frame.area();
        let [tabs, body, prompt] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(area);
        let output_rows = (area.height / 7).max(3);
        self.output_rows = output_rows.into();
        self.view_rows = body.height.saturating_sub(output_rows + 1).into();
        let output_rows = if self.tab == Tab::Output { 0 } else { output_rows };
        let [mut view, status, output] =
            Layout::vertical([Fill(1), Length(1), Length(output_rows)]).areas(body);
        self.draw_bars(frame, debugger, [tabs, status, prompt]);

        let mut last = self.wrapped_output(output.width, output.height.into());
        frame.render_widget(
            Paragraph::new(last.split_off(last.len().saturating_sub(output.height.into()))),
            output,
        );
        if area.width >= WIDE && self.tab != Tab::Code {
            let [code, rest] =
                Layout::horizontal([Fill(1), Length(VIEW_WIDTH.max(area.width / 2) + 1)]).areas(view);
            self.draw_processor(frame, debugger, code, true);
            view = bordered(frame, rest, Borders::LEFT, "");
        }
        self.draw_view(frame, debugger, view);
    }

    fn draw_bars(&self, frame: &mut Frame, debugger: &Debugger, [tabs, status, prompt]: [Rect; 3]) {
        let titles = Tabs::new(TABS.map(|tab| format!("{tab:?}"))).select(self.tab as usize).divider("");
        frame.render_widget(titles, tabs);
        let hint = if self.is_running { "Esc stops" } else { "Tab; F1 help" };
        frame.render_widget(Line::from(hint.dim()).right_aligned(), tabs);

        let (scope, state) = (debugger.scope(), if self.is_running { "running" } else { "stopped" });
        let place = scope.names.code(Far::code(&scope.machine.registers()));
        frame.render_widget(Line::from(format!(" {state}  {place}  {}", narrate::time(&scope))), status);

        frame.buffer_mut().set_style(status, Style::new().reversed());

        let before = Line::from(format!("> {}", self.prompt.before));
        let cursor = u16::try_from(before.width()).unwrap_or(u16::MAX);
        let hidden = cursor.saturating_sub(prompt.width.saturating_sub(1));
        frame.set_cursor_position(Position::new(prompt.x + (cursor - hidden), prompt.y));
        frame.render_widget(
            Paragraph::new(format!("{before}{}", self.prompt.after)).scroll((0, hidden)),
            prompt,
        );
    }

    fn draw_view(&mut self, frame: &mut Frame, debugger: &mut Debugger, area: Rect) {
        let mut lines = match self.tab {
            Tab::Code => return self.draw_processor(frame, debugger, area, false),
            Tab::Output => self.wrapped_output(area.width, usize::MAX),
            Tab::Services if self.is_running => {
                vec!["The calls are shown when the program has stopped.".into()]
            }
            Tab::Services => render(debugger, &View::Services, area),
            Tab::Memory => render(debugger, &View::Memory { start: self.memory, length: None }, area),
            Tab::State => render(debugger, &View::State(self.field.clone()), area),
            Tab::Map => render(debugger, &View::Map, area),
            Tab::Video => render(debugger, &View::Video(self.layer), area),
            Tab::Devices => render(debugger, &View::Devices, area),
        };
        let hidden = lines.len().saturating_sub(area.height.into());
        self.scroll = self.scroll.min(hidden);
        let above = if self.grows_upwards() { hidden - self.scroll } else { self.scroll };
        frame.render_widget(Paragraph::new(lines.split_off(above)), area);
        for (is_more, row, arrow) in
            [(above > 0, area.rows().next(), "▲"), (above < hidden, area.rows().next_back(), "▼")]
        {
            if let Some(row) = row.filter(|_| is_more) {
                frame.render_widget(Line::from(arrow.yellow()).right_aligned(), row);
            }
        }
    }

    /// The code, the registers and the call stack: with the last two beside it, or else `stacked` below it.
    fn draw_processor(&self, frame: &mut Frame, debugger: &mut Debugger, area: Rect, stacked: bool) {
        let (code, registers, stack) = if stacked {
            let [code, below] = Layout::vertical([Fill(1), Length(REGISTER_ROWS + 2)]).areas(area);
            let [registers, stack] = Layout::horizontal([Length(SIDE_WIDTH), Fill(1)]).areas(below);
            (code, bordered(frame, registers, Borders::TOP, "Registers"), stack)
        } else {
            let [code, side] =
                Layout::horizontal([Fill(1), Length(SIDE_WIDTH.max(area.width / 3))]).areas(area);
            let side = bordered(frame, side, Borders::LEFT, "");
            let [registers, stack] = Layout::vertical([Length(REGISTER_ROWS), Fill(1)]).areas(side);
            (code, registers, stack)
        };
        let stack = bordered(frame, stack, Borders::TOP, "Call stack");
        let listing = View::Code { start: self.code, count: None };
        for (view, area) in [(listing, code), (View::Registers, registers), (View::Stack, stack)] {
            frame.render_widget(Paragraph::new(render(debugger, &view, area)), area);
        }
    }

    /// The last `count` lines of output, cut into rows.
    fn wrapped_output(&self, width: u16, count: usize) -> Vec<Line<'static>> {
        let rows = |line: &Line| {
            let characters: Vec<char> = format!("{:1}", line.to_string()).chars().collect();
            let row = |row: &[char]| Line::styled(String::from_iter(row), line.style);
            characters.chunks(width.max(1).into()).map(row).collect::<Vec<_>>()
        };
        self.output.iter().skip(self.output.len().saturating_sub(count)).flat_map(rows).collect()
    }
}

fn render(debugger: &mut Debugger, view: &View, area: Rect) -> Vec<Line<'static>> {
    let canvas = Canvas { width: area.width.into(), height: area.height.into(), has_colour: true };
    debugger.render(view, canvas).unwrap_or_else(|error| vec![format!("{error:#}").into()])
}

/// Draws a border, and gives the room inside it.
fn bordered(frame: &mut Frame, area: Rect, borders: Borders, title: &str) -> Rect {
    let block = Block::new().borders(borders).border_style(Style::new().dim());
    let block = if title.is_empty() { block } else { block.title(title) };
    frame.render_widget(&block, area);
    block.inner(area)
}
