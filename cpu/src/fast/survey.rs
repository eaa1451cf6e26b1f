//! Makes a route by running its instructions for the first time, one by one, and rehearsing each.

use super::atlas::Atlas;
use super::bounds::{MOST_CLOCKS_JUMPING, most_clocks, works_with_data};
use super::choice::handler;
use super::handlers::{holds_its_target, reread};
use super::lane::{self, GENERAL};
use super::op::{Exit, Op};
use super::rehearsal::rehearse;
use super::route::{Milestone, Place, Route, is_countdown};
use super::signature::{Outcome, Signature};
use super::untimed::Run;
use crate::bus_unit::{Code, QUEUE_BYTES};
use crate::cpu::END_OF_TIME;
use crate::decode::{Instruction, decode, is_later_opcode};
use crate::register_file::Reg;
use crate::{AddressSet, Bus, MEMORY_SIZE, Region, linear};

/// A route ends at the first jump after this many instructions. Most code runs seldom, so a first survey
/// is brief.
const FIRST_LENGTH: usize = 24;
const LENGTH: usize = 128;
const LONGEST: usize = 256;
/// The passes that may end early before the next survey. It doubles each time, up to a point.
const FIRST_PATIENCE: u32 = if cfg!(test) { 2 } else { 2048 };
const MOST_DOUBLINGS: u32 = 5;
const MOST_PREFIXES: u16 = 3;
/// What an empty route claims to take, so that it never fits.
const FOREVER: u64 = 2 * END_OF_TIME;

/// Runs from `start`, as far as a route can go. Returns that route, and the milestone reached.
#[cold]
pub(super) fn survey<B: Bus>(
    start: Place,
    generation: u32,
    atlas: &Atlas<B>,
    covered: &mut Option<AddressSet>,
    run: &mut Run<B>,
) -> (Option<Route<B>>, Milestone) {
    let (mut ops, mut milestones) = (Vec::new(), Vec::new());
    let mut here = Milestone::start(start);
    let (mut most, mut most_work) = (0, 0);
    let mut cut_short = false;
    for length in 1..=LONGEST {
        let Place { cs, ip, .. } = here.place;
        let instruction = decode(ip, |offset| run.bus.byte(linear(cs, offset)));
        let address = linear(cs, ip);
        let end = address + u32::from(instruction.next.wrapping_sub(ip));
        let numbers = end - u32::from(instruction.displacement_bytes + instruction.immediate_bytes);
        let rereads = atlas.keeps_changing(numbers..end) && !holds_its_target(instruction.form.opcode);
        let fixed = address..if rereads { numbers } else { end };
        if !can_be_on_a_route::<B>(&instruction, here.place) || atlas.avoids(fixed.clone()) {
            break;
        }
        let Some(port_clock) = port_clock(here, &instruction, run) else { break };
        let op = |expected, lane| {
            let handler = if rereads { reread } else { handler(instruction.form, lane) };
            Op { port_clock, ..Op::new(handler, instruction, ip, expected) }
        };
        let bound = most_clocks(&instruction, run.wait_states);
        let reach = u64::from(here.clocks) + bound + MOST_CLOCKS_JUMPING;
        run.watch.mark_code(fixed, run.bus.memory());
        run.watch.mark_prefetched(cs, instruction.next);
        let Some(outcome) = run_alone(op(Outcome::NOT_RUN, GENERAL), reach, run) else {
            cut_short = true;
            break;
        };
        super::cover(covered, address);
        let (after, remarks) = rehearse(here, &instruction, outcome.signature(), run);
        if remarks.jumped {
            run.watch.mark_prefetched(after.place.cs, after.place.ip);
        }
        if !only_takes_time(&instruction) {
            ops.push(op(outcome, lane::choose(&instruction, remarks)));
            milestones.push((here, most as u32));
        }
        most = most.max(reach + most_work);
        most_work += if works_with_data(instruction.form) { bound } else { 0 };
        here = after;

        let long_enough = length >= if generation == 0 { FIRST_LENGTH } else { LENGTH };
        if run.attention
            || run.has_returned
            || here.called
            || remarks.jumped && (long_enough || is_countdown(start, &ops, here))
        {
            break;
        }
    }
    run.attention |= cut_short;
    if cut_short && here.clocks == 0 {
        return (None, here);
    }

    ops.push(Op::end(here.place.ip));
    milestones.push((here, most as u32));
    let most_clocks = if here.clocks == 0 { FOREVER } else { most };
    let patience = FIRST_PATIENCE << generation.min(MOST_DOUBLINGS);
    let (ops, milestones) = (ops.into(), milestones.into());
    (Some(Route { most_clocks, patience, generation, ops, junctions: Vec::new(), start, milestones }), here)
}

/// IN and OUT of a byte always take the same time, so they can be rehearsed before they run.
fn port_clock<B: Bus>(before: Milestone, instruction: &Instruction, run: &mut Run<B>) -> Option<u16> {
    match instruction.form.opcode {
        0xE4 | 0xE6 | 0xEC | 0xEE => {
            rehearse(before, instruction, Signature::EMPTY, run).1.port_clock.try_into().ok()
        }
        _ => Some(0),
    }
}

/// Executes an op that will be over `reach` clocks after `run.clock`, unless that is too late or it turns out
/// to need the plain path. Expecting nothing, it reports any outcome but the plain one.
fn run_alone<B: Bus>(op: Op<B>, reach: u64, run: &mut Run<B>) -> Option<Outcome> {
    run.repeat_limit = run.limit.checked_sub(reach).filter(|&latest| run.clock <= latest)?;
    let end = Op::end(op.instruction.next);
    let exit = Exit::of(run, &[op, end]);
    match exit.ops_left {
        1 => Some(Outcome::PLAIN),
        _ => Some(exit.outcome).filter(|&outcome| outcome != Outcome::NOT_RUN),
    }
}

/// IN of a word may need two clocks, HLT waits, and loading CS leaves a queue that memory does not explain.
/// The board is told of later processors' opcodes.
fn can_be_on_a_route<B: Bus>(instruction: &Instruction, Place { cs, ip, .. }: Place) -> bool {
    let is_simple = match instruction.form.opcode {
        opcode if is_later_opcode(opcode) => false,
        0xE5 | 0xED | 0xF4 => false,
        0x8E if instruction.reg == Reg::Cs => false,
        _ => instruction.prefixes <= MOST_PREFIXES,
    };
    // Its bytes, and a queueful after them, are in RAM or ROM with no wrapping round.
    let (first, reach) =
        (linear(cs, ip), u32::from(instruction.next.wrapping_sub(ip)) + u32::from(QUEUE_BYTES));
    is_simple
        && !B::is_trap(first)
        && u32::from(ip) + reach <= u16::MAX.into()
        && ((first + reach) as usize) < MEMORY_SIZE
        && (first..first + reach).all(|address| B::region(address) != Region::Device)
}

/// NOP, and JMP within the segment: the route itself goes where that leads.
fn only_takes_time(instruction: &Instruction) -> bool {
    matches!(instruction.form.opcode, 0x90 | 0xE9 | 0xEB)
}
