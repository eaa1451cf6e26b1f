//! The fast way to execute: routes through the code, whose timing is remembered rather than worked out.
//!
//! Instructions run on an [`untimed`] core, which does the work and notes in a [`signature`] whatever
//! the timing depends on: odd addresses, devices, branches. The same instruction, from the same bus
//! phase, with the same signature, always takes the same clocks. So the first pass is a [`survey`], which
//! [rehearses](rehearsal) each instruction on the real bus unit and keeps them as a [`route`]. Later
//! passes only check the signatures. Where one differs, a junction in the [`atlas`] leads to another route.
//!
//! A route is followed only if it must end before the next interrupt or deadline. Near one, and for
//! whatever else is awkward, the [plain path](crate::exact) takes over. Loops that only wait are
//! [skipped](waiting), and calls that are bound to do what they did before are run as [`errands`].

mod atlas;
mod bounds;
mod choice;
mod errands;
mod handlers;
mod lane;
mod narrow;
mod notes;
mod op;
mod rehearsal;
mod route;
mod signature;
mod survey;
mod taint;
mod travel;
mod untimed;
mod waiting;
mod watch;

use std::fmt;
use std::mem::{replace, take};

use crate::bus_unit::BusUnit;
use crate::cpu::Cpu;
use crate::register_file::Reg;
use crate::{
    AddressSet, Bus, BusCycle, CycleKind, MEMORY_SIZE, Observer, Region, Registers, WaitStates, flag,
};
use atlas::Atlas;
use errands::Errands;
use route::Place;
use travel::Traveller;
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
    atlas: Atlas<B>,
    errands: Errands,
    watch: Watch,
    probe: Probe,
    wait_states: WaitStates,
    /// Where instructions have run, if anybody wants to know.
    covered: Option<AddressSet>,
    /// What the host has declared since the last run.
    writes_declared: bool,
    service_repeatable: bool,
    /// One of those writes was to code.
    suspect: bool,
    #[cfg(test)]
    plain_steps: u64,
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

    /// The clocks that have passed in calls that were done from memory.
    #[cfg(test)]
    pub(crate) fn clocks_recalled(&self) -> u64 {
        self.tables.as_ref().map_or(0, |tables| tables.errands.clocks_recalled)
    }

    #[cfg(test)]
    pub(crate) fn take_plain_steps(&mut self) -> u64 {
        take(&mut self.tables().plain_steps)
    }

    /// Declares that since the last run the host has changed no memory but at `addresses`. That saves
    /// the next run from comparing all the code that it knows with memory.
    pub fn host_wrote_only(&mut self, addresses: impl IntoIterator<Item = u32>) {
        let tables = self.tables();
        tables.writes_declared = true;
        tables.suspect |= addresses.into_iter().any(|address| tables.watch.is_code(address));
    }

    /// Declares that the service just provided would do the same again given the same registers and
    /// memory, and that it changed only registers, the clock and the bytes of RAM in `overwritten`,
    /// listed with their old values. A loop that calls it may then be skipped.
    pub fn service_was_repeatable(&mut self, overwritten: &[(u32, u8)]) {
        self.host_wrote_only(overwritten.iter().map(|&(address, _)| address % MEMORY_SIZE as u32));
        let tables = self.tables();
        tables.service_repeatable = true;
        for &(address, old) in overwritten.iter().filter(|&&(address, _)| B::region(address) == Region::Ram) {
            tables.watch.before_write(address % MEMORY_SIZE as u32, old, true);
        }
    }

    /// Starts noting afresh where [`Cpu::run`] executes instructions, or stops. It costs next to nothing,
    /// because an instruction is looked at only when it is first put on a route.
    pub fn note_coverage(&mut self, on: bool) {
        let tables = self.tables();
        tables.covered = on.then(AddressSet::new);
        tables.forget();
    }

    /// The linear addresses of the instructions that have run while coverage was noted.
    pub fn covered(&self) -> &AddressSet {
        static NOTHING: AddressSet = AddressSet::new();
        self.tables.as_ref().and_then(|tables| tables.covered.as_ref()).unwrap_or(&NOTHING)
    }

    fn tables(&mut self) -> &mut Tables<B> {
        self.tables.get_or_insert_with(|| {
            Box::new(Tables {
                atlas: Atlas::new(),
                errands: Errands::default(),
                watch: Watch::new(),
                probe: Probe::new(),
                wait_states: WaitStates::default(),
                covered: None,
                writes_declared: false,
                service_repeatable: false,
                suspect: false,
                #[cfg(test)]
                plain_steps: 0,
            })
        })
    }

    /// Allows for whatever the host has done since the last run.
    pub(crate) fn begin(&mut self, bus: &B, breakpoints: &AddressSet) {
        let tables = self.tables();
        let suspect = !take(&mut tables.writes_declared) | take(&mut tables.suspect);
        tables.allow_for_patches(bus);
        if suspect && tables.watch.is_any_outdated(bus.memory()) {
            // It may be another program altogether.
            tables.start_over();
        }
        let new_stops = tables.atlas.stop_before(breakpoints);
        let waits_differ = replace(&mut tables.wait_states, bus.wait_states()) != bus.wait_states();
        if waits_differ || new_stops.into_iter().any(|address| tables.watch.is_code(address)) {
            tables.forget();
        }
        if !take(&mut tables.service_repeatable) {
            tables.watch.stop_logging();
        }
    }

    /// The observer for a step on the plain path, given the address of the instruction it executes.
    pub(crate) fn plain_step(&mut self, instruction: Option<u32>) -> impl Observer {
        let tables = self.tables();
        #[cfg(test)]
        (tables.plain_steps += 1);
        match instruction {
            Some(address) => cover(&mut tables.covered, address),
            None => tables.probe.start_over(&mut tables.watch),
        }
        tables
    }

    /// Follows routes until the next step needs the plain path. Returns a clock before which there is no
    /// point in trying again.
    pub(crate) fn follow_routes(&mut self, cpu: &mut Cpu, bus: &mut B, deadline: u64) -> u64 {
        let skip_waits = self.skip_waits;
        self.tables().follow_routes(cpu, bus, deadline, skip_waits)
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
            CycleKind::Fetch => {}
            CycleKind::MemoryRead if B::region(cycle.address) != Region::Device => {}
            CycleKind::MemoryWrite => self.watch.written_unseen(cycle.address, cycle.bytes),
            _ => self.watch.stop_logging(),
        }
    }

    fn interrupt(&mut self, _: u8, _: &Registers) {
        self.watch.stop_logging();
    }
}

impl<B: Bus> Tables<B> {
    fn forget(&mut self) {
        self.atlas.forget_routes();
        self.errands.forget();
        self.watch.forget_code();
        self.watch.stop_logging();
    }

    fn start_over(&mut self) {
        self.atlas.forget_patches();
        self.forget();
    }

    /// Routes share instructions freely, so a change to any drops them all. An instruction that keeps
    /// changing is then read again each time, or left to the plain path.
    fn allow_for_patches(&mut self, bus: &B) {
        let patches = self.watch.take_patches(bus.memory());
        if !patches.is_empty() {
            patches.into_iter().for_each(|address| self.atlas.note_patch(address));
            self.forget();
        }
    }

    fn follow_routes(&mut self, cpu: &mut Cpu, bus: &mut B, deadline: u64, skip_waits: bool) -> u64 {
        let clock = cpu.clock();
        let requested = bus.interrupt_requested(clock);
        if requested && cpu.registers.flags.control(flag::INTERRUPT) {
            return 0;
        }
        let quiet_until = if requested { u64::MAX } else { bus.next_event() };
        self.allow_for_patches(bus);
        if self.atlas.may_have_settled() {
            self.start_over();
        } else if self.atlas.is_full() {
            self.forget();
        }

        // Routes know only the phase of the bus unit, so its queue must hold what memory does.
        let unit_at = |Place { cs, ip, phase }, clock, bus: &B| BusUnit::in_phase(phase, clock, cs, ip, bus);
        let mut unit = cpu.bus_unit;
        unit.settle(bus, &mut ());
        let start = Place { cs: cpu.registers.word(Reg::Cs), ip: cpu.registers.ip, phase: unit.phase() };
        if unit != unit_at(start, clock, bus) {
            return 0;
        }

        let Self { atlas, errands, watch, probe, covered, wait_states, .. } = self;
        probe.expect_quiet_until(quiet_until, watch);
        let limit = deadline.min(quiet_until);
        let mut run = Run::new(cpu.registers, bus, watch, clock, limit, requested, *wait_states);
        let mut traveller = Traveller::new(start, atlas, errands, skip_waits.then_some(probe), covered);
        let plain_until = traveller.travel(&mut run);
        let end = traveller.here;

        if run.clock > clock {
            let Run { registers, clock, bus, stale_unit, .. } = run;
            cpu.bus_unit =
                stale_unit.map_or_else(|| unit_at(end.place, clock, bus), |unit| unit.moved_to(clock));
            (cpu.registers, cpu.shadow) = (registers, end.shadow);
        }
        plain_until
    }
}
