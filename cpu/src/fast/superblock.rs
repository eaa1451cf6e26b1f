//! A superblock: instructions in the order in which they once ran, through jumps, calls and returns, with
//! one entry and any number of side exits. Executing one touches only the [`RunContext`].
//!
//! It starts from one phase of the bus unit, and each instruction has a [guard](super::guard) that holds
//! it to the timing that it had when it was recorded. So the clocks up to any exit are known in advance,
//! and are added once, on leaving.

use std::ops::Range;

use super::branches::{Branch, BranchCoverage};
use super::context::RunContext;
use super::guard::GuardValue;
use super::idle_loops::is_countdown;
use super::op::{BlockExit, Op, run_ops};
use super::taint::TaintSummary;
use super::timing_pass::time_instruction;
use crate::address::linear;
use crate::bus::Bus;
use crate::bus_unit::{BusPhase, BusUnit, END_OF_TIME};
use crate::execute::Shadow;
use crate::register_file::{Reg, RegisterFile};

/// In place of an index into the code cache: there is no such superblock, or it has not been looked up.
pub(super) const NO_BLOCK: u32 = u32::MAX;
/// A return can lead to any number of addresses, each with a side exit of its own. The list is searched in
/// order, so it is emptied when it gets this long.
const MAX_SIDE_EXITS: usize = 256;
/// A search gets through this many sooner than it could reorder them.
const NEAR_SIDE_EXITS: usize = if cfg!(test) { 1 } else { 8 };

/// The bound of a superblock that is empty or invalid. It fits before no limit, so the dispatcher's inner loop
/// needs no separate test for those.
pub(super) const NEVER_FITS: u64 = 2 * END_OF_TIME;

/// Where a superblock starts. The same code has a separate superblock for each phase that it is entered in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct BlockKey {
    pub cs: u16,
    pub ip: u16,
    pub phase: BusPhase,
    /// How many of the first bytes in the queue are in the [saved queue](super::saved_queue), and may differ
    /// from memory.
    pub saved: u8,
    /// The first instruction's [version](GuardValue::version), if another superblock has just found it to
    /// differ from its own. Otherwise [`GuardValue::NOT_RUN`].
    pub version: GuardValue,
    /// The first instruction is at a trap or a breakpoint of which the host has just been told. Executing an
    /// instruction never leads to such a key.
    pub is_reported: bool,
}

impl BlockKey {
    #[inline]
    pub fn new(registers: &RegisterFile, unit: &BusUnit) -> Self {
        Self { cs: registers.word(Reg::Cs), ip: registers.ip, phase: unit.phase(), ..Self::default() }
    }

    /// The bus unit that this key stands for at `clock`, with its queue filled from memory.
    #[inline]
    pub fn bus_unit(self, clock: u64, bus: &impl Bus) -> BusUnit {
        BusUnit::in_phase(self.phase, clock, self.cs, self.ip, bus)
    }
}

/// What is known in advance about a point between two instructions of a superblock.
#[derive(Clone, Copy, Default)]
pub(super) struct Boundary {
    /// The next instruction's address, and the phase of the bus unit.
    pub key: BlockKey,
    pub shadow: Shadow,
    /// Whether any instruction so far has accessed device memory.
    pub used_device: bool,
    /// What the instructions so far have done with bytes read from a device.
    pub taint: TaintSummary,
    /// The last instruction was an indirect call, so the subroutine may be [memoised](super::memoisation).
    pub after_indirect_call: bool,
    /// The next instruction's prologue has saved the queue.
    pub saves_queue: bool,
    /// The clocks since the superblock's entry, except those that handlers add to [`RunContext::clock`].
    pub clocks: u32,
}

impl Boundary {
    /// The boundary before a superblock's first instruction.
    pub fn start(key: BlockKey) -> Self {
        Self { key, ..Self::default() }
    }
}

/// One way in which execution has left a superblock. Reaching its end counts as one too.
#[derive(Clone, Copy)]
pub(super) struct SideExit {
    pub end: Boundary,
    /// The index of the superblock that starts at `end`, or [`NO_BLOCK`].
    pub link: u32,
    /// The path to this exit is one iteration of a [countdown](is_countdown).
    pub countdown: bool,
    /// Recording again might give a longer superblock: this exit is before the end, or the superblock is
    /// a first recording, which is kept short.
    pub early: bool,
}

pub(super) struct Superblock<B> {
    /// An upper bound on one execution in which the guards hold, without the iterations of repeated string instructions.
    pub max_clocks: u64,
    /// How many more times it may be left by an [early](SideExit::early) exit before it is recorded again.
    pub early_exits_left: u32,
    /// How many times it has been recorded before.
    pub generation: u32,
    /// The instructions, followed by [`Op::end`].
    pub ops: Box<[Op<B>]>,
    pub side_exits: Vec<SideExit>,
    /// The exit that each of those is for. It is a list of its own so that a search reads little memory.
    pub known_exits: Vec<BlockExit>,
    pub key: BlockKey,
    /// For each op, the boundary before it and an upper bound on the clocks up to there.
    pub boundaries: Box<[(Boundary, u32)]>,
    /// The [watched](super::branches) jumps as they were recorded, each with the index of its op.
    pub branches: Box<[(usize, Branch)]>,
}

impl<B> Superblock<B> {
    /// Has the superblock recorded afresh when it is next reached. Links to it stay as they are.
    pub fn invalidate(&mut self) {
        (self.max_clocks, self.boundaries) = (NEVER_FITS, Box::default());
    }

    /// Notes the watched jumps of an execution that has left by `exit`, for `end`.
    pub fn note_branches(&self, exit: BlockExit, end: BlockKey, coverage: &mut BranchCoverage) {
        let position = self.ops.len() - exit.ops_left;
        for &(index, recorded) in &self.branches {
            if index < position {
                coverage.note(recorded);
            } else if index == position && exit.op_ran() {
                coverage.note(Branch::to(recorded.address, linear(end.cs, end.ip)));
            }
        }
    }

    pub fn is_valid(&self) -> bool {
        !self.boundaries.is_empty()
    }
}

impl<B: Bus> Superblock<B> {
    /// Executes ops until a guard fails or they end. [`Self::max_clocks`] must fit before the run's limit.
    #[inline(always)]
    pub fn execute(&mut self, run: &mut RunContext<B>) -> BlockExit {
        run.repeat_limit = run.limit - self.max_clocks;
        // The switch's arms keep no access log, so while a call is being memoised the handlers are used.
        #[cfg(switch_dispatch)]
        if run.access_log.is_none() {
            return super::switch::run_ops(run, &mut self.ops);
        }
        run_ops(run, &mut self.ops)
    }

    /// Executes only the ops that are sure to end by the run's limit if their guards hold.
    pub fn execute_prefix(&mut self, run: &mut RunContext<B>) -> Option<BlockExit> {
        let (mut next, mut exit) = (0, None);
        loop {
            // The bounds allow for clocks that the ops so far might have added. What they did add is in the run's clock.
            let (Boundary { clocks, .. }, bound) = self.boundaries[next];
            let allowance = u64::from(bound - clocks);
            let spare = |&(_, bound): &(Boundary, u32)| {
                (run.limit + allowance).checked_sub(run.clock + u64::from(bound))
            };
            let fitting = self.boundaries.partition_point(|boundary| spare(boundary).is_some());
            let Some(last) = fitting.checked_sub(1).filter(|&last| last > next || exit.is_none()) else {
                return exit;
            };
            run.repeat_limit = run.clock + spare(&self.boundaries[last])?;
            let stop = self.execute_range(next..last, run);
            if stop != (BlockExit { actual: GuardValue::NOT_RUN, ops_left: self.ops.len() - last })
                || run.needs_interpreter
            {
                return Some(stop);
            }
            (next, exit) = (last, Some(stop));
        }
    }

    /// Executes some of the ops. If none of them exits, it stops before the next.
    #[inline(always)]
    pub fn execute_range(&mut self, ops: Range<usize>, run: &mut RunContext<B>) -> BlockExit {
        let exit = run_ops(run, &mut self.ops[ops.start..=ops.end]);
        BlockExit { ops_left: exit.ops_left + (self.ops.len() - 1 - ops.end), ..exit }
    }

    /// An empty superblock records that the instruction at its key needs the interpreter. An invalid one counts too.
    pub fn is_empty(&self) -> bool {
        self.max_clocks == NEVER_FITS
    }

    /// The index of the side exit for `exit`, if it has been taken before. One that is far down the list is moved halfway
    /// up, so that those in frequent use gather at its head.
    #[inline(always)]
    pub fn find_side_exit(&mut self, exit: BlockExit) -> Option<usize> {
        let found = self.known_exits.iter().position(|known| *known == exit)?;
        if found < NEAR_SIDE_EXITS {
            return Some(found);
        }
        self.known_exits.swap(found, found / 2);
        self.side_exits.swap(found, found / 2);
        Some(found / 2)
    }

    /// The index of the side exit for the execution that has just ended, which is added if it is new.
    pub fn find_or_add_side_exit(&mut self, exit: BlockExit, run: &mut RunContext<B>) -> usize {
        let position = self.ops.len() - exit.ops_left;
        let known = self.known_exits.iter().position(|known| *known == exit);
        // After a write near the queue, only a new timing pass can tell which bytes the queue holds.
        known.filter(|_| run.queue_writes.is_empty()).unwrap_or_else(|| {
            let end = self.boundary_at(exit, run);
            let countdown = is_countdown(self.key, &self.ops[..position + usize::from(exit.op_ran())], end);
            let early = self.generation == 0 || exit.ops_left > 1 && !end.after_indirect_call;
            if self.side_exits.len() == MAX_SIDE_EXITS {
                self.side_exits.clear();
                self.known_exits.clear();
            }
            self.known_exits.push(exit);
            self.side_exits.push(SideExit { end, link: NO_BLOCK, countdown, early });
            self.side_exits.len() - 1
        })
    }

    /// The boundary reached by the execution that has just ended. If its last op ran, that takes a timing
    /// pass.
    pub fn boundary_at(&self, exit: BlockExit, run: &mut RunContext<B>) -> Boundary {
        let position = self.ops.len() - exit.ops_left;
        let (mut end, _) = self.boundaries[position];
        if exit.op_ran() {
            (end, _) = time_instruction(end, &self.ops[position].instruction, exit.actual.inputs(), run);
        } else if exit.actual.is_version() {
            end.key.version = exit.actual;
        }
        end
    }
}
