//! Repeats the run at full speed from point to point, to count the steps and to find the variables that they change.
//! A variable's type is guessed from the instruction that writes it and from its values.

use std::collections::BTreeSet;
use std::ops::Range;

use dos::{Breakpoints, Machine, Registers, Stop};
use iced_x86::Register;

use crate::decode::{Far, RAM_END, word_at};
use crate::observe::{Observations, Site};
use crate::recording::Recording;
use crate::runtime::Seed;
use crate::step::Step;

const SAMPLES_A_SECOND: u64 = 50;
/// A value that is further than this above SP, or above a frame pointer, is not the next frame pointer.
const MAX_FRAME: u16 = 0x2000;
/// Where data and stack share a segment, this much below SP is taken to belong to the stack.
const STACK_DEPTH: u32 = 0x800;
/// A write this soon after a clock reading stores that reading.
const STORE_DISTANCE: u32 = 8;

#[derive(Clone, Copy)]
pub enum Place {
    Global(Far),
    /// This many bytes above BP, in the frame of the main loop's routine or of one of its callers.
    Local(i32),
}

pub struct Variable {
    pub place: Place,
    /// Its type, as a profile writes it.
    pub kind: String,
    /// Why it should not be compared.
    pub skip: Option<&'static str>,
}

#[derive(Default)]
pub struct State {
    pub steps: u64,
    /// The clock at which the first step began.
    pub first_step: Option<u64>,
    pub variables: Vec<Variable>,
}

/// The values that a stretch of memory had at the ends of steps.
struct History {
    range: Range<u32>,
    lowest: Vec<u8>,
    highest: Vec<u8>,
}

impl History {
    fn new(machine: &Machine, range: Range<u32>) -> History {
        let range = range.start.min(RAM_END)..range.end.clamp(range.start.min(RAM_END), RAM_END);
        let bytes = machine.memory()[range.start as usize..range.end as usize].to_vec();
        History { range, lowest: bytes.clone(), highest: bytes }
    }

    fn sample(&mut self, machine: &Machine) {
        let bytes = &machine.memory()[self.range.start as usize..];
        self.lowest.iter_mut().zip(bytes).for_each(|(lowest, byte)| *lowest = (*lowest).min(*byte));
        self.highest.iter_mut().zip(bytes).for_each(|(highest, byte)| *highest = (*highest).max(*byte));
    }

    /// The lowest and the highest value of a byte.
    fn bounds(&self, address: u32) -> (u8, u8) {
        let index = address.wrapping_sub(self.range.start) as usize;
        self.lowest.get(index).copied().zip(self.highest.get(index).copied()).unwrap_or_default()
    }

    fn has_changed(&self, address: u32) -> bool {
        let (lowest, highest) = self.bounds(address);
        lowest != highest
    }
}

pub struct StateFinder<'a> {
    pub seen: &'a Observations,
    pub step: &'a Step,
    pub seed: Option<Seed>,
    /// The linear addresses of the instructions that are the game's own, and not the library's.
    pub own_code: BTreeSet<u32>,
}

impl StateFinder<'_> {
    pub fn find(&self, recording: &Recording) -> State {
        let [begin, end] = [self.step.begin, self.step.end].map(Far::linear);
        let points: Breakpoints = [begin, end].into_iter().collect();
        let (mut state, mut histories, mut sample_due) = (State::default(), None, 0);
        recording.repeat(&mut recording.start.clone(), |machine, deadline| {
            let mut stop = machine.run(deadline, &points);
            // A script of steps stops on the last step's end, which the deadline would hide.
            if stop == Stop::Deadline && machine.clock() >= recording.end && machine.cpu().address() == end {
                stop = Stop::Breakpoint(end);
            }
            if stop == Stop::Breakpoint(begin) {
                state.first_step.get_or_insert(machine.clock());
                histories.get_or_insert_with(|| {
                    let Registers { ss, bp, .. } = machine.registers();
                    (dos::linear(ss, bp), self.areas(machine).map(|it| History::new(machine, it)))
                });
            } else if stop == Stop::Breakpoint(end) {
                state.steps += 1;
                if machine.clock() >= sample_due {
                    histories
                        .iter_mut()
                        .flat_map(|(_, areas)| areas)
                        .for_each(|history| history.sample(machine));
                    sample_due = machine.clock() + machine.clock_hz() / SAMPLES_A_SECOND;
                }
            }
            stop
        });
        if let Some((frame, [globals, locals])) = histories {
            let global = |address| Place::Global(Far::within(self.seen.data_segment, address));
            state.variables = self.variables(&globals, &self.arrays(&globals), global);
            state.variables.extend(self.variables(&locals, &[], |at| Place::Local(at as i32 - frame as i32)));
        }
        state
    }

    /// The data segment up to the stack, and the frames of the main loop's routine and its callers.
    fn areas(&self, machine: &Machine) -> [Range<u32>; 2] {
        let Registers { ss, sp, bp, .. } = machine.registers();
        let data = u32::from(self.seen.data_segment) * 16;
        let stack = dos::linear(ss, sp).saturating_sub(STACK_DEPTH).max(u32::from(ss) * 16);
        // Each frame pointer points at the caller's.
        let above = |below: u16, bp: u16| {
            Some(bp).filter(|bp| (below..=below.saturating_add(MAX_FRAME)).contains(bp))
        };
        let callers = |bp: &u16| above(bp.checked_add(1)?, word_at(machine.memory(), dos::linear(ss, *bp)));
        let outermost = std::iter::successors(above(sp, bp), callers).last();
        let frame = outermost.map_or(0..0, |top| dos::linear(ss, sp)..dos::linear(ss, top));
        [data..(data + 0x1_0000).min(if stack > data { stack } else { RAM_END }), frame]
    }

    /// The stretches that the game indexes and that steps change, each with the size of its elements.
    fn arrays(&self, history: &History) -> Vec<(Range<u32>, u8)> {
        let indexed = self.seen.sites.all.iter().filter_map(|site| {
            let operand = site.op.operand.filter(|it| !it.is_direct() && it.segment == Register::DS)?;
            let range = site.touched.clone().filter(|range| range.len() > operand.size.into())?;
            let is_inside = history.range.start <= range.start && range.end <= history.range.end;
            // With a small displacement, the register is a pointer that may visit unrelated variables.
            let is_array = operand.displacement >= 0x20 && self.own_code.contains(&site.op.address());
            (is_inside && is_array).then_some((range, operand.size))
        });
        let mut indexed: Vec<_> = indexed.collect();
        indexed.sort_by_key(|(range, _)| range.start);
        let mut arrays: Vec<(Range<u32>, u8)> = Vec::new();
        for (range, size) in indexed {
            match arrays.last_mut() {
                Some((last, last_size)) if range.start < last.end => {
                    last.end = last.end.max(range.end);
                    *last_size = size.min(*last_size);
                }
                _ => arrays.push((range, size)),
            }
        }
        arrays.retain(|(range, _)| range.clone().any(|address| history.has_changed(address)));
        arrays
    }

    fn variables(
        &self,
        history: &History,
        arrays: &[(Range<u32>, u8)],
        place: impl Fn(u32) -> Place,
    ) -> Vec<Variable> {
        let seed = self.seed.map_or(0..0, |seed| seed.at.linear()..seed.at.linear() + u32::from(seed.bytes));
        let (mut variables, mut address) = (Vec::new(), history.range.start);
        while address < history.range.end {
            let writer = self.seen.writer(address).filter(|site| self.own_code.contains(&site.op.address()));
            let array = arrays.iter().find(|(range, _)| range.contains(&address));
            let (size, kind) = match (array, writer) {
                _ if seed.contains(&address) => (1, None),
                (Some((range, element)), _) => {
                    let size = (range.end - address).min(u16::MAX.into());
                    let is_words = *element == 2 && size % 2 == 0;
                    (size, Some(if is_words { format!("u16[{}]", size / 2) } else { format!("u8[{size}]") }))
                }
                (None, Some(writer)) => {
                    let (size, kind) = self.scalar(history, address, writer);
                    (size, Some(kind.to_owned()))
                }
                (None, None) => (1, None),
            };
            if let Some(kind) = kind.filter(|_| (address..address + size).any(|at| history.has_changed(at))) {
                variables.push(Variable {
                    place: place(address),
                    kind,
                    skip: writer.and_then(|it| self.skip(it)),
                });
            }
            address += size;
        }
        variables
    }

    /// The size and the type of the variable at `address`.
    fn scalar(&self, history: &History, address: u32, writer: &Site) -> (u32, &'static str) {
        let is_word = |site: &Site| site.op.operand.is_some_and(|operand| operand.size == 2);
        // A long or a Real is stored by one instruction after another, the last of which stores DX.
        let next_word = |site: &Site, offset: u32| {
            self.seen.writer(address + offset).filter(|next| next.op.at == site.op.next() && is_word(next))
        };
        let stores_dx = |site: &Site| site.op.register(1) == Some(Register::DX);
        let is_negative = |top_byte: u32| history.bounds(address + top_byte).1 == 0xFF;
        let is_whole = self.seen.writer(address + 1).is_some_and(|next| next.op.at == writer.op.at);
        let second = next_word(writer, 2);
        match history.bounds(address) {
            _ if is_word(writer) && second.is_some_and(stores_dx) => (4, "i32"),
            _ if is_word(writer) && second.and_then(|it| next_word(it, 4)).is_some_and(stores_dx) => {
                (6, "u8[6]")
            }
            _ if is_word(writer) && is_whole => (2, if is_negative(1) { "i16" } else { "u16" }),
            (0, 1) => (1, "bool"),
            _ => (1, "u8"),
        }
    }

    fn skip(&self, writer: &Site) -> Option<&'static str> {
        let distance = |at: Far| writer.op.address().wrapping_sub(at.linear());
        if self.seen.tree.nodes[writer.node].vector.is_some() {
            Some("an interrupt handler writes it")
        } else {
            self.step
                .readings
                .iter()
                .any(|it| distance(it.at) < STORE_DISTANCE)
                .then_some("a copy of the clock")
        }
    }
}
