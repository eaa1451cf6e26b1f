//! Writes a trace while a session runs.

use std::fs::File;

use anyhow::{Context, Result, ensure};
use dos::{Config, Event, Machine};

use super::FORMAT;
use super::mark::{Deltas, Header, Mark, Place, Readings};
use super::witness::Witness;
use crate::archive::Writer;
use crate::host::output::Output;
use crate::host::terminal::say;
use crate::input::Input;
use crate::origin::Origin;
use crate::profile::Profile;
use crate::program::Program;
use crate::rewrite::Reading;

const FRAMES_A_SECOND: u64 = 60;
/// In a program with steps, while it reaches none of its points: in title screens and pauses.
const IDLE_FRAMES_A_SECOND: u64 = 5;

pub(crate) struct Recorder {
    /// How a message about a failure begins.
    cannot_write: String,
    writer: Writer<File>,
    witness: Witness,
    deltas: Deltas,
    /// Taken from the machine and not yet passed on.
    events: Vec<Event>,
    /// In clocks. Frames fall on its multiples, so that they do not depend on how a run is sliced.
    frame_period: u64,
    frame_due: u64,
    /// The emulated second in which the last block ended.
    block_second: u64,
    exit_code: Option<u8>,
    failed: bool,
}

impl Recorder {
    /// `machine` has not run yet.
    pub fn create(
        output: &Output,
        program: &Program,
        config: &Config,
        args: &[u8],
        machine: &mut Machine,
    ) -> Result<Recorder> {
        let profile = program.profile.clone().unwrap_or_default();
        let ignored = profile.ignored(config.adapter);
        let header =
            Header { program: Origin::of(program), config: config.clone(), args: args.to_vec(), ignored };
        let open = || -> Result<_> {
            let mut writer = Writer::new(output.writer()?, FORMAT)?;
            writer.push(&header)?;
            writer.end_block()?;
            Ok(writer)
        };
        let frame_period =
            config.clock_hz / if profile.has_steps() { IDLE_FRAMES_A_SECOND } else { FRAMES_A_SECOND };
        Ok(Recorder {
            cannot_write: output.cannot_write(),
            writer: open().with_context(|| output.cannot_write())?,
            witness: Witness::new(machine, program.file.clone(), header.ignored),
            deltas: Deltas::default(),
            events: Vec::new(),
            frame_period,
            frame_due: frame_period,
            block_second: 0,
            exit_code: None,
            failed: false,
        })
    }

    pub fn frame_due(&self) -> u64 {
        self.frame_due
    }

    pub fn note_input(&mut self, clock: u64, input: Input) {
        self.witness.mark.inputs.push((clock, input));
    }

    pub fn note_reading(&mut self, reading: &Reading) {
        let readings = &mut self.witness.mark.readings;
        match readings.last_mut() {
            Some(last) if last.reading == *reading && last.times < u16::MAX => last.times += 1,
            _ => readings.push(Readings { reading: reading.clone(), times: 1 }),
        }
    }

    pub fn note_exit(&mut self, code: u8) {
        self.exit_code = Some(code);
    }

    pub fn take_events(&mut self, machine: &mut Machine) -> Vec<Event> {
        self.events.extend(self.witness.hear(machine));
        std::mem::take(&mut self.events)
    }

    /// Has the speaker's line reported afresh for a new listener, which is no part of the trace.
    pub fn add_listener(&mut self, machine: &mut Machine) {
        self.events.extend(self.witness.hear(machine));
        machine.listen(true);
        self.events.extend(machine.take_events());
    }

    /// A failure to write ends the recording, and not the run.
    pub fn mark(&mut self, machine: &mut Machine, profile: &Profile, at: Place, with_frame: bool) {
        self.events.extend(self.witness.hear(machine));
        let periods_to_wait = if at == Place::Frame { 1 } else { 2 };
        self.frame_due = (machine.clock() / self.frame_period + periods_to_wait) * self.frame_period;
        let mark = self.witness.see(machine, profile, at, with_frame);
        if !self.failed
            && let Err(error) = self.write(mark, machine.clock() / machine.clock_hz())
        {
            say!("{}: {error:#}; going on without recording", self.cannot_write);
            self.failed = true;
        }
    }

    pub fn finish(mut self, machine: &mut Machine, profile: &Profile) -> Result<()> {
        self.mark(machine, profile, self.exit_code.map_or(Place::Stop, Place::Exit), true);
        ensure!(!self.failed, "{}, so the recording is cut short", self.cannot_write);
        self.writer.finish().map(drop).context(self.cannot_write)
    }

    fn write(&mut self, mut mark: Mark, second: u64) -> Result<()> {
        self.deltas.encode(&mut mark);
        self.writer.push(&mark)?;
        if std::mem::replace(&mut self.block_second, second) != second {
            self.writer.end_block()?;
        }
        Ok(())
    }
}
