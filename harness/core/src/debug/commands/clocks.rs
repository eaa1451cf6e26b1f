//! `clocks` and `hotspots`: where the time of the coming instructions goes. They run on a copy of the machine.

use std::ops::Range;

use anyhow::{Result, ensure};
use dos::{BusCycle, CycleKind, Machine, Model, Observer, QueueOp, Registers, Stop};

use super::Invocation;
use crate::debug::disassemble::Decoded;
use crate::debug::symbols::{END_OF_RAM, Far};
use crate::debug::{FRAMES_A_SECOND, Frontend, Interruption, Scope};
use crate::time::{clock_at, seconds};

const HEADING: &str = "    clocks  execution      fetch      waits    refresh";
/// A program that halts for longer than this ends the list of `clocks`.
const MOST_SECONDS: u64 = 10;
const MOST_ROUTINES: usize = 30;
/// A program that leaves its routines without returning would otherwise fill memory with their frames.
const DEEPEST: usize = 1 << 12;
/// Wait states come after T3.
const T1_TO_WAITS: u64 = 3;

#[derive(Clone, Copy, Default)]
struct Clocks {
    total: u64,
    fetch: u64,
    waits: u64,
    refresh: u64,
}

impl Clocks {
    fn add(&mut self, other: Clocks) {
        let Clocks { total, fetch, waits, refresh } = other;
        (self.total, self.fetch) = (self.total + total, self.fetch + fetch);
        (self.waits, self.refresh) = (self.waits + waits, self.refresh + refresh);
    }

    fn columns(self) -> String {
        let Clocks { total, fetch, waits, refresh } = self;
        let execution = total.saturating_sub(fetch + waits + refresh);
        [total, execution, fetch, waits, refresh].map(|clocks| format!("{clocks:>10}")).join(" ")
    }
}

/// An instruction, or the entry into a hardware interrupt.
#[derive(Default)]
struct Step {
    clocks: Clocks,
    is_instruction: bool,
    has_jumped: bool,
    vector: Option<u8>,
}

/// Splits the clocks of each step, and gives them to `after_step` with the registers from before it. That says whether to stop.
struct Meter<'a> {
    has_refresh: bool,
    clock: u64,
    registers: Registers,
    step: Step,
    /// The wait states of the last two fetches. The next may have begun by the time that a byte is taken.
    held_fetches: [Range<u64>; 2],
    after_step: &'a mut dyn FnMut(&Step, &Registers, &Machine) -> bool,
}

impl Observer for Meter<'_> {
    fn instruction(&mut self, _: &Machine) {
        self.step.is_instruction = true;
    }

    fn bus_cycle(&mut self, cycle: &BusCycle) {
        let waits = u64::from(cycle.wait_states);
        let of_device = match cycle.kind {
            CycleKind::Fetch => {
                let first = cycle.start + T1_TO_WAITS;
                self.held_fetches = [self.held_fetches[1].clone(), first..first + waits];
                return;
            }
            _ if !self.has_refresh => waits,
            CycleKind::PortRead | CycleKind::PortWrite => waits.min(dos::waits::PORT),
            _ if cycle.address >= END_OF_RAM => waits,
            _ => 0,
        };
        self.step.clocks.waits += of_device;
        self.step.clocks.refresh += waits - of_device;
    }

    fn queue(&mut self, _: u64, op: QueueOp) {
        self.step.has_jumped |= op == QueueOp::Flush;
    }

    fn queue_empty(&mut self, clocks: Range<u64>) {
        let overlap =
            |held: &Range<u64>| held.end.min(clocks.end).saturating_sub(held.start.max(clocks.start));
        let refresh: u64 = self.held_fetches.iter().map(overlap).sum();
        self.step.clocks.refresh += refresh;
        self.step.clocks.fetch += clocks.end - clocks.start - refresh;
    }

    fn interrupt(&mut self, vector: u8, _: &Registers) {
        self.step.vector = Some(vector);
    }

    fn should_stop(&mut self, machine: &Machine, _: Option<u32>) -> bool {
        self.step.clocks.total = machine.clock() - std::mem::replace(&mut self.clock, machine.clock());
        let before = std::mem::replace(&mut self.registers, machine.registers());
        (self.after_step)(&std::mem::take(&mut self.step), &before, machine)
    }
}

/// Runs a copy of `machine` for `clocks`, or until `after_step` stops it.
fn measure(
    machine: &Machine,
    clocks: u64,
    ui: &mut dyn Frontend,
    after_step: &mut dyn FnMut(&Step, &Registers, &Machine) -> bool,
) -> Result<()> {
    let (mut machine, end) = (machine.clone(), machine.clock().saturating_add(clocks));
    let mut meter = Meter {
        has_refresh: machine.model() == Model::Ibm5150,
        clock: machine.clock(),
        registers: machine.registers(),
        step: Step::default(),
        held_fetches: Default::default(),
        after_step,
    };
    while machine.clock() < end {
        ensure!(!ui.interrupted(), Interruption);
        let deadline = end.min(machine.clock() + machine.clock_hz() / FRAMES_A_SECOND);
        if machine.run_observed(deadline, &mut meter) != Stop::Deadline {
            break;
        }
    }
    Ok(())
}

pub fn of_instructions(call: &mut Invocation) -> Result<()> {
    let (count, scope) = (call.count()? as usize, call.debugger.scope());
    let (mut lines, mut sum) = (Vec::new(), Clocks::default());
    measure(
        scope.machine,
        MOST_SECONDS * scope.machine.clock_hz(),
        call.ui,
        &mut |step, before, machine| {
            let at = Far::code(before);
            let text = match step.vector {
                Some(vector) if !step.is_instruction => format!("interrupt {vector:02X}"),
                _ => Decoded::at(machine, at).text(scope.symbols, machine),
            };
            lines.push(format!("{}  {}  {text}", step.clocks.columns(), scope.symbols.address(at)));
            sum.add(step.clocks);
            lines.len() >= count
        },
    )?;
    lines.push(format!("{}  in all", sum.columns()));
    call.ui.print(HEADING)?;
    lines.iter().try_for_each(|line| call.ui.print(line))
}

struct Routine {
    entry: Far,
    /// The interrupt by which it was first entered.
    vector: Option<u8>,
    clocks: Clocks,
}

/// A routine that has been entered and not yet left: its index, and SS and SP after the call.
struct Frame {
    routine: usize,
    ss: u16,
    sp: u16,
}

/// Gives each step's clocks to the routine that it is in.
#[derive(Default)]
struct Hotspots {
    routines: Vec<Routine>,
    frames: Vec<Frame>,
    /// The routine that runs while there is no frame. It began before the measurement.
    outermost: usize,
}

impl Hotspots {
    fn routine_at(&mut self, registers: &Registers, vector: Option<u8>) -> usize {
        let entry = Far::code(registers);
        self.routines.iter().position(|routine| routine.entry == entry).unwrap_or_else(|| {
            self.routines.push(Routine { entry, vector, clocks: Clocks::default() });
            self.routines.len() - 1
        })
    }

    fn note(&mut self, step: &Step, before: &Registers, after: &Registers) {
        let running = self.frames.last().map_or(self.outermost, |frame| frame.routine);
        self.routines[running].clocks.add(step.clocks);
        if !step.has_jumped || after.ss != before.ss {
            return;
        }
        // A jump that pushes something is a call, and one that pops something is a return.
        let (pushed, Registers { ss, sp, .. }) = (before.sp.wrapping_sub(after.sp) as i16, *after);
        if pushed > 0 && self.frames.len() < DEEPEST {
            let routine = self.routine_at(after, step.vector);
            self.frames.push(Frame { routine, ss, sp });
        } else if pushed < 0 && self.frames.is_empty() {
            self.outermost = self.routine_at(after, None);
        } else if pushed < 0 {
            while self.frames.pop_if(|frame| frame.ss == ss && frame.sp < sp).is_some() {}
        }
    }

    fn take_longest(&mut self) -> Option<Routine> {
        let longest = (0..self.routines.len()).max_by_key(|index| self.routines[*index].clocks.total)?;
        Some(self.routines.swap_remove(longest))
    }
}

pub fn of_routines(call: &mut Invocation) -> Result<()> {
    let (time, Scope { machine, symbols, .. }) = (seconds(&call.arguments()?)?, call.debugger.scope());
    let (mut hotspots, mut sum) = (Hotspots::default(), Clocks::default());
    hotspots.routine_at(&machine.registers(), None);
    measure(machine, clock_at(time, machine.clock_hz()), call.ui, &mut |step, before, machine| {
        hotspots.note(step, before, &machine.registers());
        sum.add(step.clocks);
        false
    })?;
    call.ui.print(HEADING)?;
    for Routine { entry, vector, clocks } in
        std::iter::from_fn(|| hotspots.take_longest()).take(MOST_ROUTINES)
    {
        let share = 100.0 * clocks.total as f64 / sum.total.max(1) as f64;
        let interrupt = vector.map(|vector| format!(" (int {vector:02X})")).unwrap_or_default();
        call.ui.print(&format!(
            "{}  {share:5.1}%  {}{interrupt}",
            clocks.columns(),
            symbols.code(entry, machine)
        ))?;
    }
    call.ui.print(&format!("{}  in all", sum.columns()))
}
