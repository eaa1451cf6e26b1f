//! The fast way to execute: decoded blocks, whose timing is remembered rather than worked out.
//!
//! A [`block`] runs on an [`untimed`] core, which does the work and notes in a
//! [`signature`] whatever the timing depends on: odd addresses, devices, branches. The same
//! block, from the same bus phase, with the same signature, always takes the same clocks. So the first
//! time it is [rehearsed](rehearsal) against the real bus unit, and after that [looked up](timing).
//!
//! A block runs only if it must end before the next interrupt or deadline. Near one, and for whatever
//! else is awkward, the [plain path](crate::exact) takes over. Loops that only wait are
//! [skipped](waiting).

mod block;
mod bounds;
mod handlers;
mod rehearsal;
mod signature;
mod timing;
mod untimed;
mod waiting;
mod watch;

use std::fmt;

use crate::bus_unit::{BusUnit, Phase};
use crate::cpu::Cpu;
use crate::register_file::Reg;
use crate::{
    AddressSet, Bus, BusCycle, CycleKind, MEMORY_SIZE, Observer, Region, Registers, WaitStates, flag,
};
use block::{Block, Blocks};
use handlers::Exit;
use rehearsal::{Rehearsal, Take};
use timing::{Key, Timing, Timings};
use untimed::Run;
use waiting::Probe;
use watch::Watch;

/// What [`Cpu::run`] remembers in order to be fast. It is not state: no result depends on it, it
/// needs no telling when memory changes, and a clone starts empty.
pub struct Cache<B> {
    /// Made on first use, so that a snapshot which never runs costs nothing.
    tables: Option<Box<Tables<B>>>,
    skip_waits: bool,
}

struct Tables<B> {
    blocks: Blocks<B>,
    timings: Timings,
    watch: Watch,
    probe: Probe,
    wait_states: WaitStates,
    /// Where instructions have run, if anybody wants to know.
    covered: Option<AddressSet>,
    /// The host has changed nothing but registers since the last run.
    vouched_for: bool,
}

impl<B> Default for Cache<B> {
    fn default() -> Self {
        Self { tables: None, skip_waits: true }
    }
}

impl<B> Clone for Cache<B> {
    fn clone(&self) -> Self {
        Self { tables: None, skip_waits: self.skip_waits }
    }
}

impl<B> fmt::Debug for Cache<B> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Cache").finish_non_exhaustive()
    }
}

impl<B: Bus> Cache<B> {
    /// Turns the skipping of wait loops off or back on. It changes only how long the host takes.
    pub fn skip_waits(&mut self, on: bool) {
        self.skip_waits = on;
    }

    /// The clocks that have passed in skipped turns of wait loops.
    pub fn clocks_skipped(&self) -> u64 {
        self.tables.as_ref().map_or(0, |tables| tables.probe.clocks_skipped)
    }

    /// Declares that the service just provided would do the same again given the same registers and
    /// memory, and that it changed only registers, the clock and the bytes of RAM in `overwritten`,
    /// listed with their old values. A loop that calls it may then be skipped.
    pub fn service_was_repeatable(&mut self, overwritten: &[(u32, u8)]) {
        let tables = self.tables();
        tables.vouched_for = true;
        for &(address, old) in overwritten.iter().filter(|&&(address, _)| B::region(address) == Region::Ram) {
            tables.watch.before_write(address % MEMORY_SIZE as u32, old, true);
        }
    }

    /// Starts noting afresh where [`Cpu::run`] executes instructions, or stops. It costs next to nothing,
    /// because a pass through a block is looked at only when its timing is first worked out.
    pub fn note_coverage(&mut self, on: bool) {
        let tables = self.tables();
        tables.covered = on.then(AddressSet::new);
        tables.timings = Timings::new();
        tables.watch.stop_logging();
    }

    /// The linear addresses of the instructions that have run while coverage was noted.
    pub fn covered(&self) -> &AddressSet {
        static NOTHING: AddressSet = AddressSet::new();
        self.tables.as_ref().and_then(|tables| tables.covered.as_ref()).unwrap_or(&NOTHING)
    }

    fn tables(&mut self) -> &mut Tables<B> {
        self.tables.get_or_insert_with(|| {
            Box::new(Tables {
                blocks: Blocks::new(),
                timings: Timings::new(),
                watch: Watch::new(),
                probe: Probe::new(),
                wait_states: WaitStates::default(),
                covered: None,
                vouched_for: false,
            })
        })
    }

    /// Allows for whatever the host has done since the last run.
    pub(crate) fn begin(&mut self, bus: &B, breakpoints: &AddressSet) {
        let tables = self.tables();
        if tables.wait_states != bus.wait_states() {
            tables.wait_states = bus.wait_states();
            tables.forget();
        }
        tables.blocks.stop_before(breakpoints);
        if !std::mem::take(&mut tables.vouched_for) {
            tables.watch.distrust_code();
            tables.watch.stop_logging();
        }
    }

    /// The observer for a step on the plain path, given the address of the instruction it executes.
    pub(crate) fn plain_step(&mut self, instruction: Option<u32>) -> impl Observer {
        let tables = self.tables();
        match instruction {
            Some(address) => cover(&mut tables.covered, address),
            None => tables.probe.start_over(&mut tables.watch),
        }
        tables
    }

    /// Runs blocks until the next step needs the plain path. Returns a clock before which there is no
    /// point in trying again.
    pub(crate) fn run_blocks(&mut self, cpu: &mut Cpu, bus: &mut B, deadline: u64) -> u64 {
        let skip_waits = self.skip_waits;
        self.tables().run_blocks(cpu, bus, deadline, skip_waits)
    }
}

fn cover(covered: &mut Option<AddressSet>, address: u32) {
    if let Some(covered) = covered {
        covered.insert(address);
    }
}

/// The plain path does not look at the [`Watch`], so its bus cycles are shown to it afterwards.
impl<B: Bus> Observer for &mut Tables<B> {
    fn bus_cycle(&mut self, cycle: &BusCycle) {
        match cycle.kind {
            CycleKind::Fetch => return,
            CycleKind::MemoryRead if B::region(cycle.address) != Region::Device => return,
            CycleKind::MemoryWrite => self.watch.written_unseen(cycle.address, cycle.bytes),
            _ => {}
        }
        self.watch.stop_logging();
    }

    fn interrupt(&mut self, _: u8, _: &Registers) {
        self.watch.stop_logging();
    }
}

impl<B: Bus> Tables<B> {
    fn forget(&mut self) {
        self.blocks.forget();
        self.timings = Timings::new();
        self.watch = Watch::new();
    }

    fn run_blocks(&mut self, cpu: &mut Cpu, bus: &mut B, deadline: u64, skip_waits: bool) -> u64 {
        let clock = cpu.clock();
        let requested = bus.interrupt_requested(clock);
        if requested && cpu.registers.flags.control(flag::INTERRUPT) {
            return 0;
        }
        let quiet_until = if requested { u64::MAX } else { bus.next_event() };
        let limit = deadline.min(quiet_until);
        if self.blocks.is_worn_out() {
            self.forget();
        }

        // Blocks know only the phase of the bus unit, so its queue must hold what memory does.
        let mut unit = cpu.bus_unit;
        unit.settle(bus, &mut ());
        let mut phase = unit.phase();
        if unit != BusUnit::in_phase(phase, clock, cpu.registers[Reg::Cs], cpu.registers.ip, bus) {
            return 0;
        }

        let Self { blocks, timings, watch, probe, covered, wait_states, .. } = self;
        probe.expect_quiet_until(quiet_until, watch);
        let mut run = Run::new(cpu.registers, bus, watch, clock, limit, requested, *wait_states);
        let mut shadow = cpu.shadow;
        let mut stale_queue = None;
        let mut look_up_at = if skip_waits { limit.min(probe.next_anchor) } else { limit };
        let plain_until = loop {
            let block = blocks.at(&mut run);
            if run.clock + block.most_clocks > look_up_at {
                if block.is_empty() {
                    break 0;
                } else if run.clock + block.most_clocks > limit {
                    break limit;
                }
                probe.drop_anchor(block.serial, phase, &mut run);
                look_up_at = limit.min(probe.next_anchor);
            } else if block.serial == probe.block && probe.skip_turns(phase, &mut run) {
                continue;
            }

            let exit = block.run(&mut run);
            let key = Key::new(block.serial, phase, exit);
            if let Some(timing) = timings.recent(key).filter(|timing| !(timing.countdown | run.attention)) {
                run.clock += u64::from(timing.clocks);
                (phase, shadow) = (timing.phase, timing.shadow);
                continue;
            }

            let timing = if run.overwritten.is_empty() {
                timings.get_or_insert(key, || rehearse(block, phase, exit, &mut run, covered).0)
            } else {
                let (timing, unit) = rehearse(block, phase, exit, &mut run, covered);
                stale_queue = Some(unit);
                timing
            };
            run.clock += u64::from(timing.clocks);
            (phase, shadow) = (timing.phase, timing.shadow);
            if run.attention {
                break 0;
            } else if timing.countdown && skip_waits {
                probe.skip_countdown(timing.clocks, &mut run);
            }
        };

        if run.clock > clock {
            let Run { registers, clock, bus, .. } = run;
            let clean_queue = || BusUnit::in_phase(phase, clock, registers[Reg::Cs], registers.ip, bus);
            cpu.bus_unit = stale_queue.map_or_else(clean_queue, |unit| unit.moved_to(clock));
            (cpu.registers, cpu.shadow) = (registers, shadow);
        }
        plain_until
    }
}

/// Works out the timing of the pass through `block` that has just ended, and the bus unit after it.
#[cold]
fn rehearse<B: Bus>(
    block: &Block<B>,
    phase: Phase,
    exit: Exit,
    run: &mut Run<B>,
    covered: &mut Option<AddressSet>,
) -> (Timing, BusUnit) {
    let instructions = block.instructions(exit);
    let mut rehearsal = Rehearsal::new(block.start(), phase, exit.signature, run);
    for (address, instruction) in instructions {
        cover(covered, address);
        rehearsal.execute(instruction);
    }
    let Take { unit, shadow, used_device } = rehearsal.finish();
    debug_assert!(unit.clock <= block.most_clocks);
    let came_round = block.start() == (run.registers[Reg::Cs], run.registers.ip) && unit.phase() == phase;
    let countdown = came_round && !used_device && block.counts_down(exit);
    (Timing { clocks: unit.clock as u32, phase: unit.phase(), shadow, countdown }, unit)
}

/// An array made on the heap, as some are too large to pass through the stack.
fn boxed_array<T: Clone, const N: usize>(fill: T) -> Box<[T; N]> {
    vec![fill; N].try_into().unwrap_or_else(|_| unreachable!("the vector has N elements"))
}
