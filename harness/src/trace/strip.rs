//! Makes a trace fit to be kept among the tests: even the speaker's events would give a program's own data away.

use std::fs::File;
use std::path::Path;

use anyhow::Result;

use super::mark::{Deltas, Mark};
use super::{FORMAT, Trace};
use crate::archive::Writer;
use crate::input::Input;

impl Trace {
    /// Writes a copy that holds only keys, clock readings and state.
    pub fn save_state_only(&self, path: &Path) -> Result<()> {
        let (mut writer, mut deltas) = (Writer::new(File::create(path)?, FORMAT)?, Deltas::default());
        writer.push(&self.header)?;
        for mark in self.marks() {
            let Mark { at, clock, ticks, mut inputs, readings, state, .. } = mark?;
            inputs.retain(|(_, input)| matches!(input, Input::Key(_)));
            let mut mark = Mark { at, clock, ticks, inputs, readings, state, ..Mark::default() };
            deltas.encode(&mut mark);
            writer.push(&mark)?;
        }
        writer.finish().map(drop)
    }
}
