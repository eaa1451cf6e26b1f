//! Makes a trace fit to be kept among the tests: even the speaker's events would give a program's own data away.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use godmom_core::formats::TRACE;
use godmom_core::formats::archive::ArchiveWriter;
use godmom_core::formats::input::Input;
use godmom_core::formats::trace::{Deltas, Record};
use godmom_core::trace::Trace;

/// Writes a copy that holds only keys, clock readings and state.
pub fn save_state_only(trace: &Trace, path: &Path) -> Result<()> {
    let (mut writer, mut deltas) = (ArchiveWriter::new(File::create(path)?, TRACE)?, Deltas::default());
    writer.push(&trace.header)?;
    for record in trace.records() {
        let Record { at, clock, ticks, mut inputs, readings, state, .. } = record?;
        inputs.retain(|(_, input)| matches!(input, Input::Key(_)));
        let mut record = Record { at, clock, ticks, inputs, readings, state, ..Record::default() };
        deltas.encode(&mut record)?;
        writer.push(&record)?;
    }
    writer.finish().map(drop)
}
