//! Makes a trace fit to be kept among the tests: even the speaker's events would give a program's own data away.

use std::fs::File;
use std::path::Path;

use anyhow::Result;

use super::Trace;
use crate::formats::TRACE;
use crate::formats::archive::Writer;
use crate::formats::input::Input;
use crate::formats::trace::{Deltas, Record};

impl Trace {
    /// Writes a copy that holds only keys, clock readings and state.
    pub fn save_state_only(&self, path: &Path) -> Result<()> {
        let (mut writer, mut deltas) = (Writer::new(File::create(path)?, TRACE)?, Deltas::default());
        writer.push(&self.header)?;
        for record in self.records() {
            let Record { at, clock, ticks, mut inputs, readings, state, .. } = record?;
            inputs.retain(|(_, input)| matches!(input, Input::Key(_)));
            let mut record = Record { at, clock, ticks, inputs, readings, state, ..Record::default() };
            deltas.encode(&mut record)?;
            writer.push(&record)?;
        }
        writer.finish().map(drop)
    }
}
