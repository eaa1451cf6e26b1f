//! The user's copy of the game, or else the demo, under the debugger.

use engine::error::Result;
use engine::library::{self, PROFILES};
use engine::output::{Frame, milliseconds};
use godmom_core::controls::KeyMap;
use godmom_core::debug::{DebugTarget, Debugger, Far, Frontend, Goal, StopReason, listing, listing_start};
use godmom_core::media::Picture;
use godmom_core::session::Session;
use godmom_core::time::clock_at;
use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::console::Console;
use crate::keys::Keys;
use crate::panels::{self, CODE_LINES, CodeLine, MemoryRow, StateField};
use crate::writes::RecentWrites;

/// In milliseconds of real time: how long a command may take, and one frame of a run.
const COMMAND_LIMIT: f64 = 60_000.0;
const FRAME_LIMIT: f64 = 200.0;
/// A command that moves the machine fades the earlier writes as this many milliseconds of running would.
const FADE_PER_MOVE: u32 = 400;
/// How many instructions the listing shows before the next one, when it has to move.
const LINES_ABOVE: usize = 4;

#[wasm_bindgen]
pub struct DebugRun {
    debugger: Debugger,
    keys: Keys,
    writes: RecentWrites,
    /// The first instruction of the listing.
    code_start: Far,
    /// Counts the moves and edits of the machine.
    moment: u32,
    /// The screen that was last sent to the page, and the screen whose planes were.
    screen_sent: dos::Frame,
    planes_sent: dos::Frame,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DebugOutcome {
    printed: Vec<String>,
    /// Whether the machine is to run on in real time.
    is_running: bool,
    /// It is missing if it has not changed.
    screen: Option<Frame>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DebugPanels {
    /// It differs from the last one if the machine has moved or was edited.
    moment: u32,
    /// The game step that has last begun, and whether it is over.
    step: Option<(u64, bool)>,
    clock: u64,
    location: String,
    /// Why the instruction at CS:IP is not the next thing to run, if it is not.
    cpu_status: Option<&'static str>,
    registers: Vec<(&'static str, u16)>,
    code: Vec<CodeLine>,
    memory: Vec<MemoryRow>,
    /// Two bytes for each 256 of RAM: the brightness of their latest write, and whether any of them is not zero.
    #[tsify(type = "Uint8Array")]
    overview: ByteBuf,
    state: Vec<StateField>,
    /// The number and command of each, and whether it is enabled.
    breakpoints: Vec<(u64, String, bool)>,
    /// They are missing if they were not asked for, or have not changed.
    planes: Option<Vec<Frame>>,
}

#[wasm_bindgen]
impl DebugRun {
    /// Passes the title screens, and stops at the first step of `level`. `key_map` is the user's map for the game.
    #[wasm_bindgen(constructor)]
    pub fn new(copy: Option<Vec<u8>>, level: u8, key_map: &str) -> Result<DebugRun> {
        let (program, key_map) = match copy {
            Some(copy) => (library::original(&copy, PROFILES)?, fgodmom::play::key_map().read(key_map)?),
            None => (library::demo(PROFILES)?, KeyMap::default()),
        };
        let conditions = program.conditions(Some(level), None, None)?.with_defaults();
        let mut session = Session::power_on(&program, &program.config(), &[], conditions)?;
        session.lengthen_delays(true);
        let target = DebugTarget { from_first_step: true, ..DebugTarget::new(session) };
        let debugger = Debugger::open(target, None, None)?;
        Ok(DebugRun {
            keys: Keys::new(key_map),
            writes: RecentWrites::new(debugger.machine()),
            code_start: Far::code(&debugger.machine().registers()),
            moment: 0,
            screen_sent: dos::Frame::default(),
            planes_sent: dos::Frame::default(),
            debugger,
        })
    }

    /// Runs for `elapsed` milliseconds, or to a breakpoint. The listing stays still, so that its lines can be clicked.
    pub fn tick(&mut self, elapsed: f64) -> Result<Ts<DebugOutcome>> {
        self.keys.catch_up(&mut self.debugger)?;
        let mut console = Console::for_at_most(FRAME_LIMIT);
        let stopped = self.debugger.run(Goal::Clock(self.clock_after(elapsed)), &mut console)?;
        self.writes.fade(elapsed as u32);
        self.moment += 1;
        console.is_live = matches!(stopped, StopReason::Done | StopReason::Interrupted);
        if !console.is_live {
            self.debugger.describe_stop(&stopped, &mut console)?;
            self.follow();
        }
        self.outcome(console)
    }

    /// Runs to the end of the next game step. It is interrupted if that has not come after about `patience` emulated
    /// milliseconds, as when the game waits for an answer.
    #[wasm_bindgen(js_name = finishStep)]
    pub fn finish_step(&mut self, patience: f64) -> Result<Ts<DebugOutcome>> {
        let mut console = Console::for_at_most(COMMAND_LIMIT);
        console.last_clock = Some(self.clock_after(patience));
        self.command("steps", console)
    }

    /// Runs a command of the debugger. Revoking the blob URL `stop_url` interrupts it.
    pub fn execute(&mut self, line: &str, stop_url: String) -> Result<Ts<DebugOutcome>> {
        self.command(line, Console::for_at_most(COMMAND_LIMIT).until_revoked(stop_url))
    }

    /// A key, a gamepad's button or a button on the screen is pressed or released.
    pub fn input(&mut self, source: &str, pressed: bool) -> Result<()> {
        Ok(self.keys.change(&mut self.debugger, source, pressed)?)
    }

    /// `memory_start` is the linear address of the first byte to show.
    pub fn panels(&mut self, memory_start: u32, with_planes: bool) -> Result<Ts<DebugPanels>> {
        self.moment += u32::from(self.writes.look(&mut self.debugger)?);
        let cpu_status = self.debugger.cpu_status();
        let (scope, breakpoints) = (self.debugger.scope(), &self.debugger.breakpoints.all);
        let planes = (with_planes && self.planes_sent != self.screen_sent).then(|| {
            self.planes_sent.clone_from(&self.screen_sent);
            panels::planes(scope.machine)
        });
        let panels = DebugPanels {
            moment: self.moment,
            step: scope.boundary.map(|boundary| (boundary.step, boundary.is_end)),
            clock: scope.machine.clock(),
            location: scope.location(),
            cpu_status,
            registers: panels::registers(scope.machine),
            code: panels::code(&self.debugger, self.code_start),
            memory: panels::memory(&scope, &self.writes, memory_start),
            overview: self.writes.overview().into(),
            state: panels::state(&scope),
            breakpoints: breakpoints
                .iter()
                .map(|(number, it)| (*number, it.text.clone(), it.enabled))
                .collect(),
            planes,
        };
        Ok(panels.into_ts()?)
    }

    /// Starts the listing at a place, written as in a command.
    #[wasm_bindgen(js_name = showCode)]
    pub fn show_code(&mut self, place: &str) -> Result<()> {
        self.code_start = self.find(place)?;
        Ok(())
    }

    /// Moves the listing down by a number of instructions, or up if that is negative.
    #[wasm_bindgen(js_name = scrollCode)]
    pub fn scroll_code(&mut self, lines: i32) {
        let (machine, start, count) =
            (self.debugger.machine(), self.code_start, lines.unsigned_abs() as usize);
        self.code_start = match lines {
            ..0 => listing_start(machine, start, count),
            _ => listing(machine, start).nth(count).map_or(start, |decoded| decoded.at),
        };
    }

    /// The linear address of a place.
    pub fn locate(&self, place: &str) -> Result<u32> {
        Ok(self.find(place)?.linear())
    }

    /// The byte at a linear address as commands write it, followed by the name of its field or symbol if it has one.
    pub fn describe(&self, address: u32) -> Vec<String> {
        let scope = self.debugger.scope();
        [scope.address(address)].into_iter().chain(scope.name_bytes(&[address]).pop().flatten()).collect()
    }

    /// The names of the profile's symbols and fields.
    pub fn names(&self) -> Vec<String> {
        self.debugger.completions("print ").into_iter().map(str::to_owned).collect()
    }
}

impl DebugRun {
    fn clock_after(&self, elapsed: f64) -> u64 {
        let machine = self.debugger.machine();
        machine.clock() + clock_at(milliseconds(elapsed), machine.clock_hz())
    }

    fn find(&self, place: &str) -> anyhow::Result<Far> {
        self.debugger.scope().locate(&place.trim().to_lowercase())
    }

    fn command(&mut self, line: &str, mut console: Console) -> Result<Ts<DebugOutcome>> {
        self.keys.catch_up(&mut self.debugger)?;
        let position = |debugger: &Debugger| (debugger.machine().clock(), debugger.machine().registers());
        let before = position(&self.debugger);
        self.debugger.execute(line, &mut console)?;
        if std::mem::take(&mut self.debugger.has_quit) {
            console.print("The debugger ends when you leave this page.")?;
        }
        if position(&self.debugger) != before {
            self.moment += 1;
            self.writes.fade(FADE_PER_MOVE);
            if !console.is_live {
                self.follow();
            }
        }
        self.outcome(console)
    }

    /// Moves the listing, unless the next instruction and the two after it are in it already.
    fn follow(&mut self) {
        let machine = self.debugger.machine();
        let next = Far::code(&machine.registers());
        if !listing(machine, self.code_start).take(CODE_LINES - 2).any(|decoded| decoded.at == next) {
            self.code_start = listing_start(machine, next, LINES_ABOVE);
        }
    }

    fn outcome(&mut self, console: Console) -> Result<Ts<DebugOutcome>> {
        let frame = self.debugger.machine().picture();
        let screen = (frame != self.screen_sent).then(|| Frame::from(&Picture::from(&frame)));
        self.screen_sent = frame;
        Ok(DebugOutcome { is_running: console.is_live, printed: console.into_lines(), screen }.into_ts()?)
    }
}
