//! Which bytes of video memory have been written, and which bytes services and the host have written. The CPU's code
//! cache knows that of the CPU's own writes to RAM. The record is not machine state.

use crate::address::VIDEO_MEMORY;

/// A flag for each address below the ROMs. It is empty, and records nothing, until it is started.
#[derive(Default, Eq)]
pub(crate) struct WriteRecord(Vec<bool>);

impl WriteRecord {
    pub fn start(&mut self) {
        self.0.clear();
        self.0.resize(VIDEO_MEMORY.end as usize, false);
    }

    pub fn is_started(&self) -> bool {
        !self.0.is_empty()
    }

    #[inline(always)]
    pub fn note(&mut self, address: u32) {
        if let Some(written) = self.0.get_mut(address as usize) {
            *written = true;
        }
    }

    pub fn contains(&self, address: u32) -> bool {
        self.0.get(address as usize) == Some(&true)
    }
}

/// A clone records nothing, so that snapshots stay small.
impl Clone for WriteRecord {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for WriteRecord {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
