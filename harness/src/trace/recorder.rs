//! Writes a trace while a session runs.

use std::fs::File;

use anyhow::{Context, Result, ensure};
use dos::{Config, Event, Machine};

use super::sampler::Sampler;
use crate::formats::archive::Writer;
use crate::formats::trace::{Deltas, Header, Occasion, Record};
use crate::formats::{MachineId, ProgramId, TRACE, input};
use crate::host::output::Output;
use crate::host::terminal::say;
use crate::profile::Profile;
use crate::program::Program;

const FRAMES_A_SECOND: u64 = 60;
/// In a program with steps, while it reaches none of its points: in title screens and pauses.
const IDLE_FRAMES_A_SECOND: u64 = 5;

pub(crate) struct Recorder {
    /// How a message about a failure begins.
    cannot_write: String,
    writer: Writer<File>,
    pub sampler: Sampler,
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
        let header = Header {
            program: ProgramId::of(program),
            machine: MachineId::CURRENT,
            config: input::Config::store(config)?,
            args: args.to_vec(),
            ignored,
        };
        let open = || -> Result<_> {
            let mut writer = Writer::new(output.writer()?, TRACE)?;
            writer.push(&header)?;
            writer.end_block()?;
            Ok(writer)
        };
        let frame_period =
            config.clock_hz / if profile.has_steps() { IDLE_FRAMES_A_SECOND } else { FRAMES_A_SECOND };
        Ok(Recorder {
            cannot_write: output.cannot_write(),
            writer: open().with_context(|| output.cannot_write())?,
            sampler: Sampler::new(machine, program.file.clone(), header.ignored),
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

    pub fn note_exit(&mut self, code: u8) {
        self.exit_code = Some(code);
    }

    pub fn take_events(&mut self, machine: &mut Machine) -> Vec<Event> {
        self.events.extend(self.sampler.take_events(machine));
        std::mem::take(&mut self.events)
    }

    /// Has the speaker's line reported afresh for a new listener, which is no part of the trace.
    pub fn add_listener(&mut self, machine: &mut Machine) {
        self.events.extend(self.sampler.take_events(machine));
        machine.listen(true);
        self.events.extend(machine.take_events());
    }

    /// A failure to write ends the recording, and not the run.
    pub fn mark(&mut self, machine: &mut Machine, profile: &Profile, at: Occasion, with_frame: bool) {
        self.events.extend(self.sampler.take_events(machine));
        let periods_to_wait = if at == Occasion::Frame { 1 } else { 2 };
        self.frame_due = (machine.clock() / self.frame_period + periods_to_wait) * self.frame_period;
        let record = self.sampler.sample(machine, profile, at, with_frame);
        if !self.failed
            && let Err(error) =
                record.and_then(|record| self.write(record, machine.clock() / machine.clock_hz()))
        {
            say!("{}: {error:#}; going on without recording", self.cannot_write);
            self.failed = true;
        }
    }

    pub fn finish(mut self, machine: &mut Machine, profile: &Profile) -> Result<()> {
        self.mark(machine, profile, self.exit_code.map_or(Occasion::Stop, Occasion::Exit), true);
        ensure!(!self.failed, "{}, so the recording is cut short", self.cannot_write);
        self.writer.finish().map(drop).context(self.cannot_write)
    }

    fn write(&mut self, mut record: Record, second: u64) -> Result<()> {
        self.deltas.encode(&mut record)?;
        self.writer.push(&record)?;
        if std::mem::replace(&mut self.block_second, second) != second {
            self.writer.end_block()?;
        }
        Ok(())
    }
}
