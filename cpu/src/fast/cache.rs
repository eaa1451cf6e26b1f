//! [`Cache`]: all that the fast path keeps from one run to the next. This file keeps it consistent with
//! what the host and the interpreter do to memory, and moves the processor's state into and out of the
//! [dispatcher](super::dispatcher).

use std::fmt;
use std::mem::{replace, take};
use std::ops::Range;

use super::branches::{Branch, BranchCoverage};
use super::code_cache::CodeCache;
use super::context::RunContext;
use super::coverage::Coverage;
use super::dispatcher::Dispatcher;
use super::idle_loops::IdleDetector;
use super::memoisation::CallMemo;
use super::saved_queue::SavedQueue;
use super::superblock::{BlockKey, Boundary};
use super::write_barrier::{WriteBarrier, line_of};
use crate::address::{AddressSet, MEMORY_SIZE};
use crate::bus::{Bus, Region, WaitStates};
use crate::cpu::Cpu;
use crate::observer::{BusCycle, CycleKind, Observer};
use crate::registers::{Registers, flag};

/// If the host changes more bytes of code than this, it has probably loaded another program, to which the history of
/// patches does not apply. Fewer are taken for the program's own patches, as when a snapshot is restored.
const MOST_BYTES_PATCHED: usize = 16;

/// The decoded code and recorded timing that make [`Cpu::run`] fast. It is not part of a machine's state:
/// no result depends on it, it notices by itself when memory has changed, and a clone starts empty.
pub struct Cache<B> {
    /// Allocated on first use, so that a snapshot which never runs costs nothing.
    tables: Option<Box<CacheTables<B>>>,
    skip_idle_loops: bool,
}

pub(super) struct CacheTables<B> {
    code: CodeCache<B>,
    memo: CallMemo,
    barrier: WriteBarrier,
    saved_queue: SavedQueue,
    idle: IdleDetector,
    /// The wait states that the cached timing was recorded with.
    wait_states: WaitStates,
    /// Since the last run, the host has called [`Cache::host_wrote_only`].
    writes_declared: bool,
    /// One of the writes that it declared was to recorded code.
    host_wrote_code: bool,
    /// Since the last run, the host has called [`Cache::service_was_repeatable`].
    service_repeatable: bool,
    /// What that service overwrote.
    service_writes: Vec<(u32, u8)>,
    #[cfg(test)]
    interpreter_steps: u64,
}

impl<B> Default for Cache<B> {
    fn default() -> Self {
        Self { tables: None, skip_idle_loops: true }
    }
}

impl<B> Clone for Cache<B> {
    fn clone(&self) -> Self {
        Self { tables: None, skip_idle_loops: self.skip_idle_loops }
    }
}

impl<B> fmt::Debug for Cache<B> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Cache").finish_non_exhaustive()
    }
}

impl<B: Bus> Cache<B> {
    /// Turns the skipping of idle loops off or back on. It changes only how long the host takes.
    pub fn skip_idle_loops(&mut self, on: bool) {
        self.skip_idle_loops = on;
    }

    /// From now on, this cache runs superblocks by their handlers alone, as it does on a host for which it cannot generate
    /// code. That changes only how long the host takes.
    pub fn stop_generating_code(&mut self) {
        self.tables().code.jit.turn_off();
    }

    /// The clocks that have passed in skipped iterations of idle loops.
    pub fn clocks_skipped(&self) -> u64 {
        self.tables.as_ref().map_or(0, |tables| tables.idle.clocks_skipped)
    }

    /// Declares that since the last run the host has changed no memory but at `addresses`. Without this,
    /// the next run has to compare all recorded code with memory.
    pub fn host_wrote_only(&mut self, addresses: impl IntoIterator<Item = u32>) {
        let tables = self.tables();
        tables.writes_declared = true;
        tables.host_wrote_code |= addresses.into_iter().any(|address| tables.barrier.is_code(address));
    }

    /// Declares that the service just provided at a trap would do the same again given the same registers
    /// and memory, and that it changed only registers, the clock and the bytes of RAM in `overwritten`,
    /// listed with their old values. An idle loop that calls it may then be skipped.
    pub fn service_was_repeatable(&mut self, overwritten: &[(u32, u8)]) {
        self.host_wrote_only(overwritten.iter().map(|&(address, _)| address % MEMORY_SIZE as u32));
        let tables = self.tables();
        tables.service_repeatable = true;
        tables.service_writes.extend_from_slice(overwritten);
    }

    /// Starts collecting the addresses at which [`Cpu::run`] executes instructions, from an empty set, or
    /// stops. It costs next to nothing, because an instruction in a superblock is counted only once, when
    /// it is recorded.
    pub fn note_coverage(&mut self, on: bool) {
        let tables = self.tables();
        tables.code.covered = on.then(Coverage::new);
        tables.invalidate();
    }

    /// The linear addresses of the instructions that have run since [`Cache::note_coverage`].
    pub fn covered(&self) -> &AddressSet {
        static NOTHING: AddressSet = AddressSet::new();
        self.tables
            .as_ref()
            .and_then(|tables| tables.code.covered.as_ref())
            .map_or(&NOTHING, |covered| &covered.addresses)
    }

    /// Starts the record behind [`Cache::was_written`] afresh. It only makes the next write to each byte slower.
    pub fn forget_writes(&mut self) {
        self.tables().barrier.forget_writes();
    }

    /// Whether [`Cpu::run`] has written a byte of RAM since [`Cache::forget_writes`], even with the value that it had.
    pub fn was_written(&self, address: u32) -> bool {
        self.tables.as_ref().is_some_and(|tables| tables.barrier.was_written(address))
    }

    /// Starts a new record of the ways that the conditional jumps in `ranges` go. A call that runs such a jump is
    /// not memoised. Unless the ranges change, the cache keeps what it holds.
    pub fn watch_branches(&mut self, ranges: &[Range<u32>]) {
        let tables = self.tables();
        if replace(&mut tables.code.branches, BranchCoverage::watching(ranges)).watched != ranges {
            tables.invalidate();
        }
        tables.code.unlink();
    }

    /// The branches that have joined the record since the last call, in the order of their addresses.
    pub fn take_new_branches(&mut self) -> Vec<Branch> {
        let mut branches = take(&mut self.tables().code.branches.new);
        branches.sort_unstable();
        branches
    }

    fn tables(&mut self) -> &mut CacheTables<B> {
        self.tables.get_or_insert_with(|| {
            Box::new(CacheTables {
                code: CodeCache::new(),
                memo: CallMemo::default(),
                barrier: WriteBarrier::new(),
                saved_queue: SavedQueue::new(),
                idle: IdleDetector::default(),
                wait_states: WaitStates::default(),
                writes_declared: false,
                host_wrote_code: false,
                service_repeatable: false,
                service_writes: Vec::new(),
                #[cfg(test)]
                interpreter_steps: 0,
            })
        })
    }

    /// Begins a run: drops whatever the host has made stale since the last one, by writing to memory,
    /// setting breakpoints or changing the wait states.
    pub(super) fn revalidate(&mut self, bus: &B, breakpoints: &AddressSet) -> &mut CacheTables<B> {
        let skip_idle_loops = self.skip_idle_loops;
        let tables = self.tables();
        tables.idle.enabled = skip_idle_loops;
        let writes = tables.service_writes.iter().map(|&(address, old)| (address % MEMORY_SIZE as u32, old));
        tables.barrier.after_host_writes(
            writes.filter(|&(address, _)| B::region(address) == Region::Ram),
            bus.memory(),
        );
        tables.service_writes.clear();
        let may_be_stale = !take(&mut tables.writes_declared) | take(&mut tables.host_wrote_code);
        tables.drop_patched_code(bus);
        let stale = if may_be_stale { tables.barrier.stale_code(bus.memory()) } else { Vec::new() };
        if stale.len() > MOST_BYTES_PATCHED {
            tables.code.history.forget();
        } else {
            stale.iter().for_each(|&address| {
                _ = tables.code.history.observe(address, bus.memory()[address as usize])
            });
        }
        let new_breakpoints = tables.code.exclusions.set_breakpoints(breakpoints);
        stale.into_iter().chain(new_breakpoints).for_each(|address| tables.invalidate_at(address));
        if replace(&mut tables.wait_states, bus.wait_states()) != bus.wait_states() {
            tables.invalidate();
        }
        if !take(&mut tables.service_repeatable) {
            tables.barrier.drop_undo_log();
        }
        tables
    }
}

/// The interpreter bypasses the write barrier, so the barrier is told of its bus cycles after the fact.
impl<B: Bus> Observer for CacheTables<B> {
    fn bus_cycle(&mut self, cycle: &BusCycle) {
        match cycle.kind {
            CycleKind::Fetch => {}
            CycleKind::MemoryRead if B::region(cycle.address) != Region::Device => {}
            CycleKind::MemoryWrite => {
                self.barrier.after_write(cycle.address, cycle.bytes, B::region(cycle.address) == Region::Ram);
            }
            _ => self.barrier.drop_undo_log(),
        }
    }

    fn interrupt(&mut self, _: u8, _: &Registers) {
        self.barrier.drop_undo_log();
    }
}

impl<B: Bus> CacheTables<B> {
    /// Called before each step of the interpreter, with the address of the instruction that it will
    /// execute, or `None` if it will enter an interrupt or wait for one.
    pub fn before_step(&mut self, instruction: Option<u32>) {
        #[cfg(test)]
        (self.interpreter_steps += 1);
        match instruction {
            Some(address) => self.code.covered.iter_mut().for_each(|covered| covered.note(address)),
            None => self.idle.interrupt(&mut self.barrier),
        }
    }

    /// It is quicker than a search of the breakpoints, which counts where every instruction is interpreted.
    pub fn may_be_breakpoint(&self, address: u32) -> bool {
        self.code.exclusions.contains(address)
    }

    pub fn at_breakpoint(&mut self, address: u32) {
        self.idle.breakpoint(address, &mut self.barrier);
    }

    pub fn branches(&mut self) -> &mut BranchCoverage {
        &mut self.code.branches
    }

    /// Drops every superblock and memoised call.
    fn invalidate(&mut self) {
        self.code.clear();
        self.memo.clear();
        self.barrier.unmark_all();
        self.barrier.drop_undo_log();
    }

    /// Drops the superblocks that depend on the line that `address` is in. Nothing records which code a
    /// memoised call ran, so those all go too.
    fn invalidate_at(&mut self, address: u32) {
        let line = line_of(address);
        if self.code.drop_line(line) {
            self.memo.clear();
        }
        self.barrier.unmark_line(line);
    }

    /// Drops the superblocks on that line, although its code has not changed. The memoised calls still hold, so the line stays
    /// watched for their sake.
    fn record_again(&mut self, address: u32) {
        self.code.invalidate_line(line_of(address));
        self.barrier.unmark_all_but_code(line_of(address));
    }

    fn drop_patched_code(&mut self, bus: &B) {
        for address in self.barrier.take_patches(bus.memory()) {
            self.code.history.observe(address, bus.memory()[address as usize]);
            self.invalidate_at(address);
        }
    }

    /// Executes superblocks until the next step needs the interpreter. Returns a clock before which
    /// calling this again is pointless, or 0.
    pub fn run_superblocks(&mut self, cpu: &mut Cpu, bus: &mut B, deadline: u64) -> u64 {
        let clock = cpu.clock();
        let intr = bus.interrupt_requested(clock);
        if intr && cpu.registers.flags.control(flag::INTERRUPT) {
            return 0;
        }
        let intr_stable_until = if intr { u64::MAX } else { bus.next_event() };
        self.drop_patched_code(bus);
        self.code.history.expire(bus.memory()).into_iter().for_each(|address| self.record_again(address));
        if self.code.is_full() {
            self.invalidate();
        }

        // A superblock's key has the length of the queue but not its bytes, so it applies only if they are
        // what memory holds. They are not, for a moment, after a write to a byte that was already queued.
        let mut unit = cpu.bus_unit;
        unit.settle(bus, &mut ());
        let is_reported = cpu.trap_reported || cpu.breakpoint_reported.0;
        let start = BlockKey { is_reported, ..BlockKey::new(&cpu.registers, &unit) };
        if unit != start.bus_unit(clock, bus) {
            return 0;
        }

        let Self { code, memo, barrier, saved_queue, idle, wait_states, .. } = self;
        idle.set_intr_stable_until(intr_stable_until, barrier);
        let mut run = RunContext {
            registers: cpu.registers,
            is_80286: unit.is_80286(),
            bus,
            barrier,
            saved_queue,
            clock,
            limit: deadline.min(intr_stable_until),
            repeat_limit: 0,
            wait_states: *wait_states,
            iteration_waits: 0,
            intr,
            needs_interpreter: false,
            jumped: false,
            version_changed: false,
            exit: Default::default(),
            queue_writes: Vec::new(),
            unit_with_stale_queue: None,
            access_log: None,
            call_sp: None,
            call_returned: false,
        };
        let mut dispatcher = Dispatcher { here: Boundary::start(start), code, memo, idle };
        let interpret_until = dispatcher.dispatch(&mut run);

        let end = dispatcher.here;
        if run.clock > clock {
            cpu.bus_unit = run
                .unit_with_stale_queue
                .map_or_else(|| end.key.bus_unit(run.clock, run.bus), |unit| unit.moved_to(run.clock));
            run.saved_queue.restore(end.key, &mut cpu.bus_unit);
            (cpu.registers, cpu.shadow) = (run.registers, end.shadow);
            // Skipping an idle loop passes time without executing the reported instruction.
            if !end.key.is_reported {
                cpu.clear_reports();
            }
        }
        // Recorded again, the instructions near a new variable will write to it without leaving the fast path.
        for write in run.queue_writes {
            if self.code.history.add_variable(write.address) {
                self.record_again(write.address);
            }
        }
        interpret_until
    }
}

/// Counts of what is slow, by which tests tell that code stays in superblocks.
#[cfg(test)]
#[derive(Debug)]
pub(crate) struct SlowWork {
    pub interpreter_steps: u64,
    /// Of superblocks that were missing or invalid.
    pub recordings: u64,
    /// From the dispatcher.
    #[cfg(jit)]
    pub translations_entered: u64,
}

#[cfg(test)]
impl<B: Bus> Cache<B> {
    /// The clocks that have passed in replays of memoised calls.
    pub(crate) fn clocks_replayed(&mut self) -> u64 {
        self.tables().memo.clocks_replayed
    }

    /// Forgets the memoised calls, and returns the registers that each began with, and its sets.
    #[cfg(jit)]
    pub(crate) fn take_calls(&mut self) -> Vec<(Registers, super::access_log::ListedAccesses)> {
        let calls = self.tables().memo.list();
        self.tables().memo.clear();
        calls
    }

    pub(crate) fn take_work(&mut self) -> SlowWork {
        let tables = self.tables();
        SlowWork {
            interpreter_steps: take(&mut tables.interpreter_steps),
            recordings: take(&mut tables.code.recordings),
            #[cfg(jit)]
            translations_entered: take(&mut tables.code.jit.entries),
        }
    }
}
