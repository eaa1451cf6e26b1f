//! A clock for the rewrite that gives back the readings that the original took.

use std::collections::BTreeMap;

use game::{Clock, ClockSite, hundredths_at};
use godmom_core::rewrite::Reading;

/// The readings of one turn. The rewrite gets those of each name in the order in which they were taken.
pub(super) struct ReplayClock<'a> {
    all: &'a [Reading],
    /// For each name asked for so far, where to look for its next reading.
    cursors: BTreeMap<&'static str, usize>,
    /// The timer count at the turn's end.
    ticks: u32,
    /// The name of each reading that was asked for, whether or not the turn had it.
    pub used: Vec<&'static str>,
}

impl<'a> ReplayClock<'a> {
    pub fn new(all: &'a [Reading], ticks: u32) -> Self {
        ReplayClock { all, cursors: BTreeMap::new(), ticks, used: Vec::new() }
    }

    pub fn has(&mut self, site: ClockSite) -> bool {
        self.find(site).is_some()
    }

    /// Moves the cursor for `site` to its next reading and returns the cursor, unless no reading is left.
    fn find(&mut self, site: ClockSite) -> Option<&mut usize> {
        let next = self.cursors.entry(site.name()).or_default();
        *next += self.all[*next..].iter().take_while(|reading| reading.name != site.name()).count();
        (*next < self.all.len()).then_some(next)
    }

    /// Takes the next reading for `site`. `None` means that the rewrite has asked for more than the original took,
    /// which the comparison reports as a difference.
    fn next(&mut self, site: ClockSite) -> Option<&Reading> {
        self.used.push(site.name());
        let (all, cursor) = (self.all, self.find(site)?);
        *cursor += 1;
        Some(&all[*cursor - 1])
    }
}

impl Clock for ReplayClock<'_> {
    fn ticks(&mut self, site: ClockSite) -> u32 {
        let latest = self.ticks;
        self.next(site).map_or(latest, |reading| {
            if site == ClockSite::Edge { reading.value as u32 } else { reading.ticks }
        })
    }

    fn hundredths(&mut self, site: ClockSite) -> u32 {
        let latest = hundredths_at(self.ticks);
        self.next(site).map_or(latest, |reading| reading.value as u32)
    }
}
