//! The layout of the terminal: tabs, the current view, the status bar, recent output and the prompt.

use std::collections::VecDeque;
use std::mem::discriminant;

use godmom_core::debug::{BYTES_A_ROW, DebugView, Debugger, Decoded, Far, VideoLayer, Viewport};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Tabs};

use super::prompt::Prompt;

/// From this width on, the code stays in sight beside the other views.
const WIDE: u16 = 140;
const SIDE_WIDTH: u16 = 34;
const VIEW_WIDTH: u16 = 80;
const REGISTER_ROWS: u16 = 11;
const MOST_OUTPUT_LINES: usize = 10_000;

/// Each tab but the last shows the entry of [`TuiScreen::views`] that has its index.
const TABS: [&str; 8] = ["Code", "Memory", "State", "Map", "Video", "Devices", "Services", "Output"];
const CODE: usize = 0;
const MEMORY: usize = 1;
const STATE: usize = 2;
const SERVICES: usize = 6;
const OUTPUT: usize = 7;
const CODE_AT_IP: DebugView = DebugView::Code { start: None, count: None };

#[derive(Default)]
pub(super) struct TuiScreen {
    pub prompt: Prompt,
    is_running: bool,
    /// What each tab shows, as the last command for that tab chose it.
    views: Vec<DebugView>,
    tab: usize,
    /// The tab to return to at the next command, after long output has switched to the Output tab.
    covered: Option<usize>,
    /// How many lines the view is scrolled: from the top, or from the bottom for the output and the services.
    scroll: usize,
    output: VecDeque<Line<'static>>,
    /// How many lines the current command has printed.
    printed: usize,
    /// The heights of the view and of the output below it, as last drawn.
    view_rows: usize,
    output_rows: usize,
}

impl TuiScreen {
    pub fn new(debugger: &Debugger, width: u16) -> TuiScreen {
        let beside_code = if debugger.scope().profile.state.is_empty() { MEMORY } else { STATE };
        let start = Far { segment: debugger.machine().registers().ds, offset: 0 };
        let memory = DebugView::Memory { start, length: None };
        let views = vec![
            CODE_AT_IP,
            memory,
            DebugView::State(None),
            DebugView::Map,
            DebugView::Video(None),
            DebugView::Devices,
            DebugView::Services,
        ];
        TuiScreen { views, tab: if width >= WIDE { beside_code } else { CODE }, ..TuiScreen::default() }
    }

    pub fn print(&mut self, line: Line<'static>) {
        if self.output.len() == MOST_OUTPUT_LINES {
            self.output.pop_front();
        }
        self.output.push_back(line);
        self.printed += 1;
    }

    /// Echoes a command, and returns to the tab that the previous command's output displaced.
    pub fn begin_command(&mut self, line: &str) {
        if self.tab == OUTPUT {
            (self.tab, self.scroll) = (self.covered.take().unwrap_or(OUTPUT), 0);
        }
        self.print(Line::from(format!("> {line}")).dim());
        (self.printed, self.is_running) = (0, true);
    }

    /// Makes the listing follow the machine if that has moved. Output that is too long for the rows below the view is
    /// shown in the Output tab, from its beginning.
    pub fn end_command(&mut self, has_moved: bool) {
        self.is_running = false;
        if has_moved {
            self.views[CODE] = CODE_AT_IP;
        }
        if self.printed > self.output_rows {
            self.covered = Some(std::mem::replace(&mut self.tab, OUTPUT));
            self.scroll = (self.printed + 1).saturating_sub(self.view_rows + self.output_rows);
        }
    }

    /// Switches to the tab for `view`. The registers and the call stack are part of the Code tab.
    pub fn show(&mut self, view: &DebugView) {
        let tab = self.views.iter().position(|shown| discriminant(shown) == discriminant(view));
        (self.tab, self.scroll) = (tab.unwrap_or(CODE), 0);
        // A tab shows as much as fits, whatever length the command asked for.
        self.views[self.tab] = match *view {
            DebugView::Registers | DebugView::Stack => return,
            DebugView::Code { start, .. } => DebugView::Code { start, count: None },
            DebugView::Memory { start, .. } => DebugView::Memory { start, length: None },
            _ => view.clone(),
        };
    }

    /// The page or plane that the window should show in place of the screen.
    pub fn layer(&self) -> Option<VideoLayer> {
        if let DebugView::Video(layer) = self.views.get(self.tab)? { *layer } else { None }
    }

    /// Switches to the next or the previous tab.
    pub fn turn(&mut self, forwards: bool) {
        let step = if forwards { 1 } else { TABS.len() - 1 };
        (self.tab, self.scroll, self.covered) = ((self.tab + step) % TABS.len(), 0, None);
    }

    /// Scrolls by half a view.
    pub fn page(&mut self, down: bool, debugger: &Debugger) {
        /// Instructions have no fixed length, so paging up assumes this many bytes for each.
        const TYPICAL_LENGTH: usize = 3;
        let (rows, machine) = (self.view_rows / 2 + 1, debugger.machine());
        let signed = |bytes: usize| if down { bytes as u16 } else { (bytes as u16).wrapping_neg() };
        match self.views.get_mut(self.tab) {
            Some(DebugView::Memory { start, .. }) => *start = start.plus(signed(rows * BYTES_A_ROW)),
            Some(DebugView::Code { start, .. }) => {
                let from = start.unwrap_or(Far::code(&machine.registers()));
                let onward = || (0..rows).fold(from, |at, _| Decoded::at(machine, at).following());
                *start = Some(if down { onward() } else { from.plus(signed(rows * TYPICAL_LENGTH)) });
            }
            _ if down != matches!(self.tab, OUTPUT | SERVICES) => self.scroll += rows,
            _ => self.scroll = self.scroll.saturating_sub(rows),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, debugger: &mut Debugger) {
        let area = frame.area();
        let [tabs, body, prompt] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(area);
        let output_rows = (area.height / 7).max(3);
        self.output_rows = output_rows.into();
        self.view_rows = body.height.saturating_sub(output_rows + 1).into();
        let output_rows = if self.tab == OUTPUT { 0 } else { output_rows };
        let [mut view, status, output] =
            Layout::vertical([Fill(1), Length(1), Length(output_rows)]).areas(body);
        self.draw_bars(frame, debugger, [tabs, status, prompt]);

        let mut last = self.wrapped_output(output.width, output.height.into());
        last.drain(..last.len().saturating_sub(output.height.into()));
        frame.render_widget(Paragraph::new(last), output);
        if area.width >= WIDE && self.tab != CODE {
            let [code, rest] =
                Layout::horizontal([Fill(1), Length(VIEW_WIDTH.max(area.width / 2) + 1)]).areas(view);
            self.draw_processor(frame, debugger, code, true);
            view = bordered(frame, rest, Borders::LEFT, "");
        }
        self.draw_view(frame, debugger, view);
    }

    fn draw_bars(&self, frame: &mut Frame, debugger: &Debugger, [tabs, status, prompt]: [Rect; 3]) {
        let titles = Tabs::new(TABS).select(self.tab).divider("");
        frame.render_widget(titles, tabs);
        let hint = if self.is_running { "Esc stops" } else { "Tab; F1 help" };
        frame.render_widget(Line::from(hint.dim()).right_aligned(), tabs);

        let (scope, state) = (debugger.scope(), if self.is_running { "running" } else { "stopped" });
        let text = format!(" {state}  {}  {}", scope.location(), scope.time());
        frame.render_widget(Line::from(text).reversed(), status);

        let cursor = u16::try_from(self.prompt.line.visual_cursor() + "> ".len()).unwrap_or(u16::MAX);
        let hidden = cursor.saturating_sub(prompt.width.saturating_sub(1));
        frame.set_cursor_position(Position::new(prompt.x + (cursor - hidden), prompt.y));
        frame.render_widget(Paragraph::new(format!("> {}", self.prompt.line)).scroll((0, hidden)), prompt);
    }

    fn draw_view(&mut self, frame: &mut Frame, debugger: &mut Debugger, area: Rect) {
        let mut lines = match self.tab {
            CODE => return self.draw_processor(frame, debugger, area, false),
            OUTPUT => self.wrapped_output(area.width, usize::MAX),
            SERVICES if self.is_running => vec!["The calls are shown when the program has stopped.".into()],
            tab => render(debugger, &self.views[tab], area),
        };
        let hidden = lines.len().saturating_sub(area.height.into());
        self.scroll = self.scroll.min(hidden);
        let above = if matches!(self.tab, OUTPUT | SERVICES) { hidden - self.scroll } else { self.scroll };
        frame.render_widget(Paragraph::new(lines.split_off(above)), area);
        for (is_more, row, arrow) in
            [(above > 0, area.rows().next(), "▲"), (above < hidden, area.rows().next_back(), "▼")]
        {
            if let Some(row) = row.filter(|_| is_more) {
                frame.render_widget(Line::from(arrow.yellow()).right_aligned(), row);
            }
        }
    }

    /// Draws the disassembly, with the registers and the call stack beside it, or below it if `stacked`.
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
        for (view, area) in
            [(&self.views[CODE], code), (&DebugView::Registers, registers), (&DebugView::Stack, stack)]
        {
            frame.render_widget(Paragraph::new(render(debugger, view, area)), area);
        }
    }

    /// The last `count` lines of output, wrapped to `width`.
    fn wrapped_output(&self, width: u16, count: usize) -> Vec<Line<'static>> {
        let rows = |line: &Line| {
            let characters: Vec<char> = format!("{:1}", line.to_string()).chars().collect();
            let row = |row: &[char]| Line::styled(String::from_iter(row), line.style);
            characters.chunks(width.max(1).into()).map(row).collect::<Vec<_>>()
        };
        self.output.iter().skip(self.output.len().saturating_sub(count)).flat_map(rows).collect()
    }
}

fn render(debugger: &mut Debugger, view: &DebugView, area: Rect) -> Vec<Line<'static>> {
    let viewport = Viewport { width: area.width.into(), height: area.height.into(), has_colour: true };
    debugger.render(view, viewport).unwrap_or_else(|error| vec![format!("{error:#}").into()])
}

/// Draws a border, and returns the area inside it.
fn bordered(frame: &mut Frame, area: Rect, borders: Borders, title: &str) -> Rect {
    let block = Block::new().borders(borders).border_style(Style::new().dim());
    let block = if title.is_empty() { block } else { block.title(title) };
    frame.render_widget(&block, area);
    block.inner(area)
}

#[cfg(test)]
mod tests {
    use godmom_core::debug::DebugTarget;
    use godmom_core::program::StartConditions;
    use godmom_core::session::Session;

    use super::*;
    use crate::load::HostProgram;
    use crate::options::{MachineOptions, ProgramOptions};

    #[test]
    fn every_view_is_drawn_on_a_terminal_of_any_size() {
        let program =
            HostProgram::open(&ProgramOptions { program: None, demo: true }, &MachineOptions::default())
                .unwrap();
        let source = DebugTarget::new(
            Session::power_on(&program, &program.config(), &[], StartConditions::default()).unwrap(),
        );
        let mut debugger =
            Debugger::open(DebugTarget { from_first_step: true, ..source }, Some(2), None).unwrap();
        for (width, height) in [(0, 0), (1, 1), (7, 5), (150, 3), (30, 60), (80, 24), (200, 60)] {
            let mut terminal =
                ratatui::Terminal::new(ratatui::backend::TestBackend::new(width, height)).unwrap();
            let (mut screen, mut seen) = (TuiScreen::new(&debugger, width), String::new());
            for _ in 0..8 {
                terminal.draw(|frame| screen.draw(frame, &mut debugger)).unwrap();
                seen.extend(terminal.backend().buffer().content.iter().map(|cell| cell.symbol()));
                screen.page(true, &debugger);
                screen.turn(true);
            }
            for text in [
                "step_begins:",
                "queue",
                "Call stack",
                "lives=3",
                "@ firefly",
                "plane 3",
                "Timer",
                "timer tick",
            ] {
                assert!(
                    width < 80 || height < 24 || seen.contains(text),
                    "{text} at {width}x{height}\n{seen}"
                );
            }
        }
    }
}
