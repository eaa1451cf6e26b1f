//! Chooses the main loop, and the two points in it between which a step does its work.
//!
//! Every backward jump that ran closes a loop. The main loop is the one that runs the most of the game's own code again
//! and again, holds much of the time, and polls for input. A loop inside it has less code, and one around it has few
//! passes.

use std::collections::{BTreeMap, BTreeSet};

use iced_x86::{Mnemonic, Register};

use crate::code::{Routine, Routines, reachable, span};
use crate::decode::{Far, Flow, Op};
use crate::observe::{Effects, Observations};
use crate::runtime::Runtime;
use crate::timed_part;

const MIN_PASSES: f64 = 3.0;
/// More passes than this, in a second and in any run, add nothing to a loop's score.
const ENOUGH_PASSES: (f64, f64) = (2.0, 8.0);
/// What is left of the score of a loop that reads no input.
const WITHOUT_POLLING: f64 = 0.25;
/// The least share of a loop's clocks that one instruction must take to be its wait.
const WAIT_SHARE: f64 = 0.15;
/// The most of a loop's work that may fall outside its two points.
const OUTSIDE_SHARE: f64 = 0.15;
const MAX_ALTERNATIVES: usize = 3;

pub struct Step {
    pub begin: Far,
    pub end: Far,
    /// The linear address of the routine that has the loop.
    pub routine: u32,
    /// The game's own routines that a step may call.
    pub rules: BTreeSet<u32>,
    pub readings: Vec<Reading>,
    /// Whether the loop was seen to change the picture.
    pub draws: bool,
    /// The next best loops, each as its two points and about how many passes it made.
    pub alternatives: Vec<(Far, Far, u64)>,
}

/// A place where a step has just read the time.
pub struct Reading {
    pub at: Far,
    /// The registers that hold the result, as a profile names them.
    pub value: Option<&'static str>,
}

struct Loop<'a> {
    routine: &'a Routine,
    /// From the target of the backward jump to that jump.
    body: &'a [Op],
    passes: f64,
}

/// The two points that a loop offers.
struct Points<'a> {
    begin: Far,
    end: Far,
    /// The instructions of the loop that may do the work of a step.
    inside: &'a [Op],
    /// About how many steps there were.
    steps: f64,
}

pub struct StepFinder<'a> {
    pub routines: &'a Routines,
    pub runtime: &'a Runtime,
    pub seen: &'a Observations,
    /// The length of the run.
    pub seconds: f64,
}

impl StepFinder<'_> {
    pub fn find(&self) -> Option<Step> {
        let own = self.routines.iter().filter(|(address, _)| !self.runtime.is_library(**address));
        let mut loops: Vec<(f64, Loop)> =
            own.flat_map(|(_, routine)| self.loops(routine)).map(|it| (self.score(&it), it)).collect();
        loops.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut usable = loops.iter().filter_map(|(_, it)| {
            Some((it, self.points_of_timed_part(it).or_else(|| self.points_of_pass(it))?))
        });
        let (main, Points { begin, end, inside, steps }) = usable.next()?;
        let alternatives = usable.map(|(_, it)| (it.begin, it.end, it.steps as u64));
        let mut listed = BTreeSet::from([(begin, end)]);
        let rules = self.rules(main.routine, inside);
        let bodies =
            rules.iter().map(|rule| &self.routines[rule]).filter(|rule| !self.only_reads_clock(rule));
        let bodies = bodies.map(|rule| &rule.ops[..]).chain([inside]);
        Some(Step {
            begin,
            end,
            routine: main.routine.entry.linear(),
            readings: bodies.flat_map(|ops| self.readings(ops, steps)).collect(),
            rules,
            draws: self.cost(main.body).1.has(Effects::DRAWS),
            alternatives: alternatives
                .filter(|it| listed.insert((it.0, it.1)))
                .take(MAX_ALTERNATIVES)
                .collect(),
        })
    }

    /// The game's own routines that `step`, a part of `routine`, may call. A call that never ran is often for a menu or a
    /// help page, so what it leads to counts only in the segments that the other calls reach.
    fn rules(&self, routine: &Routine, step: &[Op]) -> BTreeSet<u32> {
        let calls = routine.calls.iter().filter(|(site, _)| span(step).contains(site));
        let made = calls.clone().filter(|(site, _)| self.seen.count(*site) > 0.0);
        let segment = |address: &u32| self.routines[address].entry.segment;
        let usual = reachable(self.routines, made.map(|(_, callee)| *callee));
        let segments: BTreeSet<u16> = usual.iter().map(segment).chain([routine.entry.segment]).collect();
        let mut rules = reachable(self.routines, calls.map(|(_, callee)| *callee));
        rules.retain(|address| !self.runtime.is_library(*address) && segments.contains(&segment(address)));
        rules
    }

    fn loops<'r>(&self, routine: &'r Routine) -> impl Iterator<Item = Loop<'r>> {
        routine.ops.iter().enumerate().filter_map(move |(tail, op)| {
            let target = op.jump_target()?.linear();
            let head = routine.ops[..tail].binary_search_by_key(&target, Op::address).ok()?;
            let passes = self.seen.count(op.address()).min(self.seen.count(target));
            (passes >= MIN_PASSES).then(|| Loop { routine, body: &routine.ops[head..=tail], passes })
        })
    }

    fn score(&self, it: &Loop) -> f64 {
        let (clocks, effects) = self.cost(it.body);
        self.work(it.body, it.passes)
            * self.share(clocks).sqrt()
            * if effects.has(Effects::POLLS) { 1.0 } else { WITHOUT_POLLING }
    }

    /// The part of the run that `clocks` make up.
    fn share(&self, clocks: f64) -> f64 {
        clocks / self.seen.tree.nodes[0].clocks.max(1.0)
    }

    fn cost(&self, ops: &[Op]) -> (f64, Effects) {
        let costs = ops.iter().map(|op| self.seen.cost(op.address()));
        costs.fold((0.0, Effects::NONE), |sum, cost| (sum.0 + cost.0, sum.1 | cost.1))
    }

    /// How many of the game's own instructions `ops` run, themselves or in calls. An instruction counts once a pass at
    /// most.
    fn work(&self, ops: &[Op], passes: f64) -> f64 {
        let most = passes.min((ENOUGH_PASSES.0 * self.seconds).max(ENOUGH_PASSES.1));
        let sum = |ops: &[Op], share: f64| -> f64 {
            ops.iter().map(|op| most.min(self.seen.count(op.address()) * share)).sum()
        };
        let tops = ops.iter().flat_map(|op| self.seen.called_from(op.address())).copied().collect();
        let mut calls: BTreeMap<u32, f64> = BTreeMap::new();
        self.seen
            .tree
            .descendants(tops)
            .for_each(|node| *calls.entry(node.entry.linear()).or_default() += node.calls);
        let own = calls.iter().filter(|(entry, _)| !self.runtime.is_library(**entry));
        let called = own.filter_map(|(entry, calls)| {
            Some(sum(&self.routines.get(entry)?.ops, (calls / self.seen.count(*entry).max(1.0)).min(1.0)))
        });
        sum(ops, 1.0) + called.sum::<f64>()
    }

    /// Whether an instruction may change the game or its picture.
    fn is_work(&self, op: &Op) -> bool {
        let (_, effects) = self.seen.cost(op.address());
        if effects.has(Effects::DRAWS | Effects::POLLS) {
            return true;
        }
        if !op.is_call() {
            return op.operand.is_some_and(|operand| operand.writes) && self.seen.count(op.address()) > 0.0;
        }
        let nodes = self.seen.called_from(op.address()).iter().map(|node| &self.seen.tree.nodes[*node]);
        let mut own = nodes.map(|node| node.entry.linear()).filter(|entry| !self.runtime.is_library(*entry));
        own.any(|entry| self.routines.get(&entry).is_some_and(|callee| !self.only_waits(callee, effects)))
    }

    /// Whether a routine, which was seen to have `effects`, is no more than a wait or a reading of the clock.
    fn only_waits(&self, routine: &Routine, effects: Effects) -> bool {
        const MAX_INSTRUCTIONS: usize = 120;
        let ran = routine.ops.iter().filter(|op| self.seen.count(op.address()) > 0.0);
        let waits = effects.has(Effects::READS_CLOCK | Effects::WAITS);
        let own_callees = routine.callees().into_iter().filter(|callee| !self.runtime.is_library(*callee));
        waits && ran.count() <= MAX_INSTRUCTIONS && own_callees.count() <= 1
    }

    fn only_reads_clock(&self, routine: &Routine) -> bool {
        let (_, effects) = self.cost(&routine.ops);
        !effects.has(Effects::DRAWS | Effects::POLLS) && self.only_waits(routine, effects)
    }

    /// The indices of the instructions that run once in every pass: no jump passes over them, and no inner loop holds
    /// them.
    fn spine(&self, it: &Loop) -> Vec<usize> {
        let mut is_spine: Vec<bool> = it.body.iter().map(|op| self.seen.count(op.address()) > 0.0).collect();
        for (from, op) in it.body.iter().enumerate().take(it.body.len() - 1) {
            let target =
                op.jump_target().map(|target| it.body.binary_search_by_key(&target.linear(), Op::address));
            match target {
                Some(Ok(to)) if to > from => is_spine[from + 1..to].fill(false),
                Some(Ok(to)) if self.seen.count(op.address()) > 0.0 => is_spine[to..=from].fill(false),
                _ => {}
            }
        }
        (0..it.body.len()).filter(|index| is_spine[*index]).collect()
    }

    fn place(&self, op: &Op) -> Far {
        self.seen.overlays.last_place(op.at)
    }

    /// The points of a loop in which every pass is a step.
    fn points_of_pass<'r>(&self, it: &Loop<'r>) -> Option<Points<'r>> {
        let (first, last) = self.bounds(it)?;
        let (begin, end) = (self.place(&it.body[first]), self.place(&it.body[last]));
        Some(Points { begin, end, inside: &it.body[first..last], steps: it.passes })
    }

    /// The points of a loop that spins. They are in its [timed part](timed_part), since only that runs once a frame.
    fn points_of_timed_part<'r>(&self, it: &Loop<'r>) -> Option<Points<'r>> {
        let seconds = self.seconds * self.share(self.cost(it.body).0);
        let body = &it.body[timed_part::find(self.seen, it.body, it.passes, seconds)?];
        let steps = self.seen.count(body[0].address());
        let part = Loop { routine: it.routine, body, passes: steps };
        // A part that ends in a call has no instruction of its own after its work.
        let last = self.spine(&part).contains(&(body.len() - 1)).then(|| &body[body.len() - 1]);
        let (begin, end) = match last.and_then(|call| self.only_return(call)) {
            Some(end) => (&body[0], end),
            None => self.bounds(&part).map(|(first, last)| (&body[first], &body[last]))?,
        };
        Some(Points { begin: self.place(begin), end: self.place(end), inside: it.body, steps })
    }

    /// The instruction by which a routine returns to `call`, if it has only one and nothing else calls it.
    fn only_return(&self, call: &Op) -> Option<&Op> {
        let Flow::Call(callee) = call.flow else { return None };
        let mut calls = self.seen.tree.nodes.iter().filter(|node| node.entry == callee);
        let ops = self.routines.get(&callee.linear())?.ops.iter();
        let mut returns = ops.filter(|op| op.flow == Flow::Return && self.seen.count(op.address()) > 0.0);
        let only = returns.next().filter(|_| returns.next().is_none());
        only.filter(|_| calls.all(|node| node.site == Some(call.address())))
    }

    /// The indices of the instructions at which a step begins and ends. The wait is left outside if it comes first or
    /// last.
    fn bounds(&self, it: &Loop) -> Option<(usize, usize)> {
        let (spine, body) = (self.spine(it), it.body);
        let idle = (0..body.len()).filter(|index| !self.is_work(&body[*index]));
        let wait = idle
            .map(|index| (index, self.seen.cost(body[index].address()).0))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let wait =
            wait.filter(|(_, clocks)| *clocks > WAIT_SHARE * self.cost(body).0).map(|(index, _)| index);
        let (mut begin, mut end) = (*spine.first()?, *spine.last()?);
        if let Some(wait) = wait {
            let last_before = spine.iter().copied().rfind(|index| *index <= wait);
            let first_after = spine.iter().copied().find(|index| *index > wait);
            let work = |ops: &[Op]| self.work(ops, it.passes);
            let before = work(&body[..last_before.unwrap_or(0)]);
            let after = work(&body[first_after.unwrap_or(body.len())..]);
            let little = OUTSIDE_SHARE * (before + after);
            match (last_before, first_after) {
                (Some(last), _) if after <= little && last > begin => end = last,
                (_, Some(first)) if before <= little && first < end => begin = first,
                _ => {}
            }
        }
        // The step ends as soon as its work is done, and so before any test that leaves the loop.
        let last_work = (begin..end).rfind(|index| self.is_work(&body[*index])).unwrap_or(begin);
        let end = spine.into_iter().find(|index| *index > last_work).map_or(end, |index| index.min(end));
        (begin < end).then_some((begin, end))
    }

    /// The calls among `ops` that only read the clock, and too seldom to be waiting for it.
    fn readings(&self, ops: &[Op], passes: f64) -> Vec<Reading> {
        const MAX_PER_PASS: f64 = 20.0;
        let reads = |op: &Op| {
            let (_, effects) = self.seen.cost(op.address());
            let is_seldom = self.seen.count(op.address()) <= MAX_PER_PASS * passes;
            effects.has(Effects::READS_CLOCK)
                && !effects.has(Effects::WAITS)
                && is_seldom
                && !self.is_work(op)
        };
        let reading = |(index, op): (usize, &Op)| {
            let next = ops[index + 1..].iter().take(3);
            let uses =
                |register| next.clone().any(|op| op.register(1) == Some(register) || op.is(Mnemonic::Sbb));
            let callee =
                self.seen.called_from(op.address()).first().map(|node| self.seen.tree.nodes[*node].entry);
            let name = callee.and_then(|callee| self.runtime.names.get(&callee.linear()));
            let value = match op.flow {
                Flow::Interrupt(_) => Some("cx:dx"),
                _ if name == Some(&"read_ticks") => Some("cx:dx"),
                _ if uses(Register::AX) && uses(Register::DX) => Some("dx:ax"),
                _ => uses(Register::AX).then_some("ax"),
            };
            Reading { at: self.seen.overlays.last_place(op.next()), value }
        };
        ops.iter().enumerate().filter(|(_, op)| reads(op)).map(reading).collect()
    }
}
