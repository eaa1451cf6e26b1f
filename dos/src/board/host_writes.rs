//! The changes to RAM that the CPU's cache has not seen. They are no part of the state.

/// Past this many, the cache may as well check all the code that it knows.
const MOST_NOTED: usize = 1 << 14;

/// Their addresses, or `None` if they are not all known, as in a new or stored machine.
#[derive(Default, Eq)]
pub(crate) struct HostWrites(Option<Vec<u32>>);

impl HostWrites {
    pub fn note(&mut self, address: u32) {
        match &mut self.0 {
            Some(addresses) if addresses.len() < MOST_NOTED => addresses.push(address),
            _ => self.lose_track(),
        }
    }

    pub fn lose_track(&mut self) {
        self.0 = None;
    }

    /// Tells `cache`, just before a run, and starts afresh.
    pub fn declare<B: cpu::Bus>(&mut self, cache: &mut cpu::Cache<B>) {
        match &mut self.0 {
            Some(addresses) => cache.host_wrote_only(addresses.drain(..)),
            None => self.0 = Some(Vec::new()),
        }
    }
}

/// A copy may meet a cache that has known other memory.
impl Clone for HostWrites {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for HostWrites {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
