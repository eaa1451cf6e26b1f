//! The observer, which keeps the sites and the call tree up to date and says when the machine may run free.

use std::collections::BTreeSet;

use dos::{Breakpoints, Machine, Observer, Registers, ServiceCall};
use iced_x86::Mnemonic;

use super::call_tree::{CallTree, Cause};
use super::effects::Effects;
use super::overlays::{OVERLAY_VECTOR, Overlays};
use super::sampling::{Phase, clock_that_allows};
use super::sites::{ADDRESSES, Sites};
use crate::decode::{Far, Flow};

/// A loop is left to the free machine after this many instructions that all ran within as many before.
const LOOP_WINDOW: usize = 3000;
/// The most bytes between two instructions that are taken to be in one routine.
const MAX_GAP: u32 = 1024;

/// A transfer of control whose destination will be known only at the next instruction.
#[derive(Clone, Copy, PartialEq)]
enum Transfer {
    None,
    Call {
        return_to: Far,
    },
    /// An INT instruction that has not entered its interrupt yet.
    Int {
        return_to: Far,
    },
    Hardware {
        vector: u8,
        return_to: Far,
    },
    FarJump,
    /// An indirect jump within the segment.
    NearJump,
    Return,
    /// A return that [calls a subroutine](CallTree::gosub_return).
    Gosub {
        return_to: Far,
    },
}

/// An instruction of the present window.
struct Executed {
    site: usize,
    node: usize,
    clocks: u64,
}

pub struct Tracer {
    pub sites: Sites,
    pub tree: CallTree,
    pub overlays: Overlays,
    /// Whether the overlay manager has just been entered, so that overlays may be about to move.
    pub is_at_manager: bool,
    /// For each byte, the index of the site that last wrote it.
    pub writers: Vec<u32>,
    pub video_modes: BTreeSet<u8>,
    /// What it means to read each byte, given the interrupt handlers that have written it.
    read_effects: Vec<Effects>,
    transfer: Transfer,
    /// The last instruction outside the ROM.
    last_own: Option<u32>,
    window: Vec<Executed>,
    window_calls: Vec<usize>,
    /// The clock up to which time has been charged.
    clock: u64,
    instructions: u64,
    phase: Phase,
    /// The length of the run.
    seconds: f64,
    /// Whether there has been a gap between two phases.
    pub was_sampled: bool,
}

impl Tracer {
    pub fn new(machine: &Machine, seconds: f64) -> Tracer {
        let (sites, tree) = (Sites::new(), CallTree::new(Far::of_code(&machine.registers())));
        Tracer {
            phase: Phase::begin(machine.clock(), 0, &sites, &tree),
            sites,
            tree,
            overlays: Overlays::default(),
            is_at_manager: false,
            writers: vec![u32::MAX; ADDRESSES],
            video_modes: BTreeSet::new(),
            read_effects: vec![Effects::NONE; ADDRESSES],
            transfer: Transfer::None,
            last_own: None,
            window: Vec::new(),
            window_calls: Vec::new(),
            clock: machine.clock(),
            instructions: 0,
            seconds,
            was_sampled: false,
        }
    }

    /// The machine's registers, with the map's segment in CS if an overlay is running.
    fn registers(&mut self, machine: &Machine) -> Registers {
        self.overlays.follow(machine);
        let registers = machine.registers();
        Registers { cs: self.overlays.segment(registers.cs), ..registers }
    }

    /// Finishes with the last instruction, before the machine runs free.
    pub fn pause(&mut self, machine: &Machine) {
        self.charge(machine.clock());
        let registers = self.registers(machine);
        self.arrive(&registers);
    }

    /// If the phase is over, the clock at which the next may begin.
    pub fn next_phase(&self, machine: &Machine) -> Option<u64> {
        self.phase
            .is_over(self.instructions)
            .then(|| clock_that_allows(self.instructions, machine.clock_hz(), self.seconds))
    }

    /// Counts the stretch that the machine ran free, if any, as more of the last phase.
    pub fn begin_phase(&mut self, machine: &Machine) {
        if machine.clock() > self.clock {
            self.phase.extend_over(self.clock..machine.clock(), &mut self.sites, &mut self.tree);
            self.was_sampled = true;
            self.catch_up(machine);
        }
        self.phase = Phase::begin(self.clock, self.instructions, &self.sites, &self.tree);
    }

    /// The addresses at which execution leaves the instructions of the window.
    pub fn exits(&self) -> Breakpoints {
        let mut sites: Vec<usize> = self.window.iter().map(|executed| executed.site).collect();
        sites.sort_unstable();
        sites.dedup();
        let successors =
            sites.into_iter().map(|site| &self.sites.all[site].op).flat_map(|op| match op.flow {
                Flow::Branch(target) | Flow::Call(target) => [Some(target), Some(op.next())],
                Flow::Jump(target) => [Some(target), None],
                Flow::Return | Flow::IndirectJump => [None, None],
                _ => [Some(op.next()), None],
            });
        let returns = self.tree.stack.iter().skip(1).map(|frame| frame.return_to);
        let exits = successors.flatten().chain(returns).map(Far::linear).filter(|at| !self.is_in_window(*at));
        exits.map(|at| self.overlays.loaded(at)).chain(self.overlays.manager).collect()
    }

    /// Counts the stretch that the machine ran free as more of the window.
    pub fn resume(&mut self, machine: &Machine) {
        let window_clocks: u64 = self.window.iter().map(|executed| executed.clocks).sum();
        let scale = (machine.clock() - self.clock) as f64 / window_clocks.max(1) as f64;
        for Executed { site, node, clocks } in &self.window {
            self.sites.all[*site].count += scale;
            self.sites.all[*site].clocks += scale * *clocks as f64;
            self.tree.nodes[*node].own_clocks += scale * *clocks as f64;
        }
        for node in &self.window_calls {
            self.tree.nodes[*node].calls += scale;
            self.tree.nodes[*node].is_estimate = true;
        }
        self.catch_up(machine);
    }

    /// Finds out where the machine is after it has run free.
    fn catch_up(&mut self, machine: &Machine) {
        let registers = self.registers(machine);
        // An instruction that has not been observed is most likely in the routine of the nearest one before it.
        let address = Far::of_code(&registers).linear();
        let here = (address.saturating_sub(MAX_GAP)..=address).rev().find_map(|at| self.sites.at(at));
        let routine = here.map(|site| self.tree.nodes[site.node].entry);
        self.tree.resynchronise(machine.memory(), &registers, routine);
        (self.clock, self.last_own) = (machine.clock(), None);
        self.start_window();
    }

    fn start_window(&mut self) {
        self.window.clear();
        self.window_calls.clear();
    }

    fn is_in_window(&self, address: u32) -> bool {
        self.sites
            .at(address)
            .is_some_and(|site| self.instructions - site.last_seen < self.window.len() as u64)
    }

    /// Gives the time up to `clock` to the last instruction.
    fn charge(&mut self, clock: u64) {
        let clocks = clock - std::mem::replace(&mut self.clock, clock);
        if let Some(last) = self.window.last_mut() {
            last.clocks += clocks;
            self.sites.all[last.site].clocks += clocks as f64;
            self.tree.nodes[last.node].own_clocks += clocks as f64;
        }
    }

    /// Completes the pending transfer, now that `registers` show where it led.
    fn arrive(&mut self, registers: &Registers) {
        let here = Far::of_code(registers);
        match std::mem::replace(&mut self.transfer, Transfer::None) {
            Transfer::None | Transfer::Int { .. } => return,
            Transfer::Call { return_to } => self.tree.push(Cause::Call, self.last_own, return_to, registers),
            Transfer::Hardware { vector, return_to } => {
                self.tree.push(Cause::Hardware(vector), self.last_own, return_to, registers);
                self.last_own = None;
            }
            Transfer::Gosub { return_to } => {
                self.last_own = self.tree.pop(registers).and_then(|frame| frame.caller);
                self.note_continuation(return_to);
                self.tree.push(Cause::Call, self.last_own, return_to, registers);
            }
            Transfer::FarJump | Transfer::NearJump | Transfer::Return if self.leave(registers) => return,
            Transfer::FarJump => self.tree.tail_call(self.last_own, here),
            Transfer::NearJump => return self.note_continuation(here),
            Transfer::Return => {
                // The ROM calls a program's hook by returning into it.
                if !here.is_in_program() || self.tree.nodes[self.tree.current()].entry.is_in_program() {
                    return;
                }
                self.tree.push(Cause::Call, self.last_own, Far::default(), registers);
            }
        }
        let node = self.tree.current();
        self.window_calls.push(node);
        let caller = self.last_own.and_then(|address| self.sites.at_mut(address));
        if let Some(site) = caller.filter(|_| here.is_in_program()) {
            site.callees.insert(here);
        }
    }

    /// Pops the frames that execution has left, and says whether there were any.
    fn leave(&mut self, registers: &Registers) -> bool {
        let Some(frame) = self.tree.pop(registers) else { return false };
        self.last_own = frame.caller;
        if frame.goes_on_elsewhere(registers) {
            self.note_continuation(Far::of_code(registers));
        }
        true
    }

    fn note_continuation(&mut self, here: Far) {
        let from = self.last_own.and_then(|address| self.sites.at_mut(address));
        if let Some(site) = from.filter(|site| site.op.at.segment == here.segment) {
            site.continuations.insert(here);
        }
    }

    /// Notes the memory and the ports that the instruction of site number `index` is about to use.
    fn access(&mut self, index: usize, registers: &Registers) -> Effects {
        let site = &mut self.sites.all[index];
        let mut effects = Effects::NONE;
        if let Some(operand) = &site.op.operand {
            let start = operand.address(registers);
            let end = (start + u32::from(operand.size)).min(ADDRESSES as u32);
            site.touched =
                Some(site.touched.take().map_or(start..end, |old| old.start.min(start)..old.end.max(end)));
            effects = Effects::of_access(start, operand.writes);
            if operand.reads {
                effects |= self.read_effects[start as usize];
            }
            if operand.writes {
                self.writers[start as usize..end as usize].fill(index as u32);
                if operand.segment != iced_x86::Register::SS {
                    self.read_effects[start as usize] |=
                        Effects::of_data_from(self.tree.nodes[site.node].vector);
                }
            }
        }
        match site.op.instruction.mnemonic() {
            Mnemonic::Hlt => Effects::WAITS,
            Mnemonic::Movsb | Mnemonic::Movsw | Mnemonic::Stosb | Mnemonic::Stosw => {
                Effects::of_access(dos::linear(registers.es, registers.di), true)
            }
            mnemonic @ (Mnemonic::In | Mnemonic::Out) => {
                let is_fixed = site.op.register(u32::from(mnemonic == Mnemonic::In)).is_none();
                let port = if is_fixed { site.op.instruction.immediate8().into() } else { registers.dx };
                site.ports.insert(port);
                if mnemonic == Mnemonic::In { Effects::of_port_read(port) } else { Effects::NONE }
            }
            _ => effects,
        }
    }
}

impl Observer for Tracer {
    fn instruction(&mut self, machine: &Machine) {
        let registers = self.registers(machine);
        let is_interrupted = matches!(self.transfer, Transfer::Hardware { .. });
        self.charge(machine.clock());
        self.arrive(&registers);
        let here = Far::of_code(&registers);
        let index = self.sites.visit(self.overlays.code_at(here, machine), here, registers.ds);
        let (site, node) = (&mut self.sites.all[index], self.tree.current());
        self.instructions += 1;
        let is_new = site.count == 0.0 || self.instructions - site.last_seen > LOOP_WINDOW as u64;
        (site.count, site.last_seen, site.node) = (site.count + 1.0, self.instructions, node);
        let op = &site.op;
        self.transfer = match op.flow {
            Flow::Call(_) | Flow::IndirectCall => Transfer::Call { return_to: op.next() },
            Flow::Interrupt(_) => Transfer::Int { return_to: op.next() },
            Flow::Jump(_) if op.instruction.is_jmp_far() => Transfer::FarJump,
            Flow::IndirectJump if op.instruction.is_jmp_far_indirect() => Transfer::FarJump,
            Flow::IndirectJump => Transfer::NearJump,
            Flow::Return if op.is(Mnemonic::Retf) => {
                let gosub = self.tree.gosub_return(machine.memory(), &registers);
                gosub.map_or(Transfer::Return, |return_to| Transfer::Gosub { return_to })
            }
            Flow::Return => Transfer::Return,
            _ => Transfer::None,
        };
        if op.at.is_in_program() {
            self.last_own = Some(op.address());
            let effects = self.access(index, &registers);
            self.sites.all[index].effects |= effects;
            self.tree.nodes[node].effects |= effects;
        }
        // A hardware interrupt ends a loop's window too, or the steps of a small game would pass for one idle loop.
        if is_new || is_interrupted {
            self.start_window();
        }
        self.window.push(Executed { site: index, node, clocks: 0 });
    }

    fn interrupt(&mut self, vector: u8, registers: &Registers) {
        self.is_at_manager = vector == OVERLAY_VECTOR;
        if let Transfer::Int { return_to } = self.transfer {
            self.transfer = Transfer::Call { return_to };
            return;
        }
        let registers = &Registers { cs: self.overlays.segment(registers.cs), ..*registers };
        self.arrive(registers);
        self.transfer = Transfer::Hardware { vector, return_to: Far::of_code(registers) };
    }

    fn service(&mut self, call: &ServiceCall) {
        // The others are hardware interrupts, hooks, and the points at which a service goes on.
        if !(0x10..0x80).contains(&call.vector) || call.vector == 0x1C {
            return;
        }
        let function = match call.vector {
            0x11 | 0x12 | 0x20 => 0,
            0x33 => call.before.al(),
            _ => call.before.ah(),
        };
        if (call.vector, function) == (0x10, 0) {
            self.video_modes.insert(call.before.al() & 0x7F);
        }
        let (effects, node) = (Effects::of_service(call.vector, function), self.tree.current());
        self.tree.nodes[node].effects |= effects;
        if let Some(site) = self.last_own.and_then(|address| self.sites.at_mut(address)) {
            site.services.insert((call.vector, function), call.name());
        }
    }

    fn should_stop(&mut self, _: &Machine, next: Option<u32>) -> bool {
        let is_looping =
            |next| self.window.len() >= LOOP_WINDOW && self.is_in_window(self.overlays.mapped(next));
        self.is_at_manager
            || next.is_some_and(|next| is_looping(next) || self.phase.is_over(self.instructions))
    }
}
