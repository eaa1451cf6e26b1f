//! The dispatcher: goes from superblock to superblock until the limit is near or the interpreter is needed.
//!
//! [`Dispatcher::run_linked`] is the hot loop, and only follows links between side exits and superblocks.
//! Everything rarer happens around it: recording, linking, skipping idle loops and replaying memoised calls.
//! The dispatcher touches the [`RunContext`] and the tables that it borrows.

use std::ops::ControlFlow::{self, Break, Continue};

use super::code_cache::CodeCache;
use super::context::RunContext;
use super::guard::GuardValue;
use super::idle_loops::IdleDetector;
use super::memoisation::{CallMemo, MemoLookup};
use super::op::BlockExit;
use super::recording::record;
use super::superblock::{Boundary, NO_BLOCK, SideExit};
use crate::bus::Bus;

/// `Continue` with the index of the next superblock, which is [`NO_BLOCK`] if it has yet to be recorded,
/// or `Break` with the result of [`Dispatcher::dispatch`].
type NextBlock = ControlFlow<u64, u32>;

pub(super) struct Dispatcher<'t, B> {
    /// The boundary that execution has reached. It is not kept up to date within [`Self::run_linked`].
    pub here: Boundary,
    pub code: &'t mut CodeCache<B>,
    pub memo: &'t mut CallMemo,
    pub idle: &'t mut IdleDetector,
}

impl<B: Bus> Dispatcher<'_, B> {
    /// Returns the clock until which the interpreter should run, or 0 if one step may be enough.
    pub fn dispatch(&mut self, run: &mut RunContext<B>) -> u64 {
        let mut index = self.code.find(self.here.key);
        let interpret_until = loop {
            let next = self.handle_special_cases(index, run).unwrap_or_else(|| {
                let (last, exit) = self.run_linked(index, run);
                self.take_side_exit(last, exit, run)
            });
            match next {
                Break(interpret_until) => break interpret_until,
                Continue(_) if run.needs_interpreter || self.code.is_full() => break 0,
                Continue(next) => index = next,
            }
        };
        self.memo.stop_logging(run);
        interpret_until
    }

    /// Deals with a superblock that is missing, invalid or empty, may overrun the limit, closes an idle loop or is
    /// due to be recorded again. Returns `None` if it is none of these, and can simply be executed.
    fn handle_special_cases(&mut self, index: u32, run: &mut RunContext<B>) -> Option<NextBlock> {
        let Some(block) = self.code.blocks.get_mut(index as usize).filter(|block| block.is_valid()) else {
            return Some(self.record(0, run));
        };
        if block.is_empty() {
            return Some(Break(0));
        } else if run.clock + block.max_clocks > run.limit {
            let exit = block.execute_prefix(run);
            let end = exit.map(|exit| block.boundary_at(exit, run));
            if let Some((exit, end)) = exit.zip(end) {
                block.note_branches(exit, end.key, &mut self.code.branches);
                if !block.branches.is_empty() {
                    run.forbid_replay();
                }
                self.advance(end, run);
            }
            // If it was left before the time ran out, part of another superblock may fit too.
            let was_left = exit.is_some_and(|exit| exit.actual != GuardValue::NOT_RUN || exit.ops_left == 1);
            return Some(match self.code.find(self.here.key) {
                _ if run.needs_interpreter => Break(0),
                next if was_left && next != NO_BLOCK => Continue(next),
                _ => Break(run.limit),
            });
        } else if self.idle.before_block(index, block.key.phase, run) {
            return Some(Continue(index));
        }
        (block.early_exits_left == 0)
            .then_some(block.generation + 1)
            .map(|generation| self.record(generation, run))
    }

    /// Executes the superblock at `index`, and then each that is linked to the side exit taken, until more
    /// has to be done than following a link. Returns the last superblock and its exit, whose clocks are yet
    /// to be added.
    #[inline(never)]
    fn run_linked(&mut self, mut index: u32, run: &mut RunContext<B>) -> (u32, BlockExit) {
        let idle = &*self.idle;
        let link_until = idle.next_sample();
        let CodeCache { blocks, jit, .. } = &mut *self.code;
        let blocks = &mut blocks[..];
        loop {
            let exit;
            (index, exit) = match jit.run(index, blocks, run, idle, link_until) {
                Some(last) => last,
                None => (index, blocks[index as usize].execute(run)),
            };
            let Some(number) = blocks[index as usize].find_side_exit(exit) else { return (index, exit) };
            let side_exit = &blocks[index as usize].side_exits[number];
            let (clock, link, early) =
                (run.clock + u64::from(side_exit.end.clocks), side_exit.link, side_exit.early);
            let Some(next) = blocks.get(link as usize) else { return (index, exit) };
            if side_exit.countdown || side_exit.end.after_indirect_call || run.needs_interpreter {
                return (index, exit);
            }
            let is_ready = clock + next.max_clocks <= run.limit && next.early_exits_left > 0;
            let goes_on = is_ready && clock < link_until && !idle.may_close_loop(link, run);
            let tainted = match &mut run.access_log {
                Some(log) => {
                    let may_follow =
                        goes_on && !run.call_returned && blocks[index as usize].branches.is_empty();
                    (may_follow && log.follow(side_exit.end.taint)).then_some(log.tainted)
                }
                None => Some(0),
            };
            let Some(tainted) = tainted else { return (index, exit) };
            jit.link(side_exit, tainted);
            if !goes_on {
                return (index, exit);
            }
            let exits_left = &mut blocks[index as usize].early_exits_left;
            *exits_left = exits_left.saturating_sub(early.into());
            (run.clock, index) = (clock, link);
        }
    }

    /// Leaves the superblock at `index`: finds or adds the side exit, links it and adds its clocks. Then
    /// takes any shortcut that starts there.
    fn take_side_exit(&mut self, index: u32, exit: BlockExit, run: &mut RunContext<B>) -> NextBlock {
        let block = &mut self.code.blocks[index as usize];
        self.here = Boundary::start(block.key);
        let number = block.find_or_add_side_exit(exit, run);
        let SideExit { end, mut link, countdown, early, .. } = block.side_exits[number];
        block.early_exits_left = block.early_exits_left.saturating_sub((early && !countdown).into());
        if !block.branches.is_empty() {
            run.forbid_replay();
        }
        if link == NO_BLOCK {
            block.note_branches(exit, end.key, &mut self.code.branches);
            link = self.code.find(end.key);
            self.code.blocks[index as usize].side_exits[number].link = link;
        }
        self.advance(end, run);
        if countdown && !run.needs_interpreter {
            self.idle.skip_countdown(end.clocks, run);
        }
        if end.after_indirect_call && !run.needs_interpreter {
            match self.memo.look_up(end.key, run) {
                MemoLookup::Replayed(after_return) => {
                    self.advance(after_return, run);
                    self.idle.postpone(after_return.clocks);
                    return Continue(self.code.find(after_return.key));
                }
                MemoLookup::Miss => {}
                // From now on, `run_linked` goes straight through this call.
                MemoLookup::Unsuitable => {
                    self.code.blocks[index as usize].side_exits[number].end.after_indirect_call = false;
                }
            }
        }
        Continue(link)
    }

    fn record(&mut self, generation: u32, run: &mut RunContext<B>) -> NextBlock {
        let end = record(self.here.key, generation, self.code, run);
        self.advance(end, run);
        Continue(self.code.find(self.here.key))
    }

    /// Adds the clocks up to `end` and moves there.
    fn advance(&mut self, end: Boundary, run: &mut RunContext<B>) {
        run.clock += u64::from(end.clocks);
        // With no instruction executed, the key may still name another version.
        self.here.key = end.key;
        if end.clocks > 0 {
            self.here = end;
            self.memo.after_block(end, run);
        }
    }
}
