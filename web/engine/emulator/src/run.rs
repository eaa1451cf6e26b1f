//! A DOS program that runs by itself, as in `godmom run`.

use anyhow::Context;
use dos::drive::{Change, Contents, Drive, Path};
use engine::drive::{DriveChange, FileContents, LocalTime};
use engine::error::Result;
use engine::library::PROFILES;
use engine::live::{Live, TraceBuffer};
use engine::output::Output;
use engine::program::{MachineSetup, MadeWith, ProgramSource};
use godmom_core::backend::Host;
use godmom_core::controls::Hotkey;
use godmom_core::input::Input;
use godmom_core::player::Player;
use godmom_core::program::{Program, StartConditions};
use godmom_core::session::{Mode, Session};
use godmom_core::standalone::Standalone;
use godmom_core::state::SaveState;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

#[derive(Deserialize, Tsify)]
pub struct DosSetup {
    program: ProgramSource,
    machine: MachineSetup,
    /// The DOS command line.
    args: String,
    /// The time at power-on.
    time: LocalTime,
    /// Whether to record a trace.
    records: bool,
    /// A save state to go on from. It takes the place of all the above but the program.
    #[tsify(optional, type = "Uint8Array")]
    state: Option<ByteBuf>,
}

/// What the page has yet to hear of.
#[derive(Default)]
struct PageHost {
    notices: Vec<String>,
    changes: Vec<DriveChange>,
}

impl Host for PageHost {
    fn notice(&mut self, text: &str) {
        self.notices.push(text.to_owned());
    }

    fn change_drive(&mut self, change: &Change, _: &Drive) {
        self.changes.extend(DriveChange::of(change));
    }
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DosTick {
    output: Output,
    is_paused: bool,
    is_rewinding: bool,
    #[tsify(optional)]
    exit_code: Option<u8>,
    /// The screen's lines, if it is in a text mode.
    #[tsify(optional)]
    text: Option<String>,
    notices: Vec<String>,
    changes: Vec<DriveChange>,
}

#[wasm_bindgen]
pub struct DosRun {
    program: Program,
    standalone: Standalone<PageHost>,
    live: Live,
    trace: TraceBuffer,
    /// The files that were open and changed at the last call of [`DosRun::unclosed_files`].
    unclosed: Vec<(Path, Contents)>,
}

#[wasm_bindgen]
impl DosRun {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: Ts<DosSetup>) -> Result<DosRun> {
        let DosSetup { program, machine, args, time, records, state } = setup.to_rust()?;
        let (mut program, trace) = (program.load(PROFILES)?, TraceBuffer::default());
        let mut session;
        if let Some(file) = state {
            let state = SaveState::read(&file, PROFILES)?;
            let id = &state.header.program;
            program = id.adopt(program, id.current_profile(PROFILES)?)?;
            session = state.resume(&program)?;
            session.set_mode(Mode::Free);
            session.release_keys();
        } else {
            let mut config = machine.config_for(&program)?;
            config.start = time.date_time();
            let args: Vec<u8> = args.chars().map(|it| dos::drive::encode(it).unwrap_or(b'?')).collect();
            session = Session::power_on(&program, &config, &args, StartConditions::default())?;
            if records {
                session.record(Box::new(trace.clone()), &program, &config, &args)?;
            }
        }
        session.machine.set_view(machine.view());
        session.lengthen_delays(true);
        let mut standalone = Standalone::new(session, PageHost::default());
        let live = Live::new(&program, Player::new(&standalone, None, None).with_rewind(), &mut standalone)?;
        Ok(DosRun { program, standalone, live, trace, unclosed: Vec::new() })
    }

    /// Lets `elapsed` milliseconds pass.
    pub fn tick(&mut self, elapsed: f64) -> Result<Ts<DosTick>> {
        if self.standalone.exit_code.is_none() {
            self.live.tick(&mut self.standalone, elapsed)?;
        }
        let PageHost { notices, changes } = std::mem::take(&mut self.standalone.host);
        let tick = DosTick {
            output: self.live.output_with_cards(&mut self.standalone),
            is_paused: self.live.player.is_paused(),
            is_rewinding: self.live.player.is_rewinding(),
            exit_code: self.standalone.exit_code,
            text: self.standalone.session.machine.text().map(|lines| lines.join("\n")),
            notices,
            changes,
        };
        Ok(tick.into_ts()?)
    }

    /// A key or a button is pressed or released. Returns what the page is to do about it, if anything.
    #[wasm_bindgen(unchecked_return_type = r#""save" | "load" | undefined"#)]
    pub fn key(&mut self, source: &str, pressed: bool) -> Result<Option<String>> {
        Ok(match self.live.key(&mut self.standalone, source, pressed)? {
            Some(Hotkey::SaveState) => Some("save".to_owned()),
            Some(Hotkey::LoadState) => Some("load".to_owned()),
            _ => None,
        })
    }

    pub fn repeat(&mut self, source: &str) -> Result<()> {
        Ok(self.live.repeat(&mut self.standalone, source)?)
    }

    /// Moves the pointer to a pixel of the frame.
    #[wasm_bindgen(js_name = moveMouse)]
    pub fn move_mouse(&mut self, x: u16, y: u16) -> Result<()> {
        Ok(self.live.player.input(&mut self.standalone, &Input::MouseMove { x, y })?)
    }

    /// Button 0 is the left one, 1 the right and 2 the middle.
    #[wasm_bindgen(js_name = mouseButton)]
    pub fn mouse_button(&mut self, button: u8, pressed: bool) -> Result<()> {
        Ok(self.live.player.input(&mut self.standalone, &Input::MouseButton { button, pressed })?)
    }

    #[wasm_bindgen(js_name = setPaused)]
    pub fn set_paused(&mut self, paused: bool) {
        self.live.player.set_paused(paused);
    }

    #[wasm_bindgen(js_name = saveState)]
    pub fn save_state(&self) -> Result<Vec<u8>> {
        Ok(SaveState::write(&self.program, &self.standalone.session, None)?)
    }

    /// Ends the recording, and gives the trace. The program runs on.
    #[wasm_bindgen(js_name = finishTrace)]
    pub fn finish_trace(&mut self) -> Result<Vec<u8>> {
        Ok(self.trace.finish(&mut self.standalone.session)?)
    }

    /// The files that the program has read or saved, as it last saw them. A save state may hold old versions.
    #[wasm_bindgen(js_name = seenFiles)]
    pub fn seen_files(&self) -> Result<Ts<FileContents>> {
        let mut files = FileContents::default();
        self.standalone
            .session
            .machine
            .drive()
            .saved_files()
            .for_each(|(path, bytes)| files.push(&path, &bytes));
        Ok(files.into_ts()?)
    }

    /// The files that the program has written to since the last call, and has not closed.
    #[wasm_bindgen(js_name = unclosedFiles)]
    pub fn unclosed_files(&mut self) -> Result<Ts<FileContents>> {
        let now = self.standalone.session.machine.drive().unsaved_files().collect();
        let (before, mut files) = (std::mem::replace(&mut self.unclosed, now), FileContents::default());
        for (path, bytes) in self.unclosed.iter().filter(|file| !before.contains(file)) {
            files.push(path, bytes);
        }
        Ok(files.into_ts()?)
    }
}

/// The program that a save state was made with.
#[wasm_bindgen(js_name = madeWith)]
pub fn made_with(name: &str, state: &[u8]) -> Result<Ts<MadeWith>> {
    Ok(MadeWith::from(SaveState::read(state, PROFILES).context(name.to_owned())?.header.program).into_ts()?)
}
