//! Searching the past. Watching each instruction is some hundred times slower than running, so a search narrows down
//! where to watch: first to periods, by the [index](super::activity), and then to slices, by running at full speed.

use std::collections::VecDeque;
use std::ops::Range;

use anyhow::{Result, ensure};
use dos::Machine;

use super::{History, Interruption, StopConditions, StopReport, Timeline};
use crate::debug::Frontend;

/// A search first replays this many clocks, and then ever longer stretches before those.
const FIRST_WINDOW: u64 = 1 << 10;
const WINDOW_GROWTH: u64 = 16;

type Select<'a, T> = &'a mut dyn FnMut(&Machine, &History, &StopReport) -> Option<T>;

struct Search<'a, T> {
    count: usize,
    conditions: &'a StopConditions,
    select: Select<'a, T>,
    /// Oldest first.
    found: Vec<T>,
    /// Everything after this moment has been searched.
    reached: u64,
}

impl<T> Search<'_, T> {
    fn is_done(&self) -> bool {
        self.found.len() >= self.count
    }
}

impl Timeline {
    /// Calls `select` wherever one of the `conditions` was met, in stretches that go ever further back. Returns the
    /// latest `count` values that it gave, oldest first.
    pub fn search_back<T>(
        &mut self,
        count: usize,
        conditions: &StopConditions,
        mut select: impl FnMut(&Machine, &History, &StopReport) -> Option<T>,
        ui: &mut dyn Frontend,
    ) -> Result<Vec<T>> {
        let mut search =
            Search { count, conditions, select: &mut select, found: Vec::new(), reached: self.clock() };
        // What is sought is usually close, and then the index is not worth consulting.
        let (mut start, mut window) = (self.clock(), FIRST_WINDOW);
        while window < self.slice() {
            start = start.saturating_sub(window);
            self.watch(start..u64::MAX, &mut search, ui)?;
            window *= WINDOW_GROWTH;
        }
        if search.is_done() {
            return Ok(search.found);
        }
        for period in self.periods_to_search(conditions).into_iter().rev() {
            let period = period.start..period.end.min(search.reached);
            if !period.is_empty() && !search.is_done() {
                for slice in self.slices_to_watch(period, conditions, ui)?.into_iter().rev() {
                    self.watch(slice, &mut search, ui)?;
                }
            }
        }
        Ok(search.found)
    }

    /// The periods in which one of the `conditions` may be met, oldest first.
    pub fn periods_to_search(&mut self, conditions: &StopConditions) -> Vec<Range<u64>> {
        self.activity.collect(&self.lookahead.session.machine);
        self.activity.candidates(conditions)
    }

    /// The slices of `period` in which one of the `conditions` may be met, oldest first.
    fn slices_to_watch(
        &mut self,
        period: Range<u64>,
        conditions: &StopConditions,
        ui: &mut dyn Frontend,
    ) -> Result<Vec<Range<u64>>> {
        let length = self.slice();
        if conditions.written().is_none() {
            let starts = std::iter::successors(Some(period.start), |start| Some(start + length));
            // A slice ends where the search of the next one began, which is at the first moment after its clock.
            return Ok(starts
                .take_while(|start| *start < period.end)
                .map(|start| start..period.end)
                .collect());
        }
        if conditions.filters.is_empty() {
            // Breakpoints on addresses need no watching, so the search itself runs at full speed.
            return Ok(vec![period]);
        }
        let breakpoints =
            StopConditions { addresses: conditions.addresses.clone(), ..StopConditions::default() };
        let mut slices = Vec::new();
        self.inspect(period.start, ui)?;
        let Timeline { inspector, history, snapshots, .. } = self;
        while inspector.clock() < period.end && inspector.exit_code.is_none() {
            ensure!(!ui.interrupted(), Interruption);
            let (start, end) = (inspector.clock(), period.end.min(inspector.clock() + length));
            snapshots.offer(start, || inspector.clone());
            inspector.machine.note_writes();
            let has_stopped = inspector.advance(history, end, &breakpoints, None).is_some();
            inspector.advance(history, end, &StopConditions::default(), None);
            let mut watched = conditions.written().into_iter().flatten();
            if has_stopped || watched.any(|address| inspector.machine.was_written(address)) {
                slices.push(start..inspector.clock());
            }
        }
        Ok(slices)
    }

    /// Searches the part of `clocks` that has not been searched yet.
    fn watch<T>(&mut self, clocks: Range<u64>, search: &mut Search<T>, ui: &mut dyn Frontend) -> Result<()> {
        let end = clocks.end.min(search.reached);
        if search.is_done() || end <= clocks.start.max(self.first_clock()) {
            return Ok(());
        }
        ensure!(!ui.interrupted(), Interruption);
        search.reached = search.reached.min(self.inspect(clocks.start.max(self.first_clock()), ui)?.clock());
        let mut finds = VecDeque::new();
        while let Some(report) = self.inspector.advance(&self.history, end, search.conditions, None) {
            finds.extend((search.select)(&self.inspector.machine, &self.history, &report));
            if finds.len() + search.found.len() > search.count {
                finds.pop_front();
            }
        }
        search.found.splice(..0, finds);
        Ok(())
    }
}
