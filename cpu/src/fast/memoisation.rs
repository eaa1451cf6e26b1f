//! Call memoisation: replays a whole call of a subroutine from the [read and write sets](super::access_log)
//! of an earlier one. A replay changes the registers, memory and devices exactly as the call would.
//!
//! A subroutine that is entered with the same registers and bus phase, and finds the same values in the
//! memory that it reads, does the same again in the same clocks. The exception is one that
//! [uses](super::taint) what it reads from a device. Drawing a sprite qualifies: it reads video memory only
//! to load the adapter's latches.
//!
//! Logging a call's accesses is slow. So only indirect calls are tried, since that is how a program reaches a
//! graphics driver, and each subroutine has a budget that logging spends and replays refill.

use rustc_hash::FxHashMap;

use super::access_log::{AccessLog, AccessSets, DeviceLists};
use super::context::RunContext;
use super::superblock::{BlockKey, Boundary};
use crate::bus::Bus;
use crate::register_file::RegisterFile;
use crate::registers::Registers;

/// All calls are forgotten when their sets take this much memory.
const MAX_BYTES: usize = 48 << 20;
/// The most calls kept for one subroutine and one set of registers. They differ in what they read from
/// memory.
const MAX_VARIANTS: usize = 32;
/// A shorter call is not kept, since executing it is as quick as looking it up.
const MIN_CLOCKS: u64 = if cfg!(test) { 30 } else { 2000 };
/// What logging one call takes from a subroutine's budget. A call that is executed without logging adds 1. Handlers
/// log more slowly than machine code does.
const LOGGING_COST: u32 = if cfg!(jit) { 3 } else { 8 };
/// What a replay adds to the budget.
const REPLAY_REWARD: u32 = 16;
const FIRST_BUDGET: u32 = 512;
const MAX_BUDGET: u32 = 8192;
/// A lookup takes time too, so a subroutine is given up after so many misses: few until one of its calls has been kept, and
/// then many. Each replay allows some more.
const FIRST_MISSES: u32 = 8;
const MOST_MISSES: u32 = if cfg!(test) { 64 } else { 4096 };
const MISSES_PER_REPLAY: u32 = 16;

struct MemoisedCall {
    sets: AccessSets,
    /// The registers after the return.
    registers: RegisterFile,
    /// The boundary after the return, with the clocks of the whole call.
    end: Boundary,
}

struct Subroutine {
    /// By the registers on entry, oldest first.
    calls: FxHashMap<Registers, Vec<MemoisedCall>>,
    budget: u32,
    misses_left: u32,
    has_kept_call: bool,
}

/// A call whose accesses are being logged.
struct LoggedCall {
    /// The subroutine, the registers and the clock on entry.
    key: BlockKey,
    registers: Registers,
    clock: u64,
}

pub(super) enum MemoLookup {
    /// The call has been replayed, and returned to this boundary, whose clocks are yet to be added.
    Replayed(Boundary),
    /// The subroutine has to be executed.
    Miss,
    /// It has to be executed, and is not worth looking up again.
    Unsuitable,
}

#[derive(Default)]
pub(super) struct CallMemo {
    subroutines: FxHashMap<BlockKey, Subroutine>,
    logged_call: Option<LoggedCall>,
    /// Kept for reuse, since it is large. While a call is being logged, the [`RunContext`] has it.
    spare_log: Option<Box<AccessLog>>,
    device_lists: DeviceLists,
    /// The size of all the calls' sets.
    bytes: usize,
    #[cfg(test)]
    pub clocks_replayed: u64,
}

impl CallMemo {
    /// On entry to the subroutine at `key`: replays a matching call, or else starts logging this one if the
    /// budget allows.
    pub fn look_up<B: Bus>(&mut self, key: BlockKey, run: &mut RunContext<B>) -> MemoLookup {
        // Only one call is logged at a time. Of nested calls, the innermost is the likeliest to recur.
        self.stop_logging(run);
        let new = || Subroutine {
            calls: FxHashMap::default(),
            budget: FIRST_BUDGET,
            misses_left: FIRST_MISSES,
            has_kept_call: false,
        };
        let (subroutine, registers): (_, Registers) =
            (self.subroutines.entry(key).or_insert_with(new), run.registers.into());
        if subroutine.misses_left == 0 {
            return MemoLookup::Unsuitable;
        }
        let mut known = subroutine.calls.get(&registers).into_iter().flatten().rev();
        if let Some(MemoisedCall { sets, registers, end }) = known.find(|call| call.sets.can_replay(run)) {
            // With INTR high, a subroutine that enables interrupts would be interrupted.
            if run.intr || run.clock + u64::from(end.clocks) > run.limit {
                return MemoLookup::Miss;
            }
            sets.replay(&mut self.device_lists, run);
            run.registers = *registers;
            subroutine.budget = MAX_BUDGET.min(subroutine.budget + REPLAY_REWARD);
            subroutine.misses_left = MOST_MISSES.min(subroutine.misses_left + MISSES_PER_REPLAY);
            #[cfg(test)]
            (self.clocks_replayed += u64::from(end.clocks));
            return MemoLookup::Replayed(*end);
        }
        subroutine.misses_left -= 1;
        if let Some(left) = subroutine.budget.checked_sub(LOGGING_COST) {
            subroutine.budget = left;
            self.logged_call = Some(LoggedCall { key, registers, clock: run.clock });
            run.access_log = Some(self.spare_log.take().unwrap_or_else(AccessLog::new));
            run.call_sp = Some(registers.sp);
        } else {
            subroutine.budget += 1;
        }
        MemoLookup::Miss
    }

    /// Called on leaving each superblock while a call is being logged, once its clocks have been added. Keeps
    /// the call if it has returned, and stops logging if it has returned or cannot be memoised.
    pub fn after_block<B: Bus>(&mut self, end: Boundary, run: &mut RunContext<B>) {
        let (Some(call), Some(log)) = (&mut self.logged_call, &mut run.access_log) else { return };
        let may_be_kept = !run.needs_interpreter && log.follow(end.taint);
        if may_be_kept && !run.call_returned {
            return;
        }
        // It must pass no byte from a device back to its caller.
        let clocks = u32::try_from(run.clock - call.clock).ok().filter(|_| may_be_kept && log.tainted == 0);
        if let Some(clocks) = clocks.filter(|&clocks| u64::from(clocks) > MIN_CLOCKS) {
            let sets = log.summarise::<B>(run.bus.memory(), &mut self.device_lists);
            let (key, registers, end) = (call.key, call.registers, Boundary { clocks, ..end });
            self.keep(key, registers, MemoisedCall { sets, registers: run.registers, end });
        }
        self.stop_logging(run);
    }

    fn keep(&mut self, key: BlockKey, on_entry: Registers, call: MemoisedCall) {
        self.bytes += call.sets.size();
        if let Some(subroutine) = self.subroutines.get_mut(&key) {
            if !std::mem::replace(&mut subroutine.has_kept_call, true) {
                subroutine.misses_left = MOST_MISSES;
            }
            let variants = subroutine.calls.entry(on_entry).or_default();
            if variants.len() == MAX_VARIANTS {
                self.bytes -= variants.remove(0).sets.size();
            }
            variants.push(call);
        }
        if self.bytes + self.device_lists.bytes > MAX_BYTES {
            self.subroutines.values_mut().for_each(|subroutine| subroutine.calls.clear());
            (self.bytes, self.device_lists) = Default::default();
        }
    }

    /// Stops logging the current call, if there is one.
    pub fn stop_logging<B: Bus>(&mut self, run: &mut RunContext<B>) {
        if self.logged_call.take().is_some() {
            self.spare_log = run.access_log.take();
            (run.call_sp, run.call_returned) = (None, false);
            self.spare_log.iter_mut().for_each(|log| log.clear());
        }
    }

    #[cfg(all(test, jit))]
    pub fn list(&self) -> Vec<(Registers, super::access_log::ListedAccesses)> {
        let variants = self.subroutines.values().flat_map(|subroutine| &subroutine.calls);
        let calls = variants.flat_map(|(on_entry, calls)| calls.iter().map(|call| (*on_entry, call)));
        calls.map(|(on_entry, call)| (on_entry, call.sets.list(&self.device_lists))).collect()
    }

    pub fn clear(&mut self) {
        self.subroutines.clear();
        (self.bytes, self.device_lists) = Default::default();
    }
}
