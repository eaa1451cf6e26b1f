//! A session's side of recording a trace.

use std::collections::BTreeMap;

use anyhow::Result;
use dos::drive::{self, Contents};
use dos::{Config, Event};

use super::Session;
use crate::formats::trace::{Occasion, StartConditions};
use crate::host::output::Output;
use crate::program::Program;
use crate::trace::Recorder;

/// A copy of a session goes its own way, so it does not record.
#[derive(Default)]
pub(super) struct Recording(Option<Box<Recorder>>);

impl Clone for Recording {
    fn clone(&self) -> Self {
        Recording(None)
    }
}

impl Recording {
    /// The clock at which the machine must stop for a [`Occasion::Frame`].
    pub fn frame_due(&self) -> u64 {
        self.0.as_ref().map_or(u64::MAX, |recorder| recorder.frame_due())
    }

    pub fn note(&mut self, note: impl FnOnce(&mut Recorder)) {
        if let Some(recorder) = &mut self.0 {
            note(recorder);
        }
    }
}

impl Session {
    /// Starts a trace. The session has not run yet; `config` and `args` are what its machine was made with.
    pub fn record(&mut self, output: &Output, program: &Program, config: &Config, args: &[u8]) -> Result<()> {
        self.recording.0 =
            Some(Box::new(Recorder::create(output, program, config, args, &mut self.machine)?));
        Ok(())
    }

    pub fn is_recording(&self) -> bool {
        self.recording.0.is_some()
    }

    /// Ends the trace, if there is one. It is kept only if its `output` is given.
    pub fn finish_recording(&mut self, output: Option<Output>) -> Result<()> {
        let Some((recorder, output)) = self.recording.0.take().zip(output) else { return Ok(()) };
        recorder.finish(&mut self.machine, &self.profile)?;
        output.finish()
    }

    /// The machine's events. Taking them from the machine itself would keep them from the trace.
    pub fn take_events(&mut self) -> Vec<Event> {
        match &mut self.recording.0 {
            Some(recorder) => recorder.take_events(&mut self.machine),
            None => self.machine.take_events(),
        }
    }

    /// Asks for the speaker's line among the events.
    pub fn listen(&mut self) {
        match &mut self.recording.0 {
            Some(recorder) => recorder.add_listener(&mut self.machine),
            None => self.machine.listen(true),
        }
    }

    /// Those of the profile's `files` that exist on drive C:.
    pub fn profile_files(&self) -> BTreeMap<String, Contents> {
        let file = |name: &String| Some((name.clone(), self.machine.drive().file(&drive::Path::new(name)?)?));
        self.profile.files.iter().filter_map(file).collect()
    }

    pub(super) fn mark(&mut self, at: Occasion, with_frame: bool) {
        self.recording.note(|recorder| recorder.mark(&mut self.machine, &self.profile, at, with_frame));
    }

    pub(super) fn opening(&self) -> StartConditions {
        let conditions = self.conditions();
        let levels = conditions.levels.clone().map(Into::into);
        let files =
            self.profile_files().into_iter().map(|(name, file)| (name, file.to_vec().into())).collect();
        StartConditions { level: conditions.level(), seed: conditions.seed(), levels, files }
    }
}
