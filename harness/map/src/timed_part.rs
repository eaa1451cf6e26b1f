//! Finds the frame in a main loop that has no wait of its own.
//!
//! Such a loop spins, and asks in each pass whether the time has come. Its passes measure only the CPU's speed. The
//! part that the answer guards is what runs once a frame.

use std::ops::Range;

use crate::decode::Op;
use crate::observe::{Effects, Observations};

/// A loop spins if it makes more passes in a second than any screen has frames, and many for each run of the part.
const MIN_PASSES_A_SECOND: f64 = 250.0;
const MIN_PASSES_PER_RUN: f64 = 10.0;
/// A part that runs less often is no frame. It may only show the time.
const MIN_RUNS_A_SECOND: f64 = 4.0;
/// The most instructions from reading the time to the part. It allows for a subtraction and a comparison of longs.
const MAX_TEST_LENGTH: usize = 16;

/// The indices in a loop's `body` of the part that the time lets run most often, if the loop spins. It made `passes` in
/// `seconds`.
pub fn find(seen: &Observations, body: &[Op], passes: f64, seconds: f64) -> Option<Range<usize>> {
    if passes < MIN_PASSES_A_SECOND * seconds {
        return None;
    }
    let runs = (MIN_RUNS_A_SECOND * seconds).max(MIN_RUNS_A_SECOND)..=passes / MIN_PASSES_PER_RUN;
    let count = |op: &Op| seen.count(op.address());
    let is_usual = |op: &&Op| count(op) >= passes / 2.0;
    let part_at = |start: usize| {
        if !runs.contains(&count(&body[start])) || !is_usual(&&body[start - 1]) {
            return None;
        }
        let test = || body[..start].iter().rev().filter(is_usual).take(MAX_TEST_LENGTH);
        // If the keys were read after the time, it is they that are tested.
        let mut inputs = test().map(|op| seen.cost(op.address()).1);
        let time = Effects::READS_CLOCK | Effects::READS_TIMER_DATA;
        inputs.find(|input| input.has(time | Effects::POLLS)).filter(|input| !input.has(Effects::POLLS))?;
        let targets = test().filter_map(Op::jump_target).map(|target| target.linear());
        let after = targets.filter(|target| *target > body[start].address()).min()?;
        Some(start..body.partition_point(|op| op.address() < after))
    };
    (1..body.len()).filter_map(part_at).max_by(|a, b| count(&body[a.start]).total_cmp(&count(&body[b.start])))
}
