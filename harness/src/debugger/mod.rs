//! A debugger that runs backwards. One set of commands serves the terminal, command files and GDB's `monitor`.

mod backward;
pub(crate) mod batch;
mod commands;
mod disassemble;
mod expression;
mod forward;
pub(crate) mod gdb;
mod log;
mod logbook;
mod names;
mod narrate;
mod place;
mod scope;
mod services;
#[cfg(test)]
mod tests;
mod timeline;
mod traps;
pub(crate) mod tui;
mod unwind;
mod views;

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use dos::Machine;
use godmom_core::input::Input;
use godmom_core::script::Script;
use godmom_core::session::{Session, SessionState};
use godmom_core::time::clock_at;

use commands::Search;
use log::Logs;
pub(crate) use logbook::{LogOptions, Logbook};
use names::Names;
use scope::{Knowledge, Scope};
use services::Calls;
use timeline::{Edge, Interrupted, Mark, Timeline};
use traps::{Hit, Traps};
use views::View;

/// Where commands' output goes, and who may interrupt them.
trait Console {
    fn print(&mut self, line: &str) -> Result<()>;

    /// Asked often while the machine runs.
    fn interrupted(&mut self) -> bool {
        false
    }

    /// Offers a view. `true` says that the console shows it itself, so it need not be printed.
    fn show(&mut self, _view: &View) -> bool {
        false
    }

    fn has_window(&self) -> bool {
        false
    }

    /// Called between the slices of a run. While it `is_live`, a slice is a frame and should take as long.
    fn running(&mut self, _debugger: &mut Debugger, _is_live: bool) -> Result<()> {
        Ok(())
    }
}

/// Why the machine stands where it does.
#[derive(Clone, Debug, PartialEq)]
enum Stopped {
    Done,
    /// With the clocks before and after the move that they saw.
    Hits {
        hits: Vec<Hit>,
        span: [u64; 2],
    },
    InputEnded,
    Limit,
    Interrupted,
    Beginning,
    Exited(u8),
}

/// A run to debug.
pub(crate) struct Source {
    pub session: Session,
    pub script: Option<Script>,
    /// Whether the harness is to pass the screens before the first step, as under `diff`.
    pub from_first_step: bool,
    /// The inputs of a trace, and the clock at which it ends.
    pub recording: Option<(Vec<(u64, Input)>, u64)>,
}

impl Source {
    pub fn new(session: Session) -> Source {
        Source { session, script: None, from_first_step: false, recording: None }
    }
}

pub(crate) struct Debugger {
    timeline: Timeline,
    knowledge: Rc<Knowledge>,
    traps: Traps,
    logs: Logs,
    /// Whether there is a script or a trace.
    has_input: bool,
    /// The most clocks for which a command waits for something to stop it.
    patience: Option<u64>,
    /// The machine before the last command that moved or changed it.
    previous: Machine,
    search: Search,
    /// The recent service calls, as of a clock.
    calls: Option<(u64, Calls)>,
    has_quit: bool,
}

impl Debugger {
    /// It stands where the session does.
    fn new(Source { session, script, from_first_step, recording }: Source) -> Debugger {
        let (profile, previous) = (session.profile.clone(), session.machine.clone());
        let SessionState { steps, in_step, .. } = session.state;
        let has_input = script.is_some() || recording.is_some();
        let edge = Edge { step: steps + u64::from(in_step), is_end: !in_step };
        let opening = (edge.step > 0).then(|| {
            // Where the locals are shows only at the next edge, which a copy can go and look at.
            let mut ahead = Timeline::new(session.passive_copy(), None, false);
            ahead.cover(previous.clock() + previous.clock_hz());
            let registers = ahead.tape().marks.first().map_or(previous.registers(), |mark| mark.registers);
            Mark { edge, clock: previous.clock(), registers }
        });
        let mut timeline = Timeline::new(session, script, from_first_step);
        if let Some((inputs, end)) = recording {
            timeline.load_recording(inputs, end);
        }
        let names = Names::new(&profile, previous.load_segment());
        let knowledge = Rc::new(Knowledge { profile, names, opening });
        Debugger {
            timeline,
            logs: Logs::new(knowledge.clone()),
            knowledge,
            traps: Traps::default(),
            has_input,
            patience: None,
            previous,
            search: Search::default(),
            calls: None,
            has_quit: false,
        }
    }

    /// Goes to the beginning of `step`, or else to where the source starts.
    pub fn open(source: Source, step: Option<u64>, patience: Option<Duration>) -> Result<Debugger> {
        let step = step.or(source.from_first_step.then_some(1));
        let mut debugger = Debugger::new(source);
        let console = &mut batch::Plain::new(std::io::sink());
        let clock = step.map_or(Ok(0), |step| debugger.find_edge(Edge::beginning(step), console));
        let notices = std::mem::take(&mut debugger.timeline.notices);
        let clock = notices.iter().fold(clock, |clock, notice| clock.context(notice.clone()))?;
        debugger.timeline.notices = notices;
        debugger.jump(clock, console)?;
        debugger.previous = debugger.timeline.machine().clone();
        debugger.patience = patience.map(|time| clock_at(time, debugger.previous.clock_hz()));
        Ok(debugger)
    }

    fn scope(&self) -> Scope<'_> {
        self.knowledge.scope(self.timeline.machine(), self.timeline.tape())
    }

    fn scope_at(&mut self, clock: u64, interrupted: Interrupted) -> Result<Scope<'_>> {
        let (machine, tape) = self.timeline.visit(clock, interrupted)?;
        Ok(self.knowledge.scope(machine, tape))
    }
}
