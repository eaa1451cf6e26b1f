//! The debugger's engine. It runs a program forwards and backwards, and one set of commands serves every front end.
//!
//! Here an *instruction* is the smallest unit that the debugger runs: a machine instruction, a BIOS or DOS service,
//! or the entry into a hardware interrupt. A *step* is one step of the game, as the profile defines it. A *moment*
//! is a time between two instructions, identified by its clock.
//!
//! A front end opens a [`Debugger`], implements [`Frontend`], and calls [`Debugger::execute`] and
//! [`Debugger::render`].
//!
//! | Job | Modules |
//! |---|---|
//! | Recording a run, and returning to any moment of it | `timeline` |
//! | Running and stopping | `forward`, `backward`, `breakpoints` |
//! | Understanding the machine | `symbols`, `knowledge`, `scope`, `disassemble`, `extent`, `unwind` |
//! | Parsing what the user types | `address`, `expression`, `commands` |
//! | Output | `describe`, `views`, `log`, `services` |

mod address;
mod backward;
mod breakpoints;
mod commands;
mod describe;
mod disassemble;
mod expression;
mod extent;
mod forward;
mod knowledge;
mod log;
mod scope;
mod services;
mod symbols;
#[cfg(test)]
mod tests;
mod timeline;
mod unwind;
mod views;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use dos::{Machine, ServiceCall};

use crate::backend::Storage;
use crate::input::InputLog;
use crate::script::Script;
use crate::session::{Session, SessionState};
use crate::time::clock_at;
pub use address::MemoryRegion;
pub use breakpoints::{Breakpoint, BreakpointTable, Hit, Trigger};
use commands::MemorySearch;
pub use commands::without_comment;
pub use disassemble::{Decoded, listing, listing_start};
pub use extent::PROLOGUES;
pub use forward::{FRAMES_A_SECOND, Goal};
pub use knowledge::{CodeAnalyser, CodeQuery, NameStore, Past};
use log::Logs;
pub use log::{Log, Topic};
use scope::DebugInfo;
pub use scope::Scope;
pub use symbols::Far;
use symbols::SymbolTable;
pub use timeline::{AccessFilter, AccessKind, ExternalChange, Interruption};
use timeline::{StepBoundary, StepRecord, Timeline};
pub use unwind::{StackFrame, callers, calls_before};
pub use views::{BYTES_A_ROW, DebugView, VideoLayer, Viewport};

/// What the debugger needs from a user interface: somewhere to print, and a way to be interrupted.
pub trait Frontend {
    fn print(&mut self, line: &str) -> Result<()>;

    /// Whether the user wants the current command to stop. It is called often, so it must be cheap.
    fn interrupted(&mut self) -> bool {
        false
    }

    /// Offers a view that a command has asked for. Returns `true` if the front end displays it, and `false` to have
    /// it printed as text.
    fn show(&mut self, _view: &DebugView) -> bool {
        false
    }

    fn has_window(&self) -> bool {
        false
    }

    /// Called between the slices of a run, so that the front end can redraw. If `is_live`, the user is playing in a
    /// window: each slice is one frame, and the front end should pace it to real time.
    fn running(&mut self, _debugger: &mut Debugger, _is_live: bool) -> Result<()> {
        Ok(())
    }
}

/// Discards output and never interrupts.
impl Frontend for () {
    fn print(&mut self, _: &str) -> Result<()> {
        Ok(())
    }
}

/// Why a run or a jump has stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum StopReason {
    Done,
    Hits(Vec<Hit>),
    InputEnded,
    Limit,
    Interrupted,
    Beginning,
    Exited(u8),
}

/// A run to debug.
pub struct DebugTarget {
    pub session: Session,
    pub script: Option<Script>,
    /// Whether to skip the title screens and open at the first game step, as `diff` does.
    pub from_first_step: bool,
    /// The inputs of a trace, and the clock at which it ends.
    pub recording: Option<(InputLog, u64)>,
}

impl DebugTarget {
    pub fn new(session: Session) -> DebugTarget {
        DebugTarget { session, script: None, from_first_step: false, recording: None }
    }
}

/// A program under the debugger, stopped at some moment of its run.
pub struct Debugger {
    timeline: Timeline,
    info: Rc<DebugInfo>,
    storage: Arc<dyn Storage>,
    pub breakpoints: BreakpointTable,
    pub logs: Logs,
    /// Whether there is a script or a trace.
    has_input: bool,
    /// How many clocks a command may run while it waits for its goal or a breakpoint.
    time_limit: Option<u64>,
    /// The machine before the last command that moved or edited it. Views highlight what differs from this.
    previous: Machine,
    search: MemorySearch,
    /// A cache for the services view: the recent calls, and the clock up to which they were collected.
    calls: Option<(u64, Vec<ServiceCall>)>,
    /// How many times an edit or an input has replaced the future.
    edits: u64,
    name_store: Option<Box<dyn NameStore>>,
    /// Answers `functions`, `xref` and `coverage`.
    pub analyser: Option<Box<dyn CodeAnalyser>>,
    pub has_quit: bool,
}

impl Debugger {
    /// A debugger at the session's current moment.
    pub fn new(DebugTarget { session, script, from_first_step, recording }: DebugTarget) -> Debugger {
        let (profile, previous) = (session.profile.clone(), session.machine.clone());
        let storage = session.storage.clone();
        let SessionState { steps, in_step, .. } = session.state;
        let has_input = script.is_some() || recording.is_some();
        let boundary = StepBoundary { step: steps + u64::from(in_step), is_end: !in_step };
        let initial_step = (boundary.step > 0).then(|| {
            // Fields on the stack are located through the registers at a step boundary. A session that is resumed
            // in mid-game has passed none yet, so a copy runs ahead to the next one.
            let mut ahead = Timeline::new(session.passive_copy(), None, false);
            ahead.record_until(previous.clock() + previous.clock_hz());
            let registers =
                ahead.history.boundaries.first().map_or(previous.registers(), |record| record.registers);
            StepRecord { boundary, clock: previous.clock(), registers }
        });
        let mut timeline = Timeline::new(session, script, from_first_step);
        if let Some((inputs, end)) = recording {
            timeline.load_recording(inputs, end);
        }
        let symbols = SymbolTable::new(&profile, previous.load_segment());
        let info = Rc::new(DebugInfo { profile, symbols, initial_step });
        Debugger {
            timeline,
            logs: Logs::new(info.clone()),
            info,
            storage,
            breakpoints: BreakpointTable::default(),
            has_input,
            time_limit: None,
            previous,
            search: MemorySearch::default(),
            calls: None,
            edits: 0,
            name_store: None,
            analyser: None,
            has_quit: false,
        }
    }

    /// Opens a debugger at the beginning of `step`, or else where the target starts. `time_limit` is the longest
    /// emulated time for which one command may run.
    pub fn open(target: DebugTarget, step: Option<u64>, time_limit: Option<Duration>) -> Result<Debugger> {
        let step = step.or(target.from_first_step.then_some(1));
        let mut debugger = Debugger::new(target);
        let clock = step.map_or(Ok(0), |step| debugger.find_boundary(StepBoundary::beginning(step), &mut ()));
        let notices = debugger.timeline.notices.iter();
        let clock = notices.fold(clock, |clock, notice| clock.context(notice.clone()))?;
        debugger.jump(clock, &mut ())?;
        debugger.previous = debugger.machine().clone();
        debugger.time_limit = time_limit.map(|time| clock_at(time, debugger.previous.clock_hz()));
        Ok(debugger)
    }

    /// The machine at the current moment.
    pub fn machine(&self) -> &Machine {
        &self.timeline.current.machine
    }

    /// Runs a new debugger through the inputs of a finished run up to its last clock, so that the logs are written.
    pub fn replay(&mut self, inputs: InputLog, end: u64, ui: &mut dyn Frontend) -> Result<()> {
        self.timeline.load_recording(inputs, end);
        self.run(Goal::Clock(end), ui).map(drop)
    }

    /// The current machine together with its symbols and fields.
    pub fn scope(&self) -> Scope<'_> {
        self.info.scope(self.machine(), &self.timeline.history)
    }

    fn scope_at(&mut self, clock: u64, ui: &mut dyn Frontend) -> Result<Scope<'_>> {
        self.timeline.inspect(clock, ui)?;
        Ok(self.info.scope(&self.timeline.inspector.machine, &self.timeline.history))
    }
}
