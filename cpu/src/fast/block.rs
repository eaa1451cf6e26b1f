//! Blocks: runs of decoded instructions, entered at the top and left at the first jump taken.

use std::collections::HashMap;
use std::ops::Range;

use super::bounds::{MOST_CLOCKS_JUMPING, MOST_INSTRUCTIONS, most_clocks};
use super::handlers::{Exit, Handler, Op, handler, stop_before};
use super::signature::Signature;
use super::untimed::Run;
use crate::bus_unit::{Code, QUEUE_BYTES};
use crate::cpu::END_OF_TIME;
use crate::decode::{Form, Instruction, decode, is_later_opcode};
use crate::register_file::Reg;
use crate::{AddressSet, Bus, MEMORY_SIZE, Region, linear};

const MOST_BLOCKS: usize = 1 << 15;
const MOST_PREFIXES: u16 = 3;
const RECENT_SLOTS: usize = 1 << 16;
/// What an empty block claims to take, so that it never fits.
const FOREVER: u64 = 2 * END_OF_TIME;

/// IN needs the exact clock, HLT waits, and loading CS leaves a queue that memory does not explain.
/// The board is told of later processors' opcodes.
fn is_cacheable(instruction: &Instruction) -> bool {
    match instruction.form.opcode {
        opcode if is_later_opcode(opcode) => false,
        0xE4 | 0xE5 | 0xEC | 0xED | 0xF4 => false,
        0x8E if Reg::segment(instruction.reg as u8) == Reg::Cs => false,
        _ => instruction.prefixes <= MOST_PREFIXES,
    }
}

fn always_jumps(form: Form) -> bool {
    matches!(form.opcode, 0x9A | 0xC0..=0xC3 | 0xC8..=0xCD | 0xCF | 0xE8..=0xEB)
        || matches!((form.opcode, form.extension), (0xFE | 0xFF, 2..=5))
}

/// CMP or TEST that does not involve CX: it sets every status flag and changes nothing else.
fn only_compares(instruction: &Instruction) -> bool {
    let Form { opcode, extension, memory } = instruction.form;
    // As byte registers, CX and BP are CL and CH.
    let is_count = |reg| matches!(reg, Reg::Cx | Reg::Bp);
    let operand_is_count = !memory && is_count(instruction.base);
    match (opcode, extension) {
        (0x38..=0x3B | 0x84 | 0x85, _) => !operand_is_count && !is_count(instruction.reg),
        (0x3C | 0x3D | 0xA8 | 0xA9, _) | (0x80..=0x83, 7) | (0xF6 | 0xF7, 0) => !operand_is_count,
        _ => false,
    }
}

pub(super) struct Block<B> {
    /// CS and IP of the first instruction.
    start: u32,
    /// The epoch in which `bytes` were last found in memory.
    epoch: u64,
    /// No other block has had this number, so timings can be filed under it.
    pub serial: u32,
    /// No pass takes longer, the turns of repeats aside.
    pub most_clocks: u64,
    first: Handler<B>,
    /// The instructions, then one op that only ends the pass.
    ops: Box<[Op<B>]>,
    bytes: Box<[u8]>,
}

impl<B: Bus> Block<B> {
    fn decode(start: u32, serial: u32, stops: &AddressSet, run: &mut Run<B>) -> Self {
        let (cs, first_ip) = ((start >> 16) as u16, start as u16);
        let mut ops: Vec<Op<B>> = Vec::new();
        let (mut ip, mut ended, mut clocks) = (first_ip, false, MOST_CLOCKS_JUMPING);
        loop {
            let instruction = decode(ip, |offset| run.bus.byte(linear(cs, offset)));
            let address = linear(cs, ip);
            let is_stop = B::is_trap(address) || stops.contains(&address);
            ended |= ops.len() == MOST_INSTRUCTIONS || is_stop || !is_cacheable(&instruction);
            ended = ended || !Self::lies_flat((cs, first_ip), instruction.next.wrapping_sub(first_ip));
            if let Some(previous) = ops.last_mut().filter(|_| !ended) {
                previous.then = handler(instruction.form);
            }
            ops.push(Op { instruction, ip, then: stop_before });
            if ended {
                break;
            }
            clocks += most_clocks(&instruction, run.wait_states);
            (ip, ended) = (instruction.next, always_jumps(instruction.form));
        }

        let code = linear(cs, first_ip) as usize..linear(cs, ip) as usize;
        if !code.is_empty() {
            run.watch.mark_prefetched(code.end..code.end + usize::from(QUEUE_BYTES));
        }
        Self {
            start,
            epoch: 0,
            serial,
            most_clocks: if code.is_empty() { FOREVER } else { clocks },
            first: handler(ops[0].instruction.form),
            ops: ops.into(),
            bytes: run.bus.memory()[code].into(),
        }
    }

    /// Whether this many bytes, and a queueful after them, are in RAM or ROM with no wrapping round.
    fn lies_flat((cs, ip): (u16, u16), bytes: u16) -> bool {
        let (first, reach) = (linear(cs, ip), u32::from(bytes) + u32::from(QUEUE_BYTES));
        u32::from(ip) + reach <= u16::MAX.into()
            && ((first + reach) as usize) < MEMORY_SIZE
            && (first..first + reach).all(|address| B::region(address) != Region::Device)
    }

    #[inline(always)]
    pub fn run(&self, run: &mut Run<B>) -> Exit {
        (self.first)(run, &self.ops, Signature::EMPTY)
    }

    /// Whether the instruction at the start must take the plain path.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn start(&self) -> (u16, u16) {
        ((self.start >> 16) as u16, self.start as u16)
    }

    fn code(&self) -> Range<usize> {
        let (cs, ip) = self.start();
        let first = linear(cs, ip) as usize;
        first..first + self.bytes.len()
    }

    /// The instructions that a pass executed, with their addresses.
    pub fn instructions(&self, exit: Exit) -> impl DoubleEndedIterator<Item = (u32, &Instruction)> {
        let executed = &self.ops[..self.ops.len() - exit.ops_left];
        executed.iter().map(|op| (linear(self.start().0, op.ip), &op.instruction))
    }

    /// Whether a pass ended in LOOP and otherwise only compared things and acted on those comparisons.
    pub fn counts_down(&self, exit: Exit) -> bool {
        let mut instructions = self.instructions(exit).map(|(_, instruction)| instruction);
        let mut compared = false;
        instructions.next_back().is_some_and(|last| last.form.opcode == 0xE2)
            && instructions.all(|instruction| match instruction.form.opcode {
                0x90 => true,
                0x70..=0x7F => compared,
                _ => {
                    compared = true;
                    only_compares(instruction)
                }
            })
    }
}

pub(super) struct Blocks<B> {
    blocks: Vec<Block<B>>,
    by_start: HashMap<u32, u16>,
    /// A guess at the block for each address, in front of `by_start`.
    recent: Box<[u16; RECENT_SLOTS]>,
    /// Every address that has been a breakpoint. None is inside a block.
    stops: AddressSet,
    serials: u32,
}

impl<B: Bus> Blocks<B> {
    pub fn new() -> Self {
        let recent = super::boxed_array(0);
        Self { blocks: Vec::new(), by_start: HashMap::new(), recent, stops: AddressSet::new(), serials: 0 }
    }

    /// The block at CS:IP, true to what memory holds now.
    #[inline(always)]
    pub fn at(&mut self, run: &mut Run<B>) -> &Block<B> {
        let (cs, ip) = (run.registers[Reg::Cs], run.registers.ip);
        let (start, slot) = (u32::from(cs) << 16 | u32::from(ip), usize::from((cs << 4).wrapping_add(ip)));
        let guess = usize::from(self.recent[slot]);
        if self.blocks.get(guess).is_some_and(|block| block.start == start && block.epoch == run.watch.epoch)
        {
            return &self.blocks[guess];
        }
        self.check(start, slot, run)
    }

    #[cold]
    fn check(&mut self, start: u32, slot: usize, run: &mut Run<B>) -> &Block<B> {
        let mut index = usize::from(self.recent[slot]);
        if self.blocks.get(index).is_none_or(|block| block.start != start) {
            if self.blocks.len() == MOST_BLOCKS {
                self.clear();
            }
            index = (*self.by_start.entry(start).or_insert(self.blocks.len() as u16)).into();
            self.recent[slot] = index as u16;
        }
        if self.blocks.get(index).is_none_or(|block| run.bus.memory()[block.code()] != *block.bytes) {
            self.serials += 1;
            let block = Block::decode(start, self.serials, &self.stops, run);
            match self.blocks.get_mut(index) {
                Some(outdated) => *outdated = block,
                None => self.blocks.push(block),
            }
        }
        let block = &mut self.blocks[index];
        run.watch.mark_code(block.code());
        block.epoch = run.watch.epoch;
        block
    }

    /// Keeps these addresses out of blocks from now on.
    pub fn stop_before(&mut self, breakpoints: &AddressSet) {
        if !breakpoints.is_subset(&self.stops) {
            self.stops.extend(breakpoints);
            self.clear();
        }
    }

    /// Whether serial numbers are running out, as they may with code that keeps changing.
    pub fn is_worn_out(&self) -> bool {
        self.serials > u32::MAX / 2
    }

    /// Starts the serial numbers again, for when their timings are forgotten too.
    pub fn forget(&mut self) {
        self.clear();
        self.serials = 0;
    }

    fn clear(&mut self) {
        self.blocks.clear();
        self.by_start.clear();
    }
}
