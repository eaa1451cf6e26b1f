//! Keeps the time that observing takes within a budget. A run is observed in phases. When one ends over the budget, the
//! machine runs free for a gap, which is counted as more of that phase. A phase spans many steps with their waits, so
//! its mix of work is close to that of the gap.

use super::call_tree::CallTree;
use super::sites::Sites;

const PHASE_INSTRUCTIONS: u64 = 400_000;
/// The instructions that may be observed in any run, and those that each emulated second adds.
const BUDGET: (u64, u64) = (10_000_000, 300_000);
/// The budget of a longer run is no larger than that of one of this many seconds.
const MOST_SECONDS: f64 = 60.0;

/// The totals as a phase began.
pub struct Phase {
    clock: u64,
    instructions: u64,
    /// Each site's count and clocks.
    sites: Vec<(f64, f64)>,
    /// Each node's calls and own clocks.
    nodes: Vec<(f64, f64)>,
}

impl Phase {
    pub fn begin(clock: u64, instructions: u64, sites: &Sites, tree: &CallTree) -> Phase {
        Phase {
            clock,
            instructions,
            sites: sites.all.iter().map(|site| (site.count, site.clocks)).collect(),
            nodes: tree.nodes.iter().map(|node| (node.calls, node.own_clocks)).collect(),
        }
    }

    pub fn is_over(&self, instructions: u64) -> bool {
        instructions - self.instructions >= PHASE_INSTRUCTIONS
    }

    /// Adds the estimate for a gap that followed this phase. What happened only once is not taken to happen again.
    pub fn extend_over(&self, gap: std::ops::Range<u64>, sites: &mut Sites, tree: &mut CallTree) {
        let scale = (gap.end - gap.start) as f64 / (gap.start - self.clock).max(1) as f64;
        let extend = |count: &mut f64, clocks: &mut f64, before: Option<&(f64, f64)>| {
            let (count_before, clocks_before) = before.copied().unwrap_or_default();
            if *count - count_before > 1.0 {
                *count += scale * (*count - count_before);
            }
            *clocks += scale * (*clocks - clocks_before);
        };
        for (index, site) in sites.all.iter_mut().enumerate() {
            extend(&mut site.count, &mut site.clocks, self.sites.get(index));
        }
        for (index, node) in tree.nodes.iter_mut().enumerate() {
            extend(&mut node.calls, &mut node.own_clocks, self.nodes.get(index));
        }
    }
}

/// The first clock at which the budget of a run of `seconds` allows this many instructions to have been observed.
pub fn clock_that_allows(instructions: u64, clock_hz: u64, seconds: f64) -> u64 {
    let rate = BUDGET.1 as f64 * (MOST_SECONDS / seconds).min(1.0);
    (instructions.saturating_sub(BUDGET.0) as f64 / rate * clock_hz as f64) as u64
}
