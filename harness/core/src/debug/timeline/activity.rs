//! An index of the past: for each period of the run, which bytes were written and which instructions ran. A search
//! backwards replays only the periods in which it may find something.
//!
//! The lookahead's machine collects both sets at next to no cost. A set may hold too much, such as the writes of a
//! future that an edit has discarded, but never too little.

use std::ops::Range;

use cpu::MEMORY_SIZE;
use dos::Machine;

use super::watcher::StopConditions;

/// With more periods than this, neighbours are merged. Each takes 256 KB.
const MOST_PERIODS: usize = 128;

/// A bit for each address.
struct AddressBits(Vec<u64>);

impl AddressBits {
    fn new() -> AddressBits {
        AddressBits(vec![0; MEMORY_SIZE / 64])
    }

    fn insert(&mut self, address: u32) {
        self.0[address as usize / 64] |= 1 << (address % 64);
    }

    fn contains(&self, address: u32) -> bool {
        self.0.get(address as usize / 64).is_some_and(|bits| bits >> (address % 64) & 1 != 0)
    }

    fn merge(&mut self, other: &AddressBits) {
        self.0.iter_mut().zip(&other.0).for_each(|(bits, more)| *bits |= more);
    }
}

struct Period {
    /// From one moment to another. The last period has no end yet.
    clocks: Range<u64>,
    written: AddressBits,
    executed: AddressBits,
}

impl Period {
    fn new(start: u64) -> Period {
        Period { clocks: start..u64::MAX, written: AddressBits::new(), executed: AddressBits::new() }
    }

    fn may_meet(&self, conditions: &StopConditions) -> bool {
        conditions.addresses.iter().any(|address| self.executed.contains(address))
            || conditions
                .written()
                .is_none_or(|mut bytes| bytes.any(|address| self.written.contains(address)))
    }
}

pub struct ActivityIndex {
    /// Oldest first, and never empty.
    periods: Vec<Period>,
    /// The clocks in a new period. It doubles whenever periods are merged.
    pub period_length: u64,
}

impl ActivityIndex {
    pub fn new(lookahead: &mut Machine, period_length: u64) -> ActivityIndex {
        start_noting(lookahead);
        ActivityIndex { periods: vec![Period::new(lookahead.clock())], period_length }
    }

    fn last(&mut self) -> &mut Period {
        self.periods.last_mut().expect("the first period stays")
    }

    /// Adds what the lookahead has noted to the last period.
    pub fn collect(&mut self, lookahead: &Machine) {
        let period = self.last();
        lookahead.covered().for_each(|address| period.executed.insert(address));
        let written = (0..MEMORY_SIZE as u32).filter(|address| lookahead.was_written(*address));
        written.for_each(|address| period.written.insert(address));
    }

    /// Begins a new period if the last is long enough. It begins at `earlier`, a moment just before the lookahead's, so
    /// the two overlap. A poke or a breakpoint at the lookahead's moment is then found whichever period has noted it.
    pub fn advance(&mut self, earlier: u64, lookahead: &mut Machine) {
        if earlier < self.last().clocks.start + self.period_length {
            return;
        }
        self.collect(lookahead);
        self.last().clocks.end = lookahead.clock();
        if self.periods.len() == MOST_PERIODS {
            self.merge_pairs();
        }
        self.periods.push(Period::new(earlier));
        start_noting(lookahead);
    }

    fn merge_pairs(&mut self) {
        let mut periods = std::mem::take(&mut self.periods).into_iter();
        while let Some(mut first) = periods.next() {
            if let Some(second) = periods.next() {
                first.clocks.end = second.clocks.end;
                first.written.merge(&second.written);
                first.executed.merge(&second.executed);
            }
            self.periods.push(first);
        }
        self.period_length *= 2;
    }

    /// Goes on from a lookahead that has been put back to an earlier moment.
    pub fn rewind(&mut self, lookahead: &mut Machine) {
        let kept = self.periods.partition_point(|period| period.clocks.start < lookahead.clock());
        self.periods.truncate(kept.max(1));
        self.last().clocks.end = u64::MAX;
        start_noting(lookahead);
    }

    /// The periods in which one of the `conditions` may be met, oldest first.
    pub fn candidates(&self, conditions: &StopConditions) -> Vec<Range<u64>> {
        let periods = self.periods.iter().filter(|period| period.may_meet(conditions));
        periods.map(|period| period.clocks.clone()).collect()
    }
}

fn start_noting(lookahead: &mut Machine) {
    lookahead.note_coverage(true);
    lookahead.note_writes();
}
