//! The fast path: [`Cpu::run`], a cached threaded-code interpreter that gives the same registers, memory,
//! device accesses and clock as [`Cpu::step`]. It may touch the processor, the [`Bus`] and its own [`Cache`], and no
//! result depends on what the cache holds.
//!
//! # The idea
//!
//! Most of the [interpreter](crate::interpreter)'s time goes into simulating the prefetch queue. But the
//! clocks that an instruction takes depend on only two things:
//!
//! - the [phase](crate::bus_unit::BusPhase) of the bus unit when it starts, and
//! - a few bits of *timing inputs*: whether each word was at an odd address, whether an access went to a
//!   slow device, which way a branch went.
//!
//! These also decide the phase in which the next instruction starts. So for a given starting phase and
//! given timing inputs, a whole sequence of instructions always takes the same clocks. The fast path
//! simulates the queue once for such a sequence, and afterwards only checks the inputs.
//!
//! # The life of a superblock
//!
//! 1. **Recording.** When the [`dispatcher`] finds nothing in the [`code_cache`] for the current CS, IP and
//!    phase, [`recording`] decodes and executes instructions one at a time, following jumps, calls and
//!    returns. After each, a [`timing_pass`] replays its timing inputs on the real bus unit to learn its
//!    clocks. The result is a [`superblock`]: an array of [`op`]s with one entry and many exits.
//! 2. **Execution.** Each op points to one of the [`handlers`], which does the instruction's work with the
//!    timing compiled out and then jumps to the next op's handler. On the way it checks the op's [`guard`]:
//!    the timing inputs and any jump target must be the recorded ones.
//! 3. **Side exits.** If a guard fails, the instruction has still been executed correctly; only its clocks
//!    are unknown. One more timing pass finds them, and the answer is kept as a side exit, linked to the
//!    superblock that starts there. A superblock that is often left early is recorded again.
//! 4. **Invalidation.** The [`write_barrier`] notices a change to recorded code, which drops the superblocks
//!    that depend on that line of memory. If the [`history`] shows that a byte keeps changing, recording
//!    [`watch`]es it with a [`prologue`] op instead, and changes to it drop nothing.
//!
//! Superblocks do not poll for interrupts. Instead the board says when its next event is due, and a
//! superblock is executed only as far as its recorded timing and its [`bounds`] end before that and before the
//! deadline. The interpreter executes the last few instructions, enters the interrupt, and takes every
//! other rare case, such as HLT and the trap flag. Superblocks end before traps and breakpoints.
//!
//! # Further shortcuts
//!
//! - [`specialised`] handlers serve the usual case of common instructions, and make no function calls.
//! - On x86-64 Linux, the [`jit`] translates superblocks that run often into machine code.
//! - In WebAssembly, where a call is slow, one loop with a switch (`switch.rs`) executes the common ops.
//! - The [`saved_queue`] lets a program write to variables that are in the prefetch queue.
//! - [`idle_loops`] are skipped by adding their clocks.
//! - [`memoisation`] replays a whole subroutine call without executing it: if the registers and the memory that it
//!   reads are as in an earlier call, that call's writes are repeated.
//!
//! Apart from the JIT's templates, no instruction is implemented here: the [`handler_core`] and the [`timing_pass`] both
//! instantiate [`crate::execute`]. What must be known of an instruction *without* executing it is in one
//! table, [`properties`].

mod access_log;
mod bounds;
mod branches;
mod cache;
mod code_cache;
mod context;
mod coverage;
mod dispatcher;
mod exclusions;
mod guard;
mod handler_core;
mod handler_table;
mod handlers;
mod history;
mod idle_loops;
#[cfg_attr(not(jit), path = "no_jit.rs")]
mod jit;
mod memoisation;
mod op;
mod prologue;
mod properties;
mod recording;
mod saved_queue;
mod segment_end;
mod specialised;
mod superblock;
#[cfg(switch_dispatch)]
mod switch;
mod taint;
mod timing_pass;
mod watch;
mod write_barrier;

pub use branches::Branch;
pub use cache::Cache;
#[cfg(test)]
pub(crate) use cache::SlowWork;

use crate::address::AddressSet;
use crate::bus::Bus;
use crate::bus_unit::END_OF_TIME;
use crate::chip::Chip;
use crate::cpu::Cpu;
use crate::interpreter::NextStep;
use crate::registers::flag;

/// Why [`Cpu::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The clock has reached the deadline.
    Deadline,
    /// The instruction at this breakpoint is next, and no interrupt is due. Running on executes it.
    Breakpoint(u32),
    /// The instruction at this [trap](Bus::is_trap) is next. Running on executes it.
    Trap(u32),
}

impl Cpu {
    /// Does what repeated [`Cpu::step`]s do while the clock is before `deadline`, only faster.
    pub fn run<B: Bus>(
        &mut self,
        bus: &mut B,
        deadline: u64,
        breakpoints: &AddressSet,
        cache: &mut Cache<B>,
    ) -> Stop {
        let tables = cache.revalidate(bus, breakpoints);
        let (deadline, mut interpret_until) = (deadline.min(END_OF_TIME), 0);
        while self.clock() < deadline {
            if self.clock() >= interpret_until && self.can_run_superblocks::<B>() {
                interpret_until = tables.run_superblocks(self, bus, deadline);
                if self.clock() >= deadline {
                    break;
                }
            }
            let address = self.address();
            let next = self.next_step(bus);
            let executes = next == NextStep::Instruction;
            let reported = self.breakpoint_reported.0 || self.trap_reported;
            if executes && !reported && tables.may_be_breakpoint(address) && breakpoints.contains(address) {
                self.breakpoint_reported.0 = true;
                tables.at_breakpoint(address);
                return Stop::Breakpoint(address);
            }
            tables.before_step(executes.then_some(address));
            let is_branch = executes && tables.branches().watches(address, bus.memory());
            if self.take_step(next, bus, deadline, tables).is_some() {
                return Stop::Trap(address);
            } else if is_branch {
                tables.branches().note(Branch::to(address, self.address()));
            }
        }
        Stop::Deadline
    }

    /// Whether nothing but INTR can keep the processor from executing one instruction after another.
    fn can_run_superblocks<B: Bus>(&self) -> bool {
        let stepping = self.single_step || self.registers.flags.control(flag::TRAP);
        // After a breakpoint at a trap, the trap has yet to be reported.
        let awaits_trap = B::is_trap(self.address()) && !self.trap_reported;
        self.bus_unit.chip != Chip::I8088 && !(stepping || self.nmi || self.halted || awaits_trap)
    }
}
